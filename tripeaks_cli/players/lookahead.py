"""A player that is quick enough to play thousands of games, and uses every card that it knows."""

from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import DRAW, RANK_CODES, UNKNOWN_RANK, WILD_RANK, Move
from tripeaks_cli.game.layout import Bitboard
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jit.bits import lowest, popcount, without_lowest
from tripeaks_cli.jit.kernel import inlined
from tripeaks_cli.jit.simd import Array
from tripeaks_cli.players.state import (
    CARD_RANKS,
    MOST_PLIES,
    Turn,
    View,
    after_draw,
    after_take,
    takes_in,
    unknown_spots,
)
from tripeaks_cli.solver.interface import RuleTable, words

# --- Evaluation: a line of play is worth a weighted sum of features, in whole numbers
#
# One set of weights serves every game. So no feature counts unseen cards, of which a game may leave
# any number undealt: it counts those that are expected to turn up.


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


# From `benchmarks/fit_lookahead.py`. Features overlap, so one weight alone may look odd.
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


class Evaluator(NamedTuple):
    """All that stays the same while one move is chosen."""

    weights: Array  # [feature]
    buries: Array  # [spot]: how many cards cannot be taken before it
    to_come: Array  # [rank]: how many are expected, in parts of ONE
    forerunners: Array  # [rank]: the same, of the cards that it goes on
    share: Array  # one number: the chance of any one card to come, in parts of ONE squared

    @classmethod
    def of(cls, variant: Variant) -> "Evaluator":
        weights = np.array([WEIGHTS[feature] for feature in Feature], np.int64)
        buried = [(cards & variant.must_go).bit_count() for cards in variant.layout.buries]
        to_come, forerunners = np.zeros((2, RANK_CODES), np.int64)
        return cls(weights, np.array(buried, np.int64), to_come, forerunners, np.zeros(1, np.int64))


@inlined
def expect_cards(evaluator: Evaluator, table: RuleTable, view: View, turn: Turn) -> None:
    unknown_places, unseen = popcount(unknown_spots(view)), 0
    for rank in range(RANK_CODES):
        evaluator.to_come[rank] = 0
        unseen += view.unseen[rank]
    cards = unknown_places + turn.stock_count
    for place in range(turn.stock_count):
        if view.stock[place] == UNKNOWN_RANK:
            unknown_places += 1
        else:
            evaluator.to_come[view.stock[place]] += ONE
    turns_up = ONE * unknown_places // max(unseen, 1)
    for rank in range(CARD_RANKS):
        evaluator.to_come[rank] += turns_up * view.unseen[rank]
    evaluator.share[0] = ONE * ONE // max(cards, 1)
    for rank in range(CARD_RANKS):
        evaluator.forerunners[rank] = _cards_to_come(evaluator, table.goes_on[rank])


@inlined
def take_value(evaluator: Evaluator, view: View, before: Turn, spot: int, after: Turn) -> int:
    """A card is best taken if it will be hard to take later, and is not needed as a link."""
    weights, rank, buries = evaluator.weights, view.ranks[spot], evaluator.buries[spot]
    counts = weights[Feature.BURIES.value] * buries + weights[Feature.PEAK.value] * (buries == 0)
    if rank == WILD_RANK:
        return int(ONE * (counts + weights[Feature.WILD.value]))
    counts += weights[Feature.TAKE.value]
    counts += weights[Feature.FOLLOWER.value] * popcount(view.fitting[rank] & after.tableau)
    opened = popcount(after.open_cards & ~before.open_cards)
    fractions = weights[Feature.FORERUNNER.value] * evaluator.forerunners[rank]
    fractions += weights[Feature.RIVAL.value] * evaluator.to_come[rank]
    fractions += (
        weights[Feature.LUCKY_TURN.value] * opened * _chance(evaluator, evaluator.forerunners[rank])
    )
    return int(ONE * counts + fractions)


@inlined
def end_value(evaluator: Evaluator, table: RuleTable, view: View, turn: Turn) -> int:
    """Of the position where a line ends, mostly by how well the cards to come serve it."""
    weights, open_cards = evaluator.weights, turn.open_cards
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
        scarce = ONE * ONE // (evaluator.forerunners[rank] + ONE * (1 + popcount(links)))
        linked, cover = linked + (links != 0), cover + evaluator.buries[spot]
        scarcity, scarce_cover = scarcity + scarce, scarce_cover + scarce * evaluator.buries[spot]
    if not (turn.stock_count or unknown):
        return STUCK
    counts = weights[Feature.OPEN.value] * (popcount(open_cards) - unknown)
    counts += weights[Feature.OPEN_UNKNOWN.value] * unknown
    counts += weights[Feature.TWIN.value] * twins + weights[Feature.LINKED.value] * linked
    counts += weights[Feature.COVER.value] * cover
    fractions = weights[Feature.SCARCE.value] * scarcity
    fractions += weights[Feature.SCARCE_COVER.value] * scarce_cover
    draws = weights[Feature.DRAW_ONE.value] * _cards_to_come(evaluator, start_one)
    draws += weights[Feature.DRAW_TWO.value] * _cards_to_come(evaluator, start_two)
    draws += weights[Feature.GOES_ON.value] * unknown * evaluator.forerunners[turn.waste_rank]
    return int(ONE * counts + fractions + _chance(evaluator, draws))


@inlined
def _cards_to_come(evaluator: Evaluator, ranks: int) -> int:
    count = 0
    for rank in range(RANK_CODES):
        count += evaluator.to_come[rank] & -(ranks >> rank & 1)
    return count


@inlined
def _chance(evaluator: Evaluator, cards: int) -> int:
    """That the next card to come is one of so many."""
    return int(cards * evaluator.share[0] // (ONE * ONE))


# --- The player
#
# It follows each line of play through the known cards, and through the next stock card if that is
# known. It weighs where each line ends, and makes the first move of the best.
#
# It passes over no take, but for a wild that covers nothing. To allow more won no more games, and
# weights that valued a draw above a take in some layout would lose nearly every game there.


_HORIZON = 1  # known draws in a line; more won no more games, as cards turn up on the way
_MOST_MOVES = 150  # weighed for one choice
_STEPS_A_MOVE = 3  # the work that each counts as


class _Forks(NamedTuple):
    """Where the line being followed could have gone another way, by its takes so far."""

    tableau: Array
    open_cards: Array
    waste_rank: Array
    stock_count: Array
    untried: Array
    value: Array


class LookaheadPlayer(NamedTuple):
    evaluator: Evaluator
    peaks: Bitboard
    forks: _Forks
    work: Array  # one number: the moves weighed in all its games

    @classmethod
    def of(cls, variant: Variant) -> "LookaheadPlayer":
        forks = np.zeros((len(_Forks._fields), MOST_PLIES), np.int64)
        peaks = int(words([variant.layout.peaks])[0])
        return cls(Evaluator.of(variant), peaks, _Forks(*forks), np.zeros(1, np.int64))

    def steps(self) -> int:
        return _STEPS_A_MOVE * int(self.work[0])

    def begin(self, dice: Array, same_deal: bool) -> None:
        pass

    def choose(
        self, table: RuleTable, view: View, start: Turn, takes: Bitboard, dice: Array
    ) -> Move:
        if not (without_lowest(takes) or takes & keepable(self, view)):
            return int(lowest(takes))
        expect_cards(self.evaluator, table, view, start)
        return best_line(self, table, view, start, takes)[0]


@inlined
def keepable(player: LookaheadPlayer, view: View) -> Bitboard:
    """The wilds that cover nothing. Only a wild goes on an unknown card."""
    return int(view.fitting[UNKNOWN_RANK] & player.peaks)


@inlined
def best_line(
    player: LookaheadPlayer, table: RuleTable, view: View, start: Turn, takes: Bitboard
) -> tuple[Move, int]:
    """Its first move, among `takes` or a draw, and its value. Call `expect_cards` first."""
    forks, horizon = player.forks, max(start.stock_count - _HORIZON, 0)
    may_keep = keepable(player, view)
    best, best_value = lowest(takes), 2 * STUCK
    turn, untried, first, depth, value = start, takes, DRAW, 0, 0
    for _ in range(_MOST_MOVES):
        player.work[0] += 1
        if not depth and turn.stock_count == start.stock_count:
            first = lowest(untried) if untried else DRAW
        if untried:
            spot = lowest(untried)
            forks.tableau[depth], forks.open_cards[depth] = turn.tableau, turn.open_cards
            forks.stock_count[depth], forks.value[depth] = turn.stock_count, value
            forks.waste_rank[depth] = turn.waste_rank
            forks.untried[depth] = without_lowest(untried)
            depth += 1
            before, turn = turn, after_take(table, turn, spot, view.ranks[spot])
            value += take_value(player.evaluator, view, before, spot, turn)
            if not turn.tableau:
                return first, -STUCK
            untried = takes_in(table, view, turn)
            continue
        may_stop = not takes_in(table, view, turn) & ~may_keep
        sees_next = turn.stock_count > horizon and view.stock[turn.stock_count - 1] != UNKNOWN_RANK
        if may_stop and sees_next:
            turn = after_draw(turn, view.stock[turn.stock_count - 1])
            untried = takes_in(table, view, turn)
        else:
            if may_stop and (first != DRAW or start.stock_count):
                value += end_value(player.evaluator, table, view, turn)
                if value > best_value:
                    best, best_value = first, value
            if not depth:
                break
            depth -= 1
            tableau, open_cards = forks.tableau[depth], forks.open_cards[depth]
            waste_rank, stock_count = forks.waste_rank[depth], forks.stock_count[depth]
            turn = Turn(tableau, open_cards, waste_rank, stock_count, depth)
            untried, value = forks.untried[depth], forks.value[depth]
    return int(best), best_value
