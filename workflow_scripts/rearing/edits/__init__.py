"""Controlled rearing: detect a construction, edit it, audit the result."""
