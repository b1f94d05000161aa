"""Read the value of a column from a cell of text, as people and spreadsheets write it."""

import re
from collections.abc import Mapping
from typing import Any

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.gamefile import BUILT_IN
from tripeaks_cli.spreadsheets import decimal_in, whole_number_in
from tripeaks_cli.store.columns import COLUMNS, CONSTANTS, MAX_STORED_NUMBER
from tripeaks_cli.wording import quoted

_KINDS: dict[type, str] = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    list: "a list",
    dict: "an object",
}
_KEEP_THEIR_CASE = ("game", "solution", "definition")
# This matches escape codes and other control characters. It also matches lone surrogates, which
# JSON can express but UTF-8 cannot.
_NOT_TEXT = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
_NULLS = {"", "null", "none", "nan", "na", "n/a", "#n/a", "<na>"}
# Spreadsheets save booleans in the language of their menus.
_TRUE = {"true", "1", "yes", "wahr", "vrai", "verdadero", "vero", "waar", "verdadeiro"}
_FALSE = {"false", "0", "no", "falsch", "faux", "falso", "onwaar"}


def column_name(header: str) -> str | None:
    """Return the catalogue column that a heading or a JSON key names, or None."""
    if header in COLUMNS:
        return header
    name = re.sub(r"[\s-]+", "_", header.strip().lower())
    return name if name in COLUMNS else None


def parse_record(record: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Parse the cells of a row, or the members of a JSON object.

    Return two dicts: the values of the constant columns, and the values of the others.
    """
    values = {name: parse_value(name, cell) for name, cell in record.items()}
    stated = {name: values.pop(name) for name in CONSTANTS if name in values}
    return with_usual_name(stated), values


def with_usual_name(stated: dict[str, Any]) -> dict[str, Any]:
    """Change the name of a built-in game to lower case in `stated`, and return `stated`.

    A game that has a `game_key` or a `definition` came from a file, so its name is left alone.
    """
    name = stated.get("game", "").lower()
    if name in BUILT_IN and "game_key" not in stated and "definition" not in stated:
        stated["game"] = name
    return stated


def parse_value(name: str, cell: object) -> Any:
    """Convert a cell to the type of the column `name`. Raise an error if that fails."""
    column = COLUMNS[name]
    kind = column.kind
    if isinstance(cell, (list, dict)) or (kind is str and isinstance(cell, bool)):
        found = _KINDS[type(cell)]
        raise TripeaksError(f"{name} is {found}, not {_KINDS[kind]}")
    text = "" if cell is None else str(cell).strip()
    word = text.lower()
    # A game may have a name such as "none", so only an empty `game` cell is null.
    if word in _NULLS and not (name == "game" and word):
        if not (column.nullable or column.undecidable):
            raise TripeaksError(f"{name} is empty")
        return None
    if kind is str:
        if unsafe := _NOT_TEXT.search(text):
            raise TripeaksError(f"{name} holds {quoted(unsafe[0])}, which is not printable text")
        return text if name in _KEEP_THEIR_CASE else word
    if kind is bool and word in _TRUE | _FALSE:
        return word in _TRUE
    if kind is float and (decimal := decimal_in(text)) is not None:
        return decimal
    if kind is int:
        whole = whole_number_in(text, name)
        if whole is not None and (name == "number" or whole <= MAX_STORED_NUMBER):
            return whole
    raise TripeaksError(f"{name} is {quoted(text)}, not {_KINDS[kind]}")
