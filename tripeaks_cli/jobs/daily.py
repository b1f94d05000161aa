"""Make a calendar for `export --daily`: choose a board for each date."""

import random
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from tripeaks_cli.boards.dates import daily_date
from tripeaks_cli.boards.source import Source
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.jobs.computed import complete
from tripeaks_cli.jobs.runner import Runner
from tripeaks_cli.jobs.selection import Filter, Selection
from tripeaks_cli.options import GRADES, names_of
from tripeaks_cli.store.batch import Batch
from tripeaks_cli.store.columns import DATE
from tripeaks_cli.wording import counted

_DAYS_IN_WEEK = 7
_POOL_GROWTH = 3


class Calendar(NamedTuple):
    first: date
    week: tuple[str, ...]  # a grade for each weekday from Monday, or empty if any board will do

    @classmethod
    def of(cls, daily: str | None, week: str | Iterable[str], chosen: Filter) -> "Calendar | None":
        """Check the values that a user gave, and return their calendar if they ask for one."""
        text = week if isinstance(week, str) else ",".join(week)
        grades = tuple(text.lower().replace(",", " ").split())
        if grades:
            names_of("grade", grades, GRADES)
            if len(grades) != _DAYS_IN_WEEK:
                raise TripeaksError(f"--week needs seven grades, Monday first, not {len(grades)}")
            if daily is None:
                raise TripeaksError("--week needs --daily, to give the calendar's first date")
            if chosen.asked is None:
                raise TripeaksError("--week needs --limit or --sample, to give the number of days")
            if chosen.difficulty:
                raise TripeaksError("give --week or --difficulty, not both")
        return None if daily is None else cls(daily_date(daily), grades)

    def days(self) -> Iterator[date]:
        """Yield consecutive dates, and raise an error if more are asked for than exist."""
        for offset in range((date.max - self.first).days + 1):
            yield self.first + timedelta(offset)
        raise TripeaksError(f"the calendar would run past {date.max}: give --limit or --sample")

    def dated(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        """Yield the batches with a date for each board."""
        days = map(date.isoformat, self.days())
        for batch in batches:
            yield batch.with_columns({DATE: np.array(list(islice(days, len(batch))), object)})


class WeekSelection(Selection):
    """A selection that has a board of the right grade for each day of a calendar, in order."""

    def __init__(
        self,
        source: Source,
        chosen: Filter,
        names: Collection[str],
        runner: Runner,
        calendar: Calendar,
    ) -> None:
        super().__init__(source.rereadable(), chosen, names, runner)
        days = islice(calendar.days(), chosen.asked)
        self._grades = [calendar.week[day.weekday()] for day in days]

    def _picked(self) -> Iterator[Batch]:
        pool = self._large_enough_pool()
        rows_left = {grade: iter(rows) for grade, rows in _rows_by_grade(pool).items()}
        picked = [next(rows_left[grade]) for grade in self._grades]
        self.matched = len(picked)
        if self.chosen.limit:
            [self.last_scanned] = pool[max(picked)].values("number")
        batches = Batch.packed(pool[row] for row in picked)
        pieces = (piece for batch in batches for piece in batch.pieces(self._size))
        yield from self._runner.map(partial(complete, wanted=self._names), pieces)

    def _large_enough_pool(self) -> list[Batch]:
        """Return graded boards, one in each batch, among which are enough of every grade.

        Grading is slow, so only a few times as many boards as there are days are tried at first.
        """
        needed = Counter(self._grades)
        size = len(self._grades)
        while True:
            size *= _POOL_GROWTH
            pool = self._pool(size)
            found = Counter({grade: len(rows) for grade, rows in _rows_by_grade(pool).items()})
            short = needed - found
            if not short:
                return pool
            if len(pool) < size:
                grade = next(iter(short))
                raise TripeaksError(
                    f"the calendar needs {counted(needed[grade], f'{grade} board')}, but only "
                    f"{found[grade]:,} of {self._source.name} matched: give more boards, or ask "
                    "for fewer days"
                )

    def _pool(self, size: int) -> list[Batch]:
        """Return up to `size` graded boards: the first ones, or a sample in random order."""
        if self.chosen.limit:
            chosen = replace(self.chosen, limit=size)
        else:
            chosen = replace(self.chosen, sample=size)
        selection = Selection(self._source, chosen, ["difficulty"], self._runner)
        pool = [board for batch in selection for board in batch.pieces(1)]
        if chosen.sample:
            random.Random(str(chosen.seed)).shuffle(pool)
        return pool


def _rows_by_grade(pool: list[Batch]) -> dict[str, list[int]]:
    """Return the indexes of each grade's boards. A deal that is repeated is listed only once."""
    rows: dict[str, list[int]] = {}
    seen = set()
    for row, board in enumerate(pool):
        deal = (board.origin.variant, board.columns["deal"].tobytes())
        if deal not in seen:
            seen.add(deal)
            rows.setdefault(board.columns["difficulty"][0], []).append(row)
    return rows
