"""The names of the cards that a player can see, for the JSON state."""

from tripeaks_cli.game.cards import CARD_NAMES, NO_CARD, UNKNOWN, spell
from tripeaks_cli.game.layout import spots_in
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.game.position import Position


class VisibleCards:
    """Names the visible cards of each position of one game.

    A bot needs these names after every move, and a move changes few of them. So the names are kept
    from one position to the next, and only the changes are made.
    """

    def __init__(self, opening: Position) -> None:
        self._start_from(opening)

    def _start_from(self, position: Position) -> None:
        """Name the cards as they were before any card of the position's deal was played."""
        self._deal = deal = position.deal
        variant = position.variant
        self._tableau = variant.layout.full
        self._dealt = [None if card == NO_CARD else CARD_NAMES[card] for card in deal.tableau]
        self._first_waste = None if deal.waste == NO_CARD else CARD_NAMES[deal.waste]
        self._stock = [CARD_NAMES[card] for card in deal.stock]
        always_shown = variant.layout.face_up | variant.specials.tiles
        self._shown = [
            name if always_shown >> spot & 1 else CARD_NAMES[UNKNOWN]
            for spot, name in enumerate(self._dealt)
        ]
        self._taken: list[str | None] = [None] * variant.layout.size  # the card that left each spot

    def _catch_up(self, position: Position) -> None:
        # Special cards can change the deal, and an undo can put a card back.
        if position.deal is not self._deal or position.tableau & ~self._tableau:
            self._start_from(position)
        if position.tableau != self._tableau:
            for spot in spots_in(self._tableau & ~position.tableau):
                self._shown[spot] = None
                self._taken[spot] = self._dealt[spot]
            for spot in position.open_spots():
                self._shown[spot] = self._dealt[spot]
            self._tableau = position.tableau

    def tableau_and_gone(self, position: Position) -> tuple[list[str | None], list[str]]:
        """Return the name at each spot, and the names of the cards that have left play.

        A face-down card is named ??, and an empty spot None. The waste card is not counted as gone.
        """
        self._catch_up(position)
        if position.variant.specials:
            return self._shown.copy(), spell(Observation.of(position).gone).split()
        gone = [*filter(None, [self._first_waste, *self._taken]), *self._stock[: position.draws]]
        if position.waste != NO_CARD:
            gone.remove(CARD_NAMES[position.waste])
        return self._shown.copy(), gone
