"""Read the files that we keep, without waiting on a pipe or swallowing an enormous one."""

import json
import os
import stat
from typing import Any, BinaryIO, TypeGuard

from tripeaks_cli.errors import TripeaksError, file_errors
from tripeaks_cli.files import PathLike
from tripeaks_cli.quoting import printable
from tripeaks_cli.version import __version__

MAX_SMALL_FILE = 8_000_000  # bytes; parsed, JSON can take 45 times its size


def open_ordinary(path: PathLike) -> BinaryIO:
    """Open a file to read, refusing a folder, a pipe or a device."""
    name = printable(path)
    with file_errors("read", name):
        if not stat.S_ISREG(os.stat(path).st_mode):
            raise TripeaksError(f"cannot read {name}: it is not an ordinary file")
        return open(path, "rb")


def read_small(path: PathLike, limit: int = MAX_SMALL_FILE) -> bytes | None:
    """The whole of an ordinary file of at most `limit` bytes, or None if there is no such file."""
    with file_errors("read", printable(path)):
        try:
            os.stat(path)
        except FileNotFoundError:
            return None
        with open_ordinary(path) as stream:
            content = stream.read(limit + 1)
    check_size(content, printable(path), limit)
    return content


def check_size(content: bytes | str, name: object, limit: int = MAX_SMALL_FILE) -> None:
    if len(content) > limit:
        raise TripeaksError(f"{name} is too large: the limit is {limit / 1e6:g} MB")


def versioned_object(encoded: bytes, name: object, newest: int) -> dict[str, Any]:
    """A JSON object of ours, if this release understands its `format_version`."""
    check_size(encoded, name)
    try:
        stored: dict[str, Any] = json.loads(encoded)
        version = stored.get("format_version", 1)
        too_new = version > newest
    except (ValueError, AttributeError, TypeError, RecursionError):
        raise TripeaksError(f"{name} is damaged") from None
    if too_new:
        raise TripeaksError(
            f"{name} has format version {version}, which is newer than tripeaks {__version__} "
            f"reads (version {newest}): upgrade tripeaks"
        )
    return stored


def is_count(value: object) -> TypeGuard[int]:
    """Whether a JSON value is a whole number, 0 or more. True and false are not."""
    return type(value) is int and value >= 0
