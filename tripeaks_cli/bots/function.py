"""Players for `simulate` whose moves are chosen by a user's code, such as a Python function."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tripeaks_cli.errors import IllegalMoveError, NotAMoveError
from tripeaks_cli.game.notation import NOT_A_MOVE, parse_move
from tripeaks_cli.game.position import Status
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.options import CLOSE_WIN, NEAR_MISS
from tripeaks_cli.play.game import Board, Game
from tripeaks_cli.players.state import Outcomes
from tripeaks_cli.store.batch import Batch
from tripeaks_cli.wording import quoted

Chooser = Callable[[dict[str, Any]], str]  # takes the result of `Game.to_json`, and returns a move
_SECONDS_PER_MOVE = 1e-4  # a guess, for sizing batches


class UserPlayer(ABC):
    """A player that plays one game at a time, in Python. A subclass chooses the moves."""

    @abstractmethod
    def play_to_end(self, game: Game) -> None:
        """Make moves until the game is won or lost."""

    def seconds_per_play(self, variant: Variant) -> float:
        return _SECONDS_PER_MOVE * variant.deal_line_length

    def play(self, batch: Batch, plays: int, seed: int, all_moves: bool) -> Outcomes:
        """Play each board `plays` times.

        `seed` is unused, because the user's code must seed its own random numbers.
        """
        out = Outcomes.blank(batch.origin.variant, len(batch), plays if all_moves else 1)
        for row, board in enumerate(Board.all_in(batch)):
            for play in range(plays):
                game = Game(board, undo=False)
                self.play_to_end(game)
                end = game.position
                out.near_misses[row] += 0 < end.cards_left <= NEAR_MISS
                out.score[row] += end.score
                out.cards_left[row] += end.cards_left
                if end.status is Status.WON:
                    out.wins[row] += 1
                    out.spare[row] += len(end.stock)
                    out.close_wins[row] += len(end.stock) <= CLOSE_WIN
                if all_moves:
                    out.last_moves[row * plays + play, : len(game.moves)] = game.moves
        return out


@dataclass(frozen=True)
class FunctionPlayer(UserPlayer):
    choose: Chooser

    @property
    def name(self) -> str:
        return str(getattr(self.choose, "__name__", type(self.choose).__name__))

    def play_to_end(self, game: Game) -> None:
        while (state := game.to_json())["status"] == "playing":
            word: object = self.choose(state)
            try:
                if not isinstance(word, str):
                    raise NotAMoveError(f"{NOT_A_MOVE}. Return one of state['playable'], or 'd'")
                game.play(parse_move(game.position, word))
            except IllegalMoveError as refusal:
                raise IllegalMoveError(
                    f"strategy {self.name}, {game.board.name}, "
                    f"move {len(game.moves) + 1} ({quoted(word)}): {refusal}"
                ) from None
