"""Metrics over arrays, with their slices and intervals."""
