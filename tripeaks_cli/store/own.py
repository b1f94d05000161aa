"""A user's own columns, such as `seed`, which travel with their rows.

Their values are plain Python objects, with None for an empty cell. A file that has one type for
each column needs the column's *kind*, which is int, float, bool, str or an Arrow type.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tripeaks_cli.store.columns import MAX_STORED_NUMBER
from tripeaks_cli.tables.cells import text_of

Kinds = Mapping[str, Any]  # the kind of each column, in the order of the columns

_LARGEST_EXACT_FLOAT = 2**53


def objects(values: Iterable[Any]) -> NDArray[Any]:
    """Return a one-dimensional array of any values, even if they are lists."""
    return np.fromiter(values, object)


def as_texts(values: Iterable[Any]) -> list[str | None]:
    return [None if value is None else text_of(value) for value in values]


def merged(parts: Iterable[Kinds]) -> Kinds:
    """Return the columns of several tables together. One whose kinds differ becomes text."""
    kinds: dict[str, Any] = {}
    for part in parts:
        for name, kind in part.items():
            kinds[name] = kind if kinds.get(name, kind) == kind else str
    return kinds


class _LongInteger:
    """A marker type for integers that fit in 64 bits, but that a float would round."""


def types_in(values: list[Any]) -> set[type]:
    """Return the types of the values. An integer that does not fit in 64 bits counts as text."""
    types = set(map(type, values)) - {type(None)}
    if int in types:
        largest = max(abs(value) for value in values if type(value) is int)
        if largest > MAX_STORED_NUMBER:
            types.add(str)
        elif largest > _LARGEST_EXACT_FLOAT:
            types.add(_LongInteger)
    return types


def kind_for(types: set[type]) -> type:
    """Return the kind of a column that can hold values of all these types without loss."""
    if types in ({int}, {int, _LongInteger}):
        return int
    if types in ({float}, {int, float}):  # JavaScript writes 12.0 as 12.
        return float
    return bool if types == {bool} else str
