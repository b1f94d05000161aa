"""How much work a position's exact chances may take. It depends on the position alone."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import UNKNOWN, rank_of
from tripeaks_cli.game.layout import Layout, Spot, spots_in
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.game.tableaux import count_tableaux

_FEW = 10  # an endgame has at most so many cards in the tableau, unknown, and unseen
_ENDGAME_STATES = 1_000_000_000
_STATES = 400_000
_WORTH_A_TRY = 4 * _STATES  # the largest rough size
# With most of the stock known, sure wins cut the work short, and an estimate is at its weakest.
_STATES_IF_MOSTLY_KNOWN = 1_500_000
_STATES_IF_SMALL = 600_000  # an endgame, but that cards never dealt may also turn up
_MOST_ROWS = 2**23  # 270 MB


class Allowance(NamedTuple):
    states: int
    memo_rows: int


def allowance_for(known: Observation) -> Allowance | None:
    """None where a try would be wasted."""
    size, stock = _rough_size(known), known.deal.stock
    known_draws = len(stock) - stock.count(UNKNOWN)
    if _is_small(known) and known.unseen().total() <= _FEW:
        states = _ENDGAME_STATES
    elif known.unknown_count <= _FEW and 2 * known_draws >= len(stock):
        states = _STATES_IF_MOSTLY_KNOWN
    elif _is_small(known):
        states = _STATES_IF_SMALL
    elif size <= _WORTH_A_TRY:
        states = _STATES
    else:
        return None
    return Allowance(states, min(4 * size * (1 + known_draws), 2 * states, _MOST_ROWS))


def _is_small(known: Observation) -> bool:
    return max(known.position.cards_left, known.unknown_count) <= _FEW


def _rough_size(known: Observation) -> int:
    """Usually within ten times of the states that it takes, either way."""
    # [k]: the ways to pick the ranks of k unseen cards, in no order
    hands = np.ones(1)
    for copies in Counter(map(rank_of, known.unseen().elements())).values():
        hands = np.convolve(hands, np.ones(copies + 1))[: known.unknown_count + 1]
    tableaux = count_tableaux(_what_is_left(known), _WORTH_A_TRY)
    return tableaux * int(hands.sum()) * (1 + 3 * known.deal.tableau.count(UNKNOWN))


def _what_is_left(known: Observation) -> Layout:
    layout, held = known.variant.layout, known.position.tableau
    spots = list(spots_in(held))
    above = (spots_in(layout.covered_by[spot] & held) for spot in spots)
    return Layout(tuple(Spot(0, 0, tuple(map(spots.index, others))) for others in above))
