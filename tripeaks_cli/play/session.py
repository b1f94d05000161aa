"""A session of `play`, with the commands that work both at a terminal and from a pipe.

A game's *marks* are the labels "hinted" and "restarted". They say that the player has had a hint on
the board, or has tried it before, and they are stored with any record that the game sets.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum

from tripeaks_cli.advice.hints import Hint
from tripeaks_cli.errors import IllegalMoveError, TripeaksError
from tripeaks_cli.game.cards import Move
from tripeaks_cli.game.position import Status
from tripeaks_cli.play import records
from tripeaks_cli.play.game import Board, Game


class Command(StrEnum):
    UNDO = "undo"
    HINT = "hint"
    CHECK = "check"
    RESTART = "restart"
    NEXT = "next"


@dataclass
class Reply:
    """The outcome of a command, which `terminal.py` or `pipe.py` shows to the player."""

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

        `starting_with` takes a board number or a level name that the player typed, and returns the
        boards from that one onwards. `undo` and `record` are the values of --undo and --record, or
        None for a flag that was not given.
        """
        self.game = first
        self.record = record
        self._undo = undo
        self._boards = boards
        self._starting_with = starting_with
        # For each board that the player has left, the `Game.marks` that a new attempt starts with.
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
        # If the player restarted this board and drew more cards than in `game`, they have seen
        # stock cards that `game` has not reached, so it now counts as a second attempt.
        if game.board == self.game.board and self.game.position.draws > game.position.draws:
            game.tried_before = True
        return self._change_to(game, Reply())

    def leave(self, reply: Reply) -> Reply:
        """Remember the current board's marks, and submit an unfinished game for the records.

        An unfinished game's score and longest chain still count. A finished game was already
        submitted when it ended.
        """
        game = self.game
        if game.moves:
            self._marks[game.board] = [*game.marks, "restarted"]
        elif game.marks:
            self._marks[game.board] = game.marks
        return self._submit(reply) if game.is_under_way else reply

    def _open(self, board: Board, reply: Reply) -> Reply:
        # Call `leave` first. It stores the marks that the new game needs if the board is the same.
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
