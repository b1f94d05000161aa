"""Write CSV in which no text can become a spreadsheet's formula."""

import csv
import re
from collections.abc import Iterable, Sequence
from types import SimpleNamespace
from typing import Any

from tripeaks_cli.tables.cells import DECIMAL, text_of

# A spreadsheet runs a cell as a formula if it begins with one of these signs, in its ASCII or its
# full-width form. We guard against that by writing an apostrophe in front of the sign.
_SIGN = "[-=+@\uff0d\uff1d\uff0b\uff20]"
# Text that already has apostrophes in front of the sign gets one more, so that `unguarded` can
# always remove exactly one.
_FORMULA = rf"(?=['\s]*{_SIGN})"
# In many countries, spreadsheets split rows at semicolons instead of commas, and so do not
# recognise the quotes around our cells. They may then start a new cell after any of these
# characters, so a sign that follows one needs an apostrophe too.
_BREAKS = ";\t\r\n"
_INNER_FORMULA = rf"""(?=(?:['"]|[^\S\t\r\n])*{_SIGN})"""
_HAS_SIGN = re.compile(_SIGN)
_NEEDS_GUARD = re.compile(rf"^{_FORMULA}|(?<=[{_BREAKS}]){_INNER_FORMULA}")
_GUARD = re.compile(rf"^'{_FORMULA}|(?<=[{_BREAKS}])'{_INNER_FORMULA}")
_SIGNED_NUMBER = re.compile(rf"[-+]{DECIMAL.pattern}", re.ASCII | re.IGNORECASE)


def csv_header(names: Iterable[str]) -> str:
    return csv_text([name] for name in names)


def csv_text(columns: Iterable[Sequence[Any]]) -> str:
    """Return the rows of these columns as CSV, with an apostrophe in front of any formula."""
    cells = map(_column_for_csv, columns)
    lines: list[str] = []
    # The writer puts quotes around any cell that holds a character of its line terminator.
    writer = csv.writer(SimpleNamespace(write=lines.append), lineterminator=_BREAKS)
    writer.writerows(zip(*cells, strict=True))
    return "".join([line.removesuffix(_BREAKS) + "\r\n" for line in lines])


def _column_for_csv(column: Sequence[Any]) -> Sequence[Any]:
    if {int, type(None)}.issuperset(map(type, column)):
        return column
    texts = list(map(text_of, column))
    # Few columns have any sign, and one search of the whole column is quicker than one per cell.
    return list(map(_guarded, texts)) if _HAS_SIGN.search("".join(texts)) else texts


def _guarded(text: str) -> str:
    if _HAS_SIGN.search(text) and not _SIGNED_NUMBER.fullmatch(text):
        return _NEEDS_GUARD.sub("'", text)
    return text


def unguarded(cell: str) -> str:
    """Remove the apostrophes that `csv_text` puts in front of formulas."""
    return _GUARD.sub("", cell) if "'" in cell else cell
