"""Multidimensional association rules."""
