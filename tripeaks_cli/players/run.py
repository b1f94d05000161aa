"""Let a player play whole boards, and add up how the games went."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import DRAW, NO_MOVE, UNKNOWN, WILD
from tripeaks_cli.game.layout import Bitboard
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jit.bits import popcount
from tripeaks_cli.jit.kernel import inlined, kernel
from tripeaks_cli.jit.simd import Array
from tripeaks_cli.options import Strategy
from tripeaks_cli.players.simple import SimplePlayer
from tripeaks_cli.players.state import (
    Outcomes,
    Player,
    TrueRanks,
    Turn,
    View,
    begin,
    copy_view,
    count_game,
    new_dice,
    play_on,
    seed_dice,
    turn_up,
)
from tripeaks_cli.solver.interface import RuleTable, checked_deals, rule_table, words

# Level packs store this version. Raise it with any change to a player's moves or its use of dice.
PLAYER_VERSION = 1


class _Points(NamedTuple):
    for_take: Array  # [earlier takes in the chain]
    for_peaks: Array  # [peaks taken]: for all of them
    for_win: Array  # [stock left]
    peaks: Bitboard


class _Opening(NamedTuple):
    """What all boards of a game share."""

    undealt: View
    turn: Turn  # but for its waste card
    face_up: Bitboard
    deals_waste: bool
    points: _Points


def play_games(
    strategy: Strategy, variant: Variant, deals: Array, plays: int, seed: int, streams: Array
) -> Outcomes:
    """Play each deal `plays` times. The dice depend on `seed` and its stream, never on a deal."""
    deals = checked_deals(variant, deals)
    if len(streams) != len(deals) or (deals > WILD).any():
        raise ValueError("each deal needs all its cards, and a stream")
    player, outcomes = _player(strategy, variant), Outcomes.blank(variant, len(deals))
    first, streams = np.uint64(seed % 2**64), np.array([s % 2**64 for s in streams.tolist()], "u8")
    if variant.specials:
        from tripeaks_cli.players.stepped import play_stepped

        play_stepped(player, variant, deals, plays, first, streams, outcomes)
        return outcomes
    opening = _opening(variant)
    truth = TrueRanks(opening.undealt.ranks.copy(), opening.undealt.stock.copy())
    memory = truth, opening.undealt.copy(), opening.undealt.copy(), new_dice()
    table = rule_table(variant)
    _play_games(player, table, opening, deals, plays, first, streams, *memory, outcomes)
    return outcomes


def seconds_a_game(strategy: Strategy, variant: Variant) -> float:
    """A rough cost. It sizes batches, and no result uses it."""
    check_plays_it(strategy, variant)
    if not strategy.plays_ahead:
        slowdown = 3 if variant.specials else 1
        return (2e-7 if strategy.is_crowd else 5e-8) * slowdown * variant.line_length
    from tripeaks_cli.players.expert import expert_seconds

    return expert_seconds(variant)


def check_plays_it(strategy: Strategy, variant: Variant) -> None:
    if strategy.plays_ahead:
        variant.require_plain(f"the player {strategy.label}")


def _player(strategy: Strategy, variant: Variant) -> Player:
    check_plays_it(strategy, variant)
    # Imported late, as reading their sources slows the start.
    if strategy.is_crowd:
        from tripeaks_cli.players.crowd import CrowdPlayer

        return CrowdPlayer.of(strategy, variant)
    if not strategy.plays_ahead:
        return SimplePlayer.of(strategy, variant)
    from tripeaks_cli.players.expert import expert_for

    return expert_for(variant, may_draw=strategy is Strategy.EXPERT)


@lru_cache(maxsize=64)
def _opening(variant: Variant) -> _Opening:
    layout, scoring, known = variant.layout, variant.scoring, Observation.undealt(variant)
    face_up, peaks = words([layout.face_up, layout.peaks]).tolist()
    points = _Points(
        np.array([scoring.for_take(earlier) for earlier in range(layout.size)], np.int64),
        np.cumsum([0, *map(scoring.for_peak, range(layout.size))], dtype=np.int64),
        np.array([scoring.for_win(left) for left in range(variant.stock_size + 1)], np.int64),
        peaks,
    )
    return _Opening(View.of(known), Turn.of(known), face_up, known.deal.waste == UNKNOWN, points)


@kernel
def _play_games(
    player: Player,
    table: RuleTable,
    opening: _Opening,
    deals: Array,
    plays: int,
    seed: np.uint64,
    streams: Array,
    truth: TrueRanks,
    first_view: View,
    view: View,
    dice: Array,
    out: Outcomes,
) -> None:
    for row in range(len(deals)):
        first_turn = _lay_out(table, opening, deals[row], truth, first_view)
        line, moves = out.last_line[row], 0
        for play in range(plays):
            seed_dice(dice, seed, streams[row], play)
            copy_view(first_view, view)
            begin(player, dice, play > 0)
            end, moves = play_on(player, table, view, truth, first_turn, dice, line)
            score = _score(opening.points, line, moves, end)
            count_game(out, row, popcount(end.tableau), score, end.stock_count)
        for unused in range(moves, len(line)):
            line[unused] = NO_MOVE


@inlined
def _lay_out(
    table: RuleTable, opening: _Opening, deal: Array, truth: TrueRanks, view: View
) -> Turn:
    """Deal a board into `truth`, and show `view` its face-up cards."""
    size, turn = len(truth.ranks), opening.turn
    for spot in range(size):
        truth.ranks[spot] = deal[spot] >> 2
    for place in range(turn.stock_count):
        truth.stock[place] = deal[len(deal) - 1 - place] >> 2
    copy_view(opening.undealt, view)
    turn_up(table, view, truth, opening.face_up)
    waste_rank = turn.waste_rank
    if opening.deals_waste:
        waste_rank = int(np.int64(deal[size])) >> 2
        view.unseen[waste_rank] -= 1
    return Turn(turn.tableau, turn.open_cards, waste_rank, turn.stock_count, 0)


@inlined
def _score(points: _Points, line: Array, moves: int, end: Turn) -> int:
    score, chain = points.for_peaks[popcount(points.peaks & ~end.tableau)], 0
    for index in range(moves):
        took = line[index] != DRAW
        score += took * points.for_take[chain]
        chain = took * (chain + 1)
    return int(score if end.tableau else score + points.for_win[end.stock_count])
