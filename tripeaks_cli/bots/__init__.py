"""The players that users write for `simulate`: programs, and Python functions."""
