"""The order in which a session of `play` offers its boards."""

import random
from collections.abc import Generator, Iterator
from functools import partial
from itertools import chain, islice

from tripeaks_cli.boards.numbers import LAST_NUMBER, check_numbers, parse_range
from tripeaks_cli.boards.source import NumberedSource, Source, row_asked_for
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.jobs.runner import Workers
from tripeaks_cli.jobs.selection import Filter, Selection
from tripeaks_cli.jobs.starts import provisional_numbers, refuse_provisional
from tripeaks_cli.play.game import Board
from tripeaks_cli.solver.engine import is_swept
from tripeaks_cli.store.batch import Batch, Origin
from tripeaks_cli.store.columns import FACTS
from tripeaks_cli.wording import counted, quoted

_BOARDS_TO_JUDGE = 8  # Fairness is slow, so a small batch opens the first board sooner.
_MAX_SKIPPED = 50  # the most consecutive board numbers that may be skipped as undecided


def playlist(
    source: Source,
    chosen: Filter,
    *,
    at_random: bool,
    number: int | None = None,
    level: str | None = None,
) -> Generator[Board, None, None]:
    """Yield each board that `chosen` keeps once, wrapping round from the last to the first.

    Start at the board that `number` or `level` names. If neither is given, start at a random board
    if `at_random`, and otherwise at the first.
    """
    start = row_asked_for(source, number, level)
    if start is None:
        start = random.randrange(source.total or 1) if at_random else 0
    size = _BOARDS_TO_JUDGE if chosen.fair else source.origin.solver.lanes
    batches = chain(source.batches(size, start), source.batches(size, 0, start) if start else ())
    # In a swept game, drop any stored verdicts and solve each board again. This loads the solver
    # now, so that the first hint does not have to wait for it. In a searched game, solving each
    # board again would take too long.
    if all(map(is_swept, source.origins.variants)):
        computed = ["solvable"]
        dropped = [name for name in FACTS if name not in ("difficulty", "fairness")]
    else:
        computed, dropped = [], []
    with Workers(jobs=1).start() as runner:
        selection = Selection(source, chosen, computed, runner)
        kept = selection.among(batch.without(dropped) for batch in batches)
        rows = (board for batch in kept for board in batch.pieces(1))
        yield from map(_board, _decided(rows, number))


def onwards(origin: Origin, number: int) -> Source:
    """Return the boards from this number upwards, so that the player can go on to a next one."""
    check_numbers(number, number, origin.numbering)
    return NumberedSource([range(number, LAST_NUMBER[origin.numbering] + 1)], origin)


def starting_with(source: Source, chosen: Filter, word: str) -> Iterator[Board]:
    """Return a playlist that starts at the level or the board number that `word` names.

    `chosen` filters the boards that follow, but not the first.
    """
    number, level = None, None
    if any(word in part.stored.level_names for part in source.parts):
        level = word
    elif (numbers := parse_range(word)) and not numbers[1:]:  # a single number
        number = numbers[0]
        if source.numbers:
            source = onwards(source.origin, number)
    else:
        or_level = " or level" if source.level_column else ""
        raise TripeaksError(f"{quoted(word)} is no board's number{or_level}")
    listed = partial(playlist, source, at_random=False, number=number, level=level)
    if not chosen.picks:
        return listed(chosen)
    [first] = islice(listed(Filter()), 1)
    return chain([first], (board for board in listed(chosen) if board != first))


def _decided(rows: Iterator[Batch], asked_for: int | None) -> Iterator[Batch]:
    """Yield the one-board batches in `rows`, but skip each board whose shuffle is undecided.

    Raise an error instead if the undecided board has the number `asked_for`, if more than
    _MAX_SKIPPED consecutive boards are undecided, or if every board is undecided.
    """
    skipped = []
    found_any = False
    for row in rows:
        if provisional_numbers(row):
            skipped.append(row)
            if row.values("number") == [asked_for] or len(skipped) > _MAX_SKIPPED:
                refuse_provisional(row)
        else:
            skipped = []
            found_any = True
            yield row
    if skipped and not found_any:
        refuse_provisional(skipped[0])


def _board(row: Batch) -> Board:
    [board] = Board.all_in(row)
    if unknown := board.known.unknown_count:
        raise TripeaksError(
            f"{board.name} has {counted(unknown, 'unknown card')}, and play needs "
            "every card: `tripeaks advise` gives each move's chance of a win"
        )
    return board
