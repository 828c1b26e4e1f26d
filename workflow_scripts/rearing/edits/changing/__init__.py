"""Decide which sentences an edit changes, and what they become."""
