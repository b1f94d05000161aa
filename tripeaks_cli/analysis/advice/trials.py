"""Try moves in imagined deals: the dealer fills in the unknown cards, and a player plays on."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tripeaks_cli.analysis.advice.follower import Follower
from tripeaks_cli.analysis.advice.scout import Scout
from tripeaks_cli.analysis.players.dealer import (
    Player,
    Truth,
    begin,
    gather_unseen,
    imagine,
    make_move,
    play_on,
    turn_up,
)
from tripeaks_cli.analysis.players.view import Turn, View, copy_view, new_dice, seed_dice
from tripeaks_cli.game.cards import MAX_SPOTS, MAX_STOCK, Move
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.solver.bits import popcount
from tripeaks_cli.solver.compiling import kernel
from tripeaks_cli.solver.inputs import Table, table_of
from tripeaks_cli.solver.vectors import Array


class _Room(NamedTuple):
    """What one imagined game is played with."""

    pool: Array  # the unseen ranks
    truth: Truth
    view: View
    dice: Array
    line: Array


class Trials:
    """A supply of imagined deals for one observation. None is used twice."""

    def __init__(self, known: Observation, player: Scout | Follower, seed: int) -> None:
        self.games, self._player = 0, player
        self._table, self._view = table_of(known.variant), View.of(known)
        self._turn, self._seed, self._used = Turn.of(known), np.uint64(seed % 2**64), 0
        self._room = _Room(
            np.zeros(self._view.unseen.sum(), np.int64),
            Truth(self._view.ranks.copy(), self._view.stock.copy()),
            self._view.copy(),
            new_dice(),
            np.zeros(MAX_SPOTS + MAX_STOCK, np.uint8),
        )

    @property
    def steps(self) -> int:
        """The work of all games so far."""
        places = len(self._view.ranks) + len(self._view.stock)
        return self._player.steps() + self.games * places

    def cards_left(self, moves: Sequence[Move], deals: int) -> Array:
        """[move, deal]: all the moves are tried on the same deals, so that luck cancels out."""
        left, tried = np.empty((len(moves), deals), np.int64), np.array(moves, np.int64)
        start = (self._table, self._view, self._turn)
        _try_moves(self._player, *start, tried, self._seed, self._used, self._room, left)
        self._used += deals
        self.games += left.size
        return left


@kernel
def _try_moves(
    player: Player,
    table: Table,
    known: View,
    start: Turn,
    moves: Array,
    seed: np.uint64,
    first_deal: int,
    room: _Room,
    cards_left: Array,
) -> None:
    pool, truth, view, dice, line = room
    unseen = gather_unseen(known, pool)
    for deal in range(cards_left.shape[1]):
        seed_dice(dice, seed, np.uint64(0), first_deal + deal)
        imagine(known, start, pool, unseen, dice, truth)
        for index in range(len(moves)):
            copy_view(known, view)
            turn_up(table, view, truth, start.open_cards)
            turn = make_move(table, view, truth, start, moves[index])
            begin(player)
            end, _ = play_on(player, table, view, truth, turn, dice, line)
            cards_left[index, deal] = popcount(end.tableau)
