"""Leong & Linzen 2023: do models learn which verbs resist the passive?"""
