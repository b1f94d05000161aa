"""Let players that cannot see hidden cards play the same boards, and compare them."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from tripeaks_cli.analysis.intervals import difference_interval, win_interval
from tripeaks_cli.analysis.players.games import play_games, seconds_a_game
from tripeaks_cli.boards.source import Source
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.jobs.facts import batch_size_for, complete
from tripeaks_cli.jobs.runner import Workers
from tripeaks_cli.options import MAX_PLAYS, QUICK_STRATEGIES, STRATEGIES, Strategy, names_of
from tripeaks_cli.rows.batch import Batch
from tripeaks_cli.solver.vectors import Array


def simulate(
    source: Source, workers: Workers, names: str | Iterable[str], plays: int, seed: int
) -> list[dict[str, Any]]:
    """For each strategy, the object that `simulate --json` prints."""
    names = names_of("strategy", names, STRATEGIES) or QUICK_STRATEGIES
    if not 1 <= plays <= MAX_PLAYS:
        raise TripeaksError(f"plays must be from 1 to {MAX_PLAYS:,}, not {plays}")
    strategies = [STRATEGIES[name] for name in names]
    seconds = plays * sum(max(seconds_a_game(s, v) for v in source.variants) for s in strategies)
    # Whole numbers throughout, so that batches can be added in any grouping.
    boards, sums, products = (
        0,
        np.zeros((len(names), 3), object),
        np.zeros((len(names),) * 2, object),
    )
    with workers.start() as runner:
        size = batch_size_for(runner, source, more=seconds)
        runner.track(source.total)
        for more in runner.map(partial(_play, strategies, plays, seed), source.batches(size)):
            boards, sums, products = boards + more[0], sums + more[1], products + more[2]

    games, wins = boards * plays, sums[:, 0]

    def versus(one: int, other: int) -> dict[str, Any]:
        total = wins[one] - wins[other]
        squares = products[one, one] - 2 * products[one, other] + products[other, other]
        return {
            "difference": total / games,
            "ci95": difference_interval(boards, plays, total, squares),
        }

    return [
        {
            "strategy": name,
            **_games_json(source),
            "boards": boards,
            "games": games,
            "wins": wins[i],
            "win_rate": wins[i] / games,
            "ci95": win_interval(boards, plays, wins[i], products[i, i]),
            "mean_score": sums[i, 1] / games,
            "mean_left": sums[i, 2] / games,
            "versus": {other: versus(i, j) for j, other in enumerate(names) if j != i},
        }
        for i, name in enumerate(names)
    ]


def _games_json(source: Source) -> dict[str, Any]:
    """For mixed games, a rule that differs is null, and `mixed_games` lists them."""
    first, *others = games = [variant.to_json() for variant in source.variants]
    shared = {
        key: value if all(other.get(key) == value for other in others) else None
        for key, value in first.items()
    }
    return shared | ({"mixed_games": games} if others else {})


def _play(
    strategies: list[Strategy], plays: int, seed: int, batch: Batch
) -> tuple[int, Array, Array]:
    """The boards; each strategy's wins, score and cards left; and the products of their wins."""
    columns = complete(batch, ()).columns
    outcomes = [
        play_games(strategy, batch.origin.variant, columns["deal"], plays, seed, columns["number"])
        for strategy in strategies
    ]
    wins = np.array([outcome.wins for outcome in outcomes])
    sums = np.array([[o.wins.sum(), o.score.sum(), o.cards_left.sum()] for o in outcomes])
    return len(batch), sums.astype(object), (wins @ wins.T).astype(object)
