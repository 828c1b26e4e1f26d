"""Tables, figures, claims, the paper and the archive."""
