"""Make a level for each row of a plan, and write the level pack."""

import json
import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property, partial
from threading import Event
from typing import Any

from tripeaks_cli.analysis.plots import plot_file
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.files import PathLike, check_is_not, check_target, published
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.jobs.runner import Runner, Workers
from tripeaks_cli.level_design.climb import follows_long_chains, make_deal
from tripeaks_cli.level_design.journal import Journal, journal_beside, key_of
from tripeaks_cli.level_design.measure import MeasuredDeal, level_of, sampling_of
from tripeaks_cli.level_design.plan import Order, Plan, read_plan, readings
from tripeaks_cli.level_design.plot import levels_figure
from tripeaks_cli.options import DEFAULT_EFFORT, Strategy
from tripeaks_cli.solver.engine import is_swept
from tripeaks_cli.solver.interface import Detail, Starts
from tripeaks_cli.store.batch import Batch
from tripeaks_cli.store.level import MAX_SEED, UNPLAYED, Level
from tripeaks_cli.store.pack import check_room, game_json, pack_json, pack_text
from tripeaks_cli.tables.cells import text_of
from tripeaks_cli.wording import as_word, counted

_log = logging.getLogger(__name__)


# How many levels are queued for each thread. A long queue keeps the other threads busy while one
# thread works on a slow level.
_AHEAD = 64

# Upper bounds on the room that a level takes in a level pack: a fixed part, and a part per card.
_BYTES_PER_LEVEL = 620
_BYTES_PER_CARD = 18


@dataclass(frozen=True)
class Made:
    """The result of `levels`: what the plan asked for, and the level made for each row."""

    orders: list[Order]
    results: list[Level | None]  # None for a level that is left out
    output: PathLike | None

    @cached_property
    def levels(self) -> list[Level]:
        return [level for level in self.results if level]

    @cached_property
    def pack(self) -> dict[str, Any]:
        return pack_json(self.levels)

    @property
    def missed(self) -> list[Level]:
        return [level for level in self.levels if not level.met]

    @property
    def left_out(self) -> list[Order]:
        return [order for order, level in zip(self.orders, self.results, strict=True) if not level]

    @property
    def headline(self) -> str:
        parts = [f"{len(self.levels) - len(self.missed):,} met every target"]
        if self.missed:
            parts.append(f"{len(self.missed):,} missed")
        if self.left_out:
            parts.append(f"{len(self.left_out):,} left out")
        return f"{counted(len(self.orders), 'level')} planned: {', '.join(parts)}."

    def to_json(self) -> dict[str, Any]:
        return {
            "output": self.output and os.fspath(self.output),
            "planned": len(self.orders),
            "levels": len(self.levels),
            "met": len(self.levels) - len(self.missed),
            "missed": [{"level": level.name, "problem": _misses(level)} for level in self.missed],
            "left_out": [order.name for order in self.left_out],
        }


def _misses(level: Level) -> str:
    return "; ".join(level.targets.misses(level.figures))


def levels(
    plan: Plan,
    output: PathLike | None,
    options: BoardOptions,
    workers: Workers,
    *,
    seed: int = 0,
    player: str | None = None,
    plot: PathLike | None = None,
    force: bool = False,
) -> Made:
    """Make every level, and write the level pack to `output` and the plot to `plot`, if given."""
    check_seed(seed)
    picture = plot_file(plot, force=force)
    if output is not None:
        _check_output(output, plan, force=force)
    orders = read_plan(plan, options, player)
    for reading in readings(orders):
        _log.info("%s", reading)
    check_room(len(orders), _max_pack_bytes(orders))
    # The plot's file and the journal are opened first, so that an unwritable path wastes no work.
    with picture as save_plot:
        with journal_beside(output) as journal:
            made = Made(orders, _make(orders, seed, options, workers, journal), output)
            if output is not None:
                with published(output, force=force) as stream:
                    stream.write(pack_text(made.pack).encode())
        if save_plot:
            save_plot(levels_figure(orders, made.results, made.headline))
    return made


def check_seed(seed: int) -> None:
    if not 0 <= seed <= MAX_SEED:
        raise TripeaksError(f"seed must be from 0 to {MAX_SEED:,}, not {seed}")


def _check_output(output: PathLike, plan: Plan, *, force: bool) -> None:
    name = os.fspath(output)
    if name == "-" or name.lower().endswith((".csv", ".parquet", ".png", ".svg", ".pdf")):
        raise TripeaksError(f"cannot write {name}: a level pack is a file such as levels.json")
    check_is_not(plan, output, "the plan")
    check_target(output, force=force)


def _max_pack_bytes(orders: Sequence[Order]) -> int:
    """Return an upper bound on the size of the level pack."""
    variants = {id(order.variant): order.variant for order in orders}
    size = sum(len(json.dumps(game_json(variant))) for variant in variants.values())
    for order in orders:
        size += _BYTES_PER_LEVEL + _BYTES_PER_CARD * order.variant.deal_line_length
        extra = [{"key": key, "value": value} for key, value in order.extra]
        size += len(json.dumps([order.name, extra]))
    return size


def _make(
    orders: list[Order], seed: int, options: BoardOptions, workers: Workers, journal: Journal
) -> list[Level | None]:
    """Return each row's level, or None if it is left out.

    The journal holds the levels that an interrupted run finished, and those are not made again.
    """
    stop = Event()
    effort = options.effort or DEFAULT_EFFORT
    if resumed := sum(key_of(order, seed, effort) in journal.made for order in orders):
        _log.info("Resuming: an earlier run already made %s.", counted(resumed, "level"))

    def make(batch: list[Order]) -> Level | None:
        [order] = batch
        key = key_of(order, seed, effort)
        if key in journal.made:
            deal = journal.made[key]
        else:
            deal = make_deal(order, seed, effort, stop)
            if not stop.is_set():
                journal.add(key, deal)
        return None if deal is None else level_of(order, deal)

    results = []
    with workers.start() as runner, ExitStack() as ending:
        ending.callback(stop.set)  # after Ctrl-C, this makes the threads abandon their levels
        runner.track(len(orders), unit="levels")
        made = runner.map(make, ([order] for order in orders), _AHEAD)
        for order, level in zip(orders, made, strict=True):
            name = as_word(order.name)
            if level is None:
                _log.warning("Level %s is left out: %s.", name, _why_left_out(order))
            elif not level.met:
                _log.warning("Level %s misses a target: %s.", name, _misses(level))
            results.append(level)
    return results


def _why_left_out(order: Order) -> str:
    if order.own_deal is None:
        return "no deal was found that can be cleared"
    if is_swept(order.variant):
        return "its deal is unsolvable"
    return "no move list was found that clears its deal"


# --- Turning any boards into a level pack, for `export`


# How the rates of exported boards are measured.
_EXPORT_SEED = 0
_EXPORT_PLAYS = 1000
_SLOW_EXPORT_PLAYS = 100  # in a game whose plays are slow

_BATCH_SIZE = 64


def pack_of(
    batches: Iterable[Batch], runner: Runner, *, rates: bool, names: Iterator[str] | None = None
) -> Iterator[str]:
    """Yield the text of a level pack of the boards. With `rates`, their rates are measured.

    If `names` is given, the levels take their names from it.
    """
    pieces: list[Batch] = []
    boards = 0
    for batch in batches:
        boards += len(batch)
        check_room(boards)
        pieces += batch.pieces(_BATCH_SIZE)
    runner.track(boards, unit="levels")
    levels: list[Level] = []
    for piece_levels in runner.map(partial(_levels_of, rates), pieces):
        levels += piece_levels
    if names is not None:
        levels = [replace(level, name=next(names)) for level in levels]
    _check_names_are_unique(levels)
    yield pack_text(pack_json(levels))


def _check_names_are_unique(levels: Sequence[Level]) -> None:
    counts = Counter(level.name for level in levels)
    if len(counts) < len(levels):
        [(name, count)] = counts.most_common(1)
        raise TripeaksError(
            f"{count} levels would be named {as_word(name)}, "
            "but each level of a pack must have its own name"
        )


def _levels_of(rates: bool, batch: Batch) -> list[Level]:
    """Return a level for each board. Boards that came from a level pack keep their levels."""
    if batch.levels:
        return batch.levels
    variant, deals = batch.origin.variant, batch.columns["deal"]
    found = batch.origin.solver.solve(Starts.openings(variant, deals), Detail.WINNING_MOVES)
    levels = []
    is_slow = follows_long_chains(Strategy.REFERENCE, variant)
    plays = _SLOW_EXPORT_PLAYS if is_slow else _EXPORT_PLAYS
    sampling = sampling_of(Strategy.REFERENCE, _EXPORT_SEED, plays) if rates else UNPLAYED
    for row, number in enumerate(batch.values("number")):
        win = found.moves(row) if found.solvable[row] == 1 else []
        deal = MeasuredDeal.of(variant, deals[row].tobytes(), win, sampling)
        extra = tuple((name, text_of(column[row])) for name, column in batch.own.items())
        levels.append(level_of(Order(str(number), variant, extra=extra), deal))
    return levels
