"""Fit the weights of the scout, which plays advice's imagined games, by letting it play TriPeaks.

Run `python benchmarks/fit_scout.py [ROUNDS]`. It starts from the weights in use, and prints new
ones for `analysis/advice/weights.py`. At each close choice, the scout plays on from both moves.
Least squares then fits the difference in wins to the difference in features.
"""

import itertools
import sys
from typing import NamedTuple

import numpy as np

from tripeaks_cli.analysis.advice.merit import ONE, stage_of
from tripeaks_cli.analysis.advice.scout import Scout
from tripeaks_cli.analysis.advice.weights import Feature
from tripeaks_cli.analysis.players.dealer import Truth, choose, make_move, turn_up
from tripeaks_cli.analysis.players.view import Turn, View, copy_view, new_dice
from tripeaks_cli.game.cards import DRAW, UNKNOWN_RANK, Move
from tripeaks_cli.game.choice import choose_variant
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.solver.compiling import helper, kernel
from tripeaks_cli.solver.inputs import Table, table_of
from tripeaks_cli.solver.shuffle import shuffles
from tripeaks_cli.solver.vectors import Array

_TRIPEAKS = choose_variant("tripeaks")
_FIRST_SHUFFLE = 1_000_000_000
_DEALS, _DEALS_TO_JUDGE = 15_000, 40_000
_STOCK_KNOWN_EVERY = 6  # in one game of so many, the scout knows the stock
_WIN = 10_000  # in units of weight
_CLOSE = ONE * _WIN // 12  # in merit
_KEPT = 0.8  # the share of earlier rounds' evidence
_TRUST = 300  # the old weights count as so many choices
_MAGNIFIED = 4096  # so that adding 1 to a weight changes no line


class Room(NamedTuple):
    table: Table
    undealt: View
    start: Turn
    scout: Scout
    probe: Scout  # with magnified weights
    seen: View
    fork: View
    dice: Array


@helper
def _choice(room: Room, scout: Scout, view: View, turn: Turn) -> Move:
    takes = turn.open_cards & view.fitting[turn.waste_rank]
    return choose(scout, room.table, view, turn, takes, room.dice) if takes else DRAW


@helper
def _wins_after(room: Room, truth: Truth, turn: Turn, move: Move) -> int:
    copy_view(room.seen, room.fork)
    while move != DRAW or turn.stock_count:
        turn = make_move(room.table, room.fork, truth, turn, move)
        if not turn.tableau:
            return 1
        move = _choice(room, room.scout, room.fork, turn)
    return 0


@helper
def _lay_out(room: Room, deal: Array, stock_known: bool) -> tuple[Truth, Turn]:
    view, start, size = room.seen, room.start, len(room.seen.ranks)
    truth = Truth(deal[:size], deal[size + 1 :])
    copy_view(room.undealt, view)
    view.unseen[deal[size]] -= 1
    turn_up(room.table, view, truth, start.open_cards)
    for place in range(start.stock_count):
        view.stock[place] = truth.stock[place] if stock_known else UNKNOWN_RANK
        view.unseen[truth.stock[place]] -= stock_known
    return truth, Turn(start.tableau, start.open_cards, deal[size], start.stock_count)


@kernel
def _wins(room: Room, deals: Array, stock_known: bool) -> int:
    wins = 0
    for row in range(len(deals)):
        truth, turn = _lay_out(room, deals[row], stock_known)
        wins += _wins_after(room, truth, turn, _choice(room, room.scout, room.seen, turn))
    return wins


@helper
def _compare(room: Room, turn: Turn, move: Move, best: Move, features: Array) -> None:
    """Fill in what `move` has more of than `best`. A weight's effect on merit is its feature."""
    probe, (fullness, shortage) = room.probe, stage_of(room.seen, turn)
    _choice(room, probe, room.seen, turn)
    gap = probe.values[move] - probe.values[best]
    for feature in range(features.shape[1]):
        probe.scales.fitted[0, feature] += 1
        _choice(room, probe, room.seen, turn)
        probe.scales.fitted[0, feature] -= 1
        more = (probe.values[move] - probe.values[best] - gap) / ONE
        features[0, feature] = more
        features[1, feature], features[2, feature] = more * fullness / ONE, more * shortage / ONE


@kernel
def _close_choices(room: Room, deals: Array, features: Array, gains: Array) -> int:
    count, values = 0, room.probe.values
    for row in range(len(deals)):
        truth, turn = _lay_out(room, deals[row], row % _STOCK_KNOWN_EVERY == 0)
        won = _wins_after(room, truth, turn, _choice(room, room.scout, room.seen, turn))
        while turn.tableau and turn.stock_count:
            takes = turn.open_cards & room.seen.fitting[turn.waste_rank]
            best = _choice(room, room.scout, room.seen, turn)
            _choice(room, room.probe, room.seen, turn)
            for move in range(DRAW + 1 if takes else 0):
                rival = move != best and (move == DRAW or takes >> move & 1)
                close = rival and 0 < abs(values[best] - values[move]) < _CLOSE * _MAGNIFIED
                if close and count < len(gains):
                    _compare(room, turn, move, best, features[count])
                    gains[count] = _wins_after(room, truth, turn, move) - won
                    count += 1
            turn = make_move(room.table, room.seen, truth, turn, best)
    return count


def fit(rounds: int) -> None:
    undealt, numbers = Observation.undealt(_TRIPEAKS), itertools.count(_FIRST_SHUFFLE)
    view, scout, probe = View.of(undealt), Scout.of(_TRIPEAKS), Scout.of(_TRIPEAKS)
    start = (table_of(_TRIPEAKS), view, Turn.of(undealt))
    room = Room(*start, scout, probe, view.copy(), view.copy(), new_dice())
    weights = scout.scales.fitted

    def fresh_deals(count: int) -> Array:
        return shuffles(_TRIPEAKS, np.fromiter(numbers, np.int64, count)).astype(np.int64) >> 2

    def judge(deals: Array) -> None:
        blind, known = (_wins(room, deals, known) / len(deals) for known in (False, True))
        print(f"    # It wins {blind:.1%}, and {known:.1%} with the stock known.", flush=True)

    judge(judged := fresh_deals(_DEALS_TO_JUDGE))
    features, gains = np.zeros((25 * _DEALS, *weights.shape)), np.zeros(25 * _DEALS)
    squares = _TRUST * np.eye(weights.size)
    products = squares @ weights.ravel()
    for _ in range(rounds):
        probe.scales.fitted[:] = _MAGNIFIED * weights
        count = _close_choices(room, fresh_deals(_DEALS), features, gains)
        rows = features[:count].reshape(count, -1)
        squares = _KEPT * squares + rows.T @ rows
        products = _KEPT * products + rows.T @ gains[:count] * _WIN
        weights.flat = np.linalg.solve(squares, products).round()
    judge(judged)
    for feature in Feature:
        print(f"    Feature.{feature.name}: {tuple(weights[:, feature].tolist())},")


if __name__ == "__main__":
    fit(int(sys.argv[1]) if len(sys.argv) > 1 else 10)
