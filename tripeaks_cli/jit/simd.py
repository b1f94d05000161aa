"""Explicit SIMD vectors for kernels. LLVM lowers them to whatever the CPU has.

A vector is 64 bytes: a row of an array from `vector_array`, whose type tells the width of its
lanes and whether they are signed. `&`, `+` and `-` work lane by lane, and wrap.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, overload, register_model
from numpy.typing import DTypeLike, NDArray

from tripeaks_cli.jit.compile import intrinsic

Array = NDArray[Any]
Vectors = Array  # [index, lane], from `vector_array`
Vec = Any  # a vector value, which exists only inside kernels

VECTOR_BYTES = 64  # a cache line, and an AVX-512 register
REGISTERS = 24
_DATA = 4  # the field of numba's array structure that points to the elements
_I32 = ir.IntType(32)


def vector_array(count: int, dtype: DTypeLike) -> Vectors:
    """`count` zeroed, aligned vectors."""
    size = count * VECTOR_BYTES
    memory = np.zeros(size + VECTOR_BYTES, np.uint8)
    start = -memory.ctypes.data % VECTOR_BYTES
    return memory[start : start + size].reshape(count, VECTOR_BYTES).view(dtype)


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, lane: Any) -> None:
        self.bits, self.signed = lane.bitwidth, lane.signed
        self.llvm = ir.VectorType(ir.IntType(self.bits), 8 * VECTOR_BYTES // self.bits)
        super().__init__(name=f"Vector({lane})")

    def all(self, value: int) -> Any:
        return self.llvm([value] * self.llvm.count)

    def address(self, builder: Any, array: Any, index: Any) -> Any:
        start = builder.bitcast(builder.extract_value(array, _DATA), self.llvm.as_pointer())
        return builder.gep(start, [index])

    def call(self, builder: Any, name: str, *values: Any, result: Any = None) -> Any:
        """One of LLVM's own functions. A `?` in its name stands for s or u, as the lanes are."""
        name = f"llvm.{name.replace('?', 'us'[self.signed])}.v{self.llvm.count}i{self.bits}"
        signature = ir.FunctionType(result or self.llvm, [value.type for value in values])
        return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


def _emits(result: Any, arguments: tuple[Any, ...], emit: Callable[..., Any]) -> Any:
    """What `@intrinsic` wants: a signature, and a generator that calls `emit(builder, *values)`."""
    return result(*arguments), lambda context, builder, signature, values: emit(builder, *values)


def _shuffle(builder: Any, first: Any, second: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_I32, len(lanes))(lanes))


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    vector = _Vector(array.dtype)

    def emit(builder: Any, data: Any, at: Any) -> Any:
        return builder.load(vector.address(builder, data, at), align=VECTOR_BYTES)

    return _emits(vector, (array, types.int64), emit)


@intrinsic
def moved_on(typing: Any, array: Any, byte_count: Any) -> Any:
    """The same vectors, for `load` and `store`, from so many bytes further on."""

    def emit(builder: Any, data: Any, count: Any) -> Any:
        start = builder.extract_value(data, _DATA)
        moved = builder.gep(builder.bitcast(start, ir.IntType(8).as_pointer()), [count])
        return builder.insert_value(data, builder.bitcast(moved, start.type), _DATA)

    return _emits(array, (array, types.int64), emit)


@intrinsic
def store(typing: Any, array: Any, index: Any, value: Any) -> Any:
    vector = _Vector(array.dtype)

    def emit(builder: Any, data: Any, at: Any, stored: Any) -> None:
        builder.store(stored, vector.address(builder, data, at), align=VECTOR_BYTES)

    return _emits(types.void, (array, types.int64, vector), emit)


@intrinsic
def filled(typing: Any, array: Any, value: Any) -> Any:
    """A vector of the kind that `array` holds, with `value` in every lane."""
    vector = _Vector(array.dtype)

    def emit(builder: Any, data: Any, number: Any) -> Any:
        lane = builder.trunc(number, vector.llvm.element)
        first = builder.insert_element(vector.all(0), lane, _I32(0))
        return _shuffle(builder, first, first, [0] * vector.llvm.count)

    return _emits(vector, (array, types.int64), emit)


@intrinsic
def registers(typing: Any, array: Any) -> Any:
    """Stack room for REGISTERS of what `array` holds: vectors, or numbers if it is flat.

    With constant indices LLVM keeps them in registers, where no other store can disturb them.
    """
    element = ir.IntType(array.dtype.bitwidth) if array.ndim == 1 else _Vector(array.dtype).llvm

    def emit(builder: Any, data: Any) -> Any:
        pointer = builder.extract_value(data, _DATA).type
        room = cgutils.alloca_once(builder, ir.ArrayType(element, REGISTERS))
        room.align = VECTOR_BYTES
        return builder.insert_value(data, builder.bitcast(room, pointer), _DATA)

    return _emits(array, (array,), emit)


def _lane_by_lane(combine: str | Callable[[Any, Any, Any], Any]) -> Any:
    """From an instruction, or from the name of one of LLVM's functions."""

    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        def emit(builder: Any, first: Any, second: Any) -> Any:
            if isinstance(combine, str):
                return left.call(builder, combine, first, second)
            return combine(builder, first, second)

        return _emits(left, (left, left), emit)

    return apply


def _define_operator(symbol: Callable[..., Any], apply: Any) -> None:
    @overload(symbol, jit_options={"forceinline": True})
    def implement(left, right):  # type: ignore[no-untyped-def]
        if isinstance(left, _Vector) and isinstance(right, _Vector):
            return lambda left, right: apply(left, right)
        return None


_define_operator(operator.and_, _lane_by_lane(ir.IRBuilder.and_))
_define_operator(operator.add, _lane_by_lane(ir.IRBuilder.add))
_define_operator(operator.sub, _lane_by_lane(ir.IRBuilder.sub))
maximum = _lane_by_lane("?max")
minimum = _lane_by_lane("?min")
clamped_minus = _lane_by_lane("?sub.sat")  # stops at the end of the range: 0 for unsigned lanes


@intrinsic
def largest(typing: Any, values: Any) -> Any:
    """The largest of signed lanes."""

    def emit(builder: Any, value: Any) -> Any:
        lane = values.call(builder, "vector.reduce.smax", value, result=values.llvm.element)
        return builder.sext(lane, ir.IntType(64))

    return _emits(types.int64, (values,), emit)


@intrinsic
def best_before(typing: Any, values: Any) -> Any:
    """For each signed lane, the largest value in the lanes before it."""
    count = values.llvm.count
    lowest = values.all(-(1 << (values.bits - 2)))

    def shifted(builder: Any, value: Any, by: int) -> Any:
        return _shuffle(builder, lowest, value, list(range(count - by, 2 * count - by)))

    def emit(builder: Any, value: Any) -> Any:
        best = shifted(builder, value, 1)
        for step in range((count - 1).bit_length()):
            best = values.call(builder, "smax", best, shifted(builder, best, 1 << step))
        return best

    return _emits(values, (values,), emit)


@intrinsic
def not_negative(typing: Any, values: Any) -> Any:
    """The signed lanes that hold zero or more, as a bit set."""

    def emit(builder: Any, value: Any) -> Any:
        flags = builder.icmp_signed(">=", value, values.all(0))
        return builder.zext(builder.bitcast(flags, ir.IntType(values.llvm.count)), ir.IntType(64))

    return _emits(types.int64, (values,), emit)


@intrinsic
def where_above(typing: Any, values: Any, floor: Any, chosen: Any) -> Any:
    """`chosen` in the lanes where `values` exceeds `floor`, and 0 in the others."""

    def generate(context: Any, builder: Any, signature: Any, vectors: Any) -> Any:
        return builder.select(builder.icmp_signed(">", *vectors[:2]), vectors[2], values.all(0))

    return values(values, values, values), generate


@intrinsic
def times(typing: Any, left: Any, right: Any) -> Any:
    return left(left, left), lambda context, builder, signature, vectors: builder.mul(*vectors)


@intrinsic
def lane_sum(typing: Any, values: Any) -> Any:
    """It must fit in a lane."""

    def generate(context: Any, builder: Any, signature: Any, vectors: Any) -> Any:
        total = values.call(builder, "vector.reduce.add", *vectors, result=values.llvm.element)
        return builder.sext(total, ir.IntType(64))

    return types.int64(values), generate
