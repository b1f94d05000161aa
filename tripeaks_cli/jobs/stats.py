"""Count how many first shuffles can be cleared, with a checkpoint for long runs."""

import json
import logging
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from tripeaks_cli.analysis.plots import plot_format, stats_figure
from tripeaks_cli.analysis.tally import Tally
from tripeaks_cli.boards.number_set import NumberSet
from tripeaks_cli.boards.source import Source
from tripeaks_cli.catalogue.columns import VERDICT, Batch, Origin
from tripeaks_cli.catalogue.metadata import changed_settings, versioned_object
from tripeaks_cli.errors import TripeaksError, file_errors
from tripeaks_cli.files import PathLike, published
from tripeaks_cli.jobs.facts import complete, estimated_seconds
from tripeaks_cli.jobs.runner import Workers

CHECKPOINT_VERSION = 1
_SAVE_SECONDS = 2.0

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
        settings = source.fingerprint(seen)
        del settings["raw"]  # the figures are the same either way
        saved = _Checkpoint(Path(checkpoint), settings, source.total or 0)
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


class _Checkpoint:
    """The counts for the first so many boards. Batches finish in order, so that says it all."""

    def __init__(self, path: Path, settings: dict[str, Any], total: int) -> None:
        self._path, self._settings = path, settings
        self._saved_at = 0.0
        self.tally = self._load() if os.path.exists(path) else Tally()
        if self.tally.boards > total:
            raise TripeaksError(
                f"{path} already counts {self.tally.boards:,} boards, more than these {total:,}: "
                "give a longer range, or another checkpoint file"
            )
        if self.tally.boards:
            _log.info(
                "Resuming: %s boards are already counted in %s.", f"{self.tally.boards:,}", path
            )

    def _load(self) -> Tally:
        try:
            with file_errors("read", self._path), open(self._path, "rb") as stream:
                encoded = stream.read(1 << 20)
            stored = versioned_object(encoded, f"the checkpoint {self._path}", CHECKPOINT_VERSION)
            changes = changed_settings(stored["settings"], self._settings)
            tally = Tally.from_json(stored["counts"])
        except (KeyError, TypeError, ValueError, AttributeError):
            raise TripeaksError(
                f"{self._path} is not a checkpoint of stats, or is damaged"
            ) from None
        if changes:
            raise TripeaksError(
                f"{self._path} was begun with different settings ({changes}): "
                "repeat those, or name another checkpoint file"
            )
        return tally

    @contextmanager
    def kept(self) -> Iterator[None]:
        """Save at the start, to fail early, and at the end, however that comes."""
        self._save()
        try:
            yield
        finally:
            self._save()

    def update(self, tally: Tally) -> None:
        self.tally = tally
        if time.monotonic() - self._saved_at > _SAVE_SECONDS:
            self._save()

    def _save(self) -> None:
        stored = {
            "format_version": CHECKPOINT_VERSION,
            "settings": self._settings,
            "counts": vars(self.tally),
        }
        with published(self._path, force=True) as stream:
            stream.write(json.dumps(stored).encode())
        self._saved_at = time.monotonic()
