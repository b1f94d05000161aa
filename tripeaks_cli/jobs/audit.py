"""Measure each level of a plan or a level pack, and make a table of the findings."""

import logging
import sys
from collections.abc import Iterator, Sequence, Sized
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, dataclass, fields
from functools import cached_property, partial
from threading import Event, Thread
from typing import Any

from tripeaks_cli.analysis.plots import plot_file
from tripeaks_cli.files import PathLike, check_is_not
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.game.cards import spell
from tripeaks_cli.jobs.levels import check_seed
from tripeaks_cli.jobs.runner import Workers
from tripeaks_cli.level_design.audit import Finding, audit_level
from tripeaks_cli.level_design.plan import BadRow, Order, Plan, read_levels
from tripeaks_cli.level_design.plot import audit_figure
from tripeaks_cli.options import check_plays
from tripeaks_cli.store.level import ABSENT, PROVED, Targets
from tripeaks_cli.store.results import table_file
from tripeaks_cli.wording import counted, quoted

_log = logging.getLogger(__name__)

# How many levels are queued for each thread. A long queue keeps the other threads busy while one
# thread works on a slow level.
_AHEAD = 16
_REPORT_SECONDS = 10.0  # the time between reports of progress, where no progress bar can be shown

# The table's columns and their types, in three groups: those that come first, those that repeat
# the plan and appear only if a row uses them, and the findings.
_FIRST_COLUMNS = {"level": str, "game": str, "stock_size": int, "player": str, "plays": int}
_PLAN_COLUMNS = {"deal": str} | {field.name: field.type for field in fields(Targets)}
_FINDING_COLUMNS = {
    field.name: float for field in fields(Finding) if field.name not in _FIRST_COLUMNS
} | {
    "deals_to_prove": int,
    "ci95": list[float],
    "stock_for_target": int,
    "target_in_reach": bool,
    "met": bool,
    "problems": list[str],
}


@dataclass(frozen=True)
class Audit:
    levels: list[Order | BadRow]
    column_types: dict[str, Any]  # the type of each column, in the table's order
    findings: list[Finding]

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        """Return the table's row for each level, with None in each cell that has no value."""
        rows = []
        for level, finding in zip(self.levels, self.findings, strict=True):
            cells = _given_cells(level) | asdict(finding)
            rows.append({name: cells.get(name) for name in self.column_types})
        return rows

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
    """Audit every level, and write the table to `output` and the plot to `plot`, if given."""
    check_seed(seed)
    if plays is not None:
        check_plays(plays)
    picture = plot_file(plot, force=force)
    if output is not None:
        check_is_not(plan, output, "the plan")
    levels = read_levels(plan, options, player)
    _warn_of_renamed_columns(levels)
    _warn_of_unchecked_targets(levels)
    column_types = _column_types(levels)
    table = nullcontext() if output is None else table_file(output, column_types, force=force)
    task = partial(_measure, len(levels), plays, seed, options.effort)
    with picture as save_plot, table as write, workers.start() as runner:
        runner.track(len(levels), unit="levels")
        findings: list[Finding] = []
        lacks_bar = workers.progress and not sys.stderr.isatty()
        with _reporting_progress(findings, len(levels)) if lacks_bar else nullcontext():
            for finding in runner.map(task, ([row] for row in levels), _AHEAD):
                findings.append(finding)
        done = Audit(levels, column_types, findings)
        if write:
            write({name: [row[name] for row in done.rows] for name in column_types})
        if save_plot:
            save_plot(audit_figure(levels, done.findings, done.headline))
    return done


@contextmanager
def _reporting_progress(findings: Sized, total: int) -> Iterator[None]:
    """Log the number of findings at intervals, from a thread, so a slow level causes no silence."""
    finished = Event()

    def report() -> None:
        while not finished.wait(_REPORT_SECONDS):
            _log.info("Audited %s of %s so far.", f"{len(findings):,}", counted(total, "level"))

    Thread(target=report, daemon=True).start()
    try:
        yield
    finally:
        finished.set()


def _measure(
    level_count: int, plays: int | None, seed: int, effort: int | None, batch: list[Order | BadRow]
) -> Finding:
    """Audit a batch that holds one level."""
    [row] = batch
    if isinstance(row, BadRow):
        return Finding(problems=[row.problem])
    return audit_level(row, level_count, plays, seed, effort)


def _column_types(levels: Sequence[Order | BadRow]) -> dict[str, Any]:
    """Return the table's columns in order, each with its type."""
    types: dict[str, Any] = dict(_FIRST_COLUMNS)
    for level in levels:
        for name in _given_cells(level):
            types.setdefault(name, _PLAN_COLUMNS.get(name, str))
    return types | _FINDING_COLUMNS


def _column_for(key: str) -> str:
    """Return the heading for a designer's own column. It gets a prefix if its name is taken."""
    is_taken = key in _FIRST_COLUMNS or key in _PLAN_COLUMNS or key in _FINDING_COLUMNS
    return f"plan_{key}" if is_taken else key


def _given_cells(row: Order | BadRow) -> dict[str, Any]:
    """Return the cells of a level's row that come from the plan, and need no measuring."""
    cells: dict[str, Any] = {"level": row.name}
    if isinstance(row, Order):
        cells["game"] = row.variant.name
        cells["stock_size"] = row.variant.stock_size
        cells["player"] = row.player.label
        if row.deal_line:
            cells["deal"] = spell(row.deal_line)
        cells |= {name: end for name, end in vars(row.targets).items() if end != ABSENT}
    return cells | {_column_for(key): value for key, value in row.extra}


def _warn_of_renamed_columns(levels: Sequence[Order | BadRow]) -> None:
    for key in dict.fromkeys(key for row in levels for key, _ in row.extra):
        if _column_for(key) != key:
            _log.warning(
                "The column %s is copied to the output as %s, because the output has its own "
                "column of that name.",
                quoted(key),
                _column_for(key),
            )


def _warn_of_unchecked_targets(levels: Sequence[Order | BadRow]) -> None:
    without_deal = [row for row in levels if isinstance(row, Order) and row.own_deal is None]
    count = sum(any(row.targets.band(name).is_set for name in PROVED) for row in without_deal)
    if count:
        _log.warning(
            "The targets spare_min, spare_max and chain_max are not checked in %s, because they "
            "can be checked only in a row that has a deal with every card given.",
            counted(count, "row"),
        )
