"""The dealer of games with special cards, and the table on which their players try out takes.

The dealer keeps two states of `solver/step.py` in step: the truth, and a copy in which each hidden
card is unknown. A player is given only the copy.
"""

from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import DRAW, NO_MOVE, NO_RANK, UNKNOWN_RANK, Move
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
    new_dice,
    seed_dice,
    set_rank,
)
from tripeaks_cli.solver import step
from tripeaks_cli.solver.interface import rule_table, words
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


class SteppedTable(NamedTuple):
    """In place of a `RuleTable`. Its methods stand in for the plain rules of `state.py`."""

    goes_on: Array
    game: Array  # the one record of its rules
    states: Array  # [ply]: as the player knows them; the first is the real position

    def takes_in(self, view: View, turn: Turn) -> Bitboard:
        return takes(self.game[0], self.states[turn.ply])

    def after_take(self, turn: Turn, spot: int, rank: int) -> Turn:
        ply = turn.ply + 1
        self.states[ply] = self.states[turn.ply]
        apply(self.game[0], self.states[ply], spot)
        return _turn_of(self.game[0], self.states[ply], ply)

    def most_pressing(self, takes: Bitboard) -> Bitboard:
        return takes & open_fuses(self.game[0], self.states[0]) or takes

    def turn_tells_all(self) -> bool:
        return False


@inlined
def _turn_of(rules: Rules, state: State, ply: int) -> Turn:
    """A win has no tableau, and a game that is over has no open card and no stock."""
    goes_on = not is_over(rules, state)
    tableau = state.tableau if cards_left(rules, state) else 0
    open_cards = goes_on * (state.open_cards & ~rules.tiles)
    stock_count = goes_on * int(np.int64(state.stock_count))
    return Turn(tableau, open_cards, waste_rank(state), stock_count, ply)


class _Openings(NamedTuple):
    truths: Array  # [row]
    undealt: Array  # one state: all that the rules alone tell
    first_view: View  # of that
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
    known = Observation.undealt(variant)
    line = np.frombuffer(variant.line(known.deal), np.uint8)
    undealt = step.opening_states(variant, line[None])
    # A player counts the cards that have been drawn, and does not plan on any that are to come.
    view = View.of(known)._replace(stock=np.full(variant.most_draws, UNKNOWN_RANK))
    for tile in spots_in(variant.specials.tiles):
        view.ranks[tile] = NO_RANK
    face_up, tiles = words([variant.layout.face_up, variant.specials.tiles]).tolist()
    view.fitting[:] &= ~tiles
    openings = _Openings(step.opening_states(variant, deals), undealt, view, face_up)
    states = np.zeros(MOST_PLIES + 1, step.STATE)
    table = SteppedTable(rule_table(variant).goes_on, step.rules_of(variant), states)
    truth = np.zeros(1, step.STATE)
    _play_games(player, table, openings, plays, seed, streams, truth, view.copy(), new_dice(), out)


@kernel
def _play_games(
    player: Player,
    table: SteppedTable,
    openings: _Openings,
    plays: int,
    seed: np.uint64,
    streams: Array,
    truths: Array,
    view: View,
    dice: Array,
    out: Outcomes,
) -> None:
    rules, truth, seen = table.game[0], truths[0], table.states[0]
    for row in range(len(openings.truths)):
        line, moves = out.last_line[row], 0
        for play in range(plays):
            truths[0], table.states[0], moves = openings.truths[row], openings.undealt[0], 0
            copy_view(openings.first_view, view)
            _show(table, view, truth, truth.tableau & (openings.face_up | truth.open_cards))
            seed_dice(dice, seed, streams[row], play)
            begin(player, dice, play > 0)
            while not is_over(rules, truth):
                options = takes(rules, seen)  # numba loses the value of a := here
                if options:
                    move = choose(player, table, view, _turn_of(rules, seen, 0), options, dice)
                elif truth.stock_count:
                    move = DRAW
                else:
                    break
                _make_move(table, view, truth, move)
                line[moves] = move
                moves += 1
            count_game(out, row, cards_left(rules, truth), truth.score, truth.stock_count)
        for unused in range(moves, len(line)):
            line[unused] = NO_MOVE


@inlined
def _make_move(table: SteppedTable, view: View, truth: State, move: Move) -> None:
    apply(table.game[0], truth, move)
    apply(table.game[0], table.states[0], move)
    _show(table, view, truth, truth.open_cards)


@helper
def _show(table: SteppedTable, view: View, truth: State, cards: Bitboard) -> None:
    """Let the player see these cards as they now show, and the waste card."""
    seen, top = table.states[0], truth.waste_count - 1
    if top >= 0 and seen.waste[top] == UNKNOWN_RANK:
        seen.waste[top] = truth.waste[top]
        view.unseen[truth.waste[top]] -= 1
    while cards:
        spot, cards = lowest(cards), without_lowest(cards)
        rank = truth.ranks[spot]
        if view.ranks[spot] != rank:
            view.unseen[rank] -= seen.ranks[spot] == UNKNOWN_RANK
            seen.ranks[spot] = rank
            clear_rank(view, spot)
            set_rank(table.goes_on, view, spot, rank)
