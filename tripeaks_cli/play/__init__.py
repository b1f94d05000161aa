"""A game in progress, the screen, the pipe protocol and the records."""
