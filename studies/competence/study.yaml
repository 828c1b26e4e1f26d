label: A model reared on ten million words
order: 5
by_default: false # The laptop scale names it under `also_run`.
scales:
  laptop: {models: {reared: laptop_best}}

# Each is measured after the gap, in words that all four conditions share, on the stimuli of the study that made the claim.
contrasts:
  object_gap:
    label: Object gap
    suite: chang_gap_distance
    interaction: &licensing {filler: [wh, that], gap: ["no", "yes"]}
    regions: [prep, goal]
    where: {construction: object}
    by: level
  pp_gap: {label: PP gap, suite: chang_gap_distance, interaction: *licensing, regions: [temp_mod], where: {construction: pp}, by: level}
  single_gap: {label: One gap of two, suite: chang_double_gaps, interaction: *licensing, regions: [modifier], where: &control {level: control}}
  double_gap: {label: Second gap, suite: chang_double_gaps, interaction: {<<: *licensing, level: [gapped, control]}, regions: [modifier]}
  wh_control: {label: "Wh-island’s control", suite: chang_wh_islands, interaction: *licensing, regions: [cont], where: *control}
  wh_island: {label: Wh-island, suite: chang_wh_islands, interaction: {<<: *licensing, level: [whether, control]}, regions: [cont]}
  adjunct_control: {label: "Adjunct island’s control", suite: chang_adjunct_islands, interaction: *licensing, regions: [cont], where: *control}
  adjunct_island: {label: Adjunct island, suite: chang_adjunct_islands, interaction: {<<: *licensing, level: [back, control]}, regions: [cont]}
  wilcox_wh:
    {label: "Wh-island (Wilcox)", suite: wilcox_wh_islands, interaction: {<<: *licensing, level: [whether, that]}, regions: &after [continuation]}
  wilcox_adjunct:
    {label: "Adjunct island (Wilcox)", suite: wilcox_adjunct_islands, interaction: {<<: *licensing, level: [back, control]}, regions: *after}
  wilcox_complex_np:
    {label: "Complex NP island (Wilcox)", suite: wilcox_complex_np_islands, interaction: {<<: *licensing, level: [wh, control]}, regions: *after}
  wilcox_subject:
    {label: "Subject island (Wilcox)", suite: wilcox_subject_islands, interaction: {<<: *licensing, level: [subject, control]}, regions: *after}
  passive_drop: {label: Passive drop, suite: leong_passives, pair: [active, passive]}
  garden_path: {label: Garden path, suite: garden_paths, pair: [unambiguous, ambiguous], regions: [critical]}

human: # as in the study `reading_times`
  source: naturalstories/processed_wordinfo.tsv
  suite: natural_stories
  measure: meanItemRT
  by_region: true
  means: true
  columns: {region: zone}
  skip_first: 2

brief_scores: true
competence:
  contrasts: # on the other shipped suites
    own_object: {label: Object gap (own), suite: gap_distance, interaction: *licensing, regions: [preposition, goal], where: {construction: object}}
    own_subject: {label: Subject gap (own), suite: subject_gap, interaction: *licensing, regions: [verb]}
    own_double: {label: Second gap (own), suite: double_gaps, interaction: {<<: *licensing, level: [gapped, control]}, regions: *after}
    own_wh: {label: Wh-island (own), suite: wh_islands, interaction: {<<: *licensing, level: [whether, that]}, regions: *after}
    own_adjunct: {label: Adjunct island (own), suite: adjunct_islands, interaction: {<<: *licensing, level: [back, control]}, regions: *after}
    own_complex_np: {label: Complex NP island (own), suite: complex_np_islands, interaction: {<<: *licensing, level: [wh, control]}, regions: *after}
    own_subject_island: {label: Subject island (own), suite: subject_islands, interaction: {<<: *licensing, level: [subject, control]}, regions: *after}
    embedded: {label: Embedded question (own), suite: embedded_questions, interaction: *licensing, regions: [preposition]}
    matrix: {label: Matrix question (own), suite: matrix_questions, interaction: {<<: *licensing, filler: [wh, none]}, regions: [preposition]}
    wilcox_object: {label: Object gap (Wilcox), suite: wilcox_basic, interaction: *licensing, regions: [prep], where: {construction: object}}
    aann:
      label: AANN over all four foils (own)
      suite: plain_aanns
      formula: >- # By the token, as in the AANN study, since three of the foils are a word shorter.
        [(mean;%target%) < (mean;%order_swap%)] & [(mean;%target%) < (mean;%no_article%)] & [(mean;%target%) < (mean;%no_modifier%)]
        & [(mean;%target%) < (mean;%no_numeral%)]
    those: {label: A plural after “those” (own), suite: after_those, pair: [plural, singular], regions: [noun]}
    an: {label: A vowel after “an” (own), suite: after_an, pair: [vowel, consonant], regions: [word]}
  also_score: [aann, misra_aann, misra_rated, passives, participles, voices, wilcox_embedding]

# What analysis.py gives.
tests: ["drops_{track_people,of_extreme_five}"]
tables: [effects]
