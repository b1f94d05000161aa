"""Measure each level of a plan or a pack, and make a table of what was found."""

import logging
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, fields
from functools import cached_property, partial
from typing import Any

import numpy as np

from tripeaks_cli.analysis.plots import plot_file
from tripeaks_cli.files import PathLike, check_is_not
from tripeaks_cli.game.cards import spell
from tripeaks_cli.jobs.levels import check_seed
from tripeaks_cli.jobs.runner import Workers
from tripeaks_cli.level_design.audit import Finding, audit_level
from tripeaks_cli.level_design.plan import BadRow, Order, Plan, read_levels
from tripeaks_cli.level_design.plot import audit_figure
from tripeaks_cli.options import DEFAULT_EFFORT, BoardOptions, check_plays
from tripeaks_cli.store.level import ABSENT, PROVED, Targets
from tripeaks_cli.store.tables import table_file
from tripeaks_cli.wording import counted, quoted

_log = logging.getLogger(__name__)

_AHEAD = 16  # levels for each thread: one slow level must not leave the others idle
_HEAD = {"level": str, "game": str, "stock_size": int, "player": str, "plays": int}
_OF_THE_PLAN = {"deal": str} | {field.name: field.type for field in fields(Targets)}
_FOUND = {field.name: float for field in fields(Finding) if field.name not in _HEAD} | {
    "deals_to_prove": int,
    "ci95": list[float],
    "stock_for_target": int,
    "met": bool,
    "problems": list[str],
}


@dataclass(frozen=True)
class Audit:
    levels: list[Order | BadRow]
    kinds: dict[str, Any]  # each column of the table, in order
    findings: list[Finding]

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        whole = (_given(row) | asdict(f) for row, f in zip(self.levels, self.findings, strict=True))
        return [{name: row.get(name) for name in self.kinds} for row in whole]

    @property
    def with_problems(self) -> int:
        return sum(not finding.met for finding in self.findings)

    @property
    def headline(self) -> str:
        count = self.with_problems
        found = f"{count:,} with a problem" if count else "no problems"
        return f"{counted(len(self.levels), 'level')} audited: {found}."


def audit(
    plan: Plan,
    output: PathLike | None,
    options: BoardOptions,
    workers: Workers,
    *,
    plays: int | None = None,
    seed: int = 0,
    player: str | None = None,
    plot: PathLike | None = None,
    force: bool = False,
) -> Audit:
    check_seed(seed)
    if plays is not None:
        check_plays(plays)
    picture = plot_file(plot, force=force)
    if output is not None:
        check_is_not(plan, output, "the plan")
    levels = read_levels(plan, options, player)
    _note_what_is_not_as_given(levels)
    given = dict.fromkeys(name for level in levels for name in _given(level) if name not in _HEAD)
    kinds = _HEAD | {name: _OF_THE_PLAN.get(name, str) for name in given} | _FOUND
    table = nullcontext() if output is None else table_file(output, kinds, force=force)
    task = partial(_measure, len(levels), plays, seed, options.effort or DEFAULT_EFFORT)
    with picture as save_plot, table as write, workers.start() as runner:
        runner.track(len(levels), unit="levels")
        done = Audit(levels, kinds, list(runner.map(task, ([row] for row in levels), _AHEAD)))
        if write:
            write({name: np.fromiter((row[name] for row in done.rows), object) for name in kinds})
        if save_plot:
            save_plot(audit_figure(levels, done.findings, done.headline))
    return done


def _measure(
    levels: int, plays: int | None, seed: int, effort: int, one: list[Order | BadRow]
) -> Finding:
    [row] = one
    if isinstance(row, BadRow):
        return Finding(problems=[row.problem])
    return audit_level(row, levels, plays, seed, effort)


def _column_for(key: str) -> str:
    """A column of the plan's own must not pass for one of ours."""
    return f"plan_{key}" if key in _HEAD or key in _OF_THE_PLAN or key in _FOUND else key


def _given(row: Order | BadRow) -> dict[str, Any]:
    """The cells of the table that need no measuring."""
    cells: dict[str, Any] = {"level": row.name}
    if isinstance(row, Order):
        variant = row.variant
        cells |= {"game": variant.name, "stock_size": variant.stock_size}
        cells |= {"player": row.player.label} | ({"deal": spell(row.line)} if row.line else {})
        cells |= {name: end for name, end in vars(row.targets).items() if end != ABSENT}
    return cells | {_column_for(key): value for key, value in row.extra}


def _note_what_is_not_as_given(levels: Sequence[Order | BadRow]) -> None:
    for key in dict.fromkeys(key for row in levels for key, _ in row.extra):
        if _column_for(key) != key:
            _log.warning("The column %s is passed on as %s.", quoted(key), _column_for(key))
    dealt_later = [row.targets for row in levels if isinstance(row, Order) and row.line is None]
    if count := sum(any(targets.band(n).is_set for n in PROVED) for targets in dealt_later):
        _log.warning(
            "spare_min, spare_max and chain_max need a deal, and go unchecked in %s.",
            counted(count, "row"),
        )
