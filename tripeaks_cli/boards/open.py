"""Open a BOARDS argument of any kind: numbers, ranges, cards, files, a pipe or a DataFrame."""

import glob
import json
import logging
import operator
import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from numbers import Real
from pathlib import Path
from typing import Any

from tripeaks_cli.boards.numbers import NumberRuns, parse_pysolfc_range, parse_range
from tripeaks_cli.boards.source import NumberedSource, Source, joined, numbered_origin
from tripeaks_cli.errors import NoBoardsError, TripeaksError, file_errors, located
from tripeaks_cli.files import PathLike
from tripeaks_cli.game.choice import flag
from tripeaks_cli.options import PROGRAM_NAMES, BoardOptions, Numbering
from tripeaks_cli.store.batch import Origin
from tripeaks_cli.wording import printable, quoted

_log = logging.getLogger(__name__)


# --- Splitting what the caller gave into separate arguments


Boards = int | range | PathLike | Iterable[Any]
_EXACT_FLOATS = 2**53  # Below this, a float holds every whole number exactly.
_FILE_NAME = re.compile(r"\S\.[a-z]{3,}$|/$")  # such as `deals.txt` or `boards/`


class Words(tuple[str, ...]):
    """Arguments from the command line, each of which names boards by itself.

    This type tells them apart from an ordinary list of strings, which may instead be the lines of
    one text.
    """

    @classmethod
    def expanded(cls, words: Iterable[str]) -> "Words":
        """Expand patterns such as b*.txt on Windows, where the shell does not do so."""
        if sys.platform != "win32":
            return cls(words)
        return cls(path for word in words for path in _matches(word) or [word])


def _matches(word: str) -> list[str]:
    """Expand the wildcards * and ? in a word. Return no paths if the word is an existing path."""
    return [] if os.path.exists(word) else sorted(glob.glob(word.replace("[", "[[]")))


@dataclass
class GivenNumbers:
    """Numbers and ranges that were given one after another, and are opened as one source."""

    ranges: list[range]
    # Words such as `1,234`, which are read as one number but may have been meant as a list.
    with_commas: list[str] = field(default_factory=list)


@dataclass
class GivenText:
    """Boards that were given from Python as lines of text, with a name for messages."""

    lines: list[str]
    name: str = "the list"


def is_frame(boards: object) -> bool:
    """Return whether `boards` is a DataFrame, without importing pandas."""
    return hasattr(boards, "columns") and hasattr(boards, "reset_index")


def arguments_in(boards: Any) -> list[Any]:
    """Split `boards` into arguments that can each be opened as one source.

    Each is a `GivenNumbers`, a `GivenText`, a DataFrame, a path or a string.
    """
    most_dimensions = 2 if is_frame(boards) else 1
    if isinstance(boards, bytes | bytearray) or getattr(boards, "ndim", 1) > most_dimensions:
        raise TripeaksError("give boards as text, or as one column of numbers or of deals")
    if (
        isinstance(boards, str | range | Mapping)
        or is_frame(boards)
        or not isinstance(boards, Iterable)
    ):
        items = [boards]
    else:
        items = list(boards)
        all_text = all(isinstance(item, str) for item in items)
        if all_text and not isinstance(boards, Words) and not all(map(_names_boards, items)):
            return [GivenText(items)]
    items = [_as_json(item) if isinstance(item, Mapping) else item for item in items]
    found: list[Any] = []
    run: GivenNumbers | None = None  # the numbers since the last item of another kind
    for item in items:
        numbers = _numbers_in(item)
        if numbers is None:
            found.append(item)
            run = None
            continue
        if run is None:
            run = GivenNumbers([])
            found.append(run)
        run.ranges.append(numbers)
        if isinstance(item, str) and _may_be_a_list(item):
            run.with_commas.append(item.strip())
    return found


def _as_json(board: Mapping[Any, Any]) -> GivenText:
    """Convert a dict, such as a state from `play --json`, to text for the JSON reader."""
    try:
        return GivenText([json.dumps(dict(board))], "the dict")
    except (TypeError, ValueError, RecursionError) as error:
        raise TripeaksError(f"the dict is not a board: {printable(error, 100)}") from None


def _may_be_a_list(word: str) -> bool:
    return "," in word and word.strip().replace(",", "").isdigit()


def _names_boards(text: str) -> bool:
    """Return whether a string is a number, a range or a path, rather than a line of cards."""
    if _FILE_NAME.search(text) and not text.startswith("#"):
        return True
    return bool(parse_range(text) or parse_pysolfc_range(text)) or os.path.exists(text)


def _numbers_in(item: Any) -> range | None:
    """Return the board numbers that an item gives, or None if it is another kind of argument.

    Raise an error if it is not a valid argument of any kind.
    """
    if isinstance(item, str):
        return None if os.path.exists(item) else parse_range(item)
    if isinstance(item, os.PathLike | GivenNumbers | GivenText) or is_frame(item):
        return None
    if isinstance(item, range):
        if item.step != 1 or not item:
            raise TripeaksError(
                f"{item} is empty or skips numbers: give a range of consecutive numbers"
            )
        return item
    if isinstance(item, Real) and not isinstance(item, bool):
        if hasattr(item, "__index__"):
            return range(operator.index(item), operator.index(item) + 1)
        if float(item).is_integer() and abs(float(item)) < _EXACT_FLOATS:
            return range(int(float(item)), int(float(item)) + 1)
    raise TripeaksError(f"{quoted(item)} is not a board number, a deal or a path")


# --- Opening the arguments


_MOST_NOTES = 3


def open_boards(boards: Boards, options: BoardOptions, *, positions: bool = False) -> Source:
    """Return one source for all the boards that were given.

    If `positions` is true, text may hold boards that are half played or not fully seen.
    """
    parts = [_open_one(argument, options, positions) for argument in arguments_in(boards)]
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
    """Warn that --stock-reversed and --open-row-first do nothing, as no typed board is read."""
    for name in ("stock_reversed", "open_row_first"):
        if getattr(options, name):
            _log.warning(
                "The flag %s has no effect, because it is only for typed boards.", flag(name, True)
            )


def _open_one(boards: Any, options: BoardOptions, positions: bool) -> Source:
    if isinstance(boards, GivenNumbers):
        for word in boards.with_commas[:_MOST_NOTES]:
            _log.warning(
                "%s was read as one board number. For several numbers, put spaces between them.",
                word,
            )
        return NumberedSource(boards.ranges, numbered_origin(options))

    return open_argument(boards, options, positions)


# --- Arguments that are not plain numbers: paths, cards and DataFrames


_SEVERAL = ". To give several numbers, put spaces between them, with no commas or quotes"
_FORMS = "give a number such as 42, a range such as 1-5000, a quoted deal, a file, or -"
_PLAIN_RANGE = re.compile(r"[\d,_]+(-[\d,_]+)?")  # such as `42` or `1-5,000`
_MISTYPED_NUMBERS = re.compile(r"[\d\s,.:_+-]{0,45}")  # such as `1, 2, 3` or `1:50`


def open_argument(boards: Any, options: BoardOptions, positions: bool) -> Source:
    """Open one argument that is not a plain board number or range."""
    # The readers are imported late, here and below, so that a command that only deals numbered
    # boards starts quickly.
    from tripeaks_cli.boards.text import pack_or_text, quoted_text
    from tripeaks_cli.typed.lex import looks_like_cards

    if isinstance(boards, os.PathLike):
        return _open_path(Path(boards), options, positions)
    if isinstance(boards, GivenText):
        return quoted_text("\n".join(boards.lines), boards.name, options, positions)
    if is_frame(boards):
        from tripeaks_cli.boards.catalogue import FrameSource

        return FrameSource(boards, options)
    if boards == "-":
        if sys.stdin is None:
            raise TripeaksError("standard input is closed")
        if sys.stdin.isatty():
            end = "Ctrl+Z and Enter" if sys.platform == "win32" else "Ctrl+D"
            _log.info("Type or paste the boards, then press %s on a new line.", end)
        return pack_or_text(sys.stdin.buffer, "standard input", options, positions=positions)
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
    """Open a folder or a Parquet file as a catalogue, and any other file or pipe as text."""
    from tripeaks_cli.boards.text import pack_or_text

    with file_errors("read", path):
        status = path.stat()
        if not stat.S_ISDIR(status.st_mode):
            stream = open(path, "rb")  # noqa: SIM115 (a pipe stays open for its source)
            if not stat.S_ISREG(status.st_mode):
                return pack_or_text(stream, str(path), options, positions=positions)
            with stream:
                if stream.read(4) != b"PAR1" and path.suffix != ".parquet":
                    stream.seek(0)
                    # Check the whole file now, so that a bad last line cannot end hours of work.
                    return pack_or_text(
                        stream, str(path), options, status.st_size, positions=positions
                    ).rereadable()
    from tripeaks_cli.boards.catalogue import CatalogueSource

    return CatalogueSource(path, options)


# --- The boards of `--exclude`, which may belong to a game other than the one that the flags choose


def open_excluded(boards: Boards, source: Source, options: BoardOptions) -> list[Source]:
    """Open the boards that are to be left out of `source`.

    Boards that do not state their own game, such as plain numbers, get the game of `source`.
    """
    found: list[Source] = []
    with located("--exclude"):
        for argument in arguments_in(boards):
            if is_frame(argument) and argument.empty:
                continue
            try:
                opened = _open_with_own_rules(argument, options)
                if opened is None:
                    opened = _open_with_rules_of(source, argument, options)
            except NoBoardsError as empty:
                _log.warning("%s, so this --exclude leaves nothing out.", empty)
                continue
            if opened.numbers:
                found += _dealt_like(source, opened.numbers, opened.origin.numbering, options)
                continue
            if set(opened.origins.variants).isdisjoint(source.origins.variants):
                _log.warning(
                    "Excluding %s leaves nothing out: its boards are of %s, not of %s.",
                    opened.name,
                    opened.origins.games,
                    source.origins.games,
                )
            found.append(opened)
    return found


def _open_with_own_rules(argument: Any, options: BoardOptions) -> Source | None:
    """Open a file, folder or DataFrame that states its own rules. Otherwise return None."""
    is_path = isinstance(argument, str | os.PathLike)
    if is_frame(argument) or (is_path and (os.path.isfile(argument) or os.path.isdir(argument))):
        with suppress(TripeaksError), _quietly():
            opened = _open_one(argument, BoardOptions(encoding=options.encoding), positions=False)
            is_pack = opened.stored.claimed_numbering is None
            return opened if is_pack or "wrap" in opened.stored.columns else None
    return None


@contextmanager
def _quietly() -> Iterator[None]:
    """Suppress notes while a file is read on trial, since that reading may be discarded."""
    logger = logging.getLogger("tripeaks_cli")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)


def _open_with_rules_of(source: Source, argument: Any, options: BoardOptions) -> Source:
    """Open an argument as boards of the same game and rules as `source`."""
    options = replace(options, game=source.origin.variant, raw=None, effort=None)
    if not (isinstance(argument, GivenNumbers) or options.numbers):
        options = replace(options, numbering=None)
    elif source.origin.numbering in PROGRAM_NAMES:
        options = replace(options, numbering=source.origin.numbering)
    return _open_one(argument, options, positions=False)


def _dealt_like(
    source: Source, numbers: NumberRuns, numbering: Numbering, options: BoardOptions
) -> list[Source]:
    """Return a source of `numbers` for each game in `source`.

    Where possible, the numbers are dealt with the same settings as that game's boards in `source`.
    """

    def dealing(origin: Origin) -> Origin:
        """Return the origin with which to deal `numbers`, to compare with boards of `origin`."""
        if numbering in PROGRAM_NAMES:
            return replace(origin, numbering=numbering, raw=True)
        if origin.numbering is Numbering.NATIVE:
            return origin
        return replace(origin, numbering=Numbering.NATIVE, raw=bool(options.raw))

    if any(origin.numbering is Numbering.IMPORTED for origin in source.origins):
        _log.warning(
            "--exclude %s leaves out the deals that match tripeaks's own numbered boards. "
            "It does not select the rows of %s by their number.",
            numbers,
            source.name,
        )
    origins = dict.fromkeys(map(dealing, source.origins))
    return [NumberedSource(numbers.runs, origin) for origin in origins]
