"""Statistics on solvability and on play, difficulty grades, and plots of them."""
