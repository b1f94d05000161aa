"""BOARDS as a caller gives them, sorted into arguments that are opened one by one."""

import glob
import json
import operator
import os
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from numbers import Real
from typing import Any

from tripeaks_cli.boards.numbering import parse_pysolfc_range, parse_range
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.files import PathLike
from tripeaks_cli.quoting import printable

Boards = int | range | PathLike | Iterable[Any]
_EXACT_FLOATS = 2**53
_FILE_NAME = re.compile(r"\S\.[a-z]{3,}$|/$")


class Words(tuple[str, ...]):
    """From the command line, where each is BOARDS by itself, and never a line of one text."""

    @classmethod
    def expanded(cls, words: Iterable[str]) -> "Words":
        """On Windows the shell leaves patterns such as b*.txt to the program."""
        if sys.platform != "win32":
            return cls(words)
        return cls(path for word in words for path in _matches(word) or [word])


def _matches(word: str) -> list[str]:
    return [] if os.path.exists(word) else sorted(glob.glob(word.replace("[", "[[]")))


@dataclass
class Numbers:
    """Numbers and ranges that were given side by side, to be batched together."""

    ranges: list[range]
    with_commas: list[str] = field(default_factory=list)  # which may have been meant as lists


@dataclass
class Deals:
    lines: list[str]
    name: str = "the list"


def is_frame(boards: object) -> bool:
    return hasattr(boards, "columns") and hasattr(boards, "reset_index")


def arguments_in(boards: Any) -> list[Any]:
    """Each is `Numbers`, `Deals`, a DataFrame, a path or a word. These stand for themselves."""
    if isinstance(boards, bytes | bytearray) or getattr(boards, "ndim", 1) > 1 + is_frame(boards):
        raise TripeaksError("give boards as text, or as one column of numbers or of deals")
    if (
        isinstance(boards, str | range | Mapping)
        or is_frame(boards)
        or not isinstance(boards, Iterable)
    ):
        items = [boards]
    else:
        items = list(boards)
        all_text = all(isinstance(item, str) for item in items)
        if all_text and not isinstance(boards, Words) and not all(map(_names_boards, items)):
            return [Deals(items)]
    items = [_as_json(item) if isinstance(item, Mapping) else item for item in items]
    found: list[Any] = []
    pairs = ((item, _numbers_in(item)) for item in items)
    for are_numbers, group in groupby(pairs, lambda pair: pair[1] is not None):
        given, ranges = zip(*group, strict=True)
        with_commas = [w.strip() for w in given if isinstance(w, str) and _may_be_a_list(w)]
        found += [Numbers(list(ranges), with_commas)] if are_numbers else given
    return found


def _as_json(board: Mapping[Any, Any]) -> Deals:
    """A state of play, or any other object that the JSON reader takes."""
    try:
        return Deals([json.dumps(dict(board))], "the dict")
    except (TypeError, ValueError, RecursionError) as error:
        raise TripeaksError(f"the dict is no board: {printable(error, 100)}") from None


def _may_be_a_list(word: str) -> bool:
    return "," in word and word.strip().replace(",", "").isdigit()


def _names_boards(text: str) -> bool:
    """Whether it is a number, a range or a path, and so no line of a text."""
    if _FILE_NAME.search(text) and not text.startswith("#"):
        return True
    return bool(parse_range(text) or parse_pysolfc_range(text)) or os.path.exists(text)


def _numbers_in(item: Any) -> range | None:
    """None for anything else that BOARDS can be."""
    if isinstance(item, str):
        return None if os.path.exists(item) else parse_range(item)
    if isinstance(item, os.PathLike | Numbers | Deals) or is_frame(item):
        return None
    if isinstance(item, range):
        if item.step != 1 or not item:
            raise TripeaksError(f"{item} is empty or has a step: give consecutive numbers")
        return item
    if isinstance(item, Real) and not isinstance(item, bool):
        if hasattr(item, "__index__"):
            return range(operator.index(item), operator.index(item) + 1)
        if float(item).is_integer() and abs(float(item)) < _EXACT_FLOATS:
            return range(int(float(item)), int(float(item)) + 1)
    raise TripeaksError(f"{printable(repr(item), 40)} is not a board number, a deal or a path")
