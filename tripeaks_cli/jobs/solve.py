"""The verdict and best line of each board, from its opening or from a later position."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from tripeaks_cli.analysis.wording import counted
from tripeaks_cli.boards.source import Source
from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.game.cards import DRAW, RANKS, Move, spell
from tripeaks_cli.game.notation import spell_move
from tripeaks_cli.game.position import Position
from tripeaks_cli.jobs.boards import PYTHON_SECONDS, Start, provisional_numbers, starts_in
from tripeaks_cli.jobs.facts import batch_size_for, complete
from tripeaks_cli.jobs.goals import Aim, Proof, rank_taken, revealed_by
from tripeaks_cli.jobs.runner import Workers
from tripeaks_cli.options import Goal
from tripeaks_cli.rows.batch import Batch
from tripeaks_cli.rows.columns import MADE_UP_SUITS, OPTIMA, json_number
from tripeaks_cli.rows.origin import Origin
from tripeaks_cli.solver.inputs import Starts
from tripeaks_cli.solver.verdicts import Detail

_LINE_FIGURES = ("score", "longest_chain", "draws", "cards_left")


@dataclass(frozen=True)
class Answer:
    origin: Origin
    start: Start
    aim: Aim
    proof: Proof
    moves: list[Move] | None  # None if the goal has no line
    solution: str | None
    end: Position | None
    made_up_suits: bool
    provisional: bool  # the deal may not be this number's board

    def to_json(self) -> dict[str, Any]:
        variant, position = self.origin.variant, self.start.position
        answer = {
            "number": json_number(self.start.number),
            **self.origin.game_json(),
            "deal": spell(variant.line(position.deal)),
            "goal": self.aim.goal.value,
            **self.proof._asdict(),
            "solution": self.solution,
            **{name: self.end and getattr(self.end, name) for name in _LINE_FIGURES},
        }
        if self.made_up_suits and self.moves is not None:
            answer["positions"] = [None if move == DRAW else move for move in self.moves]
        if self.aim.goal is Goal.REVEAL:
            answer["reveals"] = revealed_by(self.end or position)
        if self.aim.rank is not None:
            taken = rank_taken(self.end or position, self.aim.rank)
            answer |= {"rank": RANKS[self.aim.rank], "rank_taken": taken}
        return answer


def solve(source: Source, workers: Workers, aim: Aim, after: str = "") -> Iterator[Answer]:
    """`source` may hold positions."""
    with workers.start() as runner:
        wanted = () if aim.goal is Goal.DRAWS else OPTIMA
        size = batch_size_for(runner, source, wanted, PYTHON_SECONDS)
        runner.track(source.total)
        for answers in runner.map(partial(_solve, aim, after), source.batches(size)):
            yield from answers


def _solve(aim: Aim, after: str, batch: Batch) -> list[Answer]:
    origin = batch.origin
    aim.check_provable(origin.variant)
    batch = complete(batch, ())
    starts, provisional = starts_in(batch, after), provisional_numbers(batch)
    if aim.goal is not Goal.REVEAL:
        _refuse_unknown_cards(starts)
    positions = Starts.of([start.position for start in starts])
    verdicts = origin.solver.solve(positions, Detail.FEWEST_DRAWS)
    made_up = batch.columns.get(MADE_UP_SUITS, np.zeros(len(batch), bool))
    answers = []
    for row, start in enumerate(starts):
        quickest = verdicts.line(row) if verdicts.has_line[row] else None
        proof, moves = aim.settle(start.position, Proof.of(start.position, verdicts, row), quickest)
        solution, end = (None, None) if moves is None else _replayed(start.position, moves)
        marks = bool(made_up[row]), start.number in provisional
        answers.append(Answer(origin, start, aim, proof, moves, solution, end, *marks))
    return answers


def _refuse_unknown_cards(starts: list[Start]) -> None:
    for start in starts:
        if unknown := start.known.unknown_count:
            with located(f"board {start.number}"):
                raise TripeaksError(
                    f"{counted(unknown, 'unknown card')}: exact solving needs every card. "
                    "`tripeaks advise` gives each move's chance of a win, and in a game that can "
                    "be restarted, `tripeaks solve --goal reveal` turns up more cards"
                )


def _replayed(position: Position, moves: list[Move]) -> tuple[str, Position]:
    """The referee spells and scores the line, which also checks it."""
    words = []
    for move in moves:
        words.append(spell_move(position, move))
        position = position.play(move)
    return " ".join(words), position
