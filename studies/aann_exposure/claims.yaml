# Predictions, fixed after the pilot and before any edited run. docs/studies.md has the pilot and the planned power.
# In the pilot the authors' accuracy was below chance, so the margin decides.
roles:
  small: {name: the small Qwen3, evidence: reared}
margins: {slor: 0.1} # as in the AANN study
deviations:
  - The checks were added after the runs of the laptop scale had been analysed.
claims:
  1:
    statement: With no AANN in training, a model still prefers an AANN to the mean of its corruptions.
    checks: [{roles: [small.no_aann], tests: [margin]}]
  2:
    statement: Removing the AANNs lowers that preference.
    checks: [{roles: [small vs small.no_aann], tests: [margin]}]
  3:
    statement: Removing phrases such as "a few days" lowers it.
    checks: [{roles: [small vs small.a_few], tests: [margin]}]
  4:
    statement: Removing text at random leaves it as it was.
    checks: [{roles: [small vs small.random_removal], tests: [margin], expect: negligible}]
