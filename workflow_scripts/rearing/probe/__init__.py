"""Hewitt & Manning's structural probe."""
