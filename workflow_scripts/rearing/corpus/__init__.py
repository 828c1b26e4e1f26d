"""Text to sentences, splits, samples and parses."""
