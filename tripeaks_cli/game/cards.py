"""The integer codes of cards and moves, and the names of cards.

A card's code is 4 * rank + suit. Three extra ranks follow the King, so that a single lookup table
can say which card may be played on which:

    card   0-3   4-7   ...  48-51   52    56       60
    rank   0     1     ...  12      13    14       15
           Aces  Twos       Kings   wild  no card  unknown
"""

from collections.abc import Iterable
from typing import NamedTuple

Card = int
Move = int  # the spot to take, or DRAW

RANKS = "A23456789TJQK"
SUITS = "CDHS"
ACE = 0
KING = 12
WILD_RANK = 13
NO_RANK = 14
UNKNOWN_RANK = 15
RANK_CODES = 16  # the number of ranks, including the three extra ones
DECK_SIZE = 52
WILD: Card = 4 * WILD_RANK
NO_CARD: Card = 4 * NO_RANK  # a spot whose card is gone, or an empty waste
# The code that replaces the card dealt to a tile (see specials.py). Its rank is NO_RANK.
TILE: Card = NO_CARD + 1
UNKNOWN: Card = 4 * UNKNOWN_RANK

MAX_SPOTS = 64  # A tableau must fit in a 64-bit bitboard.
MAX_STOCK = 100
DRAW: Move = MAX_SPOTS
NO_MOVE = DRAW + 1  # fills the unused places of a move list in an array

DECK_NAMES = tuple(rank + suit for rank in RANKS for suit in SUITS)
CARD_BY_NAME = {name: card for card, name in enumerate((*DECK_NAMES, "WW"))}
CARD_NAMES = {card: name for name, card in CARD_BY_NAME.items()}
CARD_NAMES |= {NO_CARD: "--", TILE: "##", UNKNOWN: "??"}
NUMBERED_RANKS = {"1": "A", "11": "J", "12": "Q", "13": "K"}
SUIT_SYMBOLS = str.maketrans("♣♦♥♠♧♢♡♤", SUITS * 2, "\ufe0e\ufe0f")


def rank_of(card: Card) -> int:
    return card // 4


def spell(cards: Iterable[Card]) -> str:
    """Return the names of the cards, separated by spaces."""
    return " ".join([CARD_NAMES[card] for card in cards])


def rank_named(word: str) -> int | None:
    """Return the rank that a word names, or None if it names none.

    The word may be a card such as `7H`, or a rank alone such as `7`, `k`, `13`, `10`, `0` or `W`.
    """
    name = plain_name(word)
    name = NUMBERED_RANKS.get(name, name).replace("0", "T")
    if name not in CARD_BY_NAME:
        # It may be a rank alone, so complete it to the name of a card.
        name += "W" if name == "W" else SUITS[0]
    card = CARD_BY_NAME.get(name)
    return None if card is None else rank_of(card)


def plain_name(word: str) -> str:
    """Normalise the name of a card or a rank: upper case, `T` for `10` and letters for suits."""
    return word.upper().translate(SUIT_SYMBOLS).replace("10", "T")


class Deal(NamedTuple):
    """The cards of a board, by where they lie.

    A half-played board has NO_CARD at each spot whose card is gone. A card that has not been seen
    is UNKNOWN.
    """

    tableau: bytes  # the card at each spot
    waste: Card  # NO_CARD if there is none
    stock: bytes  # the next card first
    reserve: bytes = b""  # the cards that special cards can add to the stock
