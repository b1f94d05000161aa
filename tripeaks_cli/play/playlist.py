"""The order in which `play` takes the boards of BOARDS."""

import random
from collections.abc import Generator, Iterator
from itertools import chain

from tripeaks_cli.boards.source import Source
from tripeaks_cli.catalogue.columns import FACTS, Batch
from tripeaks_cli.game.position import Position
from tripeaks_cli.jobs.runner import Workers
from tripeaks_cli.jobs.selection import Filter, Selection
from tripeaks_cli.solver.sweep import LANES

Board = tuple[int, Position]


def playlist(
    source: Source, difficulty: tuple[str, ...], *, at_random: bool, number: int | None = None
) -> Generator[Board, None, None]:
    """Each board once, from the first, a random one or the one with `number`, and round again."""
    start = random.randrange(source.total or 1) if at_random else 0
    if number is not None:
        start = source.index_of(number)
    batches = chain(source.batches(LANES, start), source.batches(LANES, 0, start) if start else ())
    with Workers(jobs=1).start() as runner:
        # Solving each board afresh gets the solver ready before the first hint is asked for.
        stale = [name for name in FACTS if name != "difficulty"]
        selection = Selection(source, Filter(difficulty=difficulty), ["solvable"], runner)
        for batch in selection.among(batch.without(stale) for batch in batches):
            yield from _boards(batch)


def _boards(batch: Batch) -> Iterator[Board]:
    for number, deck in zip(batch.values("number"), batch.columns["deal"], strict=True):
        yield number, Position.opening(batch.origin.rules, deck.tobytes())
