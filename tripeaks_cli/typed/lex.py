"""From a typed line to its labels and cards."""

import re
import unicodedata
from dataclasses import dataclass
from enum import StrEnum
from itertools import accumulate, pairwise
from typing import NamedTuple

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game import cards
from tripeaks_cli.game.cards import (
    CARD_NAMES,
    DECK_NAMES,
    DECK_SIZE,
    NUMBERED_RANKS,
    RANKS,
    SUITS,
    plain_name,
)

# --- Words, and the cards that they spell in any text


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


Tokens = list[Token]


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


# --- Spellings. What a mark means depends on the rest of its board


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
_LIST_NUMBER = re.compile(r"\s*(\d)\.\s", re.ASCII)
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

    dots_are_cards = False  # so `8.` at the start of a line is an Eight and a card not seen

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
    dots_are_cards: bool = False

    @classmethod
    def of(cls, lines: list["TypedLine"]) -> "FreeSpelling":
        """The spelling that the lines of one board call for."""
        spelt = [cls().names(word) for word in {word for line in lines for word in line.words}]
        suited = any(has_suit(name) for names in spelt for name in names)
        runs = not suited and any(sum(len(name) == 1 for name in names) > 1 for names in spelt)
        numbers = [int(found[1]) for line in lines if (found := _LIST_NUMBER.match(line.text))]
        is_a_list = len(lines) == 1 or any(b == a + 1 for a, b in pairwise(numbers))
        return cls(suited=suited, ranks_run_together=runs, dots_are_cards=runs and not is_a_list)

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
        if card in (WILD, "JOKER", "WILD"):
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


# --- Lines


class Pile(StrEnum):
    TABLEAU = "tableau"
    WASTE = "waste"
    STOCK = "stock"
    GONE = "gone"


_MOST_CARDS_IN_TITLE = 4  # A title may name more if at least half of its words are not cards.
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


class Segment(NamedTuple):
    """The cards after one label, or between two bars."""

    label: Pile | None
    tokens: list[Token]


class TypedLine(NamedTuple):
    number: int
    text: str  # as typed
    groups: list[Segment]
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
    def is_marked_pile(self) -> bool:
        """black-hole-solver begins each pile with a colon, even an empty one."""
        return self.text.lstrip().startswith(":")

    @property
    def picture_columns(self) -> list[int]:
        """Where each card begins, if this is a row of a picture such as `show` draws."""
        if not _PICTURE_ROW.fullmatch(self.text):
            return []
        return [card.start() for card in _DRAWN_CARD.finditer(self.text)]

    @property
    def holds_cards(self) -> bool:
        """Unlike the words of a title, which may happen to spell one: `as`, `Ah`, `Level 3`."""
        suited = [token.word for token in self.tokens if has_suit(token.name)]
        plainly = [word for word in suited if word.isupper() or not word.isalpha()]
        ranks = sum(len(token.name) == 1 and len(token.word) <= 2 for token in self.tokens)
        return bool(plainly) or 2 * (len(suited) + ranks) > len(self.words)

    @property
    def title_word(self) -> str | None:
        """The first word that is no card, if the line reads as prose and not as mistyped cards."""
        others = [token.word for token in self.tokens if token.name == NOT_A_CARD]
        cards_named = len(self.words) - len(others)
        is_mostly_cards = self.holds_cards and cards_named > max(_MOST_CARDS_IN_TITLE, len(others))
        if not others or is_mostly_cards:
            return None
        for word in others:
            mostly_ranks = sum(c in RANKS + "CDHS0" for c in word.upper()) > 0.8 * len(word)
            if mostly_ranks and len(word) > 20:
                return None
        short = sum(len(word) <= 3 for word in self.words)
        wordy = any(len(word) > 3 or not word.isascii() for word in others)
        return others[0] if (wordy or len(self.words) <= 2) and short < 20 else None


def title_note(title: TypedLine) -> str:
    """Return the note that says that a line was skipped as a title."""
    skipped = ", so the cards in it were ignored" if title.holds_cards else ""
    return f"line {title.number} was read as a title{skipped}"


def scan(number: int, typed: str, spelling: PlainSpelling = PLAIN) -> TypedLine:
    if BOARD_MARKER.match(typed):
        return TypedLine(number, typed, [], [])
    text = spelling.rephrased(typed)
    if not (spelling.dots_are_cards and _LIST_NUMBER.match(text)):
        text = _without_ordinal(text)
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
                groups.append(Segment(label, tokens))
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


# --- Numbers that count cards instead of naming them


_MOST_IN_A_COUNT = 99  # more digits are ranks run together


def lone_number(line: TypedLine) -> int | None:
    """The number that is the only word of a line."""
    return _number(line.words[0]) if len(line.words) == 1 else None


def _number(word: str) -> int | None:
    return int(word) if word.isascii() and word.isdigit() and len(word) <= 3 else None


def with_counts_read(lines: list[TypedLine], spelling: FreeSpelling) -> list[TypedLine]:
    """Without the lines that count the cards after them, and with `Stock: 12` as a count."""
    kept = []
    for index, line in enumerate(lines):
        count = lone_number(line)
        if count is not None and _stands_for_the_stock(lines, index):
            line = line._replace(groups=[Segment(Pile.STOCK, line.tokens)])
        line = _with_stock_counted(line, spelling)
        is_no_rank = count and not line.labels and (spelling.suited or count > len(RANKS))
        if not (count and is_no_rank and _counts_what_follows(count, line, lines[index + 1 :])):
            kept.append(line)
    return kept


def _stands_for_the_stock(lines: list[TypedLine], index: int) -> bool:
    """Whether an unlabelled line is all that follows `Stock:` or a lone waste card."""
    if not index or lines[index].labels or not all(x.labels for x in lines[index + 1 : index + 2]):
        return False
    above = lines[index - 1]
    if above.groups[-1:] == [Segment(Pile.STOCK, [])]:
        return above.stock_count is None
    is_a_card_a_line = all(len(line.tokens) <= 1 for line in lines[max(0, index - 3) : index])
    has_stock = any(Pile.STOCK in line.labels for line in lines)
    return len(above.tokens) == 1 and not (is_a_card_a_line or has_stock)


def _with_stock_counted(line: TypedLine, spelling: FreeSpelling) -> TypedLine:
    """A stock that is one number is a count among cards with suits, and in doubt among ranks."""
    for index, (label, tokens) in enumerate(line.groups):
        word = tokens[0].word if label is Pile.STOCK and tokens else ""
        count, goes_on = _number(word), any(not g.label for g in line.groups[index + 1 :][:1])
        is_one_word = len(tokens) == max(1, len(spelling.names(word)))
        if count is None or goes_on or not is_one_word or line.stock_count is not None:
            continue
        if spelling.suited:
            groups = [*line.groups[:index], Segment(Pile.STOCK, []), *line.groups[index + 1 :]]
            return line._replace(groups=groups, stock_count=count)
        if count <= _MOST_IN_A_COUNT:
            ranks = " ".join(token.name for token in tokens)
            listed = f", or `Stock: {len(tokens)} card{'s' * (len(tokens) > 1)}: {ranks}`"
            raise TripeaksError(
                f"line {line.number}: {word} may count the stock or be in it: "
                f"write `Stock: {count} cards`{listed if ranks else ''}"
            )
    return line


def _counts_what_follows(count: int, line: TypedLine, later: list[TypedLine]) -> bool:
    ends = list(accumulate(len(other.tokens) for other in later))
    if count not in ends and count + 1 in ends:
        raise TripeaksError(
            f"line {line.number}: {count} is not a card, and as a count it leaves the waste card "
            f"in doubt, since {count + 1} cards follow: put Waste: and Stock: in front of them"
        )
    return count in ends


# --- Telling cards on the command line from a mistyped file name


_CARDS_IN_A_DEAL = 8  # with this many, other words are likelier slips than part of a name
_LONGEST_NAME = 48


def looks_like_cards(text: str) -> bool:
    """Whether an argument that names no file is a board or a position, even a faulty one."""
    if "\n" in text.strip():
        return True
    if re.search(r"[/\\]|\.[a-z]+$", text):
        return False
    line = scan(1, text, ANY_SPELLING)
    names = [token.name for token in line.tokens if token.name != NOT_A_CARD]
    if len(names) >= _CARDS_IN_A_DEAL or (len(text) > _LONGEST_NAME and text.isalnum()):
        return True
    is_all_cards = len(names) == len(line.tokens) > 1
    return is_all_cards and (len(line.words) > 1 or all(map(has_suit, names)))


def is_a_card(word: str) -> bool:
    """Whether a word is one card, or the mark for one, and so no board by itself."""
    tokens = scan(1, word, ANY_SPELLING).tokens
    return word in ("--", "??") or (len(tokens) == 1 and tokens[0].name != NOT_A_CARD)
