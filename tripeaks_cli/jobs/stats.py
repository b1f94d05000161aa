"""Count how many first shuffles can be cleared, with a checkpoint for long runs."""

import logging
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

from tripeaks_cli.analysis.plots import plot_file, stats_figure
from tripeaks_cli.analysis.stats import Stats, Tally
from tripeaks_cli.boards.seen import SeenBoards
from tripeaks_cli.boards.source import Source
from tripeaks_cli.errors import Interrupted
from tripeaks_cli.files import PathLike, check_is_not
from tripeaks_cli.jobs.checkpoint import Checkpoint
from tripeaks_cli.jobs.computed import batch_size, complete
from tripeaks_cli.jobs.runner import Workers
from tripeaks_cli.options import Numbering
from tripeaks_cli.store.batch import Batch
from tripeaks_cli.store.columns import FIRST_LEFT, VERDICT
from tripeaks_cli.store.results import RUN_KINDS, table_file

_log = logging.getLogger(__name__)

_COLUMNS = {
    "figure": str,
    "value": int,
    "count": int,
    "boards": int,
    **dict.fromkeys(["share", "ci95_low", "ci95_high"], float),
    **RUN_KINDS,
}


def stats(
    source: Source,
    workers: Workers,
    *,
    checkpoint: PathLike | None = None,
    output: PathLike | None = None,
    plot: PathLike | None = None,
    force: bool = False,
    rate_only: bool = False,
) -> Stats:
    source.origins.require_one("stats", source.name)
    if output:
        for part in source.parts:
            check_is_not(part.name, output, "the file of boards")
    with (
        plot_file(plot, force=force) as save_plot,
        nullcontext() if output is None else table_file(output, _COLUMNS, force=force) as write,
    ):
        figures = _figures(source, workers, checkpoint, rate_only)
        if write:
            rows = figures.to_rows()
            write({name: [row.get(name) for row in rows] for name in _COLUMNS})
        if save_plot:
            save_plot(stats_figure(figures))
    return figures


def _figures(
    source: Source, workers: Workers, checkpoint: PathLike | None, rate_only: bool
) -> Stats:
    source = source if checkpoint is None else source.rereadable()
    seen = SeenBoards(source)
    saved = None
    if checkpoint is not None:
        saved = Checkpoint(Path(checkpoint), source, seen, rate_only=rate_only)
    tally = saved.tally if saved else Tally()

    def figures() -> Stats:
        return Stats(source.origin, tally, source.stored.is_catalogue, rate_only)

    try:
        with workers.start() as runner, saved.kept() if saved else nullcontext():
            first_shuffles = replace(source.origin, raw=True)
            size = batch_size(runner, first_shuffles, source.total)
            batches = source.batches(size, tally.boards)
            if not saved:  # a checkpoint has already looked for duplicates
                batches = seen.distinct(batches)
            runner.track(source.total, tally.boards)
            count = partial(_count, ("solvable",) if rate_only else (*VERDICT, FIRST_LEFT))
            for counts in runner.map(count, (replace(b, origin=first_shuffles) for b in batches)):
                tally += counts
                if saved:
                    saved.update(tally)
    except KeyboardInterrupt:
        if tally.boards:
            raise Interrupted(replace(figures(), partial=True)) from None
        raise
    if seen.are_a_selection:
        _log.warning("%s is a selection of boards, which may not be a random sample.", source.name)
    elif source.origin.numbering is Numbering.IMPORTED and tally.boards == tally.stored.total() > 1:
        _log.warning(
            "All these deals are solvable, so unsolvable shuffles may already have been replaced. "
            "If these deals are numbered boards, give their numbers instead, such as 1-1000."
        )
    return figures()


def _count(wanted: tuple[str, ...], batch: Batch) -> Tally:
    return Tally.of(complete(batch, wanted))
