"""The compiled rules of any game, special cards included: `takes`, `apply` and `write_key`.

The general search, and the players of games with special cards, know the rules only through these
functions. They mirror `Position`, which states each rule in ordinary Python. See "The general
search" in docs/internals/search.md.

docs/reference/special-cards.md explains ropes, cuts, tiles, ticks, fuses, streaks and the reserve.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from tripeaks_cli.game.cards import (
    DRAW,
    KING,
    MAX_SPOTS,
    MAX_STOCK,
    NO_CARD,
    NO_RANK,
    RANK_CODES,
    WILD_RANK,
    Move,
    rank_of,
)
from tripeaks_cli.game.layout import Bitboard, bitboard
from tripeaks_cli.game.position import Position
from tripeaks_cli.game.specials import Kind
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jit.bits import lowest, popcount, without_lowest
from tripeaks_cli.jit.kernel import helper, inlined, kernel
from tripeaks_cli.jit.simd import Array
from tripeaks_cli.solver.interface import checked_deals, rule_arrays, words

Rules = Any  # one record of _RULES
State = Any  # one record of STATE

# --- A game and a position, as records


_TAKE, _DRAW, _CUT = _ACTIONS = range(3)
_ACTION_NAMES = ("take", "draw", "cut")
_RANK_BITS = 4  # the width of a rank in a key
_COUNT_BITS = 7  # the width of a count in a key

# Every set of spots in these two records is a bitboard.
_RULES = np.dtype(
    [
        ("size", np.int64),
        ("covered_by", np.int64, MAX_SPOTS),
        ("covers", np.int64, MAX_SPOTS),
        ("buried_by", np.int64, MAX_SPOTS),
        ("accepts", np.int64, RANK_CODES),  # [waste rank]: the bit set of the ranks that go on it
        ("must_go", np.int64),  # the spots that a win must clear
        ("for_take", np.int64, MAX_SPOTS),  # [earlier takes in the chain]: points
        ("for_peak", np.int64, MAX_SPOTS),  # [earlier peaks]: points
        ("for_win", np.int64, MAX_STOCK + 1),  # [stock left]: points
        ("peaks", np.int64),
        ("tiles", np.int64),
        ("ropes", np.int64),
        ("plus", np.int64),
        ("plus_to_bottom", np.int64),
        # [spot]: where a plus tile's cards begin in the reserve. The last element says where the
        # streak's cards begin.
        ("reserve_start", np.int64, MAX_SPOTS + 1),
        ("pair_count", np.int64),
        ("pairs", np.int64, (MAX_SPOTS // 2, 2)),  # [pair]: its spots and its partners
        ("ticks", np.int64, len(_ACTIONS)),  # [action]: the cards whose rank it changes
        ("ticks_down", np.int64),
        ("fuses", np.int64, len(_ACTIONS)),  # [action]: the fuses that it burns down
        ("fuse_counts", np.int64, MAX_SPOTS),
        ("streak", np.int64),  # the chain length that earns a card, or 0 without a streak
        ("streak_gives_wild", np.int64),
    ]
)

STATE = np.dtype(
    [
        ("tableau", np.int64),
        ("open_cards", np.int64),
        ("ropes", np.int64),  # the ropes not yet cut
        ("score", np.int64),
        ("stock_count", np.int16),
        ("waste_count", np.int16),
        ("draws", np.int16),
        ("chain", np.int16),
        ("streaks_paid", np.int16),
        ("burnt_out", np.int16),
        ("ranks", np.int8, MAX_SPOTS),  # the ranks now showing; NO_RANK for a tile
        ("fuses", np.int8, MAX_SPOTS),  # the moves that each fuse has left
        ("stock", np.int8, MAX_STOCK),  # the next card to be drawn comes last
        ("reserve", np.int8, MAX_STOCK),
        # The whole waste pile, with the waste card last. A game that begins with no waste card has
        # NO_RANK in its place, and every card can go on NO_RANK.
        ("waste", np.int8, 1 + MAX_SPOTS + MAX_STOCK),
    ],
    align=True,
)


@lru_cache(maxsize=64)
def rules_of(variant: Variant) -> Array:
    """Return the game's rules as an array of one record, as a kernel cannot take a record."""
    layout, scoring, specials = variant.layout, variant.scoring, variant.specials
    streak = specials.streak
    pairs = specials.of_kind(Kind.PAIR)
    fuses = specials.at[Kind.FUSE]

    def spots(kind: Kind, **settings: tuple[object, ...]) -> Bitboard:
        """Return the spots that hold this kind of special card and that match `settings`.

        Each keyword names a setting of the card, and lists the values that match.
        """
        return bitboard(
            spot
            for spot, entry in specials.at[kind].items()
            if all(getattr(entry, key) in values for key, values in settings.items())
        )

    fields = {
        "size": [layout.size],
        "covered_by": layout.covered_by,
        "covers": layout.covers,
        "buried_by": layout.buried_by,
        "accepts": rule_arrays(variant).accepts.tolist(),
        "must_go": [variant.must_go],
        "for_take": map(scoring.for_take, range(MAX_SPOTS)),
        "for_peak": map(scoring.for_peak, range(MAX_SPOTS)),
        "for_win": map(scoring.for_win, range(MAX_STOCK + 1)),
        "peaks": [variant.scoring_peaks],
        "tiles": [specials.tiles],
        "ropes": [spots(Kind.ROPE)],
        "plus": [spots(Kind.PLUS)],
        "plus_to_bottom": [spots(Kind.PLUS, to=("bottom",))],
        "reserve_start": map(specials.reserve_start, range(MAX_SPOTS + 1)),
        "pair_count": [len(pairs)],
        "pairs": [bitboard(side) for pair in pairs for side in (pair.spots, pair.partners)],
        "ticks": [spots(Kind.TICK, on=("move", action)) for action in _ACTION_NAMES],
        "ticks_down": [spots(Kind.TICK, step=(-1,))],
        "fuses": [spots(Kind.FUSE, on=("move", action)) for action in _ACTION_NAMES],
        "fuse_counts": [fuses[spot].count if spot in fuses else 0 for spot in range(MAX_SPOTS)],
        "streak": [streak.count if streak else 0],
        "streak_gives_wild": [streak is not None and streak.gives == "wild"],
    }
    rules = np.zeros(1, _RULES)
    for name, values in fields.items():
        column = words(values)
        rules[name].reshape(-1)[: len(column)] = column
    return rules


def opening_states(variant: Variant, deals: Array) -> Array:
    """Return the opening state of each row of `deals`, which holds deal lines."""
    ranks = checked_deals(variant, deals) >> 2
    states = np.zeros(len(deals), STATE)
    size = variant.layout.size
    stock_end = variant.stock_start + variant.stock_size
    states["ranks"][:, :size] = ranks[:, :size]
    states["waste"][:, 0] = ranks[:, size] if variant.has_first_waste else NO_RANK
    states["stock"][:, : variant.stock_size] = ranks[:, variant.stock_start : stock_end][:, ::-1]
    states["reserve"][:, : variant.reserve_size] = ranks[:, stock_end:]
    states["stock_count"] = variant.stock_size
    states["waste_count"] = 1
    states["tableau"] = words([variant.layout.full])
    _set_up(rules_of(variant), states)
    return states


@kernel
def _set_up(rules_array: Array, states: Array) -> None:
    """Set up the open cards, ropes, fuses and tiles of states whose cards are already dealt."""
    rules = rules_array[0]
    for row in range(len(states)):
        state = states[row]
        state.ropes = rules.ropes
        for spot in range(rules.size):
            state.open_cards |= (rules.covered_by[spot] == 0) << spot
            state.fuses[spot] = rules.fuse_counts[spot]
            if rules.tiles >> spot & 1:
                state.ranks[spot] = NO_RANK
        _remove_open_tiles(rules, state)


def states_of(positions: Sequence[Position]) -> Array:
    """Convert positions to an array of `STATE` records."""
    states = np.zeros(len(positions), STATE)
    for state, position in zip(states, positions, strict=True):
        special = position.special
        waste = special.beneath + bytes([position.waste])
        if position.waste == NO_CARD and position.moves:
            waste = b""  # a cut has emptied the waste, and nothing goes on it
        bitboards = words([position.tableau, bitboard(position.open_spots()), special.ropes])
        state["tableau"], state["open_cards"], state["ropes"] = bitboards
        state["stock_count"] = len(position.stock)
        state["waste_count"] = len(waste)
        state["score"] = position.score
        state["draws"] = position.draws
        state["chain"] = position.chain
        state["streaks_paid"] = special.streaks_paid
        state["burnt_out"] = special.burnt_out
        state["fuses"][: len(special.fuses)] = list(special.fuses)
        piles = {
            "ranks": position.deal.tableau,
            "stock": position.stock[::-1],
            "reserve": position.deal.reserve,
            "waste": waste,
        }
        for name, cards in piles.items():
            state[name][: len(cards)] = list(map(rank_of, cards))
    return states


# --- The moves


@inlined
def cards_left(rules: Rules, state: State) -> int:
    """Return how many of the spots that a win must clear are still occupied."""
    return int(popcount(state.tableau & rules.must_go))


@inlined
def moves_needed(rules: Rules, state: State) -> int:
    """Return a lower bound on the moves needed to win.

    Each card that must be cleared needs a take, and also a cut if it still has a rope.
    """
    cards = state.tableau & rules.must_go & ~rules.tiles
    return int(popcount(cards) + popcount(cards & state.ropes))


@inlined
def is_over(rules: Rules, state: State) -> bool:
    """Return whether the game is won, or is lost because a fuse ran out.

    In any other state, a draw is legal as long as the stock has a card.
    """
    return bool(state.burnt_out != 0 or state.tableau & rules.must_go == 0)


@inlined
def waste_rank(state: State) -> int:
    return int(np.int64(state.waste[state.waste_count - 1])) if state.waste_count else NO_RANK


@inlined
def takes(rules: Rules, state: State) -> Bitboard:
    """Return the cards that can be taken, or whose ropes can be cut."""
    if is_over(rules, state) or not state.waste_count:
        return 0
    accepted = rules.accepts[waste_rank(state)]
    cards = state.open_cards
    fitting = 0
    while cards:
        spot, cards = lowest(cards), without_lowest(cards)
        fitting |= (accepted >> state.ranks[spot] & 1) << spot
    return fitting


@helper
def apply(rules: Rules, state: State, move: Move) -> None:
    """Make a move, changing `state` in place. The caller must know that the move is legal."""
    were_open = state.open_cards
    if move == DRAW:
        action = _DRAW
        state.chain = 0
        state.stock_count -= 1
        state.draws += 1
        _put_on_waste(state, state.stock[state.stock_count])
    elif state.ropes >> move & 1:
        action = _CUT
        state.ropes ^= 1 << move
        state.waste_count -= 1
    else:
        action = _TAKE
        _take(rules, state, move)
    _tick(rules, state, were_open & state.tableau & rules.ticks[action])
    _burn(state, were_open & state.tableau & rules.fuses[action])
    if action == _TAKE:
        _pay_streak(rules, state)
        _remove_open_tiles(rules, state)
        if not cards_left(rules, state):
            state.score += rules.for_win[state.stock_count]


@inlined
def _put_on_waste(state: State, rank: int) -> None:
    # A game that starts without a waste card has NO_RANK as a placeholder. Overwrite it instead of
    # covering it, so that no cut can bring it back. Adding 0 or 1 avoids a branch.
    state.waste_count += not (state.waste_count and waste_rank(state) == NO_RANK)
    state.waste[state.waste_count - 1] = rank


@inlined
def _take(rules: Rules, state: State, spot: int) -> None:
    state.score += rules.for_take[state.chain]
    if rules.peaks >> spot & 1:
        state.score += rules.for_peak[popcount(rules.peaks & ~state.tableau)]
    state.chain += 1
    _put_on_waste(state, state.ranks[spot])
    _remove(rules, state, spot)


@inlined
def _remove(rules: Rules, state: State, spot: int) -> None:
    """Remove an open card or tile from the tableau, and open the spots that it uncovers."""
    tableau = state.tableau ^ 1 << spot
    open_cards = state.open_cards ^ 1 << spot
    beneath = rules.covers[spot]
    while beneath:
        below, beneath = lowest(beneath), without_lowest(beneath)
        open_cards |= (tableau & rules.covered_by[below] == 0) << below
    state.tableau, state.open_cards = tableau, open_cards


@inlined
def _tick(rules: Rules, state: State, cards: Bitboard) -> None:
    """Move each of `cards` one rank up or down, wrapping around. A wild does not change."""
    while cards:
        spot, cards = lowest(cards), without_lowest(cards)
        if state.ranks[spot] <= KING:
            step = KING if rules.ticks_down >> spot & 1 else 1  # 12 is -1, modulo 13
            state.ranks[spot] = (state.ranks[spot] + step) % (KING + 1)


@inlined
def _burn(state: State, cards: Bitboard) -> None:
    """Take one move off the fuse of each of `cards`, and note if any fuse runs out."""
    while cards:
        spot, cards = lowest(cards), without_lowest(cards)
        state.fuses[spot] -= 1
        state.burnt_out |= state.fuses[spot] == 0


@inlined
def _pay_streak(rules: Rules, state: State) -> None:
    """Put a bonus card on the stock if the chain has reached a multiple of the streak's count."""
    if rules.streak and state.chain % rules.streak == 0:
        place = rules.reserve_start[MAX_SPOTS] + state.streaks_paid
        state.stock[state.stock_count] = (
            WILD_RANK if rules.streak_gives_wild else state.reserve[place]
        )
        state.stock_count += 1
        state.streaks_paid += 1


@inlined
def _remove_open_tiles(rules: Rules, state: State) -> None:
    """Keep removing open plus tiles, and open pair tiles that have an open partner."""
    while state.open_cards & rules.tiles:
        if state.open_cards & rules.plus:
            _remove_plus(rules, state, lowest(state.open_cards & rules.plus))
        elif not _remove_pair(rules, state):
            break


@helper
def _remove_plus(rules: Rules, state: State, spot: int) -> None:
    """Remove a plus tile, and add its cards from the reserve to the stock."""
    first = rules.reserve_start[spot]
    bottom = state.stock_count  # the index of the new card that will be drawn last
    count = rules.reserve_start[spot + 1] - first
    if rules.plus_to_bottom >> spot & 1:
        for place in range(state.stock_count - 1, -1, -1):
            state.stock[place + count] = state.stock[place]
        bottom = 0
    for card in range(count):
        state.stock[bottom + count - 1 - card] = state.reserve[first + card]
    state.stock_count += count
    _remove(rules, state, spot)


@helper
def _remove_pair(rules: Rules, state: State) -> bool:
    """Remove an open pair tile and an open partner. Return False if no pair has both open."""
    for entry in range(rules.pair_count):
        ones = state.open_cards & rules.pairs[entry, 0]
        others = state.open_cards & rules.pairs[entry, 1]
        if ones and others:
            _remove(rules, state, lowest(ones))
            _remove(rules, state, lowest(others))
            return True
    return False


# --- The key: a state packed into a few words, for the general search's hash table
#
# A key holds everything that the rest of the game depends on. Within one deal, it also determines
# how many moves and draws have been made. Word 0 is the tableau. The other fields follow from bit
# 64 upward, with no padding, so a field may span two words:
#
#     bits     field
#     7        the number of cards that the streak has added to the stock
#     7        the chain's length, modulo the streak's count
#     7        the number of waste cards in the key
#     7        the number of stock cards
#     4 each   the ranks of the stock
#     4 each   the ranks of the waste card, and of the cards under it that cuts could uncover
#     1 each   for every rope of the game, whether it is still uncut
#     4 each   the ranks of the open tick cards
#     7 each   the moves left on the open fuses
#
# Covered ticks and fuses need no field, because they do not change until they are open.


def key_words(variant: Variant) -> int:
    """Return the most words that `write_key` can fill for this game."""
    ropes, ticks, fuses = (len(variant.specials.at[k]) for k in (Kind.ROPE, Kind.TICK, Kind.FUSE))
    counts = 4 + fuses
    ranks = variant.most_draws + (ropes + 1) + ticks  # the stock, the waste and the ticks
    bits = ropes + counts * _COUNT_BITS + ranks * _RANK_BITS
    return 1 + (bits + 63) // 64


@inlined
def write_key(rules: Rules, state: State, key: Array) -> None:
    """Write the key of a state that is not over.

    Two states of one deal that have the same key can be won by exactly the same move lists.
    """
    key[0] = state.tableau
    for word in range(1, len(key)):
        key[word] = 0
    waste_cards = min(state.waste_count, _deepest_cut(rules, state) + 1)
    streak_progress = state.chain % rules.streak if rules.streak else 0
    counts = (state.stock_count << _COUNT_BITS | waste_cards) << _COUNT_BITS | streak_progress
    at = _put(key, 64, counts << _COUNT_BITS | state.streaks_paid, 4 * _COUNT_BITS)
    for place in range(state.stock_count):
        at = _put(key, at, state.stock[place], _RANK_BITS)
    for place in range(state.waste_count - waste_cards, state.waste_count):
        at = _put(key, at, state.waste[place], _RANK_BITS)
    cards = rules.ropes
    while cards:
        spot, cards = lowest(cards), without_lowest(cards)
        at = _put(key, at, state.ropes >> spot & 1, 1)
    cards = state.open_cards & rules.ticks[_DRAW]  # every kind of tick reacts to a draw
    while cards:
        spot, cards = lowest(cards), without_lowest(cards)
        at = _put(key, at, state.ranks[spot], _RANK_BITS)
    cards = open_fuses(rules, state)
    while cards:
        spot, cards = lowest(cards), without_lowest(cards)
        at = _put(key, at, state.fuses[spot], _COUNT_BITS)


@inlined
def _deepest_cut(rules: Rules, state: State) -> int:
    """Return an upper bound on how many of the current waste cards future cuts can remove.

    Each cut removes a waste card. But each card that buries the rope must be taken first, and each
    such take adds a waste card. Tiles that bury the rope are not counted, because they never go on
    the waste.
    """
    deepest = 0
    cards = state.tableau & ~rules.tiles
    for takes_made in range(popcount(state.ropes)):
        ropes = state.ropes
        within_reach = 0  # how many ropes could be open after `takes_made` takes
        while ropes:
            spot, ropes = lowest(ropes), without_lowest(ropes)
            within_reach += popcount(rules.buried_by[spot] & cards) <= takes_made
        deepest = max(deepest, within_reach - takes_made)
    return deepest


@inlined
def open_fuses(rules: Rules, state: State) -> Bitboard:
    return int(state.open_cards & rules.fuses[_TAKE])  # every kind of fuse counts takes


@inlined
def fuses_burnt_by_draws(rules: Rules) -> Bitboard:
    return int(rules.fuses[_DRAW])


@inlined
def _put(key: Array, at: int, value: int, bits: int) -> int:
    """Write `value` into `bits` bits of the key, from bit `at`. Return the next free bit."""
    word, shift = at >> 6, at & 63
    key[word] |= np.int64(value) << shift
    if shift + bits > 64:  # the high bits spill into the next word
        key[word + 1] = np.int64(value) >> 64 - shift
    return at + bits
