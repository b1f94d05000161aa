"""The plays of the `reference` player that grade a deal, with the same results as `simple.py`.

The plays of one deal keep meeting the same positions. So each *choice*, which is a position with
several takes, is worked out only once. Each of its takes is an *edge*, which leads to the next
choice or to the end of the game once the forced moves are made. A play only follows edges, until it
meets one that no earlier play has followed.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import MAX_SPOTS, RANK_CODES
from tripeaks_cli.game.layout import Bitboard, bitboard
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jit.bits import GAMMA, lowest, mix, popcount, without_lowest
from tripeaks_cli.jit.kernel import inlined, kernel
from tripeaks_cli.jit.memory import per_thread
from tripeaks_cli.jit.simd import Array
from tripeaks_cli.players.simple import LAPSE_ONE_IN, ChainStack, longest_chain
from tripeaks_cli.players.state import (
    Turn,
    View,
    after_draw,
    after_take,
    new_rng,
    random_below,
    seed_rng,
)
from tripeaks_cli.solver.interface import RuleArrays, Starts, rule_arrays, words

# An edge leads to the number of a choice, which is never 0, or to -1 minus the cards that are left.
_UNFOLLOWED = 0
_CHOICE = np.dtype(
    [
        *((name, np.int64) for name in ("tableau", "open_cards")),
        *((name, np.int32) for name in ("waste_rank", "stock_count", "slot", "first_edge")),
        ("counts", np.int32, 2),  # the numbers of best takes, and of all takes
    ]
)


class _Work(NamedTuple):
    choices: Array  # [choice]
    by_hash: Array  # a hash table of choices, with 0 for an empty slot
    spots: Array  # [edge]: the card that it takes
    leads_to: Array  # [edge]
    # [first_edge + i, lapses]: a choice's i-th best edge, or its i-th edge if the player lapses
    picks: Array
    used: Array  # the next free choice and the next free edge
    fitting: Array  # [waste rank]: the bitboard of all the cards that go on it, known or not
    seen: View
    stack: ChainStack

    @classmethod
    def blank(cls, plays: int) -> "_Work":
        most_choices = 1 + plays * MAX_SPOTS
        most_edges = most_choices * MAX_SPOTS
        ranks, fitting, known, unused = np.zeros((4, MAX_SPOTS), np.int64)
        return cls(
            choices=np.zeros(most_choices, _CHOICE),
            by_hash=np.zeros(1 << most_choices.bit_length(), np.int32),
            spots=np.zeros(most_edges, np.uint8),
            leads_to=np.zeros(most_edges, np.int32),
            picks=np.zeros((most_edges, 2), np.uint32),
            used=np.zeros(2, np.int64),
            fitting=fitting,
            seen=View(ranks, stock=unused, fitting=known, unseen=unused),
            stack=ChainStack.blank(),
        )


def reference_results(variant: Variant, deals: Array, plays: int) -> tuple[Array, Array]:
    """Return each deal's wins and total of cards left, as `play_games` does for seed and stream 0.

    The game must have no special cards.
    """
    layout = variant.layout
    uncovered = bitboard(spot for spot, above in enumerate(layout.covered_by) if not above)
    known, open_cards = words([layout.face_up | layout.wild, uncovered]).tolist()
    work = per_thread(("reference", plays), lambda: _Work.blank(plays))
    starts = Starts.openings(variant, deals)
    wins, left = np.zeros((2, len(deals)), np.int64)
    _play(rule_arrays(variant), starts, known, open_cards, _random_numbers(plays), work, wins, left)
    return wins, left


@cache
def _random_numbers(plays: int) -> Array:
    """Return, for each play and each of its choices, whether it lapses and a fraction of 2**32."""
    numbers = np.zeros((plays, MAX_SPOTS, 2), np.uint32)
    _fill_random_numbers(new_rng(), numbers)
    return numbers


@kernel
def _fill_random_numbers(rng: Array, numbers: Array) -> None:
    for play in range(len(numbers)):
        seed_rng(rng, np.uint64(0), np.uint64(0), play)
        for choice in range(MAX_SPOTS):
            numbers[play, choice, 0] = random_below(rng, LAPSE_ONE_IN) == 0
            rng[0] += GAMMA  # This is the next `random_below`, before its limit is applied.
            numbers[play, choice, 1] = mix(rng[0]) >> np.uint64(32)


@kernel
def _play(
    rules: RuleArrays,
    starts: Starts,
    known: Bitboard,
    open_cards: Bitboard,
    numbers: Array,
    work: _Work,
    wins: Array,
    left: Array,
) -> None:
    for row in range(len(wins)):
        _lay_out(rules, starts.ranks[row], work)
        stock = starts.stock[row]
        start = Turn(starts.tableau[row], open_cards, starts.waste[row], len(stock), 0)
        first = _next_choice(rules, work, stock, known, start)
        for play in range(len(numbers)):
            at, made = first, 0
            while at > 0:
                # The indices are unsigned, so that numba adds no check for a negative one.
                choice = work.choices[np.uint32(at)]
                lapses, fraction = numbers[play, made, 0], np.int64(numbers[play, made, 1])
                index = choice.first_edge + (fraction * choice.counts[lapses] >> 32)
                edge = work.picks[np.uint32(index), lapses]
                if work.leads_to[edge] == _UNFOLLOWED:
                    spot = int(np.int64(work.spots[edge]))
                    stock_count = int(np.int64(choice.stock_count))
                    turn = Turn(choice.tableau, choice.open_cards, 0, stock_count, 0)
                    turn = after_take(rules, turn, spot, work.seen.ranks[spot])
                    work.leads_to[edge] = _next_choice(rules, work, stock, known, turn)
                at = work.leads_to[edge]
                made += 1
            wins[row] += at == -1
            left[row] += -1 - at


@inlined
def _lay_out(rules: RuleArrays, ranks: Array, work: _Work) -> None:
    """Forget the last deal's choices, and note which cards of this one go on each rank."""
    for choice in range(1, work.used[0]):
        work.by_hash[work.choices[choice].slot] = 0
    work.used[0], work.used[1] = 1, 0
    for waste_rank in range(RANK_CODES):
        work.fitting[waste_rank] = 0
    for spot in range(len(ranks)):
        work.seen.ranks[spot] = ranks[spot]
        for waste_rank in range(RANK_CODES):
            work.fitting[waste_rank] |= (rules.goes_on[ranks[spot]] >> waste_rank & 1) << spot


@inlined
def _next_choice(rules: RuleArrays, work: _Work, stock: Array, known: Bitboard, turn: Turn) -> int:
    """Make the forced moves from `turn`, and return what an edge that leads there holds."""
    while True:
        takes = turn.open_cards & work.fitting[np.uint8(turn.waste_rank)]
        if without_lowest(takes):
            break
        if takes:
            turn = after_take(rules, turn, lowest(takes), work.seen.ranks[lowest(takes)])
        elif turn.stock_count and turn.tableau:
            turn = after_draw(turn, int(np.int64(stock[len(stock) - turn.stock_count])))
        else:
            return int(-1 - popcount(turn.tableau))

    last_slot = len(work.by_hash) - 1
    pile = np.uint64(turn.stock_count * RANK_CODES + turn.waste_rank)
    slot = np.int64(mix(np.uint64(turn.tableau) + pile * GAMMA)) & last_slot
    while work.by_hash[slot]:
        met = work.choices[work.by_hash[slot]]
        is_same_pile = met.waste_rank == turn.waste_rank and met.stock_count == turn.stock_count
        if met.tableau == turn.tableau and is_same_pile:
            return int(np.int64(work.by_hash[slot]))
        slot = (slot + 1) & last_slot
    number = work.by_hash[slot] = work.used[0]
    work.used[0] += 1
    choice = work.choices[number]
    choice.tableau, choice.open_cards, choice.slot = turn.tableau, turn.open_cards, slot
    choice.waste_rank, choice.stock_count = turn.waste_rank, turn.stock_count
    choice.first_edge, choice.counts[1] = work.used[1], popcount(takes)
    choice.counts[0] = _add_edges(rules, work, known, turn, takes)
    return int(number)


@inlined
def _add_edges(rules: RuleArrays, work: _Work, known: Bitboard, turn: Turn, takes: Bitboard) -> int:
    """Add an edge for each take. Return how many of the takes begin a longest chain."""
    for rank in range(RANK_CODES):  # A card that is not always known is known once it is open.
        work.seen.fitting[rank] = work.fitting[rank] & (known | turn.open_cards)
    first = edge = work.used[1]
    best_count = longest = 0
    while takes:
        spot, takes = lowest(takes), without_lowest(takes)
        work.spots[edge], work.leads_to[edge], work.picks[edge, 1] = spot, _UNFOLLOWED, edge
        length = longest_chain(work.stack, rules, work.seen, turn, spot, MAX_SPOTS)
        best_count = 0 if length > longest else best_count
        work.picks[first + best_count, 0] = edge
        best_count += length >= longest
        longest = max(longest, length)
        edge += 1
    work.used[1] = edge
    return best_count
