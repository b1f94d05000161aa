"""Level packs: what a level is, and the JSON file that a game loads."""
