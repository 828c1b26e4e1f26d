# Model-written, and not normed on people.
cross: {number: [plural, singular]}
regions:
  context: "{context} those"
  noun: {number=plural: "{plural}", else: "{singular}"}
