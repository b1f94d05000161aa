"""Keeps kernels' machine code on disk. Whatever goes wrong here costs a compile and no more.

It stands in for numba's own cache, which loads damaged code unchecked, and whose numbered files and
index get mixed up when two processes save at once. Here an entry is one file, named after all that
its code depends on, and it begins with a checksum of that key and the code.
"""

import hashlib
import logging
import os
import pickle
import re
import secrets
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import caching, compiler, serialize, sigutils

from tripeaks_cli.files import published

_log = logging.getLogger(__name__)


_NAME_DIGITS = 24  # short, as a path on Windows ends at 260 characters
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def _folders() -> Iterator[Path]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen, "kernels")
    yield Path(__file__).parent.parent / "__pycache__" / "kernels"
    from platformdirs import user_cache_path

    with suppress(OSError, RuntimeError, KeyError):  # a user without a home
        yield user_cache_path("tripeaks", appauthor=False) / "kernels"


def _is_writable(folder: Path) -> bool:
    # Not tempfile, which on Windows may take a refusal for a clash of names, and try for ever.
    probe = folder / f".{secrets.token_hex(8)}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        probe.touch(exist_ok=False)
        probe.unlink()
    except OSError:
        return False
    return True


def writable_folder() -> Path | None:
    return next(filter(_is_writable, _folders()), None)


def _sources_of(function: Any) -> str:
    return source_digest(function.__module__, Path(function.__globals__["__file__"]))


def _identity(value: Any) -> Any:
    """The same in every process for the same kernel, helper or intrinsic, and what it was given."""
    if not (function := getattr(value, "py_func", None) or getattr(value, "_defn", None)):
        return serialize.dumps(value)
    place = function.__module__, function.__qualname__, function.__code__.co_firstlineno
    given = [cell.cell_contents for cell in function.__closure__ or ()]
    given += function.__defaults__ or ()
    return place, _sources_of(function), [_identity(item) for item in given if item is not value]


def name_apart(dispatcher: Any) -> None:
    """Give a function that a factory made a name of its own.

    numba tells such functions apart by a counter, which starts afresh in each process. Loaded
    together, kernels saved by two processes would both run the first one's helpers.
    """
    try:
        suffix = _file_name(repr(_identity(dispatcher)).encode())
    except Exception:  # it holds something that is not yet defined, or cannot be pickled
        suffix = secrets.token_hex(_NAME_DIGITS // 2)
    dispatcher.py_func.__qualname__ += f"_{suffix}"


def _file_name(key: bytes) -> str:
    return hashlib.sha256(key).hexdigest()[:_NAME_DIGITS]


def _checksum(key: bytes, code: bytes) -> bytes:
    return hashlib.sha256(key + code).digest()


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """What a numba dispatcher asks before it compiles, and tells afterwards."""

    _failure_reported = False

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher = dispatcher
        # Remembered from import, so that it describes the code that runs if the files then change.
        _sources_of(dispatcher.py_func)

    def _key(self, argument_types: Any, codegen: Any) -> bytes:
        processor = codegen.magic_tuple()
        tools = sys.version, numba.__version__, llvmlite.__version__, np.__version__
        settings = int(numba.config.OPT), numba.config.BOUNDSCHECK
        kernel = _identity(self._dispatcher), list(map(str, argument_types))
        return repr((kernel, processor, tools, settings)).encode()

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        argument_types = tuple(sigutils.normalize_signature(signature)[0])
        # Unpickling can raise anything at all.
        with suppress(Exception):
            if code := _read(self._key(argument_types, context.codegen())):
                compiled = compiler.CompileResult._rebuild(context, *pickle.loads(code))
                # Two types may print alike.
                return compiled if compiled.signature.args == argument_types else None
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # Code that holds addresses is of use to this process alone.
        if compiled.library.has_dynamic_globals or not (folder := writable_folder()):
            return
        try:
            key = self._key(sigutils.normalize_signature(signature)[0], compiled.codegen)
            code = serialize.dumps(compiled._reduce())
            with published(folder / _file_name(key), force=True) as stream:
                stream.write(_checksum(key, code) + code)
        except Exception as error:
            if not KernelCache._failure_reported:
                KernelCache._failure_reported = True
                _log.warning("The next run will have to compile again: %s.", error)


def _read(key: bytes) -> bytes | None:
    """Sound code for this key, from the folder that it would be saved in or a read-only one."""
    for folder in _folders():
        path = folder / _file_name(key)
        with suppress(OSError):
            entry = path.read_bytes() if path.is_file() else b""
            checksum, code = entry[:_CHECKSUM_BYTES], entry[_CHECKSUM_BYTES:]
            if checksum == _checksum(key, code):
                return code
        if _is_writable(folder):
            break
    return None


# --- A digest of all the source that can end up in a module's kernels
#
# numba builds helpers and constants from other files into a kernel, and never notices them change.


# A pattern, as parsing every file would slow each start. A match too many does no harm.
_IMPORT = re.compile(
    r"^[ \t]*(?:from +([\w.]+) +)?import +(\([^)]*\)|(?:\\\n|.)*)", re.MULTILINE | re.ASCII
)
_COMMENT = re.compile("#.*")
_NAME = re.compile(r"(?:^|,)[\s(\\]*([\w.*]+)")


@cache
def source_digest(module: str, file: Path) -> str:
    """Covers `file`, and the modules of its package that it imports, however indirectly."""
    root = file.parents[module.count(".") + (file.name == "__init__.py")]
    files, waiting = {module: file}, [module]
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
    """The modules of its own package that `module` names, with their files."""
    package = module if file.name == "__init__.py" else module.rpartition(".")[0]
    found = {}
    for parent, name in _imported_names(_source(file)):
        if parent.startswith("."):
            parent = resolve_name(parent, package)
        if (parent or name).partition(".")[0] != module.partition(".")[0]:
            continue
        # In `from a import b`, b is either a module or something that a defines.
        for candidate in (f"{parent}.{name}", parent) if parent else (name,):
            if path := _file_of(root, candidate):
                found[candidate] = path
                break
    return found


def _imported_names(source: str) -> Iterator[tuple[str, str]]:
    for parent, names in _IMPORT.findall(_COMMENT.sub("", source)):
        for name in _NAME.findall(names):
            yield parent, name


@cache
def _file_of(root: Path, module: str) -> Path | None:
    stem = root.joinpath(*module.split("."))
    return next((p for p in (stem / "__init__.py", stem.with_suffix(".py")) if p.is_file()), None)
