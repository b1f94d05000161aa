"""The columns of a plan, and what their cells may hold."""

import difflib
import re
from dataclasses import fields

from tripeaks_cli.board_text.lex import split_words
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import CARD_BY_NAME, CARD_NAMES, UNKNOWN, plain_name
from tripeaks_cli.options import STRATEGIES, Strategy
from tripeaks_cli.store.level import Targets
from tripeaks_cli.tables.cells import (
    decimal_in,
    slug,
    whole_number_in,
)
from tripeaks_cli.tables.rows import Schema
from tripeaks_cli.wording import quoted

_CARD_OR_UNKNOWN = CARD_BY_NAME | {CARD_NAMES[UNKNOWN]: UNKNOWN}
_TARGETS = ("win_rate", *(field.name for field in fields(Targets)))
_KNOWN = ("level", "game", "stock", "decks", "player", "deal", *_TARGETS)
PLAN_TABLE = Schema(
    names=frozenset(_KNOWN),
    needed=(),
    wanted="a plan needs a row of column names, such as level,game,stock,win_rate",
)
# The columns whose misspellings are detected, keyed by their names without underscores. `deal` and
# `decks` are left out, because too many ordinary words resemble them, such as "lead" and "deck".
_BY_LETTERS = {name.replace("_", ""): name for name in _KNOWN if name not in ("deal", "decks")}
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


def rate(cell: str) -> float:
    """Parse a rate from 0 to 1, which may be written as `0.6`, `0,6` or `60%`."""
    value = decimal_in(cell)
    if value is not None:
        if round(value, 6) <= 1:
            return round(value, 6)
        if value <= 100 and "%" not in cell:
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


def player(cell: str) -> Strategy:
    """Parse the name of a player."""
    if (name := slug(cell, "-")) not in STRATEGIES:
        raise TripeaksError(f"unknown player {quoted(cell)}: choose from {', '.join(STRATEGIES)}")
    return STRATEGIES[name]
