"""A position as lines of text. Every mark is a character, and colour only repeats it."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, TextIO

import click

from tripeaks_cli.game.cards import CARD_NAMES, DRAW, SUITS, Card, Move
from tripeaks_cli.game.layouts import Layout
from tripeaks_cli.game.position import Position

_HALF_CARD = 3  # columns
_MARGIN = 2
_KEYS = "1234567890"
_SYMBOLS = str.maketrans(SUITS, "♣♦♥♠")
# Marks set both colours, so that they show on light and dark backgrounds alike.
GOLD: dict[str, Any] = {"fg": 16, "bg": 220, "bold": True}
BLUE: dict[str, Any] = {"fg": 231, "bg": 26, "bold": True}
_DIM: dict[str, Any] = {"dim": True}


@dataclass(frozen=True)
class Style:
    colour: bool = False
    symbols: bool = False

    @classmethod
    def of(cls, stream: TextIO) -> "Style":
        if not stream.isatty():
            return cls()
        plain = bool(os.environ.get("NO_COLOR")) or os.environ.get("TERM") == "dumb"
        # Python calls the C locale UTF-8, but whoever set it may have no more than ASCII.
        locale = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_CTYPE", "LANG"))), "")
        unicode = "utf" in (stream.encoding or "").lower() and locale not in ("C", "POSIX")
        return cls(not plain, unicode)

    def paint(self, text: str, **look: Any) -> str:
        return click.style(text, **look) if self.colour and look else text

    def name(self, card: Card) -> str:
        return CARD_NAMES[card].translate(_SYMBOLS) if self.symbols else CARD_NAMES[card]

    def face(self, card: Card, frame: Sequence[str] = "[]", **look: Any) -> str:
        if not look and CARD_NAMES[card][1] in "DH":
            look = {"fg": "red"}
        return self.paint(frame[0] + self.name(card) + frame[1], **look)


def key_of(layout: Layout, position: int) -> str:
    """A card has the key of the leftmost card on it, so no two open cards ever share one."""
    while above := layout.covered_by[position]:
        position = (above & -above).bit_length() - 1
    return _KEYS[sum(not above for above in layout.covered_by[:position])]


def draw_tableau(
    position: Position,
    style: Style,
    *,
    all_face_up: bool = False,
    remembered: Collection[Card] = (),
    hint: Move | None = None,
    keys: bool = False,
) -> list[str]:
    """A line for each row. With `keys`, each is followed by a line for its open cards' keys."""
    layout, playable = position.rules.layout, position.playable()

    def cell(place: int) -> str:
        card = position.deck[place]
        if card == hint:
            return style.face(card, "><", **BLUE)
        if card in playable:
            return style.face(card, "**", **GOLD)
        if all_face_up or position.is_face_up(place):
            return style.face(card)
        return style.face(card, "()", **_DIM) if card in remembered else "[##]"

    lines = []
    for row in sorted({row for row, _ in layout.spots}):
        cards = labels = ""
        width = 0
        for place, (its_row, x) in enumerate(layout.spots):
            if its_row == row and position.holds(place):
                column = _MARGIN + x * _HALF_CARD
                cards, width = cards + " " * (column - width) + cell(place), column + 4
                if position.is_open(place):
                    labels = labels.ljust(column + 1) + key_of(layout, place)
        lines += [cards, labels] if keys else [cards]
    return lines


def draw_piles(
    position: Position, style: Style, *, remembered: Collection[Card] = (), hint: Move | None = None
) -> list[str]:
    """The stock on the left and the waste on the right, and below them any stock already seen."""
    stock = position.stock
    known = [style.face(card, "()", **_DIM) for card in stock if card in remembered]
    top = style.paint(">##<", **BLUE) if hint == DRAW else "[##]" if stock else "[  ]"
    left, right = f"Stock {top} {len(stock):<2}", f"Waste {style.face(position.waste)}"
    line = f"{' ' * _MARGIN}{left}{' ' * 6}{right}"
    return [line, f"{' ' * _MARGIN}Next  {''.join(known[:17])}"] if known else [line]
