"""Files that appear whole or not at all."""

import os
import secrets
import stat
import sys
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


def _create(path: Path, replacing: Path) -> BinaryIO:
    """A new file that is never open to more people than the one it will replace."""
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
            mode &= ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3  # our group gets what all had
        with suppress(OSError):  # some file systems have no modes
            os.fchmod(stream.fileno(), mode)
        with suppress(OSError):  # only root can give a file back to its owner
            os.fchown(stream.fileno(), old.st_uid, -1)
    return stream


@contextmanager
def published(path: PathLike, *, force: bool) -> Iterator[BinaryIO]:
    """A hidden temporary file, which becomes `path` only if the block succeeds."""
    check_target(path, force=force)
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}{TEMPORARY_SUFFIX}")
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
