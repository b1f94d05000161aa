"""Ways to spell cards and marks. What a mark means depends on the rest of its board."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from tripeaks_cli.boards.text.tokens import (
    GAP,
    RANK,
    SUIT,
    UNSEEN,
    WILD,
    bare,
    has_suit,
    names_in,
    split_words,
    words_with_marks,
)
from tripeaks_cli.game.cards import NUMBERED_RANKS, RANKS, plain_name

_RANK_WORDS = "ace two three four five six seven eight nine ten jack queen king".split()  # noqa: SIM905
_DASHES = "-\N{EN DASH}\N{EM DASH}"
_GAP = re.compile(f"[{_DASHES}]{{1,2}}")
_NUMBERED = re.compile(rf"({'|'.join(NUMBERED_RANKS)})({SUIT}?)")
_RANK_OF_SUIT = re.compile(
    rf"\b(1[0-3]|[1-9atjqk]|{'|'.join(_RANK_WORDS)}) +of +(club|diamond|heart|spade)s?\b",
    re.I | re.A,
)
_IN_SUITED_RUN = re.compile(rf"(?:{RANK}|0){SUIT}|\?\?|--|WW|[0.*]")
_IN_RANK_RUN = re.compile(rf"[{RANKS}0W?.*-]")
_MARKS = dict.fromkeys("?.*", UNSEEN) | {"-": GAP, "W": WILD}

# Each is a phrase that people write, and what it is read as.
_PHRASES = [
    (re.compile(pattern, re.I | re.A), meaning)
    for pattern, meaning in [
        (r"(?<!\S)##(?=\s*$|\s+\S{1,3}(?!\S))", UNSEEN),
        (r"^\s*(?:peaks\s*(?::|=|$)|board\s*:)", "Tableau: "),
        (r"^\s*(?:pile|draw|draw pile)\s*:", "Stock: "),
        (r"^\s*deck\s*:(?=\s*\d{1,3} +cards?\b)", "Stock: "),
        (r"\bdraw(?:[_ ](?:cards|pile))?\s*=", "Stock: "),
        (r"\b(tableau|waste|stock|gone)_(?:cards?|pile)\b", r"\1"),
        (r"\b(waste|stock|talon|gone)[\s:=]+\(?(?:empty|none|nothing)\b", rf"\1: {GAP}"),
        (r"\bwaste[\s:]+\[ *\]", f"Waste: {GAP}"),
        (r"\bstock \[(?:##|  )\] (\d+)\b", r"Stock: \1 cards"),
    ]
]


class PlainSpelling:
    """Cards alone. Marks only separate them."""

    def rephrased(self, text: str) -> str:
        return text

    def words(self, text: str) -> list[str]:
        return split_words(text)

    def names(self, word: str) -> list[str]:
        return names_in(word)


@dataclass(frozen=True)
class FreeSpelling(PlainSpelling):
    """Also `7 of Hearts`, ranks as 1 to 13, and marks for cards that are gone or not seen."""

    marks_are_cards: bool = True
    suited: bool = False  # whether the board's cards have suits
    ranks_run_together: bool = False

    @classmethod
    def of(cls, words: Iterable[str]) -> "FreeSpelling":
        """The spelling that the words of one board call for."""
        spelt = {word: cls().names(word) for word in words}
        suited = any(has_suit(name) for names in spelt.values() for name in names)
        runs = any(sum(len(name) == 1 for name in names) > 1 for names in spelt.values())
        return cls(suited=suited, ranks_run_together=runs and not suited)

    def rephrased(self, text: str) -> str:
        for phrase, meaning in _PHRASES:
            text = phrase.sub(meaning, text)
        return _RANK_OF_SUIT.sub(_card_of, text)

    def words(self, text: str) -> list[str]:
        if not self.marks_are_cards:
            return split_words(text)
        words = (word.strip(":") for word in words_with_marks(text))
        return [word for word in words if bare(word) or self.names(word)]

    def names(self, word: str) -> list[str]:
        if has_suit(word := word.upper()):
            return [word]
        word = plain_name(word)
        card = bare(word)
        if _GAP.fullmatch(word):
            return [GAP]
        if card == WILD:
            return [WILD]
        if numbered := _NUMBERED.fullmatch(card):
            return [NUMBERED_RANKS[numbered[1]] + numbered[2]]
        if self.ranks_run_together and word != UNSEEN and (run := _rank_run(word)):
            return run
        if self.suited and card and not card.strip("0"):
            return [UNSEEN] * len(card)
        if word in (".", "*", "..", "**"):
            return [UNSEEN]
        return (names_in(card) or _suited_run(word) or _rank_run(word)) if card else []


PLAIN = PlainSpelling()
ANY_SPELLING = FreeSpelling()  # for a line whose board is not yet known


def _card_of(phrase: re.Match[str]) -> str:
    rank, suit = phrase[1].lower(), phrase[2][0]
    return (RANKS[_RANK_WORDS.index(rank)] if rank in _RANK_WORDS else rank) + suit


def _pieces(pattern: re.Pattern[str], word: str) -> list[str]:
    """The word cut into matches, if nothing is left over."""
    pieces = pattern.findall(word)
    return pieces if sum(map(len, pieces)) == len(word) else []


def _suited_run(word: str) -> list[str]:
    pieces = _pieces(_IN_SUITED_RUN, word)
    names = [UNSEEN if len(piece) == 1 else piece.replace("0", "T") for piece in pieces]
    return names if any(map(has_suit, names)) else []


def _rank_run(word: str) -> list[str]:
    pieces = _pieces(_IN_RANK_RUN, word)
    return [_MARKS.get(piece, piece.replace("0", "T")) for piece in pieces]
