"""A sitting: the game in hand, the boards to come, and the commands that both front ends share."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum

from tripeaks_cli.errors import IllegalMoveError, TripeaksError
from tripeaks_cli.game.cards import Move
from tripeaks_cli.game.position import Status
from tripeaks_cli.play import records
from tripeaks_cli.play.game import Board, Game, Hint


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
        self,
        first: Game,
        boards: Iterator[Board],
        starting_with: Callable[[str], Iterator[Board]],
        *,
        undo: bool | None,
        record: bool | None,
    ) -> None:
        """`undo` and `record` are the flags."""
        self.game, self.record, self._undo = first, record, undo
        self._boards, self._starting_with = boards, starting_with
        self._marks: dict[Board, list[str]] = {}  # that boards would bear if they came round again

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
            return self._change_to(self.game.restarted(), reply)
        elif command is Command.NEXT:
            if (board := next(self._boards, None)) is None:
                raise IllegalMoveError("there are no more boards")
            return self._open(board, reply)
        else:
            reply.hint = self.game.hint()
        return reply

    def go_to(self, word: str) -> Reply:
        """Open the board with this number or name. The next ones follow on from it."""
        try:
            board = next(boards := self._starting_with(word))
        except TripeaksError as error:
            raise IllegalMoveError(str(error)) from None
        self._boards = boards
        return self._open(board, Reply(Command.NEXT))

    def go_back(self, game: Game) -> Reply:
        """To a game that was left."""
        if game.board == self.game.board and self.game.position.draws > game.position.draws:
            game.tried_before = True
        return self._change_to(game, Reply())

    def leave(self, reply: Reply) -> Reply:
        """What was taken so far still scores. A game that has ended was entered then."""
        game = self.game
        if game.line or game.marks:
            self._marks[game.board] = [*game.marks, *["restarted"] * bool(game.line)]
        return self._entered(reply) if game.is_under_way else reply

    def _open(self, board: Board, reply: Reply) -> Reply:
        self.leave(reply)  # first, as it may be this board that is left and marked
        self.game = Game(board, undo=self._undo, marks=self._marks.get(board, ()))
        return reply

    def _change_to(self, game: Game, reply: Reply) -> Reply:
        self.leave(reply)
        self.game = game
        return reply

    def _settled(self, reply: Reply) -> Reply:
        return reply if self.game.position.status is Status.PLAYING else self._entered(reply)

    def _entered(self, reply: Reply) -> Reply:
        """Enter the game in the records. Play goes on whatever they say."""
        if self.game.counts(self.record):
            try:
                reply.new_records = records.submit(self.game)
            except TripeaksError as error:
                reply.records_problem = f"Not recorded: {error}."
        return reply
