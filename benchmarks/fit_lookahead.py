"""Fit the lookahead player's weights, by letting it play many games.

Run `python benchmarks/fit_lookahead.py [STEPS]`. It starts from the weights in use, and prints new
ones. Each step nudges all weights at random, plays the same deals with the nudge and with its
opposite, and moves towards the one that won more (simultaneous perturbation).
"""

import sys

import numpy as np

from tripeaks_cli.advice.estimate import ImaginedDeals
from tripeaks_cli.game.cards import DRAW
from tripeaks_cli.game.choice import choose_variant
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.players.lookahead import Feature, LookaheadPlayer

# Each entry is a game and a stock size, or None for the game's own. TriPeaks appears most often,
# because most advice is asked for it.
_GAMES = [
    *((name, None) for name in ("twins", "valley", "diamonds", "bridge", "volcano", "fortress")),
    *(("tripeaks", stock) for stock in (23, 23, 23, 14)),
    ("twins", 8),
    ("hill", 5),
]
_DEALS = 400
_FIRST_RATE = 0.3  # the learning rate, which falls to 0 over the run
# The size of a nudge, and the features whose weights get a nudge of that size.
_NUDGES = {
    30: "BURIES FORERUNNER RIVAL FOLLOWER COVER",
    70: "PEAK OPEN DUPLICATE LINKED OPEN_UNKNOWN",
    200: "TAKE LUCKY_TURN SCARCE_COVER GOES_ON DRAW_TWO",
    350: "WILD SCARCE DRAW_ONE",
}


def win_rate(game: Observation, weights: np.ndarray, seed: int) -> float:
    """Return the win rate with these weights, on random deals that each begin with a draw."""
    player = LookaheadPlayer.of(game.variant)
    player.evaluator.weights[:] = weights.round()
    return float(np.mean(ImaginedDeals(game, player, seed).cards_left([DRAW], _DEALS) == 0))


def fit(steps: int) -> None:
    games = [Observation.undealt(choose_variant(name, stock=stock)) for name, stock in _GAMES]
    sizes = {name: size for size, names in _NUDGES.items() for name in names.split()}
    scale = np.array([sizes[feature.name] for feature in Feature])
    weights = LookaheadPlayer.of(games[0].variant).evaluator.weights.astype(float)
    rng = np.random.default_rng(0)
    for step in range(steps):
        game = games[step % len(games)]
        nudge = scale * rng.choice([-1, 1], scale.shape)
        up = win_rate(game, weights + nudge, seed=step + 1)
        down = win_rate(game, weights - nudge, seed=step + 1)
        # The gain is in standard deviations, so that a hard game counts as much as an easy one.
        mean = (up + down) / 2
        gain = (up - down) / np.sqrt(mean * (1 - mean) + 0.01)
        weights += _FIRST_RATE * (1 - step / steps) * gain * nudge
    for feature, weight in zip(Feature, weights.round().astype(int).tolist(), strict=True):
        print(f"    Feature.{feature.name}: {weight},")


if __name__ == "__main__":
    fit(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000)
