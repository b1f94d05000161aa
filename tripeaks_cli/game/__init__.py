"""Cards, layouts, rules and positions in plain Python: the referee for everything else."""
