"""The crowd: a population of players who differ in skill and habits.

Each play is made by a new random member. A member gives each take a merit, partly from its own
habits and partly from the lookahead player's value for the take. The more skill it has, the less
its habits count. This is a model, and its numbers were not fitted to people's play.

In a game with goals or fuses, `heedful.py` chooses the members' moves.
docs/internals/strategies.md describes the model.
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
    best_sequence,
    expect_cards,
    keepable_wilds,
)
from tripeaks_cli.players.simple import ChainStack, cards_opened, longest_chain
from tripeaks_cli.players.state import AnyRules, Turn, View, random_below, turn_identifies_position

_THIRD = 100  # the number of skill values in each third of the crowd
_SKILLS = 3 * _THIRD  # a member's skill is an integer below this
_SKILLS_OF = {
    Strategy.CROWD: range(_SKILLS),
    Strategy.NOVICE: range(_THIRD),
    Strategy.SKILLED: range(_SKILLS - _THIRD, _SKILLS),
}
_JUDGES_FROM = _THIRD  # members with less skill choose by habit alone
_CAREFUL_FROM = 2 * _THIRD  # members with at least this skill overlook no take
_BEGINNER_OVERLOOKS = 40  # the takes per thousand that the weakest member overlooks
# A beginner sees one or two takes of a chain. That doubles whenever skill rises by this amount.
_SIGHT_DOUBLES_EVERY = 50
_LEAST_HABIT = 5  # the weight that habits keep at the highest skill

# The limit on the strength of each habit, in the units of the lookahead player's weights.
_MOST_PER_LINK = 2000
_MOST_PER_OPENING = 3000
_MOST_PER_BURIED_CARD = 1000
_MOST_FOR_SIDE = 5000
_MOST_NOISE = 5000  # the limit on the random amount that is added to the liking for each take

_MEMO_BITS = 12  # the memo has 2**12 slots
_TABLEAU, _REST_OF_KEY, _MOVE, _VALUE = range(4)  # the columns of a memo entry


class Trait(IntEnum):
    """The indices of a member's traits in `CrowdPlayer.traits`."""

    SKILL = 0
    JUDGEMENT = auto()  # the weight of the lookahead player's values
    HABIT = auto()  # the weight of all the habits together
    SIGHT = auto()  # the most takes of a chain that the member sees ahead
    OVERLOOKS = auto()  # the takes per thousand that the member overlooks
    # The habits, which say how much the member likes a take for:
    LINKS = auto()  # each take in the chain that it begins
    OPENINGS = auto()  # each card that it opens
    BURIED_CARDS = auto()  # each card beneath it; a negative weight makes a member dig for peaks
    SIDE = auto()  # how far right it lies; a negative weight makes a member prefer the left


class _Memo(NamedTuple):
    """A hash table of the lookahead player's answers in the current deal.

    The plays of one deal keep meeting the same few positions. The deal and the position determine
    which cards a player has seen, so reusing an answer changes no move.
    """

    deal_count: Array  # one element; it is part of the key, so earlier deals' entries never match
    entries: Array  # [slot, column]


class CrowdPlayer(NamedTuple):
    least_skill: int
    skill_count: int
    sides: Array  # [spot]: from 0 at the first peak to ONE at the last
    traits: Array  # [trait]: those of the member who is playing
    stack: ChainStack
    lookahead: LookaheadPlayer
    memo: _Memo

    @classmethod
    def of(cls, strategy: Strategy, variant: Variant) -> "CrowdPlayer":
        skills = _SKILLS_OF[strategy]
        memo_entries = np.zeros((1 << _MEMO_BITS, _VALUE + 1), np.int64)
        return cls(
            least_skill=skills.start,
            skill_count=len(skills),
            sides=_sides(variant.layout),
            traits=np.zeros(len(Trait), np.int64),
            stack=ChainStack.blank(),
            lookahead=LookaheadPlayer.of(variant),
            memo=_Memo(deal_count=np.zeros(1, np.int64), entries=memo_entries),
        )

    def begin(self, rng: Array, same_deal: bool) -> None:
        """Pick a random member of the crowd for this play."""
        if not same_deal:
            self.memo.deal_count[0] += 1
        traits = self.traits
        skill = self.least_skill + random_below(rng, self.skill_count)
        traits[Trait.SKILL.value] = skill
        traits[Trait.JUDGEMENT.value] = max(skill - _JUDGES_FROM, 0)
        traits[Trait.HABIT.value] = (_SKILLS - skill) ** 2 // _SKILLS + _LEAST_HABIT
        traits[Trait.SIGHT.value] = 1 << (skill // _SIGHT_DOUBLES_EVERY + random_below(rng, 2))
        carelessness = max(_CAREFUL_FROM - skill, 0)
        traits[Trait.OVERLOOKS.value] = _BEGINNER_OVERLOOKS * carelessness // _CAREFUL_FROM
        traits[Trait.LINKS.value] = random_below(rng, _MOST_PER_LINK)
        traits[Trait.OPENINGS.value] = random_below(rng, _MOST_PER_OPENING)
        traits[Trait.BURIED_CARDS.value] = _random_signed(rng, _MOST_PER_BURIED_CARD)
        traits[Trait.SIDE.value] = _random_signed(rng, _MOST_FOR_SIDE)

    def choose(self, rules: AnyRules, view: View, turn: Turn, takes: Bitboard, rng: Array) -> Move:
        judgement = self.traits[Trait.JUDGEMENT.value]
        if turn.stock_count:  # once the stock is empty, nobody overlooks a take
            takes = noticed(takes, self.traits[Trait.OVERLOOKS.value], rng)
        if not takes:
            return DRAW
        wilds_to_keep = takes & keepable_wilds(self.lookahead, view) if judgement else 0
        if not without_lowest(takes) and not wilds_to_keep:  # there is nothing to choose
            return int(lowest(takes))
        best, best_merit = DRAW, -(1 << 62)
        while takes:
            spot = lowest(takes)
            takes = without_lowest(takes)
            if judgement:
                move, value = _judged(self, rules, view, turn, spot)
            else:
                move, value = spot, 0
            liking = liking_for(self, rules, view, turn, spot, rng)
            merit = judgement * value + self.traits[Trait.HABIT.value] * liking
            if merit > best_merit:
                best, best_merit = move, merit
        return best


@lru_cache(maxsize=64)
def _sides(layout: Layout) -> Array:
    """Return each spot's place across the layout, from 0 at the first peak to ONE at the last.

    A spot that buries several peaks gets the mean of those peaks' places. The place depends on the
    order of the peaks and not on x coordinates, so that moving the cards on screen never changes a
    result.
    """
    in_pile = np.array([[pile >> spot & 1 for pile in layout.piles] for spot in range(layout.size)])
    index_sums = in_pile @ np.arange(len(layout.piles))
    last_index = max(len(layout.piles) - 1, 1)
    return np.asarray(ONE * index_sums // (last_index * in_pile.sum(axis=1)))


@inlined
def _random_signed(rng: Array, most: int) -> int:
    """Return a random integer from `-most` to `most`."""
    return random_below(rng, 2 * most + 1) - most


@inlined
def noticed(takes: Bitboard, overlooks: int, rng: Array) -> Bitboard:
    """Return the takes that a member notices. It misses each one `overlooks` times in 1000."""
    rest = takes if overlooks else 0
    while rest:
        is_overlooked = random_below(rng, 1000) < overlooks
        takes ^= is_overlooked << lowest(rest)
        rest = without_lowest(rest)
    return takes


@inlined
def _judged(
    player: CrowdPlayer, rules: AnyRules, view: View, turn: Turn, spot: int
) -> tuple[Move, int]:
    """Return the lookahead player's move and value when `spot` is the only take on offer.

    The move is `spot`, or DRAW if the card is a wild that is better kept.
    """
    rest_of_key = (player.memo.deal_count[0] << 8) | turn.stock_count
    rest_of_key = (rest_of_key << 8) | turn.waste_rank
    rest_of_key = (rest_of_key << 8) | spot
    hashed = mix(mix(np.uint64(turn.tableau)) + np.uint64(rest_of_key))
    entry = player.memo.entries[hashed >> np.uint64(64 - _MEMO_BITS)]
    is_stored = entry[_TABLEAU] == turn.tableau and entry[_REST_OF_KEY] == rest_of_key
    if not is_stored or not turn_identifies_position(rules):
        expect_cards(player.lookahead.evaluator, rules, view, turn)
        move, value = best_sequence(player.lookahead, rules, view, turn, 1 << spot)
        entry[_TABLEAU] = turn.tableau
        entry[_REST_OF_KEY] = rest_of_key
        entry[_MOVE] = move
        entry[_VALUE] = STUCK if value < STUCK // 2 else value  # all losses are equally bad
    return int(entry[_MOVE]), int(entry[_VALUE])


@inlined
def liking_for(
    player: CrowdPlayer, rules: AnyRules, view: View, turn: Turn, spot: int, rng: Array
) -> int:
    """Return how much the member's habits favour taking `spot`, with noise, scaled by ONE."""
    traits = player.traits
    links = longest_chain(player.stack, rules, view, turn, spot, traits[Trait.SIGHT.value])
    counts = traits[Trait.LINKS.value] * links
    counts += traits[Trait.OPENINGS.value] * cards_opened(rules, view, turn, spot)
    counts += traits[Trait.BURIED_CARDS.value] * player.lookahead.evaluator.buries[spot]
    noise = random_below(rng, ONE * _MOST_NOISE)
    return int(ONE * counts + traits[Trait.SIDE.value] * player.sides[spot] + noise)
