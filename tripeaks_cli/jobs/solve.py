"""The verdict and best line of each board, from its opening or from a later position."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tripeaks_cli.boards.source import Source
from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.game.cards import (
    DRAW,
    KING,
    NO_CARD,
    RANKS,
    UNKNOWN,
    Move,
    rank_named,
    rank_of,
    spell,
)
from tripeaks_cli.game.layout import bitboard
from tripeaks_cli.game.notation import write_line
from tripeaks_cli.game.position import Position
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jit.simd import Array
from tripeaks_cli.jobs.computed import batch_size_for, complete
from tripeaks_cli.jobs.runner import Workers
from tripeaks_cli.jobs.starts import PYTHON_SECONDS, BoardStart, provisional_numbers, starts_in
from tripeaks_cli.options import Goal
from tripeaks_cli.solver.engine import require_swept, sweeper_for
from tripeaks_cli.solver.interface import UNPROVED, Detail, Starts, Verdicts, words
from tripeaks_cli.store.batch import Batch, Origin
from tripeaks_cli.store.columns import OPTIMA, board_json
from tripeaks_cli.wording import counted, quoted

# --- The goals, and the line and the proof that go with each


Line = list[Move] | None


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


class Objective(NamedTuple):
    goal: Goal = Goal.DRAWS
    rank: int | None = None

    @classmethod
    def of(cls, goal: str, rank: str | int | None) -> "Objective":
        """Checked, from the values as a user gives them."""
        if goal not in list(Goal):
            raise TripeaksError(f"unknown goal {quoted(goal)}: choose from {', '.join(Goal)}")
        if (goal == Goal.RANK) != (rank is not None):
            raise TripeaksError("--goal rank and --rank go together, as in --goal rank --rank K")
        number = None if rank is None else rank_named(str(rank))
        if rank is not None and (number is None or number > KING):
            raise TripeaksError(f"{quoted(rank)} is not a rank: choose from {' '.join(RANKS)}")
        return cls(Goal(goal), number)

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
        from tripeaks_cli.solver.optima import optimal_line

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


# --- The answers


_LINE_FIGURES = ("score", "longest_chain", "draws", "cards_left")


@dataclass(frozen=True)
class Answer:
    origin: Origin
    start: BoardStart
    objective: Objective
    proof: Proof
    moves: list[Move] | None  # None if the goal has no line
    solution: str | None
    end: Position | None
    made_up_suits: bool
    provisional: bool  # the deal may not be this number's board

    def to_json(self) -> dict[str, Any]:
        variant, position = self.origin.variant, self.start.position
        answer = {
            **board_json(self.start.number, self.start.level),
            **self.origin.game_json(),
            "deal": spell(variant.line(self.start.known.deal)),
            "goal": self.objective.goal.value,
            **self.proof._asdict(),
            "solution": self.solution,
            **{name: self.end and getattr(self.end, name) for name in _LINE_FIGURES},
        }
        if self.made_up_suits and self.moves is not None:
            answer["positions"] = [None if move == DRAW else move for move in self.moves]
        if self.objective.goal is Goal.REVEAL:
            answer["reveals"] = revealed_by(self.end or position)
        if self.objective.rank is not None:
            taken = rank_taken(self.end or position, self.objective.rank)
            answer |= {"rank": RANKS[self.objective.rank], "rank_taken": taken}
        return answer


def solve(
    source: Source, workers: Workers, objective: Objective, after: str = ""
) -> Iterator[Answer]:
    """`source` may hold positions."""
    with workers.start() as runner:
        wanted = () if objective.goal is Goal.DRAWS else OPTIMA
        size = batch_size_for(runner, source, wanted, PYTHON_SECONDS)
        runner.track(source.total)
        for answers in runner.map(partial(_solve, objective, after), source.batches(size)):
            yield from answers


def _solve(objective: Objective, after: str, batch: Batch) -> list[Answer]:
    origin = batch.origin
    objective.check_provable(origin.variant)
    batch = complete(batch, ())
    starts, provisional = starts_in(batch, after), provisional_numbers(batch)
    if objective.goal is not Goal.REVEAL:
        _refuse_unknown_cards(starts)
    positions = Starts.of([start.position for start in starts])
    verdicts = origin.solver.solve(positions, Detail.FEWEST_DRAWS)
    answers = []
    for row, start in enumerate(starts):
        quickest = verdicts.line(row) if verdicts.has_line[row] else None
        proof, moves = objective.settle(
            start.position, Proof.of(start.position, verdicts, row), quickest
        )
        solution, end = (None, None) if moves is None else write_line(start.position, moves)
        marks = batch.made_up_suits, start.number in provisional
        answers.append(Answer(origin, start, objective, proof, moves, solution, end, *marks))
    return answers


def _refuse_unknown_cards(starts: list[BoardStart]) -> None:
    for start in starts:
        if unknown := start.known.unknown_count:
            with located(f"board {start.number}"):
                raise TripeaksError(
                    f"{counted(unknown, 'unknown card')}: exact solving needs every card. "
                    "`tripeaks advise` gives each move's chance of a win, and in a game that can "
                    "be restarted, `tripeaks solve --goal reveal` turns up more cards"
                )
