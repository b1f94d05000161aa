"""Explicit SIMD vectors for kernels. LLVM lowers them to whatever the CPU has.

A vector is one or more *planes* of 64 bytes. `&`, `|` and `+` work lane by lane, and a one-plane
right operand serves every plane. The type of an array of vectors tells how many planes they have,
so a kernel is compiled once for each shape that it meets.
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

from tripeaks_cli.solver.compiling import intrinsic

Array = NDArray[Any]
Vectors = tuple[Array, ...]
Vec = Any  # a vector value, which exists only inside kernels

PLANE_BYTES = 64  # a cache line, and an AVX-512 register
REGISTERS = 16
_DATA = 4  # the field of numba's array structure that points to the elements
_I32 = ir.IntType(32)


def vector_array(count: int, dtype: DTypeLike, planes: int = 1) -> Vectors:
    """`count` zeroed, aligned vectors, each in one piece, viewed as `[plane][index, lane]`.

    Not a record array: numba names record types by a counter, so that cached kernels for
    different shapes could be taken for each other.
    """
    size = count * planes * PLANE_BYTES
    memory = np.zeros(size + PLANE_BYTES, np.uint8)
    start = -memory.ctypes.data % PLANE_BYTES
    lanes = memory[start : start + size].view(dtype).reshape(count, planes, -1)
    return tuple(lanes[:, plane] for plane in range(planes))


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, planes: int, bits: int) -> None:
        self.planes, self.bits = planes, bits
        self.plane = ir.VectorType(ir.IntType(bits), 8 * PLANE_BYTES // bits)
        self.llvm = ir.ArrayType(self.plane, planes)
        super().__init__(name=f"Vector({planes} x i{bits})")

    @classmethod
    def held_by(cls, array: Any) -> "_Vector":
        return cls(len(array), array[0].dtype.bitwidth)

    def all(self, value: int) -> Any:
        return self.plane([value] * self.plane.count)

    def address(self, builder: Any, array: Any, index: Any) -> Any:
        start = builder.bitcast(builder.extract_value(array, [0, _DATA]), self.llvm.as_pointer())
        return builder.gep(start, [index])


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


def _emits(result: Any, arguments: tuple[Any, ...], emit: Callable[..., Any]) -> Any:
    """What `@intrinsic` wants: a signature, and a generator that calls `emit(builder, *values)`."""
    return result(*arguments), lambda context, builder, signature, values: emit(builder, *values)


def _planes(builder: Any, value: Any) -> list[Any]:
    return list(cgutils.unpack_tuple(builder, value))


def _shuffle(builder: Any, first: Any, second: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_I32, len(lanes))(lanes))


def _larger(builder: Any, first: Any, second: Any) -> Any:
    return builder.select(builder.icmp_signed(">", first, second), first, second)


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    vector = _Vector.held_by(array)

    def emit(builder: Any, data: Any, at: Any) -> Any:
        return builder.load(vector.address(builder, data, at), align=PLANE_BYTES)

    return _emits(vector, (array, types.int64), emit)


@intrinsic
def store(typing: Any, array: Any, index: Any, value: Any) -> Any:
    vector = _Vector.held_by(array)

    def emit(builder: Any, data: Any, at: Any, stored: Any) -> None:
        builder.store(stored, vector.address(builder, data, at), align=PLANE_BYTES)

    return _emits(types.void, (array, types.int64, vector), emit)


@intrinsic
def filled(typing: Any, array: Any, value: Any) -> Any:
    """A vector of the kind that `array` holds, with `value` in every lane."""
    vector = _Vector.held_by(array)

    def emit(builder: Any, data: Any, number: Any) -> Any:
        lane = builder.trunc(number, vector.plane.element)
        first = builder.insert_element(vector.all(0), lane, _I32(0))
        plane = _shuffle(builder, first, first, [0] * vector.plane.count)
        return cgutils.pack_array(builder, [plane] * vector.planes)

    return _emits(vector, (array, types.int64), emit)


@intrinsic
def registers(typing: Any, array: Any) -> Any:
    """Stack room, for `load` and `store`, for a few of the vectors or numbers that `array` holds.

    With constant indices LLVM keeps them in registers, where no other store can disturb them.
    """
    holds_numbers = isinstance(array, types.Array)
    field = [_DATA] if holds_numbers else [0, _DATA]

    def emit(builder: Any, data: Any) -> Any:
        pointer = builder.extract_value(data, field).type
        element = ir.IntType(64) if holds_numbers else _Vector.held_by(array).llvm
        room = cgutils.alloca_once(builder, ir.ArrayType(element, REGISTERS))
        room.align = PLANE_BYTES
        return builder.insert_value(data, builder.bitcast(room, pointer), field)

    return _emits(array, (array,), emit)


def _lane_by_lane(combine: Callable[[Any, Any, Any], Any]) -> Any:
    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        def emit(builder: Any, first: Any, second: Any) -> Any:
            others = _planes(builder, second) * (left.planes // right.planes)
            pairs = zip(_planes(builder, first), others, strict=True)
            return cgutils.pack_array(builder, [combine(builder, a, b) for a, b in pairs])

        return _emits(left, (left, right), emit)

    return apply


def _define_operator(symbol: Callable[..., Any], apply: Any) -> None:
    @overload(symbol, jit_options={"forceinline": True})
    def implement(left, right):  # type: ignore[no-untyped-def]
        if isinstance(left, _Vector) and isinstance(right, _Vector):
            return lambda left, right: apply(left, right)
        return None


_define_operator(operator.and_, _lane_by_lane(ir.IRBuilder.and_))
_define_operator(operator.or_, _lane_by_lane(ir.IRBuilder.or_))
_define_operator(operator.add, _lane_by_lane(ir.IRBuilder.add))
maximum = _lane_by_lane(_larger)
minimum = _lane_by_lane(lambda builder, a, b: builder.select(builder.icmp_signed("<", a, b), a, b))


@intrinsic
def above_lowest_bit(typing: Any, sets: Any) -> Any:
    """`x ^ -x` for each lane's number, whose low byte is in plane 0, its next in plane 1, ..."""

    def emit(builder: Any, value: Any) -> Any:
        zero = lower = sets.all(0)
        result = []
        for plane in _planes(builder, value):
            within = builder.xor(plane, builder.sub(zero, plane))
            carried = builder.icmp_unsigned("!=", lower, zero)
            result.append(builder.select(carried, sets.all(-1), within))
            lower = builder.or_(lower, plane)
        return cgutils.pack_array(builder, result)

    return _emits(sets, (sets,), emit)


@intrinsic
def count_bits(typing: Any, sets: Any) -> Any:
    """One plane: for each lane, the number of bits set in all its planes."""

    def emit(builder: Any, value: Any) -> Any:
        name = f"llvm.ctpop.v{sets.plane.count}i{sets.bits}"
        signature = ir.FunctionType(sets.plane, [sets.plane])
        count = cgutils.get_or_insert_function(builder.module, signature, name)
        total = sets.all(0)
        for plane in _planes(builder, value):
            total = builder.add(total, builder.call(count, [plane]))
        return cgutils.pack_array(builder, [total])

    return _emits(_Vector(1, sets.bits), (sets,), emit)


@intrinsic
def best_before(typing: Any, values: Any) -> Any:
    """For each lane of a one-plane vector, the largest value in the lanes before it."""
    count = values.plane.count
    lowest = values.all(-(1 << (values.bits - 2)))

    def shifted(builder: Any, plane: Any, by: int) -> Any:
        return _shuffle(builder, lowest, plane, list(range(count - by, 2 * count - by)))

    def emit(builder: Any, value: Any) -> Any:
        best = shifted(builder, builder.extract_value(value, 0), 1)
        for step in range((count - 1).bit_length()):
            best = _larger(builder, best, shifted(builder, best, 1 << step))
        return cgutils.pack_array(builder, [best])

    return _emits(values, (values,), emit)


@intrinsic
def not_negative(typing: Any, values: Any) -> Any:
    """The lanes of a one-plane vector that hold zero or more, as a bit set."""

    def emit(builder: Any, value: Any) -> Any:
        flags = builder.icmp_signed(">=", builder.extract_value(value, 0), values.all(0))
        return builder.zext(builder.bitcast(flags, ir.IntType(values.plane.count)), ir.IntType(64))

    return _emits(types.int64, (values,), emit)
