"""Does advice flatter? Compare the chance that it quotes with the wins from following it.

Run `python benchmarks/advice.py [BOARDS [GAME ...]]`. It plays raw boards 1 to BOARDS on one core.
"""

import statistics
import sys
import time

import numpy as np

from tripeaks_cli.analysis.advice.chances import advice_for, best_move
from tripeaks_cli.analysis.intervals import wilson
from tripeaks_cli.analysis.players.games import play_games
from tripeaks_cli.game.choice import choose_variant
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.game.position import Position, Status
from tripeaks_cli.options import Strategy
from tripeaks_cli.solver.shuffle import shuffles

_TIMED_GAMES = 10  # in these, every move gets the whole advice, and is timed


def _seen(position: Position) -> Observation:
    return Observation.of(position).blind()


def follow(position: Position, seconds: list[float] | None) -> bool:
    while position.status is Status.PLAYING:
        if seconds is None:
            move = best_move(_seen(position))
        else:
            start = time.process_time()
            move = advice_for(_seen(position)).moves[0].move
            seconds.append(time.process_time() - start)
        position = position.play(move)
    return position.status is Status.WON


def with_interval(wins: int, boards: int) -> str:
    low, high = wilson(wins / boards, boards)
    return f"{wins / boards:.1%} ({low:.1%} to {high:.1%})"


def measure(game: str, boards: int) -> None:
    variant, numbers = choose_variant(game), np.arange(1, boards + 1)
    deals = shuffles(variant, numbers)
    openings = [Position.opening(variant, variant.deal(deal.tobytes())) for deal in deals]
    quoted = statistics.fmean(advice_for(_seen(p)).moves[0].win_chance for p in openings)
    seconds: list[float] = []
    # The timed games come last, when all is compiled.
    untimed = boards - _TIMED_GAMES
    followed = sum(follow(p, None if i < untimed else seconds) for i, p in enumerate(openings))
    expert = play_games(Strategy.EXPERT, variant, deals, 1, 0, numbers).wins.sum()
    print(f"{variant}, raw boards 1-{boards}")
    print(f"  following the advice   {with_interval(followed, boards)}")
    print(f"  quoted at the opening  {quoted:.1%}")
    print(f"  the expert             {with_interval(expert, boards)}")
    print(f"  seconds for a position {statistics.median(seconds):.2f}, at most {max(seconds):.2f}")


if __name__ == "__main__":
    for name in sys.argv[2:] or ("tripeaks", "golf"):
        measure(name, int(sys.argv[1]) if len(sys.argv) > 1 else 300)
