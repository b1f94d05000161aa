"""The lexer, which finds the labels and cards on a typed line.

A "word" is a piece of text as it was typed, such as `10h`. A "name" is our own spelling of a card,
such as `TH`, or of a rank alone. A "run" is a word that holds several cards, such as `7H8S9D`. A
"mark" is punctuation that may stand for a card. It is either a "gap" such as `--`, for a card that
is gone, or a sign such as `??` or `*`, for an unknown card: one that the typist has not seen.
"""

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
from tripeaks_cli.wording import counted

# --- Words, and the cards that they spell regardless of context


UNSEEN = CARD_NAMES[cards.UNKNOWN]  # `??`, an unknown card
GAP = CARD_NAMES[cards.NO_CARD]  # `--`, which stands in place of a card that is gone
WILD = CARD_NAMES[cards.WILD]  # `WW`
NOT_A_CARD = ""

# Pieces of regular expressions.
RANK = f"[{RANKS}]"
SUIT = f"[{SUITS}]"

_SUITED = frozenset(DECK_NAMES)
# Matches the text between separators, quotes and brackets: `7H` and `8S` in `["7H", "8S"]`.
_WORD = re.compile(r"[^\s,;|\"'`\u2018\u2019\u201c\u201d\[\]()<>\u200b\ufeff]+")
# Matches a rank that a space separates from its suit symbol, as in `10 ♥`.
_LOOSE_SYMBOL = re.compile(r"(?<![^\s,;])(10|\w) (?=[♣♦♥♠♧♢♡♤][\ufe0e\ufe0f]?(?!\w))")
_SUITED_RUN = re.compile(rf"(?:{RANK}{SUIT}|\?\?)++")  # such as `7H??8S`
_RANK_RUN = re.compile(rf"[{RANKS}?]+")  # such as `Q9?5`
_SUIT_FIRST = re.compile(SUIT + RANK)  # such as `H7`


class Token(NamedTuple):
    """One card, mark or unrecognised word. A run gives one token for each of its cards."""

    name: str  # a card such as "TS", a rank alone, WILD, UNSEEN, GAP or NOT_A_CARD
    line_number: int
    word: str  # the whole word that the token was read from


Tokens = list[Token]


def words_with_marks(text: str) -> list[str]:
    """Split text into words, keeping marks such as `--` and `*`."""
    if not text.isascii():
        text = _LOOSE_SYMBOL.sub(r"\1", unicodedata.normalize("NFKC", text))
    return _WORD.findall(text)


def bare(word: str) -> str:
    """Strip the punctuation and Markdown emphasis around a word. A mark becomes empty."""
    word = word.rstrip(".").strip(":*")
    return word if word.strip("-=*_") else ""


def split_words(text: str) -> list[str]:
    """Split text into words, dropping marks and the punctuation around each word."""
    return list(filter(None, map(bare, words_with_marks(text))))


def count_cards(words: list[str]) -> int:
    return sum(len(names_in(word)) for word in words)


def has_suit(name: str) -> bool:
    return name in _SUITED


def names_in(word: str) -> list[str]:
    """Return the names of the cards in a word: one name, several if it is a run, or none."""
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


# --- Spellings
#
# A spelling is a set of rules for reading words as cards. There are several, because the meaning
# of a word depends on the rest of its board: `0` is a ten if the other cards are ranks alone, but
# it is an unknown card if they have suits.


_RANK_WORDS = "ace two three four five six seven eight nine ten jack queen king".split()  # noqa: SIM905
_DASHES = "-\N{EN DASH}\N{EM DASH}"
_GAP = re.compile(f"[{_DASHES}]{{1,2}}")  # one or two dashes of any kind
# Matches an Ace, Jack, Queen or King that is written as a number, such as `1` or `12D`.
_NUMBERED = re.compile(rf"({'|'.join(NUMBERED_RANKS)})({SUIT}?)")
# Matches a card in words, such as `7 of Hearts` or `queen of spades`.
_RANK_OF_SUIT = re.compile(
    rf"\b(1[0-3]|[1-9atjqk]|{'|'.join(_RANK_WORDS)}) +of +(club|diamond|heart|spade)s?\b",
    re.I | re.A,
)
# Matches one card or mark in a run with suits: `7H`, `--`, `.` and `0S` in `7H--.0S`.
_IN_SUITED_RUN = re.compile(rf"(?:{RANK}|0){SUIT}|\?\?|--|WW|[0.*]")
# Matches one rank or mark in a run of ranks: each character of `Q9-.0`.
_IN_RANK_RUN = re.compile(rf"[{RANKS}0W?.*-]")
_LIST_NUMBER = re.compile(r"\s*(\d)\.\s", re.ASCII)  # the `3. ` that begins an item of a list
_NAME_BY_MARK = {"?": UNSEEN, ".": UNSEEN, "*": UNSEEN, "-": GAP, "W": WILD}

# Phrases that people write, each with the standard text that replaces it.
_PHRASES = [
    (re.compile(pattern, re.I | re.A), replacement)
    for pattern, replacement in [
        # The `##` in `7H ## 8S` or at the end of a line, but not in the comment `## My board`
        (r"(?<!\S)##(?=\s*$|\s+\S{1,3}(?!\S))", UNSEEN),
        # `Peaks:`, `peaks =` or `Board:`
        (r"^\s*(?:peaks\s*(?::|=|$)|board\s*:)", "Tableau: "),
        # `Pile:`, `Draw:` or `Draw pile:`
        (r"^\s*(?:pile|draw|draw pile)\s*:", "Stock: "),
        # The label in `Deck: 22 cards`
        (r"^\s*deck\s*:(?=\s*\d{1,3} +cards?\b)", "Stock: "),
        # `draw =` or `draw_pile =`
        (r"\bdraw(?:[_ ](?:cards|pile))?\s*=", "Stock: "),
        # `tableau_cards` or `waste_pile`
        (r"\b(tableau|waste|stock|gone)_(?:cards?|pile)\b", r"\1"),
        # `Stock: empty` or `waste = None`
        (r"\b(waste|stock|talon|gone)[\s:=]+\(?(?:empty|none|nothing)\b", rf"\1: {GAP}"),
        # `Waste [  ]`
        (r"\bwaste[\s:]+\[ *\]", f"Waste: {GAP}"),
        # `Stock [##] 23`
        (r"\bstock \[(?:##|  )\] (\d+)\b", r"Stock: \1 cards"),
    ]
]


class PlainSpelling:
    """The strict spelling, in which marks such as `--` only separate cards."""

    # If true, `8.` at the start of a line is an Eight and an unknown card, not a list number.
    dots_are_cards = False

    def rephrased(self, text: str) -> str:
        """Return the line, with each phrase that this spelling knows replaced by standard text."""
        return text

    def words(self, text: str) -> list[str]:
        """Split text into words."""
        return split_words(text)

    def names(self, word: str) -> list[str]:
        """Return the names of the cards that a word spells, which may be none."""
        return names_in(word)


@dataclass(frozen=True)
class FreeSpelling(PlainSpelling):
    """The lenient spelling, which also reads `7 of Hearts`, ranks as 1 to 13, wilds and marks."""

    marks_are_cards: bool = True  # If false, marks only separate cards.
    suited: bool = False  # whether the board's cards have suits
    ranks_run_together: bool = False  # whether the board has runs of ranks, such as `Q945`
    dots_are_cards: bool = False

    @classmethod
    def of(cls, lines: list["TypedLine"]) -> "FreeSpelling":
        """Infer the spelling of one board from all of its lines."""
        words = {word for line in lines for word in line.words}
        names_by_word = [cls().names(word) for word in words]
        suited = any(has_suit(name) for names in names_by_word for name in names)
        rank_counts = (sum(len(name) == 1 for name in names) for names in names_by_word)
        has_runs = not suited and any(count > 1 for count in rank_counts)
        numbers = [int(found[1]) for line in lines if (found := _LIST_NUMBER.match(line.text))]
        is_numbered_list = len(lines) == 1 or any(b == a + 1 for a, b in pairwise(numbers))
        return cls(
            suited=suited,
            ranks_run_together=has_runs,
            dots_are_cards=has_runs and not is_numbered_list,
        )

    def rephrased(self, text: str) -> str:
        for phrase, replacement in _PHRASES:
            text = phrase.sub(replacement, text)
        return _RANK_OF_SUIT.sub(_abbreviated_card, text)

    def words(self, text: str) -> list[str]:
        if not self.marks_are_cards:
            return split_words(text)
        words = (word.strip(":") for word in words_with_marks(text))
        return [word for word in words if bare(word) or self.names(word)]

    def names(self, word: str) -> list[str]:
        word = word.upper()
        if has_suit(word):
            return [word]
        word = plain_name(word)
        card = bare(word)
        if _GAP.fullmatch(word):
            return [GAP]
        if card in (WILD, "JOKER", "WILD"):
            return [WILD]
        if numbered := _NUMBERED.fullmatch(card):
            rank_number, suit = numbered.groups()
            return [NUMBERED_RANKS[rank_number] + suit]
        if self.ranks_run_together and word != UNSEEN and (run := _rank_run(word)):
            return run
        if self.suited and card and not card.strip("0"):
            return [UNSEEN] * len(card)  # If the cards have suits, each bare 0 is an unknown card.
        if word in (".", "*", "..", "**"):
            return [UNSEEN]
        if not card:
            return []
        return names_in(card) or _suited_run(word) or _rank_run(word)


PLAIN = PlainSpelling()
ANY_SPELLING = FreeSpelling()  # for a line that is read before the rest of its board is known


def _abbreviated_card(phrase: re.Match[str]) -> str:
    """Return the short form of a match of _RANK_OF_SUIT, such as `7H` for `Seven of Hearts`."""
    rank, suit = phrase[1].lower(), phrase[2][0]
    if rank in _RANK_WORDS:
        rank = RANKS[_RANK_WORDS.index(rank)]
    return rank + suit


def _pieces(pattern: re.Pattern[str], word: str) -> list[str]:
    """Cut a word into matches of `pattern`. Return an empty list if anything is left over."""
    pieces = pattern.findall(word)
    return pieces if sum(map(len, pieces)) == len(word) else []


def _suited_run(word: str) -> list[str]:
    """Return the names in a run of suited cards and marks, or an empty list for any other word."""
    pieces = _pieces(_IN_SUITED_RUN, word)
    names = [UNSEEN if len(piece) == 1 else piece.replace("0", "T") for piece in pieces]
    return names if any(map(has_suit, names)) else []


def _rank_run(word: str) -> list[str]:
    """Return the names in a run of ranks and marks, or an empty list for any other word."""
    pieces = _pieces(_IN_RANK_RUN, word)
    return [_NAME_BY_MARK.get(piece, piece.replace("0", "T")) for piece in pieces]


# --- Lines


class Pile(StrEnum):
    """The part of a board that a label such as `Stock:` introduces."""

    TABLEAU = "tableau"
    WASTE = "waste"
    STOCK = "stock"
    GONE = "gone"


# The most cards that a title may name, unless at least half of its words are not cards.
_MOST_CARDS_IN_TITLE = 4
MAX_TYPED = 20_000  # the most characters that the words of one line or CSV cell may total
COMMENT = re.compile(r"#|//")
# Matches `[START BOARD]` and `[END BOARD]`, which black-hole-solver prints around each board.
BOARD_MARKER = re.compile(r"\s*\[(start|end) board\]\s*$", re.I | re.A)

_PILE_BY_LABEL = {pile.value: pile for pile in Pile} | {
    "discard": Pile.WASTE,
    "foundation": Pile.WASTE,
    "foundations": Pile.WASTE,
    "talon": Pile.STOCK,
}
_LABELS = "|".join(_PILE_BY_LABEL)
# Matches a label, such as `Waste:`, `discard pile =` or `Stock (23 cards):`.
_LABEL = re.compile(
    rf"\b({_LABELS})\b(?: pile| card)?(?:\s*\(\d+(?: cards)?\))?\s*[:=]?", re.I | re.A
)
# Matches the size of the stock, as in `Stock: 12 cards`, `talon 12 left` or `Stock (12):`.
_STOCK_COUNT = re.compile(
    r"\b(?:stock|talon)(?: pile)?[\s:=(]+(\d{1,3})"
    r"(?: +(?:cards?(?: left| remaining)?|left)\b\)?|\)(?=\s*[:=]))",
    re.I | re.A,
)
# Matches a prefix that only numbers its line, such as `Row 2:`, `Board #7:` or `3.`.
_ORDINAL = re.compile(
    r"\s*(?:(?:board|deal|deck|game|level|row|col|column|(?:draw )?pile|draw)\s*#?\d*\s*:"
    r"|\d+[:.)](?=\s))",
    re.I,
)
_ROW_NUMBER = re.compile(r"\s*row\s*#?(\d{1,2})\s*:", re.I | re.A)  # such as `Row 2:`
# Matches a face-down card that cannot be the start of a comment: `[##]`, or each `##` in `## ##`.
_FACE_DOWN = re.compile(r"\[##\]|(?<!\S)##(?= +##(?!\S))|(?<=## )##(?!\S)")
_GROUP_END = re.compile(r"[|;\])]")  # a bar, a semicolon or a closing bracket
# Matches a card in a picture of a board: `[7H]`, `*7H*`, `(7H)` or `>7H<`.
_DRAWN_CARD = re.compile(r"[\[*(>]\S\S[\]*)<]")
_PICTURE_ROW = re.compile(rf"(?:\s*+{_DRAWN_CARD.pattern})++\s*")  # such as `  [##]  [7H]`


class Segment(NamedTuple):
    """A group of cards on one line: those after a label, or between separators such as `|`."""

    label: Pile | None
    tokens: list[Token]


class TypedLine(NamedTuple):
    """One line of text, with the labels and cards that `scan` found on it."""

    number: int
    text: str  # the line exactly as it was typed
    groups: list[Segment]
    words: list[str]  # all words except labels, numbering and comments
    stock_count: int | None = None  # the 12 of `Stock: 12 cards`

    @property
    def tokens(self) -> list[Token]:
        return [token for group in self.groups for token in group.tokens]

    @property
    def labels(self) -> list[Pile]:
        return [group.label for group in self.groups if group.label]

    @property
    def row_numbers(self) -> list[int]:
        """Return the numbers in prefixes such as `Row 2:`."""
        return [int(number) for number in _ROW_NUMBER.findall(self.text)]

    @property
    def is_marked_pile(self) -> bool:
        """Return whether the line begins with a colon, which marks it as a pile of the tableau.

        black-hole-solver begins each pile with a colon, even an empty one.
        """
        return self.text.lstrip().startswith(":")

    @property
    def picture_columns(self) -> list[int]:
        """Return the column of text at which each card begins, for a row of a picture.

        A picture is a board as `show` draws it. For any other line, return an empty list.
        """
        if not _PICTURE_ROW.fullmatch(self.text):
            return []
        return [card.start() for card in _DRAWN_CARD.finditer(self.text)]

    @property
    def holds_cards(self) -> bool:
        """Return whether the line has words that are really meant as cards.

        The words of a title may spell cards by chance, as in `as`, `Ah` or `Level 3`. Such words
        are treated as cards only if more than half of the words on the line are cards.
        """
        suited = [token.word for token in self.tokens if has_suit(token.name)]
        has_obvious_card = any(word.isupper() or not word.isalpha() for word in suited)
        rank_count = sum(len(token.name) == 1 and len(token.word) <= 2 for token in self.tokens)
        return has_obvious_card or 2 * (len(suited) + rank_count) > len(self.words)

    @property
    def title_word(self) -> str | None:
        """Return the first word that is not a card, if the line reads as prose.

        Return None for a line of cards, even if some of the cards are mistyped.
        """
        other_words = [token.word for token in self.tokens if token.name == NOT_A_CARD]
        if not other_words:
            return None
        card_count = len(self.words) - len(other_words)
        if self.holds_cards and card_count > max(_MOST_CARDS_IN_TITLE, len(other_words)):
            return None
        if any(map(_is_mistyped_run, other_words)):
            return None
        short_word_count = sum(len(word) <= 3 for word in self.words)
        has_real_word = any(len(word) > 3 or not word.isascii() for word in other_words)
        is_prose = (has_real_word or len(self.words) <= 2) and short_word_count < 20
        return other_words[0] if is_prose else None


def _is_mistyped_run(word: str) -> bool:
    """Return whether an unrecognised word is long and consists mostly of ranks and suits."""
    card_characters = sum(character in RANKS + "CDHS0" for character in word.upper())
    return len(word) > 20 and card_characters > 0.8 * len(word)


def title_note(title: TypedLine) -> str:
    """Return the note that says that a line was skipped as a title."""
    skipped = ", so the cards in it were ignored" if title.holds_cards else ""
    return f"line {title.number} was read as a title{skipped}"


def scan(line_number: int, typed: str, spelling: PlainSpelling = PLAIN) -> TypedLine:
    """Find the labels and cards on the line `typed`, ignoring its numbering and any comment."""
    if BOARD_MARKER.match(typed):
        return TypedLine(line_number, typed, groups=[], words=[])
    text = spelling.rephrased(typed)
    if not (spelling.dots_are_cards and _LIST_NUMBER.match(text)):
        text = _without_ordinal(text)
    # Face-down cards are replaced first, because their `#` would start a comment.
    text = _FACE_DOWN.sub(f" {UNSEEN} ", text)
    text = COMMENT.split(text, 1)[0]
    if len(text) > MAX_TYPED and sum(map(len, words_with_marks(text))) > MAX_TYPED:
        raise TripeaksError(
            f"line {line_number} is too long for one board: put each board on its own line"
        )
    stock_count = None
    if spelling is not PLAIN and (count_phrase := _STOCK_COUNT.search(text)):
        stock_count = int(count_phrase[1])
        text = text.replace(count_phrase[0], "Stock: ")

    # The pieces alternate: the text before any label, a label, the text after it, and so on.
    pieces = _LABEL.split(text)
    labels = [None, *(_PILE_BY_LABEL[label.lower()] for label in pieces[1::2])]
    # In a picture, the brackets around each card do not separate groups.
    is_picture_row = spelling is not PLAIN and _PICTURE_ROW.fullmatch(typed)
    groups = []
    all_words = []
    for label, piece in zip(labels, pieces[::2], strict=True):
        words = spelling.words(piece)
        all_words += words
        word_groups = [words] if is_picture_row else _grouped(piece, words, spelling)
        for word_group in word_groups:
            tokens = [
                Token(name, line_number, word)
                for word in word_group
                for name in spelling.names(word) or [NOT_A_CARD]
            ]
            if label or tokens:
                groups.append(Segment(label, tokens))
            label = None  # Only the first group after a label carries it.
    return TypedLine(line_number, typed, groups, all_words, stock_count)


def _without_ordinal(text: str) -> str:
    """Remove a prefix that only numbers the line, such as `Row 2:` or `3.`."""
    if ordinal := _ORDINAL.match(text):
        rest = text[ordinal.end() :]
        # In `7. 8. 9.`, the first number is a rank like the others.
        if not re.match(r"\s*\w{1,2}\.", rest):
            return rest
    return text


def _grouped(text: str, words: list[str], spelling: PlainSpelling) -> list[list[str]]:
    """Divide the `words` of `text` into the rows or piles that share this line.

    First try dividing the line at bars, semicolons and brackets. Then try making each word a group,
    since a word may be a run. A division is used only if at least two of its groups have three or
    more cards. If neither is used, all the words form one group.
    """
    pieces = _GROUP_END.split(text)
    if len(pieces) == 1 and all(len(word) <= 2 for word in words):
        return [words]
    by_separator = list(filter(None, map(spelling.words, pieces))) if len(pieces) > 1 else [words]
    by_word = [[word] for word in words]
    for groups in (by_separator, by_word):
        sizes = (sum(len(spelling.names(word)) for word in group) for group in groups)
        if 1 < len(groups) < DECK_SIZE and sum(size > 2 for size in sizes) > 1:
            return groups
    return [words]


# --- Numbers that count cards instead of naming them


_MOST_IN_A_COUNT = 99  # On a board without suits, a larger number is read as a run of ranks.


def lone_number(line: TypedLine) -> int | None:
    """Return the number that is the only word on a line, or None for any other line."""
    return _small_number(line.words[0]) if len(line.words) == 1 else None


def _small_number(word: str) -> int | None:
    """Return the value of a word of one to three digits, or None for any other word."""
    return int(word) if word.isascii() and word.isdigit() and len(word) <= 3 else None


def with_counts_read(lines: list[TypedLine], spelling: FreeSpelling) -> list[TypedLine]:
    """Return the lines of a board, with the numbers that count cards no longer read as cards.

    A line that holds only the number of cards below it is dropped. A number that is given instead
    of the stock's cards, as in `Stock: 12`, becomes its line's `stock_count`.
    """
    kept = []
    for index, line in enumerate(lines):
        count = lone_number(line)
        if count is not None and _stands_for_the_stock(lines, index):
            line = line._replace(groups=[Segment(Pile.STOCK, line.tokens)])
        line = _with_stock_counted(line, spelling)
        if count and not line.labels:
            cannot_be_a_rank = spelling.suited or count > len(RANKS)
            if cannot_be_a_rank and _counts_what_follows(count, line, lines[index + 1 :]):
                continue
        kept.append(line)
    return kept


def _stands_for_the_stock(lines: list[TypedLine], index: int) -> bool:
    """Return whether `lines[index]` is unlabelled, and is all that is given for the stock.

    The line must follow a bare `Stock:` or a lone waste card, and must be followed by a label or
    by the end of the board.
    """
    next_is_unlabelled = index + 1 < len(lines) and not lines[index + 1].labels
    if index == 0 or lines[index].labels or next_is_unlabelled:
        return False
    above = lines[index - 1]
    if above.groups[-1:] == [Segment(Pile.STOCK, [])]:
        return above.stock_count is None
    three_above = lines[max(0, index - 3) : index]
    is_one_card_per_line = all(len(line.tokens) <= 1 for line in three_above)
    has_stock_label = any(Pile.STOCK in line.labels for line in lines)
    return len(above.tokens) == 1 and not (is_one_card_per_line or has_stock_label)


def _with_stock_counted(line: TypedLine, spelling: FreeSpelling) -> TypedLine:
    """Return the line, with its `stock_count` set if only a number follows `Stock:`.

    If the board's cards have no suits, a number of one or two digits could also be the ranks of the
    stock's cards, so raise an error.
    """
    for index, (label, tokens) in enumerate(line.groups):
        if label is not Pile.STOCK or not tokens or line.stock_count is not None:
            continue
        word = tokens[0].word
        count = _small_number(word)
        later_groups = line.groups[index + 1 :]
        stock_continues = bool(later_groups) and not later_groups[0].label
        is_one_word = len(tokens) == max(1, len(spelling.names(word)))
        if count is None or stock_continues or not is_one_word:
            continue
        if spelling.suited:
            groups = [*line.groups[:index], Segment(Pile.STOCK, []), *later_groups]
            return line._replace(groups=groups, stock_count=count)
        if count <= _MOST_IN_A_COUNT:
            advice = f"If it is the size, write `Stock: {count} cards`"
            if ranks := " ".join(token.name for token in tokens):
                advice += f". If it is not, write `Stock: {counted(len(tokens), 'card')}: {ranks}`"
            raise TripeaksError(
                f"line {line.number}: {word} could be the stock's size or a card in it. {advice}"
            )
    return line


def _counts_what_follows(count: int, line: TypedLine, later: list[TypedLine]) -> bool:
    """Return whether the first few of the `later` lines hold exactly `count` cards.

    Raise an error if they hold `count + 1` cards instead. The extra card is probably the waste
    card, but nothing shows whether it is the first card or the last.
    """
    running_totals = list(accumulate(len(other.tokens) for other in later))
    if count not in running_totals and count + 1 in running_totals:
        raise TripeaksError(
            f"line {line.number}: {count} is not a card, and seems to count the stock. But "
            f"{count + 1} cards follow, and the waste card could be the first or the last of them. "
            "Put Waste: before the waste card, and Stock: before the stock"
        )
    return count in running_totals


# --- Telling cards on the command line from a mistyped file name


# An argument with at least this many cards is a board. Any words in it that are not cards are
# reported as typing mistakes.
_CARDS_IN_A_DEAL = 8
# An argument that is longer than this, and has only letters and digits, is read as a run of cards
# and not as a file name.
_LONGEST_NAME = 48
_PATH_SIGN = re.compile(r"[/\\]|\.[a-z]+$")  # a slash, or a suffix such as `.txt`


def looks_like_cards(text: str) -> bool:
    """Return whether an argument is meant as a board or a position, even if it has mistakes.

    This is called for an argument that is not the name of an existing file.
    """
    if "\n" in text.strip():
        return True
    if _PATH_SIGN.search(text):
        return False
    line = scan(1, text, ANY_SPELLING)
    names = [token.name for token in line.tokens if token.name != NOT_A_CARD]
    if len(names) >= _CARDS_IN_A_DEAL or (len(text) > _LONGEST_NAME and text.isalnum()):
        return True
    is_all_cards = len(names) == len(line.tokens) > 1
    return is_all_cards and (len(line.words) > 1 or all(map(has_suit, names)))


def is_a_card(word: str) -> bool:
    """Return whether a word is a single card or mark, which cannot be a board by itself."""
    tokens = scan(1, word, ANY_SPELLING).tokens
    return word in ("--", "??") or (len(tokens) == 1 and tokens[0].name != NOT_A_CARD)
