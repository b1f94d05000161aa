"""The LLVM code of the functions that `bits.py` and `simd.py` declare and describe."""

import operator
from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

from tripeaks_cli.jit.kernel import processor
from tripeaks_cli.jit.simd import REGISTERS, VECTOR_BYTES

_DATA = 4  # the field of numba's array structure that points to the elements
_I32 = ir.IntType(32)
_I64 = ir.IntType(64)
_FALSE = ir.IntType(1)(0)

intrinsic = cast(Callable[[Any], Callable[..., Any]], extending.intrinsic)


def _emits(result: Any, arguments: tuple[Any, ...], emit: Callable[..., Any]) -> Any:
    """Return the signature and the code generator that numba's `@intrinsic` expects.

    The generator calls `emit(builder, *values)`.
    """
    return result(*arguments), lambda context, builder, signature, values: emit(builder, *values)


# --- Bits


def _word_intrinsic(emit: Callable[[Any, Any], Any]) -> Any:
    """Return an intrinsic that takes one 64-bit integer and returns another."""
    return intrinsic(lambda typing, bits: _emits(types.int64, (types.int64,), emit))


lowest = _word_intrinsic(lambda builder, bits: builder.cttz(bits, _FALSE))
highest = _word_intrinsic(lambda builder, bits: builder.sub(_I64(63), builder.ctlz(bits, _FALSE)))
popcount = _word_intrinsic(lambda builder, bits: builder.ctpop(bits))
without_lowest = _word_intrinsic(
    lambda builder, bits: builder.and_(bits, builder.sub(bits, _I64(1)))
)


# --- Vectors


class _Vector(types.Type):  # type: ignore[misc]
    """The numba type of a SIMD vector whose lanes have the type `lane`."""

    def __init__(self, lane: Any) -> None:
        self.is_float = lane == types.float32
        self.bits, self.signed = lane.bitwidth, self.is_float or lane.signed
        element = ir.FloatType() if self.is_float else ir.IntType(self.bits)
        self.llvm = ir.VectorType(element, 8 * VECTOR_BYTES // self.bits)
        super().__init__(name=f"Vector({lane})")

    def all(self, value: int) -> Any:
        """Return a constant vector with `value` in every lane."""
        return self.llvm([value] * self.llvm.count)

    def address(self, builder: Any, array: Any, index: Any) -> Any:
        start = builder.bitcast(builder.extract_value(array, _DATA), self.llvm.as_pointer())
        return builder.gep(start, [index])

    def call(self, builder: Any, name: str, *values: Any, result: Any = None) -> Any:
        """Emit a call to an LLVM intrinsic on vectors of this type.

        A `?` in `name` is replaced by `s` if the lanes are signed, and by `u` if they are not.
        """
        name = name.replace("?", "s" if self.signed else "u")
        name = f"llvm.{name}.v{self.llvm.count}i{self.bits}"
        signature = ir.FunctionType(result or self.llvm, [value.type for value in values])
        return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


def _shuffle(builder: Any, first: Any, second: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_I32, len(lanes))(lanes))


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    vector = _Vector(array.dtype)

    def emit(builder: Any, data: Any, at: Any) -> Any:
        return builder.load(vector.address(builder, data, at), align=VECTOR_BYTES)

    return _emits(vector, (array, types.int64), emit)


@intrinsic
def load_lanes(typing: Any, array: Any, first: Any) -> Any:
    vector = _Vector(array.dtype)

    def emit(builder: Any, data: Any, at: Any) -> Any:
        start = builder.gep(builder.extract_value(data, _DATA), [at])
        return builder.load(builder.bitcast(start, vector.llvm.as_pointer()), align=1)

    return _emits(vector, (array, types.int64), emit)


@intrinsic
def moved_on(typing: Any, array: Any, byte_count: Any) -> Any:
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
    vector = _Vector(array.dtype)

    def emit(builder: Any, data: Any, number: Any) -> Any:
        lane = builder.trunc(number, vector.llvm.element)
        first = builder.insert_element(vector.all(0), lane, _I32(0))
        return _shuffle(builder, first, first, [0] * vector.llvm.count)

    return _emits(vector, (array, types.int64), emit)


@intrinsic
def as_lanes_of(typing: Any, array: Any, value: Any) -> Any:
    vector = _Vector(array.dtype)
    return _emits(
        vector, (array, value), lambda builder, _, bits: builder.bitcast(bits, vector.llvm)
    )


@intrinsic
def registers(typing: Any, array: Any) -> Any:
    element = ir.IntType(array.dtype.bitwidth) if array.ndim == 1 else _Vector(array.dtype).llvm

    def emit(builder: Any, data: Any) -> Any:
        pointer = builder.extract_value(data, _DATA).type
        room = cgutils.alloca_once(builder, ir.ArrayType(element, REGISTERS))
        room.align = VECTOR_BYTES
        return builder.insert_value(data, builder.bitcast(room, pointer), _DATA)

    return _emits(array, (array,), emit)


def _lane_by_lane(combine: str | Callable[[Any, Any, Any], Any], for_floats: Any = None) -> Any:
    """Return an intrinsic that combines two vectors lane by lane.

    `combine` is either a method of LLVM's IR builder or the name of an LLVM intrinsic.
    `for_floats` replaces it for lanes of float32.
    """

    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        def emit(builder: Any, first: Any, second: Any) -> Any:
            if left.is_float:
                return for_floats(builder, first, second)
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


def _larger_float(builder: Any, first: Any, second: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", first, second), first, second)


_define_operator(operator.and_, _lane_by_lane(ir.IRBuilder.and_))
_define_operator(operator.add, _lane_by_lane(ir.IRBuilder.add, ir.IRBuilder.fadd))
_define_operator(operator.sub, _lane_by_lane(ir.IRBuilder.sub))
maximum = _lane_by_lane("?max", _larger_float)
times = _lane_by_lane(ir.IRBuilder.mul)
minimum = _lane_by_lane("?min")
clamped_minus = _lane_by_lane("?sub.sat")


def _lane_reduction(name: str) -> Any:
    """Return an intrinsic that reduces a vector to one integer, with LLVM's reduction `name`."""

    @intrinsic
    def reduce(typing: Any, values: Any) -> Any:
        def emit(builder: Any, value: Any) -> Any:
            lane = values.call(builder, f"vector.reduce.{name}", value, result=values.llvm.element)
            return builder.sext(lane, _I64)

        return _emits(types.int64, (values,), emit)

    return reduce


largest, lane_sum = _lane_reduction("smax"), _lane_reduction("add")


@intrinsic
def best_before(typing: Any, values: Any) -> Any:
    count = values.llvm.count
    lowest = values.all(-(1 << (values.bits - 2)))

    def shifted(builder: Any, value: Any, by: int) -> Any:
        return _shuffle(builder, lowest, value, list(range(count - by, 2 * count - by)))

    def emit(builder: Any, value: Any) -> Any:
        # This is a parallel prefix maximum, in which each step looks twice as many lanes back.
        best = shifted(builder, value, 1)
        for step in range((count - 1).bit_length()):
            best = values.call(builder, "smax", best, shifted(builder, best, 1 << step))
        return best

    return _emits(values, (values,), emit)


@intrinsic
def not_negative(typing: Any, values: Any) -> Any:
    def emit(builder: Any, value: Any) -> Any:
        flags = builder.icmp_signed(">=", value, values.all(0))
        return builder.zext(builder.bitcast(flags, ir.IntType(values.llvm.count)), _I64)

    return _emits(types.int64, (values,), emit)


@intrinsic
def where_above(typing: Any, values: Any, thresholds: Any, chosen: Any) -> Any:
    def emit(builder: Any, value: Any, threshold: Any, kept: Any) -> Any:
        return builder.select(builder.icmp_signed(">", value, threshold), kept, values.all(0))

    return _emits(values, (values, values, values), emit)


@intrinsic
def where_set(typing: Any, bits: Any, chosen: Any, other: Any) -> Any:
    count = chosen.llvm.count

    def emit(builder: Any, word: Any, first: Any, second: Any) -> Any:
        flags = builder.trunc(word, ir.IntType(count))
        mask = builder.bitcast(flags, ir.VectorType(ir.IntType(1), count))
        return builder.select(mask, first, second)

    return _emits(chosen, (types.int64, chosen, chosen), emit)


def _mask_size() -> int:
    features = processor()[2].split(",")
    return 8 if "+avx512bw" in features and "-avx" not in features else VECTOR_BYTES


@intrinsic
def mask_bytes(typing: Any) -> Any:
    return _emits(types.int64, (), lambda builder: _I64(_mask_size()))


def _mask_address(builder: Any, vector: _Vector, data: Any) -> Any:
    kind = vector.llvm if _mask_size() == VECTOR_BYTES else ir.VectorType(_FALSE.type, VECTOR_BYTES)
    return builder.bitcast(builder.extract_value(data, _DATA), kind.as_pointer())


@intrinsic
def store_mask(typing: Any, array: Any, lanes: Any) -> Any:
    def emit(builder: Any, data: Any, mask: Any) -> None:
        if _mask_size() != VECTOR_BYTES:
            mask = builder.icmp_unsigned("!=", mask, lanes.all(0))
        builder.store(mask, _mask_address(builder, lanes, data), align=_mask_size())

    return _emits(types.void, (array, lanes), emit)


@intrinsic
def masked_maximum(typing: Any, best: Any, values: Any, array: Any) -> Any:
    def emit(builder: Any, old: Any, new: Any, data: Any) -> Any:
        mask = builder.load(_mask_address(builder, best, data), align=_mask_size())
        if _mask_size() == VECTOR_BYTES:
            return best.call(builder, "umax", old, builder.and_(new, mask))
        return builder.select(mask, best.call(builder, "umax", old, new), old)

    return _emits(best, (best, best, array), emit)
