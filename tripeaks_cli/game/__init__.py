"""Games as data, and the plain rules in Python, against which every kernel is tested."""
