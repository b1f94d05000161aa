"""The `compare` job, which measures several variants on the same first shuffles."""

import json
import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from tripeaks_cli.analysis.comparison import Comparison, Measure, PairedTotals, Result, Wins
from tripeaks_cli.analysis.intervals import share_interval
from tripeaks_cli.analysis.plots import comparison_figure, plot_file
from tripeaks_cli.boards.given import Boards, arguments_in
from tripeaks_cli.boards.shuffles import shuffles_to_compare
from tripeaks_cli.errors import Interrupted, TripeaksError
from tripeaks_cli.files import PathLike, check_is_not
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.game.combinations import Combinations
from tripeaks_cli.jobs.rounds import groups_of, rounds
from tripeaks_cli.jobs.runner import Progress, Workers
from tripeaks_cli.options import STRATEGIES, check_plays, names_of
from tripeaks_cli.store.columns import MAX_STORED_NUMBER
from tripeaks_cli.store.own import Kinds
from tripeaks_cli.store.results import RUN_KINDS, table_file

_log = logging.getLogger(__name__)


def measure_of(strategy: str | None, plays: int, seed: int) -> Measure:
    """Check the values that a user gave, and return their measure."""
    check_plays(plays)
    if strategy is None:
        if (plays, seed) != (1, 0):
            _log.warning("The flags --plays and --seed have no effect without --strategy.")
        return Measure()
    names = names_of("strategy", strategy, STRATEGIES)
    if len(names) != 1:
        raise TripeaksError("compare takes one strategy: to compare players, use simulate")
    return Measure(STRATEGIES[names[0]], plays, seed)


def compare(
    boards: Boards | None,
    combinations: Combinations,
    options: BoardOptions,
    workers: Workers,
    measure: Measure,
    *,
    precision: float | None = None,
    output: PathLike | None = None,
    plot: PathLike | None = None,
    force: bool = False,
) -> Comparison:
    """Measure every variant. `precision` is in percentage points."""
    if precision is not None and not 0 < precision < 100:
        raise TripeaksError(
            f"precision must be above 0 and below 100 percentage points, not {precision:g}"
        )
    if boards is None and precision is None:
        raise TripeaksError("give BOARDS, such as 1-100000, or --precision, such as 0.5")
    shuffles, origins = shuffles_to_compare(boards, combinations, options)
    numbers = shuffles.numbers
    groups = groups_of(origins, measure)
    types = _column_types(output or "")
    largest = max(abs(measure.seed), *(run[-1] for run in numbers.runs if boards is not None), 0)
    if largest > MAX_STORED_NUMBER and Path(output or "").suffix.lower() == ".parquet":
        raise TripeaksError(f"Parquet cannot hold the number {largest}: write a .csv file instead")
    if output and boards is not None:
        for argument in arguments_in(boards):
            check_is_not(argument, output, "the file of boards")
    # The files are opened first, so that a bad path is reported before any work is done.
    with (
        plot_file(plot, force=force) as save_plot,
        nullcontext() if output is None else table_file(output, types, force=force) as write,
        workers.start() as runner,
    ):
        each_round = rounds(runner, groups, measure, shuffles)
        comparison_of = partial(Comparison, origins, measure, numbers)
        done = _counted(each_round, comparison_of, precision, workers.progress)
        if write:
            write(_columns(done, types))
        if save_plot:
            save_plot(comparison_figure(done))
    if precision is not None:
        _warn_of_wide_intervals(done, precision)
    return done


# --- Adding up the rounds, and stopping at a precision


def _counted(
    each_round: Iterable[Wins],
    comparison_of: Callable[[PairedTotals], Comparison],
    precision: float | None,
    bar: bool,
) -> Comparison:
    """Add up the rounds until the boards run out, or until the intervals are narrow enough."""
    done: Comparison | None = None
    try:
        with ExitStack() as stack:
            progress = None
            for wins in each_round:
                before = done.totals.boards if done else 0
                for piece, may_stop in _pieces(wins, before, precision):
                    totals = PairedTotals.of(piece)
                    done = comparison_of(done.totals.plus(totals) if done else totals)
                    if precision and may_stop and _is_finished(done, precision):
                        return done
                assert done
                if progress is None:  # The first round shows how many boards a precision needs.
                    progress = Progress(_boards_expected(done, precision), bar=bar)
                    stack.callback(progress.close)
                progress.advance(done.totals.boards - before)
    except KeyboardInterrupt:
        if done:
            raise Interrupted(replace(done, partial=True)) from None
        raise
    assert done
    return done


def _pieces(wins: Wins, before: int, precision: float | None) -> Iterator[tuple[Wins, bool]]:
    """Cut a round wherever the run may stop. Yield each piece, and whether it ends at such a point.

    `before` is the number of boards in the earlier rounds. A run may stop only at a count of boards
    that is a multiple of 100 and has at most three significant digits. Those counts do not depend
    on the size of the rounds, so neither does the result.
    """
    size = wins.proved.shape[1]
    start = 0
    while precision and start < size:
        count = before + start
        step = max(100, 10 ** (len(str(count)) - 3))
        end = start + step - count % step
        if end > size:
            break
        yield wins.boards(start, end), True
        start = end
    if start < size:
        yield wins.boards(start, size), False


def _is_finished(done: Comparison, precision: float) -> bool:
    """Return whether every interval is narrow enough, or cannot be made so by more boards."""
    return all(
        100 * result.margin <= precision or _is_too_undecided(result, precision)
        for result in done.results
    )


def _is_too_undecided(result: Result, precision: float) -> bool:
    """Return whether the interval is too wide only because so many deals are undecided."""
    if 100 * result.undecided / result.boards <= precision / 2:
        return False
    low, high = share_interval(result.wins, result.boards)
    return 100 * max(result.rate - low, high - result.rate) <= precision


def _boards_expected(done: Comparison, precision: float | None) -> int:
    """Estimate how many boards the whole run will count."""
    if precision is None:
        return done.asked.count
    # An interval's width is inversely proportional to the square root of the number of boards.
    widest = max(100 * (r.margin - r.undecided / r.boards) for r in done.results)
    ratio = widest / precision
    return int(min(done.totals.boards * ratio * ratio, done.asked.count))


def _warn_of_wide_intervals(done: Comparison, precision: float) -> None:
    widest = max(done.results, key=lambda result: result.margin)
    if 100 * widest.margin <= precision:
        return
    if _is_finished(done, precision):
        cause = "Too many deals are undecided, so give a larger --effort."
    else:
        cause = f"The {done.totals.boards:,} boards ran out, so give a longer range."
    _log.warning(
        "One rate is known only to within %.3g points, and not to within %g. %s",
        100 * widest.margin,
        precision,
        cause,
    )


# --- The file of `-o`


_INTERVALS = ("ci95", "difference_ci95")


def _column_types(output: PathLike) -> Kinds:
    """Return the columns of the file: the JSON keys, and then the two ends of each interval."""
    # A CSV cell cannot hold a list, so it gets the list's JSON.
    interval = str if Path(output).suffix.lower() == ".csv" else list[float]
    return {
        **RUN_KINDS,
        "partial": bool,
        "strategy": str,
        "plays": int,
        "seed": int,
        "boards": int,
        "wins": int,
        "undecided": int,
        "rate": float,
        "ci95": interval,
        "difference": float,
        "difference_ci95": interval,
        **{f"{name}_{end}": float for name in _INTERVALS for end in ("low", "high")},
    }


def _columns(done: Comparison, types: Kinds) -> dict[str, list[Any]]:
    rows = done.to_json()
    for row in rows:
        row["first"], row["last"] = done.span  # JSON may have these as text
        for name in _INTERVALS:
            if row[name] is not None:
                row[f"{name}_low"], row[f"{name}_high"] = row[name]
                if types[name] is str:
                    row[name] = json.dumps(row[name])
    return {name: [row.get(name) for row in rows] for name in types}
