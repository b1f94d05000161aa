"""Compiling kernels and running them. Nothing here knows about cards.

kernel        the decorators, and the call from Python into machine code
cache         that machine code on disk
bits, simd    what kernels are built from, beside plain Python
memory        arrays that are kept between calls
compiler      these two import numba, and are themselves imported only to compile
intrinsics
"""
