"""Draw cards, layouts and positions as lines of text."""

import os
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, TextIO

import click

from tripeaks_cli.game.cards import CARD_NAMES, DRAW, NO_CARD, SUITS, TILE, Card, Move
from tripeaks_cli.game.grid import CARD_WIDTH, MARGIN, WIDTH, Grid, grid_of
from tripeaks_cli.game.layout import Bitboard, Layout, spots_in
from tripeaks_cli.game.position import Position
from tripeaks_cli.render.specials import legend, marks_at, tile_name

# --- Cards. Every highlight is shown by a character as well, so colour is never needed


_SYMBOLS = str.maketrans(SUITS, "♣♦♥♠")
# Highlights set the text and the background colour, so that they show in light and dark terminals.
GOLD: dict[str, Any] = {"fg": 16, "bg": 220, "bold": True}
BLUE: dict[str, Any] = {"fg": 231, "bg": 26, "bold": True}
DIM: dict[str, Any] = {"dim": True}


@dataclass(frozen=True)
class Style:
    """Whether text may use colour, and suit symbols such as ♠."""

    colour: bool = False
    symbols: bool = False

    @classmethod
    def of(cls, stream: TextIO) -> "Style":
        """Return the richest style that the stream and the user's settings allow."""
        if not stream.isatty():
            return cls()
        plain = bool(os.environ.get("NO_COLOR")) or os.environ.get("TERM") == "dumb"
        # Python treats the C locale as UTF-8, but a terminal with that locale may show only ASCII.
        locale = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_CTYPE", "LANG"))), "")
        unicode = "utf" in (stream.encoding or "").lower() and locale not in ("C", "POSIX")
        return cls(colour=not plain, symbols=unicode)

    def paint(self, text: str, **look: Any) -> str:
        return click.style(text, **look) if self.colour and look else text

    def name(self, card: Card) -> str:
        return CARD_NAMES[card].translate(_SYMBOLS) if self.symbols else CARD_NAMES[card]

    def face(self, card: Card, frame: Sequence[str] = "[]", **look: Any) -> str:
        """Return the card's name between the two parts of `frame`. `look` is for `click.style`."""
        if card == NO_CARD:
            return f"{frame[0]}  {frame[1]}"
        return self.paint(frame[0] + self.name(card) + frame[1], **(ink(card) | look))


def ink(card: Card) -> dict[str, Any]:
    """Return the colour of a card's name, for `click.style`."""
    return {"fg": "red"} if CARD_NAMES[card][1] in "DH" else {}


class Face(NamedTuple):
    """What a card shows, at any size."""

    name: str  # such as 7H, ## for a face-down card, or +3 for a tile
    frame: str  # the two characters around the name, such as ** for a card that can be taken
    look: dict[str, Any]  # the colours, for `click.style`
    mark: str = ""  # the mark of a special card

    @property
    def text(self) -> str:
        """Return the face on one line and with its whole frame, as in [7H] or *7H~*."""
        return f"{self.frame[0]}{self.name}{self.mark}{self.frame[1]}"


# --- The key that takes the card at each spot


# There are enough keys for 64 spots. The keys of commands are left out, in upper and lower case.
CARD_KEYS = "1234567890aefijkmpstvwxyzloAEFJKLMPSTVWXYZ-=,./;!@$%&+:\"_|{}IO'\\"


@lru_cache(maxsize=64)
def keys_of(layout: Layout) -> str:
    """Return the key of each spot, as a string indexed by spot.

    Spots share a key only if each of them buries the next, so two open cards never share one.
    """

    def place(spot: int) -> tuple[float, float]:
        return layout.spots[spot].x, layout.spots[spot].y

    depth = [0] * layout.size  # how many layers of cards lie on each spot
    for spot in layout.open_first:
        depth[spot] = max((depth[s] + 1 for s in spots_in(layout.covered_by[spot])), default=0)
    runs: list[list[int]] = []  # each holds the spots that share one key, from the top down
    for spot in sorted(range(layout.size), key=lambda spot: (depth[spot], place(spot))):
        above = [run for run in runs if layout.buried_by[spot] >> run[-1] & 1]
        if above:
            # Prefer the key of the leftmost card directly on this one, because the player has
            # probably just pressed that key.
            nearest = min(above, key=lambda run: (-depth[run[-1]], place(run[-1])))
            nearest.append(spot)
        else:
            runs.append([spot])
    keys = {spot: key for key, run in zip(CARD_KEYS, runs, strict=False) for spot in run}
    return "".join(keys[spot] for spot in range(layout.size))


# --- Positions


INDENT = " " * MARGIN

Faces = Mapping[int, Face]  # for each spot that holds a card


def faces_of(
    position: Position,
    style: Style,
    *,
    all_face_up: bool = False,
    remembered: Bitboard = 0,
    hint: Move | None = None,
) -> Faces:
    """Return the face of each tableau card.

    `remembered` holds the spots whose cards the player has already seen. They are shown even if
    they are face down.
    """
    playable = position.playable()
    known = remembered | position.variant.layout.wild

    def face(spot: int) -> Face:
        card = position.deal.tableau[spot]
        if card == TILE:
            return Face(tile_name(position, spot), "[]", {})
        mark = marks_at(position, spot)[:1]
        if spot == hint:
            frame, look = "><", BLUE
        elif spot in playable:
            frame, look = "**", GOLD
        elif all_face_up or position.is_open(spot):
            frame, look = "[]", {}
        elif position.is_face_up(spot):
            frame, look = "[]", DIM
        elif known >> spot & 1:
            frame, look = "()", DIM
        else:
            return Face("##", "[]", {}, mark)
        return Face(style.name(card), frame, ink(card) | look, mark)

    return {spot: face(spot) for spot in spots_in(position.tableau)}


def printed_cards(faces: Faces, style: Style) -> dict[int, str]:
    """Return each face as `show` and a piped `play` print it, in CARD_WIDTH columns.

    A mark replaces the right side of the frame. Other programs read this text, so it must not
    change.
    """
    return {
        spot: style.paint(f"{frame[0]}{name}{mark or frame[1]}"[:CARD_WIDTH], **look)
        for spot, (name, frame, look, mark) in faces.items()
    }


def draw_grid(grid: Grid, texts: Mapping[int, str], width: int = CARD_WIDTH) -> list[str]:
    """Return a line for each row of the grid, with each spot's text in its place.

    Every text must be `width` columns wide.
    """
    lines = []
    for row in grid:
        line = ""
        filled = 0  # the columns used so far; `len(line)` would count colour codes too
        for spot, column in row:
            if spot in texts:
                line += " " * (column - filled) + texts[spot]
                filled = column + width
        lines.append(line)
    return lines


def draw_tableau(position: Position, cards: Mapping[int, str]) -> list[str]:
    """Draw the tableau, or list its open cards if the layout is too large to draw."""
    if grid := grid_of(position.variant.layout):
        return draw_grid(grid, cards)
    return draw_list([cards[spot] for spot in position.open_spots()])


def draw_list(cards: list[str], width: int = CARD_WIDTH) -> list[str]:
    """Return open cards as a labelled list, wrapped to the screen. Each is `width` columns wide."""
    label = f"{INDENT}Open  "
    per_line = (WIDTH - len(label)) // (width + 1)
    return [
        (" " * len(label) if first else label) + " ".join(cards[first : first + per_line])
        for first in range(0, len(cards), per_line)
    ]


def stock_face(position: Position, hint: Move | None) -> Face:
    if hint == DRAW:
        return Face("##", "><", BLUE)
    return Face("##" if position.stock else "  ", "[]", {})


def beneath_waste(position: Position, style: Style) -> str:
    """Return a phrase such as " on 8D" while a rope is left, because a cut uncovers that card."""
    special = position.special
    return f" on {style.name(special.beneath[-1])}" if special.ropes and special.beneath else ""


def draw_piles(position: Position, style: Style, hint: Move | None = None) -> str:
    """Draw the stock and the waste on one line."""
    waste = f"Waste {style.face(position.waste)}{beneath_waste(position, style)}"
    if not position.variant.has_stock:
        return waste
    top = stock_face(position, hint)
    return f"Stock {style.paint(top.text, **top.look)} {len(position.stock):<2}{' ' * 6}{waste}"


def draw_next_cards(remembered: bytes, style: Style, width: int = WIDTH) -> list[str]:
    """Return a line of the stock cards that were seen before an undo, or no line if none were."""
    label = f"{INDENT}Next  "
    shown = remembered[: (width - len(label)) // CARD_WIDTH]
    return [label + "".join(style.face(card, "()", **DIM) for card in shown)] if shown else []


def draw_legend(
    position: Position, style: Style, *, all_face_up: bool = False, width: int = WIDTH
) -> list[str]:
    """Return the rules of the special cards, wrapped to the width of the screen."""
    wrap = textwrap.TextWrapper(width - 1, INDENT, INDENT * 2).wrap
    rules = legend(position, style.name, all_face_up=all_face_up)
    return [line for rule in rules for line in wrap(rule)]
