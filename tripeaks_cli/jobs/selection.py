"""Pick boards by what is true of them: the first so many, or a seeded sample."""

import hashlib
import random
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np

from tripeaks_cli.boards.numbering import parse_range
from tripeaks_cli.boards.source import RangeSource, Source
from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.jobs.boards import provisional_numbers
from tripeaks_cli.jobs.facts import batch_size, check_provable, complete
from tripeaks_cli.jobs.runner import Runner
from tripeaks_cli.options import GRADES, names_of
from tripeaks_cli.rows.batch import Batch, column_of
from tripeaks_cli.rows.columns import VERDICT

_ORDER = "order"  # a column for sampling that never leaves this module
_PIECE = 8192


@dataclass(frozen=True)
class Filter:
    solvable: bool | None = None
    min_draws: range | None = None
    difficulty: tuple[str, ...] = ()
    limit: int | None = None
    sample: int | None = None
    seed: int = 0

    @classmethod
    def of(
        cls,
        solvable: bool | None,
        min_draws: str | int | tuple[int, int] | None,
        difficulty: str | Iterable[str],
        limit: int | None,
        sample: int | None,
        seed: int,
    ) -> "Filter":
        """A checked filter, from the values as a user gives them."""
        if limit is not None and sample is not None:
            raise TripeaksError(
                "give --limit for the first boards or --sample for random ones, not both"
            )
        if any(count is not None and count < 1 for count in (limit, sample)):
            raise TripeaksError("limit and sample must be 1 or more")
        draws = None
        if min_draws is not None:
            text = "-".join(map(str, min_draws)) if isinstance(min_draws, tuple) else str(min_draws)
            with located("--min-draws"):
                if not (draws := parse_range(text)):
                    raise TripeaksError(f"give a number or a range such as 8-12, not {text!r}")
        grades = tuple(names_of("difficulty", difficulty, GRADES))
        return cls(solvable, draws, grades, limit, sample, seed)

    @property
    def picks(self) -> bool:
        """Whether it may leave boards out."""
        return bool(self.columns or self.asked)

    @property
    def asked(self) -> int | None:
        return self.sample if self.limit is None else self.limit

    @property
    def columns(self) -> list[str]:
        """The columns that it looks at."""
        used = {"solvable": self.solvable is not None, "min_draws": self.min_draws}
        return [name for name, on in (used | {"difficulty": self.difficulty}).items() if on]


def _matching(chosen: Filter, names: Collection[str], batch: Batch) -> tuple[Batch, int]:
    """The matching boards with the columns in `names`, and the last number scanned."""
    last = int(batch.columns["number"][-1])
    # Counts and a line come almost free with the verdict; dearer columns wait for the boards kept.
    batch = complete(batch, {*chosen.columns, *({*VERDICT, "solution"} & set(names))})
    keep = np.ones(len(batch), bool)
    if chosen.solvable is not None:
        keep &= batch.columns["solvable"] == chosen.solvable
    if chosen.min_draws:
        draws = batch.columns["min_draws"]
        keep &= (draws >= chosen.min_draws.start) & (draws < chosen.min_draws.stop)
    if chosen.difficulty:
        keep &= np.array(
            [grade in chosen.difficulty for grade in batch.columns["difficulty"]], bool
        )
    return complete(batch.rows(keep), names), last


class Selection:
    """Iterate for the batches. The counts are final when that ends."""

    def __init__(
        self, source: Source, chosen: Filter, names: Collection[str], runner: Runner
    ) -> None:
        self._source, self.chosen, self._runner = source, chosen, runner
        self._task = partial(_matching, chosen, tuple(names))
        check_provable(source.origin, names)
        scanned = source.total if chosen.columns else chosen.asked or source.total
        self._size = batch_size(runner, source.origin, scanned, [*names, *chosen.columns])
        self.matched = self.provisional = 0
        self.last_scanned: int | None = None

    def __iter__(self) -> Iterator[Batch]:
        for batch in self._picked():
            self.provisional += len(provisional_numbers(batch))
            yield batch

    def _picked(self) -> Iterator[Batch]:
        source, chosen = self._source, self.chosen
        self._runner.track(None if chosen.asked else source.total)
        if chosen.sample is None:
            yield from self.among(source.batches(self._size), chosen.limit)
            return
        if isinstance(source, RangeSource):
            # Met in random order, the first to match are a fair sample of even an enormous range.
            found = list(self.among(_shuffled(source, chosen.seed, self._size), chosen.sample))
            sample, order = Batch.joined(found), "number"
        else:
            sample, order = self._lowest_keys(chosen.sample), _ORDER
        sample = sample.rows(np.argsort(sample.columns[order], kind="stable"))
        self.matched, self.last_scanned = len(sample), None
        for start in range(0, len(sample), _PIECE):
            yield sample.rows(slice(start, start + _PIECE))

    def among(self, batches: Iterator[Batch], limit: int | None = None) -> Iterator[Batch]:
        """The first `limit` matches in these batches."""
        for batch, last in self._runner.map(self._task, batches):
            enough = limit is not None and self.matched + len(batch) >= limit
            if limit is not None and enough:
                batch = batch.rows(slice(limit - self.matched))
                last = int(batch.columns["number"][-1])
            self.matched += len(batch)
            self.last_scanned = last
            yield batch
            if enough:
                return

    def _lowest_keys(self, count: int) -> Batch:
        """Give each match a random key, and keep the `count` lowest."""
        dice = np.random.PCG64(_seed_number(self.chosen.seed))
        kept: list[Batch] = []

        def pruned() -> Batch:
            batch = Batch.joined(kept)
            return batch.rows(np.argsort(batch.columns["key"], kind="stable")[:count])

        for batch in self.among(self._source.batches(self._size)):
            batch.columns["key"] = dice.random_raw(len(batch))
            batch.columns[_ORDER] = np.arange(self.matched - len(batch), self.matched)
            kept.append(batch)
            if sum(map(len, kept)) > 2 * count or len(kept) > 1000:
                kept = [pruned()]
        return pruned()


def _seed_number(seed: int) -> int:
    return int.from_bytes(hashlib.sha256(str(seed).encode()).digest())


def _shuffled(source: RangeSource, seed: int, size: int) -> Iterator[Batch]:
    numbers = (source.numbers.start + index for index in permutation(source.total, seed))
    while some := list(islice(numbers, size)):
        yield Batch(source.origin, {"number": column_of("number", some)})


def permutation(count: int, seed: int) -> Iterator[int]:
    """0 to `count - 1` in a seeded random order, with no list of them kept."""
    bits = max(8, (count - 1).bit_length())
    mask, dice = (1 << bits) - 1, random.Random(_seed_number(seed))
    rounds = [(dice.getrandbits(bits) | 1, dice.getrandbits(bits)) for _ in range(6)]
    for index in range(1 << bits):
        # Each step can be undone, so every value comes up exactly once.
        for factor, offset in rounds:
            index = (index * factor + offset) & mask
            index ^= index >> bits // 2
        if index < count:
            yield index
