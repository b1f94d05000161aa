"""A quick limit on the chance of a win: every card needs another to go on.

Most states of an endgame lie near the end of the stock and are lost, and this spares their search.
"""

from typing import NamedTuple

import numpy as np

from tripeaks_cli.analysis.players.view import CARD_RANKS, Turn, View
from tripeaks_cli.game.cards import UNKNOWN_RANK
from tripeaks_cli.game.layout import Bitboard
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.solver.bits import lowest, popcount, without_lowest
from tripeaks_cli.solver.compiling import inlined
from tripeaks_cli.solver.inputs import Table, words
from tripeaks_cli.solver.vectors import Array


class Supply(NamedTuple):
    buries: Array  # [spot]: a bitboard
    buried_by: Array  # [spot]: a bitboard
    stock_ranks: Array  # [stock count]: the bit set of the known ranks left in it
    unknown_draws: Array  # [stock count]

    @classmethod
    def of(cls, variant: Variant, view: View) -> "Supply":
        unknown = view.stock == UNKNOWN_RANK
        ranks = np.bitwise_or.accumulate(np.append(0, (1 << view.stock) * ~unknown))
        buries, buried_by = words(variant.layout.buries), words(variant.layout.buried_by)
        return cls(buries, buried_by, ranks, np.append(0, unknown.cumsum()))


@inlined
def ceiling_for(supply: Supply, table: Table, view: View, turn: Turn, hidden: Bitboard) -> float:
    """The least chance, among the known cards, that a card which it goes on comes before it."""
    known = turn.tableau & ~hidden
    # The cards that nothing known leads to: no card of the waste, the stock or the tableau.
    stranded = known & ~view.fitting[turn.waste_rank]
    ranks = supply.stock_ranks[turn.stock_count]
    while ranks and stranded:
        stranded &= ~view.fitting[lowest(ranks)]
        ranks = without_lowest(ranks)
    while known and stranded:
        spot = lowest(known)
        known = without_lowest(known)
        stranded &= ~view.fitting[view.ranks[spot]] | supply.buried_by[spot]

    ceiling = 1.0
    while stranded and ceiling:
        spot = lowest(stranded)
        stranded = without_lowest(stranded)
        tries = supply.unknown_draws[turn.stock_count] + popcount(hidden & ~supply.buries[spot])
        ceiling = min(ceiling, _chance_of_any(view, table.goes_on[view.ranks[spot]], tries))
    return ceiling


@inlined
def _chance_of_any(view: View, ranks: int, tries: int) -> float:
    """That one of these ranks is among so many unseen cards."""
    unseen = others = 0
    for rank in range(CARD_RANKS):
        unseen += view.unseen[rank]
        others += view.unseen[rank] * (~ranks >> rank & 1)
    missing = 1.0
    for tried in range(tries):
        missing *= max(others - tried, 0) / (unseen - tried)
    return 1 - missing
