"""The solvers: numba kernels behind typed wrappers. They work on arrays, and do no I/O."""
