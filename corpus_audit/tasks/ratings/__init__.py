"""Human error ratings. Their libraries load only when a split has any."""
