"""Where the tableau cards lie, which cover which, and how many tableaux play can leave."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import MAX_SPOTS

Bitboard = int  # a set of spots: bit i stands for spot i


def bitboard(spots: Iterable[int]) -> Bitboard:
    return sum(1 << spot for spot in set(spots))


def spots_in(cards: Bitboard) -> Iterator[int]:
    while cards:
        yield (cards & -cards).bit_length() - 1
        cards &= cards - 1


class Spot(NamedTuple):
    x: float  # of its centre, in any unit
    y: float  # grows downwards
    covered_by: tuple[int, ...] = ()  # the spots that must go first
    face_up: bool = False  # even while covered
    wild: bool = False
    extra: tuple[tuple[str, Any], ...] = ()  # a game maker's own keys, which we pass on

    def number(self, key: str, default: float = 0) -> float:
        """Its `rotation` or `z`, which are among those keys. A level pack keeps them as text."""
        with suppress(TypeError, ValueError, OverflowError):
            if math.isfinite(value := float(dict(self.extra).get(key, default))):
                return value
        return float(default)


def check_spot_count(count: int) -> None:
    if not 1 <= count <= MAX_SPOTS:
        raise TripeaksError(f"a layout has 1 to {MAX_SPOTS} spots, but this has {count}")


@dataclass(frozen=True, eq=False)
class Layout:
    """Checked geometry. The spots may come in any order."""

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
        self.open_first  # noqa: B018 (finds any cycle)

    @cached_property
    def size(self) -> int:
        return len(self.spots)

    @cached_property
    def full(self) -> Bitboard:
        return (1 << self.size) - 1

    @cached_property
    def open_first(self) -> tuple[int, ...]:
        """The spots in an order in which they could be taken."""
        sorter = TopologicalSorter({i: spot.covered_by for i, spot in enumerate(self.spots)})
        try:
            return tuple(sorter.static_order())
        except CycleError as error:
            first, *others = reversed(error.args[1])
            ring = ", which is covered by ".join(f"spot {spot}" for spot in others)
            raise TripeaksError(
                f"covered_by makes a cycle: spot {first} is covered by {ring}"
            ) from None

    @cached_property
    def covered_by(self) -> tuple[Bitboard, ...]:
        """For each spot, those that lie on it."""
        return tuple(bitboard(spot.covered_by) for spot in self.spots)

    @cached_property
    def covers(self) -> tuple[Bitboard, ...]:
        """For each spot, those that it lies on."""
        return _reversed(self.covered_by)

    @cached_property
    def buried_by(self) -> tuple[Bitboard, ...]:
        """For each spot, all that must go before it."""
        above = list(self.covered_by)
        for spot in self.open_first:
            for other in spots_in(self.covered_by[spot]):
                above[spot] |= above[other]
        return tuple(above)

    @cached_property
    def buries(self) -> tuple[Bitboard, ...]:
        """For each spot, all that cannot go before it."""
        return _reversed(self.buried_by)

    @cached_property
    def face_up(self) -> Bitboard:
        """The spots that show their face from the start."""
        return bitboard(i for i, s in enumerate(self.spots) if s.face_up or not s.covered_by)

    @cached_property
    def wild(self) -> Bitboard:
        return bitboard(index for index, spot in enumerate(self.spots) if spot.wild)

    @cached_property
    def peaks(self) -> Bitboard:
        """The spots that lie on no other."""
        return bitboard(spot for spot, beneath in enumerate(self.covers) if not beneath)

    @cached_property
    def piles(self) -> tuple[Bitboard, ...]:
        """Each peak or column, whole. They may share cards."""
        return tuple(1 << peak | self.buried_by[peak] for peak in spots_in(self.peaks))

    def open_in(self, tableau: Bitboard) -> list[int]:
        return [spot for spot in spots_in(tableau) if not tableau & self.covered_by[spot]]

    def describe(self, spot: int) -> str:
        """Where a person finds a spot, counting from the top row and from the left."""
        here = self.spots[spot]
        row = len({other.y for other in self.spots if other.y <= here.y})
        in_row = [(other.x, i) for i, other in enumerate(self.spots) if other.y == here.y]
        return f"row {row}, card {sorted(in_row).index((here.x, spot)) + 1}"


def _reversed(relation: tuple[Bitboard, ...]) -> tuple[Bitboard, ...]:
    return tuple(
        bitboard(other for other, related in enumerate(relation) if related >> spot & 1)
        for spot in range(len(relation))
    )


def count_tableaux(layout: Layout, cap: float = math.inf) -> int:
    """The full and the empty one included. Past `cap` it stops, and gives some larger number."""
    tied = [above | below for above, below in zip(layout.buried_by, layout.buries, strict=True)]

    def group_of_first(spots: Bitboard) -> Bitboard:
        group, grown = 0, spots & -spots
        while new := grown & ~group:
            group = grown
            for spot in spots_in(new):
                grown |= tied[spot] & spots
        return group

    @cache
    def ways(undecided: Bitboard) -> int:
        """In how many ways these spots can be there or gone."""
        if not undecided:
            return 1
        group = group_of_first(undecided)
        if group != undecided:
            return ways(group) * ways(undecided ^ group)
        pivot = max(spots_in(group), key=lambda spot: (tied[spot] & group).bit_count())
        others = group ^ 1 << pivot
        # If it is there, so is all beneath it. If it is gone, so is all above it.
        there = ways(others & ~layout.buries[pivot])
        return there if there > cap else there + ways(others & ~layout.buried_by[pivot])

    return ways(layout.full)
