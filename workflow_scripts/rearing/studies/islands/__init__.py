"""Wilcox et al. 2018: is the dependency suspended inside islands?"""
