"""Words, and the cards that they spell in any text."""

import re
import unicodedata
from typing import NamedTuple

from tripeaks_cli.game import cards
from tripeaks_cli.game.cards import CARD_NAMES, DECK_NAMES, RANKS, SUITS, plain_name

UNSEEN, GAP, WILD = (CARD_NAMES[card] for card in (cards.UNKNOWN, cards.NO_CARD, cards.WILD))
NOT_A_CARD = ""
RANK, SUIT = f"[{RANKS}]", f"[{SUITS}]"

_SUITED = frozenset(DECK_NAMES)
_WORD = re.compile(r"[^\s,;|\"'`\u2018\u2019\u201c\u201d\[\]()<>\u200b\ufeff]+")
_LOOSE_SYMBOL = re.compile(r"(?<![^\s,;])(10|\w) (?=[♣♦♥♠♧♢♡♤][\ufe0e\ufe0f]?(?!\w))")
_SUITED_RUN = re.compile(rf"(?:{RANK}{SUIT}|\?\?)++")
_RANK_RUN = re.compile(rf"[{RANKS}?]+")
_SUIT_FIRST = re.compile(SUIT + RANK)


class Token(NamedTuple):
    """A place on the board, as typed."""

    name: str  # a card such as "TS", a rank alone, WILD, UNSEEN, GAP or NOT_A_CARD
    line: int
    word: str


def words_with_marks(text: str) -> list[str]:
    if not text.isascii():
        text = _LOOSE_SYMBOL.sub(r"\1", unicodedata.normalize("NFKC", text))
    return _WORD.findall(text)


def bare(word: str) -> str:
    """Without the punctuation and emphasis around it. Empty if that is all."""
    word = word.rstrip(".").strip(":*")
    return word if word.strip("-=*_") else ""


def split_words(text: str) -> list[str]:
    return list(filter(None, map(bare, words_with_marks(text))))


def count_cards(words: list[str]) -> int:
    return sum(len(names_in(word)) for word in words)


def has_suit(name: str) -> bool:
    return name in _SUITED


def names_in(word: str) -> list[str]:
    """The cards that a word spells: one, several run together, or none."""
    if (name := word.upper()) in _SUITED:
        return [name]
    name = plain_name(word).replace("0", "T")
    if has_suit(name):
        return [name]
    if name == "XX":
        return [UNSEEN]
    if _SUITED_RUN.fullmatch(name):
        return [name[i : i + 2] for i in range(0, len(name), 2)]
    if _RANK_RUN.fullmatch(name):
        return [UNSEEN if rank == "?" else rank for rank in name]
    return [name[::-1]] if _SUIT_FIRST.fullmatch(name) else []
