"""Splits, results, audits and the delivery log on disk."""
