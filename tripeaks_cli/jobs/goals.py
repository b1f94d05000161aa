"""What `solve` can aim at, and the line and the proof that go with each goal."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import NO_CARD, RANKS, UNKNOWN, Move, plain_name, rank_of
from tripeaks_cli.game.layout import bitboard
from tripeaks_cli.game.position import Position
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.options import Goal
from tripeaks_cli.solver.engine import require_swept, sweeper_for
from tripeaks_cli.solver.inputs import words
from tripeaks_cli.solver.vectors import Array
from tripeaks_cli.solver.verdicts import UNPROVED, Verdicts

Line = list[Move] | None
_RANK_BY_NAME = {name: rank for rank in range(len(RANKS)) for name in (RANKS[rank], f"{rank + 1}")}


class Proof(NamedTuple):
    """None is what was not proved. Draws count from the start of the deal."""

    solvable: bool | None = None
    min_draws: int | None = None
    min_left: int | None = None

    @classmethod
    def of(cls, position: Position, verdicts: Verdicts, row: int) -> "Proof":
        solvable, draws, left = (int(column[row]) for column in verdicts[:3])
        return cls(
            None if solvable == UNPROVED else bool(solvable),
            None if draws == UNPROVED else position.draws + draws,
            None if left == UNPROVED else left,
        )


class Aim(NamedTuple):
    goal: Goal = Goal.DRAWS
    rank: int | None = None

    @classmethod
    def of(cls, goal: str, rank: str | int | None) -> "Aim":
        """Checked, from the values as a user gives them."""
        if goal not in list(Goal):
            raise TripeaksError(f"unknown goal {goal!r}: choose from {', '.join(Goal)}")
        if (goal == Goal.RANK) != (rank is not None):
            raise TripeaksError("--goal rank and --rank go together, as in --goal rank --rank K")
        if rank is not None and plain_name(str(rank)) not in _RANK_BY_NAME:
            raise TripeaksError(f"{rank!r} is not a rank: choose from {' '.join(RANKS)}")
        return cls(Goal(goal), None if rank is None else _RANK_BY_NAME[plain_name(str(rank))])

    def check_provable(self, variant: Variant) -> None:
        if self.goal is not Goal.DRAWS:
            require_swept(variant, f"the best line for --goal {self.goal}")

    def settle(self, start: Position, proof: Proof, quickest: Line) -> tuple[Proof, Line]:
        """From the proof and the line of fewest draws, which rest on the known cards alone."""
        if self.goal is Goal.DRAWS:
            return proof, quickest
        if self.goal is Goal.REVEAL:
            return _revealing(start, proof, quickest)
        if self.rank is not None:
            return proof, _taking_most(start, self.rank)
        from tripeaks_cli.solver.optima.lines import optimal_line

        return proof, optimal_line(start, self.goal)


def revealed_by(end: Position) -> list[int]:
    """The spots whose unknown cards have turned up. None of them can have been taken."""
    return [spot for spot in end.open_spots() if end.deal.tableau[spot] == UNKNOWN]


def rank_taken(end: Position, rank: int) -> int:
    cards = enumerate(end.deal.tableau)
    return sum(card != NO_CARD and rank_of(card) == rank and not end.holds(s) for s, card in cards)


def _taking_most(start: Position, rank: int) -> list[Move]:
    cards = enumerate(start.deal.tableau)
    wanted = words([bitboard(spot for spot, card in cards if rank_of(card) == rank)])
    return _best(start, lambda tableaux: np.bitwise_count((~tableaux & wanted).view(np.uint64)))


def _revealing(start: Position, proof: Proof, quickest: Line) -> tuple[Proof, Line]:
    hidden = [spot for spot, card in enumerate(start.deal.tableau) if card == UNKNOWN]
    covers = words(start.variant.layout.covered_by[spot] for spot in hidden)
    pile_known = start.waste != UNKNOWN and UNKNOWN not in start.stock
    if not hidden:
        if pile_known:
            return proof, quickest
        # A win on known cards is a win, but an unknown one might have made it quicker.
        return (Proof(solvable=True, min_left=0) if proof.solvable else Proof()), quickest

    def turned_up(tableaux: Array) -> Array:
        return np.sum([tableaux & cover == 0 for cover in covers], axis=0)  # type: ignore[no-any-return]

    line = _best(start, turned_up)
    # If no line gets to an unknown card, what those cards are makes no difference.
    is_stuck = not line and not revealed_by(start)
    return (proof, quickest) if is_stuck and pile_known else (Proof(), line)


def _best(start: Position, merit: Callable[[Array], Array]) -> list[Move]:
    return sweeper_for(start.variant).best_line(start, merit)
