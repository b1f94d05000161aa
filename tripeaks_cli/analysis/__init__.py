"""Statistics of solvability and of play, difficulty grades, and their plots."""
