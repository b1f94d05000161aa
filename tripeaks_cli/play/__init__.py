"""Playing a game at a terminal or from a pipe, and advising on a game played elsewhere."""
