"""One scorer for each kind of language model."""
