# Chang et al. 2025. `published` quotes the stored outputs of their notebooks. docs/statistics.md explains the checks.
# Under `values`, a licensing score is -4 times their wh:gap, and a filler's effect is twice their wh.
roles:
  gpt2: {name: GPT-2}
  smaller: {name: GPT-2-10M, words: 10_000_000}
  larger: {name: GPT-2-100M, words: 100_000_000}
  concrete: {name: ConcreteGPT}
  babble: {name: BabbleGPT}
# Half a bit is a probability ratio of 1.4. The global measure spreads it over a clause of about ten units.
margins: {local: 0.5, postgap: 0.5, clause: 0.5, global: 0.05}
claims:
  1:
    statement: Pretrained GPT-2 licenses gaps in most constructions, and is partly sensitive to islands.
    published: "wh:gap, local: object -2.943, PP -2.303, wh -2.320, adjunct -1.424; three-way: whether 2.173, back 1.354"
    values:
      - {label: "GPT-2 licenses an object gap", published: 11.772, unit: Bits, role: gpt2, test: object licensing control, measure: local}
      - {label: "GPT-2 licenses less under “whether”", published: 8.692, unit: Bits, role: gpt2, test: wh_island drop whether, measure: local}
    checks:
      - {roles: [gpt2], tests: &licensing [object licensing control, pp licensing control, wh_island licensing control, adjunct_island licensing control], at_least: 3, measure: local}
      - {roles: [gpt2], tests: *licensing, at_least: 3, measure: global, only: published}
      - {roles: [gpt2], tests: &islands [wh_island drop whether, adjunct_island drop back, adjunct_island drop front], at_least: 1}
  2:
    statement: GPT-2-10M acquires no construction.
    published: "each wh:gap has p > .74"
    checks:
      # To acquire a construction is to learn it fully, so one missing part of each is enough.
      - {roles: [smaller], tests: [object licensing *], expect: absent, at_least: 1}
      - {roles: [smaller], tests: [pp licensing *], expect: absent, at_least: 1}
      - {roles: [smaller], tests: [wh_island licensing control, wh_island drop whether], expect: absent, at_least: 1}
      - {roles: [smaller], tests: [adjunct_island licensing control, adjunct_island drop *], expect: absent, at_least: 1}
  3:
    statement: GPT-2-100M fully learns object gaps, licenses globally in the wh suite, and misses adjunct islands.
    published: "object: local -1.535, global -0.169; wh: global -0.103; adjunct three-way terms p > .17"
    values:
      - {label: "GPT-2-100M licenses an object gap", published: 6.14, unit: Bits, role: larger, test: object licensing control, measure: local}
    checks:
      - {roles: [larger], tests: [object licensing control]}
      - {roles: [larger], tests: [object slope], expect: absent, only: published}
      - {roles: [larger], tests: &far [object licensing short, object licensing medium, object licensing long], only: robust}
      - {roles: [larger], tests: [wh_island licensing control], measure: global}
      - {roles: [larger], tests: &adjuncts [adjunct_island drop back, adjunct_island drop front], expect: absent}
  4:
    statement: BabbleGPT fully learns object gaps.
    published: "local -2.024, global -0.213; distance terms p = .174 and .047"
    values:
      - {label: "BabbleGPT licenses an object gap", published: 8.096, unit: Bits, role: babble, test: object licensing control, measure: local}
    checks:
      - {roles: [babble], tests: [object licensing control]}
      - {roles: [babble], tests: [object slope], expect: absent, only: published}
      - {roles: [babble], tests: *far, only: robust}
  5:
    statement: ConcreteGPT licenses globally in the wh suite, and BabbleGPT in both island suites; neither respects islands.
    published: "ConcreteGPT -0.077; BabbleGPT -0.080 and -0.107; no island term has p < .05"
    values:
      - {label: "ConcreteGPT licenses a gap over the clause", published: 0.308, unit: Bits a word or punctuation mark, role: concrete, test: wh_island licensing control, measure: global}
    checks:
      - {roles: [concrete, babble], tests: [wh_island licensing control], measure: global}
      - {roles: [babble], tests: [adjunct_island licensing control], measure: global}
      - {roles: [concrete], tests: [wh_island drop whether], expect: absent, measure: global}
      - {roles: [concrete], tests: [adjunct_island licensing control, adjunct_island drop *], expect: absent, measure: global, at_least: 1}
      - {roles: [babble], tests: *islands, expect: absent, measure: global}
  6:
    statement: Pretrained GPT-2 passes most flip tests. (That adjunct islands are "mixed" is not tested.)
    published: "local wh without / with a gap: object 2.599 / -2.424, PP 0.772 / -2.083, wh 2.236 / -2.404"
    values:
      - {label: "GPT-2’s filled-gap effect", published: 4.472, unit: Bits, role: gpt2, test: wh_island filled_gap control, measure: local}
    checks:
      - {roles: [gpt2], tests: [object *_gap control, pp *_gap control, "*_island *_gap control"], measure: local, at_least: 6}
      - {roles: [gpt2], tests: [wh_island *_gap_drop whether], measure: local}
  7:
    statement: GPT-2-10M shows one direction of the flip in some constructions, and misses islands.
    published: "local object 0.330 / 0.021, adjunct 0.297 / -0.049; whether terms p > .7"
    values:
      - {label: "GPT-2-10M’s filled-gap effect", published: 0.66, unit: Bits, role: smaller, test: object filled_gap control, measure: local}
    checks:
      - {roles: [smaller], tests: [object filled_gap control, adjunct_island filled_gap control], measure: local, at_least: 1}
      - {roles: [smaller], tests: [object unlicensed_gap control, wh_island *_gap_drop whether], measure: local, expect: absent}
  8:
    statement: GPT-2-100M passes the local flip test for object gaps and wh-islands. (That it is "inconsistent" on other islands is not tested.)
    published: "object 0.861 / -0.578; wh 0.928 / -1.014, whether terms -0.958 / 0.955"
    values:
      - {label: "GPT-2-100M’s filled-gap effect", published: 1.856, unit: Bits, role: larger, test: wh_island filled_gap control, measure: local}
    checks:
      - {roles: [larger], tests: [object *_gap control, wh_island *_gap control, wh_island *_gap_drop whether], measure: local}
  9:
    statement: ConcreteGPT's flips are one-sided (tested on adjuncts, since its wh-flip was two-sided), and not sensitive to islands.
    published: "local adjunct 1.050 / 0.203; wh 1.120 / -0.514, whether terms -0.967 / 0.413"
    values:
      - {label: "ConcreteGPT’s filled-gap effect", published: 2.24, unit: Bits, role: concrete, test: wh_island filled_gap control, measure: local}
    checks:
      - {roles: [concrete], tests: [adjunct_island filled_gap control], measure: local}
      - {roles: [concrete], tests: [adjunct_island unlicensed_gap control, wh_island unlicensed_gap_drop whether], measure: local, expect: absent}
  10:
    statement: BabbleGPT passes the local flip test for wh-islands and adjunct islands.
    published: "wh 1.083 / -0.630, whether -1.134 / 0.589; adjunct 1.706 / -0.950, back -1.691 / 0.898"
    values:
      - {label: "BabbleGPT’s filled-gap effect", published: 2.166, unit: Bits, role: babble, test: wh_island filled_gap control, measure: local}
    checks:
      - {roles: [babble], tests: ["*_island *_gap control", wh_island *_gap_drop whether, adjunct_island *_gap_drop *], measure: local}
  11:
    statement: Pretrained GPT-2 passes the grammaticality test in each construction.
    published: "object 0.497, PP 0.209, double 1.015, wh 0.640, adjunct 0.513"
    values:
      - {label: "GPT-2 prefers grammatical object gaps", published: 0.497, unit: Bits a word or punctuation mark, role: gpt2, test: object grammaticality, measure: global}
    checks:
      - {roles: [gpt2], tests: ["* grammaticality"]}
  12:
    statement: GPT-2-10M passes the grammaticality test for double gaps and wh-islands.
    published: "double 0.389, wh 0.218"
    values:
      - {label: "GPT-2-10M prefers grammatical wh-gaps", published: 0.218, unit: Bits a word or punctuation mark, role: smaller, test: wh_island grammaticality, measure: global}
    checks:
      - {roles: [smaller], tests: [double_gap grammaticality, wh_island grammaticality]}
  13:
    statement: GPT-2-100M and ConcreteGPT pass the grammaticality test for double gaps, wh-islands and adjunct islands.
    published: "GPT-2-100M 0.806, 0.323, 0.271; ConcreteGPT 0.647, 0.191, 0.179"
    values:
      - {label: "GPT-2-100M prefers grammatical wh-gaps", published: 0.323, unit: Bits a word or punctuation mark, role: larger, test: wh_island grammaticality, measure: global}
    checks:
      - {roles: [larger, concrete], tests: [double_gap grammaticality, "*_island grammaticality"]}
  14:
    statement: BabbleGPT passes the grammaticality test in each construction but the PP gap.
    published: "object 0.187, PP 0.069 (p = .337), double 1.017, wh 0.366, adjunct 0.489"
    values:
      - {label: "BabbleGPT prefers grammatical object gaps", published: 0.187, unit: Bits a word or punctuation mark, role: babble, test: object grammaticality, measure: global}
    checks:
      - {roles: [babble], tests: [object grammaticality, double_gap grammaticality, "*_island grammaticality"]}
      - {roles: [babble], tests: [pp grammaticality], expect: absent}
  15:
    statement: All models are weaker at long distance.
    published: "the long three-way term is positive in 19 of 20 fits, and significant in 5"
    checks:
      - {roles: [gpt2, smaller, larger, concrete, babble], tests: [object drop long, pp drop long], at_least: 1}
  16:
    statement: Even the stronger models do not fully capture the one-to-one relation of filler and gap.
    published: "GPT-2's wh at 0, 1 and 2 gaps: 0.448, -0.088, -0.024; no model is significant at 1"
    values:
      - {label: "GPT-2: a filler lowers the cost of one gap", published: 0.176, unit: Bits a word or punctuation mark, role: gpt2, test: double_gap unlicensed_gap control, measure: global}
    checks:
      - {roles: [gpt2, larger, babble], tests: [double_gap *_gap control], expect: absent, at_least: 1, only: published}
      - {roles: [gpt2, larger, babble], tests: [double_gap *_gap control, double_gap drop gapped], expect: absent, at_least: 1, only: robust}
  17:
    statement: More data helps; the BabyLM entries beat GPT-2-10M on several constructions. (Their "mixed" results against GPT-2-100M are tested in the effects table, but decide nothing.)
    published: not tested directly
    checks:
      - {roles: [larger vs smaller, concrete vs smaller, babble vs smaller], tests: *licensing, at_least: 2, only: robust}
