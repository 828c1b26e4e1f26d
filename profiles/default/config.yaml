# Each key here overrides the same key of any --profile, so nothing else belongs in this file.
cores: all
scheduler: greedy # The default calls a solver binary, which crashes on Apple silicon.
# A job's description holds all that determines it, and its date says whether that has changed.
rerun-triggers: mtime
max-checksum-file-size: 0
rerun-incomplete: true # What a killed run had finished is in the store.
