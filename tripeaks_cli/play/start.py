"""Choose the boards of a session of `play` from its BOARDS and flags, and the one to start with."""

import os
from collections.abc import Callable, Mapping
from datetime import date
from functools import partial
from typing import NamedTuple

from tripeaks_cli.boards.dates import daily_date, dates_of, has_dates
from tripeaks_cli.boards.given import Words
from tripeaks_cli.boards.open import open_boards
from tripeaks_cli.boards.source import Source
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.jobs.selection import Filter
from tripeaks_cli.options import Numbering
from tripeaks_cli.play.game import Board
from tripeaks_cli.play.playlist import onwards

# The range from which a random board is picked. Its numbers are short, and so are easy to share.
_ANY_BOARD = "1-999999"


class Start(NamedTuple):
    boards: tuple[str, ...]  # the BOARDS that were opened
    source: Source
    number: int | None  # the board to start with, if it is not the first or a random one
    at_random: bool
    introduce: Callable[[Board], str] | None  # gives a sentence about a daily board


def start_of(
    boards: tuple[str, ...],
    options: BoardOptions,
    *,
    number: int | None,
    level: str | None,
    daily: str | None,
    chosen: Filter,
    at_terminal: bool,
) -> Start:
    """Open the boards that the flags ask for."""
    day = None
    if daily is not None:
        is_foreign = options.numbering not in (None, Numbering.NATIVE)
        others = {"--board": number, "--level": level, "--raw": options.raw}
        filters = {"--difficulty": chosen.difficulty, "--fair": chosen.fair}
        _refuse_with_daily({**others, **filters, "--numbering": is_foreign})
        boards, day = _boards_and_day(boards, daily)
    has_calendar = day is not None and bool(boards)
    if not boards:
        # The leading 0 keeps the number from being mistaken for a folder named after the date.
        boards = (_ANY_BOARD if day is None else f"0{daily_number(day)}",)
    # A half-played position has no grade or fairness, so a filter refuses positions.
    source = open_boards(Words.expanded(boards), options, positions=not chosen.picks).rereadable()
    introduce = None if day is None else daily_note
    if day is not None and has_calendar:
        number, calendar = _look_up(source, day)
        introduce = partial(daily_note, calendar=calendar)
    is_chosen = (number, level) != (None, None)
    at_random = at_terminal and source.total != 1 and not is_chosen
    if at_terminal and source.numbers and source.total == 1 and not chosen.picks:
        first = source.numbers.at(0)
        source = onwards(source.origin, first)
        number = number if is_chosen else first
    return Start(boards, source, number, at_random, introduce)


# --- The daily board


def _refuse_with_daily(flags: Mapping[str, object]) -> None:
    for name, value in flags.items():
        if value:
            raise TripeaksError(
                "the daily board is the same solvable board for everyone, so --daily cannot be "
                f"used with {name}"
            )


def _boards_and_day(boards: tuple[str, ...], daily: str) -> tuple[tuple[str, ...], date]:
    """Return BOARDS and the date of --daily, as the user meant them.

    The date is optional, so in `play --daily daily.csv` the parser takes the file for the date.
    """
    try:
        return boards, daily_date(daily)
    except TripeaksError:
        if not os.path.exists(daily):
            raise
    return (daily, *boards), date.today()


def _look_up(source: Source, day: date) -> tuple[int, dict[int, date]]:
    """Return the number of a calendar's board for a day, and the date of each of its numbers."""
    if not has_dates(source):
        raise TripeaksError(
            "--daily cannot be used with BOARDS that have no dates, such as "
            f"{source.name}: make a calendar with `tripeaks export --daily`"
        )
    batches = list(source.with_own_columns().batches(facts=False))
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
    return number, dict(zip(numbers, dates, strict=True))


def daily_number(day: date) -> int:
    """Return the board number for a date, which is the date's digits: 20270314 for 2027-03-14."""
    return int(f"{day:%Y%m%d}")


def daily_note(board: Board, calendar: Mapping[int, date] | None = None) -> str:
    """Return a sentence that says for which date, if any, this is the daily board.

    `calendar` gives the date of each board number. Without it, the number's digits are the date.
    """
    number = board.number
    if calendar:
        when = calendar[number]
    else:
        try:
            when = date(number // 10_000, number // 100 % 100, number % 100)
        except (ValueError, OverflowError):
            return "This is not a daily board."
    day = {0: "today, ", 1: "tomorrow, "}.get((when - date.today()).days, "")
    return f"This is the daily board for {day}{when}."
