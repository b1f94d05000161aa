"""The `advise` job, which finds the chance of a win after each legal move of each board."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from tripeaks_cli.advice.chances import Advice, advice_for
from tripeaks_cli.boards.source import Source
from tripeaks_cli.game.cards import DRAW, spell
from tripeaks_cli.game.notation import spell_move
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.jobs.computed import complete
from tripeaks_cli.jobs.runner import Workers
from tripeaks_cli.jobs.starts import BoardStart, refuse_provisional, starts_in
from tripeaks_cli.store.batch import Batch, Origin
from tripeaks_cli.store.columns import board_json

_SECONDS_PER_BOARD = 0.2  # a rough time, used only to choose the size of batches


@dataclass(frozen=True)
class BoardAdvice:
    origin: Origin
    start: BoardStart
    known: Observation  # the position, with only the cards that the advice may use
    advice: Advice

    def to_json(self) -> dict[str, Any]:
        position = self.known.position
        return {
            **board_json(self.start.number, self.start.level),
            **self.origin.game_json(),
            "deal": spell(self.origin.variant.deal_line(self.known.deal)),
            "exact": self.advice.exact,
            "moves": [
                {
                    "move": spell_move(position, move),
                    "spot": None if move == DRAW else move,
                    "win_chance": win_chance,
                    "ci95": list(ci95),
                }
                for move, win_chance, ci95 in self.advice.moves
            ],
        }


def known_at(start: BoardStart, blind: bool) -> Observation:
    """Return what is known about the board once the moves of `--after` have been made.

    With `blind`, the face-down cards and the stock are unknown.
    """
    start.known.variant.require_plain("advise")
    known = Observation.of(start.position, start.known.gone)
    return known.blind() if blind else known


def advise(
    source: Source,
    workers: Workers,
    after: str = "",
    *,
    blind: bool = False,
    seed: int = 0,
    exact: bool = False,
) -> Iterator[BoardAdvice]:
    """Yield the advice for each board of `source`, which may also hold half-played positions."""
    if exact:  # One board may need gigabytes, so they take turns, in a thread that Ctrl-C stops.
        for batch in source.batches(1):
            yield from _advise_batch(after, blind, seed, batch, exact=True)
        return
    with workers.start() as runner:
        batches = source.batches(runner.batch_size(_SECONDS_PER_BOARD, source.total))
        runner.track(source.total)
        for answers in runner.map(partial(_advise_batch, after, blind, seed), batches):
            yield from answers


def _advise_batch(
    after: str, blind: bool, seed: int, batch: Batch, exact: bool = False
) -> list[BoardAdvice]:
    batch = complete(batch, wanted=())
    refuse_provisional(batch)
    answers = []
    for start in starts_in(batch, after):
        known = known_at(start, blind)
        advice = advice_for(known, seed, batch.origin.effort, must_be_exact=exact)
        answers.append(BoardAdvice(batch.origin, start, known, advice))
    return answers
