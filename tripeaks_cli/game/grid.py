"""Fit a layout's coordinates to the rows and columns of a text screen.

The same grid is used to draw a board as text and to read such a drawing back.
"""

import math
from functools import lru_cache
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from tripeaks_cli.game.layout import Layout

WIDTH = 79  # A line that fills column 80 would wrap on some terminals.
MARGIN = 2
CARD_WIDTH = 4  # the width of [7H]
_GAP = 2  # the columns between two neighbouring cards, where there is room
_MAX_ROWS = 20


class Cell(NamedTuple):
    spot: int
    column: int


Grid = tuple[tuple[Cell, ...], ...]  # rows from top to bottom, and cells from left to right


@lru_cache(maxsize=64)
def grid_of(
    layout: Layout, card_width: int = CARD_WIDTH, width: int = WIDTH, margin: int = MARGIN
) -> Grid | None:
    """Return a cell for each spot, such that no two cards overlap on the screen.

    The cards start at column `margin`, and end within `width` columns. Return None if the layout is
    too wide or too tall for that.
    """
    rows = [row for band in _horizontal_bands(layout) for row in _rows_of_band(layout, band)]
    room = width - margin - card_width
    if len(rows) > _MAX_ROWS or (max(map(len, rows)) - 1) * card_width > room:
        return None
    xs = [[layout.spots[spot].x for spot in row] for row in rows]
    left = min(map(min, xs))
    scale = _columns_per_unit(xs, card_width, room)
    grid = []
    for row, row_xs in zip(rows, xs, strict=True):
        # Round before truncating, so that 5.999999 becomes column 6.
        wanted = [int(round((x - left) * scale, 3)) for x in row_xs]
        placed = zip(row, _spread(wanted, card_width, room), strict=True)
        grid.append(tuple(Cell(spot, margin + column) for spot, column in placed))
    return tuple(grid)


def neighbour_distance(layout: Layout) -> float:
    """Return the median distance from a card to its nearest neighbour.

    A layout's x and y may be in any unit, so this distance serves as the scale.
    """
    points = {(spot.x, spot.y) for spot in layout.spots}
    if len(points) == 1:
        return 1
    return median_low(min(math.dist(p, q) for q in points if q != p) for p in points)


def row_distance(layout: Layout) -> float:
    """Return the median vertical distance between a card and a card that covers it."""
    spots = layout.spots
    steps = [abs(spots[other].y - spot.y) for spot in spots for other in spot.covered_by]
    return median_low([step for step in steps if step] or [neighbour_distance(layout)])


def _horizontal_bands(layout: Layout) -> list[list[int]]:
    """Group the spots into bands, each of which has about the same y.

    The y need not be equal, because cards that are spread in a fan are not exactly level.
    """
    tolerance = min(row_distance(layout), neighbour_distance(layout)) / 3
    return _groups({index: spot.y for index, spot in enumerate(layout.spots)}, tolerance)


def _rows_of_band(layout: Layout, band: list[int]) -> list[list[int]]:
    """Split a band into screen rows.

    Cards that are stacked in one place get a row each, with the most deeply covered at the top.
    """
    stacks = _groups({spot: layout.spots[spot].x for spot in band}, neighbour_distance(layout) / 8)
    for stack in stacks:
        stack.sort(key=lambda spot: (layout.buried_by[spot].bit_count(), -spot))
    depths = reversed(range(max(map(len, stacks))))
    return [[stack[depth] for stack in stacks if depth < len(stack)] for depth in depths]


def _groups(values: dict[int, float], tolerance: float) -> list[list[int]]:
    """Sort the keys by value, and split them into groups.

    A new group starts at each value that is more than `tolerance` above the first value of the
    current group.
    """
    groups: list[list[int]] = []
    for key in sorted(values, key=values.__getitem__):
        if not groups or values[key] - values[groups[-1][0]] > tolerance:
            groups.append([])
        groups[-1].append(key)
    return groups


def _columns_per_unit(xs: list[list[float]], card_width: int, room: int) -> float:
    """Return the number of screen columns for one unit of x.

    A pitch is the number of columns from the start of one card to the start of the next. The scale
    leaves _GAP columns between the two closest cards of any row. If the layout is then wider than
    `room` columns, smaller pitches are tried, down to `card_width`. If none of them fits, the
    layout is scaled to be exactly `room` columns wide.
    """
    span = max(map(max, xs)) - min(map(min, xs))
    gap = min((b - a for row in xs for a, b in pairwise(row)), default=span)
    if span < 1e-9:
        return 0
    for pitch in range(card_width + _GAP, card_width - 1, -1):
        scale = pitch / max(gap, span / room)
        if span * scale <= room:
            return scale
    return room / span


def _spread(columns: list[int], pitch: int, room: int) -> list[int]:
    """Adjust a row's columns so that they are at least `pitch` apart and none exceeds `room`."""
    spread = []
    first_free = 0
    for index, column in enumerate(columns):
        last_that_fits = room - pitch * (len(columns) - 1 - index)
        spread.append(min(max(column, first_free), last_that_fits))
        first_free = spread[-1] + pitch
    return spread
