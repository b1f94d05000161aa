"""Read the dates of a calendar, which is a file that has one board for each date."""

import os
import re
from collections.abc import Iterable
from datetime import date, datetime

from tripeaks_cli.boards.source import Source
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.store.batch import Batch
from tripeaks_cli.store.columns import DATE, LEVEL
from tripeaks_cli.wording import quoted

_LEVEL_DATE = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)


def _parsed(text: str) -> date | None:
    """Parse a date that begins with its year. Any time of day after it is ignored."""
    try:
        return datetime.fromisoformat(text.strip().replace("/", "-")).date()
    except ValueError:
        return None


def daily_date(text: str) -> date:
    """Parse the value of --daily."""
    day = date.today() if text.lower() == "today" else _parsed(text)
    if day is None:
        raise TripeaksError(f"--daily needs a date such as 2027-03-14, not {quoted(text)}")
    return day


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
    return all(map(_LEVEL_DATE.fullmatch, names)) if names else DATE in part.stored.columns


def dates_of(batches: Iterable[Batch], name: str) -> list[date]:
    """Return the date of each board of the calendar `name`. Refuse a bad or a repeated date."""
    numbers: dict[date, int] = {}
    for batch in batches:
        cells = batch.columns[DATE] if DATE in batch.columns else batch.values(LEVEL)
        for number, cell in zip(batch.values("number"), cells, strict=True):
            day = _parsed(cell)
            if day is None:
                raise TripeaksError(
                    f"{name}, board {number}: date is {quoted(cell)}, not a date such as "
                    "2027-03-14. In a spreadsheet, give that column the format YYYY-MM-DD"
                )
            if day in numbers:
                raise TripeaksError(
                    f"{name}: boards {numbers[day]} and {number} both have the date {day}"
                )
            numbers[day] = number
    return list(numbers)


# --- `play BOARDS --daily [DATE]`


def boards_and_day(boards: tuple[str, ...], daily: str) -> tuple[tuple[str, ...], str]:
    """Return BOARDS and the value of --daily, as the user meant them.

    The date is optional, so in `play --daily daily.csv` the parser takes the file for the date.
    """
    if daily.lower() != "today" and _parsed(daily) is None and os.path.exists(daily):
        return (daily, *boards), "today"
    return boards, daily


def number_on(source: Source, day: date) -> int:
    """Return the number of the board that a calendar has for a day. `source` must be rereadable."""
    if not has_dates(source):
        raise TripeaksError(
            "--daily cannot be used with BOARDS that have no dates, such as "
            f"{source.name}: make a calendar with `tripeaks export --daily`"
        )
    batches = list(source.batches(facts=False))
    dates = dates_of(batches, source.name)
    if day not in dates:
        raise TripeaksError(
            f"{source.name} has no board for {day}: its dates are from {min(dates)} to {max(dates)}"
        )
    numbers = [number for batch in batches for number in batch.values("number")]
    number = numbers[dates.index(day)]
    # `play` opens the first board with this number, so that must be the same deal.
    deals = [deal for batch in batches for deal in batch.values("deal")]
    if deals[numbers.index(number)] != deals[dates.index(day)]:
        raise TripeaksError(f"{source.name} has two different boards with the number {number}")
    return int(number)


def dates_by_number(source: Source) -> dict[int, date]:
    """Return the date of each board number in a calendar. `source` must be rereadable."""
    batches = list(source.batches(facts=False))
    numbers = (number for batch in batches for number in batch.values("number"))
    return dict(zip(numbers, dates_of(batches, source.name), strict=True))
