"""Read text that is known to hold one board: a cell, a JSON string, or lines cut out."""

from contextlib import suppress
from dataclasses import replace
from operator import itemgetter

from tripeaks_cli.boards.text.board import TypedBoard
from tripeaks_cli.boards.text.counts import with_counts_read
from tripeaks_cli.boards.text.dealing import entry_of
from tripeaks_cli.boards.text.entry import Entry
from tripeaks_cli.boards.text.games import Games, Stated
from tripeaks_cli.boards.text.lines import MAX_TYPED, Pile, TypedLine, scan
from tripeaks_cli.boards.text.spelling import ANY_SPELLING, FreeSpelling
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import CARD_BY_NAME, DECK_SIZE


def plain_cards(text: str) -> bytes:
    """The cards of a line spelt as we write it, quickly. Empty for any other line."""
    try:
        # One call looks up every word. Given one word alone, it gives a number and no tuple.
        return bytes(itemgetter(*text.split(" "))(CARD_BY_NAME)) if " " in text else b""
    except KeyError:
        return b""


def read_deal(number: int, text: str, stated: Stated, games: Games) -> Entry:
    """The one board in a cell or a JSON string."""
    if games.expected(number, stated).is_deal_line(cards := plain_cards(text)):
        return Entry(number, cards, stated)
    lines = [(number, line) for line in text.splitlines()]
    if len(text) > MAX_TYPED:
        raise TripeaksError(f"line {number}: this is too long to be one deal")
    board = TypedBoard(whole_deck=True)
    for line in lines:
        board.add(scan(*line))
    if board.size == DECK_SIZE and games.expected(number, stated).guessing:
        with suppress(TripeaksError):
            return whole_deal(board, stated, games)
    scanned = [scan(*line, ANY_SPELLING) for line in lines]
    if not any(line.words for line in scanned):
        raise TripeaksError(f"line {number}: the deal is empty")
    return read_freely(scanned, stated, games)


def whole_deal(board: TypedBoard, stated: Stated, games: Games) -> Entry:
    if board.size != DECK_SIZE or Pile.GONE in board.piles:
        raise TripeaksError("this is not one whole deck")
    entry = entry_of(board, stated, games)
    if entry.position:
        raise TripeaksError("this is a position, which may go on below")
    return entry


def read_freely(lines: list[TypedLine], stated: Stated, games: Games) -> Entry:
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
