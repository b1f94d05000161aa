"""Advice on one position: exact chances where they are affordable, and estimates elsewhere.

docs/internals/advice.md describes both methods.
"""

from typing import NamedTuple

from tripeaks_cli.advice.estimate import Estimator
from tripeaks_cli.advice.exact import allowance_for, exact_chances
from tripeaks_cli.analysis.intervals import wilson
from tripeaks_cli.errors import TripeaksError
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
        """Return a copy in which the chance and the interval's lower end are at most `most`."""
        low, high = self.ci95
        return MoveChance(self.move, min(self.win_chance, most), (min(low, most), high))


class Advice(NamedTuple):
    exact: bool
    moves: list[MoveChance]  # every legal move, best first


def advice_for(known: Observation, seed: int = 0, effort: int = DEFAULT_EFFORT) -> Advice:
    """Return every legal move with its chance of a win, best first.

    If an open card is unknown, the chances assume that it is revealed after the first move.
    """
    if known.unknown_count and len(known.variant.opened_parts) > 1:
        # Both methods assume that an unknown card is equally likely to be any unseen card.
        raise TripeaksError(
            f"advise does not support unknown cards in {known.variant.title}, because its deal "
            "spans several decks that are shuffled separately"
        )
    moves = known.position.legal_moves()
    exact = _exact(known, effort)
    certain = [MoveChance(move, chance, (chance, chance)) for move, chance in exact.items()]
    remaining = [move for move in moves if move not in exact]
    estimated = _estimated(known, remaining, seed) if remaining else []
    # The sort is stable, so tied moves keep their order. The move that the estimator chose is
    # first, and otherwise a take comes before a draw.
    ranked = sorted(estimated + certain, key=lambda move: -move.win_chance)
    return Advice(exact=not remaining, moves=ranked)


def _exact(known: Observation, effort: int) -> dict[Move, float]:
    """Return the exact chances that are affordable. They may cover all, some or no moves."""
    if not known.position.legal_moves():
        return {}
    if not known.unknown_count:
        return _solved(known.position, effort)
    allowance = allowance_for(known)
    if allowance is None:
        return {}
    return exact_chances(known, allowance) or {}


def _solved(position: Position, effort: int) -> dict[Move, float]:
    """Return 1 or 0 for each move of a fully known position. Leave out any undecided move."""
    moves = position.legal_moves()
    starts = Starts.of([position.play(move) for move in moves])
    verdicts = solver_for(position.variant, effort).solve(starts, Detail.VERDICT).solvable
    return {
        move: float(verdict)
        for move, verdict in zip(moves, verdicts, strict=True)
        if verdict != UNPROVED
    }


def _estimated(known: Observation, moves: list[Move], seed: int) -> list[MoveChance]:
    """Return the estimated chance of each move, with the recommended move first.

    The deals that measure that move have no part in choosing it, which avoids selection bias.
    """
    estimator = Estimator(known, seed)
    chosen = estimator.choose(moves)
    games, wins = estimator.measure(moves)
    rates = {move: count / games for move, count in wins.items()}

    def quoted(move: Move) -> MoveChance:
        low, high = wilson(rates[move], games)
        return MoveChance(move, rates[move], (low, high))

    # Another move may measure higher than the chosen one. Recommending it instead would bring the
    # selection bias back, so its chance is capped at the chosen move's chance.
    others = [quoted(move).capped(rates[chosen]) for move in moves if move != chosen]
    return [quoted(chosen), *others]
