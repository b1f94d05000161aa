"""How cards look as text. Every mark is a character, and colour only repeats it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TextIO

import click

from tripeaks_cli.game.cards import CARD_NAMES, NO_CARD, SUITS, Card

_SYMBOLS = str.maketrans(SUITS, "♣♦♥♠")
# Marks set both colours, so that they show on light and dark backgrounds alike.
GOLD: dict[str, Any] = {"fg": 16, "bg": 220, "bold": True}
BLUE: dict[str, Any] = {"fg": 231, "bg": 26, "bold": True}
DIM: dict[str, Any] = {"dim": True}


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
        if card == NO_CARD:
            return f"{frame[0]}  {frame[1]}"
        if not look and CARD_NAMES[card][1] in "DH":
            look = {"fg": "red"}
        return self.paint(frame[0] + self.name(card) + frame[1], **look)
