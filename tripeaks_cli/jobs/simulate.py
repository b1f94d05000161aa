"""Let players that cannot see hidden cards play the same boards, and compare them."""

import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial, reduce
from pathlib import Path
from typing import BinaryIO, Protocol

import numpy as np

from tripeaks_cli.analysis.plots import plot_file, simulation_figure
from tripeaks_cli.analysis.simulation import Simulation, Totals
from tripeaks_cli.boards.source import Source
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.files import PathLike, published
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jobs.computed import batch_size_for, complete
from tripeaks_cli.jobs.runner import Workers
from tripeaks_cli.jobs.starts import provisional_numbers
from tripeaks_cli.options import (
    QUICK_STRATEGIES,
    STRATEGIES,
    Numbering,
    Strategy,
    check_plays,
    names_of,
)
from tripeaks_cli.players.run import play_games, seconds_per_play
from tripeaks_cli.players.state import Outcomes
from tripeaks_cli.solver.referee import cleared, replay
from tripeaks_cli.store.batch import Batch
from tripeaks_cli.store.columns import LEVEL, RULE_KINDS, Columns, board_json
from tripeaks_cli.store.results import Write, table_file
from tripeaks_cli.store.spelling import spell_move_lists

_log = logging.getLogger(__name__)

_SECONDS_TO_LOG = 2e-5  # a guess for one game, for sizing batches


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
        **{name: np.full(len(wins), batch.origin.constants[name], object) for name in RULE_KINDS},
    }


# --- The file of `--log`: a line for each game


def log_lines(batch: Batch, names: Sequence[str], outcomes: Sequence[Outcomes], plays: int) -> str:
    """Return the games of a batch as JSON Lines, in the form that `replay` and `review` read."""
    origin = batch.origin
    deals = batch.columns["deal"].repeat(plays, axis=0)
    games = []  # for each player, the status and the moves of each game
    for played in outcomes:
        move_lists = spell_move_lists(origin.variant, deals, played.last_moves)
        is_won = cleared(replay(origin.variant, deals, move_lists))
        games.append(list(zip(np.where(is_won, "won", "lost").tolist(), move_lists, strict=True)))
    lines = []
    boards = zip(batch.values("number"), batch.values(LEVEL), batch.values("deal"), strict=True)
    for row, (number, level, deal) in enumerate(boards):
        board = board_json(number, level) | origin.variant.to_json()
        if not origin.redeals_unsolvable:  # The number alone would stand for another deal.
            board |= {"numbering": Numbering.IMPORTED, "deal": deal}
        for name, its_games in zip(names, games, strict=True):
            for status, moves in its_games[row * plays : (row + 1) * plays]:
                lines.append(
                    json.dumps(board | {"strategy": name, "status": status, "moves": moves})
                )
    return "".join(f"{line}\n" for line in lines)


# --- The players and their plays


class Contestant(Protocol):
    """A player in a simulation: a built-in strategy, or a user's function or bot."""

    @property
    def name(self) -> str: ...
    def seconds_per_play(self, variant: Variant) -> float: ...
    def play(self, batch: Batch, plays: int, seed: int, all_moves: bool) -> Outcomes: ...


@dataclass(frozen=True)
class _BuiltIn:
    strategy: Strategy

    @property
    def name(self) -> str:
        return self.strategy.label

    def seconds_per_play(self, variant: Variant) -> float:
        return seconds_per_play(self.strategy, variant)

    def play(self, batch: Batch, plays: int, seed: int, all_moves: bool) -> Outcomes:
        deals, numbers = batch.columns["deal"], batch.columns["number"]
        return play_games(
            self.strategy, batch.origin.variant, deals, plays, seed, numbers, all_moves=all_moves
        )


def simulate(
    source: Source,
    workers: Workers,
    strategies: Iterable[str | Contestant],
    plays: int,
    seed: int,
    *,
    output: PathLike | None = None,
    plot: PathLike | None = None,
    log: PathLike | None = None,
    force: bool = False,
) -> Simulation:
    players = _contestants(strategies)
    check_plays(plays)
    if not all(isinstance(player, _BuiltIn) for player in players):
        workers = replace(workers, jobs=1)  # a function or a bot may keep state between moves
    kinds = _KINDS | dict.fromkeys(source.level_column, str) | RULE_KINDS
    if log is not None and Path(log).suffix.lower() not in (".jsonl", ".ndjson"):
        raise TripeaksError(f"cannot write the games to {log}: its name must end in .jsonl")
    # The files are opened first, so that a bad path is reported before any game is played.
    with (
        plot_file(plot, force=force) as save_plot,
        nullcontext() if output is None else table_file(output, kinds, force=force) as write,
        nullcontext() if log is None else published(log, force=force) as games,
    ):
        totals = reduce(Totals.plus, _played(source, workers, players, plays, seed, write, games))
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
    games: BinaryIO | None,
) -> Iterator[Totals]:
    """Play every board, and yield the totals of each batch.

    If `write` is given, it is called with each batch's rows for the results file. If `games`
    is given, the log of the games is written to it.
    """
    seconds = plays * max(
        sum(p.seconds_per_play(v) for p in players) for v in source.origins.variants
    )
    if games is not None:
        seconds += plays * len(players) * _SECONDS_TO_LOG
    task = partial(_play, players, plays, seed, write is not None, games is not None)
    with workers.start() as runner:
        batches = source.batches(batch_size_for(runner, source, more=seconds))
        runner.track(source.total)
        provisional = 0
        for totals, rows, lines, undecided in runner.map(task, batches):
            if write is not None:
                write({name: column.tolist() for name, column in rows.items()})
            if games is not None:
                games.write(lines.encode())
            provisional += undecided
            yield totals
    if provisional:
        _log.warning(
            "%s of the deals played are undecided, and would be replaced by other shuffles if "
            "they proved unsolvable: give a larger --effort.",
            f"{provisional:,}",
        )


def _play(
    players: list[Contestant], plays: int, seed: int, with_rows: bool, with_log: bool, batch: Batch
) -> tuple[Totals, Columns, str, int]:
    """Play a batch. Return its totals, any rows and log, and its count of provisional boards.

    A numbered board is provisional if its shuffle is undecided.
    """
    batch = complete(batch, ())
    outcomes = [player.play(batch, plays, seed, with_log) for player in players]
    rows = rows_of(batch, _names(players), outcomes, plays) if with_rows else {}
    lines = log_lines(batch, _names(players), outcomes, plays) if with_log else ""
    return Totals.of(outcomes, plays), rows, lines, len(provisional_numbers(batch))
