"""One typed line, split into its labels and its words."""

import re
from enum import StrEnum
from typing import NamedTuple

from tripeaks_cli.boards.text.spelling import PLAIN, PlainSpelling
from tripeaks_cli.boards.text.tokens import NOT_A_CARD, UNSEEN, Token, words_with_marks
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import DECK_SIZE, RANKS


class Pile(StrEnum):
    TABLEAU = "tableau"
    WASTE = "waste"
    STOCK = "stock"
    GONE = "gone"


MAX_TYPED = 20_000  # characters in the words of one line or cell
COMMENT = re.compile(r"#|//")
BOARD_MARKER = re.compile(r"\s*\[(start|end) board\]\s*$", re.I | re.A)  # black-hole-solver's

_PILE_BY_LABEL = {pile.value: pile for pile in Pile} | {
    "discard": Pile.WASTE,
    "foundation": Pile.WASTE,
    "foundations": Pile.WASTE,
    "talon": Pile.STOCK,
}
_LABELS = "|".join(_PILE_BY_LABEL)
_LABEL = re.compile(
    rf"\b({_LABELS})\b(?: pile| card)?(?:\s*\(\d+(?: cards)?\))?\s*[:=]?", re.I | re.A
)
_STOCK_COUNT = re.compile(
    r"\b(?:stock|talon)(?: pile)?[\s:=(]+(\d{1,3})"
    r"(?: +(?:cards?(?: left| remaining)?|left)\b\)?|\)(?=\s*[:=]))",
    re.I | re.A,
)
# "Row 2:", "Board #7:", "3.": these only count what follows.
_ORDINAL = re.compile(
    r"\s*(?:(?:board|deal|deck|game|level|row|col|column|(?:draw )?pile|draw)\s*#?\d*\s*:"
    r"|\d+[:.)](?=\s))",
    re.I,
)
_ROW_NUMBER = re.compile(r"\s*row\s*#?(\d{1,2})\s*:", re.I | re.A)
_FACE_DOWN = re.compile(r"\[##\]|(?<!\S)##(?= +##(?!\S))|(?<=## )##(?!\S)")
_GROUP_END = re.compile(r"[|;\])]")
_DRAWN_CARD = re.compile(r"[\[*(>]\S\S[\]*)<]")
_PICTURE_ROW = re.compile(rf"(?:\s*+{_DRAWN_CARD.pattern})++\s*")


class Group(NamedTuple):
    """The cards after one label, or between two bars."""

    label: Pile | None
    tokens: list[Token]


class TypedLine(NamedTuple):
    number: int
    text: str  # as typed
    groups: list[Group]
    words: list[str]
    stock_count: int | None = None  # as in "Stock: 12 cards"

    @property
    def tokens(self) -> list[Token]:
        return [token for group in self.groups for token in group.tokens]

    @property
    def labels(self) -> list[Pile]:
        return [group.label for group in self.groups if group.label]

    @property
    def row_numbers(self) -> list[int]:
        return [int(number) for number in _ROW_NUMBER.findall(self.text)]

    @property
    def is_column(self) -> bool:
        """black-hole-solver begins each column with a colon, even an empty one."""
        return self.text.lstrip().startswith(":")

    @property
    def picture_columns(self) -> list[int]:
        """Where each card begins, if this is a row of a picture such as `show` draws."""
        if not _PICTURE_ROW.fullmatch(self.text):
            return []
        return [card.start() for card in _DRAWN_CARD.finditer(self.text)]

    @property
    def title_word(self) -> str | None:
        """The first word that is no card, if the line reads as prose and not as mistyped cards."""
        others = [token.word for token in self.tokens if token.name == NOT_A_CARD]
        if not others or len(self.words) - len(others) > max(4, len(others)):
            return None
        for word in others:
            mostly_ranks = sum(c in RANKS + "CDHS0" for c in word.upper()) > 0.8 * len(word)
            if mostly_ranks and len(word) > 20:
                return None
        short = sum(len(word) <= 3 for word in self.words)
        wordy = any(len(word) > 3 or not word.isascii() for word in others)
        return others[0] if (wordy or len(self.words) <= 2) and short < 20 else None


def scan(number: int, typed: str, spelling: PlainSpelling = PLAIN) -> TypedLine:
    if BOARD_MARKER.match(typed):
        return TypedLine(number, typed, [], [])
    text = _without_ordinal(spelling.rephrased(typed))
    text = COMMENT.split(_FACE_DOWN.sub(f" {UNSEEN} ", text), 1)[0]
    if len(text) > MAX_TYPED and sum(map(len, words_with_marks(text))) > MAX_TYPED:
        raise TripeaksError(f"line {number} is too long for one board: put each on its own line")
    stock_count = None
    if spelling is not PLAIN and (counted := _STOCK_COUNT.search(text)):
        stock_count, text = int(counted[1]), text.replace(counted[0], "Stock: ")
    pieces = _LABEL.split(text)
    labels = [None, *(_PILE_BY_LABEL[label.lower()] for label in pieces[1::2])]
    in_one_row = spelling is not PLAIN and _PICTURE_ROW.fullmatch(typed)
    groups, all_words = [], []
    for label, piece in zip(labels, pieces[::2], strict=True):
        words = spelling.words(piece)
        all_words += words
        for some in [words] if in_one_row else _grouped(piece, words, spelling):
            tokens = [Token(n, number, w) for w in some for n in spelling.names(w) or [NOT_A_CARD]]
            if label or tokens:
                groups.append(Group(label, tokens))
            label = None
    return TypedLine(number, typed, groups, all_words, stock_count)


def _without_ordinal(text: str) -> str:
    if ordinal := _ORDINAL.match(text):
        rest = text[ordinal.end() :]
        # "7. 8. 9." is ranks.
        if not re.match(r"\s*\w{1,2}\.", rest):
            return rest
    return text


def _grouped(text: str, words: list[str], spelling: PlainSpelling) -> list[list[str]]:
    """The words, in the groups that bars, semicolons, brackets or runs set apart."""
    pieces = _GROUP_END.split(text)
    if len(pieces) == 1 and all(len(word) <= 2 for word in words):
        return [words]
    marked = list(filter(None, map(spelling.words, pieces))) if len(pieces) > 1 else [words]
    for groups in (marked, [[word] for word in words]):
        sizes = (sum(len(spelling.names(word)) for word in group) for group in groups)
        if 1 < len(groups) < DECK_SIZE and sum(size > 2 for size in sizes) > 1:
            return groups
    return [words]
