"""Make a calendar for `export --daily`: choose a board for each date."""

import random
from collections import Counter, defaultdict, deque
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
from tripeaks_cli.jobs.deal_sets import Screen
from tripeaks_cli.jobs.runner import Runner
from tripeaks_cli.jobs.selection import Filter, Selection, lacking_grade
from tripeaks_cli.options import GRADES, names_of
from tripeaks_cli.store.batch import Batch
from tripeaks_cli.store.columns import DATE
from tripeaks_cli.wording import counted

_DAYS_IN_WEEK = 7
_SAMPLE_GROWTH = 3

_BoardsByGrade = defaultdict[str, deque[Batch]]  # Each batch holds one board.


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
        if daily is not None and chosen.solvable is False:
            raise TripeaksError("a calendar holds only solvable boards, so leave out --unsolvable")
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
        if lacking := lacking_grade(source, calendar.week):
            raise TripeaksError(f"{lacking}: leave that grade out of --week")
        days = islice(calendar.days(), chosen.asked)
        self._grades = [calendar.week[day.weekday()] for day in days]

    def _picked(self) -> Iterator[Batch]:
        found = self._from_the_start() if self.chosen.limit else self._from_a_sample()
        for grade, count in Counter(self._grades).items():
            if len(found[grade]) < count:
                raise TripeaksError(
                    f"the calendar needs {counted(count, f'{grade} board')}, but only "
                    f"{len(found[grade]):,} of {self._source.name} matched: give more boards, or "
                    "ask for fewer days"
                )
        self.matched = len(self._grades)
        batches = Batch.packed(found[grade].popleft() for grade in self._grades)
        pieces = (piece for batch in batches for piece in batch.pieces(self._size))
        yield from self._runner.map(partial(complete, wanted=self._names), pieces)

    def _graded(self, chosen: Filter) -> Selection:
        return Selection(self._source, chosen, ["solvable", "difficulty"], self._runner)

    def _from_the_start(self) -> _BoardsByGrade:
        batches = self._graded(replace(self.chosen, limit=None))
        return self._first_of_each_grade(board for batch in batches for board in batch.pieces(1))

    def _from_a_sample(self) -> _BoardsByGrade:
        """Grading is slow, so only a few times as many boards as there are days are tried first."""
        size = len(self._grades)
        while True:
            size *= _SAMPLE_GROWTH
            sample = self._graded(replace(self.chosen, sample=size))
            rows = [(batch, row) for batch in sample for row in range(len(batch))]
            random.Random(str(self.chosen.seed)).shuffle(rows)
            found = self._first_of_each_grade(batch.rows(slice(at, at + 1)) for batch, at in rows)
            if len(rows) < size or sum(map(len, found.values())) == len(self._grades):
                self.last_scanned = None
                return found

    def _first_of_each_grade(self, boards: Iterable[Batch]) -> _BoardsByGrade:
        """Return as many boards of each grade as the calendar needs, or all that there are."""
        self.screen = Screen()
        lacking = Counter(self._grades)
        found: _BoardsByGrade = defaultdict(deque)
        for board in boards:
            [grade] = board.columns["difficulty"]
            # A board has no grade unless it is solvable, and the screen counts such boards.
            if (lacking[grade] or grade is None) and len(self.screen.passed(board)):
                found[grade].append(board)
                lacking[grade] -= 1
                [self.last_scanned] = board.values("number")
                if not lacking.total():
                    break
        return found
