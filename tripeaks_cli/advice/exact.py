"""The true chance of a win under best play, by expectimax: every choice, and every card that can
turn up.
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
from tripeaks_cli.players.state import CARD_RANKS, Turn, View, after_draw, after_take, see, unsee
from tripeaks_cli.solver.interface import RuleTable, rule_table, words

_log = logging.getLogger(__name__)


# --- How much work a position may take. That depends on the position alone


_FEW = 10  # an endgame has at most so many cards in the tableau, unknown, and unseen
_ENDGAME_STATES = 1_000_000_000
_STATES = 400_000
_WORTH_A_TRY = 4 * _STATES  # the largest rough size
# With most of the stock known, sure wins cut the work short, and an estimate is at its weakest.
_STATES_IF_MOSTLY_KNOWN = 1_500_000
_STATES_IF_SMALL = 600_000  # an endgame, but that cards never dealt may also turn up
_MOST_ROWS = 2**23  # 270 MB


class Allowance(NamedTuple):
    states: int
    memo_rows: int


def allowance_for(known: Observation) -> Allowance | None:
    """None where a try would be wasted."""
    size, stock = _rough_size(known), known.deal.stock
    known_draws = len(stock) - stock.count(UNKNOWN)
    few_unseen = known.unseen().total() <= _FEW
    mostly_known = 2 * known_draws >= len(stock) and (known_draws or few_unseen)
    if _is_small(known) and few_unseen:
        states = _ENDGAME_STATES
    elif known.unknown_count <= _FEW and mostly_known:
        states = _STATES_IF_MOSTLY_KNOWN
    elif _is_small(known):
        states = _STATES_IF_SMALL
    elif size <= _WORTH_A_TRY:
        states = _STATES
    else:
        return None
    return Allowance(states, min(4 * size * (1 + known_draws), 2 * states, _MOST_ROWS))


def _is_small(known: Observation) -> bool:
    return max(known.position.cards_left, known.unknown_count) <= _FEW


def _rough_size(known: Observation) -> int:
    """Usually within ten times of the states that it takes, either way."""
    # [k]: the ways to pick the ranks of k unseen cards, in no order
    hands = np.ones(1)
    for copies in Counter(map(rank_of, known.unseen().elements())).values():
        hands = np.convolve(hands, np.ones(copies + 1))[: known.unknown_count + 1]
    tableaux = count_tableaux(_what_is_left(known), _WORTH_A_TRY)
    return tableaux * int(hands.sum()) * (1 + 3 * known.deal.tableau.count(UNKNOWN))


def _what_is_left(known: Observation) -> Layout:
    layout, held = known.variant.layout, known.position.tableau
    spots = list(spots_in(held))
    above = (spots_in(layout.covered_by[spot] & held) for spot in spots)
    return Layout(tuple(Spot(0, 0, tuple(map(spots.index, others))) for others in above))


# --- A memo of fixed size. It holds whole keys, so it may forget, but never errs


_BUCKET = 4  # rows that a key may be in
_CARDS, _TURNED_UP, _TO_COME, _CHANCE = range(4)


class Key(NamedTuple):
    cards: int
    turned_up: int
    to_come: int  # above 0, and larger for a state that is dearer to work out again


def new_memo(rows: int) -> Array:
    """[bucket, row]: a key, then the bits of its chance, negated if that is only a ceiling."""
    cache_lines = (rows // _BUCKET + 1) * _BUCKET // 2
    return vector_array(cache_lines, np.int64).reshape(-1, _BUCKET, _CHANCE + 1)


@inlined
def bucket_of(memo: Array, key: Key) -> int:
    hashed = np.uint64(0)
    for word in key:
        hashed = mix(hashed + np.uint64(word))
    return int(np.int64(hashed >> np.uint64(33)) * len(memo) >> 31)


@inlined
def recall(memo: Array, bucket: int, key: Key) -> tuple[float, bool]:
    """A ceiling on the chance, and whether it is the chance itself."""
    for row in range(_BUCKET):
        if _key_in(memo, bucket, row) == key:
            chance = float(np.int64(memo[bucket, row, _CHANCE]).view(np.float64))
            return abs(chance), chance >= 0
        if not memo[bucket, row, _TO_COME]:  # rows fill in order
            break
    return 1.0, False


@inlined
def remember(memo: Array, bucket: int, key: Key, chance: float, is_exact: bool) -> None:
    """In the key's own row, an empty one, or else in place of the cheapest state."""
    cheapest = 0
    for row in range(_BUCKET):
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


# --- An upper bound on the chance: every card needs another to go on
#
# Most states of an endgame lie near the end of the stock and are lost. This spares their search.


class Supply(NamedTuple):
    buries: Array  # [spot]: a bitboard
    buried_by: Array  # [spot]: a bitboard
    stock_ranks: Array  # [stock count]: the bit set of the known ranks left in it
    unknown_draws: Array  # [stock count]

    @classmethod
    def of(cls, variant: Variant, view: View) -> "Supply":
        unknown = view.stock == UNKNOWN_RANK
        ranks = np.bitwise_or.accumulate(np.append(0, (1 << view.stock) * ~unknown))
        buries, buried_by = words(variant.layout.buries), words(variant.layout.buried_by)
        return cls(buries, buried_by, ranks, np.append(0, unknown.cumsum()))


@inlined
def ceiling_for(
    supply: Supply, table: RuleTable, view: View, turn: Turn, hidden: Bitboard
) -> float:
    """The least chance, among the known cards, that a card which it goes on comes before it."""
    known = turn.tableau & ~hidden
    # The cards that nothing known leads to: no card of the waste, the stock or the tableau.
    stranded = known & ~view.fitting[turn.waste_rank]
    ranks = supply.stock_ranks[turn.stock_count]
    while ranks and stranded:
        stranded &= ~view.fitting[lowest(ranks)]
        ranks = without_lowest(ranks)
    while known and stranded:
        spot = lowest(known)
        known = without_lowest(known)
        stranded &= ~view.fitting[view.ranks[spot]] | supply.buried_by[spot]

    ceiling = 1.0
    while stranded and ceiling:
        spot = lowest(stranded)
        stranded = without_lowest(stranded)
        tries = supply.unknown_draws[turn.stock_count] + popcount(hidden & ~supply.buries[spot])
        ceiling = min(ceiling, _chance_of_any(view, table.goes_on[view.ranks[spot]], tries))
    return ceiling


@inlined
def _chance_of_any(view: View, ranks: int, tries: int) -> float:
    """That one of these ranks is among so many unseen cards."""
    unseen = others = 0
    for rank in range(CARD_RANKS):
        unseen += view.unseen[rank]
        others += view.unseen[rank] * (~ranks >> rank & 1)
    missing = 1.0
    for tried in range(tries):
        missing *= max(others - tried, 0) / (unseen - tried)
    return 1 - missing


# --- The expectimax
#
# Each card that turns up is a pick from the unseen ranks. A state is the tableau with the ranks
# that have turned up in it, the waste rank, the size of the stock, and the ranks still unseen.


_MOST_IN_A_KEY = 15  # unknown spots, or cards of one rank that can turn up: each gets four bits
_DRAWING = UNKNOWN_RANK  # in place of a waste rank: the next move is a draw
_GAVE_UP = -1.0
_NO_FLOOR = -1.0
_STATES_A_CALL = 4_000_000  # Ctrl-C is heard between calls, and the memo carries the work over


class _Expectimax(NamedTuple):
    table: RuleTable
    seen: View  # changed on the way down, and put back on the way up
    supply: Supply
    unknown: Bitboard  # at the start
    unknown_spots: Array  # the same, with twins next to each other
    follows_twin: Bitboard
    known_stock: int  # so many cards at the end of the stock are all known
    memo: Array
    states_left: Array  # one number


def exact_chances(known: Observation, allowance: Allowance) -> dict[Move, float] | None:
    """For each legal move. None if that takes more than the allowance."""
    search = _prepare(known, allowance.memo_rows)
    if search is None:
        return None
    chances, unspent, warned = {}, allowance.states, False
    for move in known.position.legal_moves():
        turn, chance = _turn_after(known, move), _GAVE_UP
        while chance == _GAVE_UP:
            if not unspent:
                return None
            search.states_left[0] = granted = min(unspent, _STATES_A_CALL)
            chance = _chance(search, turn, _NO_FLOOR)
            unspent -= granted - int(search.states_left[0])
            if not warned and allowance.states - unspent >= 2 * _STATES_A_CALL:
                warned = True
                _log.info("Still working out the exact chances: many cards could turn up.")
        chances[move] = chance
    return chances


def _turn_after(known: Observation, move: Move) -> Turn:
    if move == DRAW:
        return Turn.of(known)._replace(waste_rank=_DRAWING)
    return Turn.of(Observation.of(known.position.play(move)))


def _prepare(known: Observation, memo_rows: int) -> _Expectimax | None:
    layout, held, view = known.variant.layout, known.position.tableau, View.of(known)

    def place(spot: int) -> tuple[Bitboard, Bitboard]:
        """Twins lie under and on the same cards, so they could swap ranks to no effect."""
        return layout.covered_by[spot] & held, layout.covers[spot]

    spots = sorted((s for s, card in enumerate(known.deal.tableau) if card == UNKNOWN), key=place)
    if max(len(spots), min(known.unknown_count, view.unseen.max())) > _MOST_IN_A_KEY:
        return None
    twins = (spot for before, spot in pairwise(spots) if place(before) == place(spot))
    unknown, follows_twin = words([bitboard(spots), bitboard(twins)]).tolist()
    return _Expectimax(
        table=rule_table(known.variant),
        seen=view,
        supply=Supply.of(known.variant, view),
        unknown=unknown,
        unknown_spots=np.array(spots, np.int64),
        follows_twin=follows_twin,
        known_stock=len(known.deal.stock.rpartition(bytes([UNKNOWN]))[2]),
        memo=new_memo(memo_rows),
        states_left=np.zeros(1, np.int64),
    )


@kernel
def _chance(search: _Expectimax, turn: Turn, floor: float) -> float:
    """The chance, if it is above `floor`. If not, a ceiling on it that is no higher than `floor`.

    In one piece, as numba copes with a kernel that calls itself but not with two that take turns.
    """
    table, view = search.table, search.seen
    if not turn.tableau:
        return 1.0
    hidden = _still_hidden(search)
    turning_up = hidden & turn.open_cards
    takes = 0 if turn.waste_rank == _DRAWING else turn.open_cards & view.fitting[turn.waste_rank]
    while not (turning_up or takes):
        if not turn.stock_count:
            return 0.0
        rank = view.stock[turn.stock_count - 1]
        if rank == UNKNOWN_RANK:
            turn = _drawing(turn)
            break
        turn, takes = after_draw(turn, rank), turn.open_cards & view.fitting[rank]

    ceiling = ceiling_for(search.supply, table, view, turn, hidden)
    if ceiling <= max(floor, 0.0):
        return ceiling
    key = _key(search, turn, hidden)
    bucket = bucket_of(search.memo, key)
    recalled, is_exact = recall(search.memo, bucket, key)
    if is_exact or recalled <= floor:
        return recalled
    if not search.states_left[0]:
        return _GAVE_UP
    search.states_left[0] -= 1

    if takes and not turning_up:  # the player chooses
        # A card is tried only at its first chance: the known draws could as well follow the take.
        chance, untried = 0.0, turn.open_cards
        while chance < ceiling:
            takes = untried & view.fitting[turn.waste_rank]
            if takes:
                spot = lowest(takes)
                untried ^= 1 << spot
                after = after_take(table, turn, spot, view.ranks[spot])
                chance = max(chance, _chance(search, after, max(chance, floor)))
            elif not turn.stock_count:
                break
            elif view.stock[turn.stock_count - 1] != UNKNOWN_RANK:
                turn = after_draw(turn, view.stock[turn.stock_count - 1])
            else:
                chance = max(chance, _chance(search, _drawing(turn), max(chance, floor)))
                break
    else:  # a card turns up, in the tableau or from the stock
        cases = 0
        for rank in range(CARD_RANKS):
            cases += view.unseen[rank]
        lost, bearable = 0.0, cases * (1 - floor)  # both counted in cases
        for rank in range(CARD_RANKS):
            copies = view.unseen[rank]
            if not copies:
                continue
            needed = 1 - (bearable - lost) / copies
            if turning_up:
                see(table, view, lowest(turning_up), rank)
                outcome = _chance(search, turn, needed)
                unsee(view, lowest(turning_up))
            else:
                view.unseen[rank] -= 1
                outcome = _chance(search, after_draw(turn, rank), needed)
                view.unseen[rank] += 1
            lost += copies * (1 - outcome)
            chance = 1 - lost / cases
            if outcome <= needed:  # even if all the other cases win
                chance = min(chance, floor)
                break
    if not search.states_left[0]:
        return _GAVE_UP
    remember(search.memo, bucket, key, chance, chance > floor)
    return chance


@inlined
def _drawing(turn: Turn) -> Turn:
    return Turn(turn.tableau, turn.open_cards, _DRAWING, turn.stock_count, 0)


@inlined
def _still_hidden(search: _Expectimax) -> Bitboard:
    hidden = 0
    for spot in search.unknown_spots:
        hidden |= (search.seen.ranks[spot] == UNKNOWN_RANK) << spot
    return hidden


@inlined
def _key(search: _Expectimax, turn: Turn, hidden: Bitboard) -> Key:
    """The whole state, in hexadecimal digits:

    cards      the tableau, but for the spots that were unknown at the start
    turned_up  the waste rank, then the rank at each of those spots
    to_come    the stock's size plus one, then the last digit of each unseen rank's count
    """
    view, turned_up, earlier_twins = search.seen, turn.waste_rank, 0
    for spot in search.unknown_spots:
        rank = view.ranks[spot] if turn.tableau >> spot & 1 else NO_RANK
        earlier_twins = earlier_twins + 1 if search.follows_twin >> spot & 1 else 0
        turned_up = _sorted_into(turned_up, earlier_twins, rank)
    to_come = turn.stock_count + 1
    more_to_draw = turn.stock_count > search.known_stock
    for rank in range(CARD_RANKS):
        # Ranks that nothing left goes on are all alike, and the rest tells how many they are.
        matters = (hidden != 0) | more_to_draw & (view.fitting[rank] & turn.tableau != 0)
        to_come = to_come << 4 | view.unseen[rank] & 15 * matters
    return Key(turn.tableau & ~search.unknown, turned_up, to_come)


@inlined
def _sorted_into(digits: int, count: int, digit: int) -> int:
    """Put a digit in its place among the last `count`, which are in order."""
    shift = 0
    while shift < 4 * count and digits >> shift & 15 > digit:
        shift += 4
    return (digits >> shift << 4 | digit) << shift | digits & (1 << shift) - 1
