"""Rotated rectangles, for finding which cards overlap and where a card's label fits.

The y axis points down.
"""

import math
from typing import NamedTuple

# An overlap below this fraction of a card's width counts as touching, because level editors save
# their coordinates in single precision.
_OVERLAP_TOLERANCE = 1e-5


class Rectangle(NamedTuple):
    """A rectangle that is centred on (x, y) and rotated about that point."""

    x: float
    y: float
    width: float
    height: float
    degrees: float = 0  # clockwise

    def overlaps(self, other: "Rectangle") -> bool:
        """Return whether two rectangles overlap. Rectangles that only touch do not.

        This is the separating axis test: two rectangles are apart if, and only if, their
        projections are apart along the direction of one of their edges.
        """
        tolerance = _OVERLAP_TOLERANCE * self.width
        for degrees in (self.degrees, self.degrees + 90, other.degrees, other.degrees + 90):
            across, down = _direction(degrees)
            distance = abs((other.x - self.x) * across + (other.y - self.y) * down)
            if distance >= self.reach(degrees) + other.reach(degrees) - tolerance:
                return False
        return True

    def reach(self, degrees: float) -> float:
        """Return how far the rectangle extends from its centre in the given direction."""
        across, down = _direction(degrees - self.degrees)
        return (self.width * abs(across) + self.height * abs(down)) / 2

    def point(self, right: float, below: float) -> tuple[float, float]:
        """Return the point at an offset from the centre, along the rectangle's rotated axes."""
        across, down = _direction(self.degrees)
        return self.x + right * across - below * down, self.y + right * down + below * across


def _direction(degrees: float) -> tuple[float, float]:
    return math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
