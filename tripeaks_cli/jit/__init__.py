"""Compiling kernels, and what they are built from. Nothing here knows about cards."""
