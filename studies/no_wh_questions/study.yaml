# Off until it is named: snakemake --config scale=laptop run=no_wh_questions
label: Is wh-licensing learned without embedded wh-questions?
by_default: false

detectors:
  embedded_wh:
    dependency:
      - {RIGHT_ID: verb, RIGHT_ATTRS: {DEP: {IN: [ccomp, pcomp, xcomp]}}}
      - {LEFT_ID: verb, REL_OP: ">>", RIGHT_ID: wh, RIGHT_ATTRS: {TAG: {IN: [WP, WP$, WRB]}}}
    search: '\b(know|knew|wonder|ask|tell|told|see|saw)\w* (\w+ )?(what|who|whom|where|why|how)\b'
edits:
  no_embedded_wh: {label: no embedded wh-questions, actions: [{remove: embedded_wh}]}

models:
  laptop_larger: laptop_larger
  laptop_no_wh:
    label: small GPT-2, no embedded wh
    corpus: children
    edit: no_embedded_wh
    tokenizer: bpe_4k
    architecture: gpt2_4x128
    recipe: fast

contrasts:
  licensing:
    suite: gap_distance
    where: {construction: object, level: control}
    interaction: {filler: [wh, that], gap: ["no", "yes"]}
    regions: [preposition, goal]
