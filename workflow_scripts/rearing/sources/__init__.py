"""Outside files and hub models, pinned and verified."""
