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

# What analysis.py gives.
tests: ["drops_{track_people,of_extreme_five}"]
tables: [effects]
