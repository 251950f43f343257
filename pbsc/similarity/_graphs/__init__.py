"""Measures on graphs."""
