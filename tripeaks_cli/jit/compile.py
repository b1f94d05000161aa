"""The decorators that compile kernels."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba import extending
from numba.core import event

from tripeaks_cli.jit.cache import KernelCache, name_apart, writable_folder

_log = logging.getLogger(__name__)


Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGE = __name__.partition(".")[0]


def kernel(function: Function) -> Function:
    """Compile a function that Python calls: cached on disk, and run without the GIL.

    Kernels allocate nothing, so they do without numba's reference counting.
    """
    dispatcher: Any = _compile(function, nogil=True)
    # Without source files there is no key, and with NUMBA_DISABLE_JIT no dispatcher.
    with suppress(OSError, KeyError, AttributeError):
        dispatcher._cache = KernelCache(dispatcher)
    return cast(Function, dispatcher)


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
    dispatcher = decorate(function)
    if "<locals>" in function.__qualname__ and not numba.config.DISABLE_JIT:
        name_apart(dispatcher)
    return cast(Function, dispatcher)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the wait, once. numba sends no event when it loads from the cache."""

    said = False

    def on_start(self, compilation: Any) -> None:
        module = compilation.data["dispatcher"].py_func.__module__
        if not self.said and module.startswith(_PACKAGE):
            self.said = True
            kept = (
                "later runs start at once"
                if writable_folder()
                else "set NUMBA_CACHE_DIR to keep it"
            )
            _log.info("Compiling for this processor, which takes a few seconds; %s.", kept)

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
