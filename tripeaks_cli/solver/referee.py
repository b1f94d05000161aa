"""Replay many lines of play from their text, for `verify` and `replay`.

It shares no table and no code with the solvers, so that a fault in them cannot hide here. It reads
only the usual spelling: `game/` has the last word on any word that it cannot read.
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
from tripeaks_cli.jit.kernel import helper, inlined, kernel

_SPACE, _DRAW, _AT, _ZERO = b" d@0"
_NO_SPOT = -1


class Stop(IntEnum):
    """Why a replay ended."""

    END_OF_LINE = 0
    TURNED_DOWN = 1  # the next word is no legal move, or is spelt in another way


# Where the moves that were made have led.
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
        ("shown", np.int8, MAX_SPOTS),  # the cards, as they last showed
        ("waste", np.int64),  # a card
        ("stock_left", np.int64),
        ("peaks_taken", np.int64),
        ("streaks_paid", np.int64),
        ("burnt_out", np.int64),
        ("beneath", np.int64),  # how many cards lie under the waste card
    ]
)
_SPOT = np.dtype(
    [
        ("covered_by", np.uint64),
        ("must_go", np.int64),
        ("is_peak", np.int64),
        ("rope", np.int64),
        ("plus", np.int64),  # its count, or 0
        ("plus_on_top", np.int64),
        ("pair", np.int64),  # its entry, from 1; negative for a partner; or 0
        ("tick", np.int64),  # its step, or 0
        ("ticks_always", np.int64),
        ("fuse", np.int64),  # its count, or 0
        ("burns_always", np.int64),
    ]
)


class _Rules(NamedTuple):
    spots: NDArray[Any]  # records of _SPOT
    card_by_letters: NDArray[np.int8]  # [rank letter, suit letter], or -1
    has_first_waste: bool
    wrap: bool
    queens_on_kings: bool
    stock_size: int
    chain_points: tuple[int, int]
    peak_points: NDArray[np.int64]
    win_points: tuple[int, int]
    has_specials: bool
    pairs: int
    streak: int  # its count, or 0
    streak_gives_wild: bool
    named_draws: bool = False


class _Table(NamedTuple):
    """The rest of the game being replayed."""

    ropes: NDArray[np.int16]  # [spot]
    fuses: NDArray[np.int16]  # [spot]
    stock: NDArray[np.int16]  # [draws]: all that was ever in it
    beneath: NDArray[np.int16]


_CARD_BY_LETTERS = np.full((256, 256), -1, np.int8)
for _name, _card in CARD_BY_NAME.items():
    _CARD_BY_LETTERS[ord(_name[0]), ord(_name[1])] = _card


def replay(
    variant: Variant, deals: NDArray[np.uint8], lines: Sequence[str], *, named_draws: bool = False
) -> NDArray[Any]:
    """Play each move list from the opening of its deal, and return an ENDING record for each.

    With `named_draws`, a draw may be written as the card that it turns.
    """
    if deals.shape != (len(lines), variant.line_length):
        raise ValueError("each line needs its deal")
    # Each word is looked at three characters at a time, so the text goes on past its end.
    text = np.frombuffer("\n".join([*lines, "\n\n"]).encode("ascii", "replace"), np.uint8)
    starts = np.cumsum([0, *(len(line) + 1 for line in lines)], dtype=np.int64)
    table = _Table(*np.zeros((len(_Table._fields), MAX_SPOTS + MAX_STOCK + 1), np.int16))
    endings = np.zeros(len(lines), ENDING)
    rules = _rules(variant)._replace(named_draws=named_draws)
    _replay(rules, table, np.array(deals, np.uint8, order="C"), text, starts, endings)
    return endings


def cleared(endings: NDArray[Any]) -> NDArray[np.bool_]:
    """Which lines are legal to their end, and win."""
    return np.asarray((endings["stop"] == Stop.END_OF_LINE) & (endings["cards_left"] == 0))


@lru_cache(maxsize=64)
def _rules(variant: Variant) -> _Rules:
    layout, scoring, specials = variant.layout, variant.scoring, variant.specials
    spots, streak = np.zeros(layout.size, _SPOT), specials.streak
    spots["covered_by"] = layout.covered_by
    spots["must_go"] = [variant.must_go >> spot & 1 for spot in range(layout.size)]
    spots["is_peak"] = [not beneath for beneath in layout.covers]
    spots["rope"][list(specials.at[Kind.ROPE])] = True
    for spot, plus in specials.at[Kind.PLUS].items():
        spots["plus"][spot], spots["plus_on_top"][spot] = plus.count, plus.to == "top"
    for number, pair in enumerate(pairs := specials.of_kind(Kind.PAIR), 1):
        spots["pair"][list(pair.spots)], spots["pair"][list(pair.partners)] = number, -number
    for spot, tick in specials.at[Kind.TICK].items():
        spots["tick"][spot], spots["ticks_always"][spot] = tick.step, tick.on == "move"
    for spot, fuse in specials.at[Kind.FUSE].items():
        spots["fuse"][spot], spots["burns_always"][spot] = fuse.count, fuse.on == "move"
    return _Rules(
        spots,
        _CARD_BY_LETTERS,
        variant.has_first_waste,
        variant.wrap,
        variant.queens_on_kings,
        variant.stock_size,
        scoring.chain,
        np.array(scoring.peaks, np.int64),
        (scoring.clear, scoring.stock_left),
        bool(specials),
        len(pairs),
        streak.count if streak else 0,
        streak is not None and streak.gives == "wild",
    )


# --- The plain rules


@kernel
def _replay(rules: _Rules, table: _Table, deals: Any, text: Any, starts: Any, out: Any) -> None:
    for row in range(len(deals)):
        deal, game, at, end = deals[row], out[row], starts[row], starts[row + 1] - 1
        _deal(rules, table, deal, game)
        while at < end:
            move, at = _read_move(rules, table, game, text, at)
            if (at < end and text[at] != _SPACE) or not _is_legal(rules, game, move):
                game.stop = Stop.TURNED_DOWN.value
                break
            _play(rules, table, deal, game, move)
            at += 1
        game.can_move = _is_legal(rules, game, DRAW)
        for spot in range(len(rules.spots) if game.cards_left and not game.can_move else 0):
            game.can_move |= _is_open(rules, game, spot) and _is_legal(rules, game, spot)


@inlined
def _deal(rules: _Rules, table: _Table, deal: Any, game: Any) -> None:
    size = len(rules.spots)
    game.tableau = ~np.uint64(0) >> np.uint64(64 - size)
    game.waste = deal[size] if rules.has_first_waste else NO_CARD
    game.stock_left = rules.stock_size
    for place in range(rules.stock_size):
        table.stock[place] = deal[size + rules.has_first_waste + place]
    for spot in range(size):
        given = rules.spots[spot]
        game.shown[spot] = TILE if given.plus or given.pair else deal[spot]
        table.ropes[spot], table.fuses[spot] = given.rope, given.fuse
        game.cards_left += given.must_go
    if rules.has_specials:
        _let_tiles_leave(rules, table, deal, game)


@inlined
def _read_move(rules: _Rules, table: _Table, game: Any, text: Any, at: int) -> tuple[int, int]:
    """DRAW, the one open spot that the word at `at` names, or _NO_SPOT; and where the word ends."""
    if text[at] == _DRAW:
        return DRAW, at + 1
    card = -1
    if text[at] != _AT:
        card, at = rules.card_by_letters[text[at], text[at + 1]], at + 2
        if card < 0:
            return _NO_SPOT, at
    first, last = 0, len(rules.spots) - 1
    has_spot = text[at] == _AT
    if has_spot:
        first_digit = at = at + 1
        while at < first_digit + 2 and _ZERO <= text[at] <= _ZERO + 9:
            first, at = 10 * first + text[at] - _ZERO, at + 1
        last = min(first, last) if at > first_digit else -1
    found = _NO_SPOT
    for spot in range(first, last + 1):
        if (card < 0 or game.shown[spot] == card) and _is_open(rules, game, spot):
            if found != _NO_SPOT:
                return _NO_SPOT, at
            found = spot
    may_be_draw = rules.named_draws and found == _NO_SPOT and not has_spot
    if may_be_draw and game.stock_left and table.stock[game.draws] == card:
        return DRAW, at
    return found, at


@inlined
def _is_open(rules: _Rules, game: Any, spot: int) -> bool:
    is_there = game.tableau >> np.uint64(spot) & np.uint64(1)
    return bool(is_there and not game.tableau & rules.spots[spot].covered_by)


@inlined
def _is_legal(rules: _Rules, game: Any, move: int) -> bool:
    """Of a draw, or of an open spot."""
    if move == _NO_SPOT or not game.cards_left or game.burnt_out:
        return False
    if move == DRAW:
        return bool(game.stock_left > 0)
    card = np.int64(game.shown[move])
    if card == TILE or game.waste == NO_CARD:
        return bool(card != TILE and not game.moves)
    if WILD in (card, game.waste):
        return True
    if game.waste // 4 == KING and not rules.queens_on_kings:
        return False
    apart = abs(card // 4 - game.waste // 4)
    return bool(apart == 1 or (rules.wrap and apart == KING))


@inlined
def _play(rules: _Rules, table: _Table, deal: Any, game: Any, move: int) -> None:
    before, took = game.tableau, False
    game.moves += 1
    if move == DRAW:
        _cover_waste(table, game, table.stock[game.draws])
        game.draws, game.stock_left, game.chain = game.draws + 1, game.stock_left - 1, 0
    elif table.ropes[move]:
        table.ropes[move] = False
        game.waste = table.beneath[game.beneath - 1] if game.beneath else NO_CARD
        game.beneath = max(game.beneath - 1, 0)
    else:
        took = True
        _cover_waste(table, game, game.shown[move])
        _remove(rules, game, move)
        game.score += rules.chain_points[0] + rules.chain_points[1] * game.chain
        game.chain += 1
        game.longest_chain = max(game.longest_chain, game.chain)
        if rules.spots[move].is_peak and game.peaks_taken < len(rules.peak_points):
            game.score += rules.peak_points[game.peaks_taken]
        game.peaks_taken += rules.spots[move].is_peak
    if rules.has_specials:
        _after_move(rules, table, deal, game, before, move == DRAW, took)
    if not game.cards_left:
        game.score += rules.win_points[0] + rules.win_points[1] * game.stock_left


@inlined
def _cover_waste(table: _Table, game: Any, card: int) -> None:
    table.beneath[game.beneath] = game.waste
    game.beneath += game.waste != NO_CARD
    game.waste = card


@inlined
def _remove(rules: _Rules, game: Any, spot: int) -> None:
    game.tableau ^= np.uint64(1) << np.uint64(spot)
    game.cards_left -= rules.spots[spot].must_go


# --- Special cards


@helper
def _after_move(
    rules: _Rules, table: _Table, deal: Any, game: Any, before: Any, drew: bool, took: bool
) -> None:
    for spot in range(len(rules.spots)):
        given = rules.spots[spot]
        if (given.tick or given.fuse) and _is_open(rules, game, spot):
            if before & given.covered_by:
                continue
            if given.tick and (given.ticks_always or drew) and game.shown[spot] != WILD:
                game.shown[spot] = (game.shown[spot] + 4 * given.tick + DECK_SIZE) % DECK_SIZE
            if given.fuse and (given.burns_always or took):
                table.fuses[spot] -= 1
                game.burnt_out |= table.fuses[spot] == 0
    if took and rules.streak and game.chain % rules.streak == 0:
        place = _reserved_for(rules, len(rules.spots)) + game.streaks_paid
        _join_stock(table, game, 0, WILD if rules.streak_gives_wild else deal[place])
        game.streaks_paid += 1
    if took:
        _let_tiles_leave(rules, table, deal, game)


@helper
def _let_tiles_leave(rules: _Rules, table: _Table, deal: Any, game: Any) -> None:
    while _plus_leaves(rules, table, deal, game) or _pair_leaves(rules, game):
        pass


@inlined
def _plus_leaves(rules: _Rules, table: _Table, deal: Any, game: Any) -> bool:
    for spot in range(len(rules.spots)):
        given = rules.spots[spot]
        if given.plus and _is_open(rules, game, spot):
            for card in range(given.plus):
                ahead = card if given.plus_on_top else game.stock_left
                _join_stock(table, game, ahead, deal[_reserved_for(rules, spot) + card])
            _remove(rules, game, spot)
            return True
    return False


@inlined
def _pair_leaves(rules: _Rules, game: Any) -> bool:
    for pair in range(1, rules.pairs + 1):
        one, other = _first_open(rules, game, pair), _first_open(rules, game, -pair)
        if _NO_SPOT not in (one, other):
            _remove(rules, game, one)
            _remove(rules, game, other)
            return True
    return False


@helper
def _first_open(rules: _Rules, game: Any, pair: int) -> int:
    for spot in range(len(rules.spots)):
        if rules.spots[spot].pair == pair and _is_open(rules, game, spot):
            return spot
    return _NO_SPOT


@helper
def _reserved_for(rules: _Rules, spot: int) -> int:
    """Where in the deal line the cards begin that follow those of all the earlier spots."""
    place = len(rules.spots) + rules.has_first_waste + rules.stock_size
    for earlier in range(spot):
        place += rules.spots[earlier].plus
    return place


@helper
def _join_stock(table: _Table, game: Any, ahead: int, card: int) -> None:
    """Put a card into the stock, with so many ahead of it."""
    for place in range(game.draws + game.stock_left, game.draws + ahead, -1):
        table.stock[place] = table.stock[place - 1]
    table.stock[game.draws + ahead] = card
    game.stock_left += 1
