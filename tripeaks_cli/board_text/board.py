"""The cards of one typed board, gathered a line at a time.

The cards after `Waste:`, `Stock:` and `Gone:` go into `piles`. All other cards go into `rows`, even
if the typed lines later turn out to be the piles of a tableau such as Golf's.
"""

import re
from dataclasses import dataclass, field

from tripeaks_cli.board_text.lex import GAP, Pile, Segment, Tokens, TypedLine

_FOUNDATIONS = re.compile(r"\s*Foundations:")


@dataclass
class TypedBoard:
    """A board as it was typed, before its cards are matched to the spots of a layout."""

    # The sizes that the stock may have. If the stock is typed before the tableau, it ends when it
    # reaches one of these sizes. This is set only when `whole_deck` is true.
    whole_stocks: tuple[int, ...] = ()
    # The number of this board's last line. Blank lines after the cards count as part of the board.
    last_line_number: int = 0
    lines: list[TypedLine] = field(default_factory=list)
    # The lines of the tableau, and any other cards that have no label.
    rows: list[Tokens] = field(default_factory=list)
    # The cards under the labels `Waste:`, `Stock:` and `Gone:`.
    piles: dict[Pile, Tokens] = field(default_factory=dict)
    labels: list[Pile] = field(default_factory=list)  # in the order in which they were typed
    # The lines of the tableau that are part of a picture, such as `show` draws.
    picture: list[TypedLine] = field(default_factory=list)
    # The cards of a picture that is followed by a `Tableau:` line. The tableau comes from that
    # line, and these cards are only checked against it.
    illustration: Tokens = field(default_factory=list)
    stock_count: int | None = None  # the 12 of `Stock: 12 cards`
    _current_pile: Pile | None = None  # the pile that the latest cards were added to

    @property
    def whole_deck(self) -> bool:
        """Return whether the parser expects a complete deal, with each of the 52 cards once."""
        return bool(self.whole_stocks)

    @property
    def is_exported(self) -> bool:
        """Return whether the board is in the format of PySolFC and black-hole-solver.

        Those programs leave out the cards that are gone, and put no mark in their place.
        """
        return any(_FOUNDATIONS.match(line.text) for line in self.lines)

    @property
    def has_marked_piles(self) -> bool:
        """Return whether any line begins with the colon that marks a pile of the tableau."""
        return any(line.is_marked_pile for line in self.lines)

    @property
    def lengths(self) -> tuple[int, ...]:
        """Return the number of cards and gaps in each of `rows`."""
        return tuple(map(len, self.rows))

    @property
    def tokens(self) -> Tokens:
        """Return the tokens of the rows, the waste and the stock, in the order of their lines."""
        in_play = [*self.rows, self.pile(Pile.WASTE), self.pile(Pile.STOCK)]
        tokens = (token for group in in_play for token in group)
        return sorted(tokens, key=lambda token: token.line_number)

    @property
    def size(self) -> int:
        """Return the number of `tokens`, which includes gaps but not the cards after `Gone:`."""
        return sum(self.lengths) + len(self.pile(Pile.WASTE)) + len(self.pile(Pile.STOCK))

    @property
    def has_gaps(self) -> bool:
        return any(token.name == GAP for row in self.rows for token in row)

    @property
    def is_labelled(self) -> bool:
        """Return whether the waste or the stock has a label."""
        return Pile.WASTE in self.piles or Pile.STOCK in self.piles

    def pile(self, pile: Pile) -> Tokens:
        """Return the cards after a label. Gaps are dropped: `Stock: --` is an empty stock."""
        return [token for token in self.piles.get(pile, ()) if token.name != GAP]

    def add(self, line: TypedLine) -> None:
        """Add the cards of the next line to the rows or piles that they belong to."""
        self.lines.append(line)
        if line.stock_count is not None:
            self.stock_count = line.stock_count
        if line.is_marked_pile and not self.whole_deck:
            self._current_pile = None
            if not line.groups:
                self.rows.append([])  # A colon alone is an empty pile.
        for group in line.groups:
            self._add_group(group)
        if line.picture_columns and self._current_pile is None:
            self.picture.append(line)

    def _add_group(self, group: Segment) -> None:
        if group.label is Pile.TABLEAU and Pile.TABLEAU not in self.labels and not self.whole_deck:
            self._begin_tableau()
        if group.label:
            self.labels.append(group.label)
        self._current_pile = group.label or self._continued_pile(group)
        if self._current_pile not in (None, Pile.TABLEAU):
            self.piles.setdefault(self._current_pile, []).extend(group.tokens)
        elif group.tokens:
            self.rows.append(group.tokens)

    def _begin_tableau(self) -> None:
        """Reassign the rows read so far, since `Tableau:` shows that they are not the tableau."""
        if self.picture and len(self.picture) == len(self.rows):
            # The rows were a picture, and the same cards now follow in spot order.
            self.illustration = [token for row in self.rows for token in row]
            self.rows = []
            self.picture = []
        elif self.labels and self.labels[-1] in (Pile.STOCK, Pile.GONE):
            # The rows were more cards of the `Stock:` or `Gone:` pile above them.
            self.piles[self.labels[-1]] += [token for row in self.rows for token in row]
            self.rows = []

    def _continued_pile(self, group: Segment) -> Pile | None:
        """Return the pile that an unlabelled group continues, or None if the group is a row."""
        if self._current_pile is None or self._current_pile is Pile.TABLEAU:
            return None
        count = len(self.piles[self._current_pile])
        if self._current_pile is Pile.WASTE:
            # The waste is one card. If the tableau came before it, the stock comes next.
            if not count:
                return Pile.WASTE if len(group.tokens) == 1 else None
            return Pile.STOCK if self.rows and Pile.STOCK not in self.piles else None
        if self.rows:
            return self._current_pile
        # The tableau has not come yet, so it begins as soon as the current pile is complete.
        if self.whole_deck:
            return None if count in self.whole_stocks else self._current_pile
        is_counted = self._current_pile is Pile.STOCK and self.stock_count is not None
        return None if count or is_counted else self._current_pile
