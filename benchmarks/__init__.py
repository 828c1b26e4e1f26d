"""Speed, memory and accuracy measurements: `benchmarks/run`."""
