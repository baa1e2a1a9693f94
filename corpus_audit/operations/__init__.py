"""Running unattended: what has arrived, and what to keep."""
