"""Free text, cut into boards: deal lines, boards as they lie, positions, titles and comments.

Each board is read in the first of these ways that works:

1. as a deal line, spelt as we write it;
2. as the lines that hold the next 52 cards, with marks such as `--` as separators;
3. as the lines up to the next board, in any spelling. Only this way reports errors.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from tripeaks_cli.boards.text.board import TypedBoard
from tripeaks_cli.boards.text.counts import lone_number, with_counts_read
from tripeaks_cli.boards.text.dealing import entry_of
from tripeaks_cli.boards.text.decoding import MAX_LINE, NumberedLine
from tripeaks_cli.boards.text.ends import begins_another
from tripeaks_cli.boards.text.entry import Entry
from tripeaks_cli.boards.text.faults import not_a_card
from tripeaks_cli.boards.text.games import Games, Stated
from tripeaks_cli.boards.text.lines import BOARD_MARKER, Pile, TypedLine, scan
from tripeaks_cli.boards.text.settings import is_heading, read_comment, read_heading
from tripeaks_cli.boards.text.spelling import FreeSpelling
from tripeaks_cli.boards.text.tokens import GAP, NOT_A_CARD, UNSEEN, has_suit
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import CARD_BY_NAME, DECK_SIZE, RANKS

_MAX_TITLE_LINES = 20
_MAX_BOARD_LINES = 1000
_MAX_BOARD_WORDS = 2000
_ANY_SPELLING = FreeSpelling()


def plain_cards(text: str) -> bytes:
    """The cards of a line spelt as we write it, quickly. Empty for any other line."""
    try:
        return bytes(map(CARD_BY_NAME.__getitem__, text.split(" ")))
    except KeyError:
        return b""


def read_deal(number: int, text: str, stated: Stated, games: Games) -> Entry:
    """The one board in a cell or a JSON string."""
    if games.expected(number, stated).is_deal_line(cards := plain_cards(text)):
        return Entry(number, cards, stated)
    lines = [(number, line) for line in text.splitlines()]
    if len(lines) > _MAX_BOARD_LINES or len(text) > MAX_LINE:
        raise TripeaksError(f"line {number}: this is too long to be one deal")
    board = TypedBoard(whole_deck=True)
    for line in lines:
        board.add(scan(*line))
    if board.size == DECK_SIZE and games.expected(number, stated).guessing:
        with suppress(TripeaksError):
            return _whole_deal(board, stated, games)
    scanned = [scan(*line, _ANY_SPELLING) for line in lines]
    if not any(line.words for line in scanned):
        raise TripeaksError(f"line {number}: the deal is empty")
    return _read_freely(scanned, stated, games)


def read_typed(lines: Iterable[NumberedLine], games: Games) -> Iterator[Entry]:
    return _TypedText(lines, games).entries()


class _Backlog:
    """Lines that can be read ahead, and are passed only once a board has been made of them."""

    def __init__(self, lines: Iterable[NumberedLine]) -> None:
        self._rest = (line for line in lines if line[1] and not line[1].isspace())
        self._ahead: deque[NumberedLine] = deque()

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
                raise _TooLongError
            yield line

    def skip(self, count: int) -> None:
        for _ in range(count):
            self._ahead.popleft()


class _TooLongError(Exception):
    pass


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


class _TypedText:
    def __init__(self, lines: Iterable[NumberedLine], games: Games) -> None:
        self._backlog, self._games = _Backlog(lines), games
        self._stated: Stated = {}
        self._all_titled = True  # words between untitled boards are likelier a spoilt board
        self._boards = 0

    def entries(self) -> Iterator[Entry]:
        for number, text in self._backlog:
            cards = plain_cards(text)
            if cards and self._games.expected(number, self._stated).is_deal_line(cards):
                self._all_titled, self._boards = False, self._boards + 1
                yield Entry(number, cards, self._stated)
            elif text.lstrip().startswith(("# ", "//")) or text.strip() == "#":
                self._stated = {**self._stated, **read_comment(number, text)}
            else:
                self._backlog.put_back((number, text))
                try:
                    entry = self._next_52_cards() or self._up_to_next_board()
                except _TooLongError:
                    raise TripeaksError(
                        f"line {number}: no board ends within {_MAX_BOARD_LINES:,} lines or 2 MB"
                    ) from None
                yield from [entry] if entry else []

    def _next_52_cards(self) -> Entry | None:
        passage = _Passage(self._stated, TypedBoard(whole_deck=True))
        board, lines = passage.board, self._backlog.ahead()
        for number, text in lines:
            line = scan(number, text)
            self._note_settings(passage, line)
            if line.title_word is not None or is_heading(text):
                if board.size or not self._may_be_title(line, passage):
                    return None
                passage.titles.append(line)
                continue
            if line.words and not self._games.expected(number, passage.stated).guessing:
                return None
            board.add(line)
            if board.size >= DECK_SIZE:
                following = scan(*next(lines, (0, "")))
                if following.labels[:1] == [Pile.GONE] and following.title_word is None:
                    return None
                with suppress(TripeaksError):
                    return self._passed(passage, _whole_deal(board, passage.stated, self._games))
                return None
        return None

    def _up_to_next_board(self) -> Entry | None:
        passage = _Passage(self._stated, TypedBoard())
        board, lines = passage.board, []
        for number, text in self._backlog.ahead():
            line = scan(number, text, _ANY_SPELLING)
            is_title = _is_plainly_a_title(line) and self._may_be_title(line, passage)
            if passage.has_begun:
                expected = self._games.expected(board.lines[0].number, passage.stated)
                if (is_title and passage.titles) or begins_another(line, board, expected):
                    break
            self._note_settings(passage, line)
            if is_title and not passage.has_begun:
                passage.titles.append(line)
            elif line.groups or line.is_column:
                lines.append(line)
                if line.labels or (lone_number(line) or 0) <= len(RANKS):
                    board.add(line)
                if sum(len(line.words) for line in lines) > _MAX_BOARD_WORDS:
                    break
        if any(token.name not in (GAP, UNSEEN) for line in lines for token in line.tokens) or any(
            "?" in line.text for line in lines
        ):
            return self._passed(passage, _read_freely(lines, passage.stated, self._games))
        for title in passage.titles:
            advice = "" if self._boards else ", and no boards follow"
            raise not_a_card(title.title_word or "Board", title.number, advice)
        self._backlog.skip(passage.length)
        self._stated = passage.stated
        return None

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
        self._backlog.skip(passage.length)
        self._stated, self._boards = passage.stated, self._boards + 1
        is_marked = any(BOARD_MARKER.match(line.text) for line in passage.board.lines)
        self._all_titled &= bool(passage.titles) or is_marked
        titles = [line for line in passage.titles if not is_heading(line.text)]
        if titles and (entry.position or not entry.note):
            notes = f"line {titles[0].number} was read as a title", entry.note
            return entry._replace(note="; ".join(filter(None, notes)))
        return entry


def _is_plainly_a_title(line: TypedLine) -> bool:
    """Stricter than `title_word`: a position does not show by its count that a line was lost."""
    if is_heading(line.text):
        return True
    if line.title_word is None or (line.labels and ":" in line.text):
        return False
    is_wordy = any(token.name == NOT_A_CARD and len(token.word) > 3 for token in line.tokens)
    return is_wordy or not any(has_suit(t.name) or t.name in (GAP, UNSEEN) for t in line.tokens)


def _whole_deal(board: TypedBoard, stated: Stated, games: Games) -> Entry:
    if board.size != DECK_SIZE or Pile.GONE in board.piles:
        raise TripeaksError("this is not one whole deck")
    entry = entry_of(board, stated, games)
    if entry.position:
        raise TripeaksError("this is a position, which may go on below")
    return entry


def _read_freely(lines: list[TypedLine], stated: Stated, games: Games) -> Entry:
    """In TriPeaks and Golf, marks stand for cards only if there is no whole deal without them."""
    spelling = FreeSpelling.of(word for line in lines for word in line.words)
    expected = games.expected(lines[0].number, stated)
    if expected.guessing:
        unmarked = _gathered(lines, replace(spelling, marks_are_cards=False))
        if unmarked.size == DECK_SIZE and Pile.GONE not in unmarked.piles:
            return entry_of(unmarked, stated, games)
        if unmarked.size in (variant.line_length for variant in expected.variants):
            with suppress(TripeaksError):
                if not (entry := entry_of(unmarked, stated, games)).position:
                    return entry
    return entry_of(_gathered(lines, spelling), stated, games)


def _gathered(lines: list[TypedLine], spelling: FreeSpelling) -> TypedBoard:
    board = TypedBoard()
    for line in with_counts_read([scan(x.number, x.text, spelling) for x in lines], spelling):
        board.add(line)
    return board
