"""Statistics, players that do not peek, difficulty and plots."""
