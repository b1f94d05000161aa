"""What the commands do, callable from Python, and the runner that spreads it over workers."""
