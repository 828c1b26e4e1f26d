"""Each study's analysis and figures. Nothing here imports torch or spaCy."""
