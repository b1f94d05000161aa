"""The baseline: a plain compiled depth-first search with a memo, one deal at a time.

It stops at the first win, so it gives only a verdict. The sweep also proves the fewest draws.
"""

import numba
import numpy as np

from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jit.intrinsics import lowest
from tripeaks_cli.jit.simd import Array
from tripeaks_cli.solver.interface import rule_arrays

_MEMO_BITS = 19  # This leaves room for every tableau of TriPeaks or Golf.
# A row of the memo holds the set of stock positions tried under each waste rank, and then its key.
_KEY = 13


def solvable(variant: Variant, decks: Array) -> list[bool]:
    tables = rule_arrays(variant)[:3]
    memo = np.zeros((1 << _MEMO_BITS, _KEY + 1), np.int64)
    return [_search(*tables, deck >> 2, memo, count) for count, deck in enumerate(decks, 1)]


@numba.njit
def _search(
    covered_by: Array, covers: Array, accepts: Array, ranks: Array, memo: Array, deal: int
) -> bool:
    size = len(covered_by)
    open_cards = 0
    for position in range(size):
        open_cards |= (covered_by[position] == 0) << position
    stack = [((1 << size) - 1, open_cards, size, ranks[size])]
    while stack:
        tableau, open_cards, top, waste = stack.pop()
        if not tableau:
            return True
        # Rows left by earlier deals count as empty, so the memo is never cleared.
        key, row = deal << 40 | tableau, tableau * 0x2545F4914F6CDD1D >> 40 & len(memo) - 1
        while memo[row, _KEY] != key and memo[row, _KEY] >> 40 == deal:
            row = row + 1 & len(memo) - 1
        if memo[row, _KEY] != key:
            memo[row, :_KEY], memo[row, _KEY] = 0, key
        if memo[row, waste] >> top & 1:
            continue
        memo[row, waste] |= 1 << top

        if top + 1 < len(ranks):
            stack.append((tableau, open_cards, top + 1, ranks[top + 1]))
        untried = open_cards
        while untried:
            position = lowest(untried)
            untried &= untried - 1
            if accepts[waste] >> ranks[position] & 1:
                rest, opened, beneath = tableau ^ 1 << position, 0, covers[position]
                while beneath:
                    opened |= (rest & covered_by[lowest(beneath)] == 0) << lowest(beneath)
                    beneath &= beneath - 1
                stack.append((rest, open_cards & rest | opened, top, ranks[position]))
    return False
