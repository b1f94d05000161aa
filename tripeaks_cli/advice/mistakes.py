"""Tell mistakes from bad luck, by judging each move only on what the player could see."""

from collections.abc import Sequence
from typing import NamedTuple

from tripeaks_cli.advice.chances import affordable_chances
from tripeaks_cli.advice.estimate import Estimator
from tripeaks_cli.advice.piles import PileGame
from tripeaks_cli.analysis.intervals import paired_interval
from tripeaks_cli.game.cards import Move
from tripeaks_cli.game.observation import Observation

_LEAST_LOSS = 0.05  # A move is a mistake if it gives up at least this much of the chance of a win.
_ROUNDING = 1e-9  # An exact loss of one in twenty counts, however its floats were rounded.
_SECONDS_FOR_PILES = 2.0  # the most that the exact chances of one game may take


class Mistake(NamedTuple):
    move: Move
    best: Move
    chance: float
    best_chance: float
    exact: bool


def mistake_in(
    known: Observation, move: Move, seed: int, effort: int, chances: dict[Move, float] | None = None
) -> Mistake | None:
    """Judge one move. `chances` are the exact chances of the position, if they are known."""
    moves = known.position.legal_moves()
    if len(moves) == 1:
        return None
    chances = chances or affordable_chances(known, effort)
    if len(chances) == len(moves):
        best = max(moves, key=chances.__getitem__)
        is_mistake = chances[best] - chances[move] >= _LEAST_LOSS - _ROUNDING
        return Mistake(move, best, chances[move], chances[best], exact=True) if is_mistake else None
    estimator = Estimator(known, seed)
    best = estimator.choose(moves)
    if best == move:
        return None
    played, better = estimator.measure([move, best]).astype(int)
    lead = better - played
    least_loss, _ = paired_interval(len(lead), 1, int(lead.sum()), int(lead @ lead))
    if least_loss < _LEAST_LOSS:
        return None
    return Mistake(move, best, float(played.mean()), float(better.mean()), exact=False)


def mistakes_in(
    seen: Sequence[Observation], moves: Sequence[Move], lost_at: int | None, seed: int, effort: int
) -> dict[int, Mistake]:
    """Return a game's mistakes by move number.

    `seen` is what the player saw before each move, and `lost_at` is as in `Hint`.
    """
    exact = _pile_chances(seen)
    found = {}
    for at, (known, move) in enumerate(zip(seen, moves, strict=True), 1):
        # With every card known, a chance is 1 or 0, so only the move that lost can lower it.
        can_matter = known.unknown_count or at == lost_at
        if can_matter and (mistake := mistake_in(known, move, seed, effort, exact.get(at))):
            found[at] = mistake
    return found


def _pile_chances(seen: Sequence[Observation]) -> dict[int, dict[Move, float]]:
    """Return exact chances by move number, from the first affordable position of a game of piles.

    The pass for that position goes through every later one, so those cost nothing more.
    """
    for first, known in enumerate(seen):
        piles = PileGame.of(known)
        if piles and piles.seconds <= _SECONDS_FOR_PILES:
            return dict(enumerate(piles.chances(seen[first:]), first + 1))
    return {}
