"""Check that the parts already in a folder hold the boards that a run would have put there."""

from collections.abc import Iterator, Sequence

import numpy as np

from tripeaks_cli.boards.source import Source
from tripeaks_cli.catalogue.folder import Part
from tripeaks_cli.catalogue.limits import CHUNK_ROWS
from tripeaks_cli.catalogue.settings import disagreements
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.options import Numbering
from tripeaks_cli.rows.batch import Batch
from tripeaks_cli.rows.columns import required_columns


class PartCheck:
    """Call it with each part, in order. It solves nothing, so stored facts are left to `verify`."""

    def __init__(self, source: Source, names: Sequence[str]) -> None:
        self._source, self._names = source, names
        # What a part copies from the input, besides the deals that the settings have a digest of.
        has_redeals = all("redeals" in {*p.stored} - {*p.outdated} for p in source.parts)
        copies_redeals = has_redeals and source.origin.numbering is Numbering.NATIVE
        self._copied = ["number", "redeals"] if copies_redeals else ["number"]
        self._row: int | None = None
        self._batches: Iterator[Batch] = iter(())
        self._ahead: list[Batch] = []

    def __call__(self, part: Part) -> None:
        file, origin = part.file, self._source.origin
        if required_columns(file.names) != required_columns(self._names):
            raise TripeaksError(f"{file.name} has other columns than this catalogue")
        if changes := disagreements(file.constants(), origin.settings()):
            raise TripeaksError(f"{file.name} belongs to another catalogue ({changes})")
        if part.rows.start != self._row:
            self._batches = self._source.batches(CHUNK_ROWS, part.rows.start, facts=False)
            self._ahead = []
        self._row = part.rows.stop
        for found in file.chunks(origin, {}, part.rows.start, self._copied):
            for fault in found.unreadable:
                raise TripeaksError(f"{file.name}: {fault.problem}")
            wanted = self._take(len(found))
            for name in self._copied:
                if not np.array_equal(found.columns[name], wanted.columns[name]):
                    raise TripeaksError(
                        f"the {name} column of {file.name} is not that of {self._source.name}"
                    )

    def _take(self, count: int) -> Batch:
        """The next `count` boards of the input."""
        while sum(map(len, self._ahead)) < count and (batch := next(self._batches, None)):
            self._ahead.append(batch)
        boards = Batch.joined(self._ahead)
        self._ahead = [boards.rows(slice(count, None))]
        return boards.rows(slice(count))
