"""The dealer for games with special cards, and the rules that a player uses to look ahead in them.

The dealer keeps two `State` records, which `solver/step.py` defines: the true state, and a copy in
which each hidden card is unknown. It makes every move on both. A player is given only the copy.
docs/internals/strategies.md describes the players.
"""

from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import DRAW, NO_RANK, UNKNOWN_RANK, Move
from tripeaks_cli.game.layout import Bitboard, spots_in
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jit.bits import lowest, without_lowest
from tripeaks_cli.jit.kernel import helper, inlined, kernel
from tripeaks_cli.jit.simd import Array
from tripeaks_cli.players.state import (
    MOST_PLIES,
    Outcomes,
    Player,
    Turn,
    View,
    begin,
    choose,
    clear_rank,
    copy_view,
    count_game,
    end_moves,
    new_rng,
    row_of_moves,
    seed_rng,
    set_rank,
)
from tripeaks_cli.solver import step
from tripeaks_cli.solver.interface import rule_arrays, words
from tripeaks_cli.solver.step import (
    Rules,
    State,
    apply,
    cards_left,
    is_over,
    open_fuses,
    takes,
    waste_rank,
)


class SteppedRules(NamedTuple):
    """What a player is given in place of a `RuleArrays` when the game has special cards.

    Its methods replace the functions of the same names in `state.py`. A `Turn` cannot hold the
    state of the special cards, so `Turn.ply` is the index of the turn's full state in `states`.
    """

    goes_on: Array  # as in `RuleArrays`
    game: Array  # one element: the game's `step.Rules`
    # [ply]: states that hold only what the player knows. Element 0 is the real position, and
    # element n is the position after the player has looked n takes ahead.
    states: Array

    def takes_in(self, view: View, turn: Turn) -> Bitboard:
        return takes(self.game[0], self.states[turn.ply])

    def after_take(self, turn: Turn, spot: int, rank: int) -> Turn:
        ply = turn.ply + 1
        self.states[ply] = self.states[turn.ply]
        apply(self.game[0], self.states[ply], spot)
        return turn_of(self.game[0], self.states[ply], ply)

    def most_urgent(self, takes: Bitboard) -> Bitboard:
        fuses = takes & open_fuses(self.game[0], self.states[0])
        return fuses or takes

    def turn_identifies_position(self) -> bool:
        return False


@inlined
def turn_of(game: Rules, state: State, ply: int) -> Turn:
    """Return a state as a `Turn`.

    The turn of a won game has an empty tableau, even if cards remain that are not goals. The turn
    of any finished game has no open cards and no stock.
    """
    in_play = not is_over(game, state)
    tableau = state.tableau if cards_left(game, state) else 0
    open_cards = state.open_cards & ~game.tiles if in_play else 0
    stock_count = int(np.int64(state.stock_count)) if in_play else 0
    return Turn(tableau, open_cards, waste_rank(state), stock_count, ply)


class _Openings(NamedTuple):
    truths: Array  # [row]: the true opening state of each deal
    undealt: Array  # one element: the opening state, with every shuffled card unknown
    undealt_view: View
    face_up: Bitboard


def play_stepped(
    player: Player,
    variant: Variant,
    deals: Array,
    plays: int,
    seed: np.uint64,
    streams: Array,
    out: Outcomes,
) -> None:
    """Play each deal `plays` times, and add the results to `out`. See `run.play_games`."""
    known = Observation.undealt(variant)
    deal_line = np.frombuffer(variant.deal_line(known.deal), np.uint8)
    undealt = step.opening_states(variant, deal_line[None])
    # The view treats every stock card as unknown. A stock card stays in `view.unseen` until it is
    # drawn.
    view = View.of(known)._replace(stock=np.full(variant.most_draws, UNKNOWN_RANK))
    for tile in spots_in(variant.specials.tiles):
        view.ranks[tile] = NO_RANK
    face_up, tiles = words([variant.layout.face_up, variant.specials.tiles]).tolist()
    view.fitting[:] &= ~tiles
    openings = _Openings(step.opening_states(variant, deals), undealt, view, face_up)
    states = np.zeros(MOST_PLIES + 1, step.STATE)
    rules = SteppedRules(rule_arrays(variant).goes_on, step.rules_of(variant), states)
    truth = np.zeros(1, step.STATE)
    _play_games(player, rules, openings, plays, seed, streams, truth, view.copy(), new_rng(), out)


@kernel
def _play_games(
    player: Player,
    rules: SteppedRules,
    openings: _Openings,
    plays: int,
    seed: np.uint64,
    streams: Array,
    truths: Array,
    view: View,
    rng: Array,
    out: Outcomes,
) -> None:
    game, truth, seen = rules.game[0], truths[0], rules.states[0]
    for row in range(len(openings.truths)):
        for play in range(plays):
            moves = out.last_moves[row_of_moves(out, row, play)]
            truths[0] = openings.truths[row]
            rules.states[0] = openings.undealt[0]
            move_count = 0
            copy_view(openings.undealt_view, view)
            _show(rules, view, truth, truth.tableau & (openings.face_up | truth.open_cards))
            seed_rng(rng, seed, streams[row], play)
            begin(player, rng, play > 0)
            while not is_over(game, truth):
                # Do not write `if options := ...` here, because numba would lose the value.
                options = takes(game, seen)
                if options:
                    move = choose(player, rules, view, turn_of(game, seen, 0), options, rng)
                elif truth.stock_count:
                    move = DRAW
                else:
                    break
                _make_move(rules, view, truth, move)
                moves[move_count] = move
                move_count += 1
            count_game(out, row, cards_left(game, truth), truth.score, truth.stock_count)
            end_moves(moves, move_count)


@inlined
def _make_move(rules: SteppedRules, view: View, truth: State, move: Move) -> None:
    """Make a move in the true state and in the player's copy, and show what it turns up."""
    apply(rules.game[0], truth, move)
    apply(rules.game[0], rules.states[0], move)
    _show(rules, view, truth, truth.open_cards)


@helper
def _show(rules: SteppedRules, view: View, truth: State, cards: Bitboard) -> None:
    """Show the player the waste card and the current ranks of `cards`."""
    seen = rules.states[0]
    top = truth.waste_count - 1
    if top >= 0 and seen.waste[top] == UNKNOWN_RANK:
        seen.waste[top] = truth.waste[top]
        view.unseen[truth.waste[top]] -= 1
    while cards:
        spot, cards = lowest(cards), without_lowest(cards)
        rank = truth.ranks[spot]
        if view.ranks[spot] != rank:  # the card was unknown, or its rank has ticked
            view.unseen[rank] -= seen.ranks[spot] == UNKNOWN_RANK
            seen.ranks[spot] = rank
            clear_rank(view, spot)
            set_rank(rules.goes_on, view, spot, rank)
