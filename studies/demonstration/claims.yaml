margins: {bits: 0.5}
claims:
  1:
    statement: Without "those" in training, the model is less sure of a plural after it.
    checks: [{roles: [network vs network.no_those], tests: [plural]}]
  2:
    statement: Without "an" in training, it is less sure of a vowel after it.
    checks: [{roles: [network vs network.no_an], tests: [vowel]}]
