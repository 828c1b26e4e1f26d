label: The AANN construction (Misra & Mahowald 2024)
order: 4
roles: [trained, ngram, gpt2, released] # The last needs no model: published.yaml has its runs.
arms_of: [trained, ngram]

stimulus_sets: {authors: [misra_aann, misra_rated], own: [aann]}
stimuli: [own]
human: {source: misra2024/ratings.csv, read: "suites/items.py:item_ratings", stimuli: authors}

contrasts: # The well-formed phrase's lead over each corruption. analysis.py takes each by log probability too.
  order_swap: &lead {interaction: {form: [target, order_swap]}, regions: [phrase], measure: slor, by: [prefix_state, order]}
  no_article: {<<: *lead, interaction: {form: [target, no_article]}}
  no_modifier: {<<: *lead, interaction: {form: [target, no_modifier]}}
  no_numeral: {<<: *lead, interaction: {form: [target, no_numeral]}}

scales:
  demo:
    models: {trained: demo_larger, ngram: demo_4gram, gpt2: gpt2}
    arms: &few_arms [no_aann, anan, naan, no_aann_a_few, no_aann_random]
    ngram_only: &other_ablations
      [no_aann_dt_ann, no_aann_measure, no_aann_measure_alone, no_aann_balance, dt_ann, a_few, measure, random]
    audit_only: &variability
      [low_all, high_all, low_adjective, high_adjective, low_numeral, high_numeral, low_noun, high_noun]
  laptop:
    stimuli: [authors, own]
    models: {trained: laptop_larger, ngram: laptop_4gram, gpt2: gpt2}
    arms: *few_arms
    ngram_only: *other_ablations
    audit_only: *variability
  lean:
    stimuli: [authors, own]
    models: {trained: lean_babylm, ngram: babylm_4gram, gpt2: gpt2}
    # Whether a related construction matters once the AANNs are gone is the paper's question.
    design:
      runs: 32
      edits: [[no_aann, anan, naan, low_all, high_all], dt_ann, a_few, measure_alone, random]
      interactions: [[no_aann, dt_ann], [no_aann, a_few], [no_aann, measure_alone], [no_aann, random]]
    ngram_only: [no_aann, no_aann_a_few, no_aann_measure, a_few, measure]
  paper:
    stimuli: [authors, own]
    models: {trained: babylm_opt, ngram: babylm_4gram, gpt2: gpt2}
    arms: [
        no_aann, anan, naan, anan_300, naan_300,
        no_aann_dt_ann, no_aann_a_few, no_aann_measure, no_aann_measure_alone, no_aann_balance,
        no_aann_random, no_aann_random_large, dt_ann, a_few, measure, random, random_large,
        low_all, high_all, low_adjective, high_adjective, low_numeral, high_numeral, low_noun, high_noun,
      ]
    second_rate: [no_aann] # These and the unedited corpus are trained again, at the second-best learning rate.

detectors:
  a_few_or_measure: {union: [a_few, measure_singular]}

edits:
  # Experiment 1
  no_aann: {label: no AANN, actions: [&no_aann {remove: aann}]}
  anan: {label: ANAN, actions: [&anan {rewrite: aann, order: [article, numeral, adjective, noun]}]}
  naan: {label: NAAN, actions: [&naan {rewrite: aann, order: [numeral, adjective, article, noun]}]}
  anan_300: {label: 300 ANANs, actions: [{<<: *anan, keep: {all_but: 300}}]}
  naan_300: {label: 300 NAANs, actions: [{<<: *naan, keep: {all_but: 300}}]}
  # Experiment 2, with the AANNs removed
  no_aann_dt_ann: {label: "no AANN, no DT-ANN", actions: [*no_aann, {remove: dt_ann}]}
  no_aann_a_few: {label: "no AANN, no 'a few days'", actions: [*no_aann, {remove: a_few}]}
  no_aann_measure: {label: "no AANN, no 'a few days' or measure", actions: [*no_aann, {remove: a_few_or_measure}]}
  no_aann_measure_alone: {label: "no AANN, no measure", actions: [*no_aann, {remove: measure_singular}]}
  no_aann_balance:
    label: no AANN, balanced
    actions: [*no_aann, {remove: article_adjective, keep: &balance {balanced_with: article_numeral}}]
  no_aann_random: {label: "no AANN, random control", actions: [*no_aann, {remove_random: a_few}]}
  no_aann_random_large:
    label: no AANN, large random control
    actions: [*no_aann, {remove_random: article_adjective, keep: *balance, sparing: [a_few_or_measure]}]
  # Experiment 2, with the AANNs kept
  dt_ann: {label: no DT-ANN, actions: [{remove: dt_ann, sparing: [aann]}]}
  a_few: {label: "no 'a few days'", actions: [{remove: a_few, sparing: [aann]}]}
  measure: {label: "no 'a few days' or measure", actions: [{remove: a_few_or_measure, sparing: [aann]}]}
  measure_alone: {label: no measure, actions: [{remove: measure_singular, sparing: [aann]}]}
  random: {label: random control, actions: [{remove_random: a_few, sparing: [aann]}]}
  random_large:
    label: large random control
    actions: [{remove_random: article_adjective, keep: *balance, sparing: [aann, a_few_or_measure]}]
  # Experiment 3. Each is named after the half that the model sees.
  low_all: {label: less varied AANNs, actions: [{remove: aann, keep: {variability: {slots: &all [adjective, numeral, noun], half: low}}}]}
  high_all: {label: more varied AANNs, actions: [{remove: aann, keep: {variability: {slots: *all, half: high}}}]}
  low_adjective: {label: less varied adjectives, actions: [{remove: aann, keep: {variability: {slots: [adjective], half: low}}}]}
  high_adjective: {label: more varied adjectives, actions: [{remove: aann, keep: {variability: {slots: [adjective], half: high}}}]}
  low_numeral: {label: less varied numerals, actions: [{remove: aann, keep: {variability: {slots: [numeral], half: low}}}]}
  high_numeral: {label: more varied numerals, actions: [{remove: aann, keep: {variability: {slots: [numeral], half: high}}}]}
  low_noun: {label: less varied nouns, actions: [{remove: aann, keep: {variability: {slots: [noun], half: low}}}]}
  high_noun: {label: more varied nouns, actions: [{remove: aann, keep: {variability: {slots: [noun], half: high}}}]}

# What analysis.py and figures.py give.
analyses: [published, robust]
tests:
  - "{unedited,no_aann} {above chance,ratings}"
  - "{unedited,no_aann} at the second rate {above chance,ratings}"
  - "no_aann {drop,drop at the second rate,over anan,over naan}"
  - "{,no_aann_}{dt_ann,a_few,measure,measure_alone,balance,random,random_large} drop"
  - "{,no_aann_}a_few beyond random"
  - "variability {all,adjective,numeral,noun}"
tables: [arms, effects, edits, types]
figures:
  main: >-
    Left, accuracy on AANNs after training on each corpus, by SLOR. Right, how far the well-formed phrase leads each corruption
    in log probability, on the unedited corpus. With 95% intervals. Points to the right of the dashes, with no AANN in training, are the finding.
  orders: "Experiment 1: accuracy on each word order, after training on each corpus. Chance is 20%, at the line. A model should do best on the order that it has read."
  ablations: "Experiment 2: mean SLOR of well-formed AANNs after each ablation. The further left a point lies, the more the model relied on what was removed."
  variability:
    caption: "Experiment 3: mean SLOR after seeing the less or the more varied half of the AANNs. If variety helps, the more varied half lies further right."
    needs_arms: [low_*, high_*]
  foils: The margin of a well-formed AANN over each corruption, by SLOR and by log-probability. A point below zero means that the model prefers that corruption.
