"""How the lookahead player values a line of play: a weighted sum of features, in whole numbers.

One set of weights serves every game. So no feature counts unseen cards, of which a game may leave
any number undealt: it counts those that are expected to turn up.
"""

from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np

from tripeaks_cli.analysis.players.view import CARD_RANKS, Turn, View, unknown_spots
from tripeaks_cli.game.cards import RANK_CODES, UNKNOWN_RANK, WILD_RANK
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.solver.bits import lowest, popcount, without_lowest
from tripeaks_cli.solver.compiling import inlined
from tripeaks_cli.solver.inputs import Table
from tripeaks_cli.solver.vectors import Array

STUCK = -(1 << 40)
ONE = 256  # a chance, or any other fraction, is counted in so many parts


class Feature(IntEnum):
    """A card is "to come" if it is face down or in the stock."""

    # For each take in a line:
    TAKE = 0
    WILD = auto()  # in place of TAKE
    BURIES = auto()  # each card that cannot be taken before it
    PEAK = auto()  # it buries none
    FORERUNNER = auto()  # each card to come that it could go on later
    RIVAL = auto()  # each card to come of its rank
    FOLLOWER = auto()  # each known card in the tableau that goes on it
    LUCKY_TURN = auto()  # for each card that it opens, the chance that an unseen one goes on it
    # For each known open card where the line ends:
    OPEN = auto()
    TWIN = auto()  # an earlier open card has its rank
    LINKED = auto()  # another open card goes on it
    COVER = auto()  # each card that it buries
    SCARCE = auto()  # 1 / (1 + the cards, open or to come, that could lead to it)
    SCARCE_COVER = auto()  # SCARCE times COVER
    # For each unknown open card there:
    OPEN_UNKNOWN = auto()
    GOES_ON = auto()  # the chance that it goes on the waste card
    # And once:
    DRAW_ONE = auto()  # the chance that a draw leads to a take
    DRAW_TWO = auto()  # to two takes


# From `benchmarks/fit_scout.py`. Features overlap, so one weight alone may look odd.
WEIGHTS = {
    Feature.TAKE: -155,
    Feature.WILD: -2197,
    Feature.BURIES: 137,
    Feature.PEAK: -48,
    Feature.FORERUNNER: -87,
    Feature.RIVAL: 65,
    Feature.FOLLOWER: -27,
    Feature.LUCKY_TURN: 69,
    Feature.OPEN: 311,
    Feature.TWIN: -398,
    Feature.LINKED: 257,
    Feature.COVER: -41,
    Feature.SCARCE: -3282,
    Feature.SCARCE_COVER: -1223,
    Feature.OPEN_UNKNOWN: 323,
    Feature.GOES_ON: 786,
    Feature.DRAW_ONE: 1721,
    Feature.DRAW_TWO: 318,
}


class Scales(NamedTuple):
    """All that stays the same while one move is chosen."""

    weights: Array  # [feature]
    buries: Array  # [spot]: how many cards cannot be taken before it
    to_come: Array  # [rank]: how many are expected, in parts of ONE
    forerunners: Array  # [rank]: the same, of the cards that it goes on
    share: Array  # one number: the chance of any one card to come, in parts of ONE squared

    @classmethod
    def of(cls, variant: Variant) -> "Scales":
        weights = np.array([WEIGHTS[feature] for feature in Feature], np.int64)
        buries = np.array([cards.bit_count() for cards in variant.layout.buries], np.int64)
        to_come, forerunners = np.zeros((2, RANK_CODES), np.int64)
        return cls(weights, buries, to_come, forerunners, np.zeros(1, np.int64))


@inlined
def set_scales(scales: Scales, table: Table, view: View, turn: Turn) -> None:
    unknown_places, unseen = popcount(unknown_spots(view)), 0
    for rank in range(RANK_CODES):
        scales.to_come[rank] = 0
        unseen += view.unseen[rank]
    cards = unknown_places + turn.stock_count
    for place in range(turn.stock_count):
        if view.stock[place] == UNKNOWN_RANK:
            unknown_places += 1
        else:
            scales.to_come[view.stock[place]] += ONE
    turns_up = ONE * unknown_places // max(unseen, 1)
    for rank in range(CARD_RANKS):
        scales.to_come[rank] += turns_up * view.unseen[rank]
    scales.share[0] = ONE * ONE // max(cards, 1)
    for rank in range(CARD_RANKS):
        scales.forerunners[rank] = _cards_to_come(scales, table.goes_on[rank])


@inlined
def take_merit(scales: Scales, view: View, before: Turn, spot: int, after: Turn) -> int:
    """A card is best taken if it will be hard to take later, and is not needed as a link."""
    weights, rank, buries = scales.weights, view.ranks[spot], scales.buries[spot]
    counts = weights[Feature.BURIES.value] * buries + weights[Feature.PEAK.value] * (buries == 0)
    if rank == WILD_RANK:
        return int(ONE * (counts + weights[Feature.WILD.value]))
    counts += weights[Feature.TAKE.value]
    counts += weights[Feature.FOLLOWER.value] * popcount(view.fitting[rank] & after.tableau)
    opened = popcount(after.open_cards & ~before.open_cards)
    fractions = weights[Feature.FORERUNNER.value] * scales.forerunners[rank]
    fractions += weights[Feature.RIVAL.value] * scales.to_come[rank]
    fractions += (
        weights[Feature.LUCKY_TURN.value] * opened * _chance(scales, scales.forerunners[rank])
    )
    return int(ONE * counts + fractions)


@inlined
def end_merit(scales: Scales, table: Table, view: View, turn: Turn) -> int:
    """Of the position where a line ends, mostly by how well the cards to come serve it."""
    weights, open_cards = scales.weights, turn.open_cards
    unknown = twins = linked = scarcity = scarce_cover = cover = 0
    open_ranks = start_one = start_two = 0  # sets of ranks
    cards = open_cards
    while cards:
        spot = lowest(cards)
        cards = without_lowest(cards)
        rank = view.ranks[spot]
        if rank == UNKNOWN_RANK:
            unknown += 1
            continue
        links = view.fitting[rank] & open_cards & ~(1 << spot)
        start_one |= table.goes_on[rank]
        start_two |= table.goes_on[rank] * (links != 0)
        twins += open_ranks >> rank & 1
        open_ranks |= 1 << rank
        scarce = ONE * ONE // (scales.forerunners[rank] + ONE * (1 + popcount(links)))
        linked, cover = linked + (links != 0), cover + scales.buries[spot]
        scarcity, scarce_cover = scarcity + scarce, scarce_cover + scarce * scales.buries[spot]
    if not (turn.stock_count or unknown):
        return STUCK
    counts = weights[Feature.OPEN.value] * (popcount(open_cards) - unknown)
    counts += weights[Feature.OPEN_UNKNOWN.value] * unknown
    counts += weights[Feature.TWIN.value] * twins + weights[Feature.LINKED.value] * linked
    counts += weights[Feature.COVER.value] * cover
    fractions = weights[Feature.SCARCE.value] * scarcity
    fractions += weights[Feature.SCARCE_COVER.value] * scarce_cover
    draws = weights[Feature.DRAW_ONE.value] * _cards_to_come(scales, start_one)
    draws += weights[Feature.DRAW_TWO.value] * _cards_to_come(scales, start_two)
    draws += weights[Feature.GOES_ON.value] * unknown * scales.forerunners[turn.waste_rank]
    return int(ONE * counts + fractions + _chance(scales, draws))


@inlined
def _cards_to_come(scales: Scales, ranks: int) -> int:
    count = 0
    for rank in range(RANK_CODES):
        count += scales.to_come[rank] & -(ranks >> rank & 1)
    return count


@inlined
def _chance(scales: Scales, cards: int) -> int:
    """That the next card to come is one of so many."""
    return int(cards * scales.share[0] // (ONE * ONE))
