"""Cut free text into boards.

The text may mix deal lines, boards typed row by row, positions, titles and comments. Nothing has
to separate one board from the next, so the end of a board is found by counting its cards, or else
by guessing where the next one begins.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice, takewhile
from typing import NamedTuple

from tripeaks_cli.board_text.board import TypedBoard
from tripeaks_cli.board_text.games import (
    Expected,
    Games,
    Stated,
    is_heading,
    read_comment,
    read_heading,
)
from tripeaks_cli.board_text.lex import (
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
from tripeaks_cli.board_text.mistakes import not_a_card
from tripeaks_cli.board_text.read import plain_cards, read_deal, read_freely, whole_deal
from tripeaks_cli.board_text.resolve import MID_GAME, Entry
from tripeaks_cli.board_text.shapes import shapes_of
from tripeaks_cli.decoding import MAX_LINE
from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.game.cards import DECK_NAMES, DECK_SIZE, RANKS, SUITS
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.wording import quoted

NumberedLine = tuple[int, str]  # a line number, and the text of that line


_MAX_BOARD_LINES = 1000
# Matches a line that black-hole-solver prints between the boards of its log, such as `Solved!` or
# `Move a card from stack 4 to the foundations`.
_SOLVER_REMARK = re.compile(
    r"(?:(?:Solved|Unsolved|Intractable)!|Deal talon|Move a card from stack \d+ to the foundations"
    r"|Info: Card moved is \w\w|={20}|-{20}|Iteration: \d+|At most \d+ cards could be played\."
    r"|Total number of states checked is \d+\.|This scan generated \d+ states\.)\s*"
)


class _Lookahead:
    """A stream of lines that can be read ahead, so that several readings of a board can be tried.

    Iterating over it consumes lines, but `ahead` does not. Blank lines and the remarks of
    black-hole-solver are dropped.
    """

    def __init__(self, lines: Iterable[NumberedLine]) -> None:
        self._rest = self._without_blanks(lines)
        self._ahead: deque[NumberedLine] = deque()
        self.last_line_number = 0  # the last line read from the input, even if it was dropped

    def _without_blanks(self, lines: Iterable[NumberedLine]) -> Iterator[NumberedLine]:
        for line_number, text in lines:
            self.last_line_number = line_number
            if text and not text.isspace() and not _SOLVER_REMARK.fullmatch(text):
                yield line_number, text

    def __iter__(self) -> Iterator[NumberedLine]:
        for line in self._rest:
            yield line
            while self._ahead:
                yield self._ahead.popleft()

    def put_back(self, line: NumberedLine) -> None:
        self._ahead.appendleft(line)

    def ahead(self) -> Iterator[NumberedLine]:
        """Yield the coming lines without consuming them."""
        yield from list(self._ahead)
        length = sum(len(text) for _, text in self._ahead)
        for line_number, text in self._rest:
            self._ahead.append((line_number, text))
            length += len(text)
            if len(self._ahead) > _MAX_BOARD_LINES or length > 2 * MAX_LINE:
                first_line_number, _ = self._ahead[0]
                raise TripeaksError(
                    f"line {first_line_number}: no board ends within "
                    f"{_MAX_BOARD_LINES:,} lines or 2 MB"
                )
            yield line_number, text

    def skip(self, count: int) -> None:
        """Consume the first `count` of the lines that `ahead` has yielded."""
        for _ in range(count):
            self._ahead.popleft()


# --- Guessing where the next board begins, for boards that are not simply 52 cards


def _begins_another(line: TypedLine, board: TypedBoard, expected: Expected) -> bool:
    """Return whether `line` cannot be part of `board`, and so ends it."""
    if BOARD_MARKER.match(line.text) or is_heading(line.text):
        return True
    if not line.groups:
        return False
    if label := line.groups[0].label:
        # A label that the board already has begins a new board. The exception is a repeat of the
        # latest label, which continues that pile, unless the pile is the waste.
        is_continued = board.labels[-1:] == [label] and label is not Pile.WASTE
        return label in board.labels and not is_continued
    above = board.lines[-1]
    if above.labels and not above.words and above.stock_count is None:
        return False  # The line above is a label alone, and these are its cards.
    variant = _likely_game(board, expected)
    if _has_no_room(board, len(line.tokens), variant, expected):
        return True
    return _is_past_tableau(board, variant) and _looks_like_first_row(line, board)


def _has_no_room(board: TypedBoard, count: int, variant: Variant, expected: Expected) -> bool:
    """Return whether a line of `count` cards must belong to another board, as this one is full."""
    size = variant.layout.size
    if board.labels[-1:] == [Pile.GONE]:
        gaps = sum(token.name == GAP for token in board.tokens)
        named = board.size - gaps + len(board.pile(Pile.GONE))
        return count > size and named + count > variant.cards.total()
    if board.size >= expected.longest or board.size == variant.deal_line_length:
        # If a game begins with no waste card, a position can be one card longer than the deal line,
        # because it has a waste card as well as a card or a gap for every spot.
        return variant.has_first_waste or not board.has_gaps or count > 1
    # If the line makes the board only one or two cards too long, that is probably a typing mistake,
    # and not the start of a second board.
    return count > size and board.size > size // 2 and board.size + count > expected.longest + 2


def _is_past_tableau(board: TypedBoard, variant: Variant) -> bool:
    """Return whether the board already has its tableau, and has gone on to the waste or stock."""
    began_with_tableau = board.lines[0].labels[:1] in ([], [Pile.TABLEAU])
    if board.is_labelled and began_with_tableau:
        return True
    if board.is_labelled:
        return sum(board.lengths) >= variant.layout.size
    return sum(board.lengths) > variant.layout.size


def _looks_like_first_row(line: TypedLine, board: TypedBoard) -> bool:
    """Return whether `line` looks like the start of a new tableau, rather than more stock."""
    if line.is_marked_pile:
        return False
    if line.picture_columns or any(token.name == GAP for token in line.tokens):
        return True
    after_a_blank = line.number > board.lines[-1].number + 1
    return after_a_blank and len(line.tokens) == len(board.lines[0].tokens) > 1


def _likely_game(board: TypedBoard, expected: Expected) -> Variant:
    """Return the first game with a shape that fits the rows so far, or else the expected game."""
    lengths = board.lengths
    for variant in expected.variants:
        candidates = [shape.lengths for shape in shapes_of(variant.layout)]
        candidates.append((variant.layout.size,))  # the whole tableau on one line
        for candidate in candidates:
            agrees_so_far = lengths[: len(candidate)] == candidate[: len(lengths)]
            if agrees_so_far and expected.could_be(variant):
                return variant
    return expected.variant


# --- Cutting the text
#
# Each board is read in the first of these ways that works:
#
# 1. as a deal line in exactly the spelling that we write, which is the fastest way;
# 2. as the lines that hold the next 52 cards, where marks such as `--` only separate cards;
# 3. as the lines up to the next board, in any spelling.
#
# If the first two ways do not give a valid board, they report no error. The third way reports it.


_MAX_TITLE_LINES = 20
_MAX_BOARD_TOKENS = 2000
# Matches a line that is only a comment, or a spreadsheet's empty row such as `;;;`.
_NO_CARDS = re.compile(r'[\s,;|"]*+(?:#(?!#)|//|$)')


def read_typed(lines: Iterable[NumberedLine], games: Games) -> Iterator[Entry]:
    """Yield an entry for each board in the lines of a typed text."""
    return _TypedText(lines, games).entries()


@dataclass
class _Passage:
    """The part of the text that is being tried as one board, with the titles above it."""

    stated: Stated
    board: TypedBoard
    titles: list[TypedLine] = field(default_factory=list)
    line_count: int = 0  # the number of lines to consume if this reading succeeds

    @property
    def has_begun(self) -> bool:
        """Return whether the board has any words yet."""
        return any(line.words for line in self.board.lines)


class _InnerTitle(NamedTuple):
    """A line that looks like a title, but comes after some of a board's cards."""

    line: TypedLine
    room: int  # how many more cards the board could hold at that point


class _TypedText:
    """Reads one text. A setting that the text states for a board also applies to later boards."""

    def __init__(self, lines: Iterable[NumberedLine], games: Games) -> None:
        self._lookahead = _Lookahead(lines)
        self._games = games
        self._stated: Stated = {}
        # A title is accepted only if every earlier board had one. Among boards without titles, a
        # line that looks like a title is more likely to be a damaged board.
        self._all_titled = True
        self._boards_read = 0

    def entries(self) -> Iterator[Entry]:
        for line_number, text in self._lookahead:
            cards = plain_cards(text)
            expected = self._games.expected(line_number, self._stated) if cards else None
            if expected and (cards := expected.deal_line_in(cards)):
                self._all_titled = False
                self._boards_read += 1
                # If the game is named and the cards are spelt as we write them, they are surely in
                # the order of our deal line, so no note about the order is needed.
                yield Entry(line_number, cards, self._stated, assumes_order=not expected.named)
            elif _NO_CARDS.match(text):
                self._stated = {**self._stated, **read_comment(line_number, text)}
            elif entry := self._deal_under_picture(line_number, text):
                self._boards_read += 1
                yield entry
            else:
                self._lookahead.put_back((line_number, text))
                if entry := self._next_52_cards() or self._up_to_next_board():
                    yield entry

    def _deal_under_picture(self, line_number: int, text: str) -> Entry | None:
        """Read the output of `show` for a game with special cards, if `text` is its heading.

        The picture of such a game cannot be read back, so `show` prints a `Deal:` line below it.
        Return None if `text` is not such a heading.
        """
        heading = read_heading(text, self._games.options)
        if not heading:
            return None
        stated = {**self._stated, **heading}
        if not self._boards_read:
            stated.update(self._stated)  # Comments above the first board override its heading.
        variant = self._games.expected(line_number, stated).variant
        if not variant.specials:
            return None
        for count, (later_number, later_text) in enumerate(self._lookahead.ahead(), 1):
            if is_heading(later_text):
                break
            if later_text.strip().startswith("Deal:"):
                self._lookahead.skip(count)
                self._stated = stated
                deal_line = later_text.strip().removeprefix("Deal:").strip()
                return read_deal(later_number, deal_line, stated, self._games)
        with located(f"line {line_number}"):
            variant.require_plain(MID_GAME)
        return None

    def _next_52_cards(self) -> Entry | None:
        """Try to read the coming lines as one whole deck. On failure, consume nothing."""
        board = TypedBoard()
        passage = _Passage(self._stated, board)
        lines = self._lookahead.ahead()
        for line_number, text in lines:
            line = scan(line_number, text)
            self._include_line(passage, line)
            if line.title_word is not None or is_heading(text):
                if board.size or not self._may_be_title(line, passage):
                    return None
                passage.titles.append(line)
                continue
            if line.words:
                expected = self._games.expected(line_number, passage.stated)
                if not expected.whole_deck:
                    return None
                board.whole_stocks = expected.whole_stocks
            board.add(line)
            if board.size >= DECK_SIZE:
                next_line = next(lines, None)
                if next_line and _lists_gone_cards(*next_line):
                    return None
                with suppress(TripeaksError):
                    return self._accept(passage, whole_deal(board, passage.stated, self._games))
                if _is_one_deck(board) and (marked := _with_marks(board.lines)):
                    # The deck is complete without the marks, so they only separate cards. Reading
                    # up to the next board would count them as cards, and find two boards.
                    return self._accept(passage, read_freely(marked, passage.stated, self._games))
                return None
        return None

    def _up_to_next_board(self) -> Entry | None:
        """Read the lines up to the next board as one board, in any spelling.

        If the lines hold no cards and no title, consume them and return None.
        """
        # `board` is used only to find where the lines end. `read_freely` builds the real board.
        board = TypedBoard()
        passage = _Passage(self._stated, board)
        lines: list[TypedLine] = []
        token_count = 0
        last_line_number = None
        inner_title: _InnerTitle | None = None
        for line_number, text in self._lookahead.ahead():
            line = scan(line_number, text, ANY_SPELLING)
            is_title = _is_plainly_a_title(line) and self._may_be_title(line, passage)
            if passage.has_begun:
                expected = self._games.expected(board.lines[0].number, passage.stated)
                if is_title and not inner_title and _may_name_a_pile(line):
                    inner_title = _InnerTitle(line, room=expected.longest - board.size)
                if (is_title and passage.titles) or _begins_another(line, board, expected):
                    last_line_number = line_number - 1
                    break
            self._include_line(passage, line)
            if is_title and not passage.has_begun:
                passage.titles.append(line)
            elif line.groups or line.is_marked_pile:
                lines.append(line)
                # A lone number that is too big to be a rank is a count of cards. It is not added to
                # `board`, where it would be mistaken for cards.
                if line.labels or (lone_number(line) or 0) <= len(RANKS):
                    board.add(line)
                token_count += len(line.tokens)
                if token_count > _MAX_BOARD_TOKENS:
                    break
        has_more_than_marks = any(scan(line.number, line.text).words for line in lines)
        if has_more_than_marks:
            last_line_number = last_line_number or self._lookahead.last_line_number
            try:
                entry = read_freely(lines, passage.stated, self._games, last_line_number)
            except TripeaksError:
                if inner_title:
                    self._check_is_not_a_label(inner_title)
                raise
            return self._accept(passage, entry)
        if passage.titles:
            title = passage.titles[0]
            advice = "" if self._boards_read else ", and no boards follow"
            raise not_a_card(title.title_word or "Board", title.number, advice)
        self._lookahead.skip(passage.line_count)
        self._stated = passage.stated
        return None

    def _check_is_not_a_label(self, title: _InnerTitle) -> None:
        """Raise an error if the cards below a title would fit into the board above it.

        The title is then really a label that we do not know, such as `Hole Card`.
        """
        if title.room <= 0:
            return
        later_lines = (
            scan(line_number, text, ANY_SPELLING)
            for line_number, text in self._lookahead.ahead()
            if line_number > title.line.number
        )
        below = takewhile(lambda line: not _is_plainly_a_title(line), later_lines)
        count = sum(len(line.tokens) for line in islice(below, title.room + 1))
        if 0 < count <= title.room:
            heading = " ".join(title.line.words)
            raise TripeaksError(
                f"line {title.line.number}: the heading {quoted(heading)} is not known: use "
                "Tableau:, Waste: and Stock:, or put # before a comment. If the stock is listed "
                "with its next card last, also give --stock-reversed"
            )

    def _include_line(self, passage: _Passage, line: TypedLine) -> None:
        """Count a line as part of the passage, and record the settings that it states."""
        passage.line_count += 1
        heading = read_heading(line.text, self._games.options)
        if heading and not self._boards_read:
            heading |= passage.stated  # Comments above the first board override its heading.
        comment = {} if heading else read_comment(line.number, line.text)
        passage.stated = {**passage.stated, **heading, **comment}

    def _may_be_title(self, line: TypedLine, passage: _Passage) -> bool:
        """Return whether a title is allowed at this point in the text."""
        may_have_title = self._all_titled or is_heading(line.text)
        return may_have_title and len(passage.titles) < _MAX_TITLE_LINES

    def _accept(self, passage: _Passage, entry: Entry) -> Entry:
        """Consume a passage that was read as `entry`. Return the entry, with notes on titles."""
        self._lookahead.skip(passage.line_count)
        self._stated = passage.stated
        self._boards_read += 1
        has_marker = any(BOARD_MARKER.match(line.text) for line in passage.board.lines)
        if not (passage.titles or has_marker):
            self._all_titled = False
        titles = [line for line in passage.titles if not is_heading(line.text)]
        noted = [title for title in titles if title.holds_cards] or titles[:1]
        return entry.with_note("; ".join(map(title_note, noted)))


def _may_name_a_pile(title: TypedLine) -> bool:
    """Return whether a title could instead be the label of a pile, in words that we do not know."""
    has_word = any(word.isalpha() for word in title.words)
    return has_word and not title.holds_cards and not is_heading(title.text)


def _is_one_deck(board: TypedBoard) -> bool:
    """Return whether a board has each of the 52 cards once, or each rank four times."""
    names = sorted(token.name for token in board.tokens)
    return names in (sorted(DECK_NAMES), sorted(RANKS * len(SUITS)))


def _with_marks(lines: list[TypedLine]) -> list[TypedLine]:
    """Scan the lines again in the free spelling, and return them if they hold marks such as `--`.

    Return an empty list if they hold none.
    """
    rescanned = [scan(line.number, line.text, ANY_SPELLING) for line in lines]
    has_marks = any(token.name in (GAP, UNSEEN) for line in rescanned for token in line.tokens)
    return rescanned if has_marks else []


def _lists_gone_cards(line_number: int, text: str) -> bool:
    """Return whether a line begins with the label `Gone`, and is not a title."""
    return text.lstrip().lower().startswith(Pile.GONE) and not scan(line_number, text).title_word


def _is_plainly_a_title(line: TypedLine) -> bool:
    """Return whether a line is a title, by a stricter test than `TypedLine.title_word`.

    If a line of a whole deal is mistaken for a title, the deal has too few cards and is refused. A
    position may have any number of cards, so the same mistake there could go unnoticed.
    """
    if is_heading(line.text):
        return True
    if line.title_word is None or (line.labels and ":" in line.text):
        return False
    has_real_word = any(token.name == NOT_A_CARD and len(token.word) > 3 for token in line.tokens)
    has_card = any(has_suit(token.name) or token.name in (GAP, UNSEEN) for token in line.tokens)
    return has_real_word or not has_card
