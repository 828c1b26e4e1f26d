"""The corpora and models of a run, and their general quality."""
