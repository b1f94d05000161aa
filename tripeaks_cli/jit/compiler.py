"""From a kernel and its arguments to an object file, by way of numba."""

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

# Kernels allocate nothing, so they do without reference counts. Python never calls them by numba.
_OPTIONS = {
    "_nrt": False,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "error_model": "numpy",
}
_INLINED = _OPTIONS | {"forceinline": True}
# Where NumPy's C API keeps these in an array, in words after Python's own header.
_DATA, _DIMENSIONS, _STRIDES = 0, 2, 3
_WORD = ir.IntType(64)

_globals_for_numba: dict[int, tuple[dict[str, Any], dict[str, Any]]] = {}
_for_numba_by_original: dict[Any, Any] = {}


def compiled(kernel: Kernel, arguments: tuple[Any, ...]) -> MachineCode:
    if numba.config.DISABLE_JIT:
        raise TripeaksError("the solver cannot be compiled while NUMBA_DISABLE_JIT is set")
    kinds, dispatcher = _type_of(arguments), _for_numba(kernel)
    dispatcher.compile(kinds.types)
    function = dispatcher.overloads[kinds.types]
    module = binding.parse_assembly(dispatcher.inspect_llvm(kinds.types))
    module.link_in(binding.parse_assembly(str(_entry_to(function))))
    _keep_only_the_entry(module)
    formats = _words_format(kinds), _result_format(function.signature.return_type)
    return MachineCode(*formats, target_machine().emit_object(module))


def _keep_only_the_entry(module: Any) -> None:
    """Each helper is there whole as well as inlined, and need not be turned into code again."""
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
    # LLVM would end the process on loading code that calls into numba or Python.
    for function in module.functions:
        if function.is_declaration and not function.name.startswith("llvm."):
            raise TypeError(f"a kernel must stand alone, but this one calls {function.name}")


# --- From marked functions to numba's own


def _for_numba(value: Any) -> Any:
    """What numba must see in place of a global: itself, unless it is a kernel or has a mark."""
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
    # Not njit, which would compile a helper again for each constant that it is given.
    options = _INLINED if value.mark is Mark.INLINED else _OPTIONS
    return extending.register_jitable(**options)(_copy_of(value))


def _copy_of(function: Callable[..., Any]) -> Callable[..., Any]:
    """The same code, with globals that numba understands."""
    original = function.__globals__
    if id(original) not in _globals_for_numba:
        _, converted = _globals_for_numba[id(original)] = original, dict(original)
        converted.update({name: _for_numba(value) for name, value in original.items()})
    return FunctionType(function.__code__, _globals_for_numba[id(original)][1])


# --- The arguments, from one word each


def _type_of(value: Any) -> Any:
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
    if isinstance(kind, types.BaseTuple):
        for item in kind:
            yield from _leaves(item)
    elif kind != types.none:
        yield kind


def _words_format(kinds: Any) -> str:
    """For `struct`, with a word for each number and each array."""
    letters = {types.float64: "d", types.uint64: "Q", types.boolean: "?7x"}
    return "=" + "".join(letters.get(leaf, "q") for leaf in _leaves(kinds))


def _result_format(kind: Any) -> str:
    """For `struct`, as C would lay the numbers out."""
    return "".join(as_dtype(types.unliteral(leaf)).char for leaf in _leaves(kind))


def _entry_to(function: Any) -> Any:
    """A module whose one function unpacks the words, and passes them on to a compiled kernel.

    It is built by hand, as numba would optimise the whole kernel again inside a caller of its own.
    """
    context, kinds = function.target_context, function.signature.args
    module = context.create_module("entry")
    callee = context.declare_function(module, function.fndesc)
    outputs = callee.ftype.args[:2]  # for the result and for an exception
    entry = ir.Function(
        module, ir.FunctionType(callee.ftype.return_type, [*outputs, _WORD.as_pointer()]), ENTRY
    )
    builder, places = ir.IRBuilder(entry.append_basic_block()), count()

    def unpack(kind: Any) -> Any:
        if isinstance(kind, types.BaseTuple):
            return context.make_tuple(builder, kind, [unpack(item) for item in kind])
        word = _word_at(builder, entry.args[2], next(places))
        if isinstance(kind, types.Array):
            return _array_at(context, builder, kind, word)
        convert = builder.bitcast if isinstance(kind, types.Float) else builder.trunc
        return convert(word, context.get_value_type(kind))

    arguments = context.get_arg_packer(kinds).as_arguments(builder, list(map(unpack, kinds)))
    builder.ret(builder.call(callee, [*entry.args[:2], *arguments]))
    return module


def _array_at(context: Any, builder: Any, kind: Any, address: Any) -> Any:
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
