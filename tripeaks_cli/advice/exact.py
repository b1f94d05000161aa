"""The exact chance of a win under best play, computed by expectimax.

The search takes the maximum over the player's moves, and the average over the cards that can turn
up. docs/internals/advice.md describes its limits and its pruning.
"""

import logging
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import DRAW, NO_RANK, UNKNOWN, UNKNOWN_RANK, Move, rank_of
from tripeaks_cli.game.layout import Bitboard, Layout, Spot, bitboard, count_tableaux, spots_in
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jit.bits import lowest, mix, popcount, without_lowest
from tripeaks_cli.jit.kernel import inlined, kernel
from tripeaks_cli.jit.simd import Array, vector_array
from tripeaks_cli.players.state import (
    CARD_RANKS,
    Turn,
    View,
    after_draw,
    after_take,
    conceal,
    reveal,
)
from tripeaks_cli.solver.interface import RuleArrays, rule_arrays, words

_log = logging.getLogger(__name__)


# --- The work that a position is allowed, which depends only on the position


# An unknown card is a ?? in the position. The unseen cards are the cards of the deck that it could
# be. They outnumber the unknown ones if some were never dealt, or were played without being named.
#
# A position is "small" if it has at most _FEW tableau cards and at most _FEW unknown cards. It is
# an "endgame" if it also has at most _FEW unseen cards.
_FEW = 10
_ENDGAME_STATES = 1_000_000_000
_STATES_IF_SMALL = 600_000
# If most of the stock is known, the search often finds a guaranteed win and stops early. The
# estimate that replaces a failed search is also least accurate there, so more work is worthwhile.
_STATES_IF_MOSTLY_KNOWN = 1_500_000
_DEFAULT_STATES = 400_000
_MOST_ROUGH_SIZE = 4 * _DEFAULT_STATES  # any other position is tried only up to this `_rough_size`
_MOST_ROWS = 2**23  # the largest memo, which takes 270 MB


class Allowance(NamedTuple):
    states: int  # the most states that the search may expand
    memo_rows: int


def allowance_for(known: Observation, patience: int = 1) -> Allowance | None:
    """Return the limits for an exact search, or None if the search is too large to try.

    `patience` multiplies the limits.
    """
    size = _rough_size(known, patience * _MOST_ROUGH_SIZE)
    stock = known.deal.stock
    known_draws = len(stock) - stock.count(UNKNOWN)
    few_unseen = known.unseen().total() <= _FEW
    # An empty stock counts as mostly known only if few cards are unseen.
    mostly_known = 2 * known_draws >= len(stock) and (known_draws or few_unseen)
    if _is_small(known) and few_unseen:
        states = _ENDGAME_STATES
    elif known.unknown_count <= _FEW and mostly_known:
        states = _STATES_IF_MOSTLY_KNOWN
    elif _is_small(known):
        states = _STATES_IF_SMALL
    elif size <= patience * _MOST_ROUGH_SIZE:
        states = _DEFAULT_STATES
    else:
        return None
    states *= patience
    memo_rows = min(4 * size * (1 + known_draws), 2 * states, _MOST_ROWS)
    return Allowance(states, memo_rows)


def _is_small(known: Observation) -> bool:
    return max(known.position.cards_left, known.unknown_count) <= _FEW


def _rough_size(known: Observation, most: int) -> int:
    """Estimate the states that the search needs. It is usually right within a factor of ten."""
    # hands[k] is the number of different multisets of ranks that k unseen cards can have.
    hands = np.ones(1)
    for copies in Counter(map(rank_of, known.unseen().elements())).values():
        hands = np.convolve(hands, np.ones(copies + 1))[: known.unknown_count + 1]
    tableaux = count_tableaux(_remaining_layout(known), most)
    return tableaux * int(hands.sum()) * (1 + 3 * known.deal.tableau.count(UNKNOWN))


def _remaining_layout(known: Observation) -> Layout:
    """Return a layout of only the spots that still hold a card, without coordinates."""
    layout, held = known.variant.layout, known.position.tableau
    spots = list(spots_in(held))
    above = (spots_in(layout.covered_by[spot] & held) for spot in spots)
    return Layout(tuple(Spot(0, 0, tuple(map(spots.index, others))) for others in above))


# --- The memo: a hash table of fixed size
#
# It stores whole keys, so it may forget a state but never confuses two states.


_BUCKET_ROWS = 4  # a key may be in any row of its bucket
_CARDS, _TURNED_UP, _TO_COME, _CHANCE = range(4)  # the columns of a row


class Key(NamedTuple):
    """A state of the search, packed into three words by `_key`."""

    cards: int
    turned_up: int
    to_come: int  # always positive, and larger for a state that is more expensive to recompute


def new_memo(rows: int) -> Array:
    """Return an empty memo with at least `rows` rows, indexed by [bucket, row, column].

    A row holds a key and the bits of a float. The float is the state's chance, or the negative of
    an upper bound if only that is known.
    """
    cache_lines = (rows // _BUCKET_ROWS + 1) * _BUCKET_ROWS // 2
    return vector_array(cache_lines, np.int64).reshape(-1, _BUCKET_ROWS, _CHANCE + 1)


@inlined
def bucket_of(memo: Array, key: Key) -> int:
    hashed = np.uint64(0)
    for word in key:
        hashed = mix(hashed + np.uint64(word))
    return int(np.int64(hashed >> np.uint64(33)) * len(memo) >> 31)


@inlined
def recall(memo: Array, bucket: int, key: Key) -> tuple[float, bool]:
    """Return an upper bound on the state's chance, and whether that bound is the exact chance."""
    for row in range(_BUCKET_ROWS):
        if _key_in(memo, bucket, row) == key:
            chance = float(np.int64(memo[bucket, row, _CHANCE]).view(np.float64))
            return abs(chance), chance >= 0
        if not memo[bucket, row, _TO_COME]:  # rows fill in order, so the rest are empty too
            break
    return 1.0, False


@inlined
def remember(memo: Array, bucket: int, key: Key, chance: float, is_exact: bool) -> None:
    """Store a state's exact chance, or an upper bound on it.

    Use the key's own row if it has one, or else an empty row, or else the row of the state that is
    cheapest to recompute.
    """
    cheapest = 0
    for row in range(_BUCKET_ROWS):
        if _key_in(memo, bucket, row) == key:
            cheapest = row
            break
        if memo[bucket, row, _TO_COME] < memo[bucket, cheapest, _TO_COME]:
            cheapest = row
    held = memo[bucket, cheapest]
    held[_CARDS], held[_TURNED_UP], held[_TO_COME] = key
    held[_CHANCE] = np.float64(chance if is_exact else -chance).view(np.int64)


@inlined
def _key_in(memo: Array, bucket: int, row: int) -> Key:
    held = memo[bucket, row]
    return Key(held[_CARDS], held[_TURNED_UP], held[_TO_COME])


# --- An upper bound on the chance, from the fact that every card needs a card to go on
#
# Most states of an endgame lie near the end of the stock and are lost. The bound avoids searching
# them.


class Supply(NamedTuple):
    """The lookup tables that tell `upper_bound_for` which cards can come before which."""

    buries: Array  # [spot]: a bitboard
    buried_by: Array  # [spot]: a bitboard
    stock_ranks: Array  # [stock count]: the bit set of the known ranks left in the stock
    unknown_draws: Array  # [stock count]: the number of unknown cards left in the stock

    @classmethod
    def of(cls, variant: Variant, view: View) -> "Supply":
        unknown = view.stock == UNKNOWN_RANK
        rank_bits = np.where(unknown, 0, 1 << view.stock)
        return cls(
            buries=words(variant.layout.buries),
            buried_by=words(variant.layout.buried_by),
            stock_ranks=np.bitwise_or.accumulate(np.append(0, rank_bits)),
            unknown_draws=np.append(0, unknown.cumsum()),
        )


@inlined
def upper_bound_for(
    supply: Supply, rules: RuleArrays, view: View, turn: Turn, hidden: Bitboard
) -> float:
    """Return an upper bound on the chance of a win.

    A known card is *stranded* if it goes on no known card of the waste, the stock or the tableau.
    It can be taken only if an unknown card that it goes on turns up first. The bound is the lowest
    such probability among the stranded cards.
    """
    known = turn.tableau & ~hidden
    stranded = known & ~view.fitting[turn.waste_rank]
    ranks = supply.stock_ranks[turn.stock_count]
    while ranks and stranded:
        stranded &= ~view.fitting[lowest(ranks)]
        ranks = without_lowest(ranks)
    while known and stranded:
        spot = lowest(known)
        known = without_lowest(known)
        # This card is no help to the cards that must be taken before it.
        stranded &= ~view.fitting[view.ranks[spot]] | supply.buried_by[spot]

    upper_bound = 1.0
    while stranded and upper_bound:
        spot = lowest(stranded)
        stranded = without_lowest(stranded)
        tries = supply.unknown_draws[turn.stock_count] + popcount(hidden & ~supply.buries[spot])
        upper_bound = min(upper_bound, _chance_of_any(view, rules.goes_on[view.ranks[spot]], tries))
    return upper_bound


@inlined
def _chance_of_any(view: View, ranks: int, tries: int) -> float:
    """Return the probability that `tries` random unseen cards include a rank in the set `ranks`."""
    unseen = others = 0
    for rank in range(CARD_RANKS):
        unseen += view.unseen[rank]
        others += view.unseen[rank] * (~ranks >> rank & 1)
    all_miss = 1.0
    for tried in range(tries):
        all_miss *= max(others - tried, 0) / (unseen - tried)
    return 1 - all_miss


# --- The expectimax
#
# Each card that turns up is a random pick from the unseen cards. A state consists of the tableau,
# the ranks that have turned up in it, the waste rank, the size of the stock and the unseen ranks.


# A key has four bits for each unknown spot and for each rank's unseen count. That limits both the
# number of unknown spots and the number of cards of one rank that can turn up.
_MOST_IN_A_KEY = 15
_DRAWING = UNKNOWN_RANK  # as a waste rank, this means that the next move must be a draw
_GAVE_UP = -1.0  # the result of `_chance` when `states_left` runs out
_NO_THRESHOLD = -1.0  # below every chance, so that the result is exact
# Python handles Ctrl-C only between kernel calls, so a long search is split into several calls. The
# memo carries the work from one call to the next.
_STATES_PER_CALL = 4_000_000


class _Expectimax(NamedTuple):
    rules: RuleArrays
    seen: View  # changed before each recursive call, and restored after it
    supply: Supply
    unknown: Bitboard  # the spots whose cards were unknown at the start
    unknown_spots: Array  # those spots as a list, with interchangeable spots next to each other
    same_as_previous: Bitboard  # the spots that are interchangeable with the one before in the list
    known_stock: int  # the number of stock cards beneath the deepest unknown one
    memo: Array
    states_left: Array  # one element: the states that this call may still expand


def exact_chances(known: Observation, allowance: Allowance) -> dict[Move, float] | None:
    """Return each legal move's chance of a win.

    Return None if the search exceeds its allowance, or if its states do not fit in a `Key`.
    """
    search = _prepare(known, allowance.memo_rows)
    if search is None:
        return None
    chances = {}
    unspent = allowance.states
    warned = False
    for move in known.position.legal_moves():
        turn = _turn_after(known, move)
        chance = _GAVE_UP
        while chance == _GAVE_UP:
            if not unspent:
                return None
            granted = min(unspent, _STATES_PER_CALL)
            search.states_left[0] = granted
            chance = _chance(search, turn, _NO_THRESHOLD)
            unspent -= granted - int(search.states_left[0])
            if not warned and allowance.states - unspent >= 2 * _STATES_PER_CALL:
                warned = True
                _log.info(
                    "The exact chances are still being worked out, because many different cards "
                    "could turn up."
                )
        chances[move] = chance
    return chances


def _turn_after(known: Observation, move: Move) -> Turn:
    if move == DRAW:
        return Turn.of(known)._replace(waste_rank=_DRAWING)
    return Turn.of(Observation.of(known.position.play(move)))


def _prepare(known: Observation, memo_rows: int) -> _Expectimax | None:
    """Set up a search, or return None if the position's states do not fit in a `Key`."""
    layout, held = known.variant.layout, known.position.tableau
    view = View.of(known)

    def place(spot: int) -> tuple[Bitboard, Bitboard]:
        """Return the cards that lie on a spot, and the cards that it lies on.

        Spots that agree in both are interchangeable: swapping their ranks changes no chance.
        """
        return layout.covered_by[spot] & held, layout.covers[spot]

    spots = [spot for spot, card in enumerate(known.deal.tableau) if card == UNKNOWN]
    spots.sort(key=place)
    most_of_one_rank = min(known.unknown_count, view.unseen.max())
    if len(spots) > _MOST_IN_A_KEY or most_of_one_rank > _MOST_IN_A_KEY:
        return None
    repeats = (spot for before, spot in pairwise(spots) if place(before) == place(spot))
    unknown, same_as_previous = words([bitboard(spots), bitboard(repeats)]).tolist()
    _, _, known_stock = known.deal.stock.rpartition(bytes([UNKNOWN]))
    return _Expectimax(
        rules=rule_arrays(known.variant),
        seen=view,
        supply=Supply.of(known.variant, view),
        unknown=unknown,
        unknown_spots=np.array(spots, np.int64),
        same_as_previous=same_as_previous,
        known_stock=len(known_stock),
        memo=new_memo(memo_rows),
        states_left=np.zeros(1, np.int64),
    )


@kernel
def _chance(search: _Expectimax, turn: Turn, threshold: float) -> float:
    """Return the chance of a win if it is above `threshold`, and otherwise an upper bound on it.

    That upper bound is at most `threshold`. A caller that has no use for a chance at or below the
    threshold thus lets the search stop early, as in alpha-beta pruning. The result is _GAVE_UP if
    `search.states_left` runs out.

    This is one long function because numba can compile a kernel that calls itself, but not two that
    call each other.
    """
    rules, view = search.rules, search.seen
    if not turn.tableau:
        return 1.0
    hidden = _still_hidden(search)
    turning_up = hidden & turn.open_cards
    takes = 0 if turn.waste_rank == _DRAWING else turn.open_cards & view.fitting[turn.waste_rank]
    # Make the forced draws of known cards, until there is a choice or an unknown card turns up.
    while not (turning_up or takes):
        if not turn.stock_count:
            return 0.0
        rank = view.stock[turn.stock_count - 1]
        if rank == UNKNOWN_RANK:
            turn = _drawing(turn)
            break
        turn = after_draw(turn, rank)
        takes = turn.open_cards & view.fitting[rank]

    # Answer from the upper bound or from the memo, if either is enough.
    upper_bound = upper_bound_for(search.supply, rules, view, turn, hidden)
    if upper_bound <= max(threshold, 0.0):
        return upper_bound
    key = _key(search, turn, hidden)
    bucket = bucket_of(search.memo, key)
    recalled, is_exact = recall(search.memo, bucket, key)
    if is_exact or recalled <= threshold:
        return recalled
    if not search.states_left[0]:
        return _GAVE_UP
    search.states_left[0] -= 1

    if takes and not turning_up:
        # The player chooses, so the chance is that of the best move. In a run of known draws, a
        # card is tried only the first time that it fits. Taking it later only leaves less stock.
        chance = 0.0
        untried = turn.open_cards
        while chance < upper_bound:
            takes = untried & view.fitting[turn.waste_rank]
            if takes:
                spot = lowest(takes)
                untried ^= 1 << spot
                after = after_take(rules, turn, spot, view.ranks[spot])
                chance = max(chance, _chance(search, after, max(chance, threshold)))
            elif not turn.stock_count:
                break
            elif view.stock[turn.stock_count - 1] != UNKNOWN_RANK:
                turn = after_draw(turn, view.stock[turn.stock_count - 1])
            else:
                chance = max(chance, _chance(search, _drawing(turn), max(chance, threshold)))
                break
    else:
        # A card turns up, in the tableau or from the stock, so the chance is an average. Each
        # unseen card is one equally likely case.
        cases = 0
        for rank in range(CARD_RANKS):
            cases += view.unseen[rank]
        lost = 0.0  # the expected number of cases lost so far
        affordable_loss = cases * (1 - threshold)
        for rank in range(CARD_RANKS):
            copies = view.unseen[rank]
            if not copies:
                continue
            # Unless this rank's chance exceeds `needed`, the average cannot exceed the threshold.
            needed = 1 - (affordable_loss - lost) / copies
            if turning_up:
                reveal(rules, view, lowest(turning_up), rank)
                outcome = _chance(search, turn, needed)
                conceal(view, lowest(turning_up))
            else:
                view.unseen[rank] -= 1
                outcome = _chance(search, after_draw(turn, rank), needed)
                view.unseen[rank] += 1
            lost += copies * (1 - outcome)
            chance = 1 - lost / cases
            if outcome <= needed:
                # Even if all the remaining cases were wins, the chance would not pass `threshold`.
                chance = min(chance, threshold)
                break
    if not search.states_left[0]:
        return _GAVE_UP
    remember(search.memo, bucket, key, chance, chance > threshold)
    return chance


@inlined
def _drawing(turn: Turn) -> Turn:
    """Return the same turn, marked so that the next move must be a draw."""
    return Turn(turn.tableau, turn.open_cards, _DRAWING, turn.stock_count, 0)


@inlined
def _still_hidden(search: _Expectimax) -> Bitboard:
    hidden = 0
    for spot in search.unknown_spots:
        hidden |= (search.seen.ranks[spot] == UNKNOWN_RANK) << spot
    return hidden


@inlined
def _key(search: _Expectimax, turn: Turn, hidden: Bitboard) -> Key:
    """Pack a state into a key. `turned_up` and `to_come` have four bits for each field.

        cards      the tableau, without the spots that were unknown at the start
        turned_up  the waste rank, then the rank at each of those spots
        to_come    the stock's size plus one, then each rank's unseen count modulo 16

    The ranks of interchangeable spots are sorted, so that equivalent states share a key.
    """
    view = search.seen
    turned_up = turn.waste_rank
    earlier_in_group = 0
    for spot in search.unknown_spots:
        rank = view.ranks[spot] if turn.tableau >> spot & 1 else NO_RANK
        earlier_in_group = earlier_in_group + 1 if search.same_as_previous >> spot & 1 else 0
        turned_up = _insert_sorted(turned_up, earlier_in_group, rank)
    to_come = turn.stock_count + 1
    more_to_draw = turn.stock_count > search.known_stock
    for rank in range(CARD_RANKS):
        # Once no tableau card is hidden, all ranks that no remaining card goes on are alike, and
        # the rest of the key implies their total. Leaving their counts out merges equal states.
        # The operators are bitwise to keep this loop free of branches.
        is_useful = view.fitting[rank] & turn.tableau != 0
        matters = (hidden != 0) | (more_to_draw & is_useful)
        to_come = (to_come << 4) | (view.unseen[rank] & (15 * matters))
    return Key(turn.tableau & ~search.unknown, turned_up, to_come)


@inlined
def _insert_sorted(digits: int, count: int, digit: int) -> int:
    """Insert a hexadecimal digit among the last `count` of `digits`, keeping those in order."""
    shift = 0
    while shift < 4 * count and digits >> shift & 15 > digit:
        shift += 4
    before = digits >> shift
    after = digits & ((1 << shift) - 1)
    return (((before << 4) | digit) << shift) | after
