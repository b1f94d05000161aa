"""Free text: deal lines, boards typed as they lie, titles and comments."""

import re
from collections.abc import Iterator
from typing import Any

from tripeaks_cli.boards.text.decoding import Lines
from tripeaks_cli.boards.text.entry import Entry, parse_value
from tripeaks_cli.boards.text.shapes import TypedBoard
from tripeaks_cli.boards.text.tokens import (
    UNKNOWN,
    Token,
    names_in,
    not_a_card,
    split_groups,
    tokens_in,
)
from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.game.cards import CARD_BY_NAME, DECK_SIZE, RANKS

RULE_NAMES = ("game", "wrap", "queens_on_kings", "stock_size", "scoring")
_COMMENT = re.compile(r"#|//")
_FACE_DOWN = re.compile(r"\[##\]|(?<!\S)##(?= +##(?!\S))|(?<=## )##(?!\S)")
_SETTING = re.compile(
    rf"\b(no[-_])?({'|'.join(RULE_NAMES).replace('_', '[-_]')})\s*=\s*([\w-]*)", re.I | re.A
)
_PARTS = {
    "waste": "waste",
    "discard": "waste",
    "foundation": "waste",
    "foundations": "waste",
    "stock": "stock",
    "talon": "stock",
    "tableau": "tableau",
}
_LABEL = re.compile(
    rf"\b({'|'.join(_PARTS)})\b(?: pile| card)?(?:\s*\(\d+(?: cards)?\))?\s*[:=]?", re.I | re.A
)
# "Row 2:", "Board #7:", "3.": these only count what follows.
_HEADING = re.compile(
    r"\s*(?:(?:board|deal|deck|game|level|row|col|column|(?:draw )?pile|draw)\s*#?\d*\s*:"
    r"|\d+[:.)](?=\s))",
    re.I,
)
_ROW_NUMBER = re.compile(r"\s*row\s*#?(\d{1,2})\s*:", re.I | re.A)
_MAX_TITLE_LINES = 20
_SPARE_CARDS = 2  # a board this much too long has extra cards, and is not two boards


def exact_deck(line: str) -> bytes | None:
    """The deck of a clean deal line, quickly; None for anything else."""
    try:
        deck = bytes(map(CARD_BY_NAME.__getitem__, line.split(" ")))
    except KeyError:
        return None
    return deck if len(deck) == DECK_SIZE == len(set(deck)) else None


def read_settings(number: int, line: str) -> dict[str, Any]:
    """The game and rules in a comment such as `# game=golf wrap=false`."""
    comment = _COMMENT.split(line, 1)[1:]
    settings = {}
    with located(f"line {number}"):
        for negation, spelled, value in _SETTING.findall(comment[0].lower()) if comment else []:
            name = spelled.replace("-", "_")
            if negation:
                raise TripeaksError(f"write {name}=true or {name}=false, not {negation}{spelled}")
            settings[name] = parse_value(name, value)
    return settings


def read_deal(number: int, text: str) -> Entry:
    """The one board in a cell or a JSON string."""
    if deck := exact_deck(text):
        return Entry(number, deck)
    board = TypedBoard()
    for line in text.splitlines():
        for label, words in _labelled_words(line):
            board.add(label, tokens_in(words, number))
    if not board.tokens:
        raise TripeaksError(f"line {number}: the deal is empty")
    return board.entry()


def read_typed(lines: Lines) -> Iterator[Entry]:
    stated: dict[str, Any] = {}
    board = TypedBoard()
    titles: list[tuple[str, int]] = []  # the first word and number of each line above this board
    all_titled, boards = True, 0
    for number, line in lines:
        if not (board.tokens or board.labelled) and (deck := exact_deck(line)):
            entry = Entry(number, deck, stated)
        else:
            stated = stated | read_settings(number, line)
            parts = _labelled_words(line)
            words = [word for _, some in parts for word in some]
            if (title := _title_word(words)) is not None:
                # Words between untitled boards are more likely a spoilt board than a title.
                if len(board.tokens) > DECK_SIZE - 2 * _SPARE_CARDS:
                    board.entry()
                if board.tokens or not all_titled or len(titles) >= _MAX_TITLE_LINES:
                    raise not_a_card(title, number, " (a comment starts with #)")
                titles.append((title, number))
                continue
            board.row_numbers += map(int, _ROW_NUMBER.findall(line))
            _add_line(board, [(label, tokens_in(some, number)) for label, some in parts])
            if len(board.tokens) < DECK_SIZE:
                continue
            entry = board.entry()
            with located(f"line {entry.line}"):
                entry = entry.stating(stated)
            board = TypedBoard()
        if titles and not entry.note:
            entry = entry._replace(note=f"line {titles[0][1]} was read as a title")
        all_titled, titles, boards = all_titled and bool(titles), [], boards + 1
        yield entry
    if board.tokens:
        board.entry()  # too short: raises
    if titles:
        raise not_a_card(*titles[0], "" if boards else ", and no boards follow")


def _add_line(board: TypedBoard, parts: list[tuple[str | None, list[Token]]]) -> None:
    count = sum(len(tokens) for _, tokens in parts)
    overflows = len(board.tokens) + count > DECK_SIZE + _SPARE_CARDS
    if overflows and len(board.tokens) > DECK_SIZE // 2 and (count >= DECK_SIZE // 2 or count < 8):
        board.entry()  # this line starts another board, so the last was too short: raises
    if count >= DECK_SIZE and board.tokens:
        first = board.tokens[0]
        if len(board.tokens) <= 2 * _SPARE_CARDS and len(first.name) == 1:
            raise not_a_card(first.word, first.line, " (a comment starts with #)")
        board.entry()
    for label, tokens in parts:
        if label or tokens:
            board.add(label, tokens)


def _labelled_words(line: str) -> list[tuple[str | None, list[str]]]:
    if heading := _HEADING.match(line):
        rest = line[heading.end() :]
        # "Board 7:" alone is a title, and "7. 8. 9." is ranks.
        if not re.match(r"\s*\w{1,2}\.", rest):
            line = rest
    pieces = _LABEL.split(_COMMENT.split(_FACE_DOWN.sub(f" {UNKNOWN} ", line), 1)[0])
    labels = [None, *(_PARTS[label.lower()] for label in pieces[1::2])]
    return [
        (None if later else label, words)
        for label, text in zip(labels, pieces[::2], strict=True)
        for later, words in enumerate(split_groups(text))
    ]


def _title_word(words: list[str]) -> str | None:
    """The first word that is no card, if the line reads as prose and not as mistyped cards."""
    others = [word for word in words if not names_in(word)]
    if not others or len(words) - len(others) > max(4, len(others)):
        return None
    for word in others:
        mostly_ranks = sum(c in RANKS + "CDHS0" for c in word.upper()) > 0.8 * len(word)
        if mostly_ranks and len(word) > 20:
            return None
    short = sum(len(word) <= 3 for word in words)
    wordy = any(len(word) > 3 or not word.isascii() for word in others)
    return others[0] if (wordy or len(words) <= 2) and short < 20 else None
