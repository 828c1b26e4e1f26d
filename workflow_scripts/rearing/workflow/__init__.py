"""What the Snakefile needs. It is imported by each cluster job, so it stays light."""
