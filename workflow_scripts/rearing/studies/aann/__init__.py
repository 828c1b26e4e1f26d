"""Misra & Mahowald 2024: is a rare construction learned without being seen?"""
