"""A strategy for `simulate` that is a Python function, from a state to a move."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from tripeaks_cli.errors import IllegalMoveError, NotAMoveError
from tripeaks_cli.game.cards import NO_MOVE
from tripeaks_cli.game.notation import parse_move
from tripeaks_cli.game.position import Status
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.options import NEAR_MISS
from tripeaks_cli.play.game import Board, Game
from tripeaks_cli.players.run import Outcomes
from tripeaks_cli.store.batch import Batch
from tripeaks_cli.wording import quoted

Chooser = Callable[[dict[str, Any]], str]
_SECONDS_A_MOVE = 1e-4  # a guess, for sizing batches


@dataclass(frozen=True)
class FunctionPlayer:
    choose: Chooser

    @property
    def name(self) -> str:
        return str(getattr(self.choose, "__name__", type(self.choose).__name__))

    def seconds_a_game(self, variant: Variant) -> float:
        return _SECONDS_A_MOVE * variant.line_length

    def play(self, batch: Batch, plays: int, seed: int) -> Outcomes:
        """The function has its own dice, if any, so `seed` is not used."""
        variant = batch.origin.variant
        wins, near_misses, score, cards_left, spare = np.zeros((5, len(batch)), np.int64)
        lines = np.full((len(batch), variant.layout.size + variant.stock_size), NO_MOVE, np.uint8)
        boards = zip(batch.values("number"), batch.observations(), strict=True)
        for row, (number, known) in enumerate(boards):
            for _ in range(plays):
                game = self._played_out(Board(batch.origin, number, known))
                end = game.position
                wins[row] += end.status is Status.WON
                near_misses[row] += 0 < end.cards_left <= NEAR_MISS
                score[row] += end.score
                cards_left[row] += end.cards_left
                spare[row] += len(end.stock)
            lines[row, : len(game.line)] = game.line
        return Outcomes(wins, near_misses, score, cards_left, spare, lines)

    def _played_out(self, board: Board) -> Game:
        game = Game(board, undo=False)
        while game.position.status is Status.PLAYING:
            word: object = self.choose(game.to_json())
            try:
                if not isinstance(word, str):
                    raise NotAMoveError("return a card of state['playable'], or 'd' to draw")
                game.play(parse_move(game.position, word))
            except IllegalMoveError as refusal:
                raise IllegalMoveError(
                    f"strategy {self.name}, board {board.number}, "
                    f"move {len(game.line) + 1} ({quoted(word)}): {refusal}"
                ) from None
        return game
