"""Games as data, and their rules in plain Python. Every kernel is tested against these rules."""
