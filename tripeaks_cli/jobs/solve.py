"""The verdict and best line of each board, from its opening or from a later position."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from tripeaks_cli.boards.source import Source
from tripeaks_cli.boards.text_source import MADE_UP_SUITS
from tripeaks_cli.catalogue.columns import OPTIMA, Batch, json_number, spell_rows
from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.game.cards import CARD_BY_NAME, spell
from tripeaks_cli.game.position import Position
from tripeaks_cli.jobs.facts import complete, estimated_seconds
from tripeaks_cli.jobs.runner import Workers
from tripeaks_cli.options import GOALS
from tripeaks_cli.solver import draws
from tripeaks_cli.solver.inputs import Positions

_PYTHON_SECONDS = 100e-6


def positions(source: Source, workers: Workers, after: str = "") -> Iterator[tuple[int, Position]]:
    """Each board's number, and its position after a line of play."""
    with workers.start() as runner:
        size = runner.batch_size(estimated_seconds(source.origin) + _PYTHON_SECONDS, source.total)
        for found in runner.map(partial(_positions, after), source.batches(size)):
            yield from found


def _positions(after: str, batch: Batch) -> list[tuple[int, Position]]:
    batch, found = complete(batch, ()), []
    for number, deck in zip(batch.values("number"), batch.columns["deal"], strict=True):
        with located(f"--after on board {number}"):
            found.append(
                (number, Position.opening(batch.origin.rules, deck.tobytes()).after(after))
            )
    return found


def solve(
    source: Source, workers: Workers, goal: str = "draws", after: str = ""
) -> Iterator[dict[str, Any]]:
    """For each board, the object that `solve --json` prints."""
    if goal not in GOALS:
        raise TripeaksError(f"unknown goal {goal!r}: choose from {', '.join(GOALS)}")
    seconds = estimated_seconds(source.origin, () if goal == "draws" else OPTIMA) + _PYTHON_SECONDS
    with workers.start() as runner:
        batches = source.batches(runner.batch_size(seconds, source.total))
        runner.track(source.total)
        for answers in runner.map(partial(_solve, goal, after), batches):
            yield from answers


def _solve(goal: str, after: str, batch: Batch) -> list[dict[str, Any]]:
    boards = _positions(after, batch)
    verdicts = draws.solve(Positions.of([start for _, start in boards]), draws.Lines.ALL)
    made_up = batch.columns.get(MADE_UP_SUITS, np.zeros(len(batch), bool))
    answers = []
    for row, quickest in enumerate(spell_rows(verdicts.lines)):
        number, start = boards[row]
        line = quickest if goal == "draws" else _optimal_line(start, goal)
        # The referee scores the line, which also checks it.
        end = None if line is None else start.after(line)
        min_left = int(verdicts.min_left[row])
        answer = {
            "number": json_number(number),
            **start.rules.as_dict(),
            "deal": spell(start.deck),
            "goal": goal,
            "solvable": min_left == 0,
            "min_draws": None if min_left else int(verdicts.draws[row]),
            "min_left": min_left,
            "solution": line,
            **{
                n: end and getattr(end, n)
                for n in ("score", "longest_chain", "draws", "cards_left")
            },
        }
        if made_up[row] and line is not None:
            cards = [CARD_BY_NAME.get(move) for move in line.split()]
            answer["positions"] = [None if c is None else start.deck.index(c) for c in cards]
        answers.append(answer)
    return answers


def _optimal_line(start: Position, goal: str) -> str | None:
    from tripeaks_cli.solver.optima import best_line

    moves = best_line(start, goal)
    return None if moves is None else spell(moves)
