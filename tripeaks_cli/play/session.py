"""A sitting: the game in hand, the boards to come, and the commands that both front ends share."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum

from tripeaks_cli.errors import IllegalMoveError, TripeaksError, located
from tripeaks_cli.game.cards import Move
from tripeaks_cli.game.position import Status
from tripeaks_cli.play import records
from tripeaks_cli.play.game import Board, Game
from tripeaks_cli.play.hints import Hint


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
