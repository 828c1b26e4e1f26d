label: Hierarchy in BERT (Kennedy 2025)
order: 5
roles: [encoder]

stimulus_sets: {own: []} # questions.py writes them
probe: {stimuli: "questions.py:stimuli"}

scales:
  demo:
    models: {encoder: bert}
    probe:
      treebank: {label: a silver treebank parsed by spaCy, silver_of: sotu, sentences: 2500}
      layers: [0, 4, 7, 10]
      seeds: [1, 2, 3]
      sentences: 900
  laptop: &on_ewt
    models: {encoder: bert}
    probe:
      treebank: &ewt
        label: UD English-EWT 2.16
        sources: [ud_ewt/en_ewt-ud-train.conllu, ud_ewt/en_ewt-ud-dev.conllu, ud_ewt/en_ewt-ud-test.conllu]
      layers: &all_layers [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]
      seeds: [1, 2, 3]
      sentences: 3000
  lean: *on_ewt
  paper:
    models: {encoder: bert}
    probe: {treebank: *ewt, layers: *all_layers, seeds: [1, 2, 3, 4, 5], sentences: 18000}

# What analysis.py and figures.py give.
analyses: [published, robust]
tests:
  - uuas over {linear,untrained}
  - "{ecm,cp,double_ecm,double_cp} over bare"
  - cp over ecm
  - "{ecm over bare,cp over ecm}, single"
  - "cp over {ecm,bare}, within verbs"
  - size slope
  - size slope beyond {layer 0,untrained encoder,position probe}
  - link rate {below half,single over double}
tables: [probes, conditions, verbs, layers, effects, choices, trees]
figures:
  uuas: UUAS of the probe at each layer, on the treebank's test set, with its baselines. The probe is worth reading where it lies far above them.
  distances: Probed distance from the wh-word to its verb at matched linear distance, with 95% intervals over main verbs. The prediction is a rise from left to right. The single verbs show how much of any difference is theirs.
  layers: Each contrast at each layer, beside the null models, with 95% intervals over matrix verbs. A contrast counts where it lies above both zero and those models.
  choices: >-
    Each test under each reasonable choice: the probe's layer and seed, and whether all questions count or only those
    whose tree links the two words. A verdict must hold under all of them. With 95% intervals.
  trees: Gold trees (above) and the probe's spanning trees (below), for one question of each condition. The dashed arcs are the probe's mistakes.
