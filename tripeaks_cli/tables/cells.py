"""Parse the values in cells, as people and spreadsheets spell them."""

import json
import math
import re
import unicodedata
from datetime import date, datetime, time

from tripeaks_cli.errors import TripeaksError

DECIMAL = re.compile(r"(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?", re.ASCII)
_WHOLE = re.compile(r"(\d{1,20})(?:[.,](?:0{0,2}|0{4,}))?", re.ASCII)
_GROUPED = re.compile(r"[1-9]\d{0,2}([,. '\u2019])\d{3}(?:\1\d{3}){0,5}", re.ASCII)
_EXPONENT = re.compile(r"(\d)(?:[.,](\d+))?e\+?(\d{1,2})", re.ASCII)
_ROUNDED_FROM = 11  # From 1E+11 upwards, spreadsheets round whole numbers to a few digits.
NULL_WORDS = {"", "null", "none", "nan", "na", "n/a", "#n/a", "<na>"}
# Spreadsheets save booleans in the language of their menus.
_TRUE = {"true", "1", "yes", "wahr", "vrai", "verdadero", "vero", "waar", "verdadeiro"}
_FALSE = {"false", "0", "no", "falsch", "faux", "falso", "onwaar"}


def plain(cell: str) -> str:
    """Strip a cell, put it in lower case, and turn full-width digits and spaces into ASCII."""
    return unicodedata.normalize("NFKC", cell[:200]).strip().lower()


def slug(text: str, separator: str = "_") -> str:
    """Return a name in lower case, with `separator` for its spaces, hyphens and underscores."""
    return re.sub(r"[\s_-]+", separator, plain(text))


def is_empty(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def text_of(cell: object) -> str:
    """Return the text that a value of any type would have in a CSV file."""
    if isinstance(cell, str):
        # JSON can spell a lone surrogate, which UTF-8 cannot hold.
        return cell if cell.isascii() else cell.encode(errors="backslashreplace").decode()
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    if isinstance(cell, bool):
        return "true" if cell else "false"
    if isinstance(cell, list | dict):
        return text_of(json.dumps(cell, ensure_ascii=False, default=text_of))
    if isinstance(cell, datetime) and cell.time() == time() and not cell.tzinfo:
        cell = cell.date()
    return cell.isoformat() if isinstance(cell, date) else str(cell)


def boolean_in(cell: str) -> bool | None:
    """Parse true or false. Return None if the cell holds neither."""
    word = plain(cell)
    return word in _TRUE if word in _TRUE or word in _FALSE else None


def decimal_in(cell: str) -> float | None:
    """Parse a non-negative number, which may have a decimal point, a decimal comma or a % sign.

    Return None if the cell does not hold such a number.
    """
    word = plain(cell).removeprefix("+")
    digits = word.removesuffix("%").rstrip()
    value = float(digits.replace(",", ".")) if DECIMAL.fullmatch(digits) else math.nan
    if digits != word:
        value /= 100
    return value if math.isfinite(value) else None


def whole_number_in(cell: str, name: str) -> int | None:
    """Parse a non-negative whole number. Return None if the cell does not hold one.

    Raise an error if the spelling is ambiguous, or if a spreadsheet has rounded the number. `name`
    is the column's name for that message.
    """
    word = plain(cell).removeprefix("'").removeprefix("+")
    if match := _EXPONENT.fullmatch(word):
        first_digit = match[1]
        fraction = match[2] or ""
        exponent = int(match[3])
        # R writes 100000 as 1e+05.
        if len(fraction) == exponent or (not fraction and exponent < _ROUNDED_FROM):
            return int(first_digit + fraction.ljust(exponent, "0"))
        raise TripeaksError(
            f"{name} is {word.upper()}: a spreadsheet has rounded it. Format that column as text"
        )
    if re.fullmatch(r"\d{1,3}\.000", word):
        raise TripeaksError(f"{name} is {word}, which can be read in two ways: write plain digits")
    if match := _WHOLE.fullmatch(word):
        return int(match[1])
    return int(re.sub(r"\D", "", word)) if _GROUPED.fullmatch(word) else None
