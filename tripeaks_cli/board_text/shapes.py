"""The shapes in which a layout can be typed: its rows either way up, or its piles.

A shape says which spots are on each line of text. For example, with six spots in two rows:

layout      rows    upside down    piles
0 1 2       0 1 2   3 4 5          0 3
3 4 5       3 4 5   0 1 2          1 4
                                   2 5
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, chain, groupby, zip_longest
from typing import NamedTuple

from tripeaks_cli.board_text.lex import GAP, Token, Tokens
from tripeaks_cli.game.layout import Layout, spots_in

Lengths = tuple[int, ...]  # the number of cards on each line
# Lines of more cards than this may have been folded at a fixed number of characters, so their
# lengths may differ by one card.
_NARROW_FOLD = 10
_MOST_LENGTHS_SHOWN = 20


class Shape(NamedTuple):
    lines: tuple[tuple[int, ...], ...]  # the spots on each line
    is_piles: bool = False  # If true, each line is a pile, with its open card last.
    is_upside_down: bool = False

    @property
    def name(self) -> str:
        return "piles" if self.is_piles else "rows"

    @property
    def lengths(self) -> Lengths:
        return tuple(map(len, self.lines))

    @property
    def in_spot_order(self) -> bool:
        """Return whether reading the lines in turn gives the spots in numerical order."""
        spots = list(chain(*self.lines))
        return spots == sorted(spots)

    def upside_down(self) -> "Shape":
        """Return this shape of rows with the bottom row first."""
        return Shape(self.lines[::-1], is_upside_down=True)

    def arranged(self, lines: Sequence[Tokens]) -> Tokens:
        """Return the cards of `lines` in spot order, with gaps for any short or missing line."""
        cards = {
            spot: card
            for spots, line in zip_longest(self.lines, lines, fillvalue=())
            for spot, card in zip(spots, line, strict=False)
        }
        gap = Token(name=GAP, line_number=0, word=GAP)
        return [cards.get(spot, gap) for spot in range(sum(self.lengths))]

    def cut(self, cards: Tokens) -> list[Tokens]:
        """Cut a flat list of cards into the lines of this shape."""
        ends = list(accumulate(self.lengths))
        return [cards[start:end] for start, end in zip([0, *ends], ends, strict=False)]


@lru_cache(maxsize=32)
def rows_of(layout: Layout) -> Shape:
    """Return the rows of a layout from the top, each with its spots from the left."""
    spots = layout.spots
    drawn = sorted(range(layout.size), key=lambda spot: (spots[spot].y, spots[spot].x))
    return Shape(tuple(tuple(row) for _, row in groupby(drawn, lambda spot: spots[spot].y)))


@lru_cache(maxsize=32)
def piles_of(layout: Layout) -> Shape | None:
    """Return the piles of a layout from the left, each with its open card last.

    Return None unless the layout consists of several piles that share no card, and the cards of
    each pile can be taken in only one order. Single cards side by side do not count as piles.
    """
    piles = [
        tuple(sorted(spots_in(pile), key=lambda spot: layout.buries[spot].bit_count()))
        for pile in layout.piles
    ]
    have_one_order = all(
        layout.buries[spot].bit_count() == depth
        for pile in piles
        for depth, spot in enumerate(pile)
    )
    share_no_card = sum(map(len, piles)) == layout.size
    if not (have_one_order and share_no_card and 1 < len(piles) < layout.size):
        return None
    piles.sort(key=lambda pile: (layout.spots[pile[0]].x, layout.spots[pile[0]].y))
    return Shape(tuple(piles), is_piles=True)


@lru_cache(maxsize=32)
def shapes_of(layout: Layout) -> list[Shape]:
    """Return the shapes in which a layout can be recognised, with the likeliest first.

    The upside-down shape is included only if its line lengths differ from the upright shape's.
    """
    rows, piles = rows_of(layout), piles_of(layout)
    shapes = []
    if len(rows.lines) > 1:
        shapes.append(rows)
    if rows.lengths != rows.upside_down().lengths:
        shapes.append(rows.upside_down())
    if piles:
        shapes.append(piles)
    return shapes


def is_folded(lengths: Lengths) -> bool:
    """Return whether these lines could be one long line that was wrapped at a fixed width."""
    *full, last = lengths
    if not full:
        return True
    tolerance = 1 if min(full) > _NARROW_FOLD else 0
    return last <= max(full) <= min(full) + tolerance


def follows_rows(lengths: Lengths, layout: Layout) -> bool:
    """Return whether these lines begin with the layout's rows, from the top.

    Several rows may share a line, or a row may be broken over several lines, but one tableau may
    not have both.
    """
    ends = set(accumulate(lengths))
    row_ends = set(accumulate(rows_of(layout).lengths))
    ends_in_tableau = {end for end in ends if end <= layout.size}
    are_joined_rows = ends_in_tableau <= row_ends
    are_broken_rows = ends >= row_ends
    return layout.size in ends and (are_joined_rows or are_broken_rows)


def is_near_miss(lengths: Lengths, shape: Shape) -> bool:
    """Return whether these lines nearly begin with `shape`, but not exactly.

    "Nearly" means that cards have slipped to a neighbouring line, or that lines of the shape have
    been broken or joined.
    """
    ends = list(accumulate(lengths))
    shape_ends = list(accumulate(shape.lengths))
    first_lengths = lengths[: len(shape_ends)]
    if max(first_lengths) == 1:  # One card per line is a plain list, and not a broken shape.
        return False
    slipped = len(ends) >= len(shape_ends) and all(
        abs(end - shape_end) <= 1 for end, shape_end in zip(ends, shape_ends, strict=False)
    )
    broken = set(shape_ends) <= set(ends)
    within = [end for end in ends if end <= shape_ends[-1]]
    joined = len(within) > 2 and shape_ends[-1] in within and set(within) <= set(shape_ends)
    return first_lengths != shape.lengths and (slipped or broken or joined)


def spell_lengths(lengths: Sequence[int]) -> str:
    """Return the lengths of lines for a message, such as `3, 6, 9, 10`."""
    text = ", ".join(map(str, lengths[:_MOST_LENGTHS_SHOWN]))
    return f"{text}, ..." if len(lengths) > _MOST_LENGTHS_SHOWN else text
