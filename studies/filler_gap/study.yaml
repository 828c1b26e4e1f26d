label: Filler-gap dependencies (Chang et al. 2025)
order: 1
roles: [smaller, larger, concrete, babble, gpt2]

stimulus_sets:
  authors: [chang_gap_distance, chang_double_gaps, chang_wh_islands, chang_adjunct_islands]
  own: [gap_distance, double_gaps, wh_islands, adjunct_islands]
stimuli: [own]

contrasts: # analysis.py takes each in the measures that the authors use, and in those of the robust analysis.
  filled_gap: # What a filler costs where there is no gap
    {interaction: {filler: [that, wh]}, where: {gap: "no"}, by: &by [construction, level]}
  unlicensed_gap: # What it saves where there is one
    {interaction: {filler: [wh, that]}, where: {gap: "yes"}, by: *by}
  licensing: # Their sum
    {interaction: {filler: [wh, that], gap: ["no", "yes"]}, by: *by}

scales:
  demo:
    models: {smaller: demo_smaller, larger: demo_larger, gpt2: gpt2}
  laptop:
    stimuli: [authors, own]
    models: {smaller: laptop_smaller, larger: laptop_larger, gpt2: gpt2}
  lean:
    stimuli: [authors, own]
    models: {smaller: lean_10M, larger: lean_100M, concrete: concrete_gpt, babble: babble_gpt, gpt2: gpt2}
  paper:
    stimuli: [authors, own]
    models: {smaller: gpt2_10M, larger: gpt2_100M, concrete: concrete_gpt, babble: babble_gpt, gpt2: gpt2}

# What analysis.py and figures.py give.
analyses: [published, robust]
tests:
  - "{object,pp,double_gap,wh_island,adjunct_island} {licensing,filled_gap,unlicensed_gap} control"
  - "{object,pp,double_gap,wh_island,adjunct_island} grammaticality"
  - "{object,pp} {licensing,drop} {short,medium,long}"
  - "{object,pp} slope"
  - "double_gap {licensing,drop} gapped"
  - "wh_island licensing {that,whether}"
  - "wh_island {drop,filled_gap_drop,unlicensed_gap_drop} {that,whether,whether_from_that}"
  - "adjunct_island {licensing,drop,filled_gap_drop,unlicensed_gap_drop} {back,front}"
tables: [fits, effects, verdicts, means, learning]
figures:
  main: >-
    Licensing by the authors' local measure, with 95% intervals over items{seeds}. A model that has the dependency stays above zero
    over distance (left), and falls to zero inside the islands (right).
  flips: >-
    The flip test in the controls, with 95% intervals over items{seeds}. A filler should raise surprisal where there is no gap, and
    lower it where there is one.
  local: "Licensing scores by the local measure, with 95% intervals over items{seeds}, after the poster's Figure 1. Licensing should last over distance, and fall in the islands."
  global: "Licensing scores by the global measure, with 95% intervals over items{seeds}, after the poster's Figure 2. The pattern should be that of the local measure, on a smaller scale."
  double_gaps: Global surprisal by the number of gaps that no filler licenses, after the poster's Figure 3. It should rise from left to right.
  robust: "Licensing scores in the fixed post-gap region, with 95% intervals over items{seeds}. Here all four conditions are measured on the same words, so a pattern that stays does not come from comparing different ones."
  learning:
    caption: Licensing of an object gap, in the post-gap region, against the words seen in training. It is learned where the interval leaves zero.
    needs_snapshots: true
