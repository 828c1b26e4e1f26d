# A workstation: snakemake --profile profiles/gpu
__use_yte__: true # so that a value after ? is Python
__definitions__: [import psutil]

resources:
  gpu: 1 # How many GPUs the machine has. Each runs one job at a time.
  mem_mb: ?int(0.9 * psutil.virtual_memory().total / 1e6) # Jobs start only while their requests fit in this.

set-resources:
  train_model: &on_a_gpu
    gpu: 1
  doctor: *on_a_gpu
  score_large_model: *on_a_gpu
  embed_treebank: *on_a_gpu
  measure_stimuli: *on_a_gpu
rerun-incomplete: true
