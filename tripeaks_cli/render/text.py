"""Draw cards, layouts and positions as lines of text."""

import os
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from typing import Any, TextIO

import click

from tripeaks_cli.game.cards import CARD_NAMES, DRAW, NO_CARD, SUITS, TILE, Card, Move
from tripeaks_cli.game.grid import CARD_WIDTH, MARGIN, ROOMY_PITCH, WIDTH, Grid, grid_of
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
        if CARD_NAMES[card][1] in "DH":
            look = {"fg": "red"} | look
        return self.paint(frame[0] + self.name(card) + frame[1], **look)


# --- The key that takes the card at each spot


# There are enough keys for 64 spots. The letters of commands are left out, in upper and lower case.
CARD_KEYS = "1234567890aefijkmpstvwxyzloAEFJKLMPSTVWXYZ-=,./;!@$%&+:?_|{}IO'\\"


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
_MAX_NEXT_CARDS = 17  # the remembered stock cards that fit on one line

Faces = Mapping[int, str]  # for each spot that holds a card, CARD_WIDTH columns of text


class KeyPlace(Enum):
    """Where an open card's key is shown."""

    BELOW = auto()
    BESIDE = auto()
    LISTED = auto()  # in a list of the open cards, which replaces the drawing of the tableau


def faces_of(
    position: Position,
    style: Style,
    *,
    all_face_up: bool = False,
    remembered: Bitboard = 0,
    hint: Move | None = None,
) -> Faces:
    """Return the text of each tableau card.

    `remembered` holds the spots whose cards the player has already seen. They are shown even if
    they are face down.
    """
    playable = position.playable()
    known = remembered | position.variant.layout.wild

    def face(spot: int) -> str:
        card = position.deal.tableau[spot]
        if card == TILE:
            return f"[{tile_name(position, spot)}]"[:CARD_WIDTH]
        mark = marks_at(position, spot)[:1]  # a mark replaces the right side of the frame
        if spot == hint:
            return style.face(card, (">", mark or "<"), **BLUE)
        if spot in playable:
            return style.face(card, ("*", mark or "*"), **GOLD)
        if all_face_up or position.is_open(spot):
            return style.face(card, ("[", mark or "]"))
        if position.is_face_up(spot):
            return style.face(card, ("[", mark or "]"), **DIM)
        if known >> spot & 1:
            return style.face(card, ("(", mark or ")"), **DIM)
        return f"[##{mark or ']'}"

    return {spot: face(spot) for spot in spots_in(position.tableau)}


def draw_grid(grid: Grid, texts: Mapping[int, str], width: int = CARD_WIDTH) -> list[str]:
    """Return a line for each row of the grid, with each spot's text in its place.

    Every text must be `width` columns wide. It is aligned with the right edge of its card.
    """
    lines = []
    for row in grid:
        line = ""
        filled = 0  # the columns used so far; `len(line)` would count colour codes too
        for spot, column in row:
            if spot in texts:
                line += " " * (column + CARD_WIDTH - width - filled) + texts[spot]
                filled = column + CARD_WIDTH
        lines.append(line)
    return lines


def draw_tableau(position: Position, faces: Faces) -> list[str]:
    """Draw the tableau, or list its open cards if the layout is too large to draw."""
    if grid := grid_of(position.variant.layout):
        return draw_grid(grid, faces)
    return _listed([faces[spot] for spot in position.open_spots()], CARD_WIDTH + 1)


def draw_with_keys(position: Position, faces: Faces, place: KeyPlace) -> list[str]:
    """Draw the tableau with the key of each open card."""
    layout = position.variant.layout
    keys = {spot: keys_of(layout)[spot] for spot in position.open_spots()}
    if place is KeyPlace.BELOW and (grid := grid_of(layout)):
        labels = draw_grid(grid, {spot: f" {key}  " for spot, key in keys.items()})
        rows = zip(draw_grid(grid, faces), labels, strict=True)
        return [line.rstrip() for row in rows for line in row]
    keyed = {spot: keys.get(spot, " ") + face for spot, face in faces.items()}
    if place is KeyPlace.BESIDE and (grid := grid_of(layout, ROOMY_PITCH)):
        return draw_grid(grid, keyed, CARD_WIDTH + 1)
    return _listed([keyed[spot] for spot in keys], CARD_WIDTH + 3, gap="  ")


def _listed(cards: list[str], pitch: int, gap: str = " ") -> list[str]:
    """Return the cards as a labelled list, wrapped to the screen. Each takes `pitch` columns."""
    label = f"{INDENT}Open  "
    per_line = (WIDTH - len(label)) // pitch
    return [
        (" " * len(label) if first else label) + gap.join(cards[first : first + per_line])
        for first in range(0, len(cards), per_line)
    ]


def draw_piles(
    position: Position, style: Style, *, remembered: bytes = b"", hint: Move | None = None
) -> list[str]:
    """Draw the stock and the waste on one line, and any `remembered` stock cards on a second."""
    stock = position.stock
    known = "".join(style.face(card, "()", **DIM) for card in remembered[:_MAX_NEXT_CARDS])
    if hint == DRAW:
        top = style.paint(">##<", **BLUE)
    elif stock:
        top = "[##]"
    else:
        top = "[  ]"
    left = f"Stock {top} {len(stock):<2}"
    right = f"Waste {style.face(position.waste)}"
    if position.special.ropes and position.special.beneath:
        right += f" on {style.name(position.special.beneath[-1])}"
    line = INDENT + (f"{left}{' ' * 6}{right}" if position.variant.has_stock else right)
    return [line, f"{INDENT}Next  {known}"] if known else [line]


def draw_legend(position: Position, style: Style, *, all_face_up: bool = False) -> list[str]:
    """Return the rules of the special cards, wrapped to the width of the screen."""
    wrap = textwrap.TextWrapper(WIDTH - 1, INDENT, INDENT * 2).wrap
    rules = legend(position, style.name, all_face_up=all_face_up)
    return [line for rule in rules for line in wrap(rule)]
