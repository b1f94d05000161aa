"""The shapes that a layout can be typed in: its rows either way up, or its piles.

layout      rows    upside down    piles
0 1 2       0 1 2   3 4 5          0 3
3 4 5       3 4 5   0 1 2          1 4
                                   2 5
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, chain, groupby, zip_longest
from typing import NamedTuple

from tripeaks_cli.game.layout import Layout, spots_in
from tripeaks_cli.typed.lex import GAP, Token, Tokens

Lengths = tuple[int, ...]  # the cards on each line
_NARROW_FOLD = 10  # cards; lines that are folded by characters are wider, and may differ by one


class Shape(NamedTuple):
    lines: tuple[tuple[int, ...], ...]  # the spots on each line
    is_piles: bool = False  # each line is then a pile, with its open card last
    is_upside_down: bool = False

    @property
    def name(self) -> str:
        return "piles" if self.is_piles else "rows"

    @property
    def lengths(self) -> Lengths:
        return tuple(map(len, self.lines))

    @property
    def in_spot_order(self) -> bool:
        spots = list(chain(*self.lines))
        return spots == sorted(spots)

    def upside_down(self) -> "Shape":
        """Of rows."""
        return Shape(self.lines[::-1], is_upside_down=True)

    def arranged(self, lines: Sequence[Tokens]) -> Tokens:
        """The cards in spot order. Those that a short or a missing line lacks are gone."""
        cards = {
            spot: card
            for spots, line in zip_longest(self.lines, lines, fillvalue=())
            for spot, card in zip(spots, line, strict=False)
        }
        return [cards.get(spot, Token(GAP, 0, GAP)) for spot in range(sum(self.lengths))]

    def cut(self, cards: Tokens) -> list[Tokens]:
        """One run of cards, as the lines of this shape."""
        ends = list(accumulate(self.lengths))
        return [cards[start:end] for start, end in zip([0, *ends], ends, strict=False)]


@lru_cache(maxsize=32)
def rows_of(layout: Layout) -> Shape:
    """From the top, each from the left."""
    spots = layout.spots
    drawn = sorted(range(layout.size), key=lambda spot: (spots[spot].y, spots[spot].x))
    return Shape(tuple(tuple(row) for _, row in groupby(drawn, lambda spot: spots[spot].y)))


@lru_cache(maxsize=32)
def piles_of(layout: Layout) -> Shape | None:
    """From the left, if the layout is piles that share no card, each with one way to come off."""
    piles = [
        tuple(sorted(spots_in(pile), key=lambda spot: layout.buries[spot].bit_count()))
        for pile in layout.piles
    ]
    are_simple = all(
        layout.buries[spot].bit_count() == depth
        for pile in piles
        for depth, spot in enumerate(pile)
    )
    if not (are_simple and sum(map(len, piles)) == layout.size and 1 < len(piles) < layout.size):
        return None
    piles.sort(key=lambda pile: (layout.spots[pile[0]].x, layout.spots[pile[0]].y))
    return Shape(tuple(piles), is_piles=True)


@lru_cache(maxsize=32)
def shapes_of(layout: Layout) -> list[Shape]:
    """The likeliest first. Rows come upside down too where the lengths of the lines show it."""
    rows, piles = rows_of(layout), piles_of(layout)
    shapes = [rows] if rows.lines[1:] else []
    shapes += [rows.upside_down()] if rows.lengths != rows.upside_down().lengths else []
    return [*shapes, piles] if piles else shapes


def is_folded(lengths: Lengths) -> bool:
    """Whether these lines could be one, broken every so many cards or characters."""
    *full, last = lengths
    return not full or last <= max(full) <= min(full) + (min(full) > _NARROW_FOLD)


def follows_rows(lengths: Lengths, layout: Layout) -> bool:
    """Whether these lines are the rows from the top, either joined or broken."""
    ends, row_ends = set(accumulate(lengths)), set(accumulate(rows_of(layout).lengths))
    in_tableau = {end for end in ends if end <= layout.size}
    return layout.size in ends and (in_tableau <= row_ends or ends >= row_ends)


def nearly(lengths: Lengths, shape: Shape) -> bool:
    """Whether a slipped card, a broken line or joined lines keep these from that shape."""
    ends, wanted = list(accumulate(lengths)), list(accumulate(shape.lengths))
    if max(lengths[: len(wanted)]) == 1:  # a card to a line
        return False
    slipped = len(ends) >= len(wanted) and all(
        abs(end - right) <= 1 for end, right in zip(ends, wanted, strict=False)
    )
    broken = set(wanted) <= set(ends)
    within = [end for end in ends if end <= wanted[-1]]
    joined = len(within) > 2 and wanted[-1] in within and set(within) <= set(wanted)
    return lengths[: len(wanted)] != shape.lengths and (slipped or broken or joined)


def counts(lengths: Sequence[int]) -> str:
    return ", ".join(map(str, lengths[:20])) + ", ..." * (len(lengths) > 20)
