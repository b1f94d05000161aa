"""The order in which the boards of a sitting come."""

import random
from collections.abc import Generator, Iterator
from datetime import date
from functools import partial
from itertools import chain, islice

from tripeaks_cli.boards.numbers import LAST_NUMBER, check_numbers, parse_range
from tripeaks_cli.boards.source import NumberedSource, Source, row_asked_for
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.jobs.runner import Workers
from tripeaks_cli.jobs.selection import Filter, Selection
from tripeaks_cli.jobs.starts import provisional_numbers, refuse_provisional
from tripeaks_cli.play.game import Board
from tripeaks_cli.solver.engine import is_swept
from tripeaks_cli.store.batch import Batch, Origin
from tripeaks_cli.store.columns import FACTS
from tripeaks_cli.wording import counted, quoted

_MOST_PASSED_OVER = 50  # undecided numbers in a row


def playlist(
    source: Source,
    difficulty: tuple[str, ...],
    *,
    at_random: bool,
    number: int | None = None,
    level: str | None = None,
) -> Generator[Board, None, None]:
    """Each board once, from the first, a random one or the one asked for, and round again."""
    if (start := row_asked_for(source, number, level)) is None:
        start = random.randrange(source.total or 1) if at_random else 0
    size = source.origin.solver.lanes
    batches = chain(source.batches(size, start), source.batches(size, 0, start) if start else ())
    # A sweep of each board gets the solver ready before the first hint. A search is too dear.
    fresh = ["solvable"] if all(map(is_swept, source.origins.variants)) else []
    stale = [name for name in FACTS if name != "difficulty" and fresh]
    with Workers(jobs=1).start() as runner:
        selection = Selection(source, Filter(difficulty=difficulty), fresh, runner)
        chosen = selection.among(batch.without(stale) for batch in batches)
        rows = (board for batch in chosen for board in batch.pieces(1))
        yield from map(_board, _decided(rows, number))


def onwards(origin: Origin, number: int) -> Source:
    """A numbered board and all after it, so that there is a next one."""
    check_numbers(number, number, origin.numbering)
    return NumberedSource([range(number, LAST_NUMBER[origin.numbering] + 1)], origin)


def starting_with(source: Source, difficulty: tuple[str, ...], word: str) -> Iterator[Board]:
    """The level of that name, or else the board of that number, whatever its grade; then on."""
    number, level = None, None
    if any(word in part.stored.level_names for part in source.parts):
        level = word
    elif (numbers := parse_range(word)) and not numbers[1:]:
        number = numbers[0]
        source = onwards(source.origin, number) if source.numbers else source
    else:
        raise TripeaksError(
            f"{quoted(word)} is no board's number" + " or level" * bool(source.level_column)
        )
    listed = partial(playlist, source, at_random=False, number=number, level=level)
    if not difficulty:
        return listed(())
    [first] = islice(listed(()), 1)
    return chain([first], (board for board in listed(difficulty) if board != first))


def daily_number(day: str) -> int:
    """The date's digits, which any program can work out: 2027-03-14 is board 20270314."""
    try:
        when = date.today() if day.lower() == "today" else date.fromisoformat(day)
    except ValueError:
        raise TripeaksError(f"--daily needs a date such as 2027-03-14, not {quoted(day)}") from None
    return int(f"{when:%Y%m%d}")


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
    [board] = Board.all_in(row)
    if unknown := board.known.unknown_count:
        raise TripeaksError(
            f"{board.name} has {counted(unknown, 'unknown card')}, and play needs "
            "every card: `tripeaks advise` gives each move's chance of a win"
        )
    return board
