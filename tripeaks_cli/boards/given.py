"""Split what a caller gave as BOARDS into arguments that can each be opened as one source."""

import glob
import json
import operator
import os
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

from tripeaks_cli.boards.numbers import parse_pysolfc_range, parse_range
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.files import PathLike
from tripeaks_cli.tables.read import is_frame
from tripeaks_cli.wording import printable, quoted

Boards = int | range | PathLike | Iterable[Any]
_EXACT_FLOATS = 2**53  # Below this, a float holds every whole number exactly.
_FILE_NAME = re.compile(r"\S\.[a-z]{3,}$|/$")  # such as `deals.txt` or `boards/`


class Words(tuple[str, ...]):
    """Arguments from the command line, each of which names boards by itself.

    This type tells them apart from an ordinary list of strings, which may instead be the lines of
    one text.
    """

    @classmethod
    def expanded(cls, words: Iterable[str]) -> "Words":
        """Expand patterns such as b*.txt on Windows, where the shell does not do so."""
        if sys.platform != "win32":
            return cls(words)
        return cls(path for word in words for path in _matches(word) or [word])


def _matches(word: str) -> list[str]:
    """Expand the wildcards * and ? in a word. Return no paths if the word is an existing path."""
    return [] if os.path.exists(word) else sorted(glob.glob(word.replace("[", "[[]")))


@dataclass
class GivenNumbers:
    """Numbers and ranges that were given one after another, and are opened as one source."""

    ranges: list[range]
    # Words such as `1,234`, which are read as one number but may have been meant as a list.
    with_commas: list[str] = field(default_factory=list)


@dataclass
class GivenText:
    """Boards that were given from Python as lines of text, with a name for messages."""

    lines: list[str]
    name: str = "the list"


def arguments_in(boards: Any) -> list[Any]:
    """Split `boards` into arguments that can each be opened as one source.

    Each is a `GivenNumbers`, a `GivenText`, a DataFrame, a path or a string.
    """
    most_dimensions = 2 if is_frame(boards) else 1
    if isinstance(boards, bytes | bytearray) or getattr(boards, "ndim", 1) > most_dimensions:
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
            return [GivenText(items)]
    items = [_as_json(item) if isinstance(item, Mapping) else item for item in items]
    found: list[Any] = []
    run: GivenNumbers | None = None  # the numbers since the last item of another kind
    for item in items:
        numbers = _numbers_in(item)
        if numbers is None:
            found.append(item)
            run = None
            continue
        if run is None:
            run = GivenNumbers([])
            found.append(run)
        run.ranges.append(numbers)
        if isinstance(item, str) and _may_be_a_list(item):
            run.with_commas.append(item.strip())
    return found


def _as_json(board: Mapping[Any, Any]) -> GivenText:
    """Convert a dict, such as a state from `play --json`, to text for the JSON reader."""
    try:
        return GivenText([json.dumps(dict(board))], "the dict")
    except (TypeError, ValueError, RecursionError) as error:
        raise TripeaksError(f"the dict is not a board: {printable(error, 100)}") from None


def _may_be_a_list(word: str) -> bool:
    return "," in word and word.strip().replace(",", "").isdigit()


def _names_boards(text: str) -> bool:
    """Return whether a string is a number, a range or a path, rather than a line of cards."""
    if _FILE_NAME.search(text) and not text.startswith("#"):
        return True
    return bool(parse_range(text) or parse_pysolfc_range(text)) or os.path.exists(text)


def _numbers_in(item: Any) -> range | None:
    """Return the board numbers that an item gives, or None if it is another kind of argument.

    Raise an error if it is not a valid argument of any kind.
    """
    if isinstance(item, str):
        return None if os.path.exists(item) else parse_range(item)
    if isinstance(item, os.PathLike | GivenNumbers | GivenText) or is_frame(item):
        return None
    if isinstance(item, range):
        if item.step != 1 or not item:
            raise TripeaksError(
                f"{item} is empty or skips numbers: give a range of consecutive numbers"
            )
        return item
    if isinstance(item, Real) and not isinstance(item, bool):
        if hasattr(item, "__index__"):
            return range(operator.index(item), operator.index(item) + 1)
        if float(item).is_integer() and abs(float(item)) < _EXACT_FLOATS:
            return range(int(float(item)), int(float(item)) + 1)
    raise TripeaksError(f"{quoted(item)} is not a board number, a deal or a path")
