"""Compare two sets of boards by their numbers."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tripeaks_cli.boards.by_number import check_count, rows_by_number
from tripeaks_cli.boards.source import Source
from tripeaks_cli.jobs.computed import batch_size_for
from tripeaks_cli.jobs.deal_sets import Digests, card_digests
from tripeaks_cli.jobs.runner import Runner, Workers
from tripeaks_cli.store.batch import Batch
from tripeaks_cli.store.columns import json_number

CHANGES = ("added", "removed", "changed")
RULES = "rules"  # the change that has no number


class Difference(NamedTuple):
    numbers: NDArray[Any]  # in ascending order
    changes: NDArray[Any]  # for each number, an index into CHANGES
    unchanged: int
    rules_differ: bool

    def __bool__(self) -> bool:
        return self.rules_differ or bool(len(self.numbers))

    def boards(self) -> Iterator[tuple[int, str]]:
        return ((int(n), CHANGES[i]) for n, i in zip(self.numbers, self.changes, strict=True))

    def to_json(self) -> Iterator[dict[str, Any]]:
        if self.rules_differ:
            yield {"number": None, "change": RULES}
        for number, change in self.boards():
            yield {"number": json_number(number), "change": change}


def diff(old: Source, new: Source, workers: Workers) -> Difference:
    for source in (old, new):
        check_count(source, "diff")
    old_games, new_games = set(old.origins.variants), set(new.origins.variants)
    # If each side has one game, any difference in the rules is reported once, and not by board.
    has_one_game = len(old_games) == len(new_games) == 1
    with workers.start() as runner:
        before, old_deals = _deals_by_number(old, runner, of_any_game=has_one_game)
        after, new_deals = _deals_by_number(new, runner, of_any_game=has_one_game)
    shared, old_rows, new_rows = np.intersect1d(before, after, True, return_indices=True)
    changed = shared[old_deals[old_rows] != new_deals[new_rows]]
    groups = [np.delete(after, new_rows), np.delete(before, old_rows), changed]
    numbers = np.concatenate(groups)
    changes = np.repeat(np.arange(len(CHANGES), dtype=np.uint8), list(map(len, groups)))
    order = np.argsort(numbers)
    rules_differ = has_one_game and old_games != new_games
    return Difference(numbers[order], changes[order], len(shared) - len(changed), rules_differ)


def _deals_by_number(
    source: Source, runner: Runner, *, of_any_game: bool
) -> tuple[NDArray[Any], Digests]:
    """Return the source's numbers in ascending order, and a digest of the deal of each."""
    runner.track(source.total)
    batches = source.batches(batch_size_for(runner, source), facts=False)
    pairs = runner.map(partial(_digested, of_any_game), batches)
    numbers, digests = map(np.concatenate, zip(*pairs, strict=True))
    rows = rows_by_number(numbers, digests, source.name)
    return numbers[rows], digests[rows]


def _digested(of_any_game: bool, batch: Batch) -> tuple[NDArray[Any], Digests]:
    return batch.columns["number"], card_digests(batch, of_any_game=of_any_game)
