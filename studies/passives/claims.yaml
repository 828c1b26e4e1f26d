# Leong & Linzen 2023. The poster's text keeps no numbers, so `published` quotes their follow-up.
roles:
  people: {name: people, evidence: conceptual}
  model:
    name: GPT-2 trained on 100M words
    played_by: [trained, poster, followup]
    words: 100_000_000
    beside: [poster, followup]
  trained: {name: GPT-2 trained on 100M words, words: 100_000_000, beside: [poster, followup]}
  poster: {name: "the authors' models of 2023"}
  followup: {name: "the follow-up's models"}
# `sum` covers correlations, and differences in nats. Ratings run from 0 to 100.
margins: {sum: 0.2, rating: 5, accuracy: 0.05}
claims:
  1:
    statement: People reject some passives, to a degree that varies by class and by verb.
    published: "drop of Duration 59.1 against Agent-patient 8.8 (digitised)"
    not_run: It needs trial-level ratings, which the authors' files lack. Name yours under "human" in the config.
    checks:
      - {roles: [people], tests: [duration_over_agent_patient]}
  2:
    statement: The models' passive drops track people's (digitised) over verbs.
    published: "r = 0.9, against 0.68 for a trigram model"
    values:
      - {label: "Models’ passive drops track people’s", published: 0.9, unit: Correlation or share, role: followup, test: pearson}
    checks:
      - {roles: [model], tests: [pearson]}
      - {roles: [model], tests: [spearman, pearson_without_five, spearman_over_trigram], only: robust, supports_only: true}
  3:
    statement: The five verbs that people reject most (digitised) have the largest drops in the models.
    published: lasted, cost, took, required and resembled lead for both (recomputed)
    checks:
      - {roles: [model], tests: [extreme_five]}
      - {roles: [model], tests: [lowest_extreme_over_highest_other], only: robust}
  4:
    statement: The drop rises with the ratio of actives to passives, which does not account for the most extreme verbs.
    published: "r = 0.62 with people's drops; 0.45 with the models' (recomputed)"
    values:
      - {label: "Their drops track the ratio of actives to passives", published: 0.45, unit: Correlation or share, role: followup, test: frequency}
    checks:
      - {roles: [trained], tests: [frequency, extreme_five_beyond_frequency]}
  5:
    statement: The models' drops relate weakly to the ratings of Ambridge et al. 2016.
    listed_under: &follow_up From the authors' follow-up, and not on the poster
    evidence: reared
    published: r = 0.38 over 475 verbs
    not_run: Those ratings and their sentences are not among this project's sources.
  6:
    statement: The models are generally competent on BLiMP.
    listed_under: *follow_up
    published: 76.3 to 77.1% (recomputed)
    values:
      - {label: "Accuracy on BLiMP", published: 0.767, unit: Correlation or share, role: trained, test: blimp_above_chance, plus: 0.5}
    not_run: BLiMP runs at the paper scale.
    checks:
      - {roles: [trained], tests: [blimp_above_chance], above: 0.15} # an accuracy above 65%
  7:
    statement: Frequency and affectedness both contribute to the drop.
    listed_under: *follow_up
    evidence: reared
    published: thinning a verb's passives raises its drop by 1.7 to 3.8 nats (recomputed)
    not_run: The follow-up's interventions are not replicated. The study passive_exposure is one of the first kind.
