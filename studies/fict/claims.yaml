roles:
  transformer: {name: a transformer, words: 66_000_000, beside: [their_transformer]}
  lstm: {name: an LSTM, words: 66_000_000, beside: [their_lstm]}
  transformer vs lstm: {name: the two architectures, beside: [their_transformer vs their_lstm]}
  their_transformer: {name: Patil et al.’s transformer}
  their_lstm: {name: Patil et al.’s LSTM}
  small: {name: the small Qwen3, evidence: reared}

margins: {accuracy: 0.02, bits: 0.1}

deviations:
  - The checks were added after the runs of the laptop scale had been analysed.
claims:
  1:
    statement: A filter lowers accuracy on its own paradigms.
    published: by 4.4 points (transformer) and 4.3 (LSTM)
    values:
      - {label: "A filter’s cost on its own paradigms", published: 0.044, unit: Correlation or share, role: transformer, test: accuracy loss on targets}
    not_run: &not_run It needs the arms of the paper scale.
    checks:
      - {roles: [transformer, lstm], tests: [accuracy loss on targets]}
  2:
    statement: A filter leaves the other paradigms alone.
    published: a gain of 0.2 points, and a loss of 0.3
    values:
      - {label: "Its cost on the other paradigms", published: -0.002, unit: Correlation or share, role: transformer, test: accuracy loss elsewhere}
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
  # Predictions for the laptop scale's four filters, fixed after the pilot and before any edited run.
  6:
    statement: In a small model too, a filter lowers accuracy on its own paradigms.
    not_run: &design It needs the design of the laptop scale.
    checks:
      - {roles: [small], tests: [accuracy loss on targets]}
  7:
    statement: In a small model too, a filter leaves the other paradigms alone.
    not_run: *design
    checks:
      - {roles: [small], tests: [accuracy loss elsewhere], expect: negligible}
