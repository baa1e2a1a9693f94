"""Files, turned into rows of text."""
