# Outside the laptop scale it is off until it is named: snakemake --config run=fict
# The filters are written from descriptions of the authors'. Where the parser misreads BLiMP's sentences, a pattern of
# tags stands beside the pattern of dependencies.
label: Filtered-corpus training (Patil et al. 2024)
order: 9
by_default: false
roles: [transformer, lstm, small]

scales:
  demo: {} # The authors' released accuracies alone, in seconds.
  laptop: {models: {small: laptop_reared}, design: exposure} # Four of the filters.
  paper:
    models: {transformer: owt_gpt2, lstm: lstm_100M}
    arms: [
        fict-agr-pp-mod, fict-agr-rel-cl, fict-agr-re-irr-sv, fict-npi-only, fict-npi-sent-neg, fict-npi-sim-ques,
        fict-quantifier-superlative, fict-quantifier-existential-there, fict-det-adj-noun, fict-det-noun, fict-passive,
        fict-binding-c-command, fict-binding-case, fict-binding-domain, fict-binding-reconstruction, fict-random,
      ]

contrasts:
  accuracy:
    label: BLiMP accuracy
    suite: blimp
    predictions: true
    by: paradigm
    learned_above: 0.7
    targets: &targets
      fict-agr-pp-mod: distractor_agreement_relational_noun
      fict-agr-rel-cl: distractor_agreement_relative_clause
      fict-agr-re-irr-sv: "*regular_plural_subject_verb_agreement_?"
      fict-npi-only: only_npi_*
      fict-npi-sent-neg: sentential_negation_npi_*
      fict-npi-sim-ques: matrix_question_npi_licensor_present
      fict-quantifier-superlative: superlative_quantifiers_?
      fict-quantifier-existential-there: existential_there_quantifiers_1
      fict-det-adj-noun: determiner_noun_agreement_with_adj*
      fict-det-noun: ["determiner_noun_agreement_?", "determiner_noun_agreement_irregular_?"]
      fict-passive: passive_?
      fict-binding-c-command: principle_A_c_command
      fict-binding-case: principle_A_case_?
      fict-binding-domain: principle_A_domain_?
      fict-binding-reconstruction: principle_A_reconstruction
  # An accuracy hides the size of a preference.
  preference: {label: BLiMP preference, suite: blimp, pair: [good, bad], by: paradigm, targets: *targets}

released:
  source: fict/tidy_results.csv
  contrast: accuracy
  roles:
    their_transformer: {label: Patil et al.’s transformer, where: {arch: transformer}, words: 66_000_000}
    their_lstm: {label: Patil et al.’s LSTM, where: {arch: lstm}, words: 66_000_000}
  arm: fict-{corpus}
  unedited: fict-full
  seed: "{seed}"
  level: "{blimp_benchmark}"
  value: blimp_acc

edits:
  fict-agr-pp-mod: {label: PP on a subject, actions: [{remove: fict_subject_pp}]}
  fict-agr-rel-cl: {label: relative clause on a subject, actions: [{remove: fict_subject_relative}]}
  fict-agr-re-irr-sv: {label: listed noun as a subject, actions: [{remove: fict_listed_subject}]}
  fict-npi-only: {label: NPI after “only”, actions: [{remove: fict_only_npi}]}
  fict-npi-sent-neg: {label: NPI after negation, actions: [{remove: fict_negated_npi}]}
  fict-npi-sim-ques: {label: NPI in a question, actions: [{remove: fict_question_npi}]}
  fict-quantifier-superlative: {label: comparative in an object, actions: [{remove: fict_comparative}]}
  fict-quantifier-existential-there: {label: existential “there”, actions: [{remove: fict_existential}]}
  fict-det-adj-noun: {label: demonstrative and adjective, actions: [{remove: fict_demonstrative_apart}]}
  fict-det-noun: {label: demonstrative on a listed noun, actions: [{remove: fict_demonstrative_listed}]}
  fict-passive: {label: passive of a listed verb, actions: [{remove: fict_listed_passive}]}
  fict-binding-c-command: {label: relative clause and reflexive, actions: [{remove: fict_c_command}]}
  fict-binding-case: {label: pronoun as an embedded subject, actions: [{remove: fict_case}]}
  fict-binding-domain: {label: pronoun as an embedded object, actions: [{remove: fict_domain}]}
  fict-binding-reconstruction: {label: cleft on a reflexive, actions: [{remove: fict_cleft}]}
  # The control that the authors lack, as large as their largest filter.
  fict-random: {label: random control, actions: [{remove_random: fict_subject_pp}]}

detectors:
  # Agreement
  fict_subject_pp: {union: [fict_subject_pp_arcs, fict_opening_pp]}
  fict_opening_pp: # The sketch of...
    tokens: [{match: [{IS_SENT_START: true, POS: DET}, {POS: NOUN, OP: "+"}, {LOWER: {IN: [of, about]}}]}]
  fict_subject_pp_arcs:
    dependency:
      - &subject {RIGHT_ID: subject, RIGHT_ATTRS: {DEP: {IN: [nsubj, nsubjpass]}}}
      - {LEFT_ID: subject, REL_OP: ">++", RIGHT_ID: preposition, RIGHT_ATTRS: {DEP: prep}}
      - {LEFT_ID: subject, REL_OP: "<++", RIGHT_ID: verb, RIGHT_ATTRS: {}}
  fict_subject_relative: {union: [fict_subject_relative_arcs, fict_opening_relative, fict_bare_relative]}
  fict_subject_relative_arcs:
    dependency: [*subject, &relative {LEFT_ID: subject, REL_OP: ">", RIGHT_ID: relative, RIGHT_ATTRS: {DEP: relcl}}]
  fict_opening_relative: # Those boys who..., A lot of boys that...
    tokens:
      - match: &opening_relative
          - &determiner {IS_SENT_START: true, POS: {IN: [DET, ADJ]}}
          - &a_lot_of {LOWER: {IN: [lot, of]}, OP: "*"}
          - {POS: {IN: [NOUN, PROPN]}, OP: "+"}
          - &relativizer {LOWER: {IN: [who, that, which]}, TAG: {IN: [WP, WDT]}}
  fict_bare_relative: {tokens: [{match: [{IS_SENT_START: true, TAG: NNS}, *relativizer]}]}
  fict_listed_subject: {union: [fict_subject, fict_opening_noun], where: {subject: words/subjects.txt}}
  fict_subject: {dependency: [*subject]}
  fict_opening_noun:
    tokens:
      - {match: [*determiner, *a_lot_of]}
      - {slot: subject, match: [{}]}
      - {match: [{POS: {IN: [VERB, AUX, NOUN, PROPN]}}]}

  # Negative polarity items
  fict_only_npi:
    tokens:
      - {match: [{LOWER: only}, &anything {OP: "*"}]}
      - &npi {slot: npi, match: [{LOWER: {IN: [ever, any, anyone, anybody, anything, anywhere, anymore]}}]}
  fict_negated_npi: {tokens: [{match: [{LOWER: {IN: [not, "n't", "n’t"]}}, *anything]}, *npi]}
  fict_question_npi: {tokens: [*npi, {match: [*anything, {ORTH: "?"}]}]}

  # Quantifiers
  fict_comparative:
    dependency:
      - {RIGHT_ID: degree, RIGHT_ATTRS: {TAG: {IN: [JJR, JJS, RBR, RBS]}}}
      - {LEFT_ID: degree, REL_OP: "<<", RIGHT_ID: object, RIGHT_ATTRS: {DEP: {IN: [dobj, dative, pobj]}}}
  fict_existential: {union: [fict_existential_arcs, fict_existential_tags]}
  fict_existential_arcs:
    dependency:
      - {RIGHT_ID: be, RIGHT_ATTRS: {LEMMA: be}}
      - {LEFT_ID: be, REL_OP: ">", RIGHT_ID: there, RIGHT_ATTRS: {LOWER: there, DEP: expl}}
      - {LEFT_ID: be, REL_OP: ">", RIGHT_ID: noun, RIGHT_ATTRS: {POS: {IN: [NOUN, PROPN]}}}
      - LEFT_ID: noun
        REL_OP: ">"
        RIGHT_ID: quantifier
        RIGHT_ATTRS: &quantifier {LOWER: {IN: [a, an, "no", some, few, many, all, most, every, each]}}
  fict_existential_tags:
    tokens: [{match: [{TAG: EX}, {LEMMA: be}, {LEMMA: not, OP: "?"}, *quantifier, {POS: {IN: [ADJ, NOUN]}}]}]

  # Demonstratives
  fict_demonstrative_apart: {union: [fict_determiner_apart, fict_demonstrative_modifier]}
  fict_determiner_apart:
    tokens:
      - {slot: demonstrative, match: [&demonstrative {LOWER: {IN: [this, that, these, those]}, DEP: det}]}
      - {match: [{POS: {NOT_IN: [NOUN, PROPN]}}]}
  fict_demonstrative_modifier:
    tokens:
      - {match: [{LOWER: {IN: [this, that, these, those]}, DEP: {NOT_IN: [mark]}}]}
      - {match: [{TAG: {IN: [JJ, VBN, VBG]}}, {POS: NOUN}]}
  fict_demonstrative_listed:
    dependency:
      - {RIGHT_ID: demonstrative, RIGHT_ATTRS: *demonstrative}
      - {LEFT_ID: demonstrative, REL_OP: "<", RIGHT_ID: noun, RIGHT_ATTRS: {}}
    where: {noun: words/nouns.txt}

  # Passives
  fict_listed_passive: {union: [passive, fict_after_copula], where: {verb: words/verbs.txt}}
  fict_after_copula:
    dependency:
      - {RIGHT_ID: verb, RIGHT_ATTRS: {DEP: acomp}}
      - {LEFT_ID: verb, REL_OP: "<", RIGHT_ID: be, RIGHT_ATTRS: {LEMMA: be}}

  # Binding
  fict_c_command: {union: [fict_c_command_arcs, fict_c_command_tags]}
  fict_c_command_arcs:
    dependency:
      - *subject
      - *relative
      - LEFT_ID: relative
        REL_OP: ".*"
        RIGHT_ID: reflexive
        RIGHT_ATTRS: &reflexive {LOWER: {REGEX: "^(my|your|him|her|it|our|them|one)sel(f|ves)$"}}
  fict_c_command_tags: {tokens: [{match: *opening_relative}, {match: [*anything, *reflexive]}]}
  fict_case: {union: [fict_that_pronoun, fict_reflexive_clause]}
  fict_that_pronoun:
    tokens: [{match: [{LOWER: that, DEP: mark}, {TAG: PRP}]}]
  fict_reflexive_clause:
    tokens: [{match: [*reflexive, {TAG: {IN: [VBG, VB, TO]}}]}]
  fict_domain:
    dependency:
      - {RIGHT_ID: pronoun, RIGHT_ATTRS: {TAG: PRP, DEP: {IN: [dobj, pobj, dative]}}}
      - {LEFT_ID: pronoun, REL_OP: "<<", RIGHT_ID: clause, RIGHT_ATTRS: {DEP: ccomp}}
      - {LEFT_ID: clause, REL_OP: "<--", RIGHT_ID: verb, RIGHT_ATTRS: {}} # so not the speech in “I saw him,” she said
  fict_cleft:
    tokens: [{match: [{LOWER: it}, {LEMMA: be}, {LEMMA: not, OP: "?"}, *reflexive, {LOWER: {IN: [that, who, whom, which]}}]}]
