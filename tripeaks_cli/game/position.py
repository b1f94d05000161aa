"""Positions, and the rules of a move in plain Python.

Interactive play, the solver's move lists and the tests all check moves with `Position.play`.
"""

from enum import StrEnum
from typing import NamedTuple

from tripeaks_cli.errors import IllegalMoveError
from tripeaks_cli.game.cards import (
    CARD_NAMES,
    DECK_SIZE,
    DRAW,
    MAX_SPOTS,
    NO_CARD,
    TILE,
    WILD,
    Card,
    Deal,
    Move,
    rank_of,
)
from tripeaks_cli.game.layout import Bitboard, bitboard
from tripeaks_cli.game.specials import Kind
from tripeaks_cli.game.variant import Variant


class Status(StrEnum):
    PLAYING = "playing"
    WON = "won"
    LOST = "lost"


class SpecialState(NamedTuple):
    """The part of a position that only games with special cards use."""

    ropes: Bitboard = 0  # the spots whose ropes are not yet cut
    fuses: bytes = b""  # for each spot, the moves left on its fuse
    burnt_out: bool = False  # whether any fuse has run out
    beneath: bytes = b""  # the cards under the waste card, from the bottom of the pile up
    thrown: bytes = b""  # the waste cards that were thrown away to cut ropes
    streaks_paid: int = 0  # how many cards the streak has added to the stock


class Position(NamedTuple):
    """A deal, and how far play has come. Draws, moves and points count from the deal's start.

    Special cards change `deal` during play. `deal.tableau` holds the faces that the cards show now,
    and `deal.stock` includes every card that has been added to the stock.
    """

    variant: Variant
    deal: Deal
    tableau: Bitboard  # the spots that still hold their card
    waste: Card
    draws: int = 0
    chain: int = 0
    longest_chain: int = 0
    score: int = 0
    moves: int = 0
    special: SpecialState = SpecialState()

    @classmethod
    def opening(cls, variant: Variant, deal: Deal) -> "Position":
        held = variant.layout.full
        if NO_CARD in deal.tableau:
            held = bitboard(spot for spot, card in enumerate(deal.tableau) if card != NO_CARD)
        position = cls(variant, deal, held, deal.waste)
        return position._with_specials_set_up() if variant.specials else position

    @property
    def cards_left(self) -> int:
        """Return how many more cards must be cleared to win."""
        return (self.tableau & self.variant.must_go).bit_count()

    @property
    def stock(self) -> bytes:
        """Return the cards that are still to be drawn, with the next card first."""
        return self.deal.stock[self.draws :]

    @property
    def status(self) -> Status:
        if not self.tableau & self.variant.must_go:
            return Status.WON
        can_draw = self.draws < len(self.deal.stock) and not self.special.burnt_out
        return Status.PLAYING if can_draw or self.playable() else Status.LOST

    def holds(self, spot: int) -> bool:
        return bool(self.tableau >> spot & 1)

    def is_open(self, spot: int) -> bool:
        return self.holds(spot) and not self.tableau & self.variant.layout.covered_by[spot]

    def is_face_up(self, spot: int) -> bool:
        always = bool(self.variant.layout.face_up >> spot & 1)
        return self.is_open(spot) or (always and self.holds(spot))

    def is_roped(self, spot: int) -> bool:
        return bool(self.special.ropes >> spot & 1)

    def open_spots(self) -> list[int]:
        return self.variant.layout.open_in(self.tableau)

    def playable(self) -> list[int]:
        """Return the spots whose cards can be taken, or whose ropes can be cut."""
        if self._waste_was_emptied or self.special.burnt_out or not self.cards_left:
            return []
        fits = self.variant.fits[rank_of(self.waste)]
        cards = self.deal.tableau
        return [spot for spot in self.open_spots() if fits[rank_of(cards[spot])]]

    @property
    def _waste_was_emptied(self) -> bool:
        """Return whether cutting a rope has left the waste empty.

        No card fits such a waste, whereas any card fits a waste that is empty at the start.
        """
        return self.waste == NO_CARD and self.moves > 0

    def legal_moves(self) -> list[Move]:
        moves = self.playable()
        if self.stock and self.status is Status.PLAYING:
            moves.append(DRAW)
        return moves

    def refuse_if_over(self) -> None:
        if not self.tableau & self.variant.must_go:
            raise IllegalMoveError("the game is already won")
        if self.special.burnt_out:
            raise IllegalMoveError("the game is already lost: a fuse has run out")

    def play(self, move: Move) -> "Position":
        """Return the position after `move`, or raise IllegalMoveError.

        The error's message never reveals where a hidden card is.
        """
        self.refuse_if_over()
        if self.variant.specials.entries:
            after = self._play_with_specials(move)
        elif move == DRAW:
            after = self._draw()
        else:
            after = self._take(move)
        if after.tableau & self.variant.must_go:
            return after
        return after._replace(score=after.score + self.variant.scoring.for_win(len(after.stock)))

    # `_draw` and `_take` run for every move. They call `__new__` directly, because calling the
    # class with keywords, or using `_replace`, would make a move much slower.

    def _draw(self) -> "Position":
        if self.draws == len(self.deal.stock):
            if self.variant.has_stock:
                raise IllegalMoveError("the stock is empty")
            raise IllegalMoveError("this game has no stock to draw")
        return Position.__new__(
            Position,
            variant=self.variant,
            deal=self.deal,
            tableau=self.tableau,
            waste=self.deal.stock[self.draws],
            draws=self.draws + 1,
            chain=0,
            longest_chain=self.longest_chain,
            score=self.score,
            moves=self.moves + 1,
            special=self.special,
        )

    def _take(self, spot: int) -> "Position":
        card = self._fitting_card(spot)
        scoring = self.variant.scoring
        points = scoring.for_take(self.chain)
        peaks = self.variant.scoring_peaks
        if peaks >> spot & 1:
            points += scoring.for_peak((peaks & ~self.tableau).bit_count())
        chain = self.chain + 1
        return Position.__new__(
            Position,
            variant=self.variant,
            deal=self.deal,
            tableau=self.tableau ^ (1 << spot),
            waste=card,
            draws=self.draws,
            chain=chain,
            longest_chain=max(self.longest_chain, chain),
            score=self.score + points,
            moves=self.moves + 1,
            special=self.special,
        )

    def _fitting_card(self, spot: int) -> Card:
        """Return the card at a spot, after checking that it is open and fits the waste card."""
        if not self.is_open(spot):
            raise IllegalMoveError("that card is not open")
        card, waste = self.deal.tableau[spot], self.waste
        if card == TILE:
            raise IllegalMoveError("that is a tile, which is never taken: it leaves by itself")
        if waste == NO_CARD and self._waste_was_emptied:
            raise IllegalMoveError("the waste is empty, so nothing fits until a draw")
        if not self.variant.fits[rank_of(waste)][rank_of(card)]:
            raise IllegalMoveError(
                f"wrong rank: {CARD_NAMES[card]} does not go on {CARD_NAMES[waste]}"
            )
        return card

    # --- Special cards

    def _with_specials_set_up(self) -> "Position":
        """Place the tiles, ropes and fuses on an opening position."""
        specials = self.variant.specials
        spots = list(enumerate(self.deal.tableau))
        shown = bytes(TILE if specials.tiles >> spot & 1 else card for spot, card in spots)
        fuses = specials.at[Kind.FUSE]
        counts = bytes(fuses[spot].count if spot in fuses else 0 for spot, _ in spots)
        position = self._replace(
            deal=self.deal._replace(tableau=shown),
            special=SpecialState(ropes=specials.spots(Kind.ROPE), fuses=counts),
        )
        return position._remove_ready_tiles()

    def _play_with_specials(self, move: Move) -> "Position":
        """Make a move, then advance ticks and fuses, add any streak card and remove tiles."""
        if self.is_roped(move):
            action = "cut"
            after = self._cut(move)
        elif move == DRAW:
            action = "draw"
            after = self._draw()
        else:
            action = "take"
            after = self._take(move)
        if action != "cut" and self.waste != NO_CARD:
            after = after._with_special_state(beneath=self.special.beneath + bytes([self.waste]))
        # Only cards that were open before the move, and are still there, are affected.
        for spot in filter(after.holds, self.open_spots()):
            after = after._advance_tick(spot, action)._advance_fuse(spot, action)
        if action == "take":
            after = after._pay_streak()
        return after._remove_ready_tiles()

    def _with_special_state(self, **changes: object) -> "Position":
        return self._replace(special=self.special._replace(**changes))  # type: ignore[arg-type]

    def _cut(self, spot: int) -> "Position":
        """Cut the rope at a spot, which throws the waste card away and shows the card under it."""
        self._fitting_card(spot)
        beneath = self.special.beneath
        after = self._replace(waste=beneath[-1] if beneath else NO_CARD, moves=self.moves + 1)
        return after._with_special_state(
            ropes=self.special.ropes ^ (1 << spot),
            beneath=beneath[:-1],
            thrown=self.special.thrown + bytes([self.waste]),
        )

    def _advance_tick(self, spot: int, action: str) -> "Position":
        """Step the rank of the card at a spot, if it has a tick that responds to `action`."""
        tick = self.variant.specials.at[Kind.TICK].get(spot)
        card = self.deal.tableau[spot]
        if not tick or tick.on not in ("move", action) or card >= WILD:
            return self
        shown = _with_byte(self.deal.tableau, spot, (card + 4 * tick.step) % DECK_SIZE)
        return self._replace(deal=self.deal._replace(tableau=shown))

    def _advance_fuse(self, spot: int, action: str) -> "Position":
        """Shorten the fuse at a spot, if there is one that responds to `action`."""
        fuse = self.variant.specials.at[Kind.FUSE].get(spot)
        if not fuse or fuse.on not in ("move", action):
            return self
        moves_left = self.special.fuses[spot] - 1
        return self._with_special_state(
            fuses=_with_byte(self.special.fuses, spot, moves_left),
            burnt_out=self.special.burnt_out or moves_left == 0,
        )

    def _pay_streak(self) -> "Position":
        """Put a card on top of the stock, if the streak's count divides the chain's length."""
        streak = self.variant.specials.streak
        if not streak or self.chain % streak.count:
            return self
        paid = self.special.streaks_paid
        index = self.variant.specials.reserve_start(MAX_SPOTS) + paid
        card = WILD if streak.gives == "wild" else self.deal.reserve[index]
        return self._add_to_stock(bytes([card]), "top")._with_special_state(streaks_paid=paid + 1)

    def _remove_ready_tiles(self) -> "Position":
        """Remove open plus tiles and open pairs, one at a time, until no tile can leave."""
        specials = self.variant.specials
        for spot, plus in specials.at[Kind.PLUS].items():
            if self.is_open(spot):
                start = specials.reserve_start(spot)
                after = self._add_to_stock(self.deal.reserve[start : start + plus.count], plus.to)
                return after._without(spot)._remove_ready_tiles()
        for pair in specials.of_kind(Kind.PAIR):
            tile = next(filter(self.is_open, pair.spots), None)
            partner = next(filter(self.is_open, pair.partners), None)
            if tile is not None and partner is not None:
                return self._without(tile)._without(partner)._remove_ready_tiles()
        return self

    def _add_to_stock(self, cards: bytes, to: str) -> "Position":
        """Add cards to the "top" or the "bottom" of the remaining stock."""
        stock = self.deal.stock
        index = self.draws if to == "top" else len(stock)
        return self._replace(deal=self.deal._replace(stock=stock[:index] + cards + stock[index:]))

    def _without(self, spot: int) -> "Position":
        return self._replace(tableau=self.tableau ^ (1 << spot))


def _with_byte(values: bytes, index: int, value: int) -> bytes:
    return values[:index] + bytes([value]) + values[index + 1 :]
