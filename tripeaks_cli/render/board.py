"""The output of `show`: a board or a position with every known card face up.

Both the text and the JSON can be given to a command again as BOARDS. With special cards, the text
can be read back only before the first move.
"""

from itertools import pairwise
from typing import Any, NamedTuple

from tripeaks_cli.boards.source import Source
from tripeaks_cli.game.cards import CARD_NAMES, NO_CARD, UNKNOWN, spell
from tripeaks_cli.game.grid import CARD_WIDTH, Grid, grid_of
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.game.position import Position
from tripeaks_cli.render.specials import specials_json
from tripeaks_cli.render.text import INDENT, Style, draw_grid, draw_legend, faces_of, printed_cards
from tripeaks_cli.store.columns import board_json
from tripeaks_cli.wording import board_name, capitalised, counted


class Shown(NamedTuple):
    """A board to show."""

    number: int
    given: Observation  # the board as it was given
    position: Position  # the position after any further moves
    level: str | None = None

    @property
    def now(self) -> Observation:
        return Observation.of(self.position, self.given.gone)

    @property
    def heading(self) -> str:
        position = self.position
        name = capitalised(board_name(self.number, self.level))
        heading = f"{name}: {position.variant}"
        if position.moves:
            heading += f", after {counted(position.moves, 'move')} (score {position.score})"
        return heading

    def to_json(self) -> dict[str, Any]:
        variant, deal, gone = self.now
        is_whole = not (self.given.is_half_played or self.given.unknown_count)
        board = {
            **board_json(self.number, self.level),
            **variant.to_json(),
            "deal": spell(variant.deal_line(self.given.deal if is_whole else deal)),
            "tableau": [None if card == NO_CARD else CARD_NAMES[card] for card in deal.tableau],
            "waste": None if deal.waste == NO_CARD else CARD_NAMES[deal.waste],
            "stock": spell(deal.stock).split(),
            "gone": spell(gone).split(),
        }
        if variant.specials:
            board["reserve"] = spell(deal.reserve).split()
            board["specials"] = specials_json(self.position)
        return board

    def lines(self, style: Style) -> list[str]:
        def names(cards: bytes) -> str:
            return " ".join(style.face(card, ("", "")) for card in cards)

        variant, deal, gone = self.now
        lines = [self.heading, ""]
        faces = faces_of(self.position, style, all_face_up=True)
        if grid := grid_of(variant.layout):
            lines += [*draw_grid(grid, printed_cards(faces, style)), ""]
        # With special cards the tableau is not read back, so any drawing is enough.
        drawing_is_enough = bool(grid) if variant.specials else self._picture_reads_back(grid)
        if not drawing_is_enough:
            lines.append(f"{INDENT}Tableau: {spell(deal.tableau)}")
        unseen_stock = set(deal.stock) == {UNKNOWN}
        stock = counted(len(deal.stock), "card") if unseen_stock else names(deal.stock)
        lines += [f"{INDENT}Waste  {style.face(deal.waste)}", f"{INDENT}Stock  {stock or 'empty'}"]
        if gone:
            lines.append(f"{INDENT}Gone   {names(gone)}")
        if variant.specials:
            lines += self._special_lines(style)
        return lines

    def _special_lines(self, style: Style) -> list[str]:
        """Return the rules of the special cards and, before any move, the reserve and deal line.

        A drawing cannot show everything about such a game, so only the deal line can be read back.
        """
        variant, deal, _ = self.given
        is_opening = not self.position.moves
        lines = []
        if is_opening and deal.reserve:
            lines.append(f"{INDENT}Reserve {spell(deal.reserve)}")
        lines += ["", *draw_legend(self.position, style, all_face_up=True)]
        if is_opening:
            lines += ["", f"{INDENT}Deal: {spell(variant.deal_line(deal))}"]
        return lines

    def _picture_reads_back(self, grid: Grid | None) -> bool:
        """Return whether the tableau can be read back from its drawing alone.

        The drawing must show every spot, in order, with no stars run together as in *7H**8S*.
        """
        position = self.position
        rows = grid or ()
        drawn = [spot for row in rows for spot, _ in row if position.holds(spot)]
        starred = set(position.playable())
        return drawn == list(range(position.variant.layout.size)) and not any(
            {left.spot, right.spot} <= starred and right.column - left.column == CARD_WIDTH
            for row in rows
            for left, right in pairwise(row)
        )


def as_read(position: Position, source: Source) -> str:
    """Return a summary that lets the user check that a typed board was read in the right order."""
    from_left = sorted(
        position.open_spots(), key=lambda spot: position.variant.layout.spots[spot].x
    )
    open_cards = spell(position.deal.tableau[spot] for spot in from_left)
    waste = "none" if position.waste == NO_CARD else CARD_NAMES[position.waste]
    text = (
        f"Read as: open cards {open_cards or 'none'}; waste {waste}; "
        f"next stock card {spell(position.stock[:1]) or 'none'}."
    )
    if source.stored.may_be_by_columns:
        text += " If the cards are listed pile by pile, give --by-columns."
    return text
