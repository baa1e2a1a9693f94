"""The corpus-audit command."""
