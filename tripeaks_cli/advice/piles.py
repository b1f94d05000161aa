"""The exact chance under best play in a layout of piles, when only the stock's order is hidden.

A *state* is a tableau, a waste rank and a *hand*, which is the multiset of the ranks not yet seen.
Every distinct order of a hand is equally likely, and a state's *value* is the number of those
orders that best play wins. So the value of drawing is a plain sum, over the ranks in the hand:

    draw[tableau, hand] = the sum of value[tableau, rank, hand without that rank]
    value[tableau, waste, hand] = the larger of draw[tableau, hand] and the best take's value

A *row* holds the values of all hands. A tableau is a number with one digit for the height of each
pile, and the tableaux are visited from the empty one upwards. A take from a pile subtracts that
pile's `step` from the number, so the pile needs only a ring of its latest `step + 1` rows:

    | padding | zeros | draw | a merged row for each waste rank | pile 0's ring | pile 1's ring ...

Values are float32, because 64 bits would double the memory and the time. Counts below 2**24 have no
error. Larger ones are sums of positive terms, so a chance is right to about five digits at worst.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from math import factorial, prod
from operator import mul
from typing import NamedTuple

import numpy as np

from tripeaks_cli.board_text.shapes import piles_of
from tripeaks_cli.game.cards import DRAW, RANK_CODES, UNKNOWN, Move, rank_of
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.jit.bits import lowest, without_lowest
from tripeaks_cli.jit.kernel import inlined, kernel
from tripeaks_cli.jit.simd import (
    Array,
    Vectors,
    load,
    load_lanes,
    maximum,
    store,
    vector_array,
    where_set,
)
from tripeaks_cli.solver.interface import rule_arrays

_LANES = 16
_ZEROS, _DRAW, _MERGED = 1, 2, 3  # the rows after the padding
_FIRST_RING = _MERGED + RANK_CODES
_SKEW = 64  # the least distance between a hand and one that it depends on in an earlier lane
_MOST_ORDERS = 10**38  # the largest count that a float32 holds
_BYTES_TO_LIST_A_HAND = 200
_SECONDS_PER_VALUE = 2.7e-9  # for one tableau and one hand, on the benchmark machine
_SECONDS_PER_TABLEAU = 1e-6
_SECONDS_PER_CALL = 0.05  # Python handles Ctrl-C only between kernel calls.


def _hand_of(known: Observation) -> Counter[int]:
    return Counter(map(rank_of, known.unseen().elements()))


class PileGame:
    """The sizes of the computation for one position. Nothing is allocated before `chances`."""

    def __init__(self, known: Observation, piles: Sequence[Sequence[int]]) -> None:
        self._known = known
        held = ([spot for spot in pile if known.position.holds(spot)] for pile in piles)
        self._piles = sorted(filter(None, held), key=len)  # This order makes the rings smallest.
        *self._steps, self._tableaux = accumulate((len(p) + 1 for p in self._piles), mul, initial=1)
        self._hand = dict(sorted(_hand_of(known).items(), key=lambda item: item[::-1]))
        # A hand's place in a row is also a number, with a digit for each rank. The digits with the
        # smallest strides would make the lanes of one vector depend on each other, so these also
        # add a skew. That is a multiple of the next stride, and so no two hands share a place.
        strides = list(accumulate((count + 1 for count in self._hand.values()), mul, initial=1))
        width = next((stride for stride in strides if stride >= _LANES), strides[-1])
        skew = -(-_SKEW // width) * width
        offsets = (stride + skew * (stride < width) for stride in strides)
        self._offsets = dict(zip(self._hand, offsets, strict=False))
        self._vectors = self._place(self._hand) // _LANES + 1  # the length of a row

    @classmethod
    def of(cls, known: Observation) -> "PileGame | None":
        """Return the computation, or None if this method does not apply to the position."""
        variant, deal, _ = known
        piles = piles_of(variant.layout)
        hand = _hand_of(known)
        orders = factorial(hand.total()) // prod(map(factorial, hand.values()))
        hides_only_stock = known.unknown_count == deal.stock.count(UNKNOWN) == len(deal.stock) > 0
        if not (piles and hides_only_stock and known.position.tableau) or orders > _MOST_ORDERS:
            return None
        return cls(known, piles.lines)

    @property
    def bytes(self) -> int:
        rows = _FIRST_RING + sum(self._steps) + len(self._steps)
        return self._vectors * _LANES * (4 * rows + _BYTES_TO_LIST_A_HAND)

    @property
    def seconds(self) -> float:
        """Return a rough time. It is a count times a constant, and so the same on any machine."""
        per_tableau = _SECONDS_PER_TABLEAU + _SECONDS_PER_VALUE * self._vectors * _LANES
        return (self._tableaux + _BYTES_TO_LIST_A_HAND) * per_tableau

    def chances(self, positions: Sequence[Observation]) -> list[dict[Move, float]]:
        """Return each legal move's chance in each of these positions, from one pass.

        They must be this game's own position and later ones, in the order of play.
        """
        work, orders = self._prepare()
        rows = work.rows.reshape(-1, self._vectors * _LANES)
        per_call = max(1, int(self._tableaux * _SECONDS_PER_CALL / self.seconds))
        found, done = [], 0
        for known in reversed(positions):
            heights = [sum(map(known.position.holds, pile)) for pile in self._piles]
            tableau = sum(map(mul, heights, self._steps))
            for first in range(done, tableau + 1, per_call):
                done = min(first + per_call, tableau + 1)
                _visit(work, first, done)
            row_of = {DRAW: _DRAW}
            for pile, height, step, ring in zip(self._piles, heights, self._steps, work.rings):  # noqa: B905
                if height:
                    row_of[pile[height - 1]] = ring + (tableau - step) % (step + 1)
            hand = self._place(_hand_of(known))
            moves = known.position.legal_moves()
            found.append({m: float(rows[row_of[m], hand]) / float(orders[hand]) for m in moves})
        return found[::-1]

    def _place(self, hand: dict[int, int]) -> int:
        return sum(count * self._offsets[rank] for rank, count in hand.items())

    def _prepare(self) -> tuple["_Work", Array]:
        """Return the arrays, ready for the empty tableau, and the number of orders of each hand."""
        known, length = self._known, self._vectors
        # The smallest offset comes last in each sum, because its value was written most recently.
        ranks = sorted(self._hand, key=self._offsets.__getitem__, reverse=True)
        offsets = np.array([self._offsets[rank] for rank in ranks])
        hands = np.indices([self._hand[r] + 1 for r in ranks], np.uint8).reshape(len(ranks), -1)

        def masks(stock_is_left: Array) -> Array:
            holds = np.zeros((len(ranks), length * _LANES), bool)
            holds[:, offsets @ hands] = (hands > 0) & stock_is_left
            return np.packbits(holds, axis=1, bitorder="little").view("<u2").T.copy()

        card_ranks = np.zeros((len(self._piles), len(self._piles[-1])), np.int64)
        for index, pile in enumerate(self._piles):
            card_ranks[index, : len(pile)] = [rank_of(known.deal.tableau[spot]) for spot in pile]
        *rings, rows = accumulate((step + 1 for step in self._steps), initial=_FIRST_RING)
        work = _Work(
            rows=vector_array(rows * length, np.float32),
            can_draw=masks(np.array(True)),
            hand_ranks=np.array(ranks),
            offsets=offsets,
            heights=np.array(list(map(len, self._piles))),
            steps=np.array(self._steps),
            rings=np.array(rings),
            card_ranks=card_ranks,
            goes_on=rule_arrays(known.variant).goes_on,
            best_take=np.full(RANK_CODES, _MERGED),
            sources=np.zeros(len(ranks), np.int64),
        )
        # The empty tableau wins every order. Counting those with the same sums as any other value
        # makes a certain win come out as exactly 1.
        work.rows[_MERGED * length, 0] = 1
        _count_orders(work)
        work.rows[_DRAW * length, 0] = 1
        orders = work.rows[_DRAW * length : (_DRAW + 1) * length].flatten()
        never_drawn = sum(self._hand.values()) - len(known.deal.stock)
        return work._replace(can_draw=masks(hands.sum(axis=0) > never_drawn)), orders


class _Work(NamedTuple):
    rows: Vectors
    can_draw: Array  # [vector of a row, i]: a bit for each lane whose hand can give `hand_ranks[i]`
    hand_ranks: Array  # [i]
    offsets: Array  # [i]: how many places earlier the hand without one such card is
    heights: Array  # [pile]
    steps: Array  # [pile]
    rings: Array  # [pile]: the first row of its ring
    card_ranks: Array  # [pile, height - 1]
    goes_on: Array  # as in `RuleArrays`
    # Scratch space for one tableau:
    best_take: Array  # [waste rank]: the row with the value of the best take
    sources: Array  # [i]


@kernel
def _count_orders(work: _Work) -> None:
    _sum_draws(work)


@kernel
def _visit(work: _Work, first: int, stop: int) -> None:
    """Work out the tableaux from `first` up to `stop`. The earlier ones must be done."""
    for tableau in range(first, stop):
        _find_best_takes(work, tableau)
        if tableau:
            _sum_draws(work)
        for pile in range(len(work.steps)):
            step = work.steps[pile]
            height = tableau // step % (work.heights[pile] + 1)
            if height < work.heights[pile]:  # A take from this pile leads here.
                taking = work.best_take[work.card_ranks[pile, height]]
                _write_larger(work, work.rings[pile] + tableau % (step + 1), _DRAW, taking)


@inlined
def _find_best_takes(work: _Work, tableau: int) -> None:
    """Fill in `best_take`, for the ranks that can lie on the waste at this tableau."""
    wastes = 0
    for rank in work.hand_ranks:
        wastes |= 1 << rank
    for pile in range(len(work.steps)):
        height = tableau // work.steps[pile] % (work.heights[pile] + 1)
        if height < work.heights[pile]:
            wastes |= 1 << work.card_ranks[pile, height]
    for rank in range(RANK_CODES):
        work.best_take[rank] = _ZEROS
    for pile in range(len(work.steps)):
        step = work.steps[pile]
        height = tableau // step % (work.heights[pile] + 1)
        ranks = work.goes_on[work.card_ranks[pile, height - 1]] & wastes if height else 0
        after = work.rings[pile] + (tableau - step) % (step + 1)
        while ranks:
            rank, ranks = lowest(ranks), without_lowest(ranks)
            if work.best_take[rank] == _ZEROS:
                work.best_take[rank] = after
            else:
                _write_larger(work, _MERGED + rank, work.best_take[rank], after)
                work.best_take[rank] = _MERGED + rank


@inlined
def _write_larger(work: _Work, target: int, one: int, other: int) -> None:
    rows, length = work.rows, len(work.can_draw)
    for at in range(length):
        larger = maximum(load(rows, one * length + at), load(rows, other * length + at))
        store(rows, target * length + at, larger)


@inlined
def _sum_draws(work: _Work) -> None:
    """Fill in the row of the value of drawing, from the smallest hand to the largest."""
    rows, length, sources = work.rows, len(work.can_draw), work.sources
    for i in range(len(sources)):
        sources[i] = (work.best_take[work.hand_ranks[i]] - _DRAW) * length * _LANES
    zeros = load(rows, _ZEROS * length)
    for at in range(length):
        here = _DRAW * length + at
        total = zeros
        for i in range(len(sources)):
            smaller = here * _LANES - work.offsets[i]
            value = maximum(load_lanes(rows, smaller), load_lanes(rows, smaller + sources[i]))
            total = where_set(work.can_draw[at, i], total + value, total)
        store(rows, here, total)
