"""A repaired copy of a delivery. Files are edited in place, so that all else keeps its very bytes."""
