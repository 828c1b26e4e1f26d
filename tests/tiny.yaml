# The whole DAG in a few minutes: snakemake --configfile tests/tiny.yaml, beside the text of tests/toy_corpus.py.
scale: tiny

scales:
  tiny:
    label: a test, on generated text
    items: 28
    studies:
      filler_gap:
        models: {smaller: tiny_smaller, larger: tiny_larger, gpt2: gpt2}
      islands:
        models: {lstm: tiny_lstm, ngram: tiny_4gram}
      passives:
        models: {trained: tiny_larger, trigram: tiny_4gram, gpt2: gpt2}
      aann:
        models: {trained: tiny_larger, ngram: tiny_4gram, gpt2: gpt2}
        arms: [no_aann, naan, no_aann_a_few, no_aann_random, low_all, high_all]
      hierarchy:
        models: {encoder: bert}
        probe:
          treebank: {label: a silver treebank, silver_of: toy, sentences: 150}
          layers: [0, 2]
          rank: 16
          sentences: 280

corpora:
  toy: {label: generated text, texts: [{path: toy corpus.txt}], heldout_share: 0.1, shards: 1}
  toy_tenth: {sample_of: toy, words: 1500}

tokenizers:
  toy: {vocabulary: 500}

architectures:
  toy_gpt2: {family: gpt2, layers: 1, width: 32, heads: 2, context: 128}
  toy_lstm: {family: lstm, layers: 1, width: 32, context: 32}

models:
  tiny_larger: {corpus: toy, tokenizer: toy, architecture: toy_gpt2, recipe: fast, snapshots: [5000]}
  tiny_smaller: {corpus: toy_tenth, tokenizer: toy, architecture: toy_gpt2, recipe: fast}
  tiny_lstm: {corpus: toy, tokenizer: toy, architecture: toy_lstm, recipe: fast}
  tiny_4gram: {corpus: toy, tokenizer: toy, order: 4}
