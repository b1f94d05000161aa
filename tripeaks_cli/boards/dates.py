"""Read the dates of a calendar, which is a file that has one board for each date."""

import re
from collections.abc import Sequence
from datetime import date, datetime, time

from tripeaks_cli.boards.source import Source
from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.store.batch import Batch
from tripeaks_cli.store.columns import DATE, LEVEL
from tripeaks_cli.tables.cells import text_of
from tripeaks_cli.tables.dates import dates_in
from tripeaks_cli.wording import quoted

_LEVEL_DATE = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)


def daily_date(text: str) -> date:
    """Parse the value of --daily."""
    if text.lower() == "today":
        return date.today()
    try:
        moment = datetime.fromisoformat(text.strip().replace("/", "-"))
    except ValueError:
        raise TripeaksError(
            f"--daily needs a date such as 2027-03-14, not {quoted(text)}"
        ) from None
    if moment.time() != time() or moment.tzinfo:
        raise TripeaksError(
            "--daily takes only a date, with no time or zone, because a page follows each player's "
            f"own clock: give {moment.date()}"
        )
    return moment.date()


def has_dates(source: Source) -> bool:
    """Return whether a source is a calendar. Refuse one in which only some parts have dates."""
    dated = [part for part in source.parts if _is_calendar(part)]
    undated = [part for part in source.parts if part not in dated]
    if dated and undated:
        raise TripeaksError(
            f"{dated[0].name} has dates, so it cannot be used together with {undated[0].name}"
        )
    return bool(dated)


def _is_calendar(part: Source) -> bool:
    """Return whether a file has a date column, or has levels that are all named by date."""
    names = part.stored.level_names
    return all(map(_LEVEL_DATE.fullmatch, names)) if names else DATE in part.stored.own


def dates_of(batches: Sequence[Batch], name: str) -> list[date]:
    """Return the date of each board of the calendar `name`. Refuse a bad or a repeated date."""
    rows = [(batch, row) for batch in batches for row in range(len(batch))]
    cells = [
        cell
        for batch in batches
        for cell in batch.cells(LEVEL if _is_named_by_date(batch) else DATE)
    ]
    with located(name):
        moments = dates_in(cells)
    boards: dict[date, str] = {}
    for (batch, row), cell, moment in zip(rows, cells, moments, strict=True):
        board = batch.name_of(row)
        if moment is None:
            raise TripeaksError(
                f"{name}, {board}: date is {quoted(text_of(cell))}, not a date such as 2027-03-14 "
                "or one that is written like the others"
            )
        if moment.date() in boards:
            raise TripeaksError(
                f"{name}: {boards[moment.date()]} and {board} both have the date {moment.date()}"
            )
        boards[moment.date()] = board
    return list(boards)


def _is_named_by_date(batch: Batch) -> bool:
    return bool(batch.levels) and DATE not in batch.columns
