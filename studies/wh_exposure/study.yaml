label: Filler-gap dependencies without embedded questions
order: 6
by_default: false # The laptop scale names it under `also_run`.
scales:
  laptop: {models: {small: laptop_reared}, design: exposure}

contrasts:
  filled_gap: # How much "what" raises the surprisal of an object.
    {label: Filled-gap effect, suite: embedded_questions, pair: [that_no, wh_no], regions: [object]}
  licensing: # How much "what" lowers the cost of a gap, at the word after it.
    {label: Licensing, suite: embedded_questions, interaction: {filler: [wh, that], gap: ["no", "yes"]}, regions: [preposition]}
  matrix_licensing:
    label: Licensing in matrix questions
    suite: matrix_questions
    interaction: {filler: [wh, none], gap: ["no", "yes"]}
    regions: [preposition]

edits:
  embedded_wh: {label: embedded wh-questions, actions: [{remove: embedded_question, keep: {share: [1, 0.25, 0]}}]}
  # The control of the whole design, as large as its largest edit.
  random_removal: {label: random removal, actions: [{remove_random: embedded_question}]}

# Free relatives, as in "I like what you made", count too: they look the same to a learner.
detectors:
  embedded_question:
    union: [wh_after_verb, wh_after_head, wh_clause_after_verb, wh_clause_as_subject]
    search: '\b(know|knew|wonder|ask|tell|told|see|saw|think|idea|remember|hear|guess)\w* (\w+ )?(what|who|whom|where|why|how)\b'
  wh_after_verb: # know what it is, tell me who came
    tokens:
      - match: [{POS: VERB}, {LOWER: {IN: [me, you, him, her, us, them, not, out, exactly, just]}, OP: "?"}]
      - {slot: wh, match: [{LOWER: {IN: &wh [what, who, whom, whose, which, where, why, how]}}]}
      - match: [{IS_ALPHA: true}]
  wh_after_head: # no idea how, about what he said
    tokens:
      - match: [{LOWER: {IN: [idea, notion, sure, matter, of, about, to, at, by, for, from, with, "on", upon, in, than, is, was, "'s", just]}}]
      - {slot: wh, match: [{LOWER: {IN: [what, how, why]}}]}
      - match: [{IS_ALPHA: true, LOWER: {NOT_IN: [do, does, did, a]}}]
  wh_clause_after_verb: # knew very well what he meant
    dependency:
      - {RIGHT_ID: verb, RIGHT_ATTRS: {DEP: {IN: [ccomp, pcomp, xcomp]}}}
      - {LEFT_ID: verb, REL_OP: "<--", RIGHT_ID: head, RIGHT_ATTRS: {LEMMA: {NOT_IN: [say, cry, do, be, want, go]}}}
      - {LEFT_ID: verb, REL_OP: ">--", RIGHT_ID: wh, RIGHT_ATTRS: &lower_wh {ORTH: {IN: [what, who, whom, where, why, how]}}}
      - {LEFT_ID: wh, REL_OP: ";*", RIGHT_ID: before, RIGHT_ATTRS: {POS: VERB}}
  wh_clause_as_subject: # What he said was true.
    dependency:
      - {RIGHT_ID: verb, RIGHT_ATTRS: {DEP: {IN: [csubj, csubjpass]}}}
      - {LEFT_ID: verb, REL_OP: ">--", RIGHT_ID: wh, RIGHT_ATTRS: {LOWER: what}}
