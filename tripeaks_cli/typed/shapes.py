"""The shapes that a layout can be typed in."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, chain, groupby
from typing import NamedTuple

from tripeaks_cli.game.layout import Layout
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.typed.games import IN_COLUMNS, is_one_of
from tripeaks_cli.typed.lex import Tokens

Lengths = tuple[int, ...]  # the cards on each line
_LONGEST_ROW = 10  # of TriPeaks and Golf


class Shape(NamedTuple):
    lines: tuple[tuple[int, ...], ...]  # the spots on each line

    @property
    def lengths(self) -> Lengths:
        return tuple(map(len, self.lines))

    @property
    def spots(self) -> list[int]:
        return list(chain(*self.lines))

    @property
    def in_spot_order(self) -> bool:
        return self.spots == sorted(self.spots)

    def arranged(self, cards: Tokens) -> Tokens:
        """Cards typed in this shape, in spot order."""
        by_spot = dict(zip(self.spots, cards, strict=True))
        return [by_spot[spot] for spot in sorted(by_spot)]


@lru_cache(maxsize=32)
def top_row_first(layout: Layout) -> Shape:
    spots = layout.spots
    drawn = sorted(range(layout.size), key=lambda spot: (spots[spot].y, spots[spot].x))
    return Shape(tuple(tuple(row) for _, row in groupby(drawn, lambda spot: spots[spot].y)))


def open_row_first(layout: Layout) -> Shape:
    return Shape(top_row_first(layout).lines[::-1])


@lru_cache(maxsize=32)
def columns(layout: Layout) -> Shape:
    """Of a game in IN_COLUMNS. Each ends with its open card."""
    return Shape(tuple(zip(*top_row_first(layout).lines, strict=True)))


def shapes_of(variant: Variant) -> list[Shape]:
    """Those that the lengths of the lines tell apart."""
    return _shapes_of(variant.layout, is_one_of(variant, IN_COLUMNS))


@lru_cache(maxsize=32)
def _shapes_of(layout: Layout, has_columns: bool) -> list[Shape]:
    rows, upside_down = top_row_first(layout), open_row_first(layout)
    if not rows.in_spot_order or len(rows.lines) == 1:
        return []
    shapes = [rows, upside_down] if rows.lengths != upside_down.lengths else [rows]
    return [*shapes, columns(layout)] if has_columns else shapes


def is_folded(lengths: Lengths) -> bool:
    """Whether these lines are one, broken every so many cards or characters."""
    *full, last = lengths
    return not full or last <= max(full) <= min(full) + (min(full) > _LONGEST_ROW)


def follows_rows(lengths: Lengths, layout: Layout) -> bool:
    """Whether these lines are the rows from the top, either joined or broken."""
    ends, row_ends = set(accumulate(lengths)), set(accumulate(top_row_first(layout).lengths))
    return ends <= row_ends or ends >= row_ends


def nearly(lengths: Lengths, shape: Lengths) -> bool:
    """Whether a slipped card or a broken line would make these lines of that shape."""
    ends, wanted = list(accumulate(lengths)), list(accumulate(shape))
    slipped = len(ends) >= len(shape) and all(
        abs(end - right) <= 1 for end, right in zip(ends, wanted, strict=False)
    )
    broken = set(wanted) <= set(ends) and max(lengths) > 1
    return lengths[: len(shape)] != shape and (slipped or broken)


def counts(lengths: Sequence[int]) -> str:
    return ", ".join(map(str, lengths[:20])) + ", ..." * (len(lengths) > 20)
