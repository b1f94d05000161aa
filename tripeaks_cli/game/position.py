"""A position, and the one move checker that play, the solver's lines and the tests go through."""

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
    """What only special cards need of a position."""

    ropes: Bitboard = 0  # those not yet cut
    fuses: bytes = b""  # by spot: the moves that its fuse has left
    burnt_out: bool = False  # whether one has none left
    beneath: bytes = b""  # the cards under the waste card, the lowest first
    thrown: bytes = b""  # the waste cards that cuts have used up
    streaks_paid: int = 0


class Position(NamedTuple):
    """A deal, and how far play has come. The counts run from where the deal begins.

    Special cards change `deal`: its tableau is as it now shows, and its stock has all that joined.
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
        return position._with_specials_laid() if variant.specials else position

    @property
    def cards_left(self) -> int:
        """Of those that a win must clear."""
        return (self.tableau & self.variant.must_go).bit_count()

    @property
    def stock(self) -> bytes:
        """The cards still to be drawn, next first."""
        return self.deal.stock[self.draws :]

    @property
    def status(self) -> Status:
        if not self.cards_left:
            return Status.WON
        can_draw = self.stock and not self.special.burnt_out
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
        """The spots whose cards can be taken, or whose ropes can be cut."""
        if self._waste_is_spent or self.special.burnt_out or not self.cards_left:
            return []
        fits = self.variant.fits[rank_of(self.waste)]
        return [spot for spot in self.open_spots() if fits[rank_of(self.deal.tableau[spot])]]

    @property
    def _waste_is_spent(self) -> bool:
        """Anything fits an empty waste at the start, but nothing fits one that a cut has left."""
        return self.waste == NO_CARD and self.moves > 0

    def legal_moves(self) -> list[Move]:
        return self.playable() + [DRAW] * bool(self.stock and self.status is Status.PLAYING)

    def refuse_if_over(self) -> None:
        if not self.tableau & self.variant.must_go:
            raise IllegalMoveError("the game is already won")
        if self.special.burnt_out:
            raise IllegalMoveError("the game is already lost: a fuse has run out")

    def play(self, move: Move) -> "Position":
        """The position after `move`. A refusal never tells where an unseen card is."""
        self.refuse_if_over()
        if self.variant.specials.entries:
            after = self._play_with_specials(move)
        else:
            after = self._draw() if move == DRAW else self._take(move)
        if after.tableau & self.variant.must_go:
            return after
        return after._replace(score=after.score + self.variant.scoring.for_win(len(after.stock)))

    def _draw(self) -> "Position":
        variant, deal, tableau, _, draws, _, longest, score, moves, special = self
        if draws == len(deal.stock):
            raise IllegalMoveError(
                "the stock is empty" if variant.has_stock else "this game has no stock to draw"
            )
        waste, draws = deal.stock[draws], draws + 1
        return Position(variant, deal, tableau, waste, draws, 0, longest, score, moves + 1, special)

    def _take(self, spot: int) -> "Position":
        variant, deal, tableau, _, draws, chain, longest, score, moves, special = self
        card, scoring, peaks = self._fitting_card(spot), variant.scoring, variant.scoring_peaks
        score += scoring.for_take(chain)
        if peaks >> spot & 1:
            score += scoring.for_peak((peaks & ~tableau).bit_count())
        tableau, chain, moves = tableau ^ 1 << spot, chain + 1, moves + 1
        longest = max(longest, chain)
        return Position(variant, deal, tableau, card, draws, chain, longest, score, moves, special)

    def _fitting_card(self, spot: int) -> Card:
        if not self.is_open(spot):
            raise IllegalMoveError("that card is not open")
        card, waste = self.deal.tableau[spot], self.waste
        if card == TILE:
            raise IllegalMoveError("that is a tile, which is never taken: it leaves by itself")
        if waste == NO_CARD and self._waste_is_spent:
            raise IllegalMoveError("the waste is empty, so nothing fits until a draw")
        if not self.variant.fits[rank_of(waste)][rank_of(card)]:
            raise IllegalMoveError(
                f"wrong rank: {CARD_NAMES[card]} does not go on {CARD_NAMES[waste]}"
            )
        return card

    # --- Special cards

    def _with_specials_laid(self) -> "Position":
        specials, spots = self.variant.specials, list(enumerate(self.deal.tableau))
        shown = bytes(TILE if specials.tiles >> spot & 1 else card for spot, card in spots)
        fuses = specials.at[Kind.FUSE]
        counts = bytes(fuses[spot].count if spot in fuses else 0 for spot, _ in spots)
        special = SpecialState(specials.spots(Kind.ROPE), counts)
        return self._replace(deal=self.deal._replace(tableau=shown), special=special)._tiles_left()

    def _play_with_specials(self, move: Move) -> "Position":
        if self.is_roped(move):
            action, after = "cut", self._cut(move)
        else:
            action, after = ("draw", self._draw()) if move == DRAW else ("take", self._take(move))
            covered = bytes([self.waste]) * (self.waste != NO_CARD)
            after = after._with(beneath=self.special.beneath + covered)
        for spot in filter(after.holds, self.open_spots()):
            after = after._ticked(spot, action)._burnt(spot, action)
        return (after._streak_paid() if action == "take" else after)._tiles_left()

    def _with(self, **special: object) -> "Position":
        return self._replace(special=self.special._replace(**special))  # type: ignore[arg-type]

    def _cut(self, spot: int) -> "Position":
        self._fitting_card(spot)
        beneath = self.special.beneath
        after = self._replace(waste=beneath[-1] if beneath else NO_CARD, moves=self.moves + 1)
        ropes, thrown = self.special.ropes ^ 1 << spot, self.special.thrown + bytes([self.waste])
        return after._with(ropes=ropes, beneath=beneath[:-1], thrown=thrown)

    def _ticked(self, spot: int, action: str) -> "Position":
        tick, card = self.variant.specials.at[Kind.TICK].get(spot), self.deal.tableau[spot]
        if not tick or tick.on not in ("move", action) or card >= WILD:
            return self
        shown = _changed(self.deal.tableau, spot, (card + 4 * tick.step) % DECK_SIZE)
        return self._replace(deal=self.deal._replace(tableau=shown))

    def _burnt(self, spot: int, action: str) -> "Position":
        fuse, left = self.variant.specials.at[Kind.FUSE].get(spot), self.special.fuses[spot] - 1
        if not fuse or fuse.on not in ("move", action):
            return self
        fuses = _changed(self.special.fuses, spot, left)
        return self._with(fuses=fuses, burnt_out=self.special.burnt_out or not left)

    def _streak_paid(self) -> "Position":
        streak, paid = self.variant.specials.streak, self.special.streaks_paid
        if not streak or self.chain % streak.count:
            return self
        place = self.variant.specials.reserve_start(MAX_SPOTS) + paid
        card = WILD if streak.gives == "wild" else self.deal.reserve[place]
        return self._joined(bytes([card]), "top")._with(streaks_paid=paid + 1)

    def _tiles_left(self) -> "Position":
        specials = self.variant.specials
        for spot in filter(self.is_open, specials.at[Kind.PLUS]):
            plus = specials.at[Kind.PLUS][spot]
            cards = self.deal.reserve[specials.reserve_start(spot) :][: plus.count]
            return self._joined(cards, plus.to)._without(spot)._tiles_left()
        for pair in specials.of_kind(Kind.PAIR):
            ones, others = (filter(self.is_open, side) for side in (pair.spots, pair.partners))
            for one, other in zip(ones, others, strict=False):
                return self._without(one)._without(other)._tiles_left()
        return self

    def _joined(self, cards: bytes, to: str) -> "Position":
        stock = self.deal.stock
        place = self.draws if to == "top" else len(stock)
        return self._replace(deal=self.deal._replace(stock=stock[:place] + cards + stock[place:]))

    def _without(self, spot: int) -> "Position":
        return self._replace(tableau=self.tableau ^ 1 << spot)


def _changed(values: bytes, index: int, value: int) -> bytes:
    return values[:index] + bytes([value]) + values[index + 1 :]
