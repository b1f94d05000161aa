"""Select boards by their properties or as a seeded sample, and leave out excluded deals."""

import hashlib
import random
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tripeaks_cli.boards.numbers import NumberRuns, parse_range
from tripeaks_cli.boards.source import NumberedSource, Source, joined
from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jobs.computed import batch_size, batch_size_for, check_provable, complete
from tripeaks_cli.jobs.runner import Runner
from tripeaks_cli.jobs.starts import provisional_numbers
from tripeaks_cli.options import GRADES, names_of
from tripeaks_cli.solver.engine import require_swept
from tripeaks_cli.store.batch import Batch, Origin, column_of
from tripeaks_cli.store.columns import VERDICT
from tripeaks_cli.wording import quoted

# --- Leaving out deals that were used before, whatever their numbers


# If at least this many cards are dealt, two numbers will not get the same deal by chance. In a
# smaller game they may.
_CARDS_FOR_UNIQUE_DEALS = 20


class DealSet:
    """A set of deals, each stored as an 8-byte digest of its cards and its game."""

    def __init__(self, digests: list[NDArray[np.uint64]]) -> None:
        self._sorted = np.concatenate([np.empty(0, np.uint64), *digests])
        self._sorted.sort()

    def __len__(self) -> int:
        return len(self._sorted)

    def holds(self, batch: Batch) -> NDArray[np.bool_]:
        """Return a mask of the boards whose deals are in the set."""
        digests = _digests(batch)
        first, end = (np.searchsorted(self._sorted, digests, side) for side in ("left", "right"))
        return first < end


def _digests(batch: Batch) -> NDArray[np.uint64]:
    """Return the Zobrist hash of each deal: the XOR of the codes of its cards."""
    deals = complete(batch, ()).columns["deal"]
    codes = _codes(batch.origin.variant)[np.arange(deals.shape[1]), deals]
    digests: NDArray[np.uint64] = np.bitwise_xor.reduce(codes, axis=1)
    return digests


@cache
def _codes(variant: Variant) -> NDArray[Any]:
    """Return a random 64-bit code for each card at each place of a deal line.

    The codes are seeded by the game's key, so they differ from game to game.
    """
    rng = np.random.PCG64(int(variant.key, 16))
    return rng.random_raw((variant.deal_line_length, max(variant.cards) + 1))


def excluding(source: Source, excluded: Sequence[Source], runner: Runner) -> tuple[Source, DealSet]:
    """Return the boards to scan, and the deals that must be left out of them.

    If the source and the excluded boards are numbered in the same way, the excluded numbers are
    simply removed from the source. That needs no dealing and no digests.
    """
    parts = list(source.parts)
    digests: list[NDArray[np.uint64]] = []
    for unwanted in excluded:
        same_game = [
            part for part in parts if set(part.origins.variants) & set(unwanted.origins.variants)
        ]
        if not all(_are_numbered_alike(part, unwanted) for part in same_game):
            runner.track(unwanted.total)
            batches = unwanted.batches(batch_size_for(runner, unwanted), facts=False)
            digests += runner.map(_digests, batches)
        else:
            parts = [_without(part, unwanted) if part in same_game else part for part in parts]
    return joined(parts), DealSet(digests)


def _without(source: Source, unwanted: Source) -> Source:
    assert source.numbers and unwanted.numbers
    return NumberedSource(source.numbers.without(unwanted.numbers).runs, source.origin)


def _are_numbered_alike(one: Source, other: Source) -> bool:
    """Return whether boards of two sources have equal deals if and only if their numbers match."""
    variant = one.origin.variant
    return (
        one.numbers is not None
        and other.numbers is not None
        and one.origin == other.origin
        and variant.deal_line_length - variant.layout.wild.bit_count() >= _CARDS_FOR_UNIQUE_DEALS
    )


# --- Filters and samples


# These two columns are used for sampling, and are never written.
_KEY = "key"  # a random sort key
_ROW = "row"  # the board's row in the source
_SAMPLE_BATCH = 8192


@dataclass(frozen=True)
class Filter:
    """The conditions that a board must meet, and how many of the matching boards to take."""

    solvable: bool | None = None
    min_draws: range | None = None
    difficulty: tuple[str, ...] = ()
    limit: int | None = None
    sample: int | None = None
    seed: int = 0
    without: DealSet | None = None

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
        """Check the values that a user gave, and return their filter."""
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
                    raise TripeaksError(
                        f"give a number or a range such as 8-12, not {quoted(text)}"
                    )
        grades = tuple(names_of("difficulty", difficulty, GRADES))
        return cls(solvable, draws, grades, limit, sample, seed)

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
            "solvable": self.solvable is not None,
            "min_draws": bool(self.min_draws),
            "difficulty": bool(self.difficulty),
        }
        return [name for name, tested in is_tested.items() if tested]


def _matching(chosen: Filter, names: Collection[str], batch: Batch) -> tuple[Batch, int]:
    """Return the matching boards with the columns in `names`, and the last number scanned."""
    last = int(batch.columns["number"][-1])
    # `min_draws`, `min_left` and `solution` take almost no extra time when they are computed with
    # the verdict. Slower columns are computed at the end, and only for the boards that are kept.
    cheap = {*VERDICT, "solution"} & set(names)
    batch = complete(batch, {*chosen.columns, *cheap})
    keep = ~chosen.without.holds(batch) if chosen.without else np.ones(len(batch), bool)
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
    """An iterable of the batches of boards that a filter selects from a source.

    `origins`, `matched`, `provisional` and `last_scanned` are final once the iteration ends.
    """

    def __init__(
        self, source: Source, chosen: Filter, names: Collection[str], runner: Runner
    ) -> None:
        self._source, self.chosen, self._runner = source, chosen, runner
        self._names = tuple(names)
        for origin in source.origins:
            check_provable(origin, names)
            if chosen.min_draws:
                require_swept(origin.variant, "the fewest draws of every board")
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
        task = partial(_matching, self.chosen, ())
        size = batch_size_for(self._runner, self._source, self.chosen.columns)
        for batch, _ in self._runner.map(task, self._source.batches(size)):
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
