"""The tables that put one position in each lane of the sweep's vectors.

A *reach* is one byte: the stock not yet drawn, plus one, and 0 for never. More is always better.
The card at each spot has a row of vectors:

    0 to 63      all ones where it goes on the card from that spot
    WASTE        the same, for the waste card of the start
    TURNS + j    the reach on drawing the j-th stock card that it goes on; 0 past the last
"""

from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import MAX_SPOTS, MAX_STOCK, RANK_CODES
from tripeaks_cli.solver.bits import lowest, without_lowest
from tripeaks_cli.solver.compiling import helper, kernel
from tripeaks_cli.solver.inputs import Starts, Table
from tripeaks_cli.solver.vectors import VECTOR_BYTES, Array, Vectors, filled, store, vector_array

LANES = VECTOR_BYTES
WASTE, TURNS = MAX_SPOTS, MAX_SPOTS + 1
ROW = TURNS + MAX_STOCK  # odd, so that the rows fall in different cache sets
FEWEST_TURNS = 4  # that the sweep reads for each card, as it hardly ever needs fewer


class Lanes(NamedTuple):
    cards: Vectors  # [spot * ROW + column]
    entries: Vectors  # [i]: the reach of the lanes that start at `entry_nodes[i]`, else 0
    entry_nodes: Array  # rising, and ended by -1
    rank_bits: Array  # [spot, lane]
    accepted: Array  # [spot, lane]: the ranks that may go on that card
    rank_turns: Array  # [rank, j]: the turns of the one lane being loaded
    turn_counts: Array  # [rank]

    @classmethod
    def blank(cls) -> "Lanes":
        return cls(
            cards=vector_array(MAX_SPOTS * ROW, np.uint8),
            entries=vector_array(LANES + 1, np.uint8),
            entry_nodes=np.zeros(LANES + 1, np.int64),
            rank_bits=np.zeros((MAX_SPOTS + 1, LANES), np.uint16),
            accepted=np.zeros((MAX_SPOTS + 1, LANES), np.uint16),
            rank_turns=np.zeros((RANK_CODES, MAX_STOCK), np.uint8),
            turn_counts=np.zeros(RANK_CODES, np.int64),
        )


@kernel
def count_turns(table: Table, starts: Starts, counts: Array, most: Array) -> None:
    """For each row, the most stock cards that any of its tableau cards goes on."""
    for row in range(len(most)):
        for rank in range(RANK_CODES):
            counts[rank] = 0
        for card in range(starts.stock_count[row]):
            accepted = table.accepts[starts.stock[row, card]]
            for rank in range(RANK_CODES):
                counts[rank] += accepted >> rank & 1
        for spot in range(len(table.covers)):
            most[row] = max(most[row], counts[starts.ranks[row, spot]])


@helper
def load_cards(lanes: Lanes, table: Table, starts: Starts, rows: Array, turns: int) -> None:
    """Fill each spot's row, with so many `turns`. Spare lanes are never reached."""
    size = len(table.covers)
    for lane in range(len(rows)):
        row = rows[lane]
        _list_turns(lanes, table, starts.stock[row], starts.stock_count[row], turns)
        lanes.accepted[WASTE, lane] = table.accepts[starts.waste[row]]
        for spot in range(size):
            rank = starts.ranks[row, spot]
            lanes.rank_bits[spot, lane] = 1 << rank
            lanes.accepted[spot, lane] = table.accepts[rank]
            for turn in range(turns):
                lanes.cards[spot * ROW + TURNS + turn, lane] = lanes.rank_turns[rank, turn]
    for spot in range(size):
        for index in range(size + 1):
            other = index if index < size else WASTE
            for lane in range(LANES):
                goes_on = lanes.rank_bits[spot, lane] & lanes.accepted[other, lane]
                lanes.cards[spot * ROW + other, lane] = 255 if goes_on else 0


@helper
def _list_turns(lanes: Lanes, table: Table, stock: Array, stock_count: int, turns: int) -> None:
    for rank in range(RANK_CODES):
        lanes.turn_counts[rank] = 0
        for turn in range(turns):
            lanes.rank_turns[rank, turn] = 0
    for card in range(stock_count):
        ranks = table.accepts[stock[card]]
        while ranks:
            rank = lowest(ranks)
            ranks = without_lowest(ranks)
            lanes.rank_turns[rank, lanes.turn_counts[rank]] = stock_count - card
            lanes.turn_counts[rank] += 1


@helper
def load_entries(lanes: Lanes, starts: Starts, nodes: Array, rows: Array) -> None:
    """Note where each lane starts."""
    node = -1
    for entry in range(LANES + 1):
        previous, node = node, -1
        for row in rows:
            if nodes[row] > previous and (node < 0 or nodes[row] < node):
                node = nodes[row]
        lanes.entry_nodes[entry] = node
        store(lanes.entries, entry, filled(lanes.entries, 0))
        if node < 0:
            return
        for lane in range(len(rows)):
            if nodes[rows[lane]] == node:
                lanes.entries[entry, lane] = starts.stock_count[rows[lane]] + 1
