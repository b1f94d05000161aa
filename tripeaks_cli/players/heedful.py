"""The crowd in a game with goals or fuses. Its members heed those cards.

A member has the same traits as in `crowd.py`. A card is *needed* if a win must clear it, and is
otherwise *spare*. Every member goes through these steps:

1. If a take wins at once, make it.
2. Set aside every move that lets a fuse run out, unless all moves do. A member overlooks a take
   only if it can safely draw instead.
3. If a card with a fuse can be taken, take it. The strongest third skip this step, as they may see
   a better chain that takes the card later.
4. Otherwise choose by merit, with an extra liking for needed cards that grows with skill.

The lookahead player never stops a chain early, and values every card alike. So here a take's value
comes from a search of its own, in which a chain may stop after any take. A member draws if stopping
at once is worth more than its chosen take. The weaker the member, the larger that difference must
be, and the weakest third never draw by choice.
"""

from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import DRAW, UNKNOWN_RANK, Move
from tripeaks_cli.game.layout import Bitboard
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jit.bits import lowest, popcount, without_lowest
from tripeaks_cli.jit.kernel import helper, inlined
from tripeaks_cli.jit.simd import Array
from tripeaks_cli.options import Strategy
from tripeaks_cli.players.crowd import CrowdPlayer, Trait, liking_for, noticed
from tripeaks_cli.players.lookahead import (
    ONE,
    STUCK,
    chance_of_ranks,
    end_value,
    expect_cards,
    keepable_wilds,
    take_value,
)
from tripeaks_cli.players.state import (
    MOST_PLIES,
    Turn,
    View,
    after_take,
    begin,
    takes_in,
    unknown_spots,
)
from tripeaks_cli.players.stepped import SteppedRules, turn_of
from tripeaks_cli.solver.step import apply, cards_left, fuses_burnt_by_draws, open_fuses

_MOST_MOVES = 100  # the most moves that are searched for one take; a backtrack counts as a move

_WEIGHS_FUSES_FROM = 100  # with less judgement, a member takes any card with a fuse at once
_USUAL_CHANCE = 55  # a typical chance, scaled by ONE, that one move leads to a given card

# These habits are in the units of those in `crowd.py`.
_FOR_NEEDED = 2000  # a beginner's liking for a needed card
_FOR_NEEDED_PER_SKILL = 30  # how much that liking grows with each point of skill
_AGAINST_DRAWING = 1000  # the dislike of a draw when a take is possible


class Feature(IntEnum):
    """The quantities that are added to the lookahead player's value for a chain."""

    # Counted for each card that the chain takes:
    NEEDED_TAKE = 0  # 1 if the card is needed, unless it is a wild that can be kept
    # Counted once, at the end of the chain:
    PASSED_UP = auto()  # 1 if such a card could be taken next
    STOCK = auto()  # the number of stock cards, to which special cards can add
    OPEN_SPARE = auto()  # the number of open spare cards
    WAY_IN = auto()  # the chance that a draw leads to a needed card, in one take or two
    # Counted at the end of the chain, for each fuse that is open or needed:
    MOVE_FUSE = auto()  # its risk (see `_fuse_risk`), if every move burns it
    TAKE_FUSE = auto()  # its risk, if only takes burn it


# These weights are in the units of the lookahead player's.
WEIGHTS = {
    Feature.NEEDED_TAKE: 600,
    Feature.PASSED_UP: -2200,
    Feature.STOCK: 1500,
    Feature.OPEN_SPARE: 300,
    Feature.WAY_IN: 1200,
    Feature.MOVE_FUSE: -18_000,
    Feature.TAKE_FUSE: -8000,
}


class HeedfulPlayer(NamedTuple):
    member: CrowdPlayer
    weights: Array  # [feature]
    # The stack of the search in `_best_chain`, apart from the states, which `SteppedRules` holds.
    untried: Array  # [ply]: the takes that have not been tried yet
    values: Array  # [ply]: the value of the takes that led here

    @classmethod
    def of(cls, strategy: Strategy, variant: Variant) -> "HeedfulPlayer":
        weights = np.array([WEIGHTS[feature] for feature in Feature], np.int64)
        untried, values = np.zeros((2, MOST_PLIES + 1), np.int64)
        return cls(CrowdPlayer.of(strategy, variant), weights, untried, values)

    def begin(self, rng: Array, same_deal: bool) -> None:
        begin(self.member, rng, same_deal)

    def choose(
        self, rules: SteppedRules, view: View, turn: Turn, takes: Bitboard, rng: Array
    ) -> Move:
        winning, safe = _winning_and_safe(rules, takes)
        if winning:
            return int(lowest(winning))
        may_draw = turn.stock_count > 0 and _is_safe_to_draw(rules)
        if may_draw:  # nobody overlooks a take when there is no other safe move
            takes = noticed(safe, self.member.traits[Trait.OVERLOOKS.value], rng)
        elif safe:
            takes = safe
        if not takes:
            return DRAW
        return _best_move(self, rules, view, turn, takes, may_draw, rng)


@inlined
def _winning_and_safe(rules: SteppedRules, takes: Bitboard) -> tuple[Bitboard, Bitboard]:
    """Return those of `takes` that win at once, and those that let no fuse run out."""
    game, after = rules.game[0], rules.states[1]
    winning = safe = 0
    while takes:
        spot, takes = lowest(takes), without_lowest(takes)
        rules.states[1] = rules.states[0]
        apply(game, after, spot)
        winning |= (cards_left(game, after) == 0) << spot
        safe |= (after.burnt_out == 0) << spot
    return winning, safe


@inlined
def _is_safe_to_draw(rules: SteppedRules) -> bool:
    rules.states[1] = rules.states[0]
    apply(rules.game[0], rules.states[1], DRAW)
    return bool(rules.states[1].burnt_out == 0)


@inlined
def _best_move(
    player: HeedfulPlayer,
    rules: SteppedRules,
    view: View,
    turn: Turn,
    takes: Bitboard,
    may_draw: bool,
    rng: Array,
) -> Move:
    """Return the take with the highest merit, or DRAW if the member judges that much better."""
    game, member = rules.game[0], player.member
    judgement = member.traits[Trait.JUDGEMENT.value]
    habit = member.traits[Trait.HABIT.value]
    for_needed = _FOR_NEEDED + _FOR_NEEDED_PER_SKILL * member.traits[Trait.SKILL.value]
    fuses = open_fuses(game, rules.states[0])
    if takes & fuses and judgement < _WEIGHS_FUSES_FROM:
        takes, may_draw = takes & fuses, False
    if judgement:
        expect_cards(member.lookahead.evaluator, rules, view, turn)
    best, best_value, best_merit = DRAW, 0, -(1 << 62)
    while takes:
        spot, takes = lowest(takes), without_lowest(takes)
        value = _best_chain(player, rules, view, spot) if judgement else 0
        liking = liking_for(member, rules, view, turn, spot, rng)
        liking += ONE * for_needed * (game.must_go >> spot & 1)
        merit = judgement * value + habit * liking
        if merit > best_merit:
            best, best_value, best_merit = spot, value, merit
    if may_draw and judgement:
        gain = _stopping_value(player, rules, view, turn) - best_value
        if judgement * gain > habit * ONE * _AGAINST_DRAWING:
            return DRAW
    return best


@inlined
def _best_chain(player: HeedfulPlayer, rules: SteppedRules, view: View, first: int) -> int:
    """Return the value of the best chain of known cards that starts at the spot `first`.

    A chain may stop after any take. The value is scaled by ONE.
    """
    game, untried, values = rules.game[0], player.untried, player.values
    best = 2 * STUCK
    ply = 0
    untried[0], values[0] = 1 << first, 0
    for _ in range(_MOST_MOVES):
        if not untried[ply]:  # backtrack
            if not ply:
                break
            ply -= 1
            continue
        spot = lowest(untried[ply])
        untried[ply] = without_lowest(untried[ply])
        before = turn_of(game, rules.states[ply], ply)
        after = after_take(rules, before, spot, view.ranks[spot])
        if not after.tableau:
            return -STUCK  # this chain wins
        if not rules.states[ply + 1].burnt_out:
            values[ply + 1] = values[ply] + _take_value(player, rules, view, before, spot, after)
            ply += 1
            untried[ply] = takes_in(rules, view, after)
            best = max(best, values[ply] + _stopping_value(player, rules, view, after))
    return best


@inlined
def _take_value(
    player: HeedfulPlayer, rules: SteppedRules, view: View, before: Turn, spot: int, after: Turn
) -> int:
    """Return the value of taking `spot`, scaled by ONE. Taking a spare card is worth nothing."""
    lookahead = player.member.lookahead
    if not rules.game[0].must_go >> spot & 1:
        return 0
    value = take_value(lookahead.evaluator, view, before, spot, after)
    if not keepable_wilds(lookahead, view) >> spot & 1:
        value += ONE * player.weights[Feature.NEEDED_TAKE.value]
    return int(value)


@helper
def _stopping_value(player: HeedfulPlayer, rules: SteppedRules, view: View, turn: Turn) -> int:
    """Return the value of ending a chain at this turn, scaled by ONE."""
    game, state, weights = rules.game[0], rules.states[turn.ply], player.weights
    evaluator = player.member.lookahead.evaluator
    needed = turn.open_cards & game.must_go
    known_open = turn.open_cards & ~unknown_spots(view)
    # The lookahead player would count each known spare card as one that is still to be cleared.
    counted = turn.open_cards & ~(known_open & ~needed)
    reduced = Turn(turn.tableau, counted, turn.waste_rank, turn.stock_count, turn.ply)
    value = end_value(evaluator, rules, view, reduced)
    if takes_in(rules, view, turn) & needed & ~keepable_wilds(player.member.lookahead, view):
        value += ONE * weights[Feature.PASSED_UP.value]
    value += ONE * weights[Feature.STOCK.value] * turn.stock_count
    value += ONE * weights[Feature.OPEN_SPARE.value] * popcount(turn.open_cards & ~needed)
    value += weights[Feature.WAY_IN.value] * _chance_to_reach(player, rules, view, turn, needed)
    cards = state.tableau & (game.must_go | state.open_cards)
    while cards:
        spot, cards = lowest(cards), without_lowest(cards)
        if game.fuse_counts[spot]:
            by_draws = fuses_burnt_by_draws(game) >> spot & 1
            if by_draws and state.fuses[spot] == 1 and known_open >> spot & 1:
                return STUCK  # the next move must take this card, so stopping here loses
            feature = Feature.MOVE_FUSE.value if by_draws else Feature.TAKE_FUSE.value
            value += weights[feature] * _fuse_risk(player, rules, view, turn, spot)
    return int(value)


@inlined
def _fuse_risk(
    player: HeedfulPlayer, rules: SteppedRules, view: View, turn: Turn, spot: int
) -> int:
    """Return a rough chance, scaled by ONE, that the fuse at `spot` burns down to its last move."""
    chance = _USUAL_CHANCE
    if turn.open_cards >> spot & 1 and view.ranks[spot] != UNKNOWN_RANK:
        # The open cards will change, so their chance to lead to the fuse counts only by half.
        chance = (chance + _chance_to_reach(player, rules, view, turn, 1 << spot)) // 2
    risk = ONE
    for _ in range(rules.states[turn.ply].fuses[spot] - 1):
        risk = risk * (ONE - chance) // ONE
    return risk


@inlined
def _chance_to_reach(
    player: HeedfulPlayer, rules: SteppedRules, view: View, turn: Turn, targets: Bitboard
) -> int:
    """Return the chance, scaled by ONE, that a draw lets one of the open `targets` be taken.

    The target may be taken at once, or after one other open card.
    """
    ranks = 0  # a bit set
    cards = turn.open_cards
    while cards:
        spot, cards = lowest(cards), without_lowest(cards)
        rank = view.ranks[spot]
        if rank != UNKNOWN_RANK and (view.fitting[rank] | 1 << spot) & targets:
            ranks |= rules.goes_on[rank]
    return chance_of_ranks(player.member.lookahead.evaluator, ranks)
