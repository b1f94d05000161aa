"""Open BOARDS, whatever they are given as."""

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
from itertools import groupby
from numbers import Real
from pathlib import Path
from typing import Any

from tripeaks_cli.boards.numbers import NumberRuns, parse_pysolfc_range, parse_range
from tripeaks_cli.boards.source import NumberedSource, Source, joined, numbered_origin
from tripeaks_cli.errors import NoBoardsError, TripeaksError, file_errors, located
from tripeaks_cli.files import PathLike
from tripeaks_cli.game.choice import flag
from tripeaks_cli.options import BoardOptions, Numbering
from tripeaks_cli.store.batch import Origin
from tripeaks_cli.wording import printable, quoted

_log = logging.getLogger(__name__)


# --- Sorting what the caller gave into arguments


Boards = int | range | PathLike | Iterable[Any]
_EXACT_FLOATS = 2**53
_FILE_NAME = re.compile(r"\S\.[a-z]{3,}$|/$")


class Words(tuple[str, ...]):
    """From the command line, where each is BOARDS by itself, and never a line of one text."""

    @classmethod
    def expanded(cls, words: Iterable[str]) -> "Words":
        """On Windows the shell leaves patterns such as b*.txt to the program."""
        if sys.platform != "win32":
            return cls(words)
        return cls(path for word in words for path in _matches(word) or [word])


def _matches(word: str) -> list[str]:
    return [] if os.path.exists(word) else sorted(glob.glob(word.replace("[", "[[]")))


@dataclass
class GivenNumbers:
    """Numbers and ranges that were given side by side, to be batched together."""

    ranges: list[range]
    with_commas: list[str] = field(default_factory=list)  # which may have been meant as lists


@dataclass
class GivenText:
    lines: list[str]
    name: str = "the list"


def is_frame(boards: object) -> bool:
    return hasattr(boards, "columns") and hasattr(boards, "reset_index")


def arguments_in(boards: Any) -> list[Any]:
    """Each is `GivenNumbers`, `GivenText`, a DataFrame, a path or a word."""
    if isinstance(boards, bytes | bytearray) or getattr(boards, "ndim", 1) > 1 + is_frame(boards):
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
    pairs = ((item, _numbers_in(item)) for item in items)
    for are_numbers, group in groupby(pairs, lambda pair: pair[1] is not None):
        given, ranges = zip(*group, strict=True)
        with_commas = [w.strip() for w in given if isinstance(w, str) and _may_be_a_list(w)]
        found += [GivenNumbers(list(ranges), with_commas)] if are_numbers else given
    return found


def _as_json(board: Mapping[Any, Any]) -> GivenText:
    """A state of play, or any other object that the JSON reader takes."""
    try:
        return GivenText([json.dumps(dict(board))], "the dict")
    except (TypeError, ValueError, RecursionError) as error:
        raise TripeaksError(f"the dict is no board: {printable(error, 100)}") from None


def _may_be_a_list(word: str) -> bool:
    return "," in word and word.strip().replace(",", "").isdigit()


def _names_boards(text: str) -> bool:
    """Whether it is a number, a range or a path, and so no line of a text."""
    if _FILE_NAME.search(text) and not text.startswith("#"):
        return True
    return bool(parse_range(text) or parse_pysolfc_range(text)) or os.path.exists(text)


def _numbers_in(item: Any) -> range | None:
    """None for anything else that BOARDS can be."""
    if isinstance(item, str):
        return None if os.path.exists(item) else parse_range(item)
    if isinstance(item, os.PathLike | GivenNumbers | GivenText) or is_frame(item):
        return None
    if isinstance(item, range):
        if item.step != 1 or not item:
            raise TripeaksError(f"{item} is empty or has a step: give consecutive numbers")
        return item
    if isinstance(item, Real) and not isinstance(item, bool):
        if hasattr(item, "__index__"):
            return range(operator.index(item), operator.index(item) + 1)
        if float(item).is_integer() and abs(float(item)) < _EXACT_FLOATS:
            return range(int(float(item)), int(float(item)) + 1)
    raise TripeaksError(f"{quoted(item)} is not a board number, a deal or a path")


# --- Opening them


_MOST_NOTES = 3


def open_boards(boards: Boards, options: BoardOptions, *, positions: bool = False) -> Source:
    """With `positions`, text may hold boards that are half played or not fully seen."""
    parts = [_open_one(argument, options, positions) for argument in arguments_in(boards)]
    if not parts:
        raise TripeaksError("the list: no boards found")
    if not any(part.stored.is_text for part in parts):
        warn_of_order_flags(options)
    if options.numbers and not any(part.stored.is_number_list for part in parts):
        _log.warning("--numbers does not apply to %s: it is for a text file or -.", parts[0].name)
    return joined(parts)


def warn_of_order_flags(options: BoardOptions) -> None:
    """Warn of the flags for typed boards, in a run that reads none."""
    for name in ("stock_reversed", "open_row_first"):
        if getattr(options, name):
            _log.warning("%s has no effect, because it is only for typed boards.", flag(name, True))


def _open_one(boards: Any, options: BoardOptions, positions: bool) -> Source:
    if isinstance(boards, GivenNumbers):
        for word in boards.with_commas[:_MOST_NOTES]:
            _log.warning("Taking %s for one board number. For several, put spaces between.", word)
        return NumberedSource(boards.ranges, numbered_origin(options))

    return open_argument(boards, options, positions)


# --- Arguments that are not plain numbers: paths, cards and DataFrames


_SEVERAL = ". Put spaces between several, with no commas or quotes"
_FORMS = "give a number such as 42, a range such as 1-5000, a quoted deal, a file, or -"


def open_argument(boards: Any, options: BoardOptions, positions: bool) -> Source:
    # Imported late here and below: the readers would slow a command that only deals numbers.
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
        if re.fullmatch(r"[\d,_]+(-[\d,_]+)?", boards) and parse_range(boards):
            raise TripeaksError(
                f"{boards} is both a board number and a path: write ./{boards} for the path, "
                f"or 0{boards.replace(',', '').replace('_', '')} for the number"
            )
        return _open_path(Path(boards), options, positions)
    if numbers := parse_pysolfc_range(boards):
        return _open_pysolfc(boards.strip(), numbers, options)
    if re.fullmatch(r"[\d\s,.:_+-]{0,45}", boards):
        raise TripeaksError(f"{quoted(boards)} is not a number or a range: {_FORMS}{_SEVERAL}")
    if looks_like_cards(boards):
        return quoted_text(boards, "the deal", options, positions)
    raise TripeaksError(f"cannot read {boards}: no such file. For BOARDS, {_FORMS}")


def _open_pysolfc(text: str, numbers: range, options: BoardOptions) -> Source:
    if options.numbering not in (None, "pysolfc"):
        raise TripeaksError(
            f"--numbering {options.numbering} contradicts {text}, which is how PySolFC writes its "
            "numbers: give the digits alone"
        )
    if options.numbering is None and "ms" not in text.lower():
        _log.warning("Taking %s for PySolFC's number. Without the #, it is a native board.", text)
    return NumberedSource([numbers], numbered_origin(replace(options, numbering="pysolfc")))


def _open_path(path: Path, options: BoardOptions, positions: bool) -> Source:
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
                    # Checked whole, so that a bad last line does not end hours of work.
                    return pack_or_text(
                        stream, str(path), options, status.st_size, positions=positions
                    ).rereadable()
    from tripeaks_cli.boards.catalogue import CatalogueSource

    return CatalogueSource(path, options)


# --- The BOARDS of `--exclude`, which need not be of the game that the flags choose


def open_excluded(boards: Boards, source: Source, options: BoardOptions) -> list[Source]:
    """What does not say which game it is of, such as a number, is of the game of `source`."""
    found: list[Source] = []
    with located("--exclude"):
        for argument in arguments_in(boards):
            if is_frame(argument) and argument.empty:
                continue
            try:
                opened = _by_own_rules(argument, options) or _by_rules_of(source, argument, options)
            except NoBoardsError as empty:
                _log.warning("--exclude leaves nothing out for %s.", empty)
                continue
            if opened.numbers:
                found += _dealt_as(source, opened.numbers, opened.origin.numbering, options)
                continue
            if set(opened.origins.variants).isdisjoint(source.origins.variants):
                _log.warning(
                    "Excluding %s leaves nothing out: its boards are of %s, not of %s.",
                    *(opened.name, opened.origins.games, source.origins.games),
                )
            found.append(opened)
    return found


def _by_own_rules(argument: Any, options: BoardOptions) -> Source | None:
    """The boards, if they say what their rules are."""
    is_path = isinstance(argument, str | os.PathLike)
    if is_frame(argument) or (is_path and (os.path.isfile(argument) or os.path.isdir(argument))):
        with suppress(TripeaksError), _quietly():
            opened = _open_one(argument, BoardOptions(encoding=options.encoding), positions=False)
            is_pack = opened.stored.claimed_numbering is None
            return opened if is_pack or "wrap" in opened.stored.columns else None
    return None


@contextmanager
def _quietly() -> Iterator[None]:
    """For a reading that may be dropped, whose notes would then be untrue."""
    logger = logging.getLogger("tripeaks_cli")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)


def _by_rules_of(source: Source, argument: Any, options: BoardOptions) -> Source:
    options = replace(options, game=source.origin.variant, raw=None, effort=None)
    if not (isinstance(argument, GivenNumbers) or options.numbers):
        options = replace(options, numbering=None)
    elif source.origin.numbering is Numbering.PYSOLFC:
        options = replace(options, numbering=Numbering.PYSOLFC)
    return _open_one(argument, options, positions=False)


def _dealt_as(
    source: Source, numbers: NumberRuns, numbering: Numbering, options: BoardOptions
) -> list[Source]:
    """These numbers in each game of `source`, dealt as its own are."""

    def dealing(origin: Origin) -> Origin:
        if numbering is Numbering.PYSOLFC:
            return replace(origin, numbering=Numbering.PYSOLFC, raw=True)
        if origin.numbering is Numbering.NATIVE:
            return origin
        return replace(origin, numbering=Numbering.NATIVE, raw=bool(options.raw))

    if any(origin.numbering is Numbering.IMPORTED for origin in source.origins):
        _log.warning(
            "Excluding %s as dealt by number, and not the rows of %s that are counted so.",
            *(numbers, source.name),
        )
    origins = dict.fromkeys(map(dealing, source.origins))
    return [NumberedSource(numbers.runs, origin) for origin in origins]
