"""A session of `play`, with the commands that the terminal and the pipe share."""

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
    """The outcome of a command, for the terminal or the pipe to show."""

    command: Command | Move | None = None
    hint: Hint | None = None  # after a hint or a check
    new_records: list[str] = field(default_factory=list)
    records_problem: str = ""  # why the game could not be recorded

    @property
    def hinted_move(self) -> Move | None:
        return self.hint.move if self.hint and self.command is Command.HINT else None


class Session:
    """The current game, and the boards that come after it."""

    def __init__(
        self,
        first: Game,
        boards: Iterator[Board],
        starting_with: Callable[[str], Iterator[Board]],
        *,
        undo: bool | None,
        record: bool | None,
    ) -> None:
        """Start with the game `first`, to be followed by `boards`.

        `starting_with` returns the boards from a typed number or level name onwards. `undo` and
        `record` are the values of those flags, or None if they were not given.
        """
        self.game = first
        self.record = record
        self._undo = undo
        self._boards = boards
        self._starting_with = starting_with
        # For each board that was left, the marks with which another attempt at it would start.
        self._marks: dict[Board, list[str]] = {}

    def opening(self) -> Reply:
        """Return the reply to show before the first command."""
        return self._submit_if_over(Reply())

    def do(self, command: Command | Move) -> Reply:
        """Carry out a command or a move. If it is refused, raise an error and change nothing."""
        reply = Reply(command)
        if isinstance(command, int):
            self.game.play(command)
            return self._submit_if_over(reply)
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
        """Open the board with this number or name. `next` then continues from that board."""
        try:
            boards = self._starting_with(word)
            board = next(boards)
        except TripeaksError as error:
            raise IllegalMoveError(str(error)) from None
        self._boards = boards
        return self._open(board, Reply(Command.NEXT))

    def go_back(self, game: Game) -> Reply:
        """Return to a game that the player left."""
        # If a restart drew further into the stock, the player has seen cards that are yet to come.
        if game.board == self.game.board and self.game.position.draws > game.position.draws:
            game.tried_before = True
        return self._change_to(game, Reply())

    def leave(self, reply: Reply) -> Reply:
        """Remember the current board's marks, and submit an unfinished game for the records.

        The cards taken so far still score. A finished game was already submitted when it ended.
        """
        game = self.game
        if game.moves:
            self._marks[game.board] = [*game.marks, "restarted"]
        elif game.marks:
            self._marks[game.board] = game.marks
        return self._submit(reply) if game.is_under_way else reply

    def _open(self, board: Board, reply: Reply) -> Reply:
        # Leave first: if the same board is opened again, it needs the marks that leaving stores.
        self.leave(reply)
        self.game = Game(board, undo=self._undo, marks=self._marks.get(board, ()))
        return reply

    def _change_to(self, game: Game, reply: Reply) -> Reply:
        self.leave(reply)
        self.game = game
        return reply

    def _submit_if_over(self, reply: Reply) -> Reply:
        return reply if self.game.position.status is Status.PLAYING else self._submit(reply)

    def _submit(self, reply: Reply) -> Reply:
        """Submit the game for the records, if it counts. A failure is only noted in the reply."""
        if self.game.counts(self.record):
            try:
                reply.new_records = records.submit(self.game)
            except TripeaksError as error:
                reply.records_problem = f"Not recorded: {error}."
        return reply
