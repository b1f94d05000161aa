"""The journal: a file of the levels made so far, from which an interrupted run resumes.

It is in the same folder as the level pack. Each line holds a checksum, and then one level's key
(see `key_of`) and deal as JSON. A line that is incomplete, damaged or from another plan is ignored,
so the worst that can happen is that its level is made again. See docs/internals/level-design.md.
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

_Entry = tuple[str, MeasuredDeal | None]  # a key and a deal; the deal is None for a level left out


def key_of(order: Order, seed: int, effort: int) -> str:
    """Return a digest of everything that a level's deal and figures depend on."""
    identity = fingerprint(order, seed), order.deal_line, effort, __version__
    return hashlib.sha256(repr(identity).encode()).hexdigest()[:32]


class Journal:
    """The levels that earlier runs made, and a stream to which new ones are appended.

    `content` is what the file held at the start. Without a stream, `add` does nothing.
    """

    def __init__(self, stream: BinaryIO | None = None, content: bytes = b"") -> None:
        self._stream = stream
        self._lock = threading.Lock()
        self.made: dict[str, MeasuredDeal | None] = {}
        for line in content.splitlines():
            checksum, _, entry = line.partition(b" ")
            if checksum == _checksum(entry):
                with suppress(msgspec.DecodeError):
                    key, deal = msgspec.json.decode(entry, type=_Entry)
                    self.made[key] = deal

    def add(self, key: str, deal: MeasuredDeal | None) -> None:
        entry = msgspec.json.encode((key, deal))
        with self._lock:
            if self._stream is not None and not self._stream.closed:
                # The line break comes first, because a killed run may have left half a line.
                self._stream.write(b"\n%s %s" % (_checksum(entry), entry))


def _checksum(entry: bytes) -> bytes:
    return b"%08x" % zlib.crc32(entry)


@contextmanager
def journal_beside(output: PathLike | None) -> Iterator[Journal]:
    """Open the journal for the level pack `output`, and delete it if the `with` block succeeds.

    If the block fails, the journal's file is kept unless it is empty. If `output` is None, the
    journal has no file.
    """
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
                _log.info("The levels made so far are kept. Run the same command again to resume.")
            raise
        path.unlink(missing_ok=True)
