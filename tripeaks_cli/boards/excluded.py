"""Open the boards of `--exclude`, which may be of another game than the flags choose."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from tripeaks_cli.boards.given import Boards, GivenNumbers, arguments_in
from tripeaks_cli.boards.numbers import NumberRuns
from tripeaks_cli.boards.open import open_one
from tripeaks_cli.boards.source import NumberedSource, Source
from tripeaks_cli.errors import NoBoardsError, TripeaksError, located
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.options import PROGRAM_NAMES, Numbering
from tripeaks_cli.store.batch import Origin
from tripeaks_cli.tables.read import is_frame

_log = logging.getLogger(__name__)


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
                    opened = open_with_rules_of(source, argument, options)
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
            opened = open_one(argument, BoardOptions(encoding=options.encoding), positions=False)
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


def open_with_rules_of(source: Source, argument: Any, options: BoardOptions) -> Source:
    """Open an argument as boards of the same game and rules as `source`."""
    variant = source.origin.variant
    options = replace(options, game=variant, raw=None, effort=None)
    options = replace(options, wrap=variant.wrap, queens_on_kings=variant.queens_on_kings)
    if not (isinstance(argument, GivenNumbers) or options.numbers):
        options = replace(options, numbering=None)
    elif source.origin.numbering in PROGRAM_NAMES:
        options = replace(options, numbering=source.origin.numbering)
    return open_one(argument, options, positions=False)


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
