"""The stated baseline: a plain compiled depth-first search with a memo, one deal at a time.

It stops at the first win, so it gives a verdict only, where the sweep also proves the fewest draws.
"""

import numba
import numpy as np

from tripeaks_cli.game.rules import Rules
from tripeaks_cli.solver.vectors import Array


def solvable(rules: Rules, decks: Array) -> list[bool]:
    covered_by, fits = np.array(rules.layout.covered_by), np.array(rules.fits)
    return [_search(covered_by, fits, (deck >> 2).astype(np.int64)) for deck in decks]


@numba.njit
def _search(covered_by: Array, fits: Array, ranks: Array) -> bool:
    size = len(covered_by)
    stack, seen = [((1 << size) - 1, size, ranks[size])], {-1}
    while stack:
        tableau, top, waste = stack.pop()
        if not tableau:
            return True
        # An integer is its own hash, so its bits are stirred, by steps that lose nothing.
        state = (tableau | top << 40 | waste << 48) * 0x2545F4914F6CDD1D
        state ^= state >> 32 & 0xFFFFFFFF
        if state in seen:
            continue
        seen.add(state)
        if top + 1 < len(ranks):
            stack.append((tableau, top + 1, ranks[top + 1]))
        for position in range(size):
            is_open = tableau >> position & 1 and not tableau & covered_by[position]
            if is_open and fits[waste, ranks[position]]:
                stack.append((tableau ^ 1 << position, top, ranks[position]))
    return False
