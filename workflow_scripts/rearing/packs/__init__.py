"""Carry the missing runs to a borrowed machine, and their results back."""
