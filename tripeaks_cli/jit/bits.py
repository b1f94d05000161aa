"""Bit helpers for kernels."""

from typing import Any

import numpy as np

from tripeaks_cli.jit.kernel import inlined, intrinsic

GAMMA = np.uint64(0x9E3779B97F4A7C15)  # the step of SplitMix64


@intrinsic
def lowest(bits: Any) -> Any:
    """The index of the lowest set bit; 64 if there is none."""


@intrinsic
def highest(bits: Any) -> Any:
    """The index of the highest set bit; -1 if there is none."""


@intrinsic
def popcount(bits: Any) -> Any:
    """The number of set bits."""


@intrinsic
def without_lowest(bits: Any) -> Any:
    """Not `bits & bits - 1`: LLVM may assume that this never overflows, and bit 63 makes it."""


@inlined
def mix(z: np.uint64) -> np.uint64:
    """The finaliser of SplitMix64."""
    # Every operand is uint64: numba silently leaves that type if one is signed.
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))
