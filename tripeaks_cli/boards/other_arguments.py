"""Open a BOARDS argument that is not plain numbers: a path, cards, a DataFrame and so on."""

import io
import logging
import os
import re
import stat
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from tripeaks_cli.boards.given import Deals, is_frame
from tripeaks_cli.boards.numbering import parse_pysolfc_range, parse_range
from tripeaks_cli.boards.pack_source import pack_or_text
from tripeaks_cli.boards.range_source import RangeSource, numbered_origin
from tripeaks_cli.boards.source import Source
from tripeaks_cli.boards.text.arguments import looks_like_cards
from tripeaks_cli.boards.text_source import TextSource
from tripeaks_cli.errors import TripeaksError, file_errors
from tripeaks_cli.options import BoardOptions

_SEVERAL = ". Put spaces between several, with no commas or quotes"
_FORMS = "give a number such as 42, a range such as 1-5000, a quoted deal, a file, or -"

_log = logging.getLogger(__name__)


def open_argument(boards: Any, options: BoardOptions, positions: bool) -> Source:
    if isinstance(boards, os.PathLike):
        return _open_path(Path(boards), options, positions)
    if isinstance(boards, Deals):
        return _open_text("\n".join(boards.lines), boards.name, options, positions)
    if is_frame(boards):
        from tripeaks_cli.boards.frame_source import FrameSource

        return FrameSource(boards, options)
    if boards == "-":
        if sys.stdin is None:
            raise TripeaksError("standard input is closed")
        if sys.stdin.isatty():
            end = "Ctrl+Z and Enter" if sys.platform == "win32" else "Ctrl+D"
            _log.info("Type or paste the boards, then press %s on a new line.", end)
        return pack_or_text(sys.stdin.buffer, "standard input", options, positions=positions)
    if os.path.exists(boards):
        if re.fullmatch(r"[\d,_]+(-[\d,_]+)?", boards) and parse_range(boards):
            raise TripeaksError(
                f"{boards} is both a board number and a path: write ./{boards} for the path, "
                f"or 0{boards.replace(',', '').replace('_', '')} for the number"
            )
        return _open_path(Path(boards), options, positions)
    if numbers := parse_pysolfc_range(boards):
        return _open_pysolfc(boards.strip(), numbers, options)
    if re.fullmatch(r"[\d\s,.:_+-]{0,45}", boards):
        raise TripeaksError(f"{boards!r} is not a number or a range: {_FORMS}{_SEVERAL}")
    if looks_like_cards(boards):
        return _open_text(boards, "the deal", options, positions)
    raise TripeaksError(f"cannot read {boards}: no such file. For BOARDS, {_FORMS}")


def _open_pysolfc(text: str, numbers: range, options: BoardOptions) -> Source:
    if options.numbering not in (None, "pysolfc"):
        raise TripeaksError(
            f"--numbering {options.numbering} contradicts {text}, which is how PySolFC writes its "
            "numbers: give the digits alone"
        )
    if options.numbering is None and "ms" not in text.lower():
        _log.warning("Taking %s for PySolFC's number. Without the #, it is a native board.", text)
    return RangeSource(numbers, numbered_origin(replace(options, numbering="pysolfc")))


def _open_text(text: str, name: str, options: BoardOptions, positions: bool) -> Source:
    # As a file would hold it: with any line ends, and no lone surrogate.
    stream = io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8-sig")
    return TextSource(stream, name, options, positions=positions).rereadable()


def _open_path(path: Path, options: BoardOptions, positions: bool) -> Source:
    with file_errors("read", path):
        status = path.stat()
        if not stat.S_ISDIR(status.st_mode):
            stream = open(path, "rb")  # noqa: SIM115 (a pipe stays open for its source)
            if not stat.S_ISREG(status.st_mode):
                return pack_or_text(stream, str(path), options, positions=positions)
            with stream:
                if stream.read(4) != b"PAR1" and path.suffix != ".parquet":
                    stream.seek(0)
                    # Checked whole, so that a bad last line does not end hours of work.
                    return pack_or_text(
                        stream, str(path), options, status.st_size, positions=positions
                    ).rereadable()
    # Imported late: pyarrow would slow the start of every command.
    from tripeaks_cli.boards.catalogue_source import CatalogueSource

    return CatalogueSource(path, options)
