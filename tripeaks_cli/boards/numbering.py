"""Board numbers as people write them."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tripeaks_cli.boards.pysolfc import NEW_GENERATOR_FROM
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.options import Numbering
from tripeaks_cli.rows.columns import MAX_STORED_NUMBER

LAST_NUMBER = {Numbering.NATIVE: 10**15 - 1, Numbering.PYSOLFC: 10**20 - 1}

_NUMBER = r"(\d{1,3}(?:[,_]\d{3}){1,30}|\d{1,100})"
_RANGE = re.compile(rf"\s*{_NUMBER}(?:\s*[-\N{{EN DASH}}]\s*{_NUMBER})?\s*", re.ASCII)
_PYSOLFC_MARK = re.compile(r"(?:#\s*(?:ms)?|ms)(?=\d)", re.ASCII | re.IGNORECASE)


def parse_range(text: str) -> range | None:
    """`42` or `1-5,000`, inclusive; None if the text is neither."""
    if not (match := _RANGE.fullmatch(text)):
        return None
    first, last = (int(re.sub("[,_]", "", end or match[1])) for end in match.groups())
    if last < first:
        raise TripeaksError(f"the range {text} is reversed: write {last}-{first}")
    return range(first, last + 1)


def parse_pysolfc_range(text: str) -> range | None:
    """Numbers as PySolFC shows them: `#ms24`, `#47038300998351211829`; None for other text."""
    if not _PYSOLFC_MARK.match(text.strip()):
        return None
    numbers = parse_range(_PYSOLFC_MARK.sub("", text))
    if numbers and "ms" in text.lower() and numbers[-1] >= NEW_GENERATOR_FROM:
        other = max(numbers[0], NEW_GENERATOR_FROM)
        raise TripeaksError(
            f"ms{other} is a Microsoft deal, and not PySolFC's deal {other}: "
            f"tripeaks deals ms1 to ms{NEW_GENERATOR_FROM - 1} only"
        )
    return numbers


def check_numbers(first: int, last: int, numbering: Numbering) -> None:
    if first < 1:
        raise TripeaksError(f"there is no board {first}: numbers start at 1")
    if last > LAST_NUMBER[numbering]:
        raise TripeaksError(
            f"{last} is too large: {numbering} numbers end at {LAST_NUMBER[numbering]:,}"
        )


def number_column(numbers: range) -> NDArray[Any]:
    if numbers.stop > MAX_STORED_NUMBER:
        return np.array(list(numbers), object)
    return np.arange(numbers.start, numbers.stop, dtype=np.int64)
