"""A state of the search: a tableau, and how soon a card of each rank could be taken from it.

A state is a row of four words, and stands for every line found that leaves its tableau:

    TABLEAU   OPEN      READY, READY + 1
    bitboard  bitboard  a byte for each rank: the fewest draws with which it can go next, or NEVER
"""

import numpy as np

from tripeaks_cli.solver.compiling import inlined
from tripeaks_cli.solver.vectors import Array

TABLEAU, OPEN, READY = 0, 1, 2
STATE_WORDS = 4
NEVER = 127  # more than any stock, and it leaves the top bit of its byte free

_EACH_BYTE = 0x0101010101010101
_LOW_BITS = NEVER * _EACH_BYTE


@inlined
def byte_of(ready: Array, rank: int) -> int:
    word: int = ready[rank >> 3]
    return word >> 8 * (rank & 7) & NEVER


@inlined
def ready_for(states: Array, state: int, rank: int) -> int:
    word: int = states[np.uint64(state), np.uint64(READY + (rank >> 3))]
    return word >> 8 * (rank & 7) & NEVER


@inlined
def least_bytes(first: int, second: int) -> int:
    """The lesser of each pair of bytes, all of which are under 128."""
    # The top bit of a byte is set where first + (127 - second) carries: where first is greater.
    # Unsigned, as LLVM may assume that a signed sum never reaches bit 63.
    carries = np.int64(np.uint64(first) + np.uint64(second ^ _LOW_BITS))
    greater = (carries >> 7 & _EACH_BYTE) * NEVER
    return first ^ ((first ^ second) & greater)  # type: ignore[return-value]
