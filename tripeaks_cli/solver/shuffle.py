"""SplitMix64 and Fisher-Yates: the shuffle behind every board number. It never changes."""

import numpy as np

from tripeaks_cli.game.cards import WILD
from tripeaks_cli.game.layout import spots_in
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.solver.compiling import inlined, kernel
from tripeaks_cli.solver.vectors import Array

GAMMA = np.uint64(0x9E3779B97F4A7C15)


@inlined
def mix(z: np.uint64) -> np.uint64:
    # Every operand is uint64: numba silently leaves that type if one is signed.
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


def shuffled_packs(variant: Variant, numbers: Array, redeals: Array | int = 0) -> Array:
    """The whole pack of each (number, redeals), a row each."""
    packs = np.tile(np.frombuffer(variant.pack.shuffled, np.uint8), (len(numbers), 1)).copy()
    attempts = np.broadcast_to(redeals, numbers.shape)
    _shuffle(numbers.astype(np.uint64), attempts.astype(np.uint64), packs)
    return packs


def dealt(variant: Variant, packs: Array) -> Array:
    """The deal lines that come off the top of these packs."""
    named, size = list(variant.pack.named_waste), variant.layout.size
    deals = np.insert(packs[:, : variant.line_length - len(named)], [size] * len(named), named, 1)
    deals[:, list(spots_in(variant.layout.wild))] = WILD
    return np.ascontiguousarray(deals)


def shuffles(variant: Variant, numbers: Array, redeals: Array | int = 0) -> Array:
    """The deal line of each (number, redeals), a row each."""
    return dealt(variant, shuffled_packs(variant, numbers, redeals))


@kernel
def _shuffle(numbers: Array, redeals: Array, packs: Array) -> None:
    for row in range(len(packs)):
        pack = packs[row]
        state = mix(mix(numbers[row]) + redeals[row])
        for i in range(len(pack) - 1, 0, -1):
            state += GAMMA
            j = mix(state) % np.uint64(i + 1)
            pack[i], pack[j] = pack[j], pack[i]
