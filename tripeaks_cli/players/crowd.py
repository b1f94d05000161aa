"""A population of unlike players. Each game is played by another member of it.

A member gives each take a merit: partly from its own habits, and partly from the lookahead player's
judgement. The more skill it has, the less its habits count. This is a model, and its numbers were
not fitted to people's play.
"""

from enum import IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import DRAW, Move
from tripeaks_cli.game.layout import Bitboard, Layout
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jit.bits import lowest, mix, without_lowest
from tripeaks_cli.jit.kernel import inlined
from tripeaks_cli.jit.simd import Array
from tripeaks_cli.options import Strategy
from tripeaks_cli.players.lookahead import (
    ONE,
    STUCK,
    LookaheadPlayer,
    best_line,
    expect_cards,
    keepable,
)
from tripeaks_cli.players.simple import Run, cards_opened, longest_run
from tripeaks_cli.players.state import Turn, View, most_pressing, roll, turn_tells_all
from tripeaks_cli.solver.interface import RuleTable

_THIRD = 100
_SKILLS = 3 * _THIRD  # a member's skill is a whole number below this
_SKILLS_OF = {
    Strategy.CROWD: range(_SKILLS),
    Strategy.NOVICE: range(_THIRD),
    Strategy.SKILLED: range(_SKILLS - _THIRD, _SKILLS),
}
_JUDGES_FROM = _THIRD  # weaker members go by habit alone
_CAREFUL_FROM = 2 * _THIRD  # stronger ones overlook nothing
_BEGINNER_OVERLOOKS = 40  # takes in a thousand
_SIGHT_DOUBLES = 50  # with so much more skill; a beginner sees one or two takes of a chain
_LEAST_HABIT = 5  # what habits still count for at the highest skill
# The most that each habit can count for, in the units of the lookahead player's weights.
_A_LINK, _AN_OPENING, _A_BURIED_CARD, _A_SIDE, _WHIM = 2000, 3000, 1000, 5000, 5000
_MEMO_BITS = 12


class Trait(IntEnum):
    JUDGEMENT = 0  # the weight of the lookahead player's values
    HABIT = auto()  # the weight of all the habits
    SIGHT = auto()  # how far it follows a chain
    OVERLOOKS = auto()
    # What it likes in a take:
    LINKS = auto()
    OPENINGS = auto()
    BURIED_CARDS = auto()  # positive for clearing the front rows, and negative for digging
    SIDE = auto()  # negative for the first peaks, and positive for the last


class _Memo(NamedTuple):
    """The lookahead player's verdicts in this deal. Plays of one deal meet the same few positions.

    What a player has seen follows from the deal and the position, so this changes no move.
    """

    deal: Array  # one number, which counts the deals
    entries: Array  # [slot]: the tableau; the rest of the key; a move; and its value


class CrowdPlayer(NamedTuple):
    least_skill: int
    skills: int
    sides: Array  # [spot]: from 0 to ONE
    traits: Array  # of the member who is playing
    run: Run
    lookahead: LookaheadPlayer
    memo: _Memo

    @classmethod
    def of(cls, strategy: Strategy, variant: Variant) -> "CrowdPlayer":
        skills, traits = _SKILLS_OF[strategy], np.zeros(len(Trait), np.int64)
        sides, lookahead = _sides(variant.layout), LookaheadPlayer.of(variant)
        memo = _Memo(np.zeros(1, np.int64), np.zeros((1 << _MEMO_BITS, 4), np.int64))
        return cls(skills.start, len(skills), sides, traits, Run.blank(), lookahead, memo)

    def begin(self, dice: Array, same_deal: bool) -> None:
        self.memo.deal[0] += not same_deal
        traits, skill = self.traits, self.least_skill + roll(dice, self.skills)
        traits[Trait.JUDGEMENT.value] = max(skill - _JUDGES_FROM, 0)
        traits[Trait.HABIT.value] = (_SKILLS - skill) ** 2 // _SKILLS + _LEAST_HABIT
        traits[Trait.SIGHT.value] = 1 << skill // _SIGHT_DOUBLES + roll(dice, 2)
        carelessness = max(_CAREFUL_FROM - skill, 0)
        traits[Trait.OVERLOOKS.value] = _BEGINNER_OVERLOOKS * carelessness // _CAREFUL_FROM
        traits[Trait.LINKS.value] = roll(dice, _A_LINK)
        traits[Trait.OPENINGS.value] = roll(dice, _AN_OPENING)
        traits[Trait.BURIED_CARDS.value] = roll(dice, 2 * _A_BURIED_CARD + 1) - _A_BURIED_CARD
        traits[Trait.SIDE.value] = roll(dice, 2 * _A_SIDE + 1) - _A_SIDE

    def choose(
        self, table: RuleTable, view: View, turn: Turn, takes: Bitboard, dice: Array
    ) -> Move:
        judgement = self.traits[Trait.JUDGEMENT.value]
        if turn.stock_count:  # with nothing to draw, anyone looks again
            takes = _noticed(takes, self.traits[Trait.OVERLOOKS.value], dice)
        if not takes:
            return DRAW
        takes = most_pressing(table, takes)
        if not (without_lowest(takes) or (judgement and takes & keepable(self.lookahead, view))):
            return int(lowest(takes))
        best, best_merit = DRAW, -(1 << 62)
        while takes:
            spot = lowest(takes)
            takes = without_lowest(takes)
            move, value = _judged(self, table, view, turn, spot) if judgement else (spot, 0)
            liking = _liking(self, table, view, turn, spot) + roll(dice, ONE * _WHIM)
            merit = judgement * value + self.traits[Trait.HABIT.value] * liking
            if merit > best_merit:
                best, best_merit = move, merit
        return best


@lru_cache(maxsize=64)
def _sides(layout: Layout) -> Array:
    """By the order of the peaks, and not by x: how a game is drawn never changes its results."""
    piles = np.array([[pile >> spot & 1 for pile in layout.piles] for spot in range(layout.size)])
    last = max(len(layout.piles) - 1, 1)
    return np.asarray(ONE * piles @ np.arange(len(layout.piles)) // (last * piles.sum(axis=1)))


@inlined
def _noticed(takes: Bitboard, overlooks: int, dice: Array) -> Bitboard:
    rest = takes if overlooks else 0
    while rest:
        takes ^= (roll(dice, 1000) < overlooks) << lowest(rest)
        rest = without_lowest(rest)
    return takes


@inlined
def _judged(
    player: CrowdPlayer, table: RuleTable, view: View, turn: Turn, spot: int
) -> tuple[Move, int]:
    """The take, or a draw if it is a wild that is better kept; and its value."""
    rest = ((player.memo.deal[0] << 8 | turn.stock_count) << 8 | turn.waste_rank) << 8 | spot
    slot = mix(mix(np.uint64(turn.tableau)) + np.uint64(rest)) >> np.uint64(64 - _MEMO_BITS)
    entry = player.memo.entries[slot]
    if entry[0] != turn.tableau or entry[1] != rest or not turn_tells_all(table):
        expect_cards(player.lookahead.evaluator, table, view, turn)
        move, value = best_line(player.lookahead, table, view, turn, 1 << spot)
        entry[0], entry[1], entry[2] = turn.tableau, rest, move
        entry[3] = STUCK if value < STUCK // 2 else value  # one loss is as bad as another
    return int(entry[2]), int(entry[3])


@inlined
def _liking(player: CrowdPlayer, table: RuleTable, view: View, turn: Turn, spot: int) -> int:
    traits = player.traits
    links = longest_run(player.run, table, view, turn, spot, traits[Trait.SIGHT.value])
    counts = traits[Trait.LINKS.value] * links
    counts += traits[Trait.OPENINGS.value] * cards_opened(table, view, turn, spot)
    counts += traits[Trait.BURIED_CARDS.value] * player.lookahead.evaluator.buries[spot]
    return int(ONE * counts + traits[Trait.SIDE.value] * player.sides[spot])
