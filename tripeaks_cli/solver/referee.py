"""The referee, which replays many move lists from their text, for `verify` and `replay`.

It shares no lookup table and no code with the solvers, so that it does not repeat their bugs. It
reads only the usual spelling of moves, such as `TH` but not `10h`. When it rejects a word of a move
list, the caller uses the rules in `game/` to tell an illegal move from another spelling.

docs/reference/special-cards.md explains ropes, tiles, ticks, fuses, streaks and the reserve.
"""

from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tripeaks_cli.game.cards import (
    CARD_BY_NAME,
    DECK_SIZE,
    DRAW,
    KING,
    MAX_SPOTS,
    MAX_STOCK,
    NO_CARD,
    TILE,
    WILD,
)
from tripeaks_cli.game.specials import Kind
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jit.kernel import helper, inlined, kernel, method

_SPACE, _DRAW, _AT, _ZERO = b" d@0"
_NO_SPOT = -1


class Stop(IntEnum):
    """Why a replay ended."""

    END_OF_MOVES = 0  # Every move was played.
    REJECTED = 1  # The next word is an illegal move, or is not in the usual spelling.


# The state of a game during a replay. It is also the result, which describes the position after the
# last legal move.
ENDING = np.dtype(
    [
        ("stop", np.int64),
        ("moves", np.int64),
        ("draws", np.int64),
        ("chain", np.int64),
        ("longest_chain", np.int64),
        ("score", np.int64),
        ("cards_left", np.int64),
        ("can_move", np.int64),
        ("tableau", np.uint64),
        ("shown", np.int8, MAX_SPOTS),  # each spot's card, after any ticks have changed it
        ("waste", np.int64),  # a card, not a rank
        ("stock_left", np.int64),
        ("peaks_taken", np.int64),
        ("streaks_paid", np.int64),
        ("burnt_out", np.int64),
        ("beneath", np.int64),  # how many cards lie under the waste card
    ]
)
# The traits of one spot, which do not change during play.
_SPOT = np.dtype(
    [
        ("covered_by", np.uint64),
        ("must_go", np.int64),
        ("is_peak", np.int64),
        ("rope", np.int64),
        ("plus", np.int64),  # the cards that its plus tile adds, or 0
        ("plus_on_top", np.int64),
        ("pair", np.int64),  # its pair's number (from 1), negative for a partner; otherwise 0
        ("tick", np.int64),  # the step of its tick, or 0
        ("ticks_always", np.int64),  # 1 if it ticks on every move, 0 if only on draws
        ("fuse", np.int64),  # the length of its fuse, or 0
        ("burns_always", np.int64),  # 1 if its fuse counts every move, 0 if only takes
    ]
)


class _Rules(NamedTuple):
    spots: NDArray[Any]  # records of _SPOT
    card_by_letters: NDArray[np.int8]  # [rank letter, suit letter]: a card, or -1
    has_first_waste: bool
    wrap: bool
    queens_on_kings: bool
    stock_size: int
    first_take_points: int
    chain_step_points: int
    peak_points: NDArray[np.int64]
    clear_points: int
    stock_left_points: int
    pair_count: int
    streak: int  # the chain length that earns a card, or 0
    streak_gives_wild: bool
    named_draws: bool = False


class _StateArrays(NamedTuple):
    """The parts of a game's state that are not in its ENDING record."""

    ropes: NDArray[np.int16]  # [spot]: whether its rope is uncut
    fuses: NDArray[np.int16]  # [spot]: the moves left on its fuse
    stock: NDArray[np.int16]  # [draws]: the stock, including the cards already drawn
    beneath: NDArray[np.int16]  # the cards under the waste card, from the bottom up


_CARD_BY_LETTERS = np.full((256, 256), -1, np.int8)
for _name, _card in CARD_BY_NAME.items():
    _CARD_BY_LETTERS[ord(_name[0]), ord(_name[1])] = _card


def replay(
    variant: Variant,
    deals: NDArray[np.uint8],
    move_lists: Sequence[str],
    *,
    named_draws: bool = False,
) -> NDArray[Any]:
    """Play each move list from the opening of its deal, and return an ENDING record for each.

    With `named_draws`, a draw may be written as the name of the card drawn, instead of as `d`.
    """
    if deals.shape != (len(move_lists), variant.deal_line_length):
        raise ValueError("each move list needs its deal")
    # The kernel looks at three characters at a time, so the text is padded at its end.
    text = np.frombuffer("\n".join([*move_lists, "\n\n"]).encode("ascii", "replace"), np.uint8)
    lengths = np.fromiter(map(len, move_lists), np.int64)
    starts = np.cumsum(np.concatenate([[0], lengths + 1]))
    arrays = _StateArrays(
        *np.zeros((len(_StateArrays._fields), MAX_SPOTS + MAX_STOCK + 1), np.int16)
    )
    endings = np.zeros(len(move_lists), ENDING)
    rules = _rules(variant)._replace(named_draws=named_draws)
    _replay(rules, arrays, np.array(deals, np.uint8, order="C"), text, starts, endings)
    return endings


def cleared(endings: NDArray[Any]) -> NDArray[np.bool_]:
    """Return a mask of the move lists that are legal to their end and win."""
    return np.asarray((endings["stop"] == Stop.END_OF_MOVES) & (endings["cards_left"] == 0))


@lru_cache(maxsize=64)
def _rules(variant: Variant) -> _Rules:
    layout, scoring, specials = variant.layout, variant.scoring, variant.specials
    pairs = specials.of_kind(Kind.PAIR)
    streak = specials.streak
    spots = np.zeros(layout.size, _SPOT)
    spots["covered_by"] = layout.covered_by
    spots["must_go"] = [variant.must_go >> spot & 1 for spot in range(layout.size)]
    spots["is_peak"] = [not beneath for beneath in layout.covers]
    spots["rope"][list(specials.at[Kind.ROPE])] = True
    for spot, plus in specials.at[Kind.PLUS].items():
        spots["plus"][spot] = plus.count
        spots["plus_on_top"][spot] = plus.to == "top"
    for number, pair in enumerate(pairs, 1):
        spots["pair"][list(pair.spots)] = number
        spots["pair"][list(pair.partners)] = -number
    for spot, tick in specials.at[Kind.TICK].items():
        spots["tick"][spot] = tick.step
        spots["ticks_always"][spot] = tick.on == "move"
    for spot, fuse in specials.at[Kind.FUSE].items():
        spots["fuse"][spot] = fuse.count
        spots["burns_always"][spot] = fuse.on == "move"
    first_take_points, chain_step_points = scoring.chain
    kind = _SpecialRules if specials else _Rules
    return kind(
        spots=spots,
        card_by_letters=_CARD_BY_LETTERS,
        has_first_waste=variant.has_first_waste,
        wrap=variant.wrap,
        queens_on_kings=variant.queens_on_kings,
        stock_size=variant.stock_size,
        first_take_points=first_take_points,
        chain_step_points=chain_step_points,
        peak_points=np.array(scoring.peaks, np.int64),
        clear_points=scoring.clear,
        stock_left_points=scoring.stock_left,
        pair_count=len(pairs),
        streak=streak.count if streak else 0,
        streak_gives_wild=streak is not None and streak.gives == "wild",
    )


# --- The basic rules


@kernel
def _replay(
    rules: _Rules, arrays: _StateArrays, deals: Any, text: Any, starts: Any, out: Any
) -> None:
    for row in range(len(deals)):
        deal = deals[row]
        state = out[row]
        at, end = starts[row], starts[row + 1] - 1  # where this move list lies in the text
        _deal(rules, arrays, deal, state)
        while at < end:
            move, at = _read_move(rules, arrays, state, text, at)
            if (at < end and text[at] != _SPACE) or not _is_legal(rules, state, move):
                state.stop = Stop.REJECTED.value
                break
            _play(rules, arrays, deal, state, move)
            at += 1
        state.can_move = _is_legal(rules, state, DRAW)
        if state.cards_left and not state.can_move:
            for spot in range(len(rules.spots)):
                state.can_move |= _is_open(rules, state, spot) and _is_legal(rules, state, spot)


@inlined
def _deal(rules: _Rules, arrays: _StateArrays, deal: Any, state: Any) -> None:
    """Set up the state for the opening of a deal."""
    size = len(rules.spots)
    state.tableau = ~np.uint64(0) >> np.uint64(64 - size)
    state.waste = deal[size] if rules.has_first_waste else NO_CARD
    state.stock_left = rules.stock_size
    for place in range(rules.stock_size):
        arrays.stock[place] = deal[size + rules.has_first_waste + place]
    for spot in range(size):
        traits = rules.spots[spot]
        state.shown[spot] = TILE if traits.plus or traits.pair else deal[spot]
        arrays.ropes[spot], arrays.fuses[spot] = traits.rope, traits.fuse
        state.cards_left += traits.must_go
    after_deal(rules, arrays, deal, state)


@inlined
def _read_move(
    rules: _Rules, arrays: _StateArrays, state: Any, text: Any, at: int
) -> tuple[int, int]:
    """Read the word at index `at` of the text. Return its move and the index after the word.

    The move is DRAW or an open spot. It is _NO_SPOT if the word names no open card, or more than
    one.
    """
    if text[at] == _DRAW:
        return DRAW, at + 1
    card = -1
    if text[at] != _AT:
        card, at = rules.card_by_letters[text[at], text[at + 1]], at + 2
        if card < 0:
            return _NO_SPOT, at
    # Search every spot for the card, or only the spot that follows an @.
    first, last = 0, len(rules.spots) - 1
    has_spot = text[at] == _AT
    if has_spot:
        first_digit = at = at + 1
        while at < first_digit + 2 and _ZERO <= text[at] <= _ZERO + 9:
            first = 10 * first + text[at] - _ZERO
            at += 1
        last = min(first, last) if at > first_digit else -1
    found = _NO_SPOT
    for spot in range(first, last + 1):
        if (card < 0 or state.shown[spot] == card) and _is_open(rules, state, spot):
            if found != _NO_SPOT:
                return _NO_SPOT, at  # Two open cards have this name.
            found = spot
    may_be_draw = rules.named_draws and found == _NO_SPOT and not has_spot
    if may_be_draw and state.stock_left and arrays.stock[state.draws] == card:
        return DRAW, at
    return found, at


@inlined
def _is_open(rules: _Rules, state: Any, spot: int) -> bool:
    is_there = state.tableau >> np.uint64(spot) & np.uint64(1)
    return bool(is_there and not state.tableau & rules.spots[spot].covered_by)


@inlined
def _is_legal(rules: _Rules, state: Any, move: int) -> bool:
    """Return whether a move from `_read_move` is legal. A spot must already be known to be open."""
    if move == _NO_SPOT or not state.cards_left or state.burnt_out:
        return False
    if move == DRAW:
        return bool(state.stock_left > 0)
    card = np.int64(state.shown[move])
    if card == TILE or state.waste == NO_CARD:
        # A tile is never taken, and an empty waste accepts a card only on the first move.
        return bool(card != TILE and not state.moves)
    if WILD in (card, state.waste):
        return True
    if state.waste // 4 == KING and not rules.queens_on_kings:
        return False
    apart = abs(card // 4 - state.waste // 4)
    return bool(apart == 1 or (rules.wrap and apart == KING))


@inlined
def _play(rules: _Rules, arrays: _StateArrays, deal: Any, state: Any, move: int) -> None:
    before = state.tableau
    took = False
    state.moves += 1
    if move == DRAW:
        _cover_waste(arrays, state, arrays.stock[state.draws])
        state.draws += 1
        state.stock_left -= 1
        state.chain = 0
    elif arrays.ropes[move]:
        arrays.ropes[move] = False
        state.waste = arrays.beneath[state.beneath - 1] if state.beneath else NO_CARD
        state.beneath = max(state.beneath - 1, 0)
    else:
        took = True
        _cover_waste(arrays, state, state.shown[move])
        _remove(rules, state, move)
        state.score += rules.first_take_points + rules.chain_step_points * state.chain
        state.chain += 1
        state.longest_chain = max(state.longest_chain, state.chain)
        if rules.spots[move].is_peak and state.peaks_taken < len(rules.peak_points):
            state.score += rules.peak_points[state.peaks_taken]
        state.peaks_taken += rules.spots[move].is_peak
    after_move(rules, arrays, deal, state, before, move == DRAW, took)
    if not state.cards_left:
        state.score += rules.clear_points + rules.stock_left_points * state.stock_left


@inlined
def _cover_waste(arrays: _StateArrays, state: Any, card: int) -> None:
    arrays.beneath[state.beneath] = state.waste
    if state.waste != NO_CARD:
        state.beneath += 1
    state.waste = card


@inlined
def _remove(rules: _Rules, state: Any, spot: int) -> None:
    state.tableau ^= np.uint64(1) << np.uint64(spot)
    state.cards_left -= rules.spots[spot].must_go


# --- Special cards


@method
def after_deal(rules: _Rules, arrays: _StateArrays, deal: Any, state: Any) -> None:
    """Let the special cards act at the opening. `_Rules` has none, so this does nothing."""


@method
def after_move(
    rules: _Rules, arrays: _StateArrays, deal: Any, state: Any, before: Any, drew: bool, took: bool
) -> None:
    """Let the special cards act after a move. `_Rules` has none, so this does nothing."""


@helper
def _after_move(
    rules: _Rules, arrays: _StateArrays, deal: Any, state: Any, before: Any, drew: bool, took: bool
) -> None:
    """Advance ticks and fuses, add any card that a streak has earned, and remove tiles.

    `before` is the tableau before the move.
    """
    for spot in range(len(rules.spots)):
        traits = rules.spots[spot]
        if (traits.tick or traits.fuse) and _is_open(rules, state, spot):
            if before & traits.covered_by:
                continue  # The card was not open before this move.
            if traits.tick and (traits.ticks_always or drew) and state.shown[spot] != WILD:
                state.shown[spot] = (state.shown[spot] + 4 * traits.tick + DECK_SIZE) % DECK_SIZE
            if traits.fuse and (traits.burns_always or took):
                arrays.fuses[spot] -= 1
                state.burnt_out |= arrays.fuses[spot] == 0
    if took and rules.streak and state.chain % rules.streak == 0:
        place = _reserve_start(rules, len(rules.spots)) + state.streaks_paid
        _add_to_stock(arrays, state, 0, WILD if rules.streak_gives_wild else deal[place])
        state.streaks_paid += 1
    if took:
        _let_tiles_leave(rules, arrays, deal, state)


@helper
def _let_tiles_leave(rules: _Rules, arrays: _StateArrays, deal: Any, state: Any) -> None:
    while _plus_leaves(rules, arrays, deal, state) or _pair_leaves(rules, state):
        pass


@inlined
def _plus_leaves(rules: _Rules, arrays: _StateArrays, deal: Any, state: Any) -> bool:
    """Remove the lowest-numbered open plus tile, and add its cards to the stock.

    Return False if no plus tile is open.
    """
    for spot in range(len(rules.spots)):
        traits = rules.spots[spot]
        if traits.plus and _is_open(rules, state, spot):
            for card in range(traits.plus):
                ahead = card if traits.plus_on_top else state.stock_left
                _add_to_stock(arrays, state, ahead, deal[_reserve_start(rules, spot) + card])
            _remove(rules, state, spot)
            return True
    return False


@inlined
def _pair_leaves(rules: _Rules, state: Any) -> bool:
    """Remove an open pair tile and an open partner. Return False if no pair has both open."""
    for pair in range(1, rules.pair_count + 1):
        one, other = _first_open(rules, state, pair), _first_open(rules, state, -pair)
        if _NO_SPOT not in (one, other):
            _remove(rules, state, one)
            _remove(rules, state, other)
            return True
    return False


@helper
def _first_open(rules: _Rules, state: Any, pair: int) -> int:
    for spot in range(len(rules.spots)):
        if rules.spots[spot].pair == pair and _is_open(rules, state, spot):
            return spot
    return _NO_SPOT


@helper
def _reserve_start(rules: _Rules, spot: int) -> int:
    """Return the index in the deal line at which the reserve cards of the tile at `spot` begin.

    If `spot` is the number of spots, return the index at which the streak's cards begin.
    """
    place = len(rules.spots) + rules.has_first_waste + rules.stock_size
    for earlier in range(spot):
        place += rules.spots[earlier].plus
    return place


@helper
def _add_to_stock(arrays: _StateArrays, state: Any, ahead: int, card: int) -> None:
    """Insert a card into the stock, so that `ahead` cards are drawn before it."""
    for place in range(state.draws + state.stock_left, state.draws + ahead, -1):
        arrays.stock[place] = arrays.stock[place - 1]
    arrays.stock[state.draws + ahead] = card
    state.stock_left += 1


class _SpecialRules(_Rules):
    """The rules of a game with special cards.

    They have a type of their own, so that other games do not wait for this code to be compiled.
    """

    after_deal = _let_tiles_leave
    after_move = _after_move
