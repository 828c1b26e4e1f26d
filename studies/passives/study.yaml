label: Exceptions to the passive (Leong & Linzen 2023)
order: 3
roles: [trained, poster, followup, gpt2, bigram, trigram, released_bigram, released_trigram]

stimulus_sets: {authors: [leong_passives], own: [passives]}
stimuli: [own]
benchmarks: [blimp]
count_voices: trained

contrasts:
  passive_drop: {pair: [active, passive], by: [verb_class, verb]}

scales:
  demo:
    models: {trained: demo_larger, gpt2: gpt2, bigram: demo_2gram, trigram: demo_3gram}
  laptop:
    stimuli: [authors, own]
    models:
      <<: &released {poster: leong_2023, followup: leong_gpt2, released_bigram: leong_2gram, released_trigram: leong_3gram}
      trained: laptop_larger
      gpt2: gpt2
      bigram: laptop_2gram
      trigram: laptop_3gram
  lean:
    stimuli: [authors, own]
    models: {<<: *released, trained: lean_owt, gpt2: gpt2, bigram: owt_2gram, trigram: owt_3gram}
  paper:
    stimuli: [authors, own]
    models: {<<: *released, trained: owt_gpt2, gpt2: gpt2, bigram: owt_2gram, trigram: owt_3gram}

# What analysis.py and figures.py give.
analyses: [published, robust]
tests:
  - "{pearson,spearman,pearson_without_five,spearman_over_trigram}"
  - "pearson_without_five_over_{bigram,trigram}"
  - "{extreme_five,lowest_extreme_over_highest_other}"
  - "{frequency,frequency_people,extreme_five_beyond_frequency}"
  - "{duration_over_agent_patient,blimp_above_chance}"
tables: [verbs, classes, fits, effects, frequency, ratings]
figures:
  main: "Each verb's passive drop against people's, with 95% intervals over frames{seeds}. A model that agrees with people rises from left to right. Cover the ringed verbs to see how much is left."
  classes: "Passive drop by verb class, with 95% intervals over verbs{seeds}. People reject the upper classes most, so the points should move left on the way down."
  people: Each verb's passive drop against people's, digitised from Leong & Linzen's figures. If an n-gram's panel rises as a network's does, neighbouring words are enough.
  correlations: "Correlations with people's digitised drops, with 95% intervals over verbs{seeds}. A fall from left to right means that a few extreme verbs carry the correlation."
  frequency: Passive drop against the ratio of actives to passives in the model's training corpus. If frequency explained the drops, the points would lie on a rising line.
