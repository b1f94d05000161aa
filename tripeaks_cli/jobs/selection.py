"""Select boards by their properties or as a seeded sample."""

import hashlib
import logging
import random
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np

from tripeaks_cli.boards.numbers import NumberRuns, range_of
from tripeaks_cli.boards.source import Source
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.jobs.computed import batch_size, batch_size_for, check_provable, complete
from tripeaks_cli.jobs.deal_sets import DealSet, Screen, card_digests
from tripeaks_cli.jobs.runner import Runner
from tripeaks_cli.jobs.starts import provisional_numbers
from tripeaks_cli.options import FAIR, GRADES, names_of
from tripeaks_cli.solver.engine import require_swept
from tripeaks_cli.store.batch import Batch, Origin, column_of
from tripeaks_cli.store.columns import DIFFICULTY, FAIRNESS, VERDICT
from tripeaks_cli.wording import capitalised

_log = logging.getLogger(__name__)

# These two columns are used for sampling, and are never written.
_KEY = "key"  # a random sort key
_ROW = "row"  # the board's row in the source
_SAMPLE_BATCH = 8192
_WITH_THE_VERDICT = {*VERDICT, "solution"}  # These take almost no longer than `solvable` alone.


@dataclass(frozen=True)
class Filter:
    """The conditions that a board must meet, and how many of the matching boards to take."""

    solvable: bool | None = None
    min_draws: range | None = None
    difficulty: tuple[str, ...] = ()
    limit: int | None = None
    sample: int | None = None
    seed: int = 0
    fair: bool = False
    without: DealSet | None = None

    @classmethod
    def of(
        cls,
        solvable: bool | None = None,
        min_draws: str | int | tuple[int, int] | None = None,
        difficulty: str | Iterable[str] = (),
        limit: int | None = None,
        sample: int | None = None,
        seed: int = 0,
        fair: bool = False,
    ) -> "Filter":
        """Check the values that a user gave, and return their filter."""
        if limit is not None and sample is not None:
            raise TripeaksError(
                "give --limit for the first boards or --sample for random ones, not both"
            )
        if any(count is not None and count < 1 for count in (limit, sample)):
            raise TripeaksError("limit and sample must be 1 or more")
        draws = None if min_draws is None else range_of("--min-draws", min_draws)
        grades = tuple(names_of("difficulty", difficulty, GRADES))
        return cls(solvable, draws, grades, limit, sample, seed, fair)

    @property
    def picks(self) -> bool:
        """Return whether this filter may leave any board out."""
        return bool(self.columns or self.asked) or self.without is not None

    @property
    def asked(self) -> int | None:
        """Return how many boards are asked for, or None if all matching boards are."""
        return self.sample if self.limit is None else self.limit

    @property
    def columns(self) -> list[str]:
        """Return the columns that this filter tests."""
        is_tested = {
            "solvable": self.solvable is not None or bool(self.difficulty) or self.fair,
            "min_draws": bool(self.min_draws),
            "difficulty": bool(self.difficulty),
            "fairness": self.fair,
        }
        return [name for name, tested in is_tested.items() if tested]

    @property
    def facts(self) -> tuple[str, ...]:
        """Return the further columns that an output gets, because this filter tests them."""
        return (DIFFICULTY if self.difficulty else ()) + (FAIRNESS if self.fair else ())

    def check_provable(self, source: Source) -> None:
        """Raise an error if the boards cannot be tested, and warn if none is likely to match."""
        if self.min_draws:
            for variant in source.origins.variants:
                require_swept(variant, "the fewest draws of every board")
        if self.difficulty and (lacking := lacking_grade(source, self.difficulty)):
            _log.warning("%s, so few or no boards will match.", capitalised(lacking))

    def matching(self, batch: Batch, names: Collection[str]) -> Batch:
        """Return the boards that meet the conditions, with the columns in `names`.

        The quick tests come first, so that slow columns are computed for as few boards as possible.
        """
        if batch.positions:  # Nothing can be asked of half-played boards.
            return batch
        batch = complete(batch, _WITH_THE_VERDICT & {*names, *self.columns})
        keep = np.ones(len(batch), bool)
        if self.without:
            keep &= ~self.without.holds(card_digests(batch))
        if self.solvable is not None:
            keep &= batch.columns["solvable"] == self.solvable
        if self.min_draws:
            draws = batch.columns["min_draws"]
            keep &= (draws >= self.min_draws.start) & (draws < self.min_draws.stop)
        batch = batch.rows(keep)
        if self.difficulty:
            batch = complete(batch, ["difficulty"])
            grades = batch.columns["difficulty"]
            batch = batch.rows(np.array([grade in self.difficulty for grade in grades], bool))
        if self.fair:
            batch = complete(batch, ["fairness"])
            batch = batch.rows(batch.columns["fairness"] >= FAIR)
        return complete(batch, names)


def _matching(chosen: Filter, names: Collection[str], batch: Batch) -> tuple[Batch, int]:
    """Return the matching boards, and the last number scanned."""
    return chosen.matching(batch, names), int(batch.columns["number"][-1])


def lacking_grade(source: Source, grades: Collection[str]) -> str:
    """Return a message if numbered boards are unlikely ever to get one of `grades`, or else ""."""
    from tripeaks_cli.analysis.difficulty import grading_of

    variant = source.origin.variant
    if all(part.numbers for part in source.parts):
        for grade in grades:
            if grade not in grading_of(variant).grades_given:
                return f"none of the boards that set the grades of {variant} is graded {grade}"
    return ""


class Selection:
    """An iterable of the batches of boards that a filter selects from a source.

    With a `screen`, the boards that match must also pass that.

    `origins`, `matched`, `provisional` and `last_scanned` are final once the iteration ends.
    """

    def __init__(
        self,
        source: Source,
        chosen: Filter,
        names: Collection[str],
        runner: Runner,
        screen: Screen | None = None,
    ) -> None:
        self._source, self.chosen, self._runner = source, chosen, runner
        self.screen = screen
        self._screened_by = ("solvable",) if screen else ()
        self._names = (*names, *self._screened_by)
        for origin in source.origins:
            check_provable(origin, names)
        chosen.check_provable(source)
        scanned = source.total if chosen.columns or chosen.without else chosen.asked or source.total
        wanted = [*names, *chosen.columns]
        self._size = min(batch_size(runner, origin, scanned, wanted) for origin in source.origins)
        self.origins: list[Origin] = []  # the origins of the selected boards
        self.matched = self.provisional = 0
        self.last_scanned: int | None = None

    def __iter__(self) -> Iterator[Batch]:
        for batch in self._picked():
            self.provisional += len(provisional_numbers(batch))
            if len(batch) and batch.origin not in self.origins:
                self.origins.append(batch.origin)
            yield batch

    def _picked(self) -> Iterator[Batch]:
        source, chosen = self._source, self.chosen
        self._runner.track(None if chosen.asked else source.total)
        if chosen.sample is None:
            yield from self.among(source.batches(self._size), chosen.limit)
            return
        if source.numbers and source.total:
            # If numbers are visited in random order, the first matches are a fair sample. So even
            # an enormous range need not be scanned in full.
            shuffled = _shuffled(source.numbers, source.origin, chosen.seed, self._size)
            found = Batch.joined(list(self.among(shuffled, chosen.sample)))
            sample = [found.rows(np.argsort(found.columns[_ROW]))]
        else:
            # Every board is read, so slow columns are computed only after the sample is known.
            kept = self._lowest_keys(chosen.sample)
            pieces = (piece for batch in kept for piece in batch.pieces(self._size))
            sample = list(self._runner.map(partial(complete, wanted=self._names), pieces))
        self.matched = sum(map(len, sample))
        self.last_scanned = None
        for batch in sample:
            yield from batch.pieces(_SAMPLE_BATCH)

    def among(self, batches: Iterator[Batch], limit: int | None = None) -> Iterator[Batch]:
        """Yield the matching boards of these batches, and stop after `limit` of them."""
        task = partial(_matching, self.chosen, self._names)
        for batch, last in self._runner.map(task, batches):
            if self.screen:
                batch = self.screen.passed(batch, limit and limit - self.matched)
            enough = limit is not None and self.matched + len(batch) >= limit
            if limit is not None and enough:
                batch = batch.rows(slice(limit - self.matched))
                last = int(batch.columns["number"][-1])
            self.matched += len(batch)
            self.last_scanned = last
            yield batch
            if enough:
                return

    def _lowest_keys(self, count: int) -> list[Batch]:
        """Return a sample of `count` matching boards, in their original order.

        Each match gets a random key, and those with the lowest keys are kept.
        """
        rng = np.random.PCG64(_seed_number(self.chosen.seed))
        kept: list[Batch] = []
        rows_kept = 0
        task = partial(_matching, self.chosen, self._screened_by)
        size = batch_size_for(self._runner, self._source, self.chosen.columns)
        for batch, _ in self._runner.map(task, self._source.batches(size)):
            if self.screen:
                batch = self.screen.passed(batch)
            if not len(batch):
                continue
            batch.columns[_KEY] = rng.random_raw(len(batch))
            kept.append(batch)
            rows_kept += len(batch)
            if rows_kept > 2 * count:
                kept = _with_lowest_keys(kept, count)
                rows_kept = count
        return _with_lowest_keys(kept, count) if kept else []


def _with_lowest_keys(batches: list[Batch], count: int) -> list[Batch]:
    keys = np.concatenate([batch.columns[_KEY] for batch in batches])
    keep = np.zeros(len(keys), bool)
    keep[np.argsort(keys, kind="stable")[:count]] = True
    by_batch = np.split(keep, np.cumsum([len(batch) for batch in batches[:-1]], dtype=int))
    kept = (batch.rows(mask) for batch, mask in zip(batches, by_batch, strict=True))
    return list(Batch.packed(batch for batch in kept if len(batch)))


def _seed_number(seed: int) -> int:
    """Hash a user's seed, which may be negative, into a seed for a random generator."""
    return int.from_bytes(hashlib.sha256(str(seed).encode()).digest())


def _shuffled(numbers: NumberRuns, origin: Origin, seed: int, size: int) -> Iterator[Batch]:
    """Yield batches of the numbers in a seeded random order.

    The column _ROW holds each number's index in the original order.
    """
    rows = permutation(numbers.count, seed)
    while some := list(islice(rows, size)):
        picked = column_of("number", list(map(numbers.at, some)))
        yield Batch(origin, {"number": picked, _ROW: column_of("number", some)})


def permutation(count: int, seed: int) -> Iterator[int]:
    """Yield 0 to `count - 1` in a seeded random order, in constant memory."""
    bits = max(8, (count - 1).bit_length())
    mask = (1 << bits) - 1
    rng = random.Random(_seed_number(seed))
    rounds = [(rng.getrandbits(bits) | 1, rng.getrandbits(bits)) for _ in range(6)]
    for index in range(1 << bits):
        # Each step is a bijection on integers of `bits` bits, so every value comes up exactly once.
        for factor, offset in rounds:
            index = (index * factor + offset) & mask
            index ^= index >> bits // 2
        if index < count:
            yield index
