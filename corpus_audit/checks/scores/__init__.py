"""No-model floors, submissions and leaderboards. Their libraries load only when a score is worked out."""
