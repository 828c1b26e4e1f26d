"""Kennedy 2025: does probed distance grow with the size of a complement?"""
