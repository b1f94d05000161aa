"""Read an entry for each board of a table, or of a text that is either a table or typed boards."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from tripeaks_cli.board_text.games import Games, Stated, WrongGameError, is_heading, read_comment
from tripeaks_cli.board_text.lex import count_cards, has_suit, scan, split_words, title_note
from tripeaks_cli.board_text.read import read_deal
from tripeaks_cli.board_text.resolve import Entry
from tripeaks_cli.board_text.split import NumberedLine, read_typed
from tripeaks_cli.decoding import Text
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.formats.json_boards import typed_form, unread_piles
from tripeaks_cli.store.cells import parse_value, with_usual_name
from tripeaks_cli.store.columns import BOARD_TABLE, COLUMNS, CONSTANTS, FACTS, PAR
from tripeaks_cli.tables.read import rows_of, top_of
from tripeaks_cli.tables.rows import Row

_ONLY_OURS = {"redeals", "queens_on_kings"}  # A table with both columns was written by tripeaks.
_CARDS_IN_TITLES = 16  # the most cards that the titles above a CSV header may name
# Matches a whole number that is spelt as programs write it, and that JavaScript holds exactly.
_PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,14}")


def read_entries(text: Text, games: Games) -> Iterator[Entry]:
    """Yield an entry for each board in a text."""
    text.refuse_binary()
    top = top_of(text, BOARD_TABLE)
    titles = [(line.number, line.text) for line in top.lines[:-1]]
    if not (top.is_json or top.header) and len(top.known - {"date"}) > 1:
        raise TripeaksError("this table has no deal column")
    if not (top.is_json or top.header) or _hold_a_board(titles):
        yield from read_typed(text.sound_lines(), games)
        return
    stated: dict[str, Any] = {}
    for title in titles:
        stated |= read_comment(*title)
    entries = table_entries(rows_of(text, BOARD_TABLE), games, stated)
    if first := next(entries, None):
        yield first.with_note(_skipped_cards(titles))
    yield from entries


def _hold_a_board(titles: list[NumberedLine]) -> bool:
    """Return whether the lines above a header are more than titles, and must not be skipped."""
    words = [word for _, text in titles for word in split_words(text.partition("#")[0])]
    # Long numbers, such as years, are not counted as cards.
    cards = count_cards([word for word in words if not word.isdigit() or len(word) < 3])
    return cards > _CARDS_IN_TITLES or any(is_heading(text) for _, text in titles)


def _skipped_cards(above_header: list[NumberedLine]) -> str:
    """Return a note on the lines above a header that hold cards, or an empty string."""
    titles = (scan(line_number, text) for line_number, text in above_header)
    return "; ".join(
        title_note(title)
        for title in titles
        if title.holds_cards and any(has_suit(token.name) for token in title.tokens)
    )


def table_entries(rows: Iterable[Row], games: Games, above: Stated) -> Iterator[Entry]:
    """Yield an entry for each row. A row's own settings override those that are stated `above`."""
    last_settings: list[Any] = []
    stated = above
    for row in rows:
        if not last_settings and row.cells.keys() >= _ONLY_OURS:
            games.use_our_order()
        unread = "" if "deal" in row.cells else unread_piles(row.cells)
        try:
            if row.problem:
                raise TripeaksError(row.problem)
            typed, cells = typed_form(row.cells)
            sorts = _sorted_columns(tuple(cells))
            # Most rows repeat the settings of the row above, which need no parsing again.
            settings = [(name, repr(cells[name])) for name in sorts.constants]
            if settings != last_settings:
                constants = {name: parse_value(name, cells[name]) for name in sorts.constants}
                stated, last_settings = {**above, **with_usual_name(constants)}, settings
            fields = {name: parse_value(name, cells[name]) for name in sorts.fields}
            entry = read_deal(row.position, typed, stated, games)
        except (TripeaksError, WrongGameError) as error:
            # The parser calls every place a line, but only the rows of some formats are lines.
            # Cards that were not read are the likely cause of any error.
            _, names_line, cause = str(error).rpartition(f"line {row.position}: ")
            if isinstance(error, WrongGameError) and not names_line:
                raise
            raise TripeaksError(f"{row.place}: {unread or cause}") from None
        own = sorts.own and {name: _own_value(cells[key], row) for key, name in sorts.own.items()}
        entry = entry._replace(fields=fields, place=row.place, own=own)
        yield entry.with_note(unread) if unread else entry


class _Sorts(NamedTuple):
    constants: list[str]
    fields: list[str]  # the other catalogue columns
    own: dict[str, str]  # the name under which each own column travels


@lru_cache(maxsize=16)
def _sorted_columns(names: tuple[str, ...]) -> _Sorts:
    """Sort a row's columns by how they are read.

    Facts are computed again for an output. In a table that tripeaks did not write, a column such as
    `difficulty` may mean something else, so its values also travel, as `given_difficulty`.
    """
    is_ours = "redeals" in names or "queens_on_kings" in names
    own = {}
    for name in names:
        if name in (*FACTS, PAR) and not is_ours:
            own[name] = f"given_{name}"
        elif name not in COLUMNS:
            own[name] = name
    constants = [name for name in names if name in CONSTANTS]
    return _Sorts(constants, [n for n in names if n in COLUMNS and n not in CONSTANTS], own)


def _own_value(cell: Any, row: Row) -> Any:
    if not row.is_text:
        return cell
    return int(cell) if _PLAIN_INTEGER.fullmatch(cell) else cell or None
