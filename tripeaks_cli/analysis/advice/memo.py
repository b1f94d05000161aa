"""A memo of fixed size for chances. It holds whole keys, so it may forget, but never errs."""

from typing import NamedTuple

import numpy as np

from tripeaks_cli.solver.compiling import inlined
from tripeaks_cli.solver.shuffle import mix
from tripeaks_cli.solver.vectors import Array

FORGOTTEN = -1.0
_BUCKET = 4  # rows that a key may be in
_CARDS, _TURNED_UP, _TO_COME, _CHANCE = range(4)


class Key(NamedTuple):
    cards: int
    turned_up: int
    to_come: int  # above 0, and larger for a state that is dearer to work out again


def new_memo(rows: int) -> Array:
    """[bucket, row]: a key, then the bits of its chance."""
    return np.zeros((rows // _BUCKET + 1, _BUCKET, _CHANCE + 1), np.int64)


@inlined
def bucket_of(memo: Array, key: Key) -> int:
    hashed = np.uint64(0)
    for word in key:
        hashed = mix(hashed + np.uint64(word))
    return int(np.int64(hashed >> np.uint64(33)) * len(memo) >> 31)


@inlined
def recall(memo: Array, bucket: int, key: Key) -> float:
    for row in range(_BUCKET):
        held = memo[bucket, row]
        if Key(held[_CARDS], held[_TURNED_UP], held[_TO_COME]) == key:
            return float(np.int64(held[_CHANCE]).view(np.float64))
    return FORGOTTEN


@inlined
def remember(memo: Array, bucket: int, key: Key, chance: float) -> None:
    """In an empty row, or else in place of the cheapest state."""
    cheapest = 0
    for row in range(1, _BUCKET):
        if memo[bucket, row, _TO_COME] < memo[bucket, cheapest, _TO_COME]:
            cheapest = row
    held = memo[bucket, cheapest]
    held[_CARDS], held[_TURNED_UP], held[_TO_COME] = key
    held[_CHANCE] = np.float64(chance).view(np.int64)
