"""One board read from text, and the stored values that may come with it."""

import math
import re
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.rows.columns import COLUMNS, CONSTANTS, MAX_STORED_NUMBER

_NOTHING: Mapping[str, Any] = MappingProxyType({})
_NULLS = {"", "null", "none", "nan", "na", "n/a", "#n/a", "<na>"}
# Spreadsheets save booleans in the language of their menus.
_TRUE = {"true", "1", "yes", "wahr", "vrai", "verdadero", "vero", "waar", "verdadeiro"}
_FALSE = {"false", "0", "no", "falsch", "faux", "falso", "onwaar"}
_WHOLE = re.compile(r"(\d{1,20})(?:[.,](?:0{1,2}|0{4,}))?", re.ASCII)
_GROUPED = re.compile(r"[1-9]\d{0,2}([,. '\xa0\u202f\u2019])\d{3}(?:\1\d{3}){0,5}", re.ASCII)
_EXPONENT = re.compile(r"(\d)(?:[.,](\d+))?e\+?(\d{1,2})", re.ASCII)
_ROUNDED_FROM = 11  # the exponent at which spreadsheets begin to shorten whole numbers


class Entry(NamedTuple):
    line: int
    deck: bytes
    stated: Mapping[str, Any] = _NOTHING  # game, rules and numbering, as far as the text shows them
    fields: Mapping[str, Any] = _NOTHING  # the values of other catalogue columns
    made_up_suits: bool = False
    note: str = ""  # what the reader had to assume

    def stating(self, stated: Mapping[str, Any]) -> "Entry":
        """With more said of it, by a comment or by columns."""
        if self.stated and self.stated["game"] != stated.get("game", self.stated["game"]):
            raise TripeaksError(
                f"this board is laid out as {self.stated['game']} but marked as {stated['game']}"
            )
        return self._replace(stated={**self.stated, **stated} if self.stated else stated)

    def with_record(self, record: Mapping[str, Any]) -> "Entry":
        """With the cells of its row, or the members of its JSON object."""
        values = {name: parse_value(name, cell) for name, cell in record.items() if name != "deal"}
        stated = {name: values.pop(name) for name in CONSTANTS if name in values}
        return self.stating(stated)._replace(fields=values)


def column_name(header: object) -> str | None:
    """The catalogue column that a header or key stands for."""
    name = re.sub(r"[\s-]+", "_", str(header).strip().lower())
    return name if name in COLUMNS else None


def parse_value(name: str, cell: object) -> Any:
    """A cell as its column's type. Spellings that can be read in two ways are refused."""
    kind, text = COLUMNS[name].kind, str(cell).strip()
    word = text.lower()
    if word in _NULLS:
        if not (COLUMNS[name].nullable or COLUMNS[name].undecidable):
            raise TripeaksError(f"{name} is empty")
        return None
    if kind is str:
        return text if name in ("solution", "definition") else word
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
    wanted = {bool: "true or false", int: "a whole number", float: "a number"}[kind]
    raise TripeaksError(f"{name} is {text[:40]!r}, not {wanted}")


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
