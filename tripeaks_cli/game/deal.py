"""The cards of one board, by where they lie."""

from typing import NamedTuple

from tripeaks_cli.game.cards import Card


class Deal(NamedTuple):
    """A half-played board has NO_CARD at some spots, and one not fully seen has UNKNOWN cards."""

    tableau: bytes  # by spot
    waste: Card  # NO_CARD if there is none
    stock: bytes  # the next card first
