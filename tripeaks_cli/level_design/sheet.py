"""Read a plan as a sheet of text cells, recognise its columns, and parse single cells."""

import difflib
import re
from dataclasses import fields
from datetime import datetime, time
from typing import TYPE_CHECKING, Any, NamedTuple

from tripeaks_cli.decoding import decode
from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.files import check_size, input_file
from tripeaks_cli.game.cards import CARD_BY_NAME, CARD_NAMES, UNKNOWN, plain_name
from tripeaks_cli.options import STRATEGIES, Strategy
from tripeaks_cli.spreadsheets import (
    HEADER_WITHIN,
    as_header,
    decimal_in,
    plain,
    read_rows,
    whole_number_in,
)
from tripeaks_cli.store.level import Targets
from tripeaks_cli.store.pack import MAX_PACK_BYTES
from tripeaks_cli.typed.lex import looks_like_cards, split_words
from tripeaks_cli.wording import quoted

if TYPE_CHECKING:
    import pandas as pd


# --- The sheet: text cells under a header


class SheetRow(NamedTuple):
    place: str  # such as "row 7"
    cells: list[str]


class Sheet(NamedTuple):
    header: SheetRow
    rows: list[SheetRow]  # Empty rows are left out.


def read_text(path: str, name: str, encoding: str | None) -> str:
    """Return the decoded text of a plan or a level pack."""
    with input_file(path) as stream:
        encoded = stream.read(MAX_PACK_BYTES + 1)
    check_size(encoded, name, MAX_PACK_BYTES)
    with located(name):
        return decode(encoded, name, encoding)


def text_sheet(text: str, name: str) -> Sheet:
    """Parse CSV text into a sheet, skipping any titles above its header."""
    check_size(text, name)
    with located(name):
        if "\0" in text:
            raise TripeaksError("this is a binary file: save the plan as CSV")
        # A table that was pasted from Markdown may still have its ``` lines, so blank them.
        lines = [re.sub(r"^```\w*$", "", line) for line in re.split(r"\r\n?|\n", text)]
        header_number, delimiter = _find_header(lines)
        # Messages count rows as a spreadsheet does, and one row may span several lines.
        all_rows = read_rows(enumerate(lines, 1), delimiter)
        header, *rows = (
            SheetRow(f"row {row_number}", [cell.strip().strip("\ufeff\u200b") for cell in cells])
            for row_number, (line_number, cells) in enumerate(all_rows, 1)
            if line_number >= header_number
        )
    return Sheet(header, [row for row in rows if any(row.cells)])


def _find_header(lines: list[str]) -> tuple[int, str]:
    """Return the number and the delimiter of the line that looks most like a header."""
    tried = [as_header(line, likeness) for line in lines[:HEADER_WITHIN]]
    best = max(tried, key=lambda header: header.likeness)
    if not best.likeness:
        raise TripeaksError(
            "no header found: a plan is a CSV file with a row of column names, "
            "such as level,game,stock,win_rate"
        )
    return tried.index(best) + 1, best.delimiter


def frame_sheet(frame: "pd.DataFrame") -> Sheet:
    """Convert a DataFrame to a sheet of the text that it would have in a CSV file.

    A plan therefore gives the same levels whether it is a DataFrame or a file.
    """
    places = [f"index {label}" for label in frame.index]
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()  # A named index, such as `level`, counts as a column.
    columns = [_column_text(column) for _, column in frame.items()]
    rows = [SheetRow(place, cells) for place, *cells in zip(places, *columns, strict=True)]
    header = SheetRow("the columns", [str(name).strip() for name in frame.columns])
    return Sheet(header, [row for row in rows if any(row.cells)])


def _column_text(column: "pd.Series") -> list[str]:
    cells = zip(column.array, column.isna(), strict=True)
    return ["" if is_missing else _text(value) for value, is_missing in cells]


def _text(value: Any) -> str:
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    text = str(value).strip()
    # pandas turns a column of whole numbers into floats if it has an empty cell, so drop any `.0`.
    return text if isinstance(value, str) else re.sub(r"^(\d+)\.0$", r"\1", text)


# --- The columns, and what their cells may hold


_LONGEST_DEAL = 2000  # characters
_CARD_OR_UNKNOWN = CARD_BY_NAME | {CARD_NAMES[UNKNOWN]: UNKNOWN}
KNOWN = ("level", "game", "stock", "player", "deal", "win_rate", *(f.name for f in fields(Targets)))
# The columns whose misspellings are detected, keyed by their names without underscores. `deal` is
# left out, because too many ordinary words resemble it, such as "lead" and "ideal".
_BY_LETTERS = {name.replace("_", ""): name for name in KNOWN if name != "deal"}
# Headings that are clearly meant as a known column, although they are not misspellings of its name.
# Each maps to the text that the error message suggests instead.
_MEANT = {
    "nearmiss": "near_miss_min or near_miss_max",
    "nearmisses": "near_miss_min or near_miss_max",
    "closewin": "close_win_min or close_win_max",
    "closewins": "close_win_min or close_win_max",
    "spare": "spare_min or spare_max",
    "chain": "chain_max",
    "chainmin": "chain_max, as a chain has only an upper limit",
    "stocksize": "stock",
    "stockmin": "stock",
    "stockmax": "stock",
    "strategy": "player",
    "win": "win_rate",
    "winpercent": "win_rate",
    "winratepercent": "win_rate",
    "targetwinrate": "win_rate",
    "winratetarget": "win_rate",
}


def slug(text: str, separator: str) -> str:
    """Return a name in lower case, with `separator` for its spaces, hyphens and underscores."""
    return re.sub(r"[\s_-]+", separator, plain(text))


def known_column(heading: str) -> str | None:
    """Return the column that a heading names, such as `win_rate` for `Win Rate`, or None."""
    return name if (name := slug(heading, "_")) in KNOWN else None


def meant_column(heading: str) -> str | None:
    """Return the column to suggest for a heading that seems to be misspelt, or None."""
    letters = re.sub(r"[\W_]", "", slug(heading, ""))
    if letters in _MEANT:
        return _MEANT[letters]
    # First look for a column that has the same letters in another order. That catches
    # `min_win_rate` for `win_rate_min`, and also two swapped letters.
    same = [known for known in _BY_LETTERS if sorted(known) == sorted(letters)]
    near = same or difflib.get_close_matches(letters, _BY_LETTERS, n=1, cutoff=0.8)
    return _BY_LETTERS[near[0]] if near else None


def likeness(heading: str) -> int:
    """Score a heading: 2 if it names a column, 1 if it nearly does, and otherwise 0."""
    if known_column(heading):
        return 2
    return 0 if meant_column(heading) is None else 1


def rate(cell: str) -> float:
    """Parse a rate from 0 to 1, which may be written as `0.6`, `0,6` or `60%`."""
    is_percentage = plain(cell).endswith("%")
    value = decimal_in(plain(cell).removesuffix("%"))
    if value is not None:
        share = round(value / 100 if is_percentage else value, 6)
        if share <= 1:
            return share
        if value <= 100:
            raise TripeaksError(f"{quoted(cell)} is over 1: write {value:g}% or {value / 100:g}")
    raise TripeaksError(
        f"{quoted(cell)} is not a rate: give one value from 0 to 1, such as 0.6, or 60%"
    )


def whole(cell: str, least: int, most: int) -> int:
    """Parse a whole number from `least` to `most`."""
    value = whole_number_in(cell, "it")
    if value is None or not least <= value <= most:
        raise TripeaksError(f"{quoted(cell)} is not a whole number from {least} to {most}")
    return value


def cards(cell: str) -> bytes:
    """Parse a deal line in which cards may be `??`, without checking it against any game."""
    words = split_words(cell)
    for word in words:
        if plain_name(word) not in _CARD_OR_UNKNOWN:
            raise TripeaksError(f"{quoted(word)} is not a card: give a deal line, such as QD 9C 4S")
    return bytes(_CARD_OR_UNKNOWN[plain_name(word)] for word in words)


def is_meant_as_deal(cell: str) -> bool:
    """Return whether a cell holds a deal, perhaps with mistakes, rather than a note."""
    words = split_words(cell[:_LONGEST_DEAL])
    card_count = sum(plain_name(word) in CARD_BY_NAME for word in words)
    return card_count > (len(words) - words.count("??")) / 2 or looks_like_cards(" ".join(words))


def player(cell: str) -> Strategy:
    """Parse the name of a player."""
    if (name := slug(cell, "-")) not in STRATEGIES:
        raise TripeaksError(f"unknown player {quoted(cell)}: choose from {', '.join(STRATEGIES)}")
    return STRATEGIES[name]
