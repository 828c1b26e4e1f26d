# Each key here overrides the same key of any --profile, so nothing else belongs in this file.
cores: all
scheduler: greedy # The default calls a solver binary, which crashes on Apple silicon.
