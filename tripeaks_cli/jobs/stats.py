"""Count how many first shuffles can be cleared, with a checkpoint for long runs."""

import logging
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from tripeaks_cli.analysis.plots import plot_format, stats_figure
from tripeaks_cli.analysis.tally import Tally
from tripeaks_cli.boards.number_set import NumberSet
from tripeaks_cli.boards.source import Source
from tripeaks_cli.catalogue.columns import VERDICT, Batch, Origin
from tripeaks_cli.files import PathLike, published
from tripeaks_cli.jobs.checkpoint import Checkpoint
from tripeaks_cli.jobs.facts import complete, estimated_seconds
from tripeaks_cli.jobs.runner import Workers

_log = logging.getLogger(__name__)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with the figures for the boards that were finished."""

    def __init__(self, figures: dict[str, Any]) -> None:
        self.figures = figures


def stats(
    source: Source,
    workers: Workers,
    *,
    checkpoint: PathLike | None = None,
    plot: PathLike | None = None,
    force: bool = False,
) -> dict[str, Any]:
    """Returns the object that `stats --json` prints."""
    if plot is None:
        return _figures(source, workers, checkpoint)
    form = plot_format(plot)
    # Opened first, so that a bad target is known before the counting.
    with published(plot, force=force) as picture:
        figures = _figures(source, workers, checkpoint)
        stats_figure(figures).savefig(picture, format=form)
    return figures


def _figures(source: Source, workers: Workers, checkpoint: PathLike | None) -> dict[str, Any]:
    seen, saved = NumberSet(), None
    if checkpoint is not None:
        source = source.rereadable()
        saved = Checkpoint(Path(checkpoint), source, seen)
    tally = saved.tally if saved else Tally()

    def figures() -> dict[str, Any]:
        return tally.figures(source.origin, with_stored=source.is_catalogue)

    try:
        with workers.start() as runner, saved.kept() if saved else nullcontext():
            first_shuffles = Origin(source.origin.rules, source.origin.numbering, raw=True)
            size = runner.batch_size(estimated_seconds(first_shuffles), source.total)
            batches = source.batches(size, tally.boards)
            if not saved:
                batches = source.distinct(batches, seen)
            runner.track(source.total, tally.boards)
            for counts in runner.map(_count, (Batch(first_shuffles, b.columns) for b in batches)):
                tally += counts
                if saved:
                    saved.update(tally)
    except KeyboardInterrupt:
        if tally.boards:
            raise Interrupted(figures() | {"partial": True}) from None
        raise
    if source.is_selection(seen):
        _log.warning("%s is a selection of boards, which may not be a random sample.", source.name)
    elif source.origin.numbering == "imported" and tally.boards == tally.stored.total() > 1:
        _log.warning(
            "These deals are counted as they stand. If they are numbered boards, "
            "give their range to count first shuffles."
        )
    return figures()


def _count(batch: Batch) -> Tally:
    return Tally.of(complete(batch, VERDICT))
