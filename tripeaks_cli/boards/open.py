"""Open a BOARDS argument of any kind: numbers, ranges, cards, files, a pipe or a DataFrame."""

import logging
import os
import re
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from tripeaks_cli.boards.given import Boards, GivenNumbers, GivenText, arguments_in
from tripeaks_cli.boards.numbers import parse_pysolfc_range, parse_range
from tripeaks_cli.boards.source import NumberedSource, Source, joined, numbered_origin
from tripeaks_cli.errors import TripeaksError, file_errors
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.store.columns import BOARD_TABLE
from tripeaks_cli.store.own import Kinds
from tripeaks_cli.tables.read import FRAME_NAME, is_frame, is_parquet, rows_of
from tripeaks_cli.wording import quoted

_log = logging.getLogger(__name__)


_MOST_NOTES = 3
_SEVERAL = ". To give several numbers, put spaces between them, with no commas or quotes"
_FORMS = "give a number such as 42, a range such as 1-5000, a quoted deal, a file, or -"
_PLAIN_RANGE = re.compile(r"[\d,_]+(-[\d,_]+)?")  # such as `42` or `1-5,000`
_MISTYPED_NUMBERS = re.compile(r"[\d\s,.:_+-]{0,45}")  # such as `1, 2, 3` or `1:50`


def open_boards(boards: Boards, options: BoardOptions, *, positions: bool = False) -> Source:
    """Return one source for all the boards that were given.

    If `positions` is true, text may hold boards that are half played or not fully seen.
    """
    parts = [open_one(argument, options, positions) for argument in arguments_in(boards)]
    if not parts:
        raise TripeaksError("the list: no boards found")
    if not any(part.stored.is_text for part in parts):
        warn_of_order_flags(options)
    if options.numbers and not any(part.stored.is_number_list for part in parts):
        _log.warning(
            "The flag --numbers does not apply to %s. It is only for a text file or standard "
            "input.",
            parts[0].name,
        )
    return joined(parts)


def warn_of_order_flags(options: BoardOptions) -> None:
    """Warn that flags such as --stock-reversed do nothing, as no typed board is read."""
    for name in options.order_flags:
        _log.warning("The flag %s has no effect, because it is only for typed boards.", name)


def open_one(boards: Any, options: BoardOptions, positions: bool) -> Source:
    if isinstance(boards, GivenNumbers):
        for word in boards.with_commas[:_MOST_NOTES]:
            _log.warning(
                "%s was read as one board number. For several numbers, put spaces between them.",
                word,
            )
        return NumberedSource(boards.ranges, numbered_origin(options))

    # The readers are imported late, here and below, so that a command that only deals numbered
    # boards starts quickly.
    from tripeaks_cli.board_text.lex import looks_like_cards
    from tripeaks_cli.boards.text import open_text, quoted_text

    if isinstance(boards, os.PathLike):
        return _open_path(Path(boards), options, positions)
    if isinstance(boards, GivenText):
        return quoted_text("\n".join(boards.lines), boards.name, options, positions)
    if is_frame(boards):
        return _open_rows(boards, FRAME_NAME, options, positions, {})
    if boards == "-":
        if sys.stdin is None:
            raise TripeaksError("standard input is closed")
        if sys.stdin.isatty():
            end = "Ctrl+Z and Enter" if sys.platform == "win32" else "Ctrl+D"
            _log.info("Type or paste the boards, then press %s on a new line.", end)
        return open_text(sys.stdin.buffer, "standard input", options, positions=positions)
    if os.path.exists(boards):
        if _PLAIN_RANGE.fullmatch(boards) and parse_range(boards):
            raise TripeaksError(
                f"{boards} is both a board number and a path: write ./{boards} for the path, "
                f"or 0{boards.replace(',', '').replace('_', '')} for the number"
            )
        return _open_path(Path(boards), options, positions)
    if numbers := parse_pysolfc_range(boards):
        return _open_pysolfc(boards.strip(), numbers, options)
    if _MISTYPED_NUMBERS.fullmatch(boards):
        raise TripeaksError(f"{quoted(boards)} is not a number or a range: {_FORMS}{_SEVERAL}")
    if looks_like_cards(boards):
        return quoted_text(boards, "the deal", options, positions)
    raise TripeaksError(f"cannot read {boards}: no such file. For BOARDS, {_FORMS}")


def _open_pysolfc(text: str, numbers: range, options: BoardOptions) -> Source:
    """Open `numbers`, which `text` gave in PySolFC's notation, with `#` or `ms` in front."""
    if options.numbering not in (None, "pysolfc"):
        raise TripeaksError(
            f"{text} is written as a PySolFC number, which contradicts --numbering "
            f"{options.numbering}: give the digits alone"
        )
    if options.numbering is None and "ms" not in text.lower():
        _log.warning(
            "%s was read as a PySolFC deal number. For the tripeaks board of that number, leave "
            "out the #.",
            text,
        )
    return NumberedSource([numbers], numbered_origin(replace(options, numbering="pysolfc")))


def _open_path(path: Path, options: BoardOptions, positions: bool) -> Source:
    from tripeaks_cli.boards.text import open_text

    if path.is_dir() or is_parquet(path):
        return _open_parquet(path, options, positions)
    with file_errors("read", path):
        stream = open(path, "rb")  # noqa: SIM115 (a pipe stays open for its source)
    if not path.is_file():
        return open_text(stream, str(path), options, positions=positions)
    with stream:
        # Check the whole file now, so that a bad last line cannot end hours of work.
        return open_text(stream, str(path), options, positions=positions).rereadable()


def _open_parquet(path: Path, options: BoardOptions, positions: bool) -> Source:
    """Open a catalogue, which is read a column at a time for speed, or any other Parquet table."""
    from tripeaks_cli.boards.catalogue import CatalogueSource
    from tripeaks_cli.store.catalogue_file import CatalogueFile

    if path.is_dir() or (file := CatalogueFile(path)).is_ours or file.numbered_by_index:
        return CatalogueSource(path, options)
    return _open_rows(file.table, file.name, options, positions, file.own)


def _open_rows(table: Any, name: str, options: BoardOptions, positions: bool, own: Kinds) -> Source:
    from tripeaks_cli.boards.entries import EntrySource
    from tripeaks_cli.formats.read import table_entries

    read = partial(table_entries, rows_of(table, BOARD_TABLE), above={})
    return EntrySource(read, name, options, positions=positions, own_kinds=own).rereadable()
