"""What is true of a level's deal. Making, exporting and verifying all measure it here."""

from collections.abc import Sequence

import numpy as np

from tripeaks_cli.analysis.players.games import PLAYER_VERSION, play_games
from tripeaks_cli.game.cards import DRAW, Move
from tripeaks_cli.game.notation import spell_line
from tripeaks_cli.game.position import Position
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.making.plan import Order
from tripeaks_cli.options import STRATEGIES
from tripeaks_cli.packs.level import ABSENT, DRAW_SPOT, Figures, Level, Sampling
from tripeaks_cli.solver.chains import chain_counts, longest_of
from tripeaks_cli.solver.engine import is_swept
from tripeaks_cli.solver.vectors import Array

# The dice of board 1: the rates do not depend on a level's place, and `simulate` can repeat them.
_STREAM = 1


def _as_row(line: bytes) -> Array:
    return np.frombuffer(line, np.uint8)[None]


def rates(variant: Variant, line: bytes, sampling: Sampling) -> tuple[float, float]:
    """The shares of wins and of near misses."""
    player, plays = STRATEGIES[sampling.player], sampling.plays
    found = play_games(player, variant, _as_row(line), plays, sampling.seed, np.array([_STREAM]))
    return round(int(found.wins[0]) / plays, 6), round(int(found.near_misses[0]) / plays, 6)


def longest_chain(variant: Variant, line: bytes) -> int:
    return int(longest_of(chain_counts(variant, _as_row(line)))[0]) if is_swept(variant) else ABSENT


def spots_of(moves: Sequence[Move]) -> tuple[int, ...]:
    return tuple(DRAW_SPOT if move == DRAW else move for move in moves)


def measured_level(order: Order, line: bytes, win: list[Move], seed: int, plays: int) -> Level:
    """`win` is a line that clears the board, or is empty if none is known."""
    variant, sampling = order.variant, Sampling(order.player.label, PLAYER_VERSION, seed, plays)
    spare = variant.stock_size - win.count(DRAW) if win else ABSENT
    figures = Figures(*rates(variant, line, sampling), spare, longest_chain(variant, line))
    return Level(
        name=order.name,
        variant=variant,
        line=line,
        solution=spell_line(Position.opening(variant, variant.deal(line)), win),
        solution_spots=spots_of(win),
        figures=figures,
        met=bool(win) and not any(order.targets.misses(figures)),
        targets=order.targets,
        sampling=sampling,
        extra=order.extra,
    )
