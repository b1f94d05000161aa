"""Compile kernels and run them. Nothing in this package knows about cards.

    kernel      the decorators, and the call from Python into machine code
    cache       the cache of machine code on disk
    bits, simd  bit operations and SIMD vectors for use in kernels
    memory      arrays that are kept between calls
    compiler    the compilation of a kernel to an object file
    intrinsics  the LLVM code behind `bits` and `simd`

Only `compiler` and `intrinsics` import numba, and they are imported only when a kernel must be
compiled. docs/internals/kernels.md explains the design.
"""
