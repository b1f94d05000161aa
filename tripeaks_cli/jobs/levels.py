"""Make a level for each row of a plan, and write the pack."""

import json
import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, partial
from threading import Event
from typing import Any

from tripeaks_cli.analysis.plots import plot_file
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.files import PathLike, check_is_not, check_target, published
from tripeaks_cli.jobs.runner import Runner, Workers
from tripeaks_cli.level_design.climb import follows_long_chains, make_deal
from tripeaks_cli.level_design.journal import Journal, journal_beside, key_of
from tripeaks_cli.level_design.measure import MeasuredDeal, level_of, sampling_of
from tripeaks_cli.level_design.plan import Order, Plan, read_plan
from tripeaks_cli.level_design.plot import levels_figure
from tripeaks_cli.options import DEFAULT_EFFORT, BoardOptions, Strategy
from tripeaks_cli.solver.engine import is_swept
from tripeaks_cli.solver.interface import Detail, Starts
from tripeaks_cli.store.batch import Batch
from tripeaks_cli.store.level import MAX_SEED, UNPLAYED, Level
from tripeaks_cli.store.pack import PACK_FORMAT, check_room, game_json, pack_json, pack_text
from tripeaks_cli.wording import as_word, counted

_log = logging.getLogger(__name__)


_AHEAD = 64  # levels for each thread: one slow level must not leave the others idle
_BYTES_A_LEVEL, _BYTES_A_CARD = 620, 18  # at most, in a pack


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
    check_seed(seed)
    picture = plot_file(plot, force=force)
    if output is not None:
        _check_output(output, plan, force=force)
    orders = read_plan(plan, options, player)
    check_room(len(orders), _most_bytes(orders))
    # Both are opened first, so that no work is done for a file that cannot be written.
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
    if name == "-" or name.lower().endswith((".csv", ".parquet", ".png", ".svg")):
        raise TripeaksError(f"cannot write {name}: a level pack is a file such as levels.json")
    check_is_not(plan, output, "the plan")
    check_target(output, force=force)


def _most_bytes(orders: Sequence[Order]) -> int:
    variants = {id(order.variant): order.variant for order in orders}
    size = sum(len(json.dumps(game_json(variant, PACK_FORMAT))) for variant in variants.values())
    for order in orders:
        size += _BYTES_A_LEVEL + _BYTES_A_CARD * order.variant.line_length
        size += len(json.dumps([order.name, [{"key": k, "value": v} for k, v in order.extra]]))
    return size


def _make(
    orders: list[Order], seed: int, options: BoardOptions, workers: Workers, journal: Journal
) -> list[Level | None]:
    stop, effort, results = Event(), options.effort or DEFAULT_EFFORT, []
    if resumed := sum(key_of(order, seed, effort) in journal.made for order in orders):
        _log.info("Resuming: %s made already.", counted(resumed, "level"))

    def make(one: list[Order]) -> Level | None:
        [order] = one
        if (key := key_of(order, seed, effort)) in journal.made:
            deal = journal.made[key]
        else:
            deal = make_deal(order, seed, effort, stop)
            if not stop.is_set():
                journal.add(key, deal)
        return None if deal is None else level_of(order, deal)

    with workers.start() as runner, ExitStack() as ending:
        ending.callback(stop.set)  # after Ctrl-C, the threads give up their levels
        runner.track(len(orders), unit="levels")
        made = runner.map(make, ([order] for order in orders), _AHEAD)
        for order, level in zip(orders, made, strict=True):
            name = as_word(order.name)
            if level is None:
                _log.warning("Level %s is left out: %s.", name, _why_left_out(order))
            elif not level.met:
                _log.warning("Level %s misses: %s.", name, _misses(level))
            results.append(level)
    return results


def _why_left_out(order: Order) -> str:
    if order.line is None:
        return "no deal was found that can be cleared"
    if is_swept(order.variant):
        return "its deal is unsolvable"
    return "no line was found that clears its deal"


# --- Any boards as a level pack, for `export`. A pack's own levels stay whole


_SEED, _PLAYS, _SLOW_PLAYS = 0, 1000, 100
_BATCH = 64


def pack_of(batches: Iterable[Batch], runner: Runner, *, rates: bool) -> Iterator[str]:
    pieces, boards = list[Batch](), 0
    for batch in batches:
        check_room(boards := boards + len(batch))
        pieces += batch.pieces(_BATCH)
    runner.track(boards, unit="levels")
    levels = [level for some in runner.map(partial(_levels_of, rates), pieces) for level in some]
    for name, count in Counter(level.name for level in levels).most_common(1):
        if count > 1:
            raise TripeaksError(
                f"{count} levels would be named {as_word(name)}, "
                "but each level of a pack has its own name"
            )
    yield pack_text(pack_json(levels))


def _levels_of(rates: bool, batch: Batch) -> list[Level]:
    if batch.levels:
        return batch.levels
    variant, deals = batch.origin.variant, batch.columns["deal"]
    found = batch.origin.solver.solve(Starts.openings(variant, deals), Detail.WINNING_LINES)
    levels = []
    plays = _SLOW_PLAYS if follows_long_chains(Strategy.REFERENCE, variant) else _PLAYS
    sampling = sampling_of(Strategy.REFERENCE, _SEED, plays) if rates else UNPLAYED
    for row, number in enumerate(batch.values("number")):
        win = found.line(row) if found.solvable[row] == 1 else []
        deal = MeasuredDeal.of(variant, deals[row].tobytes(), win, sampling)
        levels.append(level_of(Order(str(number), variant), deal))
    return levels
