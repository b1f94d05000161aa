"""What a player knows of a board: some cards by their place, some as gone, and the rest not."""

from collections import Counter
from typing import NamedTuple

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import CARD_NAMES, NO_CARD, UNKNOWN, WILD, Card, Deal
from tripeaks_cli.game.layout import spots_in
from tripeaks_cli.game.position import Position
from tripeaks_cli.game.variant import Variant


class Observation(NamedTuple):
    variant: Variant
    deal: Deal  # as it lies now: NO_CARD where a card is gone, UNKNOWN where it is not seen
    gone: bytes = b""  # the cards known to be out of play, the waste card apart

    @classmethod
    def of(cls, position: Position, gone: bytes = b"") -> "Observation":
        """All that the position's deal tells. `gone` went before that deal began."""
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
        """What the rules alone tell of an opening."""
        tableau = bytes(WILD if spot.wild else UNKNOWN for spot in variant.layout.spots)
        waste = variant.deck.named_waste or bytes([UNKNOWN]) * variant.has_first_waste
        line = (tableau + waste).ljust(variant.line_length, bytes([UNKNOWN]))
        return cls(variant, variant.deal(line))

    @property
    def position(self) -> Position:
        """Play from here. No unknown card can be taken."""
        return Position.opening(self.variant, self.deal)

    @property
    def is_half_played(self) -> bool:
        return NO_CARD in self.deal.tableau or len(self.deal.stock) < self.variant.stock_size

    @property
    def unknown_count(self) -> int:
        return self._placed.count(UNKNOWN)

    @property
    def _placed(self) -> bytes:
        return self.variant.line(self.deal)

    @property
    def _named(self) -> bytes:
        return bytes(card for card in self._placed + self.gone if card not in (NO_CARD, UNKNOWN))

    @property
    def _named_of_shuffle(self) -> Counter[Card]:
        """The named cards, but for those that the rules lay out: wild spots and a first waste."""
        variant, deal = self.variant, self.deal
        wild = variant.layout.wild
        tableau = bytes(card for spot, card in enumerate(deal.tableau) if not wild >> spot & 1)
        wilds_taken = sum(deal.tableau[spot] == NO_CARD for spot in spots_in(wild))
        laid_out = Counter(bytes([WILD]) * wilds_taken + variant.deck.named_waste)
        named = Counter(tableau + deal.stock) + (Counter([deal.waste, *self.gone]) - laid_out)
        del named[NO_CARD], named[UNKNOWN]
        return named

    def unseen(self) -> Counter[Card]:
        """The cards that may lie at each unknown place, all equally likely."""
        return Counter(self.variant.deck.shuffled) - self._named_of_shuffle

    def blind(self) -> "Observation":
        """Without the cards that lie face down or in the stock. A wild spot is no secret."""
        position, wild = self.position, self.variant.layout.wild
        tableau = bytes(
            card if card == NO_CARD or position.is_face_up(spot) or wild >> spot & 1 else UNKNOWN
            for spot, card in enumerate(self.deal.tableau)
        )
        stock = bytes([UNKNOWN]) * len(self.deal.stock)
        return self._replace(deal=Deal(tableau, self.deal.waste, stock))

    def checked(self) -> "Observation":
        """The same, with its wild spots filled in, if the game can come to it."""
        variant, tableau = self.variant, bytearray(self.deal.tableau)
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
        variant.check_counts(filled._named)
        for card in filled._named_of_shuffle - Counter(variant.deck.shuffled):
            raise TripeaksError(
                f"there is one {CARD_NAMES[card]} too many: that of "
                f"{'a wild spot' if card == WILD else 'the first waste card'} has been played"
            )
        if filled.unknown_count > (unseen := filled.unseen().total()):
            raise TripeaksError(
                f"{filled.unknown_count} cards are unknown, but only {unseen} of the pack "
                "are left for them"
            )
        return filled

    def _check_gaps(self) -> None:
        layout, held = self.variant.layout, self.position.tableau
        for spot in spots_in(layout.full & ~held):
            for above in spots_in(layout.covered_by[spot] & held):
                raise TripeaksError(
                    f"{layout.describe(spot)} is gone, but {layout.describe(above)} still covers it"
                )
        untouched = held == layout.full and len(self.deal.stock) == self.variant.stock_size
        if self.deal.waste == NO_CARD and (self.variant.has_first_waste or not untouched):
            raise TripeaksError("the waste card is missing: add a line such as `Waste: 7H`")
