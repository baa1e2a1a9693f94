"""A contract inferred from files."""
