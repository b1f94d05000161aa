"""The order in which `play` takes the boards of BOARDS."""

import random
from collections.abc import Generator, Iterator
from itertools import chain

from tripeaks_cli.analysis.wording import counted
from tripeaks_cli.boards.source import Source
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.jobs.boards import provisional_numbers, refuse_provisional
from tripeaks_cli.jobs.runner import Workers
from tripeaks_cli.jobs.selection import Filter, Selection
from tripeaks_cli.play.game import Board
from tripeaks_cli.rows.batch import Batch
from tripeaks_cli.rows.columns import FACTS
from tripeaks_cli.solver.engine import is_swept

_MOST_PASSED_OVER = 50  # undecided numbers in a row


def playlist(
    source: Source, difficulty: tuple[str, ...], *, at_random: bool, number: int | None = None
) -> Generator[Board, None, None]:
    """Each board once, from the first, a random one or the one with `number`, and round again."""
    start = random.randrange(source.total or 1) if at_random else 0
    if number is not None:
        start = source.index_of(number)
    size = source.origin.solver.lanes
    batches = chain(source.batches(size, start), source.batches(size, 0, start) if start else ())
    # A sweep of each board gets the solver ready before the first hint. A search is too dear.
    fresh = ["solvable"] if all(map(is_swept, source.variants)) else []
    stale = [name for name in FACTS if name != "difficulty" and fresh]
    with Workers(jobs=1).start() as runner:
        selection = Selection(source, Filter(difficulty=difficulty), fresh, runner)
        chosen = selection.among(batch.without(stale) for batch in batches)
        rows = (batch.rows(slice(row, row + 1)) for batch in chosen for row in range(len(batch)))
        yield from map(_board, _decided(rows, number))


def _decided(rows: Iterator[Batch], asked_for: int | None) -> Iterator[Batch]:
    """Pass over numbers whose shuffle is undecided, but not the one asked for, nor all of them."""
    passed_over, found_any = [], False
    for row in rows:
        if provisional_numbers(row):
            passed_over.append(row)
            if row.values("number") == [asked_for] or len(passed_over) > _MOST_PASSED_OVER:
                refuse_provisional(row)
        else:
            passed_over, found_any = [], True
            yield row
    if passed_over and not found_any:
        refuse_provisional(passed_over[0])


def _board(row: Batch) -> Board:
    [number], [known] = row.values("number"), row.observations()
    if known.unknown_count:
        raise TripeaksError(
            f"board {number} has {counted(known.unknown_count, 'unknown card')}, and play needs "
            "every card: `tripeaks advise` gives each move's chance of a win"
        )
    return Board(row.origin, number, known)
