# A Slurm cluster: snakemake --profile slurm. See docs/cluster.md.

# ---- Your site: all that you should need to change ----
default-resources:
  slurm_partition: cpu # for parsing, edits, n-gram models and analyses
  # slurm_account: my_lab # if jobs must name an account

set-resources:
  train_model: &on_a_gpu
    slurm_partition: gpu
    gpu: 1
    # gpu_model: a100 # if the partition has several kinds
# ---- End of the site settings ----
  doctor: *on_a_gpu
  score_large_model: *on_a_gpu
  embed_treebank: *on_a_gpu
  measure_stimuli: *on_a_gpu

executor: slurm
jobs: 50
local-cores: 2
max-jobs-per-timespan: 500/5s # Snakemake wakes once a timespan for each job that has ended.
# Memory and time grow by half on each retry, and training goes on from its checkpoint.
retries: 3
slurm-requeue: true
slurm-status-command: squeue # It needs no accounting.
rerun-incomplete: true
keep-going: true
latency-wait: 60
slurm-init-seconds-before-status-checks: 10
