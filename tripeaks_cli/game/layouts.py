"""Where the tableau cards lie and which cover which. A layout is only data."""

from dataclasses import dataclass
from functools import cached_property

from tripeaks_cli.game.cards import DECK_SIZE

Bitboard = int  # bit i is set while the card at tableau position i is still there


@dataclass(frozen=True)
class Layout:
    title: str
    # For each position, (row, x): row 0 is the most buried, and x counts half card widths.
    spots: tuple[tuple[int, int], ...]
    # For each position, the positions that cover it. They all come later in the deal line.
    covered_by: tuple[Bitboard, ...]
    # The positions that show their face even while covered.
    face_up: Bitboard
    # The peaks or columns, which may share cards.
    piles: tuple[Bitboard, ...]

    @cached_property
    def size(self) -> int:
        return len(self.spots)

    @cached_property
    def full(self) -> Bitboard:
        return (1 << self.size) - 1

    @cached_property
    def stock_size(self) -> int:
        return DECK_SIZE - self.size - 1

    @cached_property
    def covers(self) -> tuple[Bitboard, ...]:
        """For each position, the positions that it lies on."""
        return tuple(
            sum(1 << below for below, above in enumerate(self.covered_by) if above >> position & 1)
            for position in range(self.size)
        )

    def describe(self, position: int) -> str:
        """Where a person finds a position, counting from the top row and from the left."""
        row = self.spots[position][0]
        place = sum(other_row == row for other_row, _ in self.spots[: position + 1])
        return f"row {row + 1}, card {place}"


def _stacked(title: str, rows: list[list[int]], *, open_handed: bool) -> Layout:
    """A layout in which a card is covered by those that overlap it in the next row."""
    spots = tuple((row, x) for row, xs in enumerate(rows) for x in xs)
    covered_by = tuple(
        sum(1 << i for i, (r, other_x) in enumerate(spots) if r == row + 1 and abs(other_x - x) < 2)
        for row, x in spots
    )
    piles = []
    for top in range(len(rows[0])):
        pile = 1 << top
        for position, above in enumerate(covered_by):
            if pile >> position & 1:
                pile |= above
        piles.append(pile)
    face_up = (1 << len(spots)) - 1 if open_handed else 0
    return Layout(title, spots, covered_by, face_up, tuple(piles))


LAYOUTS = {
    "tripeaks": _stacked(
        "TriPeaks",
        [[3, 9, 15], [2, 4, 8, 10, 14, 16], list(range(1, 18, 2)), list(range(0, 19, 2))],
        open_handed=False,
    ),
    "golf": _stacked("Golf", [list(range(0, 13, 2))] * 5, open_handed=True),
}
