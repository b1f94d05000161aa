"""A game in progress: at a terminal, from a pipe, or followed in another window."""
