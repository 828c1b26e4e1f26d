# A workstation: snakemake --profile profiles/gpu
resources:
  gpu: 1 # How many GPUs the machine has. Each runs one job at a time.

set-resources:
  train_model: &on_a_gpu
    gpu: 1
  score_large_model: *on_a_gpu
  embed_treebank: *on_a_gpu
  measure_stimuli: *on_a_gpu
rerun-incomplete: true
