"""Open files safely. Writes are atomic, and reads neither block on a pipe nor fill the memory."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, BinaryIO

from tripeaks_cli.errors import TripeaksError, file_errors
from tripeaks_cli.wording import printable

# --- Writing


PathLike = str | os.PathLike[str]
TEMPORARY_SUFFIX = ".tmp"


def check_target(path: PathLike, *, force: bool) -> None:
    """Raise an error if `path` cannot be used for an output file.

    A folder, a pipe or a device is always refused. An existing file is refused without `force`.
    """
    if os.path.isdir(path) or os.fspath(path).endswith(("/", os.sep)) or not os.fspath(path):
        raise TripeaksError(f"cannot write {path}: that names a folder, not a file")
    if os.path.exists(path) and not os.path.isfile(path):
        raise TripeaksError(f"cannot write {path}: it is not an ordinary file")
    if os.path.exists(path) and not force:
        raise TripeaksError(f"{path} already exists: give --force to replace it")


def check_is_not(read: object, output: PathLike, what: str) -> None:
    """Raise an error if `output` is the input file `read`, which even `--force` must not replace.

    `what` describes the input in the message.
    """
    if isinstance(read, str | os.PathLike) and os.path.realpath(read) == os.path.realpath(output):
        raise TripeaksError(f"cannot write {output}: that is {what}")


def _create(path: Path, replacing: Path) -> BinaryIO:
    """Create the file `path`, with permissions no wider than those of the file `replacing`."""
    try:
        old = replacing.stat()
    except FileNotFoundError:
        return open(path, "xb")
    stream = open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600))  # noqa: SIM115
    if sys.platform != "win32":
        mode = stat.S_IMODE(old.st_mode) & 0o777
        try:
            os.fchown(stream.fileno(), -1, old.st_gid)
        except OSError:
            # The old file's group could not be set, so the new file has this process's group. Give
            # that group no more access than the old file gave to "others".
            others_as_group = (mode & stat.S_IRWXO) << 3
            mode &= ~stat.S_IRWXG | others_as_group
        with suppress(OSError):  # Some file systems have no permission bits.
            os.fchmod(stream.fileno(), mode)
        with suppress(OSError):  # Only root can give a file to another owner.
            os.fchown(stream.fileno(), old.st_uid, -1)
    return stream


@contextmanager
def published(path: PathLike, *, force: bool) -> Iterator[BinaryIO]:
    """Yield a hidden temporary file, which is renamed to `path` only if the block succeeds."""
    check_target(path, force=force)
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}{TEMPORARY_SUFFIX}")
    try:
        with file_errors("write", path):
            with _create(temporary, replacing=target) as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            check_target(path, force=force)
            os.replace(temporary, target)
    finally:
        with suppress(OSError):
            temporary.unlink()


# --- Reading, without blocking on a pipe or loading an enormous file


MAX_SMALL_FILE = 8_000_000  # in bytes. Parsed JSON can take 45 times as much memory.


def open_ordinary(path: PathLike) -> BinaryIO:
    """Open a file to read, refusing a folder, a pipe or a device."""
    name = printable(path)
    with file_errors("read", name):
        if not stat.S_ISREG(os.stat(path).st_mode):
            raise TripeaksError(f"cannot read {name}: it is not an ordinary file")
        return open(path, "rb")


def read_small(path: PathLike, limit: int = MAX_SMALL_FILE) -> bytes | None:
    """Return the contents of a file, or None if it does not exist.

    Raise an error if it is not an ordinary file, or has more than `limit` bytes.
    """
    with file_errors("read", printable(path)):
        try:
            os.stat(path)
        except FileNotFoundError:
            return None
        with open_ordinary(path) as stream:
            content = stream.read(limit + 1)
    check_size(content, printable(path), limit)
    return content


def input_name(path: PathLike) -> str:
    return "standard input" if path == "-" else os.fspath(path)


@contextmanager
def input_file(path: PathLike) -> Iterator[Any]:
    """Yield a binary stream for a file, or for standard input if `path` is `-`.

    A failure to read it is raised as a TripeaksError.
    """
    if path == "-" and sys.stdin is None:
        raise TripeaksError("standard input is closed")
    with (
        file_errors("read", input_name(path)),
        nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as stream,
    ):
        yield stream


def check_size(content: bytes | str, name: object, limit: int = MAX_SMALL_FILE) -> None:
    if len(content) > limit:
        raise TripeaksError(f"{name} is too large: the limit is {limit / 1e6:g} MB")
