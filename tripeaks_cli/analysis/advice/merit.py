"""What the scout makes of a line of play: a weighted sum of features, in whole numbers."""

from typing import NamedTuple

import numpy as np

from tripeaks_cli.analysis.advice.weights import Feature, weights_for
from tripeaks_cli.analysis.players.view import Turn, View, count_to_come
from tripeaks_cli.game.cards import RANK_CODES, UNKNOWN_RANK, WILD_RANK
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.solver.bits import lowest, popcount, without_lowest
from tripeaks_cli.solver.compiling import inlined
from tripeaks_cli.solver.inputs import Table
from tripeaks_cli.solver.vectors import Array

STUCK = -(1 << 40)
ONE = 256  # a chance, or any other fraction, is counted in so many parts
_HALF_SHORT = 5  # a stock of this size is half way to being as short as can be
_SCARCITY = ONE // np.arange(1, 17)  # [ways to take a card]


class Scales(NamedTuple):
    """All that stays the same while one move is chosen."""

    fitted: Array  # [part of a Weight, feature]
    buries: Array  # [spot]: how many cards cannot be taken before it
    weights: Array  # [feature]: for this stage of the game
    to_come: Array  # [rank]: how many are unseen or in the stock
    forerunners: Array  # [rank]: the cards to come that it goes on
    share: Array  # one number: the chance of any one card to come, in parts of ONE squared

    @classmethod
    def of(cls, variant: Variant) -> "Scales":
        fitted = np.array(weights_for(variant), np.int64).T.copy()
        buries = np.array([cards.bit_count() for cards in variant.layout.buries], np.int64)
        lengths = (len(Feature), RANK_CODES, RANK_CODES, 1)
        return cls(fitted, buries, *(np.zeros(length, np.int64) for length in lengths))


@inlined
def stage_of(view: View, turn: Turn) -> tuple[int, int]:
    """How full the tableau is, and how short the stock: fractions that are near 0 in mid-game."""
    fullness = ONE * popcount(turn.tableau) // len(view.ranks) - ONE // 2
    return fullness, ONE * _HALF_SHORT // (_HALF_SHORT + turn.stock_count) - ONE // 3


@inlined
def set_scales(scales: Scales, table: Table, view: View, turn: Turn) -> None:
    fitted, (fullness, shortage) = scales.fitted, stage_of(view, turn)
    for feature in range(len(scales.weights)):
        change = fitted[1, feature] * fullness + fitted[2, feature] * shortage
        scales.weights[feature] = fitted[0, feature] + change // ONE
    count_to_come(view, turn.stock_count, scales.to_come)
    scales.share[0] = ONE * ONE // max(_cards_to_come(scales, -1), 1)
    for rank in range(WILD_RANK + 1):
        count, ranks = 0, table.goes_on[rank] & (1 << WILD_RANK) - 1
        while ranks:
            count += scales.to_come[lowest(ranks)]
            ranks = without_lowest(ranks)
        scales.forerunners[rank] = count


@inlined
def take_merit(scales: Scales, view: View, before: Turn, spot: int, after: Turn) -> int:
    """A card is best taken if it will be hard to take later, and is not needed as a link."""
    weights, rank, buries = scales.weights, view.ranks[spot], scales.buries[spot]
    merit = weights[Feature.BURIES.value] * buries + weights[Feature.PEAK.value] * (buries == 0)
    if rank == WILD_RANK:
        return int(ONE * merit)
    forerunners = scales.forerunners[rank]
    merit += weights[Feature.TAKE.value]
    merit += weights[Feature.FORERUNNER.value] * forerunners
    merit += weights[Feature.RIVAL.value] * scales.to_come[rank]
    merit += weights[Feature.FOLLOWER.value] * popcount(view.fitting[rank] & after.tableau)
    opened = popcount(after.open_cards & ~before.open_cards)
    lucky_turn = opened * forerunners * scales.share[0] // ONE
    return int(ONE * merit + weights[Feature.LUCKY_TURN.value] * lucky_turn)


@inlined
def draw_merit(scales: Scales) -> int:
    return int(ONE * scales.weights[Feature.KNOWN_DRAW.value])


@inlined
def end_merit(scales: Scales, table: Table, view: View, turn: Turn) -> int:
    """Of the position where a line ends, mostly by how well the cards to come serve it."""
    weights, open_cards = scales.weights, turn.open_cards
    unknown = twins = linked = scarcity = scarce_cover = cover = twin_scarcity = 0
    open_ranks = start_one = start_two = start_three = 0  # sets of ranks
    cards = open_cards
    while cards:
        spot = lowest(cards)
        cards = without_lowest(cards)
        rank = view.ranks[spot]
        if rank == UNKNOWN_RANK:
            unknown += 1
            continue
        others = open_cards ^ 1 << spot
        links = view.fitting[rank] & others
        second = lowest(links or cards or open_cards)
        goes_further = (links != 0) & (view.fitting[view.ranks[second]] & others != 0)
        start_one |= table.goes_on[rank]
        start_two |= table.goes_on[rank] * (links != 0)
        start_three |= table.goes_on[rank] * goes_further
        twin = open_ranks >> rank & 1
        open_ranks |= 1 << rank
        scarce = _SCARCITY[min(scales.forerunners[rank] + popcount(links), len(_SCARCITY) - 1)]
        twins, linked, cover = twins + twin, linked + (links != 0), cover + scales.buries[spot]
        scarcity, twin_scarcity = scarcity + scarce, twin_scarcity + scarce * twin
        scarce_cover += scarce * scales.buries[spot]
    if not (turn.stock_count or unknown):
        return STUCK

    counts = weights[Feature.OPEN.value] * (popcount(open_cards) - unknown)
    counts += weights[Feature.OPEN_UNKNOWN.value] * unknown
    counts += weights[Feature.ANY_UNKNOWN.value] * (unknown > 0)
    counts += weights[Feature.WANTED.value] * popcount(start_one)
    counts += weights[Feature.TWIN.value] * twins + weights[Feature.LINKED.value] * linked
    counts += weights[Feature.COVER.value] * cover
    counts += weights[Feature.DECLINED.value] * (view.fitting[turn.waste_rank] & open_cards != 0)
    fractions = weights[Feature.SCARCE.value] * scarcity
    fractions += weights[Feature.SCARCE_TWIN.value] * twin_scarcity
    fractions += weights[Feature.SCARCE_COVER.value] * scarce_cover
    draws = weights[Feature.DRAW_ONE.value] * _cards_to_come(scales, start_one)
    draws += weights[Feature.DRAW_TWO.value] * _cards_to_come(scales, start_two)
    draws += weights[Feature.DRAW_THREE.value] * _cards_to_come(scales, start_three)
    draws += weights[Feature.GOES_ON.value] * unknown * scales.forerunners[turn.waste_rank]
    return int(ONE * counts + fractions + draws * scales.share[0] // ONE)


@inlined
def _cards_to_come(scales: Scales, ranks: int) -> int:
    count = 0
    for rank in range(RANK_CODES):
        count += scales.to_come[rank] & -(ranks >> rank & 1)
    return count
