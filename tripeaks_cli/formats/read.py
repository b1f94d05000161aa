"""Detect whether a text is JSON, CSV or typed boards, and pass it to the right reader."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, TextIO

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.formats.csv import find_header, read_table
from tripeaks_cli.formats.json import read_json, starts_json
from tripeaks_cli.formats.stream import checked_line, numbered_lines
from tripeaks_cli.spreadsheets import HEADER_WITHIN
from tripeaks_cli.typed.games import Games, is_heading, read_comment
from tripeaks_cli.typed.lex import count_cards, has_suit, scan, split_words, title_note
from tripeaks_cli.typed.resolve import Entry
from tripeaks_cli.typed.split import MAX_LINE, NumberedLine, read_typed

_CARDS_IN_TITLES = 16  # the most cards that the titles above a CSV header may name


def read_entries(text: TextIO, size: int | None, games: Games) -> Iterator[Entry]:
    """Yield an entry for each board in a text. `size` is its length in bytes, if that is known."""
    line_number = 1
    first = text.readline(MAX_LINE + 1)
    while first.isspace() and len(first) <= MAX_LINE:
        line_number += 1
        first = text.readline(MAX_LINE + 1)
    if starts_json(first):
        bytes_per_character = 2 if text.encoding.startswith("utf-16") else 1
        length = None if size is None else size // bytes_per_character
        yield from read_json(line_number, first, text, length, games)
        return

    first = checked_line(line_number, first)
    lines = chain([(line_number, first)], numbered_lines(text, line_number + 1))
    above: list[NumberedLine] = []  # the lines read in search of a CSV header
    stated: dict[str, Any] = {}
    card_count = 0
    for line_number, line in islice(lines, HEADER_WITHIN):
        if not is_heading(line) and (header := find_header(line_number, line)):
            entries = read_table(header, lines, stated, games)
            if first_entry := next(entries, None):
                yield first_entry.with_note(_skipped_cards(above))
            yield from entries
            return
        if line.lstrip("[ \t").startswith("{"):
            raise TripeaksError(
                f"line {line_number}: JSON must begin the file: remove the text above it"
            )
        above.append((line_number, line))
        if is_heading(line):
            break
        stated |= read_comment(line_number, line)
        # The lines above a header are skipped as titles. So that a board is never skipped in this
        # way, stop looking for a header once the lines hold more cards than titles would. Long
        # numbers, such as years, are not counted as cards.
        words = split_words(line.partition("#")[0])
        card_count += count_cards([word for word in words if not word.isdigit() or len(word) < 3])
        if card_count > _CARDS_IN_TITLES:
            break
    yield from read_typed(chain(above, lines), games)


def _skipped_cards(above_header: list[NumberedLine]) -> str:
    """Return a note on the lines above a header that hold cards, or an empty string."""
    titles = (scan(line_number, text) for line_number, text in above_header)
    return "; ".join(
        title_note(title)
        for title in titles
        if title.holds_cards and any(has_suit(token.name) for token in title.tokens)
    )
