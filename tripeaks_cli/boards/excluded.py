"""Open the BOARDS of `--exclude`, which need not be of the game that the flags choose."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from tripeaks_cli.boards.given import Boards, Numbers, arguments_in, is_frame
from tripeaks_cli.boards.number_list import Numbered, numbered
from tripeaks_cli.boards.opening import open_boards
from tripeaks_cli.boards.source import Source
from tripeaks_cli.errors import NoBoardsError, TripeaksError, located
from tripeaks_cli.options import BoardOptions, Numbering
from tripeaks_cli.rows.origin import Origin

_log = logging.getLogger(__name__)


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
            if isinstance(opened, Numbered):
                found += _dealt_as(source, opened, options)
                continue
            if set(opened.variants).isdisjoint(source.variants):
                _log.warning(
                    "Excluding %s leaves nothing out: its boards are of %s, not of %s.",
                    *(opened.name, opened.games, source.games),
                )
            found.append(opened)
    return found


def _by_own_rules(argument: Any, options: BoardOptions) -> Source | None:
    """The boards, if they say what their rules are."""
    is_path = isinstance(argument, str | os.PathLike)
    if is_frame(argument) or (is_path and (os.path.isfile(argument) or os.path.isdir(argument))):
        with suppress(TripeaksError), _quietly():
            opened = open_boards(argument, BoardOptions(encoding=options.encoding))
            return opened if opened.states_rules else None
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
    if not isinstance(argument, Numbers):
        options = replace(options, numbering=None)
    elif source.origin.numbering is Numbering.PYSOLFC:
        options = replace(options, numbering=Numbering.PYSOLFC)
    return open_boards(argument, options)


def _dealt_as(source: Source, numbers: Numbered, options: BoardOptions) -> list[Source]:
    """These numbers in each game of `source`, dealt as its own are."""

    def dealing(origin: Origin) -> Origin:
        if numbers.origin.numbering is Numbering.PYSOLFC:
            return replace(origin, numbering=Numbering.PYSOLFC, raw=True)
        if origin.numbering is Numbering.NATIVE:
            return origin
        return replace(origin, numbering=Numbering.NATIVE, raw=bool(options.raw))

    if any(origin.numbering is Numbering.IMPORTED for origin in source.origins):
        _log.warning(
            "Excluding %s as dealt by number, and not the rows of %s that are counted so.",
            *(numbers.name, source.name),
        )
    origins = dict.fromkeys(map(dealing, source.origins))
    return [numbered(numbers.runs, origin) for origin in origins]
