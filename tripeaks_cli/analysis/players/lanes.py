"""Vector steps for plans, which LLVM does not find in plain loops."""

from typing import Any

from llvmlite import ir
from numba import types

from tripeaks_cli.solver.compiling import intrinsic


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
