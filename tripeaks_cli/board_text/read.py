"""Read the text of one board, in whichever spelling of cards suits it."""

from contextlib import suppress
from dataclasses import replace
from operator import itemgetter

from tripeaks_cli.board_text.board import TypedBoard
from tripeaks_cli.board_text.games import Games, Stated
from tripeaks_cli.board_text.lex import (
    ANY_SPELLING,
    MAX_TYPED,
    FreeSpelling,
    Pile,
    TypedLine,
    scan,
    with_counts_read,
)
from tripeaks_cli.board_text.resolve import Entry, entry_of
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import (
    CARD_BY_NAME,
    DECK_SIZE,
)


def plain_cards(text: str) -> bytes:
    """Return the cards of a line that is spelt exactly as we write it, or else empty bytes.

    This is the fast path for files that we wrote ourselves.
    """
    if " " not in text:
        return b""  # For a single word, itemgetter would return a number instead of a tuple.
    try:
        # itemgetter looks up all the words in one call, which is faster than a loop.
        return bytes(itemgetter(*text.split(" "))(CARD_BY_NAME))
    except KeyError:
        return b""


def read_deal(line_number: int, text: str, stated: Stated, games: Games) -> Entry:
    """Read text that holds exactly one board, such as a CSV cell or a JSON string."""
    expected = games.expected(line_number, stated)
    if cards := expected.deal_line_in(plain_cards(text)):
        return Entry(line_number, cards, stated)
    if len(text) > MAX_TYPED:
        raise TripeaksError(f"line {line_number}: this is too long to be one deal")
    lines = text.splitlines()
    if expected.whole_deck:
        board = TypedBoard(expected.whole_stocks)
        for line in lines:
            board.add(scan(line_number, line))
        with suppress(TripeaksError):
            return whole_deal(board, stated, games)
    scanned = [scan(line_number, line, ANY_SPELLING) for line in lines]
    if not any(line.words for line in scanned):
        raise TripeaksError(f"line {line_number}: the deal is empty")
    return read_freely(scanned, stated, games)


def whole_deal(board: TypedBoard, stated: Stated, games: Games) -> Entry:
    """Return the entry for a board that is a deal of 52 cards. Raise an error for any other."""
    if board.size != DECK_SIZE or Pile.GONE in board.piles:
        raise TripeaksError("this is not one whole deck")
    entry = entry_of(board, stated, games)
    if entry.position:
        raise TripeaksError("this is a position, which may go on below")
    return entry


def read_freely(
    lines: list[TypedLine], stated: Stated, games: Games, last_line_number: int = 0
) -> Entry:
    """Read the lines of one board in the free spelling that suits them.

    In a game of one whole deck, marks such as `--` stand for cards only if the lines do not make a
    whole deal without them. `last_line_number` is the number of the board's last line, which may be
    a blank line after its cards.
    """
    spelling = FreeSpelling.of(lines)
    expected = games.expected(lines[0].number, stated)
    if expected.whole_deck:
        unmarked = _gathered(lines, replace(spelling, marks_are_cards=False, dots_are_cards=False))
        if unmarked.size == DECK_SIZE and Pile.GONE not in unmarked.piles:
            return entry_of(unmarked, stated, games)
        if unmarked.size in (variant.deal_line_length for variant in expected.variants):
            with suppress(TripeaksError):
                entry = entry_of(unmarked, stated, games)
                if not entry.position:
                    return entry
    board = _gathered(lines, spelling)
    board.last_line_number = last_line_number
    return entry_of(board, stated, games)


def _gathered(lines: list[TypedLine], spelling: FreeSpelling) -> TypedBoard:
    """Scan the lines again in `spelling`, and gather their cards into a board."""
    rescanned = [scan(line.number, line.text, spelling) for line in lines]
    board = TypedBoard()
    for line in with_counts_read(rescanned, spelling):
        board.add(line)
    return board
