"""Each legal move's exact or estimated chance of a win, given what the player knows."""
