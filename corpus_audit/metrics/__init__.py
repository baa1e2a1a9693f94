"""What makes two texts the same, and why a span misses its text."""
