"""Let a compiled player play whole boards, and add up the results."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import DRAW, UNKNOWN, WILD
from tripeaks_cli.game.layout import Bitboard, spots_in
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jit.bits import popcount
from tripeaks_cli.jit.kernel import inlined, kernel
from tripeaks_cli.jit.simd import Array
from tripeaks_cli.options import Strategy
from tripeaks_cli.players.simple import SimplePlayer
from tripeaks_cli.players.state import (
    AnyRules,
    Outcomes,
    Player,
    TrueRanks,
    Turn,
    View,
    begin,
    copy_view,
    count_game,
    end_moves,
    new_rng,
    play_on,
    row_of_moves,
    seed_rng,
    turn_up,
)
from tripeaks_cli.solver.interface import checked_deals, rule_arrays, words

# Raise this version with any change to a player's moves, or to the random numbers that a player
# uses. Then say in `plays_as_in` which players and games the change affects.
PLAYER_VERSION = 3
_PLANS_PER_GAME = 4  # A game of the expert costs about as much as this many whole plans.


class _Points(NamedTuple):
    """A game's scoring, as lookup tables."""

    for_take: Array  # [earlier takes in the chain]
    for_peaks: Array  # [peaks taken]: the total for that number of peaks
    for_win: Array  # [stock left]
    peaks: Bitboard


class _Opening(NamedTuple):
    """The facts about the start of play that are the same for every board of a game."""

    undealt: View
    turn: Turn  # its waste rank is unknown if `deals_waste` is true
    face_up: Bitboard
    deals_waste: bool  # whether the first waste card comes from the shuffle
    points: _Points


def play_games(
    strategy: Strategy,
    variant: Variant,
    deals: Array,
    plays: int,
    seed: int,
    streams: Array,
    *,
    all_moves: bool = False,
) -> Outcomes:
    """Play each deal `plays` times, and return the results for each deal.

    `streams` has one integer for each deal, such as its board number. The random numbers of a play
    depend only on `seed`, that integer and the index of the play, and never on the cards.

    The results have the moves of each deal's last play, or with `all_moves` those of every play.
    """
    deals = checked_deals(variant, deals)
    if len(streams) != len(deals) or (deals > WILD).any():
        raise ValueError("each deal must have only known cards, and one integer in `streams`")
    player = _player(strategy, variant)
    outcomes = Outcomes.blank(variant, len(deals), plays if all_moves else 1)
    seed_word = np.uint64(seed % 2**64)
    streams = np.array([stream % 2**64 for stream in streams.tolist()], np.uint64)
    if variant.specials:
        from tripeaks_cli.players.stepped import play_stepped

        play_stepped(player, variant, deals, plays, seed_word, streams, outcomes)
        return outcomes
    opening = _opening(variant)
    truth = TrueRanks(opening.undealt.ranks.copy(), opening.undealt.stock.copy())
    first_view, view = opening.undealt.copy(), opening.undealt.copy()
    workspace = truth, first_view, view, new_rng()
    rules = rule_arrays(variant)
    _play_games(player, rules, opening, deals, plays, seed_word, streams, *workspace, outcomes)
    return outcomes


def plays_as_in(version: int, strategy: Strategy, variant: Variant) -> bool:
    """Return whether a player makes the same moves in this game as it did in a player version."""
    layout = variant.layout
    sees_covered_cards = any(layout.covered_by[s] for s in spots_in(layout.face_up & ~layout.wild))
    looks_ahead = strategy in (Strategy.CROWD, Strategy.SKILLED)
    if strategy is Strategy.SOUND or (looks_ahead and sees_covered_cards):
        last_changed_in = 3
    elif strategy.is_crowd and variant.has_goals_or_fuses:
        last_changed_in = 2
    else:
        last_changed_in = 1
    return last_changed_in <= version <= PLAYER_VERSION


def seconds_per_play(strategy: Strategy, variant: Variant) -> float:
    """Return a rough time for one play. It is used to choose batch sizes, and affects no result."""
    check_can_play(strategy, variant)
    strategy = _played_by(strategy, variant)
    if not (strategy.plays_ahead or strategy is Strategy.SOUND):
        slowdown = 3 if variant.specials else 1
        seconds_per_card = 2e-7 if strategy.is_crowd else 5e-8
        return seconds_per_card * slowdown * variant.deal_line_length
    from tripeaks_cli.players.expert import expert_seconds

    return expert_seconds(variant) / (1 if strategy.plays_ahead else _PLANS_PER_GAME)


def _played_by(strategy: Strategy, variant: Variant) -> Strategy:
    """Return the strategy that makes the moves. Where `sound` cannot plan, `skilled` does."""
    if strategy is not Strategy.SOUND:
        return strategy
    from tripeaks_cli.players.expert import uses_planner

    return strategy if uses_planner(variant) else Strategy.SKILLED


def check_can_play(strategy: Strategy, variant: Variant) -> None:
    """Raise an error if the strategy cannot play the game. The experts refuse special cards."""
    if strategy.plays_ahead:
        variant.require_plain(f"the player {strategy.label}")


def _player(strategy: Strategy, variant: Variant) -> Player:
    check_can_play(strategy, variant)
    strategy = _played_by(strategy, variant)
    # The stronger players are imported only when needed, as loading them slows start-up.
    if strategy is Strategy.SOUND:
        from tripeaks_cli.players.sound import SoundPlayer

        return SoundPlayer.of(variant)
    if strategy.is_crowd and variant.has_goals_or_fuses:
        from tripeaks_cli.players.heedful import HeedfulPlayer

        return HeedfulPlayer.of(strategy, variant)
    if strategy.is_crowd:
        from tripeaks_cli.players.crowd import CrowdPlayer

        return CrowdPlayer.of(strategy, variant)
    if not strategy.plays_ahead:
        return SimplePlayer.of(strategy, variant)
    from tripeaks_cli.players.expert import expert_for

    return expert_for(variant, may_draw=strategy is Strategy.EXPERT)


@lru_cache(maxsize=64)
def _opening(variant: Variant) -> _Opening:
    layout, scoring = variant.layout, variant.scoring
    known = Observation.undealt(variant)
    face_up, peaks = words([layout.face_up, layout.peaks]).tolist()
    stock_counts = range(variant.stock_size + 1)
    points = _Points(
        for_take=np.array([scoring.for_take(earlier) for earlier in range(layout.size)], np.int64),
        for_peaks=np.cumsum([0, *map(scoring.for_peak, range(layout.size))], dtype=np.int64),
        for_win=np.array([scoring.for_win(left) for left in stock_counts], np.int64),
        peaks=peaks,
    )
    return _Opening(
        undealt=View.of(known),
        turn=Turn.of(known),
        face_up=face_up,
        deals_waste=known.deal.waste == UNKNOWN,
        points=points,
    )


@kernel
def _play_games(
    player: Player,
    rules: AnyRules,
    opening: _Opening,
    deals: Array,
    plays: int,
    seed: np.uint64,
    streams: Array,
    truth: TrueRanks,
    first_view: View,
    view: View,
    rng: Array,
    out: Outcomes,
) -> None:
    for row in range(len(deals)):
        first_turn = _lay_out(rules, opening, deals[row], truth, first_view)
        for play in range(plays):
            moves = out.last_moves[row_of_moves(out, row, play)]
            seed_rng(rng, seed, streams[row], play)
            copy_view(first_view, view)
            begin(player, rng, play > 0)
            end, move_count = play_on(player, rules, view, truth, first_turn, rng, moves)
            score = _score(opening.points, moves, move_count, end)
            count_game(out, row, popcount(end.tableau), score, end.stock_count)
            end_moves(moves, move_count)


@inlined
def _lay_out(rules: AnyRules, opening: _Opening, deal: Array, truth: TrueRanks, view: View) -> Turn:
    """Copy a deal into `truth`, reveal its face-up cards in `view`, and return the first turn."""
    size, turn = len(truth.ranks), opening.turn
    for spot in range(size):
        truth.ranks[spot] = deal[spot] >> 2
    for place in range(turn.stock_count):
        truth.stock[place] = deal[len(deal) - 1 - place] >> 2
    copy_view(opening.undealt, view)
    turn_up(rules, view, truth, opening.face_up)
    waste_rank = turn.waste_rank
    if opening.deals_waste:
        waste_rank = int(np.int64(deal[size])) >> 2
        view.unseen[waste_rank] -= 1
    return Turn(turn.tableau, turn.open_cards, waste_rank, turn.stock_count, 0)


@inlined
def _score(points: _Points, moves: Array, move_count: int, end: Turn) -> int:
    """Return the score of a finished play, whose moves are `moves[:move_count]`."""
    score = points.for_peaks[popcount(points.peaks & ~end.tableau)]
    chain = 0
    for index in range(move_count):
        # Multiplying by `took` avoids a branch that the processor could not predict.
        took = moves[index] != DRAW
        score += took * points.for_take[chain]
        chain = took * (chain + 1)
    return int(score if end.tableau else score + points.for_win[end.stock_count])
