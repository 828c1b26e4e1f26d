"""Detectors: find a construction in a parsed sentence, or search for it with no tags."""
