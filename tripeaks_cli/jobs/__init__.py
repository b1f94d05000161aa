"""The work of each command, callable from Python, and the runner that spreads it over workers."""
