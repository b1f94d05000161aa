"""A sitting: the game in hand, the boards to come, and the commands that both front ends share."""

import random
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import chain

from tripeaks_cli.boards.source import Source, row_asked_for
from tripeaks_cli.errors import IllegalMoveError, TripeaksError, located
from tripeaks_cli.game.cards import Move
from tripeaks_cli.game.position import Status
from tripeaks_cli.jobs.runner import Workers
from tripeaks_cli.jobs.selection import Filter, Selection
from tripeaks_cli.jobs.starts import provisional_numbers, refuse_provisional
from tripeaks_cli.play import records
from tripeaks_cli.play.game import Board, Game, Hint
from tripeaks_cli.solver.engine import is_swept
from tripeaks_cli.store.batch import Batch
from tripeaks_cli.store.columns import FACTS
from tripeaks_cli.wording import counted


class Command(StrEnum):
    UNDO = "undo"
    HINT = "hint"
    CHECK = "check"
    RESTART = "restart"
    NEXT = "next"


@dataclass
class Reply:
    command: Command | Move | None = None
    hint: Hint | None = None  # after a hint or a check
    new_records: list[str] = field(default_factory=list)
    records_problem: str = ""

    @property
    def hinted_move(self) -> Move | None:
        return self.hint.move if self.hint and self.command is Command.HINT else None


class Session:
    def __init__(
        self, boards: Iterator[Board], *, undo: bool | None, after: str, record: bool | None
    ) -> None:
        """`record` None keeps records of all games but those begun part of the way through."""
        self._boards, self._undo, self._record = boards, undo, record
        first = next(boards, None)
        if first is None:
            raise TripeaksError("none of these boards has that difficulty")
        with located("--after"):
            self.game = Game(first, undo=undo, after=after)

    def opening(self) -> Reply:
        return self._settled(Reply())

    def do(self, command: Command | Move) -> Reply:
        """A refusal raises, and changes nothing."""
        reply = Reply(command)
        if isinstance(command, int):
            self.game.play(command)
            return self._settled(reply)
        if command is Command.UNDO:
            self.game.undo()
        elif command is Command.RESTART:
            self.game = self.game.restarted()
        elif command is Command.NEXT:
            board = next(self._boards, None)
            if board is None:
                raise IllegalMoveError("there are no more boards")
            self.game = Game(board, undo=self._undo)
        else:
            reply.hint = self.game.hint()
        return reply

    def _settled(self, reply: Reply) -> Reply:
        """Enter the game in the records if it has just ended. Play goes on whatever they say."""
        game = self.game
        from_the_start = not (game.resumed or game.board.known.is_half_played)
        wanted = from_the_start if self._record is None else self._record
        if wanted and game.position.status is not Status.PLAYING:
            try:
                reply.new_records = records.submit(game)
            except TripeaksError as error:
                reply.records_problem = f"Not recorded: {error}."
        return reply


# --- The order in which the boards come


_MOST_PASSED_OVER = 50  # undecided numbers in a row


def playlist(
    source: Source,
    difficulty: tuple[str, ...],
    *,
    at_random: bool,
    number: int | None = None,
    level: str | None = None,
) -> Generator[Board, None, None]:
    """Each board once, from the first, a random one or the one asked for, and round again."""
    if (start := row_asked_for(source, number, level)) is None:
        start = random.randrange(source.total or 1) if at_random else 0
    size = source.origin.solver.lanes
    batches = chain(source.batches(size, start), source.batches(size, 0, start) if start else ())
    # A sweep of each board gets the solver ready before the first hint. A search is too dear.
    fresh = ["solvable"] if all(map(is_swept, source.origins.variants)) else []
    stale = [name for name in FACTS if name != "difficulty" and fresh]
    with Workers(jobs=1).start() as runner:
        selection = Selection(source, Filter(difficulty=difficulty), fresh, runner)
        chosen = selection.among(batch.without(stale) for batch in batches)
        rows = (board for batch in chosen for board in batch.pieces(1))
        yield from map(_board, _decided(rows, number))


def _decided(rows: Iterator[Batch], asked_for: int | None) -> Iterator[Batch]:
    """Pass over numbers whose shuffle is undecided, but not the one asked for, nor all of them."""
    passed_over, found_any = [], False
    for row in rows:
        if provisional_numbers(row):
            passed_over.append(row)
            if row.values("number") == [asked_for] or len(passed_over) > _MOST_PASSED_OVER:
                refuse_provisional(row)
        else:
            passed_over, found_any = [], True
            yield row
    if passed_over and not found_any:
        refuse_provisional(passed_over[0])


def _board(row: Batch) -> Board:
    [board] = Board.all_in(row)
    if unknown := board.known.unknown_count:
        raise TripeaksError(
            f"{board.name} has {counted(unknown, 'unknown card')}, and play needs "
            "every card: `tripeaks advise` gives each move's chance of a win"
        )
    return board
