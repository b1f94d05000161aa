"""Files that appear whole or not at all, and the careful reading of those that we keep."""

import json
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, TypeVar, cast

from tripeaks_cli.errors import TripeaksError, file_errors, located
from tripeaks_cli.version import __version__
from tripeaks_cli.wording import printable

# --- Writing


PathLike = str | os.PathLike[str]
Typed = TypeVar("Typed")
TEMPORARY_SUFFIX = ".tmp"


def check_target(path: PathLike, *, force: bool) -> None:
    """Refuse a target that must not be replaced."""
    if os.path.isdir(path) or os.fspath(path).endswith(("/", os.sep)) or not os.fspath(path):
        raise TripeaksError(f"cannot write {path}: that names a folder, not a file")
    if os.path.exists(path) and not os.path.isfile(path):
        raise TripeaksError(f"cannot write {path}: it is not an ordinary file")
    if os.path.exists(path) and not force:
        raise TripeaksError(f"{path} already exists: give --force to replace it")


def check_is_not(read: object, output: PathLike, what: str) -> None:
    """Even `--force` must not replace the input."""
    if isinstance(read, str | os.PathLike) and os.path.realpath(read) == os.path.realpath(output):
        raise TripeaksError(f"cannot write {output}: that is {what}")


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


# --- Reading, without waiting on a pipe or swallowing an enormous file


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


def input_name(path: PathLike) -> str:
    return "standard input" if path == "-" else os.fspath(path)


@contextmanager
def input_file(path: PathLike) -> Iterator[Any]:
    """The bytes of a file, or of standard input for `-`. It reports a failure to read them."""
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


def versioned_object(
    content: bytes | str, name: object, newest: int, limit: int = MAX_SMALL_FILE
) -> dict[str, Any]:
    """A JSON object of ours, if this release understands its `format_version`."""
    check_size(content, name, limit)
    try:
        stored = json.loads(content, parse_float=_whole_if_it_is)
    except (ValueError, RecursionError) as error:
        raise TripeaksError(f"{name} is damaged: {printable(error, 100)}") from None
    with located(f"{name} is damaged"):
        version = typed(stored, _Versioned).format_version
    if version > newest:
        raise TripeaksError(
            f"{name} has format version {version}, which is newer than tripeaks {__version__} "
            f"reads (version {newest}): upgrade tripeaks"
        )
    return cast(dict[str, Any], stored)


@dataclass
class _Versioned:
    format_version: int = 1

    def __post_init__(self) -> None:
        if self.format_version < 1:
            raise ValueError(f"format_version must be 1 or more, not {self.format_version}")


def _whole_if_it_is(digits: str) -> float:
    """Other tools write 3 as 3.0."""
    return int(value) if (value := float(digits)).is_integer() and abs(value) < 2**53 else value


def typed(value: object, kind: type[Typed]) -> Typed:
    """Parsed JSON as a dataclass or a TypedDict. Keys that it does not have are passed over."""
    import msgspec  # late, as many commands read no JSON

    try:
        return msgspec.convert(value, kind, str_keys=True)
    except UnicodeEncodeError:
        # JSON can spell a lone surrogate, which msgspec cannot take. No key of ours has one.
        encodable = json.dumps(value, ensure_ascii=False).encode(errors="replace")
        return typed(json.loads(encodable), kind)
    except msgspec.ValidationError as error:
        problem, _, key = str(error).replace("`", "").partition(" - at $.")
        raise TripeaksError(printable(f"{key}: {problem}" if key else problem)) from None
