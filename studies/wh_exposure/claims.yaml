# Predictions, fixed after the pilot and before any edited run. docs/studies.md has the pilot and the planned power.
roles:
  small: {name: the small Qwen3, evidence: reared}
margins: {bits: 0.5} # as in the filler-gap study
deviations:
  - The checks were added after the runs of the laptop scale had been analysed.
claims:
  1:
    statement: Without embedded questions, a model licenses their gaps less.
    checks: [{roles: [small vs small.embedded_wh-0pct], tests: [licensing]}]
  2:
    statement: Without them, its filled-gap effect is smaller.
    checks: [{roles: [small vs small.embedded_wh-0pct], tests: [filled_gap]}]
  3:
    statement: Some licensing remains without them, and so comes from other sentences.
    checks: [{roles: [small.embedded_wh-0pct], tests: [licensing]}]
  4:
    statement: A quarter of them is enough, in that licensing falls by less than the margin.
    checks: [{roles: [small vs small.embedded_wh-25pct], tests: [licensing], expect: absent}]
  5:
    statement: Removing as much text at random leaves licensing as it was.
    checks: [{roles: [small vs small.random_removal], tests: [licensing], expect: negligible}]
