"""Explicit SIMD vectors for kernels. LLVM lowers them to the instructions that the CPU has.

A vector has 64 bytes, and is stored as one row of an array from `vector_array`. That array's dtype
gives the width of the lanes and says whether they are signed. The operators `&`, `+` and `-` work
lane by lane, and wrap around on overflow. Lanes of float32 have only `+`, `maximum` and
`where_set`.
"""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tripeaks_cli.jit.kernel import intrinsic

Array = NDArray[Any]
Vectors = Array  # an array from `vector_array`, indexed by [vector, lane]
Vec = Any  # a vector value, which exists only inside kernels

VECTOR_BYTES = 64  # the size of a cache line and of an AVX-512 register
REGISTERS = 24  # the number of elements that `registers` makes room for


def vector_array(count: int, dtype: DTypeLike) -> Vectors:
    """Return an aligned array of `count` vectors, filled with zeros."""
    size = count * VECTOR_BYTES
    memory = np.zeros(size + VECTOR_BYTES, np.uint8)
    start = -memory.ctypes.data % VECTOR_BYTES
    return memory[start : start + size].reshape(count, VECTOR_BYTES).view(dtype)


@intrinsic
def load(array: Vectors, index: Any) -> Any:
    """Return the vector at `index`."""


@intrinsic
def load_lanes(array: Vectors, first: Any) -> Any:
    """Return the lanes that start at the element `first` of the whole array, at any alignment."""


@intrinsic
def store(array: Vectors, index: Any, value: Vec) -> Any:
    """Write a vector at `index`."""


@intrinsic
def moved_on(array: Vectors, byte_count: Any) -> Any:
    """Return a view for `load` and `store` that starts `byte_count` bytes further into `array`."""


@intrinsic
def filled(array: Vectors, value: Any) -> Any:
    """Return a vector of the type that `array` holds, with `value` in every lane."""


@intrinsic
def as_lanes_of(array: Vectors, value: Vec) -> Any:
    """Return the same 64 bytes as a vector of the type that `array` holds."""


@intrinsic
def registers(array: Array) -> Any:
    """Return an array on the stack with room for REGISTERS elements like those of `array`.

    The elements are vectors, or numbers if `array` is one-dimensional. If every index into the
    result is a constant, LLVM keeps the elements in registers. It then need not reload them after
    a write to some other array.
    """


@intrinsic
def maximum(left: Vec, right: Vec) -> Any:
    """Return the larger value in each lane."""


@intrinsic
def minimum(left: Vec, right: Vec) -> Any:
    """Return the smaller value in each lane."""


@intrinsic
def mask_bytes() -> Any:
    """Return the size of a *mask*, which selects some lanes of a vector of bytes.

    With AVX-512 it has a bit for each lane, which saves an instruction for each use. Otherwise it
    is a whole vector, with 255 in those lanes.
    """


@intrinsic
def store_mask(array: Vectors, lanes: Vec) -> Any:
    """Store a mask at the start of `array`. `lanes` has 255 in each lane to select, and else 0."""


@intrinsic
def masked_maximum(best: Vec, values: Vec, array: Vectors) -> Any:
    """Raise `best` to `values` in the lanes that the mask at the start of `array` selects."""


@intrinsic
def times(left: Vec, right: Vec) -> Any:
    """Return the product in each lane."""


@intrinsic
def clamped_minus(left: Vec, right: Vec) -> Any:
    """Subtract lane by lane with saturation, so that an unsigned lane stops at 0."""


@intrinsic
def where_above(values: Vec, thresholds: Vec, chosen: Vec) -> Any:
    """Return `chosen` in the lanes where `values` exceeds `thresholds`, and 0 in the others."""


@intrinsic
def where_set(bits: Any, chosen: Vec, other: Vec) -> Any:
    """Return `chosen` in each lane whose bit is set in the integer `bits`, and else `other`."""


@intrinsic
def best_before(values: Vec) -> Any:
    """Return, for each signed lane, the largest value in the lanes before it.

    The first lane, which has no lane before it, gets a large negative number.
    """


@intrinsic
def largest(values: Vec) -> Any:
    """Return the largest value in a vector of signed lanes."""


@intrinsic
def lane_sum(values: Vec) -> Any:
    """Return the sum of all lanes. The sum must fit in one lane."""


@intrinsic
def not_negative(values: Vec) -> Any:
    """Return a bit set of the signed lanes that hold zero or more."""
