"""Chang et al. 2025: do small models learn filler-gap dependencies?"""
