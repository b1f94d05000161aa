"""The expert where cards lie face down: it imagines them many times, and plays each move out.

All moves are tried on the same imagined deals, so that luck cancels out. The imagined games are
played by a quick rule that does not peek either: one that did would favour moves that only work
with foresight.
"""

from tripeaks_cli.analysis.players.view import (
    FACE_DOWN,
    RANK_COUNT,
    Table,
    Turn,
    View,
    mark_fitting,
    opened_by,
    roll,
)
from tripeaks_cli.game.cards import DRAW
from tripeaks_cli.solver.bits import lowest, popcount
from tripeaks_cli.solver.compiling import helper, inlined
from tripeaks_cli.solver.vectors import Array

_WORK = 120_000  # imagined moves for each choice
_ROUNDS = 3  # the worst move is dropped after each, while more than two remain
_WIN = 1 << 20  # what a win counts; each card left halves it, so that near misses count too
# The quick rule's weights, found by hill climbing on shuffles from number 1,000,000,000 on.
_OPENS, _BURIES, _ONE_NEIGHBOUR, _CONTINUES, _CONTINUES_TWICE = 6, 4, 12, 5, 10


@helper
def choose_by_rollouts(table: Table, view: View, turn: Turn, takes: int, may_draw: bool) -> int:
    """A position among `takes`, which is not empty, or DRAW."""
    moves = takes | (may_draw and turn.stock_count > 0) << DRAW
    if popcount(moves) == 1:
        return int(lowest(moves))
    totals, pool, ranks = view.scrap[0], view.scrap[1], view.scrap[2]
    fitting, burden = view.scrap[3], view.scrap[4]
    unseen = 0
    for rank in range(RANK_COUNT):
        for _ in range(view.unseen[rank]):
            pool[unseen] = rank
            unseen += 1
    for move in range(DRAW + 1):
        totals[move] = 0
    _weigh_positions(table, burden)

    for _ in range(_ROUNDS):
        steps = popcount(moves) * (popcount(turn.tableau) + turn.stock_count)
        for _ in range(_WORK // _ROUNDS // steps):
            _imagine(table, view, pool, unseen, ranks, fitting)
            rest = moves
            while rest:
                move = lowest(rest)
                rest &= rest - 1
                totals[move] += _WIN >> _play_out(table, turn, move, ranks, fitting, pool, burden)
        if popcount(moves) > 2:
            moves ^= 1 << _extreme(totals, moves, -1)
    return _extreme(totals, moves, 1)


@inlined
def _extreme(totals: Array, moves: int, sign: int) -> int:
    """The move with the highest total, or with `sign` -1 the lowest. A tie favours a take."""
    found = lowest(moves)
    while moves:
        if sign * totals[lowest(moves)] > sign * totals[found]:
            found = lowest(moves)
        moves &= moves - 1
    return int(found)


@inlined
def _weigh_positions(table: Table, burden: Array) -> None:
    """For each position, how many cards cannot be taken before it."""
    for position in range(len(table.covers)):
        burden[position] = table.covers[position]
        for below in range(position):
            if table.covers[position] >> below & 1:
                burden[position] |= burden[below]
    for position in range(len(table.covers)):
        burden[position] = popcount(burden[position])


@inlined
def _imagine(
    table: Table, view: View, pool: Array, unseen: int, ranks: Array, fitting: Array
) -> None:
    """Shuffle the unseen ranks: the last fill the face-down positions, the first are the stock."""
    for i in range(unseen - 1, 0, -1):
        j = roll(view, i + 1)
        pool[i], pool[j] = pool[j], pool[i]
    for rank in range(RANK_COUNT):
        fitting[rank] = view.fitting[rank]
    for position in range(len(table.covers)):
        ranks[position] = view.ranks[position]
        if ranks[position] == FACE_DOWN:
            unseen -= 1
            ranks[position] = pool[unseen]
            mark_fitting(table, fitting, position, ranks[position])


@inlined
def _play_out(
    table: Table, turn: Turn, move: int, ranks: Array, fitting: Array, stock: Array, burden: Array
) -> int:
    """The cards left after `move` and quick play from there."""
    tableau, open_cards, waste_rank, drawn = turn.tableau, turn.open_cards, turn.waste_rank, 0
    while True:
        if move == DRAW:
            waste_rank = stock[drawn]
            drawn += 1
        else:
            open_cards ^= 1 << move | opened_by(table, tableau, move)
            tableau ^= 1 << move
            waste_rank = ranks[move]
        takes = open_cards & fitting[waste_rank]
        while not takes:
            if drawn == turn.stock_count or not tableau:
                return int(popcount(tableau))
            takes = open_cards & fitting[stock[drawn]]
            drawn += 1
        move = lowest(takes)
        if takes & takes - 1:
            best = -_WIN
            while takes:
                position = lowest(takes)
                takes &= takes - 1
                merit = _merit(table, tableau, open_cards, position, ranks, fitting, burden)
                if merit > best:
                    move, best = position, merit


@inlined
def _merit(
    table: Table,
    tableau: int,
    open_cards: int,
    position: int,
    ranks: Array,
    fitting: Array,
    burden: Array,
) -> int:
    """How good a take looks, from face-up cards alone."""
    opened = opened_by(table, tableau, position)
    in_sight = open_cards ^ 1 << position
    next_takes = in_sight & fitting[ranks[position]]
    merit = _OPENS * popcount(opened) + _BURIES * burden[position]
    merit += _ONE_NEIGHBOUR * (popcount(table.accepts[ranks[position]]) < 2)
    if next_takes:
        second = lowest(next_takes)
        in_sight ^= 1 << second
        merit += _CONTINUES + _CONTINUES_TWICE * ((in_sight & fitting[ranks[second]]) != 0)
    return int(merit)
