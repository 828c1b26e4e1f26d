label: Islands (Wilcox et al. 2018)
order: 2
roles: [google, gulordava, released_ngram, lstm, ngram, gpt2]

stimulus_sets:
  authors:
    - wilcox_basic
    - wilcox_embedding
    - chang_double_gaps
    - wilcox_wh_islands
    - wilcox_adjunct_islands
    - wilcox_complex_np_islands
    - wilcox_subject_islands
  own: [subject_gap, gap_distance, double_gaps, wh_islands, adjunct_islands, complex_np_islands, subject_islands]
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
    models: {lstm: demo_lstm, ngram: demo_5gram, gpt2: gpt2}
    also: [demo_larger]
  laptop:
    stimuli: [authors, own]
    models:
      <<: &released {google: google, gulordava: gulordava, released_ngram: wilcox_5gram}
      lstm: laptop_lstm
      ngram: laptop_5gram
      gpt2: gpt2
    also: [laptop_larger]
  lean:
    stimuli: [authors, own]
    models: {<<: *released, lstm: lean_lstm, ngram: owt_5gram, gpt2: gpt2}
  paper:
    stimuli: [authors, own]
    models: {<<: *released, lstm: lstm_100M, ngram: owt_5gram, gpt2: gpt2}

# What analysis.py and figures.py give.
analyses: [published, robust]
tests:
  - "{subject,object,pp,embedding,double_gap} {licensing,filled_gap,unlicensed_gap} control"
  - "{wh,adjunct,complex_np,subject}_island {licensing,filled_gap,unlicensed_gap} control"
  - "{object,pp} {drop,filled_gap_drop,unlicensed_gap_drop} {short,medium,long}"
  - "embedding {drop,filled_gap_drop,unlicensed_gap_drop} embed{2,3,4}"
  - "double_gap {drop,filled_gap_drop,unlicensed_gap_drop} gapped"
  - "wh_island {drop,filled_gap_drop,unlicensed_gap_drop} {that,whether,whether_from_that}"
  - "adjunct_island {drop,filled_gap_drop,unlicensed_gap_drop} {back,front}"
  - "complex_np_island {drop,filled_gap_drop,unlicensed_gap_drop} {that,wh}"
  - "subject_island {drop,filled_gap_drop,unlicensed_gap_drop} subject"
  - intervening licensing
tables: [fits, effects, verdicts, means]
figures:
  main: "Licensing scores in each island and in its control, in the gap-dependent region, with 95% intervals over items{seeds}. An island is learned where the point falls from the control to zero. The n-gram model cannot see the filler, and should stay at zero."
  flexibility: "Subject, object and PP gaps: licensing scores by each measure, with 95% intervals over items{seeds}. A point above zero means that the filler licenses a gap there."
  intervening: "Intervening material: licensing scores by each measure, with 95% intervals over items{seeds}. Points that stay above zero mean that the dependency survives the distance."
  double_gap: "One gap for one filler: licensing scores by each measure, with 95% intervals over items{seeds}. Licensing should fall once a subject gap has used the filler."
  wh_island: "Wh-islands: licensing scores by each measure, with 95% intervals over items{seeds}. Licensing should fall under “whether”, and not under “that”."
  adjunct_island: "Adjunct islands: licensing scores by each measure, with 95% intervals over items{seeds}. Licensing should fall inside the adjunct, wherever that stands."
  complex_np_island: "Complex NP islands: licensing scores by each measure, with 95% intervals over items{seeds}. Licensing should fall inside each relative clause."
  subject_island: "Subject islands: licensing scores by each measure, with 95% intervals over items{seeds}. Licensing should fall inside the subject."
