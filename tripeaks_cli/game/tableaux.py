"""Count the tableaux that a layout can come to, without listing them."""

import math
from functools import cache

from tripeaks_cli.game.layout import Bitboard, Layout, spots_in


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
