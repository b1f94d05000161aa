"""Find the verdict and the best moves for each board, from its opening or a later position."""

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
from tripeaks_cli.game.notation import write_moves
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

# --- The goals, and the solution and the proof that go with each


Moves = list[Move] | None  # None if there is no solution


class Proof(NamedTuple):
    """What was proved about a position, with None for anything that was not.

    `min_draws` counts from the start of the deal, so it includes the draws already made.
    """

    solvable: bool | None = None
    min_draws: int | None = None
    min_left: int | None = None

    @classmethod
    def of(cls, position: Position, verdicts: Verdicts, row: int) -> "Proof":
        solvable = int(verdicts.solvable[row])
        draws = int(verdicts.min_draws[row])
        left = int(verdicts.min_left[row])
        return cls(
            solvable=None if solvable == UNPROVED else bool(solvable),
            min_draws=None if draws == UNPROVED else position.draws + draws,
            min_left=None if left == UNPROVED else left,
        )


class Objective(NamedTuple):
    """What a solution should achieve: a goal, and for `Goal.RANK` the rank to take."""

    goal: Goal = Goal.DRAWS
    rank: int | None = None

    @classmethod
    def of(cls, goal: str, rank: str | int | None) -> "Objective":
        """Check the values that a user gave, and return their objective."""
        if goal not in list(Goal):
            raise TripeaksError(f"unknown goal {quoted(goal)}: choose from {', '.join(Goal)}")
        if (goal == Goal.RANK) != (rank is not None):
            raise TripeaksError(
                "give both --goal rank and --rank, as in --goal rank --rank K, or give neither"
            )
        number = None if rank is None else rank_named(str(rank))
        if rank is not None and (number is None or number > KING):
            raise TripeaksError(f"{quoted(rank)} is not a rank: choose from {' '.join(RANKS)}")
        return cls(Goal(goal), number)

    def check_provable(self, variant: Variant) -> None:
        if self.goal is not Goal.DRAWS:
            require_swept(variant, f"the best move list for --goal {self.goal}")

    def settle(self, start: Position, proof: Proof, quickest: Moves) -> tuple[Proof, Moves]:
        """Return the proof and the solution for this objective.

        `proof` and `quickest` are the solver's answer for the fewest draws, from the known cards
        alone.
        """
        if self.goal is Goal.DRAWS:
            return proof, quickest
        if self.goal is Goal.REVEAL:
            return _revealing(start, proof, quickest)
        if self.rank is not None:
            return proof, _taking_most(start, self.rank)
        from tripeaks_cli.solver.optima import optimal_moves

        return proof, optimal_moves(start, self.goal)


def revealed_by(end: Position) -> list[int]:
    """Return the spots whose unknown cards have been uncovered.

    An unknown card cannot be taken, so each of these spots is still open.
    """
    return [spot for spot in end.open_spots() if end.deal.tableau[spot] == UNKNOWN]


def rank_taken(end: Position, rank: int) -> int:
    """Return how many tableau cards of a rank have been taken."""
    cards = enumerate(end.deal.tableau)
    return sum(card != NO_CARD and rank_of(card) == rank and not end.holds(s) for s, card in cards)


def _taking_most(start: Position, rank: int) -> list[Move]:
    """Return the moves that take the most cards of a rank."""
    cards = enumerate(start.deal.tableau)
    wanted = words([bitboard(spot for spot, card in cards if rank_of(card) == rank)])
    return _best(start, lambda tableaux: np.bitwise_count((~tableaux & wanted).view(np.uint64)))


def _revealing(start: Position, proof: Proof, quickest: Moves) -> tuple[Proof, Moves]:
    """Return a proof, and the moves that uncover as many unknown cards as possible.

    The proof claims only what is true whatever the unknown cards are.
    """
    hidden = [spot for spot, card in enumerate(start.deal.tableau) if card == UNKNOWN]
    covers = words(start.variant.layout.covered_by[spot] for spot in hidden)
    pile_known = start.waste != UNKNOWN and UNKNOWN not in start.stock
    if not hidden:
        if pile_known:
            return proof, quickest
        # A win that uses only known cards proves the position solvable. The fewest draws stay
        # unproved, because an unknown card might allow a quicker win.
        return (Proof(solvable=True, min_left=0) if proof.solvable else Proof()), quickest

    def turned_up(tableaux: Array) -> Array:
        return np.sum([tableaux & cover == 0 for cover in covers], axis=0)  # type: ignore[no-any-return]

    moves = _best(start, turned_up)
    # If no moves can uncover an unknown card, and the waste card and stock are known, the proof
    # holds whatever the unknown cards are.
    is_stuck = not moves and not revealed_by(start)
    return (proof, quickest) if is_stuck and pile_known else (Proof(), moves)


def _best(start: Position, merit: Callable[[Array], Array]) -> list[Move]:
    """Return the moves to the reachable tableau that `merit` rates highest."""
    return sweeper_for(start.variant).best_moves(start, merit)


# --- The answers


_SOLUTION_FIGURES = ("score", "longest_chain", "draws", "cards_left")


@dataclass(frozen=True)
class Answer:
    origin: Origin
    start: BoardStart
    objective: Objective
    proof: Proof
    moves: list[Move] | None  # None if the goal has no solution
    solution: str | None  # the moves as text
    end: Position | None  # the position that the moves reach
    made_up_suits: bool  # the board was typed as ranks alone
    provisional: bool  # the shuffle is undecided, so it may not be this number's board

    def to_json(self) -> dict[str, Any]:
        variant, position = self.origin.variant, self.start.position
        answer = {
            **board_json(self.start.number, self.start.level),
            **self.origin.game_json(),
            "deal": spell(variant.deal_line(self.start.known.deal)),
            "goal": self.objective.goal.value,
            **self.proof._asdict(),
            "solution": self.solution,
            **{name: self.end and getattr(self.end, name) for name in _SOLUTION_FIGURES},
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
    """Yield the answer for each board or position of the source, after the moves in `after`."""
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
    starts = starts_in(batch, after)
    provisional = provisional_numbers(batch)
    if objective.goal is not Goal.REVEAL:
        _refuse_unknown_cards(starts)
    positions = Starts.of([start.position for start in starts])
    verdicts = origin.solver.solve(positions, Detail.FEWEST_DRAWS)
    answers = []
    for row, start in enumerate(starts):
        quickest = verdicts.moves(row) if verdicts.has_moves[row] else None
        proof, moves = objective.settle(
            start.position, Proof.of(start.position, verdicts, row), quickest
        )
        solution, end = (None, None) if moves is None else write_moves(start.position, moves)
        answer = Answer(
            origin=origin,
            start=start,
            objective=objective,
            proof=proof,
            moves=moves,
            solution=solution,
            end=end,
            made_up_suits=batch.made_up_suits,
            provisional=start.number in provisional,
        )
        answers.append(answer)
    return answers


def _refuse_unknown_cards(starts: list[BoardStart]) -> None:
    for start in starts:
        if unknown := start.known.unknown_count:
            with located(f"board {start.number}"):
                raise TripeaksError(
                    "exact solving needs every card, but this board has "
                    f"{counted(unknown, 'unknown card')}. `tripeaks advise` gives each move's "
                    "chance of a win. If you can restart the game, `tripeaks solve --goal reveal` "
                    "finds moves that turn up more cards"
                )
