# Off until it is named: snakemake --config scale=laptop run=thin_passives
label: Does a verb's passive drop grow when its passives are rare?
by_default: false

detectors:
  passive_of_drop: {union: [passive], where: {verb: [drop]}, search: '\b(is|are|was|were|been|being|be) dropped\b'}
edits:
  thin_drop: {label: a tenth of the passives of drop, actions: [{remove: passive_of_drop, keep: {share: 0.1}}]}

models:
  laptop_larger: laptop_larger
  laptop_thin_drop:
    label: small GPT-2, few passives of drop
    corpus: children
    edit: thin_drop
    tokenizer: bpe_4k
    architecture: gpt2_4x128
    recipe: fast

contrasts:
  dropped: {suite: passives, pair: [active, passive], where: {verb: dropped}}
  carried: {suite: passives, pair: [active, passive], where: {verb: carried}}
