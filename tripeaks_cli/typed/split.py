"""Cut free text into boards: deal lines, boards as they lie, positions, titles and comments."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice, takewhile
from typing import NamedTuple

from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.game.cards import DECK_NAMES, DECK_SIZE, RANKS, SUITS
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.typed.board import TypedBoard
from tripeaks_cli.typed.games import Expected, Games, Stated, is_heading, read_comment, read_heading
from tripeaks_cli.typed.lex import (
    ANY_SPELLING,
    BOARD_MARKER,
    GAP,
    NOT_A_CARD,
    UNSEEN,
    Pile,
    TypedLine,
    has_suit,
    lone_number,
    scan,
    title_note,
)
from tripeaks_cli.typed.resolve import (
    MID_GAME,
    Entry,
    not_a_card,
    plain_cards,
    read_deal,
    read_freely,
    whole_deal,
)
from tripeaks_cli.typed.shapes import shapes_of
from tripeaks_cli.wording import quoted

MAX_LINE = 1_000_000

NumberedLine = tuple[int, str]


_MAX_BOARD_LINES = 1000
# What black-hole-solver prints between the boards of its log.
_SOLVER_REMARK = re.compile(
    r"(?:(?:Solved|Unsolved|Intractable)!|Deal talon|Move a card from stack \d+ to the foundations"
    r"|Info: Card moved is \w\w|={20}|-{20}|Iteration: \d+|At most \d+ cards could be played\."
    r"|Total number of states checked is \d+\.|This scan generated \d+ states\.)\s*"
)


class _Lookahead:
    """Lines that can be read ahead, and are passed only once a board has been made of them."""

    def __init__(self, lines: Iterable[NumberedLine]) -> None:
        self._rest = self._without_blanks(lines)
        self._ahead: deque[NumberedLine] = deque()
        self.last_number = 0  # of the lines read, blank ones too

    def _without_blanks(self, lines: Iterable[NumberedLine]) -> Iterator[NumberedLine]:
        for self.last_number, text in lines:
            if text and not text.isspace() and not _SOLVER_REMARK.fullmatch(text):
                yield self.last_number, text

    def __iter__(self) -> Iterator[NumberedLine]:
        for line in self._rest:
            yield line
            while self._ahead:
                yield self._ahead.popleft()

    def put_back(self, line: NumberedLine) -> None:
        self._ahead.appendleft(line)

    def ahead(self) -> Iterator[NumberedLine]:
        yield from list(self._ahead)
        length = sum(len(text) for _, text in self._ahead)
        for line in self._rest:
            self._ahead.append(line)
            length += len(line[1])
            if len(self._ahead) > _MAX_BOARD_LINES or length > 2 * MAX_LINE:
                raise TripeaksError(
                    f"line {self._ahead[0][0]}: no board ends within "
                    f"{_MAX_BOARD_LINES:,} lines or 2 MB"
                )
            yield line

    def skip(self, count: int) -> None:
        for _ in range(count):
            self._ahead.popleft()


# --- Where one board ends and the next begins, when counting to 52 does not tell


def _begins_another(line: TypedLine, board: TypedBoard, expected: Expected) -> bool:
    """Whether `line` cannot be more of `board`."""
    if BOARD_MARKER.match(line.text) or is_heading(line.text):
        return True
    if not line.groups:
        return False
    if label := line.groups[0].label:
        is_continued = board.labels[-1:] == [label] and label is not Pile.WASTE
        return label in board.labels and not is_continued
    above = board.lines[-1]
    if above.labels and not above.words and above.stock_count is None:
        return False  # the cards of that label
    variant = _likely_game(board, expected)
    if _has_no_room(board, len(line.tokens), variant, expected):
        return True
    return _is_past_tableau(board, variant) and _looks_like_first_row(line, board)


def _has_no_room(board: TypedBoard, count: int, variant: Variant, expected: Expected) -> bool:
    size = variant.layout.size
    if board.labels[-1:] == [Pile.GONE]:
        gaps = sum(token.name == GAP for token in board.tokens)
        named = board.size - gaps + len(board.pile(Pile.GONE))
        return count > size and named + count > variant.cards.total()
    if board.size >= expected.longest or board.size == variant.line_length:
        # A game that begins with no waste card has one more place once it is under way.
        return variant.has_first_waste or not board.has_gaps or count > 1
    # A board a little too long has extra cards, and is not two boards.
    return count > size and board.size > size // 2 and board.size + count > expected.longest + 2


def _is_past_tableau(board: TypedBoard, variant: Variant) -> bool:
    began_with_tableau = board.lines[0].labels[:1] in ([], [Pile.TABLEAU])
    if board.is_labelled and began_with_tableau:
        return True
    return sum(board.lengths) >= variant.layout.size + (not board.is_labelled)


def _looks_like_first_row(line: TypedLine, board: TypedBoard) -> bool:
    if line.is_marked_pile:
        return False
    if line.picture_columns or any(token.name == GAP for token in line.tokens):
        return True
    after_a_blank = line.number > board.lines[-1].number + 1
    return after_a_blank and len(line.tokens) == len(board.lines[0].tokens) > 1


def _likely_game(board: TypedBoard, expected: Expected) -> Variant:
    """The game whose shape the lines so far begin, or have."""
    lengths = board.lengths
    for variant in expected.variants:
        for shape in [
            *(shape.lengths for shape in shapes_of(variant.layout)),
            (variant.layout.size,),
        ]:
            if lengths[: len(shape)] == shape[: len(lengths)] and expected.could_be(variant):
                return variant
    return expected.variant


# --- Cutting the text
#
# Each board is read in the first of these ways that works:
#
# 1. as a deal line, spelt as we write it;
# 2. as the lines that hold the next 52 cards, with marks such as `--` as separators;
# 3. as the lines up to the next board, in any spelling. Only this way reports errors.


_MAX_TITLE_LINES = 20
_MAX_BOARD_TOKENS = 2000
_NO_CARDS = re.compile(r'[\s,;|"]*+(?:#(?!#)|//|$)')  # a comment, or a spreadsheet's empty row


def read_typed(lines: Iterable[NumberedLine], games: Games) -> Iterator[Entry]:
    return _TypedText(lines, games).entries()


@dataclass
class _Passage:
    """The lines of one board, and what stands above it."""

    stated: Stated
    board: TypedBoard
    titles: list[TypedLine] = field(default_factory=list)
    length: int = 0  # in lines

    @property
    def has_begun(self) -> bool:
        return any(line.words for line in self.board.lines)


class _InnerTitle(NamedTuple):
    """A line of words that comes after some of a board's cards."""

    line: TypedLine
    room: int  # how many more cards the board could hold at that point


class _TypedText:
    def __init__(self, lines: Iterable[NumberedLine], games: Games) -> None:
        self._lookahead, self._games = _Lookahead(lines), games
        self._stated: Stated = {}
        self._all_titled = True  # words between untitled boards are likelier a spoilt board
        self._boards = 0

    def entries(self) -> Iterator[Entry]:
        for number, text in self._lookahead:
            cards = plain_cards(text)
            expected = self._games.expected(number, self._stated) if cards else None
            if expected and expected.is_deal_line(cards):
                self._all_titled, self._boards = False, self._boards + 1
                # Someone who names the game and spells cards as we do knows our order too.
                yield Entry(number, cards, self._stated, assumes_order=not expected.named)
            elif _NO_CARDS.match(text):
                self._stated = {**self._stated, **read_comment(number, text)}
            elif entry := self._deal_under_picture(number, text):
                self._boards += 1
                yield entry
            else:
                self._lookahead.put_back((number, text))
                if entry := self._next_52_cards() or self._up_to_next_board():
                    yield entry

    def _deal_under_picture(self, number: int, text: str) -> Entry | None:
        """With special cards, the picture that `show` draws is for people, and a line follows."""
        heading = read_heading(text, self._games.options)
        stated = {**self._stated, **heading, **({} if self._boards else self._stated)}
        if not (heading and (variant := self._games.expected(number, stated).variant).specials):
            return None
        below = takewhile(lambda line: not is_heading(line[1]), self._lookahead.ahead())
        for count, (deal_number, line) in enumerate(below, 1):
            if (cards := line.strip().removeprefix("Deal:")) != line.strip():
                self._lookahead.skip(count)
                self._stated = stated
                return read_deal(deal_number, cards.strip(), stated, self._games)
        with located(f"line {number}"):
            variant.require_plain(MID_GAME)
        return None

    def _next_52_cards(self) -> Entry | None:
        passage = _Passage(self._stated, TypedBoard())
        board, lines = passage.board, self._lookahead.ahead()
        for number, text in lines:
            line = scan(number, text)
            self._note_settings(passage, line)
            if line.title_word is not None or is_heading(text):
                if board.size or not self._may_be_title(line, passage):
                    return None
                passage.titles.append(line)
                continue
            if line.words:
                if not (expected := self._games.expected(number, passage.stated)).whole_deck:
                    return None
                board.whole_stocks = expected.whole_stocks
            board.add(line)
            if board.size >= DECK_SIZE:
                if _lists_gone_cards(*next(lines, (0, ""))):
                    return None
                with suppress(TripeaksError):
                    return self._passed(passage, whole_deal(board, passage.stated, self._games))
                if _is_one_deck(board) and (marked := _with_marks(board.lines)):
                    # Then the marks only separate, and must not make two boards of it.
                    return self._passed(passage, read_freely(marked, passage.stated, self._games))
                return None
        return None

    def _up_to_next_board(self) -> Entry | None:
        passage = _Passage(self._stated, TypedBoard())
        board, tokens = passage.board, 0
        lines: list[TypedLine] = []
        last_line = None
        inner_title: _InnerTitle | None = None
        for number, text in self._lookahead.ahead():
            line = scan(number, text, ANY_SPELLING)
            is_title = _is_plainly_a_title(line) and self._may_be_title(line, passage)
            if passage.has_begun:
                expected = self._games.expected(board.lines[0].number, passage.stated)
                if is_title and not inner_title and _may_name_a_pile(line):
                    inner_title = _InnerTitle(line, room=expected.longest - board.size)
                if (is_title and passage.titles) or _begins_another(line, board, expected):
                    last_line = number - 1
                    break
            self._note_settings(passage, line)
            if is_title and not passage.has_begun:
                passage.titles.append(line)
            elif line.groups or line.is_marked_pile:
                lines.append(line)
                if line.labels or (lone_number(line) or 0) <= len(RANKS):
                    board.add(line)
                if (tokens := tokens + len(line.tokens)) > _MAX_BOARD_TOKENS:
                    break
        if any(scan(line.number, line.text).words for line in lines):  # more than marks
            last_line = last_line or self._lookahead.last_number
            try:
                entry = read_freely(lines, passage.stated, self._games, last_line)
            except TripeaksError:
                if inner_title:
                    self._check_is_no_heading(inner_title)
                raise
            return self._passed(passage, entry)
        for title in passage.titles:
            advice = "" if self._boards else ", and no boards follow"
            raise not_a_card(title.title_word or "Board", title.number, advice)
        self._lookahead.skip(passage.length)
        self._stated = passage.stated
        return None

    def _check_is_no_heading(self, title: _InnerTitle) -> None:
        """Refuse a title whose cards below would fit into the board above: it names a pile."""
        later = (line for line in self._lookahead.ahead() if line[0] > title.line.number)
        scanned = (scan(number, text, ANY_SPELLING) for number, text in later)
        below = takewhile(lambda line: not _is_plainly_a_title(line), scanned)
        count = sum(len(line.tokens) for line in islice(below, title.room + 1))
        if 0 < count <= title.room:
            heading = " ".join(title.line.words)
            raise TripeaksError(
                f"line {title.line.number}: the heading {quoted(heading)} is not known: use "
                "Tableau:, Waste: and Stock:, or put # before a comment. If the stock is listed "
                "with its next card last, also give --stock-reversed"
            )

    def _note_settings(self, passage: _Passage, line: TypedLine) -> None:
        passage.length += 1
        heading = read_heading(line.text, self._games.options)
        if heading and not self._boards:
            heading |= passage.stated
        comment = {} if heading else read_comment(line.number, line.text)
        passage.stated = {**passage.stated, **heading, **comment}

    def _may_be_title(self, line: TypedLine, passage: _Passage) -> bool:
        may_have_title = self._all_titled or is_heading(line.text)
        return may_have_title and len(passage.titles) < _MAX_TITLE_LINES

    def _passed(self, passage: _Passage, entry: Entry) -> Entry:
        """Move on past a board that has been read."""
        self._lookahead.skip(passage.length)
        self._stated, self._boards = passage.stated, self._boards + 1
        is_marked = any(BOARD_MARKER.match(line.text) for line in passage.board.lines)
        self._all_titled &= bool(passage.titles) or is_marked
        titles = [line for line in passage.titles if not is_heading(line.text)]
        noted = [title for title in titles if title.holds_cards] or titles[:1]
        return entry.with_note("; ".join(map(title_note, noted)))


def _may_name_a_pile(title: TypedLine) -> bool:
    has_word = any(word.isalpha() for word in title.words)
    return has_word and not title.holds_cards and not is_heading(title.text)


def _is_one_deck(board: TypedBoard) -> bool:
    names = sorted(token.name for token in board.tokens)
    return names in (sorted(DECK_NAMES), sorted(RANKS * len(SUITS)))


def _with_marks(lines: list[TypedLine]) -> list[TypedLine]:
    """The lines in any spelling, if that finds marks such as `--` or `*` in them."""
    free = [scan(line.number, line.text, ANY_SPELLING) for line in lines]
    return free if any(t.name in (GAP, UNSEEN) for line in free for t in line.tokens) else []


def _lists_gone_cards(number: int, text: str) -> bool:
    return text.lstrip().lower().startswith(Pile.GONE) and not scan(number, text).title_word


def _is_plainly_a_title(line: TypedLine) -> bool:
    """Stricter than `title_word`: a position does not show by its count that a line was lost."""
    if is_heading(line.text):
        return True
    if line.title_word is None or (line.labels and ":" in line.text):
        return False
    is_wordy = any(token.name == NOT_A_CARD and len(token.word) > 3 for token in line.tokens)
    return is_wordy or not any(has_suit(t.name) or t.name in (GAP, UNSEEN) for t in line.tokens)
