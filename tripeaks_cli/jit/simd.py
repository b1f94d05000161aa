"""Explicit SIMD vectors for kernels. LLVM lowers them to whatever the CPU has.

A vector is 64 bytes: a row of an array from `vector_array`, whose type tells the width of its
lanes and whether they are signed. `&`, `+` and `-` work lane by lane, and wrap.
"""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tripeaks_cli.jit.kernel import intrinsic

Array = NDArray[Any]
Vectors = Array  # [index, lane], from `vector_array`
Vec = Any  # a vector value, which exists only inside kernels

VECTOR_BYTES = 64  # a cache line, and an AVX-512 register
REGISTERS = 24


def vector_array(count: int, dtype: DTypeLike) -> Vectors:
    """`count` zeroed, aligned vectors."""
    size = count * VECTOR_BYTES
    memory = np.zeros(size + VECTOR_BYTES, np.uint8)
    start = -memory.ctypes.data % VECTOR_BYTES
    return memory[start : start + size].reshape(count, VECTOR_BYTES).view(dtype)


@intrinsic
def load(array: Vectors, index: Any) -> Any:
    """The vector at that index."""


@intrinsic
def store(array: Vectors, index: Any, value: Vec) -> Any:
    """Write the vector at that index."""


@intrinsic
def moved_on(array: Vectors, byte_count: Any) -> Any:
    """The same vectors, for `load` and `store`, from so many bytes further on."""


@intrinsic
def filled(array: Vectors, value: Any) -> Any:
    """A vector of the kind that `array` holds, with `value` in every lane."""


@intrinsic
def registers(array: Array) -> Any:
    """Stack room for REGISTERS of what `array` holds: vectors, or numbers if it is flat.

    With constant indices LLVM keeps them in registers, where no other store can disturb them.
    """


@intrinsic
def maximum(left: Vec, right: Vec) -> Any:
    """Lane by lane."""


@intrinsic
def minimum(left: Vec, right: Vec) -> Any:
    """Lane by lane."""


@intrinsic
def times(left: Vec, right: Vec) -> Any:
    """Lane by lane."""


@intrinsic
def clamped_minus(left: Vec, right: Vec) -> Any:
    """It stops at the end of the range: 0 for unsigned lanes."""


@intrinsic
def where_above(values: Vec, floor: Vec, chosen: Vec) -> Any:
    """`chosen` in the lanes where `values` exceeds `floor`, and 0 in the others."""


@intrinsic
def best_before(values: Vec) -> Any:
    """For each signed lane, the largest value in the lanes before it."""


@intrinsic
def largest(values: Vec) -> Any:
    """Of signed lanes."""


@intrinsic
def lane_sum(values: Vec) -> Any:
    """It must fit in a lane."""


@intrinsic
def not_negative(values: Vec) -> Any:
    """The signed lanes that hold zero or more, as a bit set."""
