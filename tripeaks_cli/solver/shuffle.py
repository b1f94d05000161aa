"""SplitMix64 and Fisher-Yates: the shuffle behind every board number. It never changes."""

import numpy as np

from tripeaks_cli.game.cards import DECK_SIZE
from tripeaks_cli.solver.compiling import inlined, kernel
from tripeaks_cli.solver.vectors import Array

GAMMA = np.uint64(0x9E3779B97F4A7C15)


@inlined
def mix(z: np.uint64) -> np.uint64:
    # Every operand is uint64: numba silently leaves that type if one is signed.
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


def shuffles(numbers: Array, redeals: Array | int = 0) -> Array:
    """The deck of each (number, redeals), a row each."""
    decks = np.empty((len(numbers), DECK_SIZE), np.uint8)
    attempts = np.broadcast_to(redeals, numbers.shape)
    _shuffle(numbers.astype(np.uint64), attempts.astype(np.uint64), decks)
    return decks


@kernel
def _shuffle(numbers: Array, redeals: Array, decks: Array) -> None:
    for row in range(len(decks)):
        deck = decks[row]
        for card in range(DECK_SIZE):
            deck[card] = card
        state = mix(mix(numbers[row]) + redeals[row])
        for i in range(DECK_SIZE - 1, 0, -1):
            state += GAMMA
            j = mix(state) % np.uint64(i + 1)
            deck[i], deck[j] = deck[j], deck[i]
