"""Check the arguments of the public functions against their annotations, with msgspec.

Only types are checked here. The values are checked in `jobs`, because the commands need that too.
"""

import functools
import inspect
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import date
from itertools import islice
from types import UnionType
from typing import Any, ParamSpec, TypeVar, Union, get_args, get_origin

import numpy as np

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.tables.read import is_frame
from tripeaks_cli.wording import quoted

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_MAX_BITS = 4096  # the limit on an integer, because Python refuses to print far longer ones
_LONGEST_LIST = 1000
_WORDS = {
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    str: "text",
    type(None): "None",
    Iterable: "a list",
    Mapping: "a dict",
    Callable: "a function",
    os.PathLike: "a path",
}


def checked(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Make a function refuse arguments of the wrong type, and receive plain Python values."""
    signature = inspect.signature(function)
    annotations = {name: each.annotation for name, each in signature.parameters.items()}
    if options := annotations.pop("options", None):  # as in `**options: Unpack[Options]`
        annotations |= get_args(options)[0].__annotations__

    @functools.wraps(function)
    def wrapper(*values: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        if unknown := keywords.keys() - annotations.keys():
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        signature.bind(*values, **keywords)  # This raises if arguments are missing or extra.
        plain = {}
        for name, value in (dict(zip(annotations, values, strict=False)) | keywords).items():
            try:
                plain[name] = _converted(value, annotations[name])
            except ValueError as error:
                raise TripeaksError(f"{name} must be {error}, not {quoted(value)}") from None
        return function(**plain)  # type: ignore[call-arg]

    return wrapper


def _converted(value: Any, annotation: Any) -> Any:
    """Return a value as one of the types of its annotation. Raise ValueError if it is none."""
    import msgspec

    if isinstance(value, np.generic | np.ndarray) and not value.ndim:
        value = value.item()
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, str):
        value = str.__str__(value)  # msgspec refuses a subclass, such as a member of an enum.
    is_union = get_origin(annotation) in (Union, UnionType)
    kinds = get_args(annotation) if is_union else (annotation,)
    if isinstance(value, int) and value.bit_length() > _MAX_BITS:
        raise ValueError("shorter")
    if isinstance(value, str | os.PathLike) and os.PathLike[str] in kinds and "\0" in str(value):
        raise ValueError("a path")
    for kind in kinds:
        origin = get_origin(kind) or kind
        if (
            origin in (Iterable, tuple)
            and isinstance(value, Iterable)
            and not isinstance(value, str)
        ):
            item = get_args(kind)[0]
            if item is Any:  # Boards are checked as they are opened.
                return value
            some = list(islice(value, _LONGEST_LIST + 1))  # It may be a huge range.
            if len(some) > _LONGEST_LIST:
                raise ValueError(f"a list of at most {_LONGEST_LIST:,} values")
            return [_converted(each, item) for each in some]
        if origin in (Mapping, Callable, os.PathLike, range, date):
            if isinstance(value, origin):
                return value
        elif "DataFrame" in str(kind):  # pandas is slow to import, so this is only a name.
            if is_frame(value):
                return value
        elif origin is not Iterable:
            with suppress(msgspec.ValidationError):
                return msgspec.convert(value, kind)
    raise ValueError(" or ".join(map(_described, kinds)))


def _described(kind: Any) -> str:
    origin = get_origin(kind) or kind
    return _WORDS.get(origin) or f"a {getattr(origin, '__name__', 'DataFrame')}"
