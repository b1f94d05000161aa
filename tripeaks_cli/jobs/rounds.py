"""Measure the variants of `compare` on the same boards, and keep each board's results together.

The boards are taken in *rounds*. In a round, one variant after another is measured on all the
round's boards. So a layout's graph serves many batches before the next layout needs its memory, and
only one round's results have to be held board by board.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from tripeaks_cli.analysis.comparison import Measure, Wins
from tripeaks_cli.boards.shuffles import Shuffles
from tripeaks_cli.jit.simd import Array
from tripeaks_cli.jobs.computed import complete
from tripeaks_cli.jobs.runner import Runner
from tripeaks_cli.players.run import play_games, seconds_per_play
from tripeaks_cli.solver.engine import is_swept
from tripeaks_cli.solver.shuffle import dealt
from tripeaks_cli.store.batch import Batch, Origin, Origins
from tripeaks_cli.store.columns import NULL

# The first rounds take about this long for each group.
_SECONDS_PER_GROUP = 0.25
# A later round has this share of the boards that are already done. That also limits the work that
# is wasted when a run stops in the middle of a round.
_ROUND_SHARE = 1 / 8
_MOST_RESULTS = 2**18  # the limit on a round's boards times the number of variants


class Group(NamedTuple):
    """The variants whose results all come from measuring one variant, that of `origin`."""

    origin: Origin
    rows: list[int]  # the index of each variant in the comparison
    stock_sizes: list[int]  # the stock size of each variant
    seconds: float  # a rough time for one board


def groups_of(origins: Origins, measure: Measure) -> list[Group]:
    """Put the variants into groups.

    A sweep finds the fewest draws, so one sweep with the longest stock gives the verdicts for every
    shorter stock. A search or a player has to be run for each variant.
    """
    rows_by_key: dict[object, list[int]] = {}
    for row, origin in enumerate(origins):
        shares_a_sweep = measure.strategy is None and is_swept(origin.variant)
        key = replace(origin.variant, stock_size=0) if shares_a_sweep else row
        rows_by_key.setdefault(key, []).append(row)
    groups = []
    for rows in rows_by_key.values():
        stock_sizes = [origins[row].variant.stock_size for row in rows]
        longest = origins[rows[stock_sizes.index(max(stock_sizes))]]
        groups.append(Group(longest, rows, stock_sizes, _seconds(longest, measure)))
    return groups


def _seconds(origin: Origin, measure: Measure) -> float:
    if measure.strategy is None:
        return origin.solver.seconds
    return measure.plays * seconds_per_play(measure.strategy, origin.variant)


@dataclass(frozen=True)
class _Work:
    """One batch of a round's boards, for one group."""

    group: Group
    round: range  # the indices of the round's boards among all the boards
    offset: int  # the index of this batch's first board within the round
    numbers: Array
    decks: Array | None  # as in `Shuffles`

    def __len__(self) -> int:
        return len(self.numbers)


def rounds(
    runner: Runner, groups: list[Group], measure: Measure, shuffles: Shuffles
) -> Iterator[Wins]:
    """Measure the boards in order, and yield the wins of each round."""
    variants = sum(len(group.rows) for group in groups)
    results = runner.map(partial(_measure, measure), _work(runner, groups, variants, shuffles))
    for boards, batches in groupby(results, key=lambda result: result[0].round):
        proved, possible = np.empty((2, variants, len(boards)), np.int32)
        for work, wins in batches:
            place = work.group.rows, slice(work.offset, work.offset + len(work))
            proved[place], possible[place] = wins
        yield Wins(proved, possible)


def _work(
    runner: Runner, groups: list[Group], variants: int, shuffles: Shuffles
) -> Iterator[_Work]:
    """Yield the batches of every round, for one group after another."""
    numbers, decks = shuffles
    seconds_per_board = sum(group.seconds for group in groups) / runner.threads()
    shortest = _SECONDS_PER_GROUP * len(groups) / seconds_per_board
    start = 0
    while start < numbers.count:
        size = min(max(shortest, start * _ROUND_SHARE), _MOST_RESULTS / variants)
        boards = range(start, min(start + max(1, int(size)), numbers.count))
        column = numbers.column(boards.start, boards.stop)
        for group in groups:
            step = runner.batch_size(group.seconds, len(boards), group.origin.solver.lanes)
            for offset in range(0, len(boards), step):
                rows = slice(offset, offset + step)
                some_decks = None if decks is None else decks[boards.start : boards.stop][rows]
                yield _Work(group, boards, offset, column[rows], some_decks)
        start = boards.stop


def _measure(measure: Measure, work: _Work) -> tuple[_Work, Wins]:
    """Return the work, with the wins of its group's variants."""
    group = work.group
    batch = Batch(group.origin, {"number": work.numbers})
    if work.decks is not None:
        batch.columns["deal"] = dealt(group.origin.variant, work.decks)
    strategy, plays, seed = measure
    if strategy is not None:
        deals = complete(batch, ()).columns["deal"]
        wins = play_games(strategy, group.origin.variant, deals, plays, seed, work.numbers).wins
        return work, Wins(wins[None], wins[None])
    if len(group.rows) == 1:  # The verdict alone is quicker to find than the fewest draws.
        solvable = complete(batch, ("solvable",)).columns["solvable"][None]
        return work, Wins(proved=solvable == 1, possible=solvable != 0)
    min_draws = complete(batch, ("min_draws",)).columns["min_draws"]
    won = (min_draws != NULL) & (min_draws <= np.array(group.stock_sizes)[:, None])
    return work, Wins(won, won)
