"""Leave out deals that were used before, whatever their numbers."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tripeaks_cli.boards.joined_source import JoinedSource
from tripeaks_cli.boards.number_list import Numbered, without_numbers
from tripeaks_cli.boards.source import Source
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jobs.facts import batch_size_for, complete
from tripeaks_cli.jobs.runner import Runner
from tripeaks_cli.rows.batch import Batch

# With this many cards dealt, two numbers do not share a deal by chance. In a tiny game they do.
_CARDS_FOR_UNIQUE_DEALS = 20


class DealSet:
    """Deals and their games, as digests of 8 bytes."""

    def __init__(self, digests: list[NDArray[np.uint64]]) -> None:
        self._sorted = np.concatenate([np.empty(0, np.uint64), *digests])
        self._sorted.sort()

    def __len__(self) -> int:
        return len(self._sorted)

    def holds(self, batch: Batch) -> NDArray[np.bool_]:
        digests = _digests(batch)
        first, end = (np.searchsorted(self._sorted, digests, side) for side in ("left", "right"))
        return first < end


def _digests(batch: Batch) -> NDArray[np.uint64]:
    deals = complete(batch, ()).columns["deal"]
    codes = _codes(batch.origin.variant)[np.arange(deals.shape[1]), deals]
    digests: NDArray[np.uint64] = np.bitwise_xor.reduce(codes, axis=1)
    return digests


@cache
def _codes(variant: Variant) -> NDArray[Any]:
    """A random word for each card at each place of a deal line. No two games have the same."""
    dice = np.random.PCG64(int(variant.key, 16))
    return dice.random_raw((variant.line_length, max(variant.cards) + 1))


def excluding(source: Source, excluded: Sequence[Source], runner: Runner) -> tuple[Source, DealSet]:
    """The boards to go through, and the deals among them to leave out.

    Numbers are taken from numbers where that comes to the same, which deals and keeps nothing.
    """
    parts = list(source.parts)
    digests: list[NDArray[np.uint64]] = []
    for unwanted in excluded:
        rivals = [part for part in parts if set(part.variants) & set(unwanted.variants)]
        if not all(_are_numbered_alike(part, unwanted) for part in rivals):
            runner.track(unwanted.total)
            batches = unwanted.batches(batch_size_for(runner, unwanted), facts=False)
            digests += runner.map(_digests, batches)
        elif isinstance(unwanted, Numbered):
            parts = [
                without_numbers(part, unwanted.runs)
                if part in rivals and isinstance(part, Numbered)
                else part
                for part in parts
            ]
    return JoinedSource(parts) if parts[1:] else parts[0], DealSet(digests)


def _are_numbered_alike(one: Source, other: Source) -> bool:
    variant = one.origin.variant
    return (
        isinstance(one, Numbered)
        and isinstance(other, Numbered)
        and one.origin == other.origin
        and variant.line_length - variant.layout.wild.bit_count() >= _CARDS_FOR_UNIQUE_DEALS
    )
