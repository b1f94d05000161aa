"""The columns of a plan: their names, and what their cells may hold."""

import difflib
import re
import unicodedata
from dataclasses import fields

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.options import STRATEGIES, Strategy
from tripeaks_cli.packs.level import Targets
from tripeaks_cli.quoting import printable

KNOWN = ("level", "game", "stock", "player", "win_rate", *(f.name for f in fields(Targets)))
_BY_LETTERS = {name.replace("_", ""): name for name in KNOWN}
# Names that look unlike any column, but that nobody means to have passed on.
_MEANT = {
    "nearmiss": "near_miss_min or near_miss_max",
    "nearmisses": "near_miss_min or near_miss_max",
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
_NUMBER = re.compile(r"\+?(\d{1,9}(?:[.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,2})?\s*(%?)", re.ASCII)


def _plain(text: str) -> str:
    """Without the wide digits and odd spaces of other keyboards."""
    return unicodedata.normalize("NFKC", text[:200]).strip()


def slug(text: str, joint: str) -> str:
    """A name in any letter case, with spaces, hyphens or underscores, as we spell it."""
    return re.sub(r"[\s_-]+", joint, _plain(text).lower())


def known_column(heading: str) -> str | None:
    return name if (name := slug(heading, "_")) in KNOWN else None


def meant_column(heading: str) -> str | None:
    """The column that a heading nearly is."""
    letters = re.sub(r"[\W_]", "", slug(heading, ""))
    if letters in _MEANT:
        return _MEANT[letters]
    # The same letters in another order: `min_win_rate`, or a slip of the fingers.
    same = [known for known in _BY_LETTERS if sorted(known) == sorted(letters)]
    near = same or difflib.get_close_matches(letters, _BY_LETTERS, 1, 0.8)
    return _BY_LETTERS[near[0]] if near else None


def likeness(heading: str) -> int:
    """How much a cell looks like the name of a column."""
    return 2 if known_column(heading) else int(meant_column(heading) is not None)


def shown(cell: str) -> str:
    return f"'{printable(cell, 40)}'"


def _number(cell: str) -> tuple[float, bool] | None:
    """Its value, and whether it has a percent sign."""
    if not (found := _NUMBER.fullmatch(_plain(cell))):
        return None
    return float(found[1].replace(",", ".") + (found[2] or "")), bool(found[3])


def rate(cell: str) -> float:
    if number := _number(cell):
        value, is_percentage = number
        if (share := round(value / 100 if is_percentage else value, 6)) <= 1:
            return share
        if value <= 100:
            raise TripeaksError(f"{shown(cell)} is over 1: write {value:g}% or {value / 100:g}")
    raise TripeaksError(
        f"{shown(cell)} is not a rate: give one value from 0 to 1, such as 0.6, or 60%"
    )


def whole(cell: str, least: int, most: int) -> int:
    value, is_percentage = _number(cell) or (-1.0, False)
    is_grouped = re.fullmatch(r"[1-9]\d*[.,]000", cell)  # 1,000 is not 1
    if is_percentage or is_grouped or not value.is_integer() or not least <= value <= most:
        raise TripeaksError(f"{shown(cell)} is not a whole number from {least} to {most}")
    return int(value)


def player(cell: str) -> Strategy:
    if (name := slug(cell, "-")) not in STRATEGIES:
        raise TripeaksError(f"unknown player {shown(cell)}: choose from {', '.join(STRATEGIES)}")
    return STRATEGIES[name]
