"""Cards and moves, as numbers and as text."""

from collections.abc import Iterable

from tripeaks_cli.errors import IllegalMoveError

Card = int  # 4 * rank + suit, so 0 to 51 run AC AD AH AS 2C ... KS
Move = int  # a card to take, or DRAW
Deck = bytes  # 52 cards in deal-line order

RANKS = "A23456789TJQK"
SUITS = "CDHS"
ACE, KING = 0, 12
DECK_SIZE = 52
DRAW: Move = DECK_SIZE
NO_MOVE = DRAW + 1  # pads rows of moves

CARD_NAMES = tuple(rank + suit for rank in RANKS for suit in SUITS)
MOVE_NAMES = (*CARD_NAMES, "d")
CARD_BY_NAME = {name: card for card, name in enumerate(CARD_NAMES)}
_MOVE_BY_NAME = {name: move for move, name in enumerate(MOVE_NAMES)}
SUIT_SYMBOLS = str.maketrans("♣♦♥♠♧♢♡♤", SUITS * 2, "\ufe0e\ufe0f")


def rank_of(card: Card) -> int:
    return card // 4


def spell(moves: Iterable[Move]) -> str:
    """A deal line or a line of play."""
    return " ".join([MOVE_NAMES[move] for move in moves])


def parse_move(word: str) -> Move:
    """Read `d` or a card, in any case, with `10` or `T` and a suit letter or symbol."""
    if word in _MOVE_BY_NAME:
        return _MOVE_BY_NAME[word]
    name = word.upper().translate(SUIT_SYMBOLS).replace("10", "T")
    if name in ("D", "DRAW"):
        return DRAW
    if name not in CARD_BY_NAME:
        raise IllegalMoveError("that is not a move: give a card such as 7H, or d to draw")
    return CARD_BY_NAME[name]
