roles:
  gpt2: {name: GPT-2, beside: [small]}
margins: {bits: 0.5, meanItemRT: 0.5}
claims:
  1:
    statement: Words that surprise the model are read more slowly, beyond their length and frequency.
    checks:
      - {roles: [gpt2], tests: [human]}
  2:
    statement: The model is surprised where each kind of garden path is resolved.
    published: 2.83, 2.35 and 6.91 bits (from the released scores)
    values:
      - {label: "GPT-2 in a reduced-relative garden path", published: 2.83, unit: Bits, role: gpt2, test: garden_path MVRR}
    checks:
      - {roles: [gpt2], tests: [garden_path MVRR, garden_path NPS, garden_path NPZ]}
