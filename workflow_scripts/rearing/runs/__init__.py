"""Runs: what determines one, the trainer, the store, and packs that train elsewhere."""
