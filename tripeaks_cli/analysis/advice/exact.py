"""The true chance of a win under best play, by working through all that can happen.

Each card that turns up is a pick from the unseen ranks. A state is the tableau with the ranks that
have turned up in it, the waste rank, the size of the stock, and the ranks that are still unseen.
"""

import logging
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tripeaks_cli.analysis.advice.allowance import Allowance
from tripeaks_cli.analysis.advice.ceiling import Supply, ceiling_for
from tripeaks_cli.analysis.advice.memo import Key, bucket_of, new_memo, recall, remember
from tripeaks_cli.analysis.players.view import (
    CARD_RANKS,
    Turn,
    View,
    after_draw,
    after_take,
    see,
    unsee,
)
from tripeaks_cli.game.cards import DRAW, NO_RANK, UNKNOWN, UNKNOWN_RANK, Move
from tripeaks_cli.game.layout import Bitboard, bitboard
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.solver.bits import lowest
from tripeaks_cli.solver.compiling import inlined, kernel
from tripeaks_cli.solver.inputs import Table, table_of, words
from tripeaks_cli.solver.vectors import Array

_MOST_IN_A_KEY = 15  # unknown spots, or cards of one rank that can turn up: each gets four bits
_DRAWING = UNKNOWN_RANK  # in place of a waste rank: the next move is a draw
_GAVE_UP = -1.0
_NO_FLOOR = -1.0
_STATES_A_CALL = 4_000_000  # Ctrl-C is heard between calls, and the memo carries the work over

_log = logging.getLogger(__name__)


class _Search(NamedTuple):
    table: Table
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


def _prepare(known: Observation, memo_rows: int) -> _Search | None:
    layout, held, view = known.variant.layout, known.position.tableau, View.of(known)

    def place(spot: int) -> tuple[Bitboard, Bitboard]:
        """Twins lie under and on the same cards, so they could swap ranks to no effect."""
        return layout.covered_by[spot] & held, layout.covers[spot]

    spots = sorted((s for s, card in enumerate(known.deal.tableau) if card == UNKNOWN), key=place)
    if max(len(spots), min(known.unknown_count, view.unseen.max())) > _MOST_IN_A_KEY:
        return None
    twins = (spot for before, spot in pairwise(spots) if place(before) == place(spot))
    unknown, follows_twin = words([bitboard(spots), bitboard(twins)]).tolist()
    return _Search(
        table=table_of(known.variant),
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
def _chance(search: _Search, turn: Turn, floor: float) -> float:
    """The chance, if it is above `floor`. If not, a ceiling on it that is no higher than `floor`.

    In one piece: numba caches a kernel that calls itself, but not two that call each other.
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
    return Turn(turn.tableau, turn.open_cards, _DRAWING, turn.stock_count)


@inlined
def _still_hidden(search: _Search) -> Bitboard:
    hidden = 0
    for spot in search.unknown_spots:
        hidden |= (search.seen.ranks[spot] == UNKNOWN_RANK) << spot
    return hidden


@inlined
def _key(search: _Search, turn: Turn, hidden: Bitboard) -> Key:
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
