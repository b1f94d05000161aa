"""Read the value of a column from a cell of text, as people and spreadsheets write it."""

import math
import re
from collections.abc import Mapping
from typing import Any

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.gamefile import BUILT_IN
from tripeaks_cli.store.columns import COLUMNS, CONSTANTS, MAX_STORED_NUMBER

_KINDS: dict[type, str] = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
}
_KEEP_THEIR_CASE = ("game", "solution", "definition")
# Escape codes and other controls, and lone surrogates, which JSON can spell but UTF-8 cannot.
_NOT_TEXT = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
_NULLS = {"", "null", "none", "nan", "na", "n/a", "#n/a", "<na>"}
# Spreadsheets save booleans in the language of their menus.
_TRUE = {"true", "1", "yes", "wahr", "vrai", "verdadero", "vero", "waar", "verdadeiro"}
_FALSE = {"false", "0", "no", "falsch", "faux", "falso", "onwaar"}
_WHOLE = re.compile(r"(\d{1,20})(?:[.,](?:0{1,2}|0{4,}))?", re.ASCII)
_GROUPED = re.compile(r"[1-9]\d{0,2}([,. '\xa0\u202f\u2019])\d{3}(?:\1\d{3}){0,5}", re.ASCII)
_EXPONENT = re.compile(r"(\d)(?:[.,](\d+))?e\+?(\d{1,2})", re.ASCII)
_ROUNDED_FROM = 11  # the exponent at which spreadsheets begin to shorten whole numbers


def column_name(header: str) -> str | None:
    """The catalogue column that a header or key stands for."""
    if header in COLUMNS:
        return header
    name = re.sub(r"[\s-]+", "_", header.strip().lower())
    return name if name in COLUMNS else None


def parse_record(record: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The cells of a row, or the members of a JSON object: first the constants, then the rest."""
    values = {name: parse_value(name, cell) for name, cell in record.items()}
    stated = {name: values.pop(name) for name in CONSTANTS if name in values}
    return with_usual_name(stated), values


def with_usual_name(stated: dict[str, Any]) -> dict[str, Any]:
    """A built-in game may be named in any case. A game from a file comes with its key."""
    name = stated.get("game", "").lower()
    if name in BUILT_IN and "game_key" not in stated and "definition" not in stated:
        stated["game"] = name
    return stated


def parse_value(name: str, cell: object) -> Any:
    """A cell as its column's type. Spellings that can be read in two ways are refused."""
    column = COLUMNS[name]
    kind = column.kind
    if isinstance(cell, (list, dict)) or (kind is str and isinstance(cell, bool)):
        found = _KINDS[type(cell)]
        raise TripeaksError(f"{name} is {found}, not {_KINDS[kind]}")
    text = "" if cell is None else str(cell).strip()
    word = text.lower()
    if word in _NULLS and not (name == "game" and word):
        if not (column.nullable or column.undecidable):
            raise TripeaksError(f"{name} is empty")
        return None
    if kind is str:
        if unsafe := _NOT_TEXT.search(text):
            raise TripeaksError(f"{name} holds {unsafe[0]!a}, which is not printable text")
        return text if name in _KEEP_THEIR_CASE else word
    if kind is bool and word in _TRUE | _FALSE:
        return word in _TRUE
    if kind is float and re.fullmatch(r"\d+([.,]\d+)?(e-?\d+)?", word, re.ASCII):
        value = float(word.replace(",", "."))
        if math.isfinite(value):
            return value
    if kind is int:
        whole = _whole_number(name, word.removeprefix("'"))
        if whole is not None and (name == "number" or whole <= MAX_STORED_NUMBER):
            return whole
    raise TripeaksError(f"{name} is {text[:40]!r}, not {_KINDS[kind]}")


def _whole_number(name: str, word: str) -> int | None:
    if match := _EXPONENT.fullmatch(word):
        fraction, exponent = match[2] or "", int(match[3])
        # R writes 100000 as 1e+05.
        if len(fraction) == exponent or (not fraction and exponent < _ROUNDED_FROM):
            return int(match[1] + fraction.ljust(exponent, "0"))
        raise TripeaksError(
            f"{name} is {word.upper()}: a spreadsheet has rounded it. Format that column as text"
        )
    if re.fullmatch(r"\d{1,3}\.000", word):
        raise TripeaksError(f"{name} is {word}, which can be read in two ways: write plain digits")
    if match := _WHOLE.fullmatch(word):
        return int(match[1])
    return int(re.sub(r"\D", "", word)) if _GROUPED.fullmatch(word) else None
