"""Checks the types of the public functions' arguments, and turns them into plain Python values.

A keyword means the same in every function, so it has one entry in `_KINDS`. Only types are checked
here. The values are checked in the package `jobs`, because the commands need those checks too.
"""

import functools
import inspect
import operator
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from itertools import islice
from numbers import Real
from typing import Any, ParamSpec, TypeVar, get_args

import numpy as np

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.options import MAX_VARIANTS
from tripeaks_cli.wording import quoted

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_MAX_BITS = 4096  # the limit on an integer, because Python refuses to print far longer ones


@dataclass(frozen=True)
class Kind:
    """A type of argument."""

    expected: str  # how an error message describes it
    convert: Callable[[Any], Any]  # returns the plain value, or raises TypeError or ValueError

    def or_none(self) -> "Kind":
        return Kind(self.expected, lambda value: None if value is None else self.convert(value))

    def check(self, name: str, value: object) -> Any:
        try:
            return self.convert(value)
        except (TypeError, ValueError, OverflowError):
            raise TripeaksError(f"{name} must be {self.expected}, not {quoted(value)}") from None


def _whole(value: Any) -> int:
    if isinstance(value, float | np.floating) and value.is_integer():
        value = int(value)
    if isinstance(value, bool | np.bool_) or operator.index(value).bit_length() > _MAX_BITS:
        raise ValueError
    return operator.index(value)


def _switch(value: Any) -> bool:
    if not isinstance(value, bool | np.bool_) and _whole(value) not in (0, 1):
        raise ValueError
    return bool(value)


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError
    return str.__str__(value)  # For a member of an enum, str() would give its name, not its value.


def _names(value: Any) -> str | list[str]:
    return _text(value) if isinstance(value, str) else [_text(name) for name in value]


def _strategies(value: Any) -> list[Any]:
    given = [value] if isinstance(value, str) or callable(value) else value
    return [player if callable(player) else _text(player) for player in given]


def _path(value: Any) -> Any:
    if b"\0" in os.fsencode(_text(os.fspath(value))):
        raise ValueError
    return value


def _game(value: Any) -> Any:
    return value if isinstance(value, Mapping) else _path(value)


def _one_or_more(convert: Callable[[Any], Any]) -> Callable[[Any], list[Any]]:
    """Return a function that converts one value, None or a list of values into a list."""

    def as_list(value: Any) -> list[Any]:
        if value is None:
            return []
        is_several = isinstance(value, Iterable) and not isinstance(value, str | Mapping)
        if not is_several:
            return [convert(value)]
        # A longer list would be refused anyway, and a huge range must not be read to its end.
        values = [convert(item) for item in islice(value, MAX_VARIANTS + 1)]
        if not 1 <= len(values) <= MAX_VARIANTS:
            raise ValueError
        return values

    return as_list


def _real(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError
    return float(value)


def _text_or_whole(value: Any) -> str | int:
    return _text(value) if isinstance(value, str) else _whole(value)


def _span(value: Any) -> str | int | tuple[int, ...]:
    if isinstance(value, tuple | list):
        return tuple(map(_whole, value))
    return _text_or_whole(value)


def _table(value: Any) -> Any:
    return value if hasattr(value, "columns") and hasattr(value, "iloc") else _path(value)


def _boards(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return _path(value)
    if isinstance(value, range):
        return range(*map(_whole, (value.start, value.stop, value.step)))
    # A NumPy array with no dimensions counts as Iterable, although it is one number.
    is_several = isinstance(value, Iterable) and getattr(value, "ndim", 1) > 0
    return value if isinstance(value, str) or is_several else _whole(value)


WHOLE = Kind("a whole number", _whole)
SWITCH = Kind("true or false", _switch).or_none()
TEXT = Kind("text", _text)
NAMES = Kind("a name or a list of names", _names)
PLAYERS = Kind("a name, a function or a list of them", _strategies)
PATH = Kind("a path", _path)
GAME = Kind("a name, a path or a dict", _game)
SPAN = Kind("a number, a pair or text such as '8-12'", _span)
RANK = Kind("a rank such as 'K'", _text_or_whole)
DAY = Kind("a date", lambda value: value if isinstance(value, date) else _text(value))
BOARDS = Kind("a number, a range, text, a path, a list, a dict or a DataFrame", _boards)
_OR_LIST = f"or a list of 1 to {MAX_VARIANTS:,} of them"
GAMES = Kind(f"a name, a path, a dict, {_OR_LIST}", _one_or_more(_game))
STOCKS = Kind(f"a number, text such as '8-12', {_OR_LIST}", _one_or_more(_text_or_whole))
SWITCHES = Kind("true, false or a list of them", _one_or_more(_switch))
_TABLE = Kind("a path or a DataFrame", _table)

_KINDS = {
    "after": TEXT,
    "allow_unsolvable": SWITCH,
    "blind": SWITCH,
    "board": BOARDS,
    "boards": BOARDS,
    "checkpoint": PATH.or_none(),
    "columns": NAMES,
    "daily": DAY.or_none(),
    "difficulty": NAMES,
    "effort": WHOLE.or_none(),
    "encoding": TEXT.or_none(),
    "exclude": BOARDS.or_none(),
    "extras": NAMES,
    "force": SWITCH,
    "format": TEXT.or_none(),
    "game": GAME.or_none(),
    "game_from": TEXT.or_none(),
    "games": _TABLE,
    "goal": TEXT,
    "hint": SWITCH,
    "jobs": WHOLE.or_none(),
    "level": TEXT.or_none(),
    "limit": WHOLE.or_none(),
    "min_draws": SPAN.or_none(),
    "numbering": TEXT.or_none(),
    "numbers": SWITCH,
    "open_row_first": SWITCH,
    "output": PATH,
    "plan": _TABLE,
    "player": TEXT.or_none(),
    "plays": WHOLE,
    "plot": PATH.or_none(),
    "precision": Kind("a number", _real).or_none(),
    "progress": SWITCH,
    "queens_on_kings": SWITCH,
    "rank": RANK.or_none(),
    "rate_only": SWITCH,
    "rates": SWITCH,
    "raw": SWITCH,
    "sample": WHOLE.or_none(),
    "scheduler": TEXT.or_none(),
    "scoring": TEXT.or_none(),
    "seed": WHOLE,
    "solvable": SWITCH,
    "stock": WHOLE.or_none(),
    "stock_reversed": SWITCH,
    "strategies": PLAYERS,
    "strategy": TEXT.or_none(),
    "subset": SWITCH,
    "week": NAMES,
    "wrap": SWITCH,
}


def _keywords(signature: inspect.Signature) -> list[str]:
    """Return the names of the parameters, and the keys of a `**options: Unpack[SomeTypedDict]`."""
    names: list[str] = []
    for name, parameter in signature.parameters.items():
        is_options = parameter.kind is parameter.VAR_KEYWORD
        names += get_args(parameter.annotation)[0].__annotations__ if is_options else [name]
    return names


def checked(
    **own_kinds: Kind,
) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Return a decorator that checks each argument of a public function.

    `own_kinds` overrides `_KINDS`. If a parameter is in neither, importing the API raises KeyError.
    """

    def decorate(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        signature = inspect.signature(function)
        kinds = {name: own_kinds.get(name) or _KINDS[name] for name in _keywords(signature)}

        @functools.wraps(function)
        def wrapper(*values: Arguments.args, **keywords: Arguments.kwargs) -> Result:
            if unknown := keywords.keys() - kinds.keys():
                raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
            signature.bind(*values, **keywords)  # This raises if arguments are missing or extra.
            given = dict(zip(kinds, values, strict=False)) | keywords
            plain = {name: kinds[name].check(name, value) for name, value in given.items()}
            return function(**plain)  # type: ignore[call-arg]

        return wrapper

    return decorate
