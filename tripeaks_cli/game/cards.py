"""Cards and moves as numbers, and the names of cards.

A card is 4 * rank + suit. Three more ranks follow the King, so that one table says what fits what:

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
ACE, KING, WILD_RANK, NO_RANK, UNKNOWN_RANK = 0, 12, 13, 14, 15
RANK_CODES = 16
DECK_SIZE = 52
WILD: Card = 4 * WILD_RANK
NO_CARD: Card = 4 * NO_RANK  # a spot whose card is gone, or an empty waste
TILE: Card = NO_CARD + 1  # what a tile shows in place of its dealt card: it has no rank either
UNKNOWN: Card = 4 * UNKNOWN_RANK

MAX_SPOTS = 64  # a tableau is one machine word
MAX_STOCK = 100
DRAW: Move = MAX_SPOTS
NO_MOVE = DRAW + 1  # pads rows of moves

DECK_NAMES = tuple(rank + suit for rank in RANKS for suit in SUITS)
CARD_BY_NAME = {name: card for card, name in enumerate((*DECK_NAMES, "WW"))}
CARD_NAMES = {card: name for name, card in CARD_BY_NAME.items()}
CARD_NAMES |= {NO_CARD: "--", TILE: "##", UNKNOWN: "??"}
NUMBERED_RANKS = {"1": "A", "11": "J", "12": "Q", "13": "K"}
SUIT_SYMBOLS = str.maketrans("♣♦♥♠♧♢♡♤", SUITS * 2, "\ufe0e\ufe0f")


def rank_of(card: Card) -> int:
    return card // 4


def spell(cards: Iterable[Card]) -> str:
    return " ".join([CARD_NAMES[card] for card in cards])


def rank_named(word: str) -> int | None:
    """That of a card, or of a rank alone: `7H`, `7`, `k`, `13`, `10`, `0` or `W`."""
    name = plain_name(word)
    name = NUMBERED_RANKS.get(name, name).replace("0", "T")
    card = CARD_BY_NAME.get(name, CARD_BY_NAME.get(name + ("W" if name == "W" else SUITS[0])))
    return None if card is None else rank_of(card)


def plain_name(word: str) -> str:
    """A card or a rank as we spell it, from any case, `10` for `T` and suit symbols."""
    return word.upper().translate(SUIT_SYMBOLS).replace("10", "T")


class Deal(NamedTuple):
    """A half-played board has NO_CARD at some spots, and one not fully seen has UNKNOWN cards."""

    tableau: bytes  # by spot
    waste: Card  # NO_CARD if there is none
    stock: bytes  # the next card first
    reserve: bytes = b""  # the cards that special cards can add to the stock
