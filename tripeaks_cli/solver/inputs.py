"""Positions and rules as the arrays that kernels read."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import DECK_SIZE
from tripeaks_cli.game.position import Position
from tripeaks_cli.game.rules import Rules
from tripeaks_cli.solver.vectors import Array


class Positions(NamedTuple):
    """Many positions under the same rules: the fields of `Position`, one row each."""

    rules: Rules
    decks: Array
    tableau: Array
    waste: Array
    draws: Array
    chain: Array

    @classmethod
    def openings(cls, rules: Rules, decks: Array) -> "Positions":
        decks = checked_decks(decks)
        full = np.full(len(decks), rules.layout.full, np.int64)
        waste = decks[:, rules.layout.size].astype(np.int64)
        return cls(rules, decks, full, waste, np.zeros_like(full), np.zeros_like(full))

    @classmethod
    def of(cls, positions: Sequence[Position]) -> "Positions":
        decks = np.frombuffer(b"".join(position.deck for position in positions), np.uint8)
        fields = np.array([(p.tableau, p.waste, p.draws, p.chain) for p in positions], np.int64)
        return cls(
            positions[0].rules, checked_decks(decks.reshape(-1, DECK_SIZE)), *fields.T.copy()
        )


def checked_decks(decks: Array) -> Array:
    """Decks in the one form that kernels are compiled for. They do no bounds checks themselves."""
    if decks.ndim != 2 or decks.shape[1] != DECK_SIZE or ((decks < 0) | (decks >= DECK_SIZE)).any():
        raise ValueError("decks must be rows of 52 cards")
    return np.require(decks, np.uint8, ["C", "W"])


@cache
def accepted_ranks(rules: Rules) -> Array:
    """For each rank of waste card, the bit set of the ranks that may go on it."""
    return np.array([sum(fit << rank for rank, fit in enumerate(row)) for row in rules.fits], "i8")
