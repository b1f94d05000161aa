"""The levels that a run has made so far, kept beside its pack so that a stop loses none.

A line holds a checksum, and the JSON of one level's key and deal. A line that is torn, damaged or
of another plan is passed over, so the worst that can happen is that its level is made again.
"""

import hashlib
import logging
import os
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import msgspec

from tripeaks_cli.errors import file_errors
from tripeaks_cli.files import PathLike, read_small
from tripeaks_cli.level_design.climb import fingerprint
from tripeaks_cli.level_design.measure import MeasuredDeal
from tripeaks_cli.level_design.plan import Order
from tripeaks_cli.store.pack import MAX_PACK_BYTES
from tripeaks_cli.version import __version__

_log = logging.getLogger(__name__)

_Entry = tuple[str, MeasuredDeal | None]  # None for a level that is left out


def key_of(order: Order, seed: int, effort: int) -> str:
    """Of all that a level's deal and figures depend on."""
    identity = fingerprint(order, seed), order.line, effort, __version__
    return hashlib.sha256(repr(identity).encode()).hexdigest()[:32]


class Journal:
    """Without a stream, it keeps nothing."""

    def __init__(self, stream: BinaryIO | None = None, content: bytes = b"") -> None:
        self._stream, self._lock = stream, threading.Lock()
        self.made: dict[str, MeasuredDeal | None] = {}
        for line in content.splitlines():
            checksum, _, entry = line.partition(b" ")
            if checksum == _checksum(entry):
                with suppress(msgspec.DecodeError):
                    self.made.update([msgspec.json.decode(entry, type=_Entry)])

    def add(self, key: str, deal: MeasuredDeal | None) -> None:
        entry = msgspec.json.encode((key, deal))
        with self._lock:
            if self._stream is not None and not self._stream.closed:
                # The line break comes first, as the last line may be torn.
                self._stream.write(b"\n%s %s" % (_checksum(entry), entry))


def _checksum(entry: bytes) -> bytes:
    return b"%08x" % zlib.crc32(entry)


@contextmanager
def journal_beside(output: PathLike | None) -> Iterator[Journal]:
    """Its file is removed once the block succeeds."""
    if output is None:
        yield Journal()
        return
    path = Path(output).with_name(f".{Path(output).name[:100]}.unfinished")
    content = read_small(path, 4 * MAX_PACK_BYTES) or b""
    with file_errors("write", output):
        try:
            with open(path, "ab", buffering=0) as stream:
                yield Journal(stream, content)
        except BaseException:
            if os.path.isfile(path) and not path.stat().st_size:
                path.unlink()
            elif path.exists():
                _log.info("The levels made so far are kept: the same command goes on from them.")
            raise
        path.unlink(missing_ok=True)
