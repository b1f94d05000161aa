"""A position as lines of text."""

from collections.abc import Mapping
from enum import Enum, auto

from tripeaks_cli.game.cards import DRAW, Move
from tripeaks_cli.game.layout import Bitboard, spots_in
from tripeaks_cli.game.position import Position
from tripeaks_cli.play.grid import CARD_WIDTH, MARGIN, ROOMY_PITCH, WIDTH, Grid, grid_of
from tripeaks_cli.play.keys import keys_of
from tripeaks_cli.play.style import BLUE, DIM, GOLD, Style

INDENT = " " * MARGIN
_MOST_NEXT_CARDS = 17

Faces = Mapping[int, str]  # for each spot that holds a card, CARD_WIDTH columns of text


class KeyPlace(Enum):
    """Where an open card's key is shown."""

    BELOW = auto()
    BESIDE = auto()
    LISTED = auto()  # with no picture, in a list of the open cards


def faces_of(
    position: Position,
    style: Style,
    *,
    all_face_up: bool = False,
    remembered: Bitboard = 0,
    hint: Move | None = None,
) -> Faces:
    playable = position.playable()
    known = remembered | position.variant.layout.wild

    def face(spot: int) -> str:
        card = position.deal.tableau[spot]
        if spot == hint:
            return style.face(card, "><", **BLUE)
        if spot in playable:
            return style.face(card, "**", **GOLD)
        if all_face_up or position.is_face_up(spot):
            return style.face(card)
        return style.face(card, "()", **DIM) if known >> spot & 1 else "[##]"

    return {spot: face(spot) for spot in spots_in(position.tableau)}


def draw_grid(grid: Grid, texts: Mapping[int, str], width: int = CARD_WIDTH) -> list[str]:
    """A line for each row. Each text fills `width` columns, and ends where its card does."""
    lines = []
    for row in grid:
        line, filled = "", 0
        for spot, column in row:
            if spot in texts:
                line += " " * (column + CARD_WIDTH - width - filled) + texts[spot]
                filled = column + CARD_WIDTH
        lines.append(line)
    return lines


def draw_tableau(position: Position, faces: Faces) -> list[str]:
    """The picture, or the open cards if the layout has none."""
    if grid := grid_of(position.variant.layout):
        return draw_grid(grid, faces)
    return _listed([faces[spot] for spot in position.open_spots()], CARD_WIDTH + 1)


def draw_with_keys(position: Position, faces: Faces, place: KeyPlace) -> list[str]:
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
    label = f"{INDENT}Open  "
    to_a_line = (WIDTH - len(label)) // pitch
    return [
        (" " * len(label) if first else label) + gap.join(cards[first : first + to_a_line])
        for first in range(0, len(cards), to_a_line)
    ]


def draw_piles(
    position: Position, style: Style, *, remembered: bytes = b"", hint: Move | None = None
) -> list[str]:
    """The stock on the left and the waste on the right, and below them any stock already seen."""
    stock = position.stock
    known = "".join(style.face(card, "()", **DIM) for card in remembered[:_MOST_NEXT_CARDS])
    top = style.paint(">##<", **BLUE) if hint == DRAW else "[##]" if stock else "[  ]"
    left, right = f"Stock {top} {len(stock):<2}", f"Waste {style.face(position.waste)}"
    line = f"{INDENT}{left}{' ' * 6}{right}"
    return [line, f"{INDENT}Next  {known}"] if known else [line]
