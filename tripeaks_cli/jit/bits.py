"""Bit helpers for kernels."""

from typing import Any

import numpy as np

from tripeaks_cli.jit.kernel import inlined, intrinsic

GAMMA = np.uint64(0x9E3779B97F4A7C15)  # SplitMix64 adds this to its state at each step.


@intrinsic
def lowest(bits: Any) -> Any:
    """Return the index of the lowest set bit, or 64 if there is none."""


@intrinsic
def highest(bits: Any) -> Any:
    """Return the index of the highest set bit, or -1 if there is none."""


@intrinsic
def popcount(bits: Any) -> Any:
    """Return the number of set bits."""


@intrinsic
def without_lowest(bits: Any) -> Any:
    """Return `bits` with its lowest set bit cleared.

    Do not write `bits & (bits - 1)` in a kernel. LLVM may assume that the signed subtraction never
    overflows, but the subtraction does overflow when only bit 63 is set.
    """


@inlined
def mix(z: np.uint64) -> np.uint64:
    """Scramble a 64-bit integer with the finaliser of SplitMix64."""
    # Every operand must be uint64, because numba changes the result's type if one is signed.
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))
