"""Each legal move's chance of a win, from what a player knows: exact, or else estimated."""
