"""Check that advice is quick and accurate on every game, by following it and counting the wins.

Run `python benchmarks/advice.py [BOARDS [GAME ...]]`. It plays raw boards from 2,000,001 on, on one
core and without seeing hidden cards, and lets `expert` play the same boards. The exit status is 1
if a position took too long, or if the chances quoted at the openings are lower than a quick
player's win rate.
"""

import statistics
import sys
import time

import numpy as np

from tripeaks_cli.advice.chances import advice_for
from tripeaks_cli.analysis.intervals import share_interval
from tripeaks_cli.game.choice import choose_variant
from tripeaks_cli.game.gamefile import BUILT_IN, variant_of
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.game.position import Position, Status
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.options import QUICK_STRATEGIES, STRATEGIES, Strategy
from tripeaks_cli.players.run import play_games
from tripeaks_cli.solver.shuffle import shuffles

_TWO_ROWS = variant_of({"name": "two rows of ten", "rows": [" #" * 10, "# " * 10], "stock": 16})
_MOST_SECONDS = 2.0
_QUOTED_BOARDS = 100
_FIRST_BOARD = 2_000_001
_EXPERT_PLAYS = 3
_ROW = "{:<16}{:>24}{:>22}{:>16}{:>28}{:>9}{:>7}".format


def seen(position: Position) -> Observation:
    return Observation.of(position).blind()


def follow(position: Position, seconds: list[float]) -> bool:
    """Play the advised moves and return whether they won. Append each move's time to `seconds`."""
    while position.status is Status.PLAYING:
        start = time.process_time()
        move, *others = position.legal_moves()
        if others:
            move = advice_for(seen(position)).moves[0].move
            seconds.append(time.process_time() - start)
        position = position.play(move)
    return position.status is Status.WON


def openings(variant: Variant, count: int) -> list[Position]:
    deals = shuffles(variant, _FIRST_BOARD + np.arange(count))
    return [Position.opening(variant, variant.deal(deal.tobytes())) for deal in deals]


def quoted(position: Position) -> float:
    """Return the chance of a win that advice gives to its best move."""
    return max((move.win_chance for move in advice_for(seen(position)).moves), default=0)


def mean_and_error(values: list[float]) -> tuple[float, float]:
    """Return the mean, and half the width of its 95% interval."""
    return statistics.fmean(values), 1.96 * statistics.stdev(values) / len(values) ** 0.5


def best_quick_player(variant: Variant) -> tuple[str, float, float]:
    """Return the name of the best rule of thumb, its win rate, and the error of that rate.

    It plays many different boards, because a quoted chance is also an average over all the ways
    that the hidden cards could lie.
    """
    numbers = np.arange(1, 20_001 if variant.stock_size else 501)
    deals = shuffles(variant, numbers)
    wins = {
        strategy.label: play_games(strategy, variant, deals, 1, 0, numbers).wins.tolist()
        for strategy in map(STRATEGIES.get, QUICK_STRATEGIES)
    }
    best = max(wins, key=lambda name: sum(wins[name]))
    return best, *mean_and_error(wins[best])


def measure(variant: Variant, boards: int) -> bool:
    """Print one game's row of results, and return whether the game passed both checks."""
    quote, quote_error = mean_and_error(list(map(quoted, openings(variant, _QUOTED_BOARDS))))
    player, rate, rate_error = best_quick_player(variant)
    seconds: list[float] = []
    won = [follow(position, seconds) for position in openings(variant, boards)]
    numbers = _FIRST_BOARD + np.arange(boards)
    deals = shuffles(variant, numbers)
    expert = play_games(Strategy.EXPERT, variant, deals, _EXPERT_PLAYS, 0, numbers).wins
    lead, lead_error = mean_and_error((np.array(won) - expert / _EXPERT_PLAYS).tolist())
    wins = sum(won)
    low, high = share_interval(wins, boards)
    cells = (
        f"{wins / boards:.1%} ({low:.0%} to {high:.0%})",
        f"{100 * lead:+.1f} ±{100 * lead_error:.1f}",
        f"{quote:.1%} ±{100 * quote_error:.1f}",
        f"{player} {rate:.1%} ±{100 * rate_error:.1f}",
        f"{statistics.median(seconds):.2f}",
        f"{max(seconds):.2f}",
    )
    print(_ROW(variant.name, *cells), flush=True)
    return max(seconds) <= _MOST_SECONDS and quote + quote_error >= rate - rate_error


def compile_everything() -> None:
    for game in ("tripeaks", "golf", "black-hole"):
        follow(openings(choose_variant(game), 3)[2], [])


if __name__ == "__main__":
    named = [choose_variant(name) for name in sys.argv[2:]]
    compile_everything()
    print(
        _ROW(
            "Game",
            "Wins by following",
            "Points over expert",
            "Quoted",
            "Best quick player",
            "Median s",
            "Most",
        )
    )
    games = named or [*(v for v in map(choose_variant, BUILT_IN) if not v.specials), _TWO_ROWS]
    boards = int(sys.argv[1]) if len(sys.argv) > 1 else 30
    passed = [measure(game, boards) for game in games]
    sys.exit(not all(passed))
