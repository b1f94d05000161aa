"""Parse a column of dates, however a spreadsheet has saved it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.tables.cells import text_of
from tripeaks_cli.wording import quoted

# Matches a date that begins with two numbers which could each be the day, such as `3/4/2027`.
_DAY_AND_MONTH = re.compile(r"\D*(\d\d?)[./ -]+(\d\d?)[./ -]+\d\d")
# A cell that gives the same date with both defaults has a year, a month and a day of its own.
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 3))


def dates_in(cells: Sequence[object]) -> list[datetime | None]:
    """Return the date and time in each cell, or None for a cell that holds none.

    A whole column has either the day or the month first. Raise an error if it could have either,
    and the two readings differ.
    """
    readings = [_readings(text_of(cell).strip()) for cell in cells]
    day_first = [reading for reading, _ in readings]
    month_first = [reading for _, reading in readings]
    if day_first.count(None) != month_first.count(None):
        return min(day_first, month_first, key=lambda dates: dates.count(None))
    for cell, (one, other) in zip(cells, readings, strict=True):
        if one and other and one != other:
            raise TripeaksError(
                f"the dates could have either the day or the month first, so {quoted(cell)} could "
                f"be {one.date()} or {other.date()}. Write the dates as YYYY-MM-DD"
            )
    return day_first


def _readings(text: str) -> tuple[datetime | None, datetime | None]:
    """Return a date as it reads with the day first, and as it reads with the month first."""
    with suppress(ValueError):
        moment = datetime.fromisoformat(text)
        return moment, moment
    from dateutil.parser import parse

    try:
        moment, again = (parse(text[:100], default=day, ignoretz=True) for day in _DEFAULTS)
    except (ValueError, ArithmeticError):
        return None, None
    if moment != again:
        return None, None
    if not (match := _DAY_AND_MONTH.match(text)):
        return moment, moment
    first, second = map(int, match.groups())
    return _on(moment, month=second, day=first), _on(moment, month=first, day=second)


def _on(moment: datetime, *, month: int, day: int) -> datetime | None:
    try:
        return moment.replace(month=month, day=day)
    except ValueError:
        return None
