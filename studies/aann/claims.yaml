# Misra & Mahowald 2024, as corrected: chance is 20%.
roles:
  trained: {name: the BabyLM models, words: 100_000_000, beside: [released]}
  released: {name: "the authors' own runs"}
  ngram: {name: the 4-gram models, words: 100_000_000}
# Five points of accuracy, and a tenth of a nat a token: about a quarter of the authors' main drop in SLOR.
margins: {accuracy by slor: 0.05, score by slor: 0.1, margin by slor: 0.1}
claims:
  1:
    statement: Models trained on BabyLM are above chance on unseen AANNs.
    published: 70% against 20%
    values:
      - {label: "Accuracy on AANNs", published: 0.7, unit: Correlation or share, role: trained, test: unedited above chance, plus: 0.2}
    checks:
      - {roles: [trained], tests: [unedited above chance]}
  2:
    statement: They stay above chance with no AANN in training.
    published: 47% against 20%
    values:
      - {label: "The same, with no AANN in training", published: 0.47, unit: Correlation or share, role: trained, test: no_aann above chance, plus: 0.2}
    checks:
      - {roles: [trained], tests: [no_aann above chance]}
  3:
    statement: That accuracy exceeds what ANAN- and NAAN-trained models reach on their own order.
    published: "47% against ANAN 25.6% (recomputed) and NAAN 37%"
    values:
      - {label: "Its lead over a NAAN-trained model on NAANs", published: 0.1, unit: Correlation or share, role: trained, test: no_aann over naan}
    checks:
      - {roles: [trained], tests: [no_aann over anan, no_aann over naan]}
  4:
    statement: Removing "a few days", and measure phrases as singular, lowers SLOR, with the AANNs removed or kept.
    published: 1.706 to 1.285 and 1.367; 2.156 to 2.048 and 2.041 (recomputed)
    values:
      - {label: "Cost of also removing “a few days”", published: 0.421, unit: Nats a token, role: trained, test: no_aann_a_few drop}
    checks:
      - {roles: [trained], tests: &related [no_aann_a_few drop, no_aann_measure drop, a_few drop, measure drop], only: published}
      - {roles: [trained], tests: *related, only: robust, supports_only: true} # by the margin over the foils
      - {roles: [trained], tests: [no_aann_measure_alone drop, no_aann_a_few beyond random], only: robust, supports_only: true}
  5:
    statement: Removing as much unrelated text has little effect.
    published: 1.728 against 1.706; 2.121 against 2.156 (recomputed)
    values:
      - {label: "Cost of removing as much at random", published: -0.022, unit: Nats a token, role: trained, test: no_aann_random_large drop}
    checks:
      - {roles: [trained], tests: [no_aann_random* drop, random* drop], expect: negligible}
  6:
    statement: 4-gram models do not show the drops of finding 4.
    published: 6.160 to 6.169 and 6.170 (recomputed from uncorrected scores)
    checks:
      - {roles: [ngram], tests: *related, expect: absent}
  7:
    statement: More varied AANNs in training give higher SLOR.
    published: 2.078 against 1.902 (recomputed)
    values:
      - {label: "Gain from more varied AANNs", published: 0.176, unit: Nats a token, role: trained, test: variability all}
    checks:
      - {roles: [trained], tests: [variability all], only: published}
      - {roles: [trained], tests: [variability all], only: robust, supports_only: true}
