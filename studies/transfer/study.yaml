label: Do filler-gap constructions teach one another?
order: 6
by_default: false # The laptop scale names it under `also_run`.
scales:
  laptop:
    models:
      listener:
        label: speech Qwen3
        corpus: adults_speech
        tokenizer: lower_bpe_4k
        architecture: qwen3_2x128_64
        recipe: sampled_speech
        seeds: [1, 2, 3] # of the pilot
        snapshots: [600_000, 1_200_000, 2_300_000]

design:
  runs: 36
  pilot: true
  edits: [[no_matrix_questions, wh_words_last], [no_embedded_questions, no_inner_wh], no_relative_clauses, random_speech]
  interactions:
    - [no_matrix_questions, no_embedded_questions]
    - [no_matrix_questions, no_relative_clauses]
    - [no_embedded_questions, no_relative_clauses]
    - [wh_words_last, no_embedded_questions]
    - [no_inner_wh, no_matrix_questions]
  # Each of the eight ways to remove constructions three times, eight runs with wh-words last, and four with the wide filter.
  rows: [[0, 0, 0, 0], [0, 0, 1, 1], [0, 1, 0, 1], [0, 1, 1, 0], [1, 0, 0, 1], [1, 0, 1, 0], [1, 1, 0, 0], [1, 1, 1, 1],
         [2, 0, 0, 0], [2, 0, 1, 1], [2, 1, 0, 1], [2, 1, 1, 0],
         [0, 0, 0, 1], [0, 0, 1, 0], [0, 1, 0, 0], [0, 1, 1, 1], [1, 0, 0, 0], [1, 0, 1, 1], [1, 1, 0, 1], [1, 1, 1, 0],
         [2, 0, 0, 1], [2, 0, 1, 0], [2, 1, 0, 0], [2, 1, 1, 1],
         [0, 0, 0, 0], [0, 0, 1, 1], [0, 1, 0, 1], [0, 1, 1, 0], [1, 0, 0, 1], [1, 0, 1, 0], [1, 1, 0, 0], [1, 1, 1, 1],
         [0, 2, 0, 0], [0, 2, 1, 1], [1, 2, 0, 1], [1, 2, 1, 0]]

# Licensing: how much a filler helps the word after a gap, and hinders a pronoun in the gap's place.
# Zhou et al.'s accuracy is the share of those two comparisons that come out right.
contrasts:
  matrix:
    <<: &licensing {suite: three_constructions, interaction: {filler: [wh, none], gap: ["no", "yes"]}, regions: [pronoun, next]}
    label: Licensing in matrix questions
    where: &matrix {construction: matrix}
    by: position
  embedded: {<<: *licensing, label: Licensing in embedded questions, where: &embedded {construction: embedded}, by: position}
  relative: {<<: *licensing, label: Licensing in relative clauses, where: &relative {construction: relative}, by: position}
  matrix_accuracy: {<<: *licensing, label: Accuracy on matrix questions, where: *matrix, measure: accuracy}
  embedded_accuracy: {<<: *licensing, label: Accuracy on embedded questions, where: *embedded, measure: accuracy}
  relative_accuracy: {<<: *licensing, label: Accuracy on relative clauses, where: *relative, measure: accuracy}
  matrix_island:
    <<: &island # How much less licensing there is in an adjunct than in a complement
      suite: three_islands
      interaction: {filler: [wh, none], gap: ["no", "yes"], structure: [adjunct, complement]}
      regions: [pronoun, next]
    label: The island in matrix questions
    where: *matrix
  embedded_island: {<<: *island, label: The island in embedded questions, where: *embedded}
  relative_island: {<<: *island, label: The island in relative clauses, where: *relative}

matrix:
  edits: [no_matrix_questions, no_embedded_questions, no_relative_clauses]
  columns: [Matrix, Embedded, Relative]
  ours:
    "Ours: licensing": [matrix, embedded, relative]
    "Ours: accuracy": [matrix_accuracy, embedded_accuracy, relative_accuracy]
  published: # Filtered less control, by Zhou et al. 2026. The intervals follow from their paired t tests over 15 seeds.
    "Their GPT-2: accuracy":
      measure: accuracy
      runs: 105
      changes:
        - [[-0.0679, 0.0338], [-0.0347, 0.0528], [-0.1097, 0.0635]]
        - [[0.0192, 0.0300], [0.0029, 0.0436], [0.0127, 0.0674]]
        - [[-0.0011, 0.0204], [-0.0016, 0.0331], [-0.0861, 0.0500]]
    "Their Llama: accuracy":
      measure: accuracy
      runs: 105
      changes:
        - [[-0.0753, 0.0383], [0.0476, 0.0379], [-0.0909, 0.0700]]
        - [[-0.0058, 0.0341], [-0.0482, 0.0479], [0.0927, 0.1045]]
        - [[-0.0081, 0.0241], [0.0084, 0.0515], [-0.1092, 0.0906]]

examples: ["What did you make?", "I know where he lives.", "That's the book you wanted.", "You want which one?"]

corpora:
  adults_speech:
    label: adults' speech to children
    texts: # That part of `babylm_like`
      - {part: speech to children, source: babylm2024_snippets/childes_*, format: babylm_snippets}
      - {part: speech to children, source: babylm2023_parts/aochildes.*, format: aochildes}
      - {part: speech to children, source: aochildes_by_age/*, format: aochildes}
      - {part: speech to children, source: childes/utterances.csv, format: childes}
    one_convention: true
    without_repeats: true
    about_words: 1_900_000
tokenizers:
  lower_bpe_4k: {vocabulary: 4096, lowercase: true} # So that "What" and "what" are one token.
recipes:
  sampled_speech: # config.yaml's `sampled`, with a smaller batch and a longer run
    {optimizer: muon, learning_rate: 0.02, matrix_rate_ratio: 0.4, rate_width: 128, positions: sinusoidal, betas: [0.5, 0.99],
     schedule: hold, warmup_share: 0.02, weight_decay: 0.03, output_sample: 0.125, batch: 72, micro_batch: 24, epochs: 1.5,
     evaluate_tokens: 16_384}

edits:
  no_matrix_questions: {label: matrix questions, actions: [{remove: spoken_matrix_question}]}
  no_embedded_questions: {label: embedded questions, actions: [{remove: spoken_embedded_question}]}
  no_relative_clauses: {label: relative clauses, actions: [{remove: spoken_relative_clause}]}
  # "What did you make?" becomes "Did you make what?" The wh-word stays, and the dependency goes.
  wh_words_last:
    label: wh-fronting
    actions:
      - {remove: mq_unmovable}
      - {<<: &in_matrix_questions {sparing: [mq_lookalike], passed_over: remove}, rewrite: mq_whats, to: "is {rest} what"}
      - {<<: *in_matrix_questions, rewrite: mq_wheres, to: "is {rest} where"}
      - {<<: *in_matrix_questions, rewrite: mq_whos, to: "is {rest} who"}
      - {<<: *in_matrix_questions, rewrite: mq_wh_phrase, to: "{rest} {wh}"}
  # It removes too much, and so bounds what the embedded questions that were missed could teach.
  no_inner_wh: {label: all inner wh-words, actions: [{remove: eq_or_lookalike}]}
  random_speech: {label: random removal, actions: [{remove_random: spoken_embedded_question}]}

audit_treebank: {label: the CHILDES Treebank, source: childes_treebank/*}

# Speech is badly tagged and seldom has commas, so patterns on tags stand beside patterns on the bare words.
# `trees` says what each detector should find in the treebank.
detectors:
  spoken_matrix_question:
    union: [mq_opening, mq_after_an_opener, mq_inverted, mq_after_a_mark, mq_before_an_auxiliary]
    search: "\\b(what|who|where|why|how|which)( \\w+)? ?('s|is|are|was|were|do|does|did|can|will|would|should)\\b"
    trees: /^SBARQ/ < /^WH/
  mq_opening: # What did you make? Who came? What you doing?
    tokens:
      - match: [{IS_SENT_START: true, LOWER: &wh {IN: [what, who, whom, whose, which, where, why, how]}}]
      - match: &up_to_a_verb
          - {POS: {NOT_IN: [VERB, AUX]}, LOWER: {NOT_IN: [a, an, about, if, to]}, OP: "*"}
          - &verb {POS: {IN: [VERB, AUX]}}
  mq_after_an_opener: # Well Eve what happened?
    tokens:
      - match: [{IS_SENT_START: true, POS: &no_clause {NOT_IN: [VERB, AUX, DET, PRON]}}, {POS: *no_clause, OP: "*"}, {LOWER: *wh}]
      - match: *up_to_a_verb
  mq_inverted: # I can count two what's that?
    tokens:
      - match: [{LOWER: {IN: [what, who, whom, whose, which, where, why, how, when]}}, {POS: {IN: [NOUN, ADJ, ADV]}, OP: "*"}]
      - match:
          - LOWER:
              IN: [do, does, did, d, "'d", is, "'s", are, "'re", am, was, were, has, have, "'ve", had,
                   can, ca, could, will, wo, "'ll", would, shall, should]
          - {LOWER: "n't", OP: "?"}
          - LOWER: {IN: [i, you, ya, he, she, it, we, they, that, this, these, those, the, your, my, his, her, our, their]}
  mq_after_a_mark: # Look, who came?
    tokens: [{match: [{ORTH: {IN: [",", '"', ":", ";", "?", "."]}}, {LOWER: {IN: [what, who, whose, where, why, how]}}, *verb]}]
  mq_before_an_auxiliary: # Where's Ohio? What kind of a duck is that?
    search: "^\\W*((and|but|so|now|well|oh|okay|yes|yeah|no)\\W+)*(what|who|where|when|why|how)( kind of a \\w+)? \
      ?('s|'m|'re|'d|is|are|does|do|did|will)\\b"

  # Embedded questions, with free relatives, which look the same to a learner. "When you come" is mostly an adverbial.
  spoken_embedded_question:
    union: [eq_uninverted, eq_before_a_subject, eq_of_a_subject, eq_after_a_predicate, eq_polar, eq_free_relative]
    search: &inner_wh "\\b(?!(and|but|so|now|then|well|oh|okay|yes|yeah|no)\\b)\\w+\\W+(what|who|whom|whose|which|where|why|how)\
      (?! (do|does|did|are|about)\\b| ?'s (that|this)\\b)(ever)?[ ']+\\w|\\b(what|who|where|why|how) (i|you|he|she|it|we|they)\\b"
    trees: &wh_clause /^SBAR($|-)/ <, (/^WH/ << /^([Ww]h(at|o|ich|ere|y)|[Hh]ow)/) [!> /^NP/ | !$,, /^N[PN]/]
  eq_or_lookalike: {union: [spoken_embedded_question, eq_lookalike], search: *inner_wh, trees: *wh_clause}
  eq_lookalike: {search: *inner_wh}
  eq_uninverted: # Show Daddy where the ball is. That's how to do it.
    tokens:
      - match: [{POS: {IN: [VERB, AUX, ADP]}}, {IS_PUNCT: false, OP: "*"}, {LOWER: *wh}]
      - match:
          - POS: &no_verb {NOT_IN: [VERB, AUX, PUNCT]}
            LOWER: {NOT_IN: [about, if, a, an, do, does, did, "'s", is, are, "'re", "'d", kind, color, else, time]}
          - {POS: *no_verb, OP: "*"}
          - *verb
  eq_before_a_subject: # It says what time it is. And where he lives.
    search: "\\w\\W+(what|who|where|why|how)( time| colou?r| else| kind of( \\w+)+?)? (i|you|he|she|it|we|they)\\b\
      (?! (\\w+in[g']|gonna|got|wanna)(?!\\w))[ ']+\\w"
  eq_of_a_subject: # See what happens. Tell Daddy who's here.
    tokens:
      - match: [{POS: {IN: [VERB, AUX, ADP]}}, {POS: {IN: [PRON, PROPN, ADV, PART, ADJ]}, OP: "{,2}"}, {LOWER: *wh}]
      - match: [*verb, {LOWER: {NOT_IN: [i, you, ya, he, she, it, we, they, that, this, these, those, the, "n't"]}}]
  eq_after_a_predicate: # We'll see what Lassie's doing.
    search: "\\b(know\\w*|knew|see|saw|wonder\\w*|remember|guess|forg[eo]t\\w*|understand|(tell|told|show|ask)\\w* \\w+|look|watch|\
      hear|(find|found|figure) out|sure|idea|(that|this|here|it) ?('s|is|was)( not| just| exactly)?|is (that|this)) \
      (what|who|whose|which|where|why|how)( ?'s (?!(that|this|it)\\b)| (?!(do|does|did|are|about|can|would) |(?<=what )an? |is (that|this|it)\\b))\\w"
  eq_polar: # I wonder if it fits. Do you know when he came?
    search: '\b(know|see|wonder\w*|(ask\w*|tell) \w+|ask|sure) (if|whether) \w|\b(know|wonder|tell me) when \w'
  eq_free_relative: # Take whatever you like. What you need is a nap.
    search: '\b(what|who|which|wher)ever \w+ \w|^\W*what (i|you|he|she|we|they)\b.* (is|was)\b'

  spoken_relative_clause:
    union: [rc_parsed, rc_marked, rc_bare, rc_with_no_noun, rc_infinitival]
    search: '\b(the|an?) (\w+ ){1,2}(that|who|which) \w'
    trees: /^SBAR($|-)/ > /^NP/ $,, /^N[PN]/
  rc_parsed:
    dependency:
      - {RIGHT_ID: verb, RIGHT_ATTRS: {DEP: relcl}}
      - LEFT_ID: verb
        REL_OP: "<--"
        RIGHT_ID: noun
        RIGHT_ATTRS: {POS: {IN: [NOUN, PRON, NUM, DET, ADJ]}, LOWER: {NOT_IN: [time, you, it, what]}}
    without: {verb: {LOWER: {IN: [when, what, whose, how]}}}
  rc_marked: # the duck that Marcia gave you
    tokens: [{match: [{POS: {IN: [NOUN, NUM]}}, {LOWER: {IN: [that, who, which]}}, {POS: {IN: [VERB, PRON, PROPN]}}]}]
  rc_bare: # the way it goes
    search: '\b(all|(the|that|this|next|last|every) (\w+ )?(way|ones?|things?|time)) (i|you|he|she|we|they)\b|\bthe way it\b'
  rc_with_no_noun: # What's that you have?
    search: "\\b(what|who) ?('s|is|was) that (i|you|your|he|she|we|they)\\b"
  rc_infinitival: # something to eat, a pen to write with
    search: '\b(something|anything|nothing|things?|place|room) (else )?(for \w+ )?to\b|\b(an?|one|two|some) (\w+ )?to \w+ (with|on|in)\W*$'

  # The matrix questions whose wh-phrase can be put last, and the rest.
  mq_whats: {tokens: [{slot: wh, match: [{LOWER: what}, {LOWER: "'s"}]}, &rest {slot: rest, match: [{IS_PUNCT: false, OP: +}]}]}
  mq_wheres: {tokens: [{slot: wh, match: [{LOWER: where}, {LOWER: "'s"}]}, *rest]}
  mq_whos: {tokens: [{slot: wh, match: [{LOWER: who}, {LOWER: "'s"}]}, *rest]}
  mq_wh_phrase: # Which book do you want?
    tokens:
      - {slot: wh, match: [{LOWER: *wh}, {POS: {IN: [NOUN, ADJ, ADV, ADP]}, LOWER: {NOT_IN: [about]}, OP: "*"}]}
      - slot: rest
        match: [{POS: {IN: [VERB, AUX]}, IS_ALPHA: true}, {IS_PUNCT: false, OP: "*"}]
  mq_several: {search: '\b(wh(at|o|ose|ich|ere|y)|how)\b.*\b(wh(at|o|ose|ich|ere|y)|how)\b'}
  mq_movable: {union: [mq_whats, mq_wheres, mq_whos, mq_wh_phrase]}
  mq_one_movable: {difference: [mq_movable, mq_several]}
  mq_lookalike: {difference: [mq_movable, spoken_matrix_question]}
  mq_unmovable: {difference: [spoken_matrix_question, mq_one_movable]}
