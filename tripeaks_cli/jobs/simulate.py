"""Let players that cannot see hidden cards play the same boards, and compare them."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Protocol

import numpy as np

from tripeaks_cli.analysis.plots import plot_file, simulation_figure
from tripeaks_cli.analysis.simulation import Simulation, Totals
from tripeaks_cli.boards.source import Source
from tripeaks_cli.files import PathLike
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jobs.computed import batch_size_for, complete
from tripeaks_cli.jobs.runner import Workers
from tripeaks_cli.jobs.starts import provisional_numbers
from tripeaks_cli.options import (
    QUICK_STRATEGIES,
    STRATEGIES,
    Strategy,
    check_plays,
    names_of,
)
from tripeaks_cli.players.run import play_games, seconds_per_play
from tripeaks_cli.players.state import Outcomes
from tripeaks_cli.store.batch import Batch
from tripeaks_cli.store.columns import LEVEL, Columns
from tripeaks_cli.store.tables import Write, table_file

_log = logging.getLogger(__name__)


# --- The file of `-o`: a row for each board and strategy


_KINDS = {
    "number": int,
    "strategy": str,
    "plays": int,
    "wins": int,
    "near_misses": int,
    "mean_score": float,
    "mean_left": float,
    "mean_spare": float,  # null if no play was won
}


def rows_of(
    batch: Batch, names: Sequence[str], outcomes: Sequence[Outcomes], plays: int
) -> Columns:
    """Return the rows of the results file for a batch: one for each board and player."""
    by_player = [[o.wins, o.near_misses, o.score, o.cards_left, o.spare] for o in outcomes]
    wins, near_misses, score, left, spare = np.stack(by_player, axis=2).reshape(5, -1)
    return {
        "number": batch.columns["number"].repeat(len(names)),
        LEVEL: np.array(batch.values(LEVEL), object).repeat(len(names)),
        "strategy": np.tile(np.array(names, object), len(batch)),
        "plays": np.full(len(wins), plays),
        "wins": wins,
        "near_misses": near_misses,
        "mean_score": score / plays,
        "mean_left": left / plays,
        "mean_spare": np.where(wins, spare / np.maximum(wins, 1), np.array(None)),
    }


# --- The players and their plays


class Contestant(Protocol):
    """A player in a simulation: a built-in strategy, or a user's function or bot."""

    @property
    def name(self) -> str: ...
    def seconds_per_play(self, variant: Variant) -> float: ...
    def play(self, batch: Batch, plays: int, seed: int) -> Outcomes: ...


@dataclass(frozen=True)
class _BuiltIn:
    strategy: Strategy

    @property
    def name(self) -> str:
        return self.strategy.label

    def seconds_per_play(self, variant: Variant) -> float:
        return seconds_per_play(self.strategy, variant)

    def play(self, batch: Batch, plays: int, seed: int) -> Outcomes:
        deals, numbers = batch.columns["deal"], batch.columns["number"]
        return play_games(self.strategy, batch.origin.variant, deals, plays, seed, numbers)


def simulate(
    source: Source,
    workers: Workers,
    strategies: Iterable[str | Contestant],
    plays: int,
    seed: int,
    *,
    output: PathLike | None = None,
    plot: PathLike | None = None,
    force: bool = False,
) -> Simulation:
    players = _contestants(strategies)
    check_plays(plays)
    if not all(isinstance(player, _BuiltIn) for player in players):
        workers = replace(workers, jobs=1)  # a function or a bot may keep state between moves
    kinds = _KINDS | dict.fromkeys(source.level_column, str)
    # The files are opened first, so that a bad path is reported before any game is played.
    with (
        plot_file(plot, force=force) as save_plot,
        nullcontext() if output is None else table_file(output, kinds, force=force) as write,
    ):
        totals = reduce(Totals.plus, _played(source, workers, players, plays, seed, write))
        done = Simulation(_names(players), source.origins, plays, seed, totals)
        if save_plot:
            save_plot(simulation_figure(done))
    return done


def _contestants(strategies: Iterable[str | Contestant]) -> list[Contestant]:
    """Return the players, with no built-in strategy twice. The default is QUICK_STRATEGIES."""
    found: list[Contestant] = []
    for given in strategies:
        if isinstance(given, str):
            named = (_BuiltIn(STRATEGIES[name]) for name in names_of("strategy", given, STRATEGIES))
            found += [player for player in named if player not in found]
        else:
            found.append(given)
    return found or _contestants(QUICK_STRATEGIES)


def _names(players: Sequence[Contestant]) -> list[str]:
    """Return a unique name for each player. A repeated name gets a number, as in `<lambda>-2`."""
    names: list[str] = []
    for player in players:
        name = player.name
        number = 1
        while name in names:
            number += 1
            name = f"{player.name}-{number}"
        names.append(name)
    return names


def _played(
    source: Source,
    workers: Workers,
    players: list[Contestant],
    plays: int,
    seed: int,
    write: Write | None,
) -> Iterator[Totals]:
    """Play every board, and yield the totals of each batch.

    If `write` is given, it is called with each batch's rows for the results file.
    """
    seconds = plays * max(
        sum(p.seconds_per_play(v) for p in players) for v in source.origins.variants
    )
    task = partial(_play, players, plays, seed, write is not None)
    with workers.start() as runner:
        batches = source.batches(batch_size_for(runner, source, more=seconds))
        runner.track(source.total)
        provisional = 0
        for totals, rows, undecided in runner.map(task, batches):
            if write is not None:
                write(rows)
            provisional += undecided
            yield totals
    if provisional:
        _log.warning(
            "%s of the deals played are undecided, and would be replaced by other shuffles if "
            "they proved unsolvable: give a larger --effort.",
            f"{provisional:,}",
        )


def _play(
    players: list[Contestant], plays: int, seed: int, with_rows: bool, batch: Batch
) -> tuple[Totals, Columns, int]:
    """Play a batch. Return its totals, its rows if wanted, and its count of provisional boards.

    A numbered board is provisional if its shuffle is undecided.
    """
    batch = complete(batch, ())
    outcomes = [player.play(batch, plays, seed) for player in players]
    rows = rows_of(batch, _names(players), outcomes, plays) if with_rows else {}
    return Totals.of(outcomes, plays), rows, len(provisional_numbers(batch))
