"""Runs the checks: their registry, the plan, cache keys, findings and statuses."""
