"""A memo of fixed size for chances. It holds whole keys, so it may forget, but never errs."""

from typing import NamedTuple

import numpy as np

from tripeaks_cli.solver.compiling import inlined
from tripeaks_cli.solver.shuffle import mix
from tripeaks_cli.solver.vectors import Array, vector_array

_BUCKET = 4  # rows that a key may be in
_CARDS, _TURNED_UP, _TO_COME, _CHANCE = range(4)


class Key(NamedTuple):
    cards: int
    turned_up: int
    to_come: int  # above 0, and larger for a state that is dearer to work out again


def new_memo(rows: int) -> Array:
    """[bucket, row]: a key, then the bits of its chance, negated if that is only a ceiling."""
    cache_lines = (rows // _BUCKET + 1) * _BUCKET // 2
    return vector_array(cache_lines, np.int64).reshape(-1, _BUCKET, _CHANCE + 1)


@inlined
def bucket_of(memo: Array, key: Key) -> int:
    hashed = np.uint64(0)
    for word in key:
        hashed = mix(hashed + np.uint64(word))
    return int(np.int64(hashed >> np.uint64(33)) * len(memo) >> 31)


@inlined
def recall(memo: Array, bucket: int, key: Key) -> tuple[float, bool]:
    """A ceiling on the chance, and whether it is the chance itself."""
    for row in range(_BUCKET):
        if _key_in(memo, bucket, row) == key:
            chance = float(np.int64(memo[bucket, row, _CHANCE]).view(np.float64))
            return abs(chance), chance >= 0
        if not memo[bucket, row, _TO_COME]:  # rows fill in order
            break
    return 1.0, False


@inlined
def remember(memo: Array, bucket: int, key: Key, chance: float, is_exact: bool) -> None:
    """In the key's own row, an empty one, or else in place of the cheapest state."""
    cheapest = 0
    for row in range(_BUCKET):
        if _key_in(memo, bucket, row) == key:
            cheapest = row
            break
        if memo[bucket, row, _TO_COME] < memo[bucket, cheapest, _TO_COME]:
            cheapest = row
    held = memo[bucket, cheapest]
    held[_CARDS], held[_TURNED_UP], held[_TO_COME] = key
    held[_CHANCE] = np.float64(chance if is_exact else -chance).view(np.int64)


@inlined
def _key_in(memo: Array, bucket: int, row: int) -> Key:
    held = memo[bucket, row]
    return Key(held[_CARDS], held[_TURNED_UP], held[_TO_COME])
