"""Games as data, and their positions, in plain Python: the referee for everything else."""
