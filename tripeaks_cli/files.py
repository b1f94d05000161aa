"""Files that appear whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from tripeaks_cli.errors import TripeaksError, file_errors

PathLike = str | os.PathLike[str]
TEMPORARY_SUFFIX = ".tmp"


def check_target(path: PathLike, *, force: bool) -> None:
    """Refuse a target that must not be replaced."""
    if os.path.isdir(path) or os.fspath(path).endswith(("/", os.sep)) or not os.fspath(path):
        raise TripeaksError(f"cannot write {path}: that names a folder, not a file")
    if os.path.exists(path) and not os.path.isfile(path):
        raise TripeaksError(f"cannot write {path}: it is not an ordinary file")
    if os.path.exists(path) and not force:
        raise TripeaksError(f"{path} already exists: give --force to replace it")


@contextmanager
def published(path: PathLike, *, force: bool) -> Iterator[BinaryIO]:
    """A hidden temporary file, which becomes `path` only if the block succeeds."""
    check_target(path, force=force)
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}{TEMPORARY_SUFFIX}")
    try:
        with file_errors("write", path):
            with open(temporary, "xb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            check_target(path, force=force)
            os.replace(temporary, target)
    finally:
        with suppress(OSError):
            temporary.unlink()
