# Wilcox et al. 2018, through Ceron & Kostić's summary, which has no numbers. `published` gives the nearest estimate of
# the later study (Wilcox, Futrell & Levy). The items of 2018 were not available. Under `values`, a licensing score is -4
# times wh:gap. Claim 2 has none: they average over the words that we sum.
roles:
  gulordava: {name: the Gulordava LSTM, played_by: [gulordava, lstm], words: 90_000_000}
  google: {name: the Google LSTM, evidence: reanalysed}
  ngram: {name: the 5-gram, played_by: [released_ngram, ngram], words: 90_000_000, original: released_ngram}
margins: {first_word: 0.5, to_end: 0.5, local: 0.5}
claims:
  1:
    statement: Both LSTMs license gaps in subject, object and PP position.
    published: "later study, wh:gap: Gulordava -0.512, -1.005, -0.458; Google -1.508, -1.734, -1.143"
    values:
      - {label: "Gulordava LSTM licenses an object gap", published: 4.02, unit: Bits, role: gulordava, test: object licensing control, measure: local}
      - {label: "Google LSTM licenses an object gap", published: 6.936, unit: Bits, role: google, test: object licensing control, measure: local}
    checks:
      - {roles: &both [gulordava, google], tests: &positions [subject licensing control, object licensing control, pp licensing control]}
      - {roles: *both, tests: [subject *_gap control, object *_gap control, pp *_gap control], only: robust}
  2:
    statement: Both LSTMs keep the dependency over intervening material.
    published: "later study, four embeddings: Gulordava -0.164, Google -0.708"
    checks:
      - {roles: *both, tests: [intervening licensing]}
  3:
    statement: Both LSTMs show a one-to-one relation of filler and gap.
    published: no number; the later study has no such suite
    checks:
      - {roles: *both, tests: [double_gap drop gapped]}
  4:
    statement: The n-gram model shows none of these.
    published: "later study: each estimate is within 0.003 of 0"
    values:
      - {label: "A 5-gram licenses an object gap", published: 0, unit: Bits, role: ngram, test: object licensing control, measure: local}
    checks:
      - {roles: [ngram], tests: *positions, expect: absent}
      - {roles: [ngram], tests: [intervening licensing], expect: absent}
  5:
    statement: Both LSTMs learn the adjunct island.
    published: "later study: Gulordava 3.063, Google 6.128"
    values:
      - {label: "Gulordava LSTM: adjunct island", published: 3.063, unit: Bits, role: gulordava, test: adjunct_island drop back, measure: local}
      - {label: "Google LSTM: adjunct island", published: 6.128, unit: Bits, role: google, test: adjunct_island drop back, measure: local}
    checks:
      - {roles: *both, tests: [adjunct_island drop back]}
      - {roles: *both, tests: [adjunct_island *_gap_drop back], only: robust}
  6:
    statement: The Google LSTM learns the wh-island, and the Gulordava LSTM does not.
    published: "later study: Google 7.758, Gulordava 6.929, both p < .001"
    values:
      - {label: "Gulordava LSTM: wh-island", published: 6.929, unit: Bits, role: gulordava, test: wh_island drop whether, measure: local}
      - {label: "Google LSTM: wh-island", published: 7.758, unit: Bits, role: google, test: wh_island drop whether, measure: local}
    checks:
      - {roles: [google], tests: [wh_island drop whether], only: published}
      - {roles: [gulordava], tests: [wh_island drop whether], expect: absent, only: published}
      - {roles: [google], tests: [wh_island *drop whether_from_that], only: robust}
      - {roles: [gulordava], tests: [wh_island *drop whether_from_that], expect: absent, at_least: 1, only: robust}
  7:
    statement: Both LSTMs learn the complex NP island, except the Google LSTM where it is headed by that.
    published: "later study, that and wh: Gulordava 2.595, 2.769; Google 5.531, 5.953"
    values:
      - {label: "Gulordava LSTM: complex NP island", published: 2.769, unit: Bits, role: gulordava, test: complex_np_island drop wh, measure: local}
    checks:
      - {roles: [gulordava], tests: [complex_np_island drop that, complex_np_island drop wh]}
      - {roles: [gulordava], tests: [complex_np_island *_gap_drop *], only: robust}
      - {roles: [google], tests: [complex_np_island drop wh]}
      - {roles: [google], tests: [complex_np_island drop that], expect: absent}
  8:
    statement: Neither LSTM learns the subject island.
    published: "later study: Gulordava 1.701 (p = .27), Google 3.874 (p = .054)"
    values:
      - {label: "Gulordava LSTM: subject island", published: 1.701, unit: Bits, role: gulordava, test: subject_island drop subject, measure: local}
    checks:
      - {roles: *both, tests: [subject_island drop subject], expect: absent, only: published}
      - {roles: *both, tests: [subject_island *drop subject], expect: absent, at_least: 1, only: robust}
