"""The decorators for kernels, and the call from Python into their machine code.

A kernel is an ordinary numba function that allocates nothing. It takes arrays, numbers and tuples
of those, and returns None, a number or a tuple of numbers. So its machine code runs without numba,
whose import would be most of a short command's time. The decorators only mark functions, and
`compiler.py` reads the marks when there is no code in the cache.
"""

import ctypes
import logging
import os
import struct
import sys
import threading
from collections.abc import Callable
from enum import Enum, auto
from functools import cache, update_wrapper
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from tripeaks_cli.jit.cache import (
    MachineCode,
    compile_lock,
    load,
    save,
    source_digest,
    writable_folder,
)

Function = TypeVar("Function", bound=Callable[..., Any])

ENTRY = "kernel_entry"  # the symbol to call
# The flags of an array that its numba type depends on, from NumPy's C API.
C_CONTIGUOUS, WRITEABLE = 0x1, 0x400
# numba's calling convention: a status, from a place for the result and one for an exception.
_Entry = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_char_p)
_RETURNED, _RETURNED_NONE = 0, -2
_Result = ctypes.c_int64 * 16  # its last word is the place for an exception
_SETTINGS = ("NUMBA_OPT", "NUMBA_BOUNDSCHECK")

_log = logging.getLogger(__name__)
_loading = threading.Lock()

if sys.platform != "win32":
    # A child that is forked during a compile would inherit locks of numba and LLVM that no thread
    # of its own can release. So a fork waits until the compile has finished.
    os.register_at_fork(
        before=_loading.acquire, after_in_parent=_loading.release, after_in_child=_loading.release
    )


class Mark(Enum):
    HELPER = auto()
    INLINED = auto()
    INTRINSIC = auto()
    METHOD = auto()


def kernel(function: Function) -> Function:
    """A function that Python calls. It runs without the GIL."""
    return cast(Function, Kernel(function))


def helper(function: Function) -> Function:
    """A function that only kernels call."""
    return _marked(function, Mark.HELPER)


def inlined(function: Function) -> Function:
    """A helper that is compiled into each of its callers."""
    return _marked(function, Mark.INLINED)


def intrinsic(function: Function) -> Function:
    """Declares a function for kernels, whose LLVM code is under its name in `intrinsics.py`."""
    return _marked(function, Mark.INTRINSIC)


def method(function: Function) -> Function:
    """A function with which kernels call the method of that name of a named tuple.

    Its own body serves a named tuple that has no such method.
    """
    return _marked(function, Mark.METHOD)


def _marked(function: Function, mark: Mark) -> Function:
    vars(function)["mark"] = mark
    return function


class _Loaded(NamedTuple):
    entry: Callable[..., int]
    arguments: struct.Struct
    result: struct.Struct
    engine: object  # which owns the memory of the code


class Kernel:
    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function)
        self.function = function
        self._loaded: dict[tuple[Any, ...], _Loaded] = {}
        source_digest(function.__module__)  # now, so that it describes the code that was imported

    def __call__(self, *arguments: Any) -> Any:
        kinds: list[Any] = []
        words: list[Any] = []
        _flatten(arguments, kinds, words)
        entry, packing, result, _ = self._loaded.get(tuple(kinds)) or self._load(arguments, kinds)
        room = _Result()
        exception = ctypes.addressof(room) + ctypes.sizeof(room) - 8
        if entry(room, exception, packing.pack(*words)) not in (_RETURNED, _RETURNED_NONE):
            raise RuntimeError(f"the kernel {self.function.__name__} raised an exception")
        values = result.unpack_from(room)
        return values if values[1:] else next(iter(values), None)

    def _load(self, arguments: tuple[Any, ...], kinds: list[Any]) -> _Loaded:
        with _loading:
            if tuple(kinds) not in self._loaded:
                key = self._key(kinds)
                code = load(key) or self._compile(key, arguments)
                self._loaded[tuple(kinds)] = _linked(code)
            return self._loaded[tuple(kinds)]

    def _compile(self, key: bytes, arguments: tuple[Any, ...]) -> MachineCode:
        _explain_the_wait()
        with compile_lock(f"{self.function.__module__}.{self.function.__name__}"):
            code = load(key)  # Another process may have compiled it while this one waited.
            if code is None:
                from tripeaks_cli.jit.compiler import compiled

                code = compiled(self, arguments)
                save(key, code)
        return code

    def _key(self, kinds: list[Any]) -> bytes:
        """All that the code depends on. A named tuple may bring methods from its own module."""
        import llvmlite

        classes = (kind for kind in kinds if hasattr(kind, "_fields"))
        modules = sorted({owner.__module__ for owner in (self.function, *classes)})
        sources = list(map(source_digest, modules))
        versions = sys.version, llvmlite.__version__, np.__version__, numba_version_file()
        settings = list(map(os.getenv, _SETTINGS))
        name = self.function.__module__, self.function.__qualname__
        return repr((name, kinds, sources, processor(), versions, settings)).encode()


def _flatten(values: tuple[Any, ...], kinds: list[Any], words: list[Any]) -> None:
    """Add a word for each number and array, and to `kinds` all that tells their numba types.

    An array's word is its own address. The machine code finds its data and its shape from there,
    which is several times quicker than asking for them here.
    """
    for value in values:
        kind = type(value)
        if kind is np.ndarray:
            kinds += value.dtype, value.ndim, value.flags.num & (C_CONTIGUOUS | WRITEABLE)
            words.append(id(value))
        elif isinstance(value, tuple):
            kinds += kind, len(value)
            _flatten(value, kinds, words)
        else:
            kinds.append(kind)
            words.append(value)


@cache
def numba_version_file() -> bytes:
    """Return the file in which numba states its version.

    Importing numba, or even `importlib.metadata`, would slow the start of every command.
    """
    spec = find_spec("numba")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("No module named 'numba'")
    return Path(spec.origin).with_name("_version.py").read_bytes()


@cache
def processor() -> tuple[str, str, str]:
    """Its triple, name and features. numba's settings can name another, with fewer features."""
    from llvmlite import binding

    name, features = os.getenv("NUMBA_CPU_NAME"), os.getenv("NUMBA_CPU_FEATURES")
    if features is None and (name or "").lower() != "generic":
        try:
            features = binding.get_host_cpu_features().flatten()
        except RuntimeError:  # LLVM cannot tell them on every system
            features = ""
        if os.getenv("NUMBA_ENABLE_AVX") == "0" and "+avx" in features:
            features += ",-avx"  # Coming last, it also turns off every feature that needs AVX.
    return binding.get_process_triple(), name or binding.get_host_cpu_name(), features or ""


def target_machine() -> Any:
    from llvmlite import binding

    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    triple, name, features = processor()
    target = binding.Target.from_triple(triple)
    # As numba chooses: code for x86 must not be position-independent.
    reloc = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(name, features, 3, reloc, "jitdefault", jit=True)


def _linked(code: MachineCode) -> _Loaded:
    from llvmlite import binding

    engine = binding.create_mcjit_compiler(binding.parse_assembly(""), target_machine())
    engine.add_object_file(binding.ObjectFileRef.from_data(code.object_file))
    engine.finalize_object()
    entry = _Entry(engine.get_function_address(ENTRY))
    return _Loaded(entry, struct.Struct(code.arguments), struct.Struct(code.result), engine)


@cache
def _explain_the_wait() -> None:
    kept = "later runs start at once" if writable_folder() else "set NUMBA_CACHE_DIR to keep it"
    _log.info("Compiling for this processor, which takes a few seconds; %s.", kept)
