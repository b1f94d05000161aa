"""Advice on one position: which way its chances are worked out, and the answer."""

from typing import NamedTuple

from tripeaks_cli.advice.estimate import Estimator
from tripeaks_cli.advice.exact import allowance_for, exact_chances
from tripeaks_cli.analysis.intervals import wilson
from tripeaks_cli.game.cards import Move
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.game.position import Position
from tripeaks_cli.options import DEFAULT_EFFORT
from tripeaks_cli.solver.engine import solver_for
from tripeaks_cli.solver.interface import UNPROVED, Detail, Starts


class MoveChance(NamedTuple):
    move: Move
    win_chance: float
    ci95: tuple[float, float]

    def capped(self, most: float) -> "MoveChance":
        low, high = self.ci95
        return MoveChance(self.move, min(self.win_chance, most), (min(low, most), high))


class Advice(NamedTuple):
    exact: bool
    moves: list[MoveChance]  # every legal move, best first


def advice_for(known: Observation, seed: int = 0, effort: int = DEFAULT_EFFORT) -> Advice:
    """Unknown cards that already lie open are taken to be seen once the first move is made."""
    moves, proved = known.position.legal_moves(), _proved(known, effort)
    certain = [MoveChance(move, chance, (chance, chance)) for move, chance in proved.items()]
    unproved = [move for move in moves if move not in proved]
    estimated = _estimated(known, unproved, seed) if unproved else []
    # A tie keeps its order: a take before a draw, and the estimate's choice before the others.
    ranked = sorted(estimated + certain, key=lambda move: -move.win_chance)
    return Advice(not unproved, ranked)


def _proved(known: Observation, effort: int) -> dict[Move, float]:
    if not known.position.legal_moves():
        return {}
    if not known.unknown_count:
        return _solved(known.position, effort)
    allowance = allowance_for(known)
    return (allowance and exact_chances(known, allowance)) or {}


def _solved(position: Position, effort: int) -> dict[Move, float]:
    """Without the moves that a search leaves undecided."""
    moves = position.legal_moves()
    starts = Starts.of([position.play(move) for move in moves])
    verdicts = solver_for(position.variant, effort).solve(starts, Detail.VERDICT).solvable
    return {m: float(wins) for m, wins in zip(moves, verdicts, strict=True) if wins != UNPROVED}


def _estimated(known: Observation, moves: list[Move], seed: int) -> list[MoveChance]:
    """The move is chosen first and measured afterwards, so its luck cannot flatter it."""
    estimator = Estimator(known, seed)
    chosen = estimator.choose(moves)
    games, wins = estimator.measure(moves)
    rates = {move: count / games for move, count in wins.items()}

    def quoted(move: Move) -> MoveChance:
        low, high = wilson(rates[move], games)
        return MoveChance(move, rates[move], (low, high))

    # To promote a move that came out higher would bring that luck back.
    others = [quoted(move).capped(rates[chosen]) for move in moves if move != chosen]
    return [quoted(chosen), *others]
