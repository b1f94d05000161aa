"""Compile a kernel to an object file with numba. See docs/internals/kernels.md."""

from collections.abc import Callable, Iterator
from itertools import count
from types import FunctionType
from typing import Any

import numba
import numpy as np
from llvmlite import binding, ir
from numba import extending, types
from numba.np.numpy_support import as_dtype

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.jit import intrinsics
from tripeaks_cli.jit.cache import MachineCode
from tripeaks_cli.jit.kernel import ENTRY, Kernel, Mark, target_machine

# Kernels allocate nothing, so they need no reference counting (`_nrt`). Python never calls them
# through numba, so they need no wrappers.
_OPTIONS = {
    "_nrt": False,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "error_model": "numpy",
}
_INLINED = _OPTIONS | {"forceinline": True}
# The offsets of three fields of NumPy's C array structure, in words after the Python object header.
_DATA, _DIMENSIONS, _STRIDES = 0, 2, 3
_WORD = ir.IntType(64)

# This maps the id of a module's globals to those globals and their converted copy. Holding the
# original keeps its id from being reused.
_globals_for_numba: dict[int, tuple[dict[str, Any], dict[str, Any]]] = {}
_for_numba_by_original: dict[Any, Any] = {}


def compiled(kernel: Kernel, arguments: tuple[Any, ...]) -> MachineCode:
    """Compile a kernel for the types of these arguments."""
    if numba.config.DISABLE_JIT:
        raise TripeaksError("the solver cannot be compiled while NUMBA_DISABLE_JIT is set")
    kinds = _type_of(arguments)
    dispatcher = _for_numba(kernel)
    dispatcher.compile(kinds.types)
    function = dispatcher.overloads[kinds.types]
    module = binding.parse_assembly(dispatcher.inspect_llvm(kinds.types))
    module.link_in(binding.parse_assembly(str(_entry_to(function))))
    _keep_only_the_entry(module)
    return MachineCode(
        arguments=_words_format(kinds),
        result=_result_format(function.signature.return_type),
        object_file=target_machine().emit_object(module),
    )


def _keep_only_the_entry(module: Any) -> None:
    """Make the entry function the module's only export, and delete all unused code.

    Otherwise every inlined helper would also be turned into machine code as a separate function.
    """
    for function in module.functions:
        if function.name != ENTRY and not function.is_declaration:
            function.linkage = "internal"
    for variable in module.global_variables:
        if variable.linkage == binding.Linkage.common:  # numba's environment, which nothing reads
            variable.linkage = "internal"
    passes = binding.create_new_module_pass_manager()
    passes.add_global_dead_code_eliminate_pass()
    passes.run(
        module, binding.create_pass_builder(target_machine(), binding.PipelineTuningOptions())
    )
    # Refuse code that calls into numba or Python, because LLVM would abort the process on load.
    for function in module.functions:
        if function.is_declaration and not function.name.startswith("llvm."):
            raise TypeError(f"a kernel must stand alone, but this one calls {function.name}")


# --- Converting marked functions to numba functions


def _for_numba(value: Any) -> Any:
    """Return the value that numba should see in place of a global.

    Kernels, and functions marked by a decorator such as `@helper`, are converted once each. Any
    other value is returned unchanged.
    """
    if not isinstance(value, Kernel) and not isinstance(getattr(value, "mark", None), Mark):
        return value
    if value not in _for_numba_by_original:
        _for_numba_by_original.setdefault(value, _converted(value))
    return _for_numba_by_original[value]


def _converted(value: Any) -> Any:
    if isinstance(value, Kernel):
        return numba.njit(**_OPTIONS)(_copy_of(value.function))
    if value.mark is Mark.INTRINSIC:
        return getattr(intrinsics, value.__name__)
    if value.mark is Mark.METHOD:
        extending.overload(value, strict=False, jit_options=_INLINED)(
            lambda owner, *rest: _copy_of(getattr(owner.instance_class, value.__name__, value))
        )
        return value
    # This avoids `njit`, which would compile a helper again for each constant argument.
    options = _INLINED if value.mark is Mark.INLINED else _OPTIONS
    return extending.register_jitable(**options)(_copy_of(value))


def _copy_of(function: Callable[..., Any]) -> Callable[..., Any]:
    """Return a copy of a function whose globals have been converted for numba."""
    original = function.__globals__
    if id(original) not in _globals_for_numba:
        # Register the copy before filling it in, because converting a global calls this again.
        converted = dict(original)
        _globals_for_numba[id(original)] = original, converted
        converted.update({name: _for_numba(value) for name, value in original.items()})
    _, converted = _globals_for_numba[id(original)]
    return FunctionType(function.__code__, converted)


# --- Passing arguments as one 64-bit word each


def _type_of(value: Any) -> Any:
    """Return the numba type of a kernel's argument."""
    if type(value) is np.ndarray:
        layout = "C" if value.flags.c_contiguous else "A"
        element = numba.from_dtype(value.dtype)
        return types.Array(element, value.ndim, layout, readonly=not value.flags.writeable)
    if isinstance(value, tuple):
        return types.BaseTuple.from_types(list(map(_type_of, value)), type(value))
    if isinstance(value, int | float | np.integer | np.bool_):
        return numba.typeof(value)
    raise TypeError(f"a kernel takes arrays, numbers and tuples, not {type(value).__name__}")


def _leaves(kind: Any) -> Iterator[Any]:
    """Yield the types of the numbers and arrays inside a type, flattening any tuples."""
    if isinstance(kind, types.BaseTuple):
        for item in kind:
            yield from _leaves(item)
    elif kind != types.none:
        yield kind


def _words_format(kinds: Any) -> str:
    """Return the `struct` format of the arguments, with one word for each number or array."""
    letters = {types.float64: "d", types.uint64: "Q", types.boolean: "?7x"}
    return "=" + "".join(letters.get(leaf, "q") for leaf in _leaves(kinds))


def _result_format(kind: Any) -> str:
    """Return the `struct` format of the result, which is laid out as a C structure."""
    return "".join(as_dtype(types.unliteral(leaf)).char for leaf in _leaves(kind))


def _entry_to(function: Any) -> Any:
    """Return an LLVM module whose one function unpacks the argument words and calls the kernel.

    This entry function is written directly in LLVM IR. If numba compiled it instead, numba would
    optimise the whole kernel a second time, as part of the entry function.
    """
    context = function.target_context
    kinds = function.signature.args
    module = context.create_module("entry")
    callee = context.declare_function(module, function.fndesc)
    outputs = callee.ftype.args[:2]  # the pointers to the result and to an exception
    entry = ir.Function(
        module, ir.FunctionType(callee.ftype.return_type, [*outputs, _WORD.as_pointer()]), ENTRY
    )
    result, exception, words = entry.args
    builder = ir.IRBuilder(entry.append_basic_block())
    word_indices = count()

    def unpack(kind: Any) -> Any:
        if isinstance(kind, types.BaseTuple):
            return context.make_tuple(builder, kind, [unpack(item) for item in kind])
        word = _word_at(builder, words, next(word_indices))
        if isinstance(kind, types.Array):
            return _array_at(context, builder, kind, word)
        convert = builder.bitcast if isinstance(kind, types.Float) else builder.trunc
        return convert(word, context.get_value_type(kind))

    arguments = context.get_arg_packer(kinds).as_arguments(builder, list(map(unpack, kinds)))
    builder.ret(builder.call(callee, [result, exception, *arguments]))
    return module


def _array_at(context: Any, builder: Any, kind: Any, address: Any) -> Any:
    """Emit code that builds numba's array structure from the address of a NumPy array object."""

    def pointer(word: Any) -> Any:
        return builder.inttoptr(word, _WORD.as_pointer())

    def by_dimension(field: int) -> list[Any]:
        values = pointer(_word_at(builder, fields, field))
        return [_word_at(builder, values, axis) for axis in range(kind.ndim)]

    fields = pointer(builder.add(address, _WORD(object.__basicsize__)))
    array = context.make_array(kind)(context, builder)
    context.populate_array(
        array,
        data=builder.inttoptr(_word_at(builder, fields, _DATA), array.data.type),
        shape=by_dimension(_DIMENSIONS),
        strides=by_dimension(_STRIDES),
        itemsize=_WORD(context.get_abi_sizeof(context.get_data_type(kind.dtype))),
        meminfo=None,
    )
    return array._getvalue()


def _word_at(builder: Any, words: Any, index: int) -> Any:
    return builder.load(builder.gep(words, [_WORD(index)]))
