"""Freeze a run, and recheck the paper from what was frozen."""
