"""The decorators for kernels, and the call from Python into their machine code.

A kernel is an ordinary numba function that allocates nothing. It takes arrays, numbers and tuples
of those, and returns None, a number or a tuple of numbers. Its machine code can therefore run
without numba, whose import would take most of a short command's time. The decorators only mark
functions, and `compiler.py` reads the marks when the cache has no code for a kernel.

See docs/internals/kernels.md.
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

ENTRY = "kernel_entry"  # the name of the function that Python calls in each object file
# An array's numba type depends on these two of its flags. The values come from NumPy's C API.
C_CONTIGUOUS, WRITEABLE = 0x1, 0x400
# In numba's calling convention, a function returns a status. Its first two arguments point to space
# for the result and for an exception. The entry's third argument points to the argument words.
_Entry = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_char_p)
_RETURNED, _RETURNED_NONE = 0, -2  # the statuses that mean success
_Result = ctypes.c_int64 * 16  # The last word is the space for an exception.
_SETTINGS = ("NUMBA_OPT", "NUMBA_BOUNDSCHECK")  # environment variables that change the code

_log = logging.getLogger(__name__)
_loading = threading.Lock()

if sys.platform != "win32":
    # A child that is forked during a compile would inherit numba's and LLVM's locks while they are
    # held, and could never release them. So a fork waits until the compile has finished.
    os.register_at_fork(
        before=_loading.acquire, after_in_parent=_loading.release, after_in_child=_loading.release
    )


class Mark(Enum):
    HELPER = auto()
    INLINED = auto()
    INTRINSIC = auto()
    METHOD = auto()


def kernel(function: Function) -> Function:
    """Mark a function as a kernel, which Python can call. It runs without the GIL."""
    return cast(Function, Kernel(function))


def helper(function: Function) -> Function:
    """Mark a function that only kernels call."""
    return _marked(function, Mark.HELPER)


def inlined(function: Function) -> Function:
    """Mark a function that only kernels call, and that is inlined into each caller."""
    return _marked(function, Mark.INLINED)


def intrinsic(function: Function) -> Function:
    """Mark a stub whose LLVM code is defined under the same name in `intrinsics.py`."""
    return _marked(function, Mark.INTRINSIC)


def method(function: Function) -> Function:
    """Mark a function through which kernels call a method of a named tuple.

    In a kernel, `f(owner, ...)` calls the method `f` of the named tuple `owner`. If the tuple has
    no such method, the marked function's own body is used.
    """
    return _marked(function, Mark.METHOD)


def _marked(function: Function, mark: Mark) -> Function:
    vars(function)["mark"] = mark
    return function


class _Loaded(NamedTuple):
    entry: Callable[..., int]
    arguments: struct.Struct
    result: struct.Struct
    engine: object  # The engine owns the code's memory, so it must be kept alive.


class Kernel:
    """A callable that loads or compiles machine code for each combination of argument types."""

    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function)
        self.function = function
        self._loaded: dict[tuple[Any, ...], _Loaded] = {}
        # Cache the digest now, so that it describes the imported code even if a file is edited.
        source_digest(function.__module__)

    def __call__(self, *arguments: Any) -> Any:
        kinds: list[Any] = []
        words: list[Any] = []
        _flatten(arguments, kinds, words)
        entry, packing, result, _ = self._loaded.get(tuple(kinds)) or self._load(arguments, kinds)
        output = _Result()
        exception = ctypes.addressof(output) + ctypes.sizeof(output) - 8
        if entry(output, exception, packing.pack(*words)) not in (_RETURNED, _RETURNED_NONE):
            raise RuntimeError(f"the kernel {self.function.__name__} raised an exception")
        values = result.unpack_from(output)
        if len(values) > 1:
            return values
        return values[0] if values else None

    def _load(self, arguments: tuple[Any, ...], kinds: list[Any]) -> _Loaded:
        with _loading:
            if tuple(kinds) not in self._loaded:
                key = self._key(kinds)
                code = load(key) or self._compile(key, arguments)
                self._loaded[tuple(kinds)] = _link(code)
            return self._loaded[tuple(kinds)]

    def _compile(self, key: bytes, arguments: tuple[Any, ...]) -> MachineCode:
        _announce_compile()
        with compile_lock(f"{self.function.__module__}.{self.function.__name__}"):
            code = load(key)  # Another process may have compiled it while this one waited.
            if code is None:
                from tripeaks_cli.jit.compiler import compiled

                code = compiled(self, arguments)
                save(key, code)
        return code

    def _key(self, kinds: list[Any]) -> bytes:
        """Return the cache key, which holds everything that the machine code depends on.

        This includes the module of each named tuple among the arguments, because the tuple's
        methods may be compiled into the kernel.
        """
        import llvmlite

        classes = (kind for kind in kinds if hasattr(kind, "_fields"))
        modules = sorted({owner.__module__ for owner in (self.function, *classes)})
        sources = list(map(source_digest, modules))
        versions = sys.version, llvmlite.__version__, np.__version__, numba_version_file()
        settings = list(map(os.getenv, _SETTINGS))
        name = self.function.__module__, self.function.__qualname__
        return repr((name, kinds, sources, processor(), versions, settings)).encode()


def _flatten(values: tuple[Any, ...], kinds: list[Any], words: list[Any]) -> None:
    """Append a word to `words` for each number and array, and describe their types in `kinds`.

    An array's word is the address of the array object. The machine code reads the data pointer and
    the shape from that object, which is several times faster than reading them in Python.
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
    """Return the target triple, name and features of the processor to compile for.

    This is the host's processor, unless numba's environment variables name another one or turn
    features off.
    """
    from llvmlite import binding

    name, features = os.getenv("NUMBA_CPU_NAME"), os.getenv("NUMBA_CPU_FEATURES")
    if features is None and (name or "").lower() != "generic":
        try:
            features = binding.get_host_cpu_features().flatten()
        except RuntimeError:  # LLVM cannot detect the features on every system.
            features = ""
        if os.getenv("NUMBA_ENABLE_AVX") == "0" and "+avx" in features:
            features += ",-avx"  # At the end of the list, this also disables AVX2 and later.
    return binding.get_process_triple(), name or binding.get_host_cpu_name(), features or ""


def target_machine() -> Any:
    from llvmlite import binding

    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    triple, name, features = processor()
    target = binding.Target.from_triple(triple)
    # Use the same setting as numba, whose code for x86 must not be position-independent.
    reloc = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(
        cpu=name, features=features, opt=3, reloc=reloc, codemodel="jitdefault", jit=True
    )


def _link(code: MachineCode) -> _Loaded:
    """Load an object file into memory, ready to be called."""
    from llvmlite import binding

    engine = binding.create_mcjit_compiler(binding.parse_assembly(""), target_machine())
    engine.add_object_file(binding.ObjectFileRef.from_data(code.object_file))
    engine.finalize_object()
    entry = _Entry(engine.get_function_address(ENTRY))
    return _Loaded(entry, struct.Struct(code.arguments), struct.Struct(code.result), engine)


@cache
def _announce_compile() -> None:
    kept = (
        "later runs start at once"
        if writable_folder()
        else "set NUMBA_CACHE_DIR to a writable folder to keep the compiled code"
    )
    _log.info("Compiling for this processor, which takes a few seconds; %s.", kept)
