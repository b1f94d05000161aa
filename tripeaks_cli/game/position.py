"""A position, and the one move checker that play, verify and the tests all go through."""

from typing import NamedTuple

from tripeaks_cli.errors import IllegalMoveError
from tripeaks_cli.game.cards import CARD_NAMES, DRAW, Card, Deck, Move, parse_move, rank_of
from tripeaks_cli.game.layouts import Bitboard
from tripeaks_cli.game.rules import CLEARING_BONUS, Rules


class Position(NamedTuple):
    rules: Rules
    deck: Deck
    tableau: Bitboard
    waste: Card
    draws: int = 0
    chain: int = 0
    longest_chain: int = 0
    score: int = 0

    @classmethod
    def opening(cls, rules: Rules, deck: Deck) -> "Position":
        return cls(rules, deck, rules.layout.full, deck[rules.layout.size])

    @property
    def cards_left(self) -> int:
        return self.tableau.bit_count()

    @property
    def stock(self) -> Deck:
        """The cards still to be drawn, next first."""
        return self.deck[self.rules.layout.size + 1 + self.draws :]

    @property
    def moves(self) -> int:
        return self.rules.layout.size - self.cards_left + self.draws

    @property
    def status(self) -> str:
        if not self.tableau:
            return "won"
        return "playing" if self.stock or self.playable() else "lost"

    def holds(self, position: int) -> bool:
        return bool(self.tableau >> position & 1)

    def is_open(self, position: int) -> bool:
        return self.holds(position) and not self.tableau & self.rules.layout.covered_by[position]

    def is_face_up(self, position: int) -> bool:
        always = bool(self.rules.layout.face_up >> position & 1)
        return self.is_open(position) or (always and self.holds(position))

    def visible(self) -> set[Card]:
        """The cards that a player can see now."""
        positions = range(self.rules.layout.size)
        return {self.waste, *(self.deck[p] for p in positions if self.is_face_up(p))}

    def playable(self) -> list[Card]:
        """The cards that can be taken, in position order."""
        fits = self.rules.fits[rank_of(self.waste)]
        tableau = enumerate(self.deck[: self.rules.layout.size])
        return [card for p, card in tableau if self.is_open(p) and fits[rank_of(card)]]

    def play(self, move: Move) -> "Position":
        """The position after `move`. A refusal never tells where an unseen card is."""
        rules, deck, tableau, waste, draws, chain, longest, score = self
        if not tableau:
            raise IllegalMoveError("the game is already won")
        if move == DRAW:
            if not (stock := self.stock):
                raise IllegalMoveError("the stock is empty")
            return Position(rules, deck, tableau, stock[0], draws + 1, 0, longest, score)
        position = deck.index(move)
        if not self.is_open(position):
            raise IllegalMoveError("that card is not open")
        if not rules.fits[rank_of(waste)][rank_of(move)]:
            raise IllegalMoveError(
                f"wrong rank: {CARD_NAMES[move]} does not go on {CARD_NAMES[waste]}"
            )
        tableau ^= 1 << position
        chain += 1
        score += chain if tableau else chain + CLEARING_BONUS
        return Position(rules, deck, tableau, move, draws, chain, max(longest, chain), score)

    def after(self, line: str) -> "Position":
        """The position after a line of play such as "7H 8S d QD"."""
        position = self
        for count, word in enumerate(line.split(), 1):
            try:
                position = position.play(parse_move(word))
            except IllegalMoveError as error:
                raise IllegalMoveError(f"move {count} ({word:.20}): {error}") from None
        return position
