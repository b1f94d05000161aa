"""All that a player is given: the rules, what it has seen, and its own dice."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import RANK_CODES, UNKNOWN_RANK, WILD_RANK, rank_of
from tripeaks_cli.game.layout import Bitboard, bitboard
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.solver.bits import lowest, popcount, without_lowest
from tripeaks_cli.solver.compiling import inlined
from tripeaks_cli.solver.inputs import Table, words
from tripeaks_cli.solver.shuffle import GAMMA, mix
from tripeaks_cli.solver.vectors import Array

CARD_RANKS = WILD_RANK + 1  # the ranks that a real card can have


class Turn(NamedTuple):
    """How far a game has come."""

    tableau: Bitboard
    open_cards: Bitboard
    waste_rank: int
    stock_count: int

    @classmethod
    def of(cls, known: Observation) -> "Turn":
        position = known.position
        tableau, open_cards = words([position.tableau, bitboard(position.open_spots())]).tolist()
        return cls(tableau, open_cards, rank_of(position.waste), len(position.stock))


class View(NamedTuple):
    """The cards that a player knows. Each of the others has UNKNOWN_RANK."""

    ranks: Array  # [spot]
    stock: Array  # [cards that remain once it is drawn]: so the next card comes last
    fitting: Array  # [waste rank]: the bitboard of the known cards that go on it
    unseen: Array  # [rank]: how many are left for the unknown places, as anyone can count

    @classmethod
    def of(cls, known: Observation) -> "View":
        ranks = np.frombuffer(known.deal.tableau, np.uint8).astype(np.int64) >> 2
        stock = np.frombuffer(known.deal.stock[::-1], np.uint8).astype(np.int64) >> 2
        fits = _fits(known.variant)[:, ranks]
        fitting = fits @ words(1 << spot for spot in range(len(ranks)))
        unseen = [rank_of(card) for card in known.unseen().elements()]
        return cls(ranks, stock, fitting, np.bincount(unseen, minlength=RANK_CODES))

    def copy(self) -> "View":
        return View(*(array.copy() for array in self))


@lru_cache(maxsize=64)
def _fits(variant: Variant) -> Array:
    return np.array(variant.fits, np.int64)


@inlined
def copy_view(source: View, target: View) -> None:
    for spot in range(len(source.ranks)):
        target.ranks[spot] = source.ranks[spot]
    for place in range(len(source.stock)):
        target.stock[place] = source.stock[place]
    for rank in range(RANK_CODES):
        target.fitting[rank], target.unseen[rank] = source.fitting[rank], source.unseen[rank]


@inlined
def see(table: Table, view: View, spot: int, rank: int) -> None:
    """Learn the rank of an unknown tableau card."""
    view.ranks[spot] = rank
    view.unseen[rank] -= 1
    goes_on = table.goes_on[rank]
    for waste_rank in range(RANK_CODES):
        view.fitting[waste_rank] |= (goes_on >> waste_rank & 1) << spot


@inlined
def unsee(view: View, spot: int) -> None:
    """The reverse of `see`."""
    view.unseen[view.ranks[spot]] += 1
    view.ranks[spot] = UNKNOWN_RANK
    for waste_rank in range(RANK_CODES):
        view.fitting[waste_rank] &= ~(1 << spot)


@inlined
def count_to_come(view: View, stock_count: int, counts: Array) -> None:
    """For each rank, the cards that are unseen, or known to be in the stock."""
    for rank in range(RANK_CODES):
        counts[rank] = view.unseen[rank]
    for place in range(stock_count):
        if view.stock[place] != UNKNOWN_RANK:
            counts[view.stock[place]] += 1


@inlined
def unknown_spots(view: View) -> Bitboard:
    spots = 0
    for spot in range(len(view.ranks)):
        spots |= (view.ranks[spot] == UNKNOWN_RANK) << spot
    return spots


@inlined
def opened_by(table: Table, tableau: Bitboard, spot: int) -> Bitboard:
    """The cards that taking `spot` uncovers."""
    rest, beneath, opened = tableau & ~(1 << spot), table.covers[spot], 0
    while beneath:
        below = lowest(beneath)
        opened |= ((rest & table.covered_by[below]) == 0) << below
        beneath = without_lowest(beneath)
    return opened


@inlined
def after_take(table: Table, turn: Turn, spot: int, rank: int) -> Turn:
    open_cards = turn.open_cards ^ 1 << spot | opened_by(table, turn.tableau, spot)
    return Turn(turn.tableau ^ 1 << spot, open_cards, rank, turn.stock_count)


@inlined
def after_draw(turn: Turn, rank: int) -> Turn:
    return Turn(turn.tableau, turn.open_cards, rank, turn.stock_count - 1)


def new_dice() -> Array:
    """The state of a stream of random numbers."""
    return np.zeros(1, np.uint64)


@inlined
def seed_dice(dice: Array, seed: np.uint64, stream: np.uint64, play: int) -> None:
    dice[0] = mix(mix(mix(seed) + stream) + np.uint64(play))


@inlined
def roll(dice: Array, sides: int) -> int:
    """A random number from 0 to `sides - 1`."""
    dice[0] += GAMMA
    return np.int64(mix(dice[0]) >> np.uint64(32)) * sides >> 32  # type: ignore[return-value]


@inlined
def any_of(dice: Array, cards: Bitboard) -> int:
    """A random spot of a bitboard."""
    for _ in range(roll(dice, popcount(cards))):
        cards = without_lowest(cards)
    return lowest(cards)  # type: ignore[no-any-return]
