"""Layouts: where the spots lie, which spots cover which, and how many tableaux can occur."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import MAX_SPOTS

Bitboard = int  # a set of spots: bit i stands for spot i


def bitboard(spots: Iterable[int]) -> Bitboard:
    return sum(1 << spot for spot in set(spots))


def spots_in(cards: Bitboard) -> Iterator[int]:
    """Yield the spots of a bitboard in ascending order."""
    while cards:
        yield (cards & -cards).bit_length() - 1
        cards &= cards - 1


class Spot(NamedTuple):
    """The place of one tableau card. Its centre is (x, y), in any unit, and y grows downwards."""

    x: float
    y: float
    covered_by: tuple[int, ...] = ()  # the spots that must be cleared first
    face_up: bool = False  # whether the card is face up even while it is covered
    wild: bool = False
    extra: tuple[tuple[str, Any], ...] = ()  # custom keys from the game file, which are passed on

    def number(self, key: str, default: float = 0) -> float:
        """Return a custom key such as `rotation` or `z` as a finite number, or else `default`.

        The value may be text, because a level pack stores custom keys as text.
        """
        with suppress(TypeError, ValueError, OverflowError):
            value = float(dict(self.extra).get(key, default))
            if math.isfinite(value):
                return value
        return float(default)


def check_spot_count(count: int) -> None:
    if not 1 <= count <= MAX_SPOTS:
        raise TripeaksError(f"a layout has 1 to {MAX_SPOTS} spots, but this has {count}")


@dataclass(frozen=True, eq=False)
class Layout:
    """The spots of a game, in any order. The constructor checks that their covers are valid."""

    spots: tuple[Spot, ...]
    card_size: tuple[float, float] | None = None  # width and height, in the unit of x and y

    def __post_init__(self) -> None:
        check_spot_count(self.size)
        for index, spot in enumerate(self.spots):
            for other in spot.covered_by:
                if not 0 <= other < self.size:
                    raise TripeaksError(
                        f"spot {index}: covered_by has {other}, which is out of range: "
                        f"the spots are 0 to {self.size - 1}"
                    )
        self.open_first  # noqa: B018 (This raises an error if the covers form a cycle.)

    @cached_property
    def size(self) -> int:
        return len(self.spots)

    @cached_property
    def full(self) -> Bitboard:
        return (1 << self.size) - 1

    @cached_property
    def open_first(self) -> tuple[int, ...]:
        """Return the spots in an order in which they could be taken."""
        sorter = TopologicalSorter({i: spot.covered_by for i, spot in enumerate(self.spots)})
        try:
            return tuple(sorter.static_order())
        except CycleError as error:
            first, *others = reversed(error.args[1])
            cycle = ", which is covered by ".join(f"spot {spot}" for spot in others)
            raise TripeaksError(
                f"covered_by makes a cycle: spot {first} is covered by {cycle}"
            ) from None

    @cached_property
    def covered_by(self) -> tuple[Bitboard, ...]:
        """Return, for each spot, the spots that cover it directly."""
        return tuple(bitboard(spot.covered_by) for spot in self.spots)

    @cached_property
    def covers(self) -> tuple[Bitboard, ...]:
        """Return, for each spot, the spots that it covers directly."""
        return _inverse(self.covered_by)

    @cached_property
    def buried_by(self) -> tuple[Bitboard, ...]:
        """Return, for each spot, the spots that cover it directly or indirectly."""
        above = list(self.covered_by)
        for spot in self.open_first:
            for other in spots_in(self.covered_by[spot]):
                above[spot] |= above[other]
        return tuple(above)

    @cached_property
    def buries(self) -> tuple[Bitboard, ...]:
        """Return, for each spot, the spots that it covers directly or indirectly."""
        return _inverse(self.buried_by)

    @cached_property
    def face_up(self) -> Bitboard:
        """Return the spots whose cards are face up from the start."""
        return bitboard(i for i, s in enumerate(self.spots) if s.face_up or not s.covered_by)

    @cached_property
    def wild(self) -> Bitboard:
        return bitboard(index for index, spot in enumerate(self.spots) if spot.wild)

    @cached_property
    def peaks(self) -> Bitboard:
        """Return the spots that cover no other spot."""
        return bitboard(spot for spot, beneath in enumerate(self.covers) if not beneath)

    @cached_property
    def piles(self) -> tuple[Bitboard, ...]:
        """Return each peak together with the spots that bury it, such as one column of Golf.

        Two piles may share spots.
        """
        return tuple(1 << peak | self.buried_by[peak] for peak in spots_in(self.peaks))

    def open_in(self, tableau: Bitboard) -> list[int]:
        """Return the spots of `tableau` that are open."""
        return list(_open_in(self, tableau))

    def describe(self, spot: int) -> str:
        """Describe a spot as in "row 2, card 3", counting from the top and from the left."""
        here = self.spots[spot]
        row = len({other.y for other in self.spots if other.y <= here.y})
        in_row = [(other.x, i) for i, other in enumerate(self.spots) if other.y == here.y]
        return f"row {row}, card {sorted(in_row).index((here.x, spot)) + 1}"


@lru_cache(maxsize=4096)  # One move asks about the same tableau several times.
def _open_in(layout: Layout, tableau: Bitboard) -> list[int]:
    spots = enumerate(layout.covered_by)
    return [spot for spot, covers in spots if not tableau & covers and tableau >> spot & 1]


def _inverse(relation: tuple[Bitboard, ...]) -> tuple[Bitboard, ...]:
    """Invert a relation between spots: `result[a]` contains b if `relation[b]` contains a."""
    return tuple(
        bitboard(other for other, related in enumerate(relation) if related >> spot & 1)
        for spot in range(len(relation))
    )


def count_tableaux(layout: Layout, cap: float = math.inf) -> int:
    """Count the tableaux that can occur in play, including the full and the empty one.

    If there are more than `cap`, this may stop early and return any number above `cap`.

    Two spots are related if one buries the other. Groups of spots with no relation between them are
    independent, so their counts are multiplied. A connected group is counted in two cases: one
    pivot spot is either present or gone.
    """
    related = [above | below for above, below in zip(layout.buried_by, layout.buries, strict=True)]

    def first_component(spots: Bitboard) -> Bitboard:
        """Return the connected group within `spots` that holds the lowest-numbered spot."""
        group = 0
        grown = spots & -spots
        while new := grown & ~group:
            group = grown
            for spot in spots_in(new):
                grown |= related[spot] & spots
        return group

    @cache
    def count(spots: Bitboard) -> int:
        """Count the combinations in which these spots can be present or gone."""
        if not spots:
            return 1
        group = first_component(spots)
        if group != spots:
            return count(group) * count(spots ^ group)
        pivot = max(spots_in(group), key=lambda spot: (related[spot] & group).bit_count())
        others = group ^ (1 << pivot)
        # If the pivot is present, so is every card beneath it.
        with_pivot = count(others & ~layout.buries[pivot])
        if with_pivot > cap:
            return with_pivot
        # If the pivot is gone, so is every card above it.
        return with_pivot + count(others & ~layout.buried_by[pivot])

    return count(layout.full)
