"""A layout's free coordinates, fitted to the rows and columns of a text screen.

Pictures in text are drawn by this, and read back by it.
"""

import math
from functools import lru_cache
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from tripeaks_cli.game.layout import Layout

WIDTH = 79  # a line that fills the last column would wrap on some terminals
MARGIN = 2
CARD_WIDTH = 4  # [7H]
ROOMY_PITCH = 6  # from a card to its neighbour, where there is room
_MAX_ROWS = 20


class Cell(NamedTuple):
    spot: int
    column: int


Grid = tuple[tuple[Cell, ...], ...]  # rows from the top, each from the left


@lru_cache(maxsize=64)
def grid_of(layout: Layout, least_pitch: int = CARD_WIDTH) -> Grid | None:
    """A cell for each spot, none overlapping. None if the layout is too wide or tall for that."""
    rows = [row for band in _bands(layout) for row in _unstacked(layout, band)]
    room = WIDTH - MARGIN - CARD_WIDTH
    if len(rows) > _MAX_ROWS or (max(map(len, rows)) - 1) * least_pitch > room:
        return None
    xs = [[layout.spots[spot].x for spot in row] for row in rows]
    left, scale = min(map(min, xs)), _scale(xs, room)
    grid = []
    for row, row_xs in zip(rows, xs, strict=True):
        # Rounded first, so that 5.999999 columns are 6.
        columns = _spread([int(round((x - left) * scale, 3)) for x in row_xs], least_pitch, room)
        grid.append(tuple(Cell(s, MARGIN + c) for s, c in zip(row, columns, strict=True)))
    return tuple(grid)


def neighbour_distance(layout: Layout) -> float:
    """How far a card usually lies from the nearest other. It stands in for the unit of x and y."""
    points = {(spot.x, spot.y) for spot in layout.spots}
    if len(points) == 1:
        return 1
    return median_low(min(math.dist(p, q) for q in points if q != p) for p in points)


def row_distance(layout: Layout) -> float:
    """How far a card usually lies above or below those that cover it."""
    spots = layout.spots
    steps = [abs(spots[other].y - spot.y) for spot in spots for other in spot.covered_by]
    return median_low([step for step in steps if step] or [neighbour_distance(layout)])


def _bands(layout: Layout) -> list[list[int]]:
    """The spots in groups of about the same y, as the cards of a fan are not quite level."""
    tolerance = min(row_distance(layout), neighbour_distance(layout)) / 3
    return _groups({index: spot.y for index, spot in enumerate(layout.spots)}, tolerance)


def _unstacked(layout: Layout, band: list[int]) -> list[list[int]]:
    """A band as rows. Cards that lie in one place are spread upwards, the most buried furthest."""
    stacks = _groups({spot: layout.spots[spot].x for spot in band}, neighbour_distance(layout) / 8)
    for stack in stacks:
        stack.sort(key=lambda spot: (layout.buried_by[spot].bit_count(), -spot))
    depths = reversed(range(max(map(len, stacks))))
    return [[stack[depth] for stack in stacks if depth < len(stack)] for depth in depths]


def _groups(values: dict[int, float], tolerance: float) -> list[list[int]]:
    """The keys by rising value, with a new group wherever one is too far from its group's first."""
    groups: list[list[int]] = []
    for key in sorted(values, key=values.__getitem__):
        if not groups or values[key] - values[groups[-1][0]] > tolerance:
            groups.append([])
        groups[-1].append(key)
    return groups


def _scale(xs: list[list[float]], room: int) -> float:
    """Columns to a unit of x: the widest even spacing that fits, or else all the room there is."""
    span = max(map(max, xs)) - min(map(min, xs))
    gap = min((b - a for row in xs for a, b in pairwise(row)), default=span)
    if span < 1e-9:
        return 0
    even = (pitch / max(gap, span / room) for pitch in range(ROOMY_PITCH, CARD_WIDTH - 1, -1))
    return next((scale for scale in even if span * scale <= room), room / span)


def _spread(columns: list[int], pitch: int, room: int) -> list[int]:
    """Push neighbours apart to `pitch`, and back from the right edge."""
    spread, free = [], 0
    for index, column in enumerate(columns):
        last_that_fits = room - pitch * (len(columns) - 1 - index)
        spread.append(min(max(column, free), last_that_fits))
        free = spread[-1] + pitch
    return spread
