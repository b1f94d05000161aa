"""Make a level for each row of a plan, and write the pack."""

import json
import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass
from functools import cached_property
from threading import Event
from typing import TYPE_CHECKING, Any

from tripeaks_cli.analysis.plots import plot_file
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.files import PathLike, published
from tripeaks_cli.jobs.runner import Runner, Workers
from tripeaks_cli.level_design.climb import follows_long_chains, make_level
from tripeaks_cli.level_design.measure import measured_level
from tripeaks_cli.level_design.plan import Order, read_plan
from tripeaks_cli.level_design.plot import levels_figure
from tripeaks_cli.options import DEFAULT_EFFORT, BoardOptions, Strategy
from tripeaks_cli.solver.interface import Detail, Starts
from tripeaks_cli.store.batch import Batch
from tripeaks_cli.store.level import MAX_SEED, Level
from tripeaks_cli.store.pack import check_room, game_json, pack_json, pack_text
from tripeaks_cli.wording import as_word, counted

if TYPE_CHECKING:
    import pandas as pd

_log = logging.getLogger(__name__)


_AHEAD = 64  # levels for each thread: one slow level must not leave the others idle
_BYTES_A_LEVEL, _BYTES_A_CARD = 450, 18  # at most, in a pack


@dataclass(frozen=True)
class Made:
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
        parts += [f"{len(self.missed):,} missed"] * bool(self.missed)
        parts += [f"{len(self.left_out):,} left out"] * bool(self.left_out)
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
    plan: "PathLike | pd.DataFrame",
    output: PathLike | None,
    options: BoardOptions,
    workers: Workers,
    *,
    seed: int = 0,
    plot: PathLike | None = None,
    force: bool = False,
) -> Made:
    if not 0 <= seed <= MAX_SEED:
        raise TripeaksError(f"seed must be from 0 to {MAX_SEED:,}, not {seed}")
    if options.numbering or options.raw or options.stock_reversed or options.open_row_first:
        raise TripeaksError(
            "levels are made, not numbered or typed: give only a game and its rules"
        )
    picture = plot_file(plot, force=force)
    _check_output(output, plan)
    orders = read_plan(plan, options)
    check_room(len(orders), _most_bytes(orders))
    # Both files are begun first, so that no work is done for one that cannot be written.
    with picture as save_plot:
        with nullcontext() if output is None else published(output, force=force) as stream:
            made = Made(orders, _make(orders, seed, options, workers), output)
            if stream is not None:
                stream.write(pack_text(made.pack).encode())
        if save_plot:
            save_plot(levels_figure(orders, made.results, made.headline))
    return made


def _check_output(output: PathLike | None, plan: object) -> None:
    if output is None:
        return
    name = os.fspath(output)
    if name == "-" or name.lower().endswith((".csv", ".parquet", ".png", ".svg")):
        raise TripeaksError(f"cannot write {name}: a level pack is a file such as levels.json")
    if isinstance(plan, str | os.PathLike) and os.path.realpath(plan) == os.path.realpath(name):
        raise TripeaksError(f"cannot write {name}: that is the plan")


def _most_bytes(orders: Sequence[Order]) -> int:
    variants = {id(order.variant): order.variant for order in orders}
    size = sum(len(json.dumps(game_json(variant))) for variant in variants.values())
    for order in orders:
        size += _BYTES_A_LEVEL + _BYTES_A_CARD * order.variant.line_length
        size += len(json.dumps([order.name, [{"key": k, "value": v} for k, v in order.extra]]))
    return size


def _make(
    orders: list[Order], seed: int, options: BoardOptions, workers: Workers
) -> list[Level | None]:
    stop, results = Event(), []

    def make(one: list[Order]) -> Level | None:
        return make_level(one[0], seed, options.effort or DEFAULT_EFFORT, stop)

    with workers.start() as runner, ExitStack() as ending:
        ending.callback(stop.set)  # after Ctrl-C, the threads give up their levels
        runner.track(len(orders), unit="levels")
        made = runner.map(make, ([order] for order in orders), _AHEAD)
        for order, level in zip(orders, made, strict=True):
            name = as_word(order.name)
            if level is None:
                _log.warning("Level %s is left out: no deal was found that can be cleared.", name)
            elif not level.met:
                _log.warning("Level %s misses: %s.", name, _misses(level))
            results.append(level)
    return results


# --- Any boards as a level pack, for `export`. A pack's own levels stay whole


_SEED, _PLAYS, _SLOW_PLAYS = 0, 1000, 100
_BATCH = 32


def pack_of(batches: Iterable[Batch], runner: Runner) -> Iterator[str]:
    pieces, boards = list[Batch](), 0
    for batch in batches:
        check_room(boards := boards + len(batch))
        pieces += batch.pieces(_BATCH)
    runner.track(boards, unit="levels")
    levels = [level for some in runner.map(_levels_of, pieces) for level in some]
    for name, count in Counter(level.name for level in levels).most_common(1):
        if count > 1:
            raise TripeaksError(
                f"{count} levels would be named {as_word(name)}, "
                "but each level of a pack has its own name"
            )
    yield pack_text(pack_json(levels))


def _levels_of(batch: Batch) -> list[Level]:
    if batch.levels:
        return batch.levels
    variant, deals = batch.origin.variant, batch.columns["deal"]
    found = batch.origin.solver.solve(Starts.openings(variant, deals), Detail.WINNING_LINES)
    levels = []
    plays = _SLOW_PLAYS if follows_long_chains(Strategy.REFERENCE, variant) else _PLAYS
    for row, number in enumerate(batch.values("number")):
        win = found.line(row) if found.solvable[row] == 1 else []
        order = Order(str(number), variant)
        levels.append(measured_level(order, deals[row].tobytes(), win, _SEED, plays))
    return levels
