# Predictions, fixed after the pilot and before any edited run. docs/studies.md has the pilot and the planned power.
roles:
  small: {name: the small Qwen3, evidence: reared}
margins: {bits: 0.5} # as in the filler-gap study
claims:
  1:
    statement: Without their passives, "see", "carry" and "find" gain more passive drop than the other verbs do.
    checks: [{roles: [small.no_first_passives vs small], tests: [drop loss beyond the rest]}]
  2:
    statement: Without their passives, "take", "hear" and "send" gain more passive drop than the other verbs do.
    checks: [{roles: [small.no_second_passives vs small], tests: [drop loss beyond the rest]}]
