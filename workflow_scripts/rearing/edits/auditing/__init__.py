"""What an edit did or would do, and what it left."""
