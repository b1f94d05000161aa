"""Replay many lines of play from their text, for `verify`.

It shares no table and no code with the solvers, so that a fault in them cannot hide here. It knows
only the spelling that we write: `game/` has the last word on any line that it turns down.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tripeaks_cli.game.cards import CARD_BY_NAME, KING, NO_RANK, WILD_RANK
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jit.kernel import helper, inlined, kernel

TURNED_DOWN = -1
_SPACE, _DRAW, _AT, _ZERO = b" d@0"


class Replays(NamedTuple):
    cards_left: NDArray[np.int64]  # or TURNED_DOWN
    draws: NDArray[np.int64]


class _Rules(NamedTuple):
    covered_by: NDArray[np.uint64]  # [spot]
    card_by_letters: NDArray[np.int8]  # [rank letter, suit letter], or -1
    has_first_waste: bool
    wrap: bool
    queens_on_kings: bool


_CARD_BY_LETTERS = np.full((256, 256), -1, np.int8)
for _name, _card in CARD_BY_NAME.items():
    _CARD_BY_LETTERS[ord(_name[0]), ord(_name[1])] = _card


def replay(variant: Variant, deals: NDArray[np.uint8], lines: Sequence[str]) -> Replays:
    """Where each line ends, from the opening of its deal."""
    if deals.shape != (len(lines), variant.line_length):
        raise ValueError("each line needs its deal")
    # Each word is looked at three characters at a time, so the text goes on past its end.
    text = "\n".join([*lines, "\n\n"]).encode("ascii", "replace")
    starts = np.cumsum([0, *(len(line) + 1 for line in lines)], dtype=np.int64)
    covered_by = np.array(variant.layout.covered_by, np.uint64)
    switches = variant.has_first_waste, variant.wrap, variant.queens_on_kings
    found = Replays(*np.zeros((2, len(lines)), np.int64))
    rules = _Rules(covered_by, _CARD_BY_LETTERS, *switches)
    _replay(
        rules, np.array(deals, np.uint8, order="C"), np.frombuffer(text, np.uint8), starts, found
    )
    return found


@kernel
def _replay(rules: _Rules, deals: Any, text: Any, starts: Any, out: Replays) -> None:
    for row in range(len(deals)):
        ending = _replay_one(rules, deals[row], text, starts[row], starts[row + 1] - 1)
        out.cards_left[row], out.draws[row] = ending


@helper
def _replay_one(rules: _Rules, deal: Any, text: Any, at: int, end: int) -> tuple[int, int]:
    left = size = len(rules.covered_by)
    tableau = ~np.uint64(0) >> np.uint64(64 - size)
    waste = deal[size] // 4 if rules.has_first_waste else NO_RANK
    stock, draws = size + rules.has_first_waste, 0
    while at < end:
        if not left:
            return TURNED_DOWN, 0
        if text[at] == _DRAW:
            if stock + draws == len(deal):
                return TURNED_DOWN, 0
            waste, draws, at = deal[stock + draws] // 4, draws + 1, at + 1
        else:
            spot, at = _read_take(rules, deal, tableau, text, at)
            if spot < 0 or not _goes_on(rules, deal[spot] // 4, waste):
                return TURNED_DOWN, 0
            tableau ^= np.uint64(1) << np.uint64(spot)
            waste, left = deal[spot] // 4, left - 1
        if at < end and text[at] != _SPACE:
            return TURNED_DOWN, 0
        at += 1
    return left, draws


@inlined
def _read_take(rules: _Rules, deal: Any, tableau: Any, text: Any, at: int) -> tuple[int, int]:
    """The one open spot that the word at `at` names, or -1; and where the word ends."""
    card, named = rules.card_by_letters[text[at], text[at + 1]], -1
    at += 2
    if text[at] == _AT:
        at += 1
        first_digit, named = at, 0
        while at < first_digit + 2 and _ZERO <= text[at] <= _ZERO + 9:
            named, at = 10 * named + text[at] - _ZERO, at + 1
        if at == first_digit:
            return -1, at
    found = -1
    for spot in range(len(rules.covered_by)):
        if deal[spot] == card and (named < 0 or named == spot):
            is_there = tableau >> np.uint64(spot) & np.uint64(1)
            if is_there and not tableau & rules.covered_by[spot]:
                if found >= 0:
                    return -1, at
                found = spot
    return found, at


@inlined
def _goes_on(rules: _Rules, rank: int, waste: int) -> bool:
    if rank == WILD_RANK or waste in (WILD_RANK, NO_RANK):
        return True
    if waste == KING and not rules.queens_on_kings:
        return False
    apart = abs(np.int64(rank) - np.int64(waste))
    return apart == 1 or (rules.wrap and apart == KING)
