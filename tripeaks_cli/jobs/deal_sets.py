"""Recognise deals that were used before, whatever their numbers."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tripeaks_cli.boards.source import NumberedSource, Source, joined
from tripeaks_cli.game.cards import MAX_SPOTS, MAX_STOCK, UNKNOWN
from tripeaks_cli.jobs.computed import batch_size_for, complete
from tripeaks_cli.jobs.runner import Runner
from tripeaks_cli.store.batch import Batch
from tripeaks_cli.wording import counted

Digests = NDArray[np.uint64]

# If at least this many cards are dealt, two numbers will not get the same deal by chance. In a
# smaller game they may.
_CARDS_FOR_UNIQUE_DEALS = 20


def card_digests(batch: Batch, *, of_any_game: bool = False) -> Digests:
    """Return 8 bytes for each deal, which identify its cards and, by default, its game."""
    digests = _hashed(complete(batch, ()).columns["deal"])
    return digests if of_any_game else digests ^ _game_code(batch)


def rank_digests(batch: Batch) -> Digests:
    """Return digests that ignore suits. Deals with the same ranks in the same places play alike."""
    return _hashed(batch.columns["deal"] // 4) ^ _game_code(batch)


def _game_code(batch: Batch) -> np.uint64:
    return np.uint64(int(batch.origin.variant.key, 16))


def _hashed(deals: NDArray[Any]) -> Digests:
    """Return the Zobrist hash of each row: the XOR of a random code for each value and place."""
    digests: Digests = np.bitwise_xor.reduce(_codes()[np.arange(deals.shape[1]), deals], axis=1)
    return digests


@cache
def _codes() -> NDArray[Any]:
    return np.random.PCG64(0).random_raw((MAX_SPOTS + 1 + MAX_STOCK, UNKNOWN + 1))


class DealSet:
    """A set of digests that takes 8 bytes for each."""

    def __init__(self) -> None:
        # Each run is sorted, and over twice as long as the next. So there are few runs to search,
        # and adding to the set seldom moves the long ones.
        self._runs: list[Digests] = []

    def __bool__(self) -> bool:
        return bool(self._runs)

    def add(self, digests: Digests) -> None:
        if not len(digests):
            return
        run = digests.copy()
        while self._runs and len(self._runs[-1]) <= 2 * len(run):
            run = np.concatenate([self._runs.pop(), run])
        run.sort()
        self._runs.append(run)

    def holds(self, digests: Digests) -> NDArray[np.bool_]:
        """Return a mask of the digests that are in the set."""
        found = np.zeros(len(digests), bool)
        for run in self._runs:
            found |= run.take(run.searchsorted(digests), mode="clip") == digests
        return found

    def are_new(self, digests: Digests) -> NDArray[np.bool_]:
        """Return a mask of the digests that are neither in the set nor earlier in `digests`."""
        is_first = np.zeros(len(digests), bool)
        is_first[np.unique(digests, return_index=True)[1]] = True
        return is_first & ~self.holds(digests)


class Screen:
    """Lets a board pass only if it is proved solvable and its deal has not passed before."""

    def __init__(self) -> None:
        self.used = DealSet()
        self.unsolvable = self.repeated = 0

    def passed(self, batch: Batch, most: int | None = None) -> Batch:
        """Return the boards that pass. The boards after the first `most` of those are ignored."""
        digests = rank_digests(batch)
        is_solvable = batch.columns["solvable"] == 1
        is_new = self.used.are_new(digests)
        rows = np.flatnonzero(is_solvable & is_new)[:most]
        examined = slice(rows[-1] + 1 if len(rows) == most else None)
        self.unsolvable += int((~is_solvable)[examined].sum())
        self.repeated += int((is_solvable & ~is_new)[examined].sum())
        self.used.add(digests[rows])
        return batch.rows(rows)

    @property
    def skipped(self) -> str:
        """Return a sentence on the boards that did not pass, or "" if all did."""
        counts = {
            "not proved solvable": self.unsolvable,
            "repeating a deal": self.repeated,
        }
        reasons = [f"{counted(count, 'board')} as {why}" for why, count in counts.items() if count]
        return f"Skipped {' and '.join(reasons)}." if reasons else ""


# --- The deals of --exclude


def excluding(source: Source, excluded: Sequence[Source], runner: Runner) -> tuple[Source, DealSet]:
    """Return the boards to scan, and the deals that must be left out of them.

    If the source and the excluded boards are numbered in the same way, the excluded numbers are
    simply removed from the source. That needs no dealing and no digests.
    """
    parts = list(source.parts)
    deals = DealSet()
    for unwanted in excluded:
        same_game = [
            part for part in parts if set(part.origins.variants) & set(unwanted.origins.variants)
        ]
        if not all(_are_numbered_alike(part, unwanted) for part in same_game):
            runner.track(unwanted.total)
            batches = unwanted.batches(batch_size_for(runner, unwanted), facts=False)
            for digests in runner.map(card_digests, batches):
                deals.add(digests)
        else:
            parts = [_without(part, unwanted) if part in same_game else part for part in parts]
    return joined(parts), deals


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
