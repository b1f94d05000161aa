"""Proofs, by numba kernels behind typed wrappers: arrays in, arrays out, no I/O."""
