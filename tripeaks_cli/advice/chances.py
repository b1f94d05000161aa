"""Advice on one position: exact chances where they are affordable, and estimates elsewhere.

docs/internals/advice.md describes the methods.
"""

import logging
from math import ceil
from typing import NamedTuple

from tripeaks_cli.advice.estimate import Estimator
from tripeaks_cli.advice.exact import allowance_for, exact_chances
from tripeaks_cli.advice.piles import PileGame
from tripeaks_cli.analysis.intervals import share_interval
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import Move
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.game.position import Position
from tripeaks_cli.options import DEFAULT_EFFORT
from tripeaks_cli.solver.engine import solver_for
from tripeaks_cli.solver.interface import UNPROVED, Detail, Starts
from tripeaks_cli.wording import counted

_log = logging.getLogger(__name__)

_QUICK_SECONDS = 1.0
_MOST_BYTES = 8 * 10**9
_PATIENCE = 20  # With --exact, the general search may do this many times its usual work.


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


def can_advise(known: Observation) -> bool:
    """Return whether an unknown card is equally likely to be any unseen card, as advice assumes."""
    spans_decks = len(known.variant.opened_parts) > 1
    return not known.variant.specials and not (known.unknown_count and spans_decks)


def advice_for(
    known: Observation, seed: int = 0, effort: int = DEFAULT_EFFORT, *, must_be_exact: bool = False
) -> Advice:
    """Return every legal move with its chance of a win, best first.

    If an open card is unknown, the chances assume that it is revealed after the first move.
    """
    if not can_advise(known):
        raise TripeaksError(
            f"advise does not support unknown cards in {known.variant.title}, because its deal "
            "spans several decks that are shuffled separately"
        )
    moves = known.position.legal_moves()
    exact = _at_any_cost(known, effort) if must_be_exact else affordable_chances(known, effort)
    certain = [MoveChance(move, chance, (chance, chance)) for move, chance in exact.items()]
    remaining = [move for move in moves if move not in exact]
    estimated = _estimated(known, remaining, seed) if remaining else []
    # The sort is stable, so tied moves keep their order. The move that the estimator chose is
    # first, and otherwise a take comes before a draw.
    ranked = sorted(estimated + certain, key=lambda move: -move.win_chance)
    return Advice(exact=not remaining, moves=ranked)


def affordable_chances(known: Observation, effort: int, patience: int = 1) -> dict[Move, float]:
    """Return the exact chances that take about a second. They may cover all, some or no moves.

    `patience` multiplies the work that the general search is allowed.
    """
    if not known.position.legal_moves():
        return {}
    if not known.unknown_count:
        return _solved(known.position, effort)
    piles = PileGame.of(known)
    if piles and piles.seconds <= _QUICK_SECONDS:
        return piles.chances([known])[0]
    allowance = allowance_for(known, patience)
    if allowance is None:
        return {}
    return exact_chances(known, allowance) or {}


def _at_any_cost(known: Observation, effort: int) -> dict[Move, float]:
    """Return the exact chance of every move, or raise an error that says why that is impossible."""
    piles = PileGame.of(known)
    if piles and piles.bytes <= _MOST_BYTES:
        _log.info(
            "The exact chances will take about %s, and need %s MB of memory.",
            counted(ceil(piles.seconds), "second"),
            f"{ceil(piles.bytes / 1e6):,}",
        )
        return piles.chances([known])[0]
    # For a large game of piles, try the general search only where it is quick.
    chances = affordable_chances(known, effort, 1 if piles else _PATIENCE)
    if len(chances) == len(known.position.legal_moves()):
        return chances
    if piles:
        needed, limit = ceil(piles.bytes / 1e9), _MOST_BYTES // 10**9
        cause = f"they would need {needed:,} GB of memory, and the limit is {limit} GB"
    elif known.unknown_count:
        cause = f"too many different cards could lie in its {known.unknown_count} unknown places"
    else:
        cause = f"the solver left a move undecided with --effort {effort}"
    raise TripeaksError(
        f"exact chances cannot be given for this position, because {cause}. Leave out --exact for "
        "estimates"
    )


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
    won = estimator.measure(moves)
    games, wins = won.shape[1], dict(zip(moves, won.sum(axis=1).tolist(), strict=True))
    rates = {move: count / games for move, count in wins.items()}

    def quoted(move: Move) -> MoveChance:
        low, high = share_interval(wins[move], games)
        return MoveChance(move, rates[move], (low, high))

    # Another move may measure higher than the chosen one. Recommending it instead would bring the
    # selection bias back, so its chance is capped at the chosen move's chance.
    others = [quoted(move).capped(rates[chosen]) for move in moves if move != chosen]
    return [quoted(chosen), *others]
