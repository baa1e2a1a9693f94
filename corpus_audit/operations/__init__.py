"""Running unattended: what has arrived, whom to tell, and what to keep."""
