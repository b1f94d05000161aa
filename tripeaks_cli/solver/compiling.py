"""The decorator that compiles kernels, and where their machine code is kept."""

import hashlib
import logging
import os
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba import extending
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parent.parent
_log = logging.getLogger(__name__)


@cache
def _cache_folder() -> str | None:
    """A writable folder named after every source that a kernel can inline, or None.

    numba only notices changes to a kernel's own file, and would run stale code otherwise.
    """
    digest = hashlib.sha256()
    for pattern in ("options.py", "game/*.py", "solver/*.py", "analysis/players/*.py"):
        for source in sorted(_PACKAGE.glob(pattern)):
            digest.update(source.read_bytes())
    for parent in (os.environ.get("NUMBA_CACHE_DIR"), _PACKAGE / "__pycache__", _user_cache()):
        if not parent:
            continue
        path = Path(parent, f"kernels-{digest.hexdigest()[:16]}")
        try:
            path.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=path).close()
        except OSError:
            continue
        return str(path)
    return None


def _user_cache() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("tripeaks", appauthor=False)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls: cached on disk, and run without the GIL.

    Kernels allocate nothing, so they do without numba's reference counting.
    """
    folder = _cache_folder()
    # numba reads this setting as it decorates, so other users of numba are not affected.
    previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, folder or ""
    try:
        return _compile(function, nogil=True, cache=folder is not None)
    finally:
        numba.config.CACHE_DIR = previous


def helper(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return _compile(function, no_cpython_wrapper=True)


def inlined(function: Function) -> Function:
    """Compile a helper into each of its callers."""
    return _compile(function, no_cpython_wrapper=True, forceinline=True)


def intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    """numba's decorator for functions that emit LLVM code, with a type."""
    return cast(Callable[..., Any], extending.intrinsic(definition))


def _compile(function: Function, **options: bool) -> Function:
    decorate = numba.njit(_nrt=False, no_cfunc_wrapper=True, error_model="numpy", **options)
    return cast(Function, decorate(function))


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the wait, once. numba sends no event when it loads from the cache."""

    said = False

    def on_start(self, compilation: Any) -> None:
        module = compilation.data["dispatcher"].py_func.__module__
        if not self.said and module.startswith(_PACKAGE.name):
            self.said = True
            kept = (
                "later runs start at once" if _cache_folder() else "set NUMBA_CACHE_DIR to keep it"
            )
            _log.info("Compiling for this processor, which takes a few seconds; %s.", kept)

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
