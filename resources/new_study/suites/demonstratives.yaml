# Each row of the table is an item, in each combination of `cross`.
table: demonstratives.csv
cross:
  form: [those, these]
  number: [plural, singular]
regions:
  context: "{context}"
  demonstrative: "{form}"
  noun: {number=plural: "{plural}", else: "{singular}"}
