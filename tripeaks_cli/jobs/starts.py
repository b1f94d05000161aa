"""Turn boards into the positions from which `show`, `solve` and `play` start."""

import logging
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from tripeaks_cli.boards.source import Source
from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.game.notation import BARE_NUMBER_RULE, has_bare_number, split_moves
from tripeaks_cli.game.notation import after as position_after
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.game.position import Position
from tripeaks_cli.jobs.computed import batch_size_for, complete
from tripeaks_cli.jobs.runner import Workers
from tripeaks_cli.store.batch import Batch, Origin
from tripeaks_cli.store.columns import LEVEL, NULL
from tripeaks_cli.wording import board_name

PYTHON_SECONDS = 100e-6  # a rough estimate of the time that plain Python spends on each board

_log = logging.getLogger(__name__)


class BoardStart(NamedTuple):
    number: int
    known: Observation  # the board as it was given
    position: Position  # the position after the moves of --after, if there are any
    level: str | None = None

    @property
    def name(self) -> str:
        return board_name(self.number, self.level)


def board_starts(source: Source, workers: Workers, after: str = "") -> Iterator[BoardStart]:
    """Yield each board of a source, with the position after the move list `after`."""
    with workers.start() as runner:
        size = batch_size_for(runner, source, more=PYTHON_SECONDS)
        for found in runner.map(partial(_numbered_starts, after), source.batches(size)):
            yield from found


def _numbered_starts(after: str, batch: Batch) -> list[BoardStart]:
    batch = complete(batch, ())
    refuse_provisional(batch)
    return starts_in(batch, after)


def provisional_numbers(batch: Batch) -> list[int]:
    """Return the numbers whose shuffle is undecided.

    Such a shuffle may not be the number's board, because it would be replaced if it proved
    unsolvable.
    """
    if not batch.origin.redeals_unsolvable or "solvable" not in batch.columns:
        return []
    return list(batch.columns["number"][batch.columns["solvable"] == NULL].tolist())


def refuse_provisional(batch: Batch) -> None:
    numbers = provisional_numbers(batch)
    if numbers:
        raise TripeaksError(undecided_board(numbers[0], batch.origin))


def undecided_board(number: int, origin: Origin) -> str:
    """Return the error message for a number whose shuffle is undecided."""
    return (
        f"board {number} is undecided: its shuffle was neither solved nor proved unsolvable "
        f"with --effort {origin.effort}. Give a larger --effort, "
        "or add --raw to use the number's first shuffle"
    )


def starts_in(batch: Batch, after: str) -> list[BoardStart]:
    """Return the start of each board in a batch, which must already have its deals."""
    found = []
    rows = zip(batch.values("number"), batch.values(LEVEL), batch.observations(), strict=True)
    for number, level, known in rows:
        with located(f"--after on {board_name(number, level)}"):
            position = position_after(known.position, after, ranks_alone=True, named_draws=True)
        found.append(BoardStart(number, known, position, level))
    # A bare number in --after is read as a rank. Warn of that if the board has real suits, because
    # the user may then have meant the number as a column.
    if len(found) == 1 and not batch.made_up_suits and has_bare_number(split_moves(after)):
        _log.warning("In --after, %s.", BARE_NUMBER_RULE)
    return found
