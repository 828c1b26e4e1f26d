roles:
  transformer: {name: a transformer, words: 66_000_000, beside: [their_transformer]}
  lstm: {name: an LSTM, words: 66_000_000, beside: [their_lstm]}
  transformer vs lstm: {name: the two architectures, beside: [their_transformer vs their_lstm]}
  their_transformer: {name: Patil et al.’s transformer}
  their_lstm: {name: Patil et al.’s LSTM}

margins: {accuracy: 0.02, bits: 0.1}

claims:
  1:
    statement: A filter lowers accuracy on its own paradigms.
    published: by 4.4 points (transformer) and 4.3 (LSTM)
    not_run: &not_run It needs the arms of the paper scale.
    checks:
      - {roles: [transformer, lstm], tests: [accuracy loss on targets]}
  2:
    statement: A filter leaves the other paradigms alone.
    published: a gain of 0.2 points, and a loss of 0.3
    not_run: *not_run
    checks:
      - {roles: [transformer, lstm], tests: [accuracy loss elsewhere], expect: negligible}
  3:
    statement: Where the unfiltered model is well above chance, the filtered one stays above it.
    published: for example 74.2%, against 82.1% unfiltered
    not_run: *not_run
    checks:
      - {roles: [transformer, lstm], tests: ["accuracy left on *"], above: 0.5}
  4:
    statement: The two architectures do about equally well on BLiMP.
    published: 71.8% and 70.8%
    not_run: *not_run
    checks:
      - {roles: [transformer vs lstm], tests: [accuracy over paradigm], expect: negligible}
  5:
    statement: A filter narrows the preference, in bits, for the good sentences of its own paradigms.
    not_run: *not_run
    checks:
      - {roles: [transformer, lstm], tests: [preference loss on targets]}
