"""Tokenizers, architectures, the trainer and the n-gram models."""
