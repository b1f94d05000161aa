"""Tiny named bit helpers for kernels, each one machine instruction."""

from typing import Any

import numpy as np
from numba import types

from tripeaks_cli.jit.compile import inlined, intrinsic


@intrinsic
def lowest(typing: Any, bits: Any) -> Any:
    """The index of the lowest set bit; 64 if there is none."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], context.get_constant(types.boolean, False))

    return types.int64(types.int64), generate


@intrinsic
def popcount(typing: Any, bits: Any) -> Any:
    """The number of set bits."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.ctpop(values[0])

    return types.int64(types.int64), generate


@intrinsic
def highest(typing: Any, bits: Any) -> Any:
    """The index of the highest set bit; -1 if there is none."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        zeros = builder.ctlz(values[0], context.get_constant(types.boolean, False))
        return builder.sub(zeros.type(63), zeros)

    return types.int64(types.int64), generate


@intrinsic
def without_lowest(typing: Any, bits: Any) -> Any:
    """Not `bits & bits - 1`: LLVM may assume that this never overflows, and spot 63 makes it."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.and_(values[0], builder.sub(values[0], values[0].type(1)))

    return types.int64(types.int64), generate


GAMMA = np.uint64(0x9E3779B97F4A7C15)


@inlined
def mix(z: np.uint64) -> np.uint64:
    # Every operand is uint64: numba silently leaves that type if one is signed.
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))
