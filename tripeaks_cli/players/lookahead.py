"""The lookahead player, which tries sequences of moves with the known cards, and scores each one.

It is quick enough to play thousands of games. Advice uses it to play imagined deals, and the
stronger members of the crowd consult it. docs/internals/strategies.md describes it.
"""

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
    AnyRules,
    Turn,
    View,
    after_draw,
    after_take,
    takes_in,
    unknown_spots,
)
from tripeaks_cli.solver.interface import words

# --- Evaluation: the value of a move sequence is a weighted sum of features, in integers
#
# One set of weights serves every game. A game may leave any number of cards undealt, and those
# cards are unseen but never turn up. So the features do not count all the unseen cards. They count
# only the number that can be expected to turn up.


STUCK = -(1 << 40)  # the value of a position from which play cannot go on
_CLEARED = -STUCK  # the value of a sequence that wins
ONE = 256  # the fixed-point scale: a probability or other fraction is multiplied by this


class Feature(IntEnum):
    """The quantities that the evaluation adds up.

    A card is "to come" if it is covered or in the stock. A card "buries" the cards that it
    covers, directly or indirectly. In the comments below, "it" is the card for which the feature
    is counted.
    """

    # Counted for each card that the sequence takes:
    TAKE = 0  # 1 if the card is not a wild
    WILD = auto()  # 1 if the card is a wild
    BURIES = auto()  # the number of cards that it buries
    PEAK = auto()  # 1 if it buries no card
    FORERUNNER = auto()  # the number of cards to come that it could go on later
    RIVAL = auto()  # the number of cards to come that have its rank
    FOLLOWER = auto()  # the number of known tableau cards that go on it
    LUCKY_TURN = auto()  # the number of cards it opens, times its chance to go on a card to come
    # Counted for each known open card at the end of the sequence:
    OPEN = auto()  # always 1
    # Counted for each of those that was open before the sequence too:
    DUPLICATE = auto()  # 1 if an open card at a lower-numbered spot has the same rank
    LINKED = auto()  # 1 if another open card goes on it
    COVER = auto()  # the number of cards that it buries
    SCARCE = auto()  # 1 / (1 + the number of cards, open or to come, that it could go on)
    SCARCE_COVER = auto()  # SCARCE times COVER
    # Counted for each unknown open card at the end of the sequence:
    OPEN_UNKNOWN = auto()  # always 1
    GOES_ON = auto()  # the chance that it goes on the waste card
    # Counted once, at the end of the sequence:
    DRAW_ONE = auto()  # the chance that a draw leads to a take
    DRAW_TWO = auto()  # the chance that a draw leads to two takes


# `benchmarks/fit_lookahead.py` fitted these weights. Several features measure similar things, so a
# weight may have a surprising sign or size when it is read alone.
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
    Feature.DUPLICATE: -398,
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
    """The inputs to the evaluation that stay the same while one move is chosen."""

    weights: Array  # [feature]
    buries: Array  # [spot]: how many of the cards that must be cleared are buried by this one
    to_come: Array  # [rank]: the expected number of cards to come, scaled by ONE
    forerunners: Array  # [rank]: the sum of `to_come` over the ranks that this rank goes on
    card_chance: Array  # one element: 1 / the number of cards to come, scaled by ONE squared
    covered: Array  # one element: the known cards, other than wilds, that are not open yet

    @classmethod
    def of(cls, variant: Variant) -> "Evaluator":
        buried = [(cards & variant.must_go).bit_count() for cards in variant.layout.buries]
        return cls(
            weights=np.array([WEIGHTS[feature] for feature in Feature], np.int64),
            buries=np.array(buried, np.int64),
            to_come=np.zeros(RANK_CODES, np.int64),
            forerunners=np.zeros(RANK_CODES, np.int64),
            card_chance=np.zeros(1, np.int64),
            covered=np.zeros(1, np.int64),
        )


@inlined
def expect_cards(evaluator: Evaluator, rules: AnyRules, view: View, turn: Turn) -> None:
    """Fill in the evaluator's `to_come`, `forerunners`, `card_chance` and `covered`."""
    unknown = unknown_spots(view)
    unknown_places = popcount(unknown)
    unseen = 0
    for rank in range(RANK_CODES):
        evaluator.to_come[rank] = 0
        unseen += view.unseen[rank]
    cards = unknown_places + turn.stock_count
    for place in range(turn.stock_count):
        if view.stock[place] == UNKNOWN_RANK:
            unknown_places += 1
        else:
            evaluator.to_come[view.stock[place]] += ONE
    covered = turn.tableau & ~turn.open_cards & ~unknown
    evaluator.covered[0] = 0
    while covered:
        spot, covered = lowest(covered), without_lowest(covered)
        if view.ranks[spot] < WILD_RANK:
            evaluator.covered[0] |= 1 << spot
            evaluator.to_come[view.ranks[spot]] += ONE
            cards += 1
    # This is the chance that a given unseen card was dealt to one of the unknown places.
    turns_up = ONE * unknown_places // max(unseen, 1)
    for rank in range(CARD_RANKS):
        evaluator.to_come[rank] += turns_up * view.unseen[rank]
    evaluator.card_chance[0] = ONE * ONE // max(cards, 1)
    for rank in range(CARD_RANKS):
        evaluator.forerunners[rank] = _cards_to_come(evaluator, rules.goes_on[rank])


@inlined
def take_value(evaluator: Evaluator, view: View, before: Turn, spot: int, after: Turn) -> int:
    """Return the value of taking `spot`, scaled by ONE.

    A card is most worth taking if it will be hard to take later, and few tableau cards go on it.
    """
    weights = evaluator.weights
    rank = view.ranks[spot]
    buries = evaluator.buries[spot]
    # `counts` sums the features that are whole numbers, and `fractions` those scaled by ONE.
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
def end_value(evaluator: Evaluator, rules: AnyRules, view: View, turn: Turn) -> int:
    """Return the value of the position at the end of a sequence, scaled by ONE.

    The value depends mostly on how many of the cards to come would let an open card be taken.
    """
    weights, open_cards = evaluator.weights, turn.open_cards
    unknown = duplicates = linked = scarcity = scarce_cover = cover = 0
    open_ranks = ranks_for_one_take = ranks_for_two_takes = 0  # bit sets of ranks
    cards = open_cards
    while cards:
        spot = lowest(cards)
        cards = without_lowest(cards)
        rank = view.ranks[spot]
        if rank == UNKNOWN_RANK:
            unknown += 1
            continue
        links = view.fitting[rank] & open_cards & ~(1 << spot)
        ranks_for_one_take |= rules.goes_on[rank]
        ranks_for_two_takes |= rules.goes_on[rank] * (links != 0)  # avoids a branch
        if evaluator.covered[0] >> spot & 1:
            # The remaining features mostly count against a card. It must be cleared whether or not
            # this sequence opens it, so counting them would teach the player to leave it covered.
            continue
        duplicates += open_ranks >> rank & 1
        open_ranks |= 1 << rank
        scarce = ONE * ONE // (evaluator.forerunners[rank] + ONE * (1 + popcount(links)))
        linked += links != 0
        cover += evaluator.buries[spot]
        scarcity += scarce
        scarce_cover += scarce * evaluator.buries[spot]
    if not (turn.stock_count or unknown):
        return STUCK
    counts = weights[Feature.OPEN.value] * (popcount(open_cards) - unknown)
    counts += weights[Feature.OPEN_UNKNOWN.value] * unknown
    counts += weights[Feature.DUPLICATE.value] * duplicates + weights[Feature.LINKED.value] * linked
    counts += weights[Feature.COVER.value] * cover
    fractions = weights[Feature.SCARCE.value] * scarcity
    fractions += weights[Feature.SCARCE_COVER.value] * scarce_cover
    draws = weights[Feature.DRAW_ONE.value] * _cards_to_come(evaluator, ranks_for_one_take)
    draws += weights[Feature.DRAW_TWO.value] * _cards_to_come(evaluator, ranks_for_two_takes)
    draws += weights[Feature.GOES_ON.value] * unknown * evaluator.forerunners[turn.waste_rank]
    return int(ONE * counts + fractions + _chance(evaluator, draws))


@inlined
def chance_of_ranks(evaluator: Evaluator, ranks: int) -> int:
    """Return the probability, scaled by ONE, that the next card to come has one of `ranks`."""
    return _chance(evaluator, _cards_to_come(evaluator, ranks))


@inlined
def _cards_to_come(evaluator: Evaluator, ranks: int) -> int:
    """Return the expected number of cards to come whose rank is in `ranks`, scaled by ONE.

    `ranks` is a bit set.
    """
    count = 0
    for rank in range(RANK_CODES):
        # The mask is all ones or all zeros. Without a branch, this loop can be vectorised.
        count += evaluator.to_come[rank] & -(ranks >> rank & 1)
    return count


@inlined
def _chance(evaluator: Evaluator, cards: int) -> int:
    """Return the probability, scaled by ONE, that the next card to come is in a given group.

    `cards` is the number of cards in that group, also scaled by ONE.
    """
    return int(cards * evaluator.card_chance[0] // (ONE * ONE))


# --- The player
#
# The player tries every sequence of takes that uses only known cards. If the next stock card is
# known, a sequence may also draw that card and go on. The player evaluates each sequence, and makes
# the first move of the best one.
#
# A sequence never stops or draws while a take is possible, unless that take is a wild that covers
# nothing. In experiments, letting the player draw in place of other takes did not raise its win
# rate. It would also be risky: if the weights valued a draw above a take in some layout, the player
# would lose nearly every game on that layout.


# The most stock cards that one sequence may draw. A larger number did not raise the win rate,
# because the unknown cards that turn up in real play make a long sequence out of date.
_HORIZON = 1
_MOST_MOVES = 150  # the most moves that are searched for one choice; a backtrack counts as a move
_STEPS_PER_MOVE = 3  # advice counts its work in steps, and one searched move costs this many


class _SearchStack(NamedTuple):
    """The stack of the depth-first search in `best_sequence`. Each array is indexed by depth."""

    tableau: Array
    open_cards: Array
    waste_rank: Array
    stock_count: Array
    untried: Array  # the takes that have not been tried yet at this depth
    value: Array  # the value of the takes that led here


class LookaheadPlayer(NamedTuple):
    evaluator: Evaluator
    peaks: Bitboard
    stack: _SearchStack
    work: Array  # one element: the number of moves searched in all its plays

    @classmethod
    def of(cls, variant: Variant) -> "LookaheadPlayer":
        stack = np.zeros((len(_SearchStack._fields), MOST_PLIES), np.int64)
        peaks = int(words([variant.layout.peaks])[0])
        return cls(Evaluator.of(variant), peaks, _SearchStack(*stack), np.zeros(1, np.int64))

    def steps(self) -> int:
        """Return the work done in all plays so far, in the steps that advice counts."""
        return _STEPS_PER_MOVE * int(self.work[0])

    def begin(self, rng: Array, same_deal: bool) -> None:
        pass

    def choose(self, rules: AnyRules, view: View, start: Turn, takes: Bitboard, rng: Array) -> Move:
        has_choice = without_lowest(takes) or takes & keepable_wilds(self, view)
        if not has_choice:
            return int(lowest(takes))
        expect_cards(self.evaluator, rules, view, start)
        return best_sequence(self, rules, view, start, takes)[0]


@inlined
def keepable_wilds(player: LookaheadPlayer, view: View) -> Bitboard:
    """Return the wilds that cover no card, which the player may save for later.

    Only a wild goes on an unknown card, so `fitting[UNKNOWN_RANK]` holds exactly the known wilds.
    """
    return int(view.fitting[UNKNOWN_RANK] & player.peaks)


@inlined
def best_sequence(
    player: LookaheadPlayer, rules: AnyRules, view: View, start: Turn, takes: Bitboard
) -> tuple[Move, int]:
    """Return the first move of the best move sequence, and that sequence's value.

    The move is DRAW or one of `takes`. Call `expect_cards` first.
    """
    stack = player.stack
    horizon = max(start.stock_count - _HORIZON, 0)  # the stock count at which drawing stops
    may_keep = keepable_wilds(player, view)
    best, best_value = lowest(takes), 2 * STUCK
    turn, untried = start, takes
    first_move = DRAW
    depth = value = 0
    for _ in range(_MOST_MOVES):
        player.work[0] += 1
        if not depth and turn.stock_count == start.stock_count:
            first_move = lowest(untried) if untried else DRAW
        if untried:  # go one take deeper
            spot = lowest(untried)
            stack.tableau[depth] = turn.tableau
            stack.open_cards[depth] = turn.open_cards
            stack.stock_count[depth] = turn.stock_count
            stack.value[depth] = value
            stack.waste_rank[depth] = turn.waste_rank
            stack.untried[depth] = without_lowest(untried)
            depth += 1
            before, turn = turn, after_take(rules, turn, spot, view.ranks[spot])
            value += take_value(player.evaluator, view, before, spot, turn)
            if not turn.tableau:
                return first_move, _CLEARED
            untried = takes_in(rules, view, turn)
            continue
        # Every take from this turn has been tried. Draw if the next card is known, and otherwise
        # evaluate the sequence and backtrack.
        may_stop = not takes_in(rules, view, turn) & ~may_keep
        sees_next = turn.stock_count > horizon and view.stock[turn.stock_count - 1] != UNKNOWN_RANK
        if may_stop and sees_next:
            turn = after_draw(turn, view.stock[turn.stock_count - 1])
            untried = takes_in(rules, view, turn)
        else:
            if may_stop and (first_move != DRAW or start.stock_count):
                value += end_value(player.evaluator, rules, view, turn)
                if value > best_value:
                    best, best_value = first_move, value
            if not depth:
                break
            depth -= 1
            tableau, open_cards = stack.tableau[depth], stack.open_cards[depth]
            waste_rank, stock_count = stack.waste_rank[depth], stack.stock_count[depth]
            turn = Turn(tableau, open_cards, waste_rank, stock_count, depth)
            untried, value = stack.untried[depth], stack.value[depth]
    return int(best), best_value
