"""Turned rectangles, with y growing downwards: which cards overlap, and where a name has room."""

import math
from typing import NamedTuple

_TOUCHING = 1e-5  # of a width: editors save their numbers in single precision


class Rectangle(NamedTuple):
    x: float  # of its centre
    y: float
    width: float
    height: float
    degrees: float = 0  # clockwise

    def overlaps(self, other: "Rectangle") -> bool:
        """Touching is not overlapping. If they are apart, that shows along an edge of one."""
        for degrees in (self.degrees, self.degrees + 90, other.degrees, other.degrees + 90):
            across, down = _direction(degrees)
            distance = abs((other.x - self.x) * across + (other.y - self.y) * down)
            if distance >= self.reach(degrees) + other.reach(degrees) - _TOUCHING * self.width:
                return False
        return True

    def reach(self, degrees: float) -> float:
        """How far it extends from its centre in that direction."""
        across, down = _direction(degrees - self.degrees)
        return (self.width * abs(across) + self.height * abs(down)) / 2

    def point(self, right: float, below: float) -> tuple[float, float]:
        """The point at this offset from its centre, which turns with it."""
        across, down = _direction(self.degrees)
        return self.x + right * across - below * down, self.y + right * down + below * across


def _direction(degrees: float) -> tuple[float, float]:
    return math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
