"""Where a layout's cards are drawn, in a picture or a page. Lengths are in card widths."""

from typing import NamedTuple

from tripeaks_cli.game.geometry import Rectangle
from tripeaks_cli.game.grid import neighbour_distance, row_distance
from tripeaks_cli.game.layout import Layout, bitboard

STRIP = 0.5  # the height of the strip of a card that must show for its name to be readable
_HEIGHT = 1.4  # the height of a card, unless the layout gives a card size
PITCH = 1.08  # the distance between the centres of two cards that lie side by side
_TINY = 1e-9


class _Point(NamedTuple):
    x: float
    y: float


def bottom_up(layout: Layout) -> list[int]:
    """Return the spots in order of `z`, except that a spot always follows those that it covers.

    `z` is the optional key of a spot that gives its height in the stack of cards.
    """
    waiting = sorted(range(layout.size), key=lambda spot: layout.spots[spot].number("z", spot))
    order = []
    while waiting:
        order.append(next(spot for spot in waiting if not layout.covers[spot] & bitboard(waiting)))
        waiting.remove(order[-1])
    return order


def card_rectangles(layout: Layout) -> list[Rectangle]:
    """Return the rectangle of each spot's card, to scale if the layout gives a card size."""
    if layout.card_size:
        unit = layout.card_size[0]
        centres = [_Point(spot.x / unit, spot.y / unit) for spot in layout.spots]
        height = layout.card_size[1] / unit
    else:
        centres = _guessed_centres(layout)
        height = _HEIGHT
    turns = (spot.number("rotation") % 360 for spot in layout.spots)
    return [Rectangle(x, y, 1, height, turn) for (x, y), turn in zip(centres, turns, strict=True)]


def _guessed_centres(layout: Layout) -> list[_Point]:
    """Return the centre of each spot's card, for a layout that gives no card size.

    The coordinates are scaled so that neighbours lie side by side. A card that would be hidden is
    then moved up or down, away from the cards that cover it, until its name is visible.
    """
    across = PITCH / max(_side_by_side(layout), _TINY)
    # Stretch the y axis so that the rows are far enough apart to show the cards' names. Stretch it
    # at most three times as much as the x axis, because rows that close are meant to be a heap.
    down = min(max(across, STRIP / row_distance(layout)), 3 * across)
    centres: dict[int, _Point] = {}
    for index in layout.open_first:
        spot = layout.spots[index]
        x, y = spot.x * across, spot.y * down
        is_below = sum(spot.y - layout.spots[other].y for other in spot.covered_by) > 0
        for _ in range(4 * len(centres) + 4):  # enough to pass every card placed so far
            if not any(_hides(placed, _Point(x, y)) for placed in centres.values()):
                break
            y += STRIP / 2 if is_below else -STRIP / 2
        centres[index] = _Point(x, y)
    return [centres[index] for index in range(layout.size)]


def _hides(one: _Point, other: _Point) -> bool:
    """Return whether cards with these centres lie so close that one would hide the other's name."""
    return abs(one.x - other.x) < STRIP / 4 and abs(one.y - other.y) < 0.8 * STRIP


def _side_by_side(layout: Layout) -> float:
    """Estimate the distance between cards that lie side by side, in the layout's own unit.

    For each card, take the distance to the nearest other card. Ignore the cards that cover it or
    that it covers, directly or indirectly. The estimate is the lower quartile of those distances.
    """
    nearest = []
    for index, spot in enumerate(layout.spots):
        stacked = layout.buried_by[index] | layout.buries[index]
        others = (other for i, other in enumerate(layout.spots) if not stacked >> i & 1)
        gaps = (max(abs(other.x - spot.x), abs(other.y - spot.y) / _HEIGHT) for other in others)
        if real_gaps := [gap for gap in gaps if gap > _TINY]:
            nearest.append(min(real_gaps))
    return sorted(nearest)[len(nearest) // 4] if nearest else 2 * neighbour_distance(layout)
