"""What a player knows about a board: the cards in sight, and the cards that are gone."""

from collections import Counter
from typing import NamedTuple

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import CARD_NAMES, NO_CARD, UNKNOWN, WILD, Card, Deal
from tripeaks_cli.game.layout import spots_in
from tripeaks_cli.game.position import Position
from tripeaks_cli.game.variant import Variant


class Observation(NamedTuple):
    variant: Variant
    deal: Deal  # the cards as they lie now, where a card may be NO_CARD (gone) or UNKNOWN
    gone: bytes = b""  # the cards known to be out of play, not counting the waste card

    @classmethod
    def of(cls, position: Position, gone: bytes = b"") -> "Observation":
        """Return an observation of `position` that hides nothing, not even face-down cards.

        A card is unknown only if it is UNKNOWN in `position.deal`. That deal may describe a board
        partway through play. If so, `gone` holds the cards that were out of play by that point.
        """
        deal = position.deal
        spots = list(enumerate(deal.tableau))
        tableau = bytes(card if position.holds(spot) else NO_CARD for spot, card in spots)
        if position.variant.specials:
            played = [*position.special.thrown, *position.special.beneath]
        else:
            played = [deal.waste, *(card for spot, card in spots if not position.holds(spot))]
            played += deal.stock[: position.draws]
            played.remove(position.waste)
        gone += bytes(card for card in played if card not in (NO_CARD, UNKNOWN))
        return cls(
            position.variant, Deal(tableau, position.waste, position.stock, deal.reserve), gone
        )

    @classmethod
    def undealt(cls, variant: Variant) -> "Observation":
        """Return what the rules alone say about a new board, before any card is seen."""
        tableau = bytes(WILD if spot.wild else UNKNOWN for spot in variant.layout.spots)
        deal_line = tableau + variant.deck.named_waste
        return cls(
            variant, variant.deal(deal_line.ljust(variant.deal_line_length, bytes([UNKNOWN])))
        )

    @property
    def position(self) -> Position:
        """Return a position that starts from here. An unknown card cannot be taken in it."""
        return Position.opening(self.variant, self.deal)

    @property
    def is_half_played(self) -> bool:
        return NO_CARD in self.deal.tableau or len(self.deal.stock) < self.variant.stock_size

    @property
    def unknown_count(self) -> int:
        return self._deal_line.count(UNKNOWN)

    @property
    def _deal_line(self) -> bytes:
        return self.variant.deal_line(self.deal)

    @property
    def _known_cards(self) -> bytes:
        cards = self._deal_line + self.gone
        return bytes(card for card in cards if card not in (NO_CARD, UNKNOWN))

    @property
    def _known_shuffled_cards(self) -> Counter[Card]:
        """Count the known cards that came from the shuffle.

        This leaves out the cards that are the same in every deal: the wilds of wild spots, and a
        first waste card that the game file names.
        """
        variant, deal = self.variant, self.deal
        wild = variant.layout.wild
        tableau = bytes(card for spot, card in enumerate(deal.tableau) if not wild >> spot & 1)
        wilds_taken = sum(deal.tableau[spot] == NO_CARD for spot in spots_in(wild))
        laid_out = Counter(bytes([WILD]) * wilds_taken + variant.deck.named_waste)
        known = Counter(tableau + deal.stock) + (Counter([deal.waste, *self.gone]) - laid_out)
        del known[NO_CARD], known[UNKNOWN]
        return known

    def unseen(self) -> Counter[Card]:
        """Return the shuffled cards that have not been seen, with the number of copies of each.

        Any unknown card is one of these copies. Each copy is equally likely, unless the deal spans
        several decks that are shuffled separately.
        """
        return Counter(self.variant.dealt_from) - self._known_shuffled_cards

    def blind(self) -> "Observation":
        """Return a copy in which the face-down cards and the stock are unknown.

        A wild spot keeps its card, because the rules say what it holds.
        """
        position = self.position
        wild = self.variant.layout.wild
        tableau = bytes(
            card if card == NO_CARD or position.is_face_up(spot) or wild >> spot & 1 else UNKNOWN
            for spot, card in enumerate(self.deal.tableau)
        )
        stock = bytes([UNKNOWN]) * len(self.deal.stock)
        return self._replace(deal=Deal(tableau, self.deal.waste, stock))

    def checked(self) -> "Observation":
        """Return a copy with the wild spots filled in.

        Raise an error if the observation is impossible in this game.
        """
        variant = self.variant
        tableau = bytearray(self.deal.tableau)
        if len(tableau) != variant.layout.size:
            raise TripeaksError(
                f"the tableau has {len(tableau)} spots, but {variant.title} has "
                f"{variant.layout.size}: type -- for a card that is gone, and ?? for one not seen"
            )
        if len(self.deal.stock) > variant.stock_size:
            raise TripeaksError(
                f"the stock has {len(self.deal.stock)} cards, "
                f"but {variant.title} begins with {variant.stock_size}"
            )
        for spot in spots_in(variant.layout.wild & self.position.tableau):
            if tableau[spot] not in (WILD, UNKNOWN):
                raise TripeaksError(
                    f"spot {spot} is always a wild (WW), but holds {CARD_NAMES[tableau[spot]]}"
                )
            tableau[spot] = WILD
        filled = self._replace(deal=self.deal._replace(tableau=bytes(tableau)))
        filled._check_gaps()
        variant.check_counts(filled._known_cards)
        surplus = filled._known_shuffled_cards - Counter(variant.dealt_from)
        if surplus:
            card = next(iter(surplus))
            place = "on a wild spot" if card == WILD else "as the first waste card"
            raise TripeaksError(
                f"there is one {CARD_NAMES[card]} too many: this game always starts with one "
                f"{place}, and that copy has already been played"
            )
        unseen = filled.unseen().total()
        if filled.unknown_count > unseen:
            raise TripeaksError(
                f"{filled.unknown_count} cards are unknown, but only {unseen} of the deck's cards "
                "are not accounted for"
            )
        return filled

    def _check_gaps(self) -> None:
        """Raise an error if a card is missing that must be there.

        A tableau card cannot be gone while another card covers it. The waste can be empty only
        before the first move of a game that starts without a waste card.
        """
        layout = self.variant.layout
        held = self.position.tableau
        for spot in spots_in(layout.full & ~held):
            covering = layout.covered_by[spot] & held
            if covering:
                above = min(spots_in(covering))
                raise TripeaksError(
                    f"{layout.describe(spot)} is gone, but {layout.describe(above)} still covers it"
                )
        untouched = held == layout.full and len(self.deal.stock) == self.variant.stock_size
        if self.deal.waste == NO_CARD and (self.variant.has_first_waste or not untouched):
            raise TripeaksError("the waste card is missing: add a line such as `Waste: 7H`")
