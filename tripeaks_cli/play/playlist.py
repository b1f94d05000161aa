"""The order in which `play` takes the boards of BOARDS."""

import random
from collections.abc import Generator
from itertools import chain

from tripeaks_cli.boards.source import Source
from tripeaks_cli.jobs.runner import Workers
from tripeaks_cli.jobs.selection import Filter, Selection
from tripeaks_cli.play.game import Board
from tripeaks_cli.rows.columns import FACTS


def playlist(
    source: Source, difficulty: tuple[str, ...], *, at_random: bool, number: int | None = None
) -> Generator[Board, None, None]:
    """Each board once, from the first, a random one or the one with `number`, and round again."""
    start = random.randrange(source.total or 1) if at_random else 0
    if number is not None:
        start = source.index_of(number)
    size = source.origin.solver.lanes
    batches = chain(source.batches(size, start), source.batches(size, 0, start) if start else ())
    with Workers(jobs=1).start() as runner:
        # Solving each board afresh gets the solver ready before the first hint is asked for.
        stale = [name for name in FACTS if name != "difficulty"]
        selection = Selection(source, Filter(difficulty=difficulty), ["solvable"], runner)
        for batch in selection.among(batch.without(stale) for batch in batches):
            for its_number, known in zip(batch.values("number"), batch.observations(), strict=True):
                yield Board(batch.origin, its_number, known)
