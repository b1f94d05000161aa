"""Open BOARDS, whatever they are given as."""

import logging
from typing import Any

from tripeaks_cli.boards.given import Boards, Numbers, arguments_in
from tripeaks_cli.boards.joined_source import JoinedSource
from tripeaks_cli.boards.number_list import numbered
from tripeaks_cli.boards.range_source import numbered_origin
from tripeaks_cli.boards.source import Source
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.options import BoardOptions

_MOST_NOTES = 3

_log = logging.getLogger(__name__)


def open_boards(boards: Boards, options: BoardOptions, *, positions: bool = False) -> Source:
    """With `positions`, text may hold boards that are half played or not fully seen."""
    parts = [_open_one(argument, options, positions) for argument in arguments_in(boards)]
    if not parts:
        raise TripeaksError("the list: no boards found")
    return JoinedSource(parts) if parts[1:] else parts[0]


def _open_one(boards: Any, options: BoardOptions, positions: bool) -> Source:
    if isinstance(boards, Numbers):
        for word in boards.with_commas[:_MOST_NOTES]:
            _log.warning("Taking %s for one board number. For several, put spaces between.", word)
        return numbered(boards.ranges, numbered_origin(options))
    # Imported late: the readers would slow the start of a command that only deals numbers.
    from tripeaks_cli.boards.other_arguments import open_argument

    return open_argument(boards, options, positions)
