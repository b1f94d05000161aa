"""The cards of one typed board, gathered a line at a time into rows and labelled piles."""

import re
from dataclasses import dataclass, field

from tripeaks_cli.typed.lex import GAP, Pile, Segment, Tokens, TypedLine

_FOUNDATIONS = re.compile(r"\s*Foundations:")


@dataclass
class TypedBoard:
    # Set if a whole deck is expected: the sizes that its stock may have, which tell where it ends.
    whole_stocks: tuple[int, ...] = ()
    last_line: int = 0  # of the text that is its own, blank lines included
    lines: list[TypedLine] = field(default_factory=list)
    rows: list[Tokens] = field(default_factory=list)  # the tableau, and whatever has no label
    piles: dict[Pile, Tokens] = field(
        default_factory=dict
    )  # the waste, stock and gone, if labelled
    labels: list[Pile] = field(default_factory=list)  # as they came
    picture: list[TypedLine] = field(default_factory=list)  # the rows that are drawn, not typed
    illustration: Tokens = field(default_factory=list)  # a picture's cards, above `Tableau:`
    stock_count: int | None = None
    _filling: Pile | None = None

    @property
    def whole_deck(self) -> bool:
        return bool(self.whole_stocks)

    @property
    def is_exported(self) -> bool:
        """In the form of PySolFC and black-hole-solver, which leave out what is gone."""
        return any(_FOUNDATIONS.match(line.text) for line in self.lines)

    @property
    def has_marked_piles(self) -> bool:
        return any(line.is_marked_pile for line in self.lines)

    @property
    def lengths(self) -> tuple[int, ...]:
        return tuple(map(len, self.rows))

    @property
    def tokens(self) -> Tokens:
        """The cards and gaps on the table, in the order typed."""
        on_table = [*self.rows, self.pile(Pile.WASTE), self.pile(Pile.STOCK)]
        return sorted((token for row in on_table for token in row), key=lambda token: token.line)

    @property
    def size(self) -> int:
        return sum(self.lengths) + len(self.pile(Pile.WASTE)) + len(self.pile(Pile.STOCK))

    @property
    def has_gaps(self) -> bool:
        return any(token.name == GAP for row in self.rows for token in row)

    @property
    def is_labelled(self) -> bool:
        return Pile.WASTE in self.piles or Pile.STOCK in self.piles

    def pile(self, pile: Pile) -> Tokens:
        """The cards after a label. A gap there only says that no card is."""
        return [token for token in self.piles.get(pile, ()) if token.name != GAP]

    def add(self, line: TypedLine) -> None:
        self.lines.append(line)
        if line.stock_count is not None:
            self.stock_count = line.stock_count
        if line.is_marked_pile and not self.whole_deck:
            self._filling = None
            if not line.groups:
                self.rows.append([])
        for group in line.groups:
            self._add_group(group)
        if line.picture_columns and self._filling is None:
            self.picture.append(line)

    def _add_group(self, group: Segment) -> None:
        if group.label is Pile.TABLEAU and Pile.TABLEAU not in self.labels and not self.whole_deck:
            self._begin_tableau()
        self.labels += [group.label] if group.label else []
        self._filling = group.label or self._continued_pile(group)
        if self._filling not in (None, Pile.TABLEAU):
            self.piles.setdefault(self._filling, []).extend(group.tokens)
        elif group.tokens:
            self.rows.append(group.tokens)

    def _begin_tableau(self) -> None:
        """The label settles what the rows above it were."""
        if self.picture and len(self.picture) == len(self.rows):
            # The same cards follow, in spot order.
            self.illustration = [token for row in self.rows for token in row]
            self.rows, self.picture = [], []
        elif self.labels and self.labels[-1] in (Pile.STOCK, Pile.GONE):
            self.piles[self.labels[-1]] += [token for row in self.rows for token in row]
            self.rows = []

    def _continued_pile(self, group: Segment) -> Pile | None:
        """The pile that cards with no label of their own belong to; None for the rows."""
        if self._filling is None or self._filling is Pile.TABLEAU:
            return None
        count = len(self.piles[self._filling])
        if self._filling is Pile.WASTE:
            if not count:
                return Pile.WASTE if len(group.tokens) == 1 else None
            return Pile.STOCK if self.rows and Pile.STOCK not in self.piles else None
        if self.rows:
            return self._filling
        if self.whole_deck:
            return None if count in self.whole_stocks else self._filling
        is_counted = self._filling is Pile.STOCK and self.stock_count is not None
        return None if count or is_counted else self._filling
