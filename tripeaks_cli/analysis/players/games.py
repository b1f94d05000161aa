"""The dealer: it alone holds the deck, and shows a player each card as it turns up."""

from typing import NamedTuple

import numpy as np

from tripeaks_cli.analysis.players.planner import Plan, choose_by_plan, forget
from tripeaks_cli.analysis.players.rollouts import choose_by_rollouts
from tripeaks_cli.analysis.players.simple import choose_simply
from tripeaks_cli.analysis.players.view import (
    FACE_DOWN,
    RANK_COUNT,
    Table,
    Turn,
    View,
    mark_fitting,
    opened_by,
    table_of,
)
from tripeaks_cli.game.cards import DECK_SIZE, DRAW, NO_MOVE, SUITS
from tripeaks_cli.game.rules import CLEARING_BONUS, Rules
from tripeaks_cli.options import Strategy
from tripeaks_cli.solver.bits import lowest, popcount
from tripeaks_cli.solver.compiling import helper, inlined, kernel
from tripeaks_cli.solver.inputs import checked_decks
from tripeaks_cli.solver.shuffle import mix
from tripeaks_cli.solver.vectors import Array

_OF_EACH_RANK = len(SUITS)


class Outcomes(NamedTuple):
    """For each board, the sums over its plays, and the moves of the last."""

    wins: Array
    score: Array
    cards_left: Array
    last_line: Array


def play_games(
    strategy: Strategy, rules: Rules, decks: Array, plays: int, seed: int, streams: Array
) -> Outcomes:
    """Play each deck `plays` times. The dice depend on `seed` and its stream, never on a deck."""
    wins, score, cards_left = np.zeros((3, len(decks)), np.int64)
    outcomes = Outcomes(wins, score, cards_left, np.empty_like(decks, np.uint8))
    _play_games(
        int(strategy),
        table_of(rules),
        View.blank(),
        Plan.blank(rules),
        checked_decks(decks),
        plays,
        np.uint64(seed % 2**64),
        np.array([stream % 2**64 for stream in streams.tolist()], np.uint64),
        outcomes,
    )
    return outcomes


@kernel
def _play_games(
    strategy: int,
    table: Table,
    view: View,
    plan: Plan,
    decks: Array,
    plays: int,
    seed: np.uint64,
    streams: Array,
    out: Outcomes,
) -> None:
    for row in range(len(decks)):
        for play in range(plays):
            view.dice[0] = mix(mix(mix(seed) + streams[row]) + np.uint64(play))
            score, cards_left = _play(strategy, table, view, plan, decks[row], out.last_line[row])
            out.wins[row] += cards_left == 0
            out.score[row] += score
            out.cards_left[row] += cards_left


@helper
def _play(
    strategy: int, table: Table, view: View, plan: Plan, deck: Array, line: Array
) -> tuple[int, int]:
    size = len(table.covers)
    tableau, open_cards = (1 << size) - 1, 0
    for position in range(size):
        view.ranks[position] = FACE_DOWN
        open_cards |= (table.covered_by[position] == 0) << position
    for rank in range(RANK_COUNT):
        view.fitting[rank], view.unseen[rank] = 0, _OF_EACH_RANK
    _turn_up(table, view, deck, open_cards | table.face_up)
    forget(plan)
    top, waste = size, deck[size]
    view.unseen[waste >> 2] -= 1
    moves = chain = score = 0
    while tableau:
        turn = Turn(tableau, open_cards, waste >> 2, DECK_SIZE - 1 - top)
        move = _choose(strategy, table, view, plan, turn)
        if move != DRAW:
            opened = opened_by(table, tableau, move)
            _turn_up(table, view, deck, opened & ~table.face_up)
            tableau, open_cards = tableau ^ 1 << move, open_cards ^ 1 << move | opened
            waste = line[moves] = deck[move]
            chain += 1
            score += chain if tableau else chain + CLEARING_BONUS
        elif turn.stock_count:
            top += 1
            waste, chain, line[moves] = deck[top], 0, DRAW
            view.unseen[waste >> 2] -= 1
        else:
            break
        moves += 1
    for unused in range(moves, len(line)):
        line[unused] = NO_MOVE
    return score, popcount(tableau)


@inlined
def _turn_up(table: Table, view: View, deck: Array, cards: int) -> None:
    while cards:
        position = lowest(cards)
        cards &= cards - 1
        view.ranks[position] = deck[position] >> 2
        view.unseen[view.ranks[position]] -= 1
        mark_fitting(table, view.fitting, position, view.ranks[position])


@inlined
def _choose(strategy: int, table: Table, view: View, plan: Plan, turn: Turn) -> int:
    takes = turn.open_cards & view.fitting[turn.waste_rank]
    if not takes:
        return DRAW
    if strategy not in (Strategy.EXPERT.value, Strategy.EAGER_EXPERT.value):
        return choose_simply(strategy, table, view, turn, takes)
    if turn.tableau & ~table.face_up:
        return choose_by_rollouts(table, view, turn, takes, strategy == Strategy.EXPERT)
    return choose_by_plan(plan, view, turn, takes, strategy == Strategy.EXPERT)
