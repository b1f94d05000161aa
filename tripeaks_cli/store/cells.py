"""Convert the cells of a table to the types of the catalogue's columns."""

import re
from typing import Any

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.gamefile import BUILT_IN
from tripeaks_cli.store.columns import COLUMNS, MAX_STORED_NUMBER
from tripeaks_cli.tables.cells import NULL_WORDS, boolean_in, decimal_in, whole_number_in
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
    if kind is int and len(digits := str(cell)) < 19 and digits.isdecimal():
        return int(digits)  # the usual case, which must be quick
    if isinstance(cell, (list, dict)) or (kind is str and isinstance(cell, bool)):
        found = _KINDS[type(cell)]
        raise TripeaksError(f"{name} is {found}, not {_KINDS[kind]}")
    text = "" if cell is None else str(cell).strip()
    word = text.lower()
    # A game may have a name such as "none", so only an empty `game` cell is null.
    if word in NULL_WORDS and not (name == "game" and word):
        if not (column.nullable or column.undecidable):
            raise TripeaksError(f"{name} is empty")
        return None
    if kind is str:
        if unsafe := _NOT_TEXT.search(text):
            raise TripeaksError(f"{name} holds {quoted(unsafe[0])}, which is not printable text")
        return text if name in _KEEP_THEIR_CASE else word
    if kind is bool and (boolean := boolean_in(text)) is not None:
        return boolean
    if kind is float and (decimal := decimal_in(text)) is not None:
        return decimal
    if kind is int:
        whole = whole_number_in(text, name)
        if whole is not None and (name == "number" or whole <= MAX_STORED_NUMBER):
            return whole
    raise TripeaksError(f"{name} is {quoted(text)}, not {_KINDS[kind]}")
