"""The saved counts of a long `stats` run."""

import hashlib
import json
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from tripeaks_cli.analysis.stats import Tally
from tripeaks_cli.boards.seen import SeenBoards
from tripeaks_cli.boards.source import Source
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.files import published, read_small
from tripeaks_cli.jobs.computed import complete
from tripeaks_cli.store.columns import NULL, VERDICT
from tripeaks_cli.store.metadata import changed_settings
from tripeaks_cli.stored_json import versioned_object

CHECKPOINT_FORMAT = 2
_SAVE_SECONDS = 2.0
_COUNTED = ("redeals", *VERDICT, "difficulty")  # the stored columns that the counts depend on

_log = logging.getLogger(__name__)


class Checkpoint:
    """A file with the counts for the first N boards of a source.

    The results of batches arrive in order, so N is enough to tell where to resume.
    """

    def __init__(self, path: Path, source: Source, seen: SeenBoards, *, rate_only: bool) -> None:
        """Load the checkpoint if it exists.

        `source` must allow its boards to be read more than once, and `seen` must track `source`.
        """
        self._path, self._source = path, source
        encoded = read_small(path)
        self._settings = seen.fingerprint(_COUNTED)
        del self._settings["raw"]  # the figures are the same with and without --raw
        if rate_only:
            self._settings["rate_only"] = True
        without_draws = rate_only or source.origin.may_be_undecided
        self._draws = range(NULL if without_draws else 0, source.origin.variant.most_draws + 1)
        self._saved_at = 0.0
        self.tally = Tally() if encoded is None else self._decode(encoded)
        if self.tally.boards:
            _log.info(
                "Resuming: %s boards are already counted in %s.", f"{self.tally.boards:,}", path
            )
        if not without_draws and self.tally.min_left.total() < self.tally.boards:
            _log.info("An earlier release began %s, so it lacks the fewest cards left.", path)

    def _decode(self, encoded: bytes) -> Tally:
        """Return the stored counts. Raise an error if they are damaged or are for another run."""
        path = self._path
        total = self._source.total or 0
        stored = versioned_object(encoded, f"the checkpoint {path}", CHECKPOINT_FORMAT)
        settings, counts = stored.get("settings"), stored.get("counts")
        if not isinstance(settings, dict) or not isinstance(counts, dict):
            raise TripeaksError(
                f"{path} is not a checkpoint that `tripeaks stats` wrote, or it is damaged"
            )
        if changes := changed_settings(settings, self._settings):
            raise TripeaksError(
                f"{path} was begun with different settings ({changes}): "
                "use its original settings, or name another checkpoint file"
            )
        try:
            tally = Tally.from_json(counts, self._draws)
        except TripeaksError as error:
            raise self._damaged(str(error)) from None
        if stored.get("checksum") not in (None, _checksum(counts)):
            raise self._damaged("its counts do not match their checksum")
        if tally.boards > total:
            raise TripeaksError(
                f"{path} already counts {tally.boards:,} boards, but you asked for only {total:,}: "
                "give a longer range, or another checkpoint file"
            )
        # An older checkpoint may lack the checksum, or some of the digests in the settings.
        has_digests = "checksum" in stored and settings.keys() >= self._settings.keys()
        if tally.boards and not has_digests and not _counts_fit(self._source, tally):
            raise TripeaksError(
                f"the counts in {path} are not those of {self._source.name}: delete the checkpoint "
                "file, or name another one"
            )
        return tally

    def _damaged(self, why: str) -> TripeaksError:
        return TripeaksError(
            f"the checkpoint {self._path} is damaged: {why}. "
            "Delete it, or name another checkpoint file"
        )

    @contextmanager
    def kept(self) -> Iterator[None]:
        """Save on entry, so that a bad path fails early, and again on any kind of exit."""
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
        # The round trip turns all keys into text, so that the checksum is the same when read back.
        counts = json.loads(json.dumps(vars(self.tally)))
        stored = {
            "format_version": CHECKPOINT_FORMAT,
            "settings": self._settings,
            "counts": counts,
            "checksum": _checksum(counts),
        }
        with published(self._path, force=True) as stream:
            stream.write(json.dumps(stored).encode())
        self._saved_at = time.monotonic()


def _checksum(counts: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(counts, sort_keys=True).encode()).hexdigest()[:16]


def _counts_fit(source: Source, tally: Tally) -> bool:
    """Return whether the counts fit the boards, as far as can be checked without solving any."""
    redealt = tally.stored.total() - tally.first_shuffles.total()
    if source.numbers and (numbers := source.numbers.as_range):
        counted = numbers[: tally.boards]
        return (tally.first, tally.last) == (counted[0], counted[-1]) and not redealt
    batches = source.batches(stop=tally.boards)
    if set(VERDICT) <= set(source.stored.facts):
        return tally == sum((Tally.of(complete(batch, VERDICT)) for batch in batches), Tally())
    # A board that was dealt again is counted in `tally.stored` but not in `tally.first_shuffles`,
    # so it adds 1 to `redealt`.
    return redealt == sum(np.count_nonzero(batch.columns.get("redeals", 0)) for batch in batches)
