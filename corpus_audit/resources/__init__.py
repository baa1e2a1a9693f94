"""Thin Dagster wrappers around the store."""
