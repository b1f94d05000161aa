"""The expert that imagines the unseen cards many times, and plays each move out.

All moves are tried on the same imagined deals, so that luck cancels out. The imagined games are
played by a quick rule that does not peek either: one that did would favour moves that only work
with foresight.
"""

from typing import NamedTuple

import numpy as np

from tripeaks_cli.analysis.players.dealer import Truth, gather_unseen, imagine
from tripeaks_cli.analysis.players.view import Turn, View, opened_by, unknown_spots
from tripeaks_cli.game.cards import DRAW, RANK_CODES, WILD_RANK, Move
from tripeaks_cli.game.layout import Bitboard
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.solver.bits import lowest, popcount, without_lowest
from tripeaks_cli.solver.compiling import helper, inlined
from tripeaks_cli.solver.inputs import Table
from tripeaks_cli.solver.vectors import Array

_WORK = 120_000  # imagined moves for each choice
_ROUNDS = 3  # the worst move is dropped after each, while more than two remain
_FEWEST_DEALS = 16  # in a round, however many moves there are
# Each card left halves what a game counts, so that near misses count too. More cards need more
# halvings, as far as the totals allow.
_HALVINGS, _HALVINGS_IF_LARGE, _LARGE = 20, 44, 28
# The quick rule's weights, found by hill climbing on shuffles from number 1,000,000,000 on.
_OPENS, _BURIES, _ONE_NEIGHBOUR, _CONTINUES, _CONTINUES_TWICE = 6, 4, 12, 5, 10
_WILD = -1000  # a wild is kept until nothing else fits


class RolloutPlayer(NamedTuple):
    may_draw: bool
    win: int  # what a win counts
    values: Array  # [move]: what its imagined games counted on average, at the latest choice
    totals: Array  # [move]
    moves: Array  # those still in the running
    spot_merit: Array
    rank_merit: Array
    pool: Array  # the unseen ranks
    imagined: Truth
    # In the imagined deal, the bitboards of the cards that go on each:
    on_rank: Array
    on_spot: Array
    on_draw: Array  # laid out as a view's stock

    @classmethod
    def of(cls, variant: Variant, may_draw: bool) -> "RolloutPlayer":
        layout = variant.layout
        values, totals, moves = np.zeros((3, DRAW + 1), np.int64)
        spot_merit = np.array([_BURIES * buried.bit_count() for buried in layout.buries])
        rank_merit = np.array([_ONE_NEIGHBOUR * (sum(r[:WILD_RANK]) < 2) for r in variant.fits])
        rank_merit[WILD_RANK] = _WILD
        pool = np.zeros(len(variant.pack.shuffled), np.int64)
        ranks, on_spot = np.zeros((2, layout.size), np.int64)
        stock, on_draw = np.zeros((2, variant.stock_size), np.int64)
        imagined = Truth(ranks, stock), np.zeros(RANK_CODES, np.int64), on_spot, on_draw
        win = 1 << (_HALVINGS_IF_LARGE if layout.size > _LARGE else _HALVINGS)
        return cls(may_draw, win, values, totals, moves, spot_merit, rank_merit, pool, *imagined)

    def begin(self) -> None:
        pass

    def choose(self, table: Table, view: View, turn: Turn, takes: Bitboard, dice: Array) -> Move:
        count = 0
        while takes:
            self.moves[count] = lowest(takes)
            takes = without_lowest(takes)
            count += 1
        if self.may_draw and turn.stock_count:
            self.moves[count] = DRAW
            count += 1
        return _race(self, table, view, turn, count, dice) if count > 1 else int(self.moves[0])


@helper
def _race(
    player: RolloutPlayer, table: Table, view: View, turn: Turn, count: int, dice: Array
) -> Move:
    """The best of the first `count` moves."""
    moves, totals = player.moves, player.totals
    unseen, face_down, deals = gather_unseen(view, player.pool), unknown_spots(view), 0
    for move in range(DRAW + 1):
        totals[move] = 0
    for _ in range(_ROUNDS):
        steps = count * (popcount(turn.tableau) + turn.stock_count)
        for _ in range(max(_WORK // _ROUNDS // steps, _FEWEST_DEALS)):
            imagine(view, turn, player.pool, unseen, dice, player.imagined)
            _lay_out(player, table, view, turn, face_down)
            deals += 1
            for index in range(count):
                left = _play_out(player, table, turn, moves[index])
                totals[moves[index]] += player.win >> min(left, 63)
        for index in range(count):
            player.values[moves[index]] = totals[moves[index]] // deals
        if count > 2:
            worst = _extreme(totals, moves, count, -1)
            count -= 1
            for index in range(worst, count):
                moves[index] = moves[index + 1]
    return int(moves[_extreme(totals, moves, count, 1)])


@inlined
def _extreme(totals: Array, moves: Array, count: int, sign: int) -> int:
    """The index of the first move with the highest total, or with `sign` -1 the lowest."""
    found = 0
    for index in range(1, count):
        if sign * totals[moves[index]] > sign * totals[moves[found]]:
            found = index
    return found


@inlined
def _lay_out(
    player: RolloutPlayer, table: Table, view: View, turn: Turn, face_down: Bitboard
) -> None:
    """Work out what goes on what in the imagined deal, once for all the moves."""
    (ranks, stock), on_rank = player.imagined, player.on_rank
    for rank in range(RANK_CODES):
        on_rank[rank] = view.fitting[rank]
    while face_down:
        spot = lowest(face_down)
        face_down = without_lowest(face_down)
        goes_on = table.goes_on[ranks[spot]]
        while goes_on:
            on_rank[lowest(goes_on)] |= 1 << spot
            goes_on = without_lowest(goes_on)
    for spot in range(len(ranks)):
        player.on_spot[spot] = on_rank[np.uint8(ranks[spot])]
    for place in range(turn.stock_count):
        player.on_draw[place] = on_rank[np.uint8(stock[place])]


@inlined
def _play_out(player: RolloutPlayer, table: Table, turn: Turn, move: Move) -> int:
    """The cards left after `move` and quick play from there."""
    tableau, open_cards, _, stock_count = turn
    takes = 0 if move == DRAW else 1 << move
    while True:
        while not takes:
            if stock_count <= 0 or not tableau:
                return int(popcount(tableau))
            stock_count -= 1
            takes = open_cards & player.on_draw[stock_count]
        spot = lowest(takes)
        if without_lowest(takes):
            best = 2 * _WILD
            while takes:
                merit = _merit(player, table, tableau, open_cards, lowest(takes))
                spot, best = lowest(takes) if merit > best else spot, max(merit, best)
                takes = without_lowest(takes)
        open_cards ^= 1 << spot | opened_by(table, tableau, spot)
        tableau ^= 1 << spot
        takes = open_cards & player.on_spot[spot]


@inlined
def _merit(
    player: RolloutPlayer, table: Table, tableau: Bitboard, open_cards: Bitboard, spot: int
) -> int:
    """How good a take looks, from open cards alone."""
    in_sight = open_cards ^ 1 << spot
    next_takes = in_sight & player.on_spot[spot]
    second = lowest(next_takes or open_cards)  # any card will do for none, and spares a branch
    third_takes = in_sight & ~(1 << second) & player.on_spot[second]
    merit = _OPENS * popcount(opened_by(table, tableau, spot))
    merit += player.spot_merit[spot] + player.rank_merit[np.uint8(player.imagined.ranks[spot])]
    return int(merit + (next_takes != 0) * (_CONTINUES + _CONTINUES_TWICE * (third_takes != 0)))
