# Predictions, fixed after the pilot and before any edited run. docs/studies.md has the pilot and the planned power.
roles:
  small: {name: the small Qwen3, evidence: reared}
margins: {bits: 0.5} # as in the filler-gap study
deviations:
  - The checks, and the statement that a passive drop is no preference, were added after the runs of the laptop scale had been analysed.
claims:
  1:
    statement: Without their passives, "see", "carry" and "find" gain more passive drop than the other verbs do.
    checks: [{roles: [small.no_first_passives vs small], tests: [drop loss beyond the rest]}]
  2:
    statement: Without their passives, "take", "hear" and "send" gain more passive drop than the other verbs do.
    checks: [{roles: [small.no_second_passives vs small], tests: [drop loss beyond the rest]}]
