"""A position, and the one move checker that play, the solver's lines and the tests go through."""

from enum import StrEnum
from typing import NamedTuple

from tripeaks_cli.errors import IllegalMoveError
from tripeaks_cli.game.cards import CARD_NAMES, DRAW, NO_CARD, Card, Deal, Move, rank_of
from tripeaks_cli.game.layout import Bitboard, bitboard
from tripeaks_cli.game.variant import Variant


class Status(StrEnum):
    PLAYING = "playing"
    WON = "won"
    LOST = "lost"


class Position(NamedTuple):
    """A deal, and how far play has come. The counts run from where the deal begins."""

    variant: Variant
    deal: Deal
    tableau: Bitboard  # the spots that still hold their card
    waste: Card
    draws: int = 0
    chain: int = 0
    longest_chain: int = 0
    score: int = 0
    moves: int = 0

    @classmethod
    def opening(cls, variant: Variant, deal: Deal) -> "Position":
        held = variant.layout.full
        if NO_CARD in deal.tableau:
            held = bitboard(spot for spot, card in enumerate(deal.tableau) if card != NO_CARD)
        return cls(variant, deal, held, deal.waste)

    @property
    def cards_left(self) -> int:
        return self.tableau.bit_count()

    @property
    def stock(self) -> bytes:
        """The cards still to be drawn, next first."""
        return self.deal.stock[self.draws :]

    @property
    def status(self) -> Status:
        if not self.tableau:
            return Status.WON
        return Status.PLAYING if self.stock or self.playable() else Status.LOST

    def holds(self, spot: int) -> bool:
        return bool(self.tableau >> spot & 1)

    def is_open(self, spot: int) -> bool:
        return self.holds(spot) and not self.tableau & self.variant.layout.covered_by[spot]

    def is_face_up(self, spot: int) -> bool:
        always = bool(self.variant.layout.face_up >> spot & 1)
        return self.is_open(spot) or (always and self.holds(spot))

    def open_spots(self) -> list[int]:
        return self.variant.layout.open_in(self.tableau)

    def playable(self) -> list[int]:
        """The spots whose cards can be taken."""
        fits = self.variant.fits[rank_of(self.waste)]
        return [spot for spot in self.open_spots() if fits[rank_of(self.deal.tableau[spot])]]

    def legal_moves(self) -> list[Move]:
        return self.playable() + [DRAW] * bool(self.stock and self.tableau)

    def play(self, move: Move) -> "Position":
        """The position after `move`. A refusal never tells where an unseen card is."""
        if not self.tableau:
            raise IllegalMoveError("the game is already won")
        return self._draw() if move == DRAW else self._take(move)

    def _draw(self) -> "Position":
        variant, deal, tableau, _, draws, _, longest, score, moves = self
        if draws == len(deal.stock):
            raise IllegalMoveError("the stock is empty")
        waste = deal.stock[draws]
        return Position(variant, deal, tableau, waste, draws + 1, 0, longest, score, moves + 1)

    def _take(self, spot: int) -> "Position":
        variant, deal, tableau, waste, draws, chain, longest, score, moves = self
        if not self.is_open(spot):
            raise IllegalMoveError("that card is not open")
        card, scoring, peaks = deal.tableau[spot], variant.scoring, variant.layout.peaks
        if not variant.fits[rank_of(waste)][rank_of(card)]:
            raise IllegalMoveError(
                f"wrong rank: {CARD_NAMES[card]} does not go on {CARD_NAMES[waste]}"
            )
        score += scoring.for_take(chain)
        if peaks >> spot & 1:
            score += scoring.for_peak((peaks & ~tableau).bit_count())
        tableau ^= 1 << spot
        if not tableau:
            score += scoring.for_win(len(self.stock))
        chain += 1
        return Position(
            variant, deal, tableau, card, draws, chain, max(longest, chain), score, moves + 1
        )
