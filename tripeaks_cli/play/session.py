"""A sitting: the game in hand, the boards to come, and the commands that both front ends share."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from tripeaks_cli.catalogue.columns import Origin
from tripeaks_cli.errors import IllegalMoveError, TripeaksError, located
from tripeaks_cli.game.cards import Move
from tripeaks_cli.play import records
from tripeaks_cli.play.game import Advice, Game
from tripeaks_cli.play.playlist import Board

COMMANDS = ("undo", "hint", "check", "restart", "next")


@dataclass
class Reply:
    command: str | Move | None = None
    advice: Advice | None = None
    new_records: list[str] = field(default_factory=list)
    records_problem: str = ""


class Session:
    def __init__(
        self,
        boards: Iterator[Board],
        origin: Origin,
        *,
        undo: bool | None,
        after: str,
        record: bool | None,
    ) -> None:
        """`record` None keeps records of all games but those begun with `after`."""
        self._boards, self.origin, self._record = boards, origin, record
        self._undo = origin.rules.undo_by_default if undo is None else undo
        first = next(boards, None)
        if first is None:
            raise TripeaksError("none of these boards has that difficulty")
        with located("--after"):
            self.game = Game(*first, undo=self._undo, after=after)

    def opening(self) -> Reply:
        return self._settled(Reply())

    def do(self, command: str | Move) -> Reply:
        """Carry out a move or one of COMMANDS. A refusal raises, and changes nothing."""
        reply = Reply(command)
        if isinstance(command, int):
            self.game.play(command)
            return self._settled(reply)
        if command == "undo":
            self.game.undo()
        elif command == "restart":
            self.game = Game(self.game.number, self.game.history[0], undo=self._undo)
        elif command == "next":
            board = next(self._boards, None)
            if board is None:
                raise IllegalMoveError("there are no more boards")
            self.game = Game(*board, undo=self._undo)
        else:
            reply.advice = self.game.advice()
        return reply

    def _settled(self, reply: Reply) -> Reply:
        """Enter the game in the records if it has just ended. Play goes on whatever they say."""
        game, origin = self.game, self.origin
        wanted = not game.resumed if self._record is None else self._record
        if wanted and game.position.status != "playing":
            try:
                reply.new_records = records.submit(
                    game.position, game.number, origin.numbering, raw=origin.raw
                )
            except TripeaksError as error:
                reply.records_problem = f"Not recorded: {error}."
        return reply
