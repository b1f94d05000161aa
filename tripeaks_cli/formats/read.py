"""Tell which kind of text this is, and read it with the right reader."""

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
from tripeaks_cli.typed.split import MAX_LINE, read_typed

_CARDS_IN_TITLES = 16


def read_entries(text: TextIO, size: int | None, games: Games) -> Iterator[Entry]:
    number, first = 1, text.readline(MAX_LINE + 1)
    while first.isspace() and len(first) <= MAX_LINE:
        number, first = number + 1, text.readline(MAX_LINE + 1)
    if starts_json(first):
        width = 2 if text.encoding.startswith("utf-16") else 1
        yield from read_json(number, first, text, size and size // width, games)
        return

    lines = chain([(number, checked_line(number, first))], numbered_lines(text, number + 1))
    above: list[tuple[int, str]] = []
    stated: dict[str, Any] = {}
    cards = 0
    for number, line in islice(lines, HEADER_WITHIN):
        if not is_heading(line) and (header := find_header(number, line)):
            entries = read_table(header, lines, stated, games)
            yield from (entry.with_note(_skipped_cards(above)) for entry in islice(entries, 1))
            yield from entries
            return
        if line.lstrip("[ \t").startswith("{"):
            raise TripeaksError(
                f"line {number}: JSON must begin the file: remove the text above it"
            )
        above.append((number, line))
        if is_heading(line):
            break
        stated |= read_comment(number, line)
        # Boards above a header would be dropped with the titles, so stop looking at the first.
        words = split_words(line.partition("#")[0])
        cards += count_cards([word for word in words if not word.isdigit() or len(word) < 3])
        if cards > _CARDS_IN_TITLES:
            break
    yield from read_typed(chain(above, lines), games)


def _skipped_cards(above_header: list[tuple[int, str]]) -> str:
    """Return a note on the lines above a header that hold cards, or an empty string."""
    titles = (scan(number, text) for number, text in above_header)
    return "; ".join(
        title_note(title)
        for title in titles
        if title.holds_cards and any(has_suit(token.name) for token in title.tokens)
    )
