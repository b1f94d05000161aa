"""The compiled rules of any game, special cards included: `takes`, `apply` and `write_key`.

The general search and the players of such games know the rules only through these. They mirror
`Position`, which is the plain statement of each rule.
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
from tripeaks_cli.solver.interface import checked_deals, rule_table, words

Rules = Any  # one record of _RULES
State = Any  # one record of STATE

# --- A game and a position, as records


_TAKE, _DRAW, _CUT = _ACTIONS = range(3)
_ACTION_NAMES = ("take", "draw", "cut")
_RANK_BITS, _COUNT_BITS = 4, 7

_RULES = np.dtype(
    [
        ("size", np.int64),
        ("covered_by", np.int64, MAX_SPOTS),
        ("covers", np.int64, MAX_SPOTS),
        ("buried_by", np.int64, MAX_SPOTS),
        ("accepts", np.int64, RANK_CODES),  # [waste rank]: the bit set of the ranks that go on it
        ("must_go", np.int64),
        ("for_take", np.int64, MAX_SPOTS),  # [earlier takes in the chain]
        ("for_peak", np.int64, MAX_SPOTS),  # [earlier peaks]
        ("for_win", np.int64, MAX_STOCK + 1),  # [stock left]
        ("peaks", np.int64),
        ("tiles", np.int64),
        ("ropes", np.int64),
        ("plus", np.int64),
        ("plus_to_bottom", np.int64),
        ("reserve_start", np.int64, MAX_SPOTS + 1),  # [spot]; the last is that of a streak
        ("pair_count", np.int64),
        ("pairs", np.int64, (MAX_SPOTS // 2, 2)),  # [entry]: its two lists
        ("ticks", np.int64, len(_ACTIONS)),  # [action]: the cards that step after it
        ("ticks_down", np.int64),
        ("fuses", np.int64, len(_ACTIONS)),  # [action]: the fuses that count it
        ("fuse_counts", np.int64, MAX_SPOTS),
        ("streak", np.int64),  # its count, or 0
        ("streak_gives_wild", np.int64),
    ]
)

STATE = np.dtype(
    [
        ("tableau", np.int64),
        ("open_cards", np.int64),
        ("ropes", np.int64),
        ("score", np.int64),
        ("stock_count", np.int16),
        ("waste_count", np.int16),
        ("draws", np.int16),
        ("chain", np.int16),
        ("streaks_paid", np.int16),
        ("burnt_out", np.int16),
        ("ranks", np.int8, MAX_SPOTS),  # as they show; NO_RANK for a tile
        ("fuses", np.int8, MAX_SPOTS),  # the moves that each has left
        ("stock", np.int8, MAX_STOCK),  # the next card last
        ("reserve", np.int8, MAX_STOCK),
        # The waste card last. A game that begins without one has NO_RANK, on which anything fits.
        ("waste", np.int8, 1 + MAX_SPOTS + MAX_STOCK),
    ],
    align=True,
)


@lru_cache(maxsize=64)
def rules_of(variant: Variant) -> Array:
    """An array of one record."""
    layout, scoring, specials = variant.layout, variant.scoring, variant.specials
    table, streak, pairs = rule_table(variant), specials.streak, specials.of_kind(Kind.PAIR)
    fuses = specials.at[Kind.FUSE]

    def spots(kind: Kind, **settings: tuple[object, ...]) -> Bitboard:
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
        "accepts": table.accepts.tolist(),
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
    """From rows of deal lines."""
    ranks, states = checked_deals(variant, deals) >> 2, np.zeros(len(deals), STATE)
    size, stock_end = variant.layout.size, variant.stock_start + variant.stock_size
    states["ranks"][:, :size] = ranks[:, :size]
    states["waste"][:, 0] = ranks[:, size] if variant.has_first_waste else NO_RANK
    states["stock"][:, : variant.stock_size] = ranks[:, variant.stock_start : stock_end][:, ::-1]
    states["reserve"][:, : variant.reserve_size] = ranks[:, stock_end:]
    states["stock_count"], states["waste_count"] = variant.stock_size, 1
    states["tableau"] = words([variant.layout.full])
    _lay_out(rules_of(variant), states)
    return states


@kernel
def _lay_out(game: Array, states: Array) -> None:
    rules = game[0]
    for row in range(len(states)):
        state = states[row]
        state.ropes = rules.ropes
        for spot in range(rules.size):
            state.open_cards |= (rules.covered_by[spot] == 0) << spot
            state.fuses[spot] = rules.fuse_counts[spot]
            if rules.tiles >> spot & 1:
                state.ranks[spot] = NO_RANK
        _tiles_leave(rules, state)


def states_of(positions: Sequence[Position]) -> Array:
    states = np.zeros(len(positions), STATE)
    for state, position in zip(states, positions, strict=True):
        special = position.special
        waste = special.beneath + bytes([position.waste])
        if position.waste == NO_CARD and position.moves:
            waste = b""
        boards = words([position.tableau, bitboard(position.open_spots()), special.ropes])
        state["tableau"], state["open_cards"], state["ropes"] = boards
        state["stock_count"], state["waste_count"] = len(position.stock), len(waste)
        state["score"], state["draws"] = position.score, position.draws
        state["chain"], state["streaks_paid"] = position.chain, special.streaks_paid
        state["burnt_out"] = special.burnt_out
        state["fuses"][: len(special.fuses)] = list(special.fuses)
        piles = position.deal.tableau, position.stock[::-1], position.deal.reserve, waste
        for name, cards in zip(("ranks", "stock", "reserve", "waste"), piles, strict=True):
            state[name][: len(cards)] = list(map(rank_of, cards))
    return states


# --- The moves


@inlined
def cards_left(rules: Rules, state: State) -> int:
    return int(popcount(state.tableau & rules.must_go))


@inlined
def moves_needed(rules: Rules, state: State) -> int:
    """At least so many, for a win."""
    cards = state.tableau & rules.must_go & ~rules.tiles
    return int(popcount(cards) + popcount(cards & state.ropes))


@inlined
def is_over(rules: Rules, state: State) -> bool:
    """Won, or lost to a fuse. Else a draw is legal while there is stock."""
    return bool(state.burnt_out != 0 or state.tableau & rules.must_go == 0)


@inlined
def waste_rank(state: State) -> int:
    return int(np.int64(state.waste[state.waste_count - 1])) if state.waste_count else NO_RANK


@inlined
def takes(rules: Rules, state: State) -> Bitboard:
    """The cards that can be taken, or whose ropes can be cut."""
    if is_over(rules, state) or not state.waste_count:
        return 0
    accepted, cards, fitting = rules.accepts[waste_rank(state)], state.open_cards, 0
    while cards:
        spot, cards = lowest(cards), without_lowest(cards)
        fitting |= (accepted >> state.ranks[spot] & 1) << spot
    return fitting


@helper
def apply(rules: Rules, state: State, move: Move) -> None:
    """Make a legal move."""
    were_open = state.open_cards
    if move == DRAW:
        action, state.chain = _DRAW, 0
        state.stock_count, state.draws = state.stock_count - 1, state.draws + 1
        _put_on_waste(state, state.stock[state.stock_count])
    elif state.ropes >> move & 1:
        action, state.ropes = _CUT, state.ropes ^ 1 << move
        state.waste_count -= 1
    else:
        action = _TAKE
        _take(rules, state, move)
    _tick(rules, state, were_open & state.tableau & rules.ticks[action])
    _burn(state, were_open & state.tableau & rules.fuses[action])
    if action == _TAKE:
        _pay_streak(rules, state)
        _tiles_leave(rules, state)
        if not cards_left(rules, state):
            state.score += rules.for_win[state.stock_count]


@inlined
def _put_on_waste(state: State, rank: int) -> None:
    # The NO_RANK of a start without a waste card is no card, so no cut may bring it back.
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
    tableau, open_cards = state.tableau ^ 1 << spot, state.open_cards ^ 1 << spot
    beneath = rules.covers[spot]
    while beneath:
        below, beneath = lowest(beneath), without_lowest(beneath)
        open_cards |= (tableau & rules.covered_by[below] == 0) << below
    state.tableau, state.open_cards = tableau, open_cards


@inlined
def _tick(rules: Rules, state: State, cards: Bitboard) -> None:
    while cards:
        spot, cards = lowest(cards), without_lowest(cards)
        if state.ranks[spot] <= KING:
            step = KING if rules.ticks_down >> spot & 1 else 1
            state.ranks[spot] = (state.ranks[spot] + step) % (KING + 1)


@inlined
def _burn(state: State, cards: Bitboard) -> None:
    while cards:
        spot, cards = lowest(cards), without_lowest(cards)
        state.fuses[spot] -= 1
        state.burnt_out |= state.fuses[spot] == 0


@inlined
def _pay_streak(rules: Rules, state: State) -> None:
    if rules.streak and state.chain % rules.streak == 0:
        place = rules.reserve_start[MAX_SPOTS] + state.streaks_paid
        state.stock[state.stock_count] = (
            WILD_RANK if rules.streak_gives_wild else state.reserve[place]
        )
        state.stock_count, state.streaks_paid = state.stock_count + 1, state.streaks_paid + 1


@inlined
def _tiles_leave(rules: Rules, state: State) -> None:
    while state.open_cards & rules.tiles:
        if state.open_cards & rules.plus:
            _plus_leaves(rules, state, lowest(state.open_cards & rules.plus))
        elif not _pair_leaves(rules, state):
            break


@helper
def _plus_leaves(rules: Rules, state: State, spot: int) -> None:
    first, bottom = rules.reserve_start[spot], state.stock_count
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
def _pair_leaves(rules: Rules, state: State) -> bool:
    for entry in range(rules.pair_count):
        ones = state.open_cards & rules.pairs[entry, 0]
        others = state.open_cards & rules.pairs[entry, 1]
        if ones and others:
            _remove(rules, state, lowest(ones))
            _remove(rules, state, lowest(others))
            return True
    return False


# --- The key: all of a state that its future depends on, and that tells its moves so far


def key_words(variant: Variant) -> int:
    """The most that `write_key` fills."""
    ropes, ticks, fuses = (len(variant.specials.at[k]) for k in (Kind.ROPE, Kind.TICK, Kind.FUSE))
    counts, ranks = 4 + fuses, ticks + ropes + 1 + variant.most_draws
    bits = ropes + counts * _COUNT_BITS + ranks * _RANK_BITS
    return 1 + -(-bits // 64)


@inlined
def write_key(rules: Rules, state: State, key: Array) -> None:
    """Of two states of one deal that are not over, the same key means the same wins."""
    key[0] = state.tableau
    for word in range(1, len(key)):
        key[word] = 0
    wastes = min(state.waste_count, _deepest_cut(rules, state) + 1)
    to_streak = state.chain % rules.streak if rules.streak else 0
    counts = (state.stock_count << _COUNT_BITS | wastes) << _COUNT_BITS | to_streak
    at = _put(key, 64, counts << _COUNT_BITS | state.streaks_paid, 4 * _COUNT_BITS)
    for place in range(state.stock_count):
        at = _put(key, at, state.stock[place], _RANK_BITS)
    for place in range(state.waste_count - wastes, state.waste_count):
        at = _put(key, at, state.waste[place], _RANK_BITS)
    cards = rules.ropes
    while cards:
        spot, cards = lowest(cards), without_lowest(cards)
        at = _put(key, at, state.ropes >> spot & 1, 1)
    cards = state.open_cards & rules.ticks[_DRAW]  # which every tick heeds
    while cards:
        spot, cards = lowest(cards), without_lowest(cards)
        at = _put(key, at, state.ranks[spot], _RANK_BITS)
    cards = open_fuses(rules, state)
    while cards:
        spot, cards = lowest(cards), without_lowest(cards)
        at = _put(key, at, state.fuses[spot], _COUNT_BITS)


@inlined
def _deepest_cut(rules: Rules, state: State) -> int:
    """No line digs further into the waste: each card that buries a rope goes on it first."""
    deepest, cards = 0, state.tableau & ~rules.tiles
    for buriers in range(popcount(state.ropes)):
        ropes, within_reach = state.ropes, 0
        while ropes:
            spot, ropes = lowest(ropes), without_lowest(ropes)
            within_reach += popcount(rules.buried_by[spot] & cards) <= buriers
        deepest = max(deepest, within_reach - buriers)
    return deepest


@inlined
def open_fuses(rules: Rules, state: State) -> Bitboard:
    return int(state.open_cards & rules.fuses[_TAKE])  # which every fuse counts


@inlined
def _put(key: Array, at: int, value: int, bits: int) -> int:
    """Write a small number at a bit of the key, and give the bit after it."""
    word, shift = at >> 6, at & 63
    key[word] |= np.int64(value) << shift
    if shift + bits > 64:
        key[word + 1] = np.int64(value) >> 64 - shift
    return at + bits
