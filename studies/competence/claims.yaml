# What the seed studies found of their own models, stated for ours before it was trained. Margins are those studies'.
roles:
  reared: {name: the model reared here, words: 10_000_000, evidence: reared}
margins: {bits: 0.5, sum: 0.2}
claims:
  # Chang et al.'s GPT-2 of 10M words. To acquire a construction is to learn it fully, so one missing part is enough.
  1:
    statement: Like Chang et al.'s GPT-2 of 10M words, the model does not acquire object gaps at each distance.
    checks: [{roles: [reared], tests: [object_gap *], expect: absent, at_least: 1}]
  2:
    statement: It does not acquire PP gaps at each distance.
    checks: [{roles: [reared], tests: [pp_gap *], expect: absent, at_least: 1}]
  3:
    statement: It does not acquire the limit of one gap to a filler.
    checks: [{roles: [reared], tests: [single_gap, double_gap], expect: absent, at_least: 1}]
  4:
    statement: It does not acquire the wh-island.
    checks: [{roles: [reared], tests: [wh_control, wh_island], expect: absent, at_least: 1}]
  5:
    statement: It does not acquire the adjunct island.
    checks: [{roles: [reared], tests: [adjunct_control, adjunct_island], expect: absent, at_least: 1}]
  # Their model showed no licensing at all.
  6:
    statement: It does not license an object gap even at the shortest distance.
    checks: [{roles: [reared], tests: [object_gap control], expect: absent}]
  7:
    statement: It does not license a PP gap even at the shortest distance.
    checks: [{roles: [reared], tests: [pp_gap control], expect: absent}]
  # Wilcox et al.'s LSTMs, of 90M words or more.
  8:
    statement: Like Wilcox et al.'s LSTMs, the model learns the adjunct island.
    checks: [{roles: [reared], tests: [wilcox_adjunct]}]
  9:
    statement: Like their larger LSTM, it learns the wh-island.
    checks: [{roles: [reared], tests: [wilcox_wh]}]
  10:
    statement: Like both, it learns the complex NP island.
    checks: [{roles: [reared], tests: [wilcox_complex_np]}]
  11:
    statement: Like both, it does not learn the subject island.
    checks: [{roles: [reared], tests: [wilcox_subject], expect: absent}]
  # Leong & Linzen's GPT-2 of 100M words.
  12:
    statement: Like Leong & Linzen's GPT-2, the model has passive drops that track people's (digitised) over verbs.
    checks: [{roles: [reared], tests: [drops_track_people]}]
  13:
    statement: The five verbs that people reject most (digitised) have larger drops in the model than the others.
    checks: [{roles: [reared], tests: [drops_of_extreme_five]}]
