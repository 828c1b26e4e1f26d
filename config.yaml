# The experiment. docs/configuration.md lists each key; docs/tutorial.md adds a study of your own.

scale: demo # demo, laptop or paper
run: [] # Some studies only, such as [aann, passives]. Empty runs them all.
leave_out: [] # Models that you cannot get, such as [concrete_gpt]. Their claims are `not run`.
rehearse: false # `true` runs the scale's whole DAG in miniature, into results/<scale>-rehearsal/.
recipe: null # `fast` trains each network with that recipe's optimizer, in place of its own.
parser: en_core_web_sm # Any spaCy pipeline or its folder. The AANN and passives studies used en_core_web_trf.

compute:
  allow_cpu: false # Whether a job that was given a GPU, and finds none, may use the CPU.
  compile: false # torch.compile for training. Worth its minute of set-up on a GPU.
  checkpoint_minutes: 10

# A scale gives each study its stimuli, and a model for each role in its claims.
scales:
  demo:
    label: a first run, on State of the Union addresses
    studies:
      filler_gap:
        models: {smaller: demo_smaller, larger: demo_larger, gpt2: gpt2}
      islands:
        models: {lstm: demo_lstm, ngram: demo_5gram, gpt2: gpt2}
        also: [demo_larger]
      passives:
        models: {trained: demo_larger, gpt2: gpt2, bigram: demo_2gram, trigram: demo_3gram}
      aann:
        models: {trained: demo_larger, ngram: demo_4gram, gpt2: gpt2}
        train: &few_arms [no_aann, anan, naan, no_aann_a_few, no_aann_random]
        ngram_only: &other_ablations
          [no_aann_dt_ann, no_aann_measure, no_aann_measure_alone, no_aann_balance, dt_ann, a_few, measure, random]
        audit_only: &variability
          [low_all, high_all, low_adjective, high_adjective, low_numeral, high_numeral, low_noun, high_noun]
      hierarchy:
        models: {encoder: bert}
        treebank: {label: a silver treebank parsed by spaCy, silver_of: sotu, sentences: 2500}
        layers: [0, 4, 7, 10]
        seeds: [1, 2, 3]
        sentences: 900

  laptop:
    label: children's books and child-directed speech
    studies:
      filler_gap:
        stimuli: &both [authors, own]
        models: {smaller: laptop_smaller, larger: laptop_larger, gpt2: gpt2}
      islands:
        stimuli: *both
        models:
          <<: &released {google: google, gulordava: gulordava, released_ngram: wilcox_5gram}
          lstm: laptop_lstm
          ngram: laptop_5gram
          gpt2: gpt2
        also: [laptop_larger]
      passives:
        stimuli: *both
        models:
          trained: laptop_larger
          gpt2: gpt2
          bigram: laptop_2gram
          trigram: laptop_3gram
          <<: &leong {followup: leong_gpt2, released_bigram: leong_2gram, released_trigram: leong_3gram}
      aann:
        stimuli: *both
        models: {trained: laptop_larger, ngram: laptop_4gram, gpt2: gpt2}
        train: *few_arms
        ngram_only: *other_ablations
        audit_only: *variability
      hierarchy:
        models: {encoder: bert}
        treebank: &ewt
          label: UD English-EWT 2.16
          sources: [ud_ewt/en_ewt-ud-train.conllu, ud_ewt/en_ewt-ud-dev.conllu, ud_ewt/en_ewt-ud-test.conllu]
        layers: &all_layers [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]
        seeds: [1, 2, 3]
        sentences: 3000

  paper:
    label: the published designs, for a GPU cluster
    benchmarks: [blimp, syntaxgym]
    studies:
      filler_gap:
        stimuli: *both
        models: {smaller: gpt2_10M, larger: gpt2_100M, concrete: concrete_gpt, babble: babble_gpt, gpt2: gpt2}
      islands:
        stimuli: *both
        models: {<<: *released, lstm: lstm_100M, ngram: owt_5gram, gpt2: gpt2}
      passives:
        stimuli: *both
        models: {trained: owt_gpt2, gpt2: gpt2, bigram: owt_2gram, trigram: owt_3gram, <<: *leong}
      aann:
        stimuli: *both
        models: {trained: babylm_opt, ngram: babylm_4gram, gpt2: gpt2}
        train: [
            no_aann, anan, naan, anan_300, naan_300,
            no_aann_dt_ann, no_aann_a_few, no_aann_measure, no_aann_measure_alone, no_aann_balance,
            no_aann_random, no_aann_random_large, dt_ann, a_few, measure, random, random_large,
            low_all, high_all, low_adjective, high_adjective, low_numeral, high_numeral, low_noun, high_noun,
          ]
        second_rate: [no_aann] # These and the unedited corpus are trained again, at the second-best learning rate.
      hierarchy:
        models: {encoder: bert}
        treebank: *ewt
        layers: *all_layers
        seeds: [1, 2, 3, 4, 5]
        sentences: 18000

corpora:
  sotu:
    label: State of the Union addresses
    texts: [{package: sotu}]
    about_words: 2_000_000 # Only for `plan` and a cluster's requests, where file sizes do not tell.
  sotu_enriched:
    label: State of the Union addresses, enriched with all their AANNs
    sample_of: sotu
    words: 220_000
    keep: aann
  sotu_tenth:
    label: State of the Union addresses, a tenth of the enriched sample
    sample_of: sotu_enriched
    words: 22_000
  children:
    label: ChiLit and CHILDES
    texts:
      - {source: chilit/*, format: chilit}
      - {source: childes/utterances.csv, format: childes}
    shards: 4 # Parsing jobs. One for each million words or two suits a cluster.
  children_tenth:
    label: ChiLit and CHILDES, a tenth
    sample_of: children
    words: 462_000
  babylm_2024_10M:
    label: BabyLM 2024, 10M
    texts: [{source: babylm2024/train_10M.zip, members: "*.train", format: babylm}]
    heldout_texts: &dev_2024 [{source: babylm2024/dev.zip, members: "*.dev", format: babylm}]
    about_words: 10_000_000
    shards: 5
  babylm_2024_100M:
    label: BabyLM 2024, 100M
    texts: [{source: babylm2024/train_100M.zip, members: "*.train", format: babylm}]
    heldout_texts: *dev_2024
    about_words: 100_000_000
    shards: 50
  babylm_2023_100M:
    label: BabyLM 2023, 100M
    texts: [{source: babylm2023/babylm_data.zip, members: "*/babylm_100M/*.train", format: babylm}]
    heldout_texts: [{source: babylm2023/babylm_data.zip, members: "*/babylm_dev/*.dev", format: babylm}]
    about_words: 100_000_000
    shards: 50
  openwebtext_100M:
    label: OpenWebText, 100M
    texts: [{source: openwebtext/*}]
    words: 100_000_000
    shards: 50

# Built in: aann, dt_ann, a_few, measure_singular, article_adjective, article_numeral, passive.
detectors:
  a_few_or_measure: {union: [a_few, measure_singular]}
  passive_of_drop: {union: [passive], where: {verb: [drop]}, search: '\b(is|are|was|were|been|being|be) dropped\b'}
  embedded_wh:
    dependency:
      - {RIGHT_ID: verb, RIGHT_ATTRS: {DEP: {IN: [ccomp, pcomp, xcomp]}}}
      - {LEFT_ID: verb, REL_OP: ">>", RIGHT_ID: wh, RIGHT_ATTRS: {TAG: {IN: [WP, WP$, WRB]}}}
    search: '\b(know|knew|wonder|ask|tell|told|see|saw)\w* (\w+ )?(what|who|whom|where|why|how)\b'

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
  # Beyond the papers: see `studies` below.
  thin_drop: {label: a tenth of the passives of drop, actions: [{remove: passive_of_drop, keep: {share: 0.1}}]}
  no_embedded_wh: {label: no embedded wh-questions, actions: [{remove: embedded_wh}]}

tokenizers:
  bpe_4k: {vocabulary: 4096}
  chang: {vocabulary: 50257, start_token: none}
  misra: {vocabulary: 16384, lowercase: true}
  leong: {of_model: gpt2, start_token: none}
  bpe_16k: {vocabulary: 16384}

architectures:
  gpt2_4x128: {family: gpt2, layers: 4, width: 128, heads: 4, context: 128}
  lstm_2x128: {family: lstm, layers: 2, width: 128, context: 128}
  gpt2_small: {family: gpt2, layers: 12, width: 768, heads: 12, context: 1024}
  gpt2_small_512: {family: gpt2, layers: 12, width: 768, heads: 12, context: 512}
  opt_97M: {family: opt, layers: 12, width: 768, heads: 12, context: 256}
  lstm_2x650: {family: lstm, layers: 2, width: 650, context: 35}

# `batch` counts blocks of the architecture's context. Lower `micro_batch` to fit a GPU: the result is the same.
recipes:
  fast: # Tuned on held-out loss alone, at a width of 128. Wider networks get a rate lower in proportion.
    optimizer: muon
    learning_rate: 0.02
    matrix_rate_ratio: 0.4
    rate_width: 128
    positions: sinusoidal
    betas: [0.5, 0.99]
    schedule: hold
    warmup_share: 0.02
    batch: 12
    epochs: 1
  chang:
    optimizer: adamw
    learning_rate: 0.0005
    schedule: cosine
    warmup_share: 0.1
    weight_decay: 0.01
    dropout: 0.1
    batch: 16
    micro_batch: 8
    epochs: 10
    evaluate_every: 100
    evaluate_tokens: 500_000
    patience: 3
  leong:
    optimizer: adamw
    learning_rate: 0.0006
    betas: [0.9, 0.98]
    schedule: linear
    warmup_steps: 100
    weight_decay: 0.01
    dropout: 0.1
    batch: 80
    micro_batch: 16
    epochs: 30
    evaluate_every: 1000
    evaluate_tokens: 2_000_000
    patience: 20
  misra:
    optimizer: adamw
    learning_rate: 0.001
    schedule: linear
    warmup_steps: 32_000
    dropout: 0.1
    batch: 32
    epochs: 20
    evaluate_every: 16_000
    evaluate_tokens: 2_000_000
  lstm:
    optimizer: adamw
    learning_rate: 0.002
    schedule: linear
    warmup_steps: 1000
    dropout: 0.2
    clip: 0.25
    batch: 128
    epochs: 40
    evaluate_every: 30_000
    evaluate_tokens: 2_000_000
    patience: 5

models:
  gpt2: {label: GPT-2 (pretrained), hub: openai-community/gpt2, revision: 607a30d783dfa663caf39e06633721c8d4cfcd7e}
  bert: {label: bert-base-cased, hub: google-bert/bert-base-cased, revision: cd5ef92a9fb2f889e972770a36d4ed042daf221e}

  demo_larger:
    <<: &small_gpt2 {tokenizer: bpe_4k, architecture: gpt2_4x128, recipe: fast}
    label: small GPT-2
    corpus: sotu_enriched
    snapshots: [30_000, 100_000] # Tokens seen. Each is scored, for the learning curve.
  demo_smaller: {<<: *small_gpt2, label: "small GPT-2, a tenth", corpus: sotu_tenth}
  demo_lstm: {<<: *small_gpt2, label: small LSTM, corpus: sotu_enriched, architecture: lstm_2x128}
  demo_2gram: {label: bigram, corpus: sotu_enriched, tokenizer: bpe_4k, order: 2}
  demo_3gram: {label: trigram, corpus: sotu_enriched, tokenizer: bpe_4k, order: 3}
  demo_4gram: {label: 4-gram, corpus: sotu_enriched, tokenizer: bpe_4k, order: 4}
  demo_5gram: {label: 5-gram, corpus: sotu_enriched, tokenizer: bpe_4k, order: 5}

  laptop_larger: {<<: *small_gpt2, label: small GPT-2, corpus: children, snapshots: [200_000, 700_000, 2_000_000]}
  laptop_smaller: {<<: *small_gpt2, label: "small GPT-2, a tenth", corpus: children_tenth}
  laptop_lstm: {<<: *small_gpt2, label: small LSTM, corpus: children, architecture: lstm_2x128}
  laptop_2gram: {label: bigram, corpus: children, tokenizer: bpe_4k, order: 2}
  laptop_3gram: {label: trigram, corpus: children, tokenizer: bpe_4k, order: 3}
  laptop_4gram: {label: 4-gram, corpus: children, tokenizer: bpe_4k, order: 4}
  laptop_5gram: {label: 5-gram, corpus: children, tokenizer: bpe_4k, order: 5}

  gpt2_10M:
    <<: &chang {tokenizer: chang, architecture: gpt2_small, recipe: chang, seeds: &five [1, 2, 3, 4, 5]}
    label: GPT-2-10M
    corpus: babylm_2024_10M
  gpt2_100M:
    <<: *chang
    label: GPT-2-100M
    corpus: babylm_2024_100M
    snapshots: [3_000_000, 10_000_000, 30_000_000, 100_000_000]
  # These two have no pinned revision. The commit that is fetched is recorded, and used from then on.
  concrete_gpt:
    label: ConcreteGPT
    hub: colinglab/ConcreteGPT-124M-128ctx-Strict-Small-mixed_bins
    words: 10_000_000
  babble_gpt: {label: BabbleGPT, hub: phonemetransformers/GPT2-85M-BPE-TXT, words: 100_000_000}
  lstm_100M:
    {label: LSTM-100M, corpus: openwebtext_100M, tokenizer: bpe_16k, architecture: lstm_2x650, recipe: lstm, seeds: [1, 2, 3]}
  owt_gpt2:
    {label: GPT-2-OWT-100M, corpus: openwebtext_100M, tokenizer: leong, architecture: gpt2_small_512, recipe: leong, seeds: *five}
  owt_2gram: {label: bigram, corpus: openwebtext_100M, tokenizer: bpe_16k, order: 2}
  owt_3gram: {label: trigram, corpus: openwebtext_100M, tokenizer: bpe_16k, order: 3}
  owt_5gram: {label: 5-gram, corpus: openwebtext_100M, tokenizer: bpe_16k, order: 5}
  babylm_opt:
    label: OPT-BabyLM
    corpus: babylm_2023_100M
    tokenizer: misra
    architecture: opt_97M
    recipe: misra
    seeds: [42, 211, 1024]
    learning_rates: [0.0001, 0.0003, 0.001, 0.003] # The best on the unedited corpus's held-out loss serves all arms.
  babylm_4gram: {label: 4-gram, corpus: babylm_2023_100M, tokenizer: misra, order: 4}

  # Scores released by Wilcox, Futrell & Levy.
  gulordava:
    label: Gulordava LSTM
    words: 90_000_000
    imported:
      - <<: &wilcox_tokens {layout: tokens, unit: bits, sentences: wilcox2024/suites/test_sents.txt}
        source: wilcox2024/scores/grnn_output.txt
        end_token: <eos>
        unknown_token: <unk>
  google:
    label: Google LSTM
    words: 800_000_000
    imported:
      - <<: *wilcox_tokens
        source: wilcox2024/scores/jrnn_output.txt
        lines: [[1, 1464], [2377, 3160], [4741, 5604]]
        end_token: <eos>
        unknown_token: <UNK>
      - source: wilcox2024/scores/wh_islands.csv
        layout: regions
        unit: bits
        suite: wilcox_wh_islands
        where: {model: JRNN}
        condition: "{wh}_{gap}_{island}"
  wilcox_5gram:
    label: released 5-gram
    bos: true
    imported: [{<<: *wilcox_tokens, source: wilcox2024/scores/ngram_output.txt, end_token: </s>, unknown_token: <unk>}]
  # Scores released by Leong & Linzen, from their follow-up.
  leong_gpt2:
    label: Leong & Linzen's GPT-2
    words: 100_000_000
    imported:
      - <<: &leong_scores {layout: sentences, unit: ln, columns: {active: active_score, passive: passive_score}}
        source: leong2023/scores/followup_1001.csv
        seed: 1001
      - {<<: *leong_scores, source: leong2023/scores/followup_2128.csv, seed: 2128}
      - {<<: *leong_scores, source: leong2023/scores/followup_3591.csv, seed: 3591}
      - {<<: *leong_scores, source: leong2023/scores/followup_5039.csv, seed: 5039}
      - {<<: *leong_scores, source: leong2023/scores/followup_40817.csv, seed: 40817}
  leong_2gram: {label: released bigram, bos: true, imported: [{<<: *leong_scores, source: leong2023/scores/bigram.csv, unit: log10}]}
  leong_3gram: {label: released trigram, bos: true, imported: [{<<: *leong_scores, source: leong2023/scores/trigram.csv, unit: log10}]}

  laptop_thin_drop: {<<: *small_gpt2, label: "small GPT-2, few passives of drop", corpus: children, edit: thin_drop}
  laptop_no_wh: {<<: *small_gpt2, label: "small GPT-2, no embedded wh", corpus: children, edit: no_embedded_wh}

# Your own suites, by name: a table, its YAML, SyntaxGym JSON or BLiMP JSON Lines. Those in resources/suites need no entry.
suites: {}

# Your own studies. These two are off until they are named: snakemake --config scale=laptop run=thin_passives
studies:
  thin_passives:
    label: Does a verb's passive drop grow when its passives are rare?
    by_default: false
    models: [laptop_larger, laptop_thin_drop]
    contrasts:
      dropped: {suite: passives, pair: [active, passive], where: {verb: dropped}}
      carried: {suite: passives, pair: [active, passive], where: {verb: carried}}
  no_wh_questions:
    label: Is wh-licensing learned without embedded wh-questions?
    by_default: false
    models: [laptop_larger, laptop_no_wh]
    contrasts:
      licensing:
        suite: gap_distance
        where: {construction: object, level: control}
        interaction: {filler: [wh, that], gap: ["no", "yes"]}
        regions: [preposition, goal]
