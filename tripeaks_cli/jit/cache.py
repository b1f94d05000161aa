"""The cache of kernels' machine code on disk. Any failure here only causes a recompile.

Each entry is one file. Its name is the release number and a hash of the entry's key, which holds
everything that the code depends on. The file begins with a checksum of the key and the code. There
is no index, so several processes can save entries at the same time.

See docs/internals/kernels.md.
"""

import hashlib
import logging
import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import BinaryIO, NamedTuple

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.files import published
from tripeaks_cli.version import __version__

_NAME_DIGITS = 24  # This is short because Windows limits a path to 260 characters.
_ENTRY_NAME = re.compile(rf"(?:(?P<release>[\w.+]+)-)?[0-9a-f]{{{_NAME_DIGITS}}}")
_CHECKSUM_BYTES = hashlib.sha256().digest_size
_UNUSED_SECONDS = 60 * 86_400  # Another release's entry is removed if unused for this long.
_LONGEST_WAIT_SECONDS = 120  # how long to wait for another process to compile a kernel

_log = logging.getLogger(__name__)


class MachineCode(NamedTuple):
    arguments: str  # the `struct` format of the arguments
    result: str  # the `struct` format of the result
    object_file: bytes


def load(key: bytes) -> MachineCode | None:
    """Return the cached code for a key, or None if it is missing or damaged.

    The cache folders are searched in order, up to and including the first writable one.
    """
    for folder in _folders():
        path = folder / _file_name(key)
        with suppress(OSError):
            entry = path.read_bytes() if path.is_file() else b""
            checksum, content = entry[:_CHECKSUM_BYTES], entry[_CHECKSUM_BYTES:]
            if checksum == _checksum(key, content):
                with suppress(OSError):
                    path.touch()  # This shows other releases that the entry is in use.
                arguments, result, object_file = content.split(b"\n", 2)
                return MachineCode(arguments.decode(), result.decode(), object_file)
        if _is_writable(folder):
            break
    return None


def save(key: bytes, code: MachineCode) -> None:
    folder = writable_folder()
    if folder is None:
        return
    content = f"{code.arguments}\n{code.result}\n".encode() + code.object_file
    try:
        with published(folder / _file_name(key), force=True) as stream:
            stream.write(_checksum(key, content) + content)
    except TripeaksError as error:
        _warn_once(str(error).rpartition(": ")[2])
    _remove_unused(folder)


@contextmanager
def compile_lock(name: str) -> Iterator[None]:
    """Wait while another process compiles the kernel of this name, so that it is compiled once.

    The lock only prevents duplicate work. If it cannot be acquired, the body of the `with`
    statement runs without it.
    """
    with ExitStack() as files:
        if folder := writable_folder():
            with suppress(OSError):
                locks = folder.with_name("kernel-locks")
                locks.mkdir(exist_ok=True)
                _wait_for_lock(files.enter_context(open(locks / name, "ab")))
        yield


def _wait_for_lock(file: BinaryIO) -> None:
    """Acquire a lock on a file, or give up after _LONGEST_WAIT_SECONDS.

    Closing the file releases the lock.

    This cannot use `filelock`, whose fork handler would deadlock with the one in `kernel.py`.
    """
    if sys.platform == "win32":
        return
    import fcntl

    deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
    while time.monotonic() < deadline:
        with suppress(BlockingIOError):
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return
        time.sleep(0.02)


@cache
def _warn_once(why: str) -> None:
    _log.warning(
        "The next run will have to compile again, because the compiled code cannot be saved: %s.",
        why,
    )


def _remove_unused(folder: Path) -> None:
    """Delete each entry that another release wrote, if the entry has long been unused."""
    with suppress(OSError):
        for path in folder.iterdir():
            name = _ENTRY_NAME.fullmatch(path.name)
            if name and name["release"] != __version__:
                with suppress(OSError):  # Another process may be removing it too.
                    status = path.stat()
                    if time.time() - max(status.st_mtime, status.st_atime) > _UNUSED_SECONDS:
                        path.unlink()


def _file_name(key: bytes) -> str:
    return f"{__version__}-{hashlib.sha256(key).hexdigest()[:_NAME_DIGITS]}"


def _checksum(key: bytes, content: bytes) -> bytes:
    return hashlib.sha256(key + content).digest()


def _folders() -> Iterator[Path]:
    """Yield the possible cache folders, in order of preference."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen, "kernels")
    yield Path(__file__).parent.parent / "__pycache__" / "kernels"
    from platformdirs import user_cache_path

    with suppress(OSError, RuntimeError, KeyError):  # The user may have no home folder.
        yield user_cache_path("tripeaks", appauthor=False) / "kernels"


def _is_writable(folder: Path) -> bool:
    # This avoids `tempfile`, which on Windows can mistake a permission error for a name clash and
    # retry for ever.
    probe = folder / f".{os.urandom(8).hex()}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        probe.touch(exist_ok=False)
        probe.unlink()
    except OSError:
        return False
    return True


def writable_folder() -> Path | None:
    return next(filter(_is_writable, _folders()), None)


# --- A digest of all the source code that a module's kernels can depend on
#
# Helpers and constants from other files are compiled into a kernel, so those files count too.


# Imports are found with a regular expression, because parsing every file would slow start-up.
# A false match is harmless: at worst it adds a file to the digest.
_IMPORT = re.compile(
    r"^[ \t]*(?:from +([\w.]+) +)?import +(\([^)]*\)|(?:\\\n|.)*)", re.MULTILINE | re.ASCII
)
_COMMENT = re.compile("#.*")
_NAME = re.compile(r"(?:^|,)[\s(\\]*([\w.*]+)")


@cache
def source_digest(module: str) -> str:
    """Return a digest of a module's source and of the sources that it imports.

    This follows imports to any depth, but only within the module's own top-level package.
    """
    file = Path(sys.modules[module].__file__ or "")
    if file.suffix != ".py" or not file.is_file():
        # The package was installed without its sources, so it changes only with its version.
        return __version__
    depth = module.count(".")
    if file.name == "__init__.py":
        depth += 1
    root = file.parents[depth]  # the folder that contains the top-level package
    files = {module: file}
    waiting = [module]
    while waiting:
        importer = waiting.pop()
        for name, path in _imports(root, importer, files[importer]).items():
            if name not in files:
                files[name] = path
                waiting.append(name)
    sources = [(name, _source(path)) for name, path in sorted(files.items())]
    return hashlib.sha256("\0".join(map("\0".join, sources)).encode()).hexdigest()


@cache
def _source(file: Path) -> str:
    return file.read_text("utf-8")


@cache
def _imports(root: Path, module: str, file: Path) -> dict[str, Path]:
    """Return the names and files of the modules that `module` imports from its own package."""
    package = module if file.name == "__init__.py" else module.rpartition(".")[0]
    found = {}
    for parent, name in _imported_names(_source(file)):
        if parent.startswith("."):
            parent = resolve_name(parent, package)
        if (parent or name).partition(".")[0] != module.partition(".")[0]:
            continue
        # In `from a import b`, b is either a module or something that a defines.
        candidates = [f"{parent}.{name}", parent] if parent else [name]
        for candidate in candidates:
            if path := _file_of(root, candidate):
                found[candidate] = path
                break
    return found


def _imported_names(source: str) -> Iterator[tuple[str, str]]:
    """Yield ("a", "b") for each `from a import b`, and ("", "b") for each `import b`."""
    for parent, names in _IMPORT.findall(_COMMENT.sub("", source)):
        for name in _NAME.findall(names):
            yield parent, name


@cache
def _file_of(root: Path, module: str) -> Path | None:
    # Most names are not modules, and `os.path` finds that out several times as fast as `pathlib`.
    stem = os.path.join(root, *module.split("."))
    files = (os.path.join(stem, "__init__.py"), f"{stem}.py")
    return next((Path(file) for file in files if os.path.isfile(file)), None)
