"""All that a player is given: the rules, what can be seen, and its own dice and scrap paper."""

from functools import cache
from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import DECK_SIZE, RANKS
from tripeaks_cli.game.rules import Rules
from tripeaks_cli.solver.bits import lowest, popcount
from tripeaks_cli.solver.compiling import inlined
from tripeaks_cli.solver.inputs import accepted_ranks
from tripeaks_cli.solver.shuffle import GAMMA, mix
from tripeaks_cli.solver.vectors import Array

RANK_COUNT = len(RANKS)
FACE_DOWN = -1


class Table(NamedTuple):
    """A layout and its rules, as arrays."""

    covered_by: Array
    covers: Array
    piles: Array
    accepts: Array
    face_up: int


@cache
def table_of(rules: Rules) -> Table:
    layout = rules.layout
    return Table(
        covered_by=np.array(layout.covered_by, np.int64),
        covers=np.array(layout.covers, np.int64),
        piles=np.array(layout.piles, np.int64),
        accepts=accepted_ranks(rules),
        face_up=layout.face_up,
    )


class Turn(NamedTuple):
    tableau: int
    open_cards: int
    waste_rank: int
    stock_count: int


class View(NamedTuple):
    ranks: Array  # [position]: its rank, or FACE_DOWN
    fitting: Array  # [waste rank]: the bitboard of the cards seen so far that go on it
    unseen: Array  # [rank]: how many have not been seen, as anyone can count
    dice: Array  # the state of the player's own random numbers
    scrap: Array  # rows for a player to work in

    @classmethod
    def blank(cls) -> "View":
        return cls(
            np.zeros(DECK_SIZE, np.int64),
            np.zeros(RANK_COUNT, np.int64),
            np.zeros(RANK_COUNT, np.int64),
            np.zeros(1, np.uint64),
            np.zeros((8, DECK_SIZE + 1), np.int64),
        )


@inlined
def roll(view: View, sides: int) -> int:
    """A random number from 0 to `sides - 1`."""
    view.dice[0] += GAMMA
    return np.int64(mix(view.dice[0]) >> np.uint64(32)) * sides >> 32  # type: ignore[return-value]


@inlined
def any_of(view: View, cards: int) -> int:
    """A random position of a bitboard."""
    for _ in range(roll(view, popcount(cards))):
        cards &= cards - 1
    return lowest(cards)  # type: ignore[no-any-return]


@inlined
def opened_by(table: Table, tableau: int, position: int) -> int:
    """The cards that taking `position` uncovers."""
    rest, beneath, opened = tableau & ~(1 << position), table.covers[position], 0
    while beneath:
        below = lowest(beneath)
        opened |= ((rest & table.covered_by[below]) == 0) << below
        beneath &= beneath - 1
    return opened


@inlined
def mark_fitting(table: Table, fitting: Array, position: int, rank: int) -> None:
    for waste_rank in range(RANK_COUNT):
        fitting[waste_rank] |= (table.accepts[waste_rank] >> rank & 1) << position
