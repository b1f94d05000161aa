"""Estimated chances: a player's wins in deals that are imagined to fit all that is known."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import MAX_SPOTS, MAX_STOCK, UNKNOWN, Move
from tripeaks_cli.game.layout import Bitboard
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.jit.bits import popcount
from tripeaks_cli.jit.kernel import kernel
from tripeaks_cli.jit.simd import Array
from tripeaks_cli.players.expert import (
    Planner,
    ValueTable,
    best_planned_move,
    can_plan,
    fill_values,
    walk_to,
)
from tripeaks_cli.players.lookahead import LookaheadPlayer
from tripeaks_cli.players.state import (
    Player,
    TrueRanks,
    Turn,
    View,
    begin,
    choose,
    copy_view,
    gather_unseen,
    imagine,
    make_move,
    new_dice,
    play_on,
    seed_dice,
    turn_up,
)
from tripeaks_cli.solver.interface import RuleTable, rule_table

# --- The player where the whole tableau is known
#
# The expert would plan again and again, which is too dear for thousands of games. This player
# follows one plan, made for the position asked about, and plays as the expert near the end.


_FEW_CARDS = 12
_STEPS_A_NODE = 2  # the work that planning one counts as


class FixedPlanPlayer(NamedTuple):
    plan: ValueTable
    expert: Planner
    node: Array  # one number: where the game stands

    @classmethod
    def of(cls, known: Observation) -> tuple["FixedPlanPlayer", dict[Move, int]]:
        """The player, and what its plan makes of each legal move."""
        plan, expert = (
            ValueTable.blank(known.variant, "first plan"),
            Planner.of(known.variant, True),
        )
        _plan_from(plan, View.of(known), Turn.of(known), expert.values)
        values = {move: int(expert.values[move]) for move in known.position.legal_moves()}
        return cls(plan, expert, np.zeros(1, np.int64)), values

    def steps(self) -> int:
        return _STEPS_A_NODE * int(self.expert.plan.work[0])

    def begin(self, dice: Array, same_deal: bool) -> None:
        self.node[0] = 0
        begin(self.expert, dice, same_deal)

    def choose(
        self, table: RuleTable, view: View, turn: Turn, takes: Bitboard, dice: Array
    ) -> Move:
        if popcount(turn.tableau) <= _FEW_CARDS:
            return int(choose(self.expert, table, view, turn, takes, dice))
        node = self.node[0] = walk_to(self.plan.routes, self.node[0], turn.tableau)
        return best_planned_move(
            self.plan, view, node, takes, turn.stock_count > 0, self.expert.values
        )


@kernel
def _plan_from(plan: ValueTable, view: View, turn: Turn, values: Array) -> None:
    node = walk_to(plan.routes, 0, turn.tableau)
    fill_values(plan, view, node, turn.stock_count, True)
    takes = turn.open_cards & view.fitting[turn.waste_rank]
    best_planned_move(plan, view, node, takes, turn.stock_count > 0, values)


# --- Imagined deals: the dealer fills in the unknown cards, and a player plays on


class _Workspace(NamedTuple):
    """What one imagined game is played with."""

    pool: Array  # the unseen ranks
    truth: TrueRanks
    view: View
    dice: Array
    line: Array


class ImaginedDeals:
    """A supply of imagined deals for one observation. None is used twice."""

    def __init__(
        self, known: Observation, player: LookaheadPlayer | FixedPlanPlayer, seed: int
    ) -> None:
        self.games, self._player = 0, player
        self._table, self._view = rule_table(known.variant), View.of(known)
        self._turn, self._seed, self._used = Turn.of(known), np.uint64(seed % 2**64), 0
        self._room = _Workspace(
            np.zeros(self._view.unseen.sum(), np.int64),
            TrueRanks(self._view.ranks.copy(), self._view.stock.copy()),
            self._view.copy(),
            new_dice(),
            np.zeros(MAX_SPOTS + MAX_STOCK, np.uint8),
        )

    @property
    def steps(self) -> int:
        """The work of all games so far."""
        places = len(self._view.ranks) + len(self._view.stock)
        return self._player.steps() + self.games * places

    def cards_left(self, moves: Sequence[Move], deals: int) -> Array:
        """[move, deal]: all the moves are tried on the same deals, so that luck cancels out."""
        left, tried = np.empty((len(moves), deals), np.int64), np.array(moves, np.int64)
        start = (self._table, self._view, self._turn)
        _try_moves(self._player, *start, tried, self._seed, self._used, self._room, left)
        self._used += deals
        self.games += left.size
        return left


@kernel
def _try_moves(
    player: Player,
    table: RuleTable,
    known: View,
    start: Turn,
    moves: Array,
    seed: np.uint64,
    first_deal: int,
    room: _Workspace,
    cards_left: Array,
) -> None:
    pool, truth, view, dice, line = room
    unseen = gather_unseen(known, pool)
    for deal in range(cards_left.shape[1]):
        seed_dice(dice, seed, np.uint64(0), first_deal + deal)
        imagine(known, start, pool, unseen, dice, truth)
        for index in range(len(moves)):
            copy_view(known, view)
            turn_up(table, view, truth, start.open_cards)
            turn = make_move(table, view, truth, start, moves[index])
            begin(player, dice, False)
            end, _ = play_on(player, table, view, truth, turn, dice, line)
            cards_left[index, deal] = popcount(end.tableau)


# --- Choosing and measuring moves. Work is counted in steps, never in time


_STEPS_TO_CHOOSE, _STEPS_TO_MEASURE = 2_500_000, 4_000_000
_PILOT_DEALS = 8  # they show what a game costs
_FEWEST_DEALS, _MOST_DEALS = 30, 16_000
_FIRST_ROUND = 100  # deals; each later round has as many as all before it
_BEATEN = 2.5  # a move leaves the race once it is this many standard errors behind
_HALVINGS = 22


class Estimator:
    def __init__(self, known: Observation, seed: int) -> None:
        deal = known.deal
        self._planned: dict[Move, int] = {}
        if UNKNOWN not in deal.tableau and can_plan(known.variant):
            player, values = FixedPlanPlayer.of(known)
            # The plan pays no heed to the order of the stock: a race does.
            if deal.stock.count(UNKNOWN) == len(deal.stock):
                self._planned = values
            self._deals = ImaginedDeals(known, player, seed)
        else:
            self._deals = ImaginedDeals(known, LookaheadPlayer.of(known.variant), seed)

    def choose(self, moves: list[Move]) -> Move:
        if self._planned:
            return max(moves, key=self._planned.__getitem__)
        return self._race(moves) if len(moves) > 1 else moves[0]

    def measure(self, moves: list[Move]) -> tuple[int, dict[Move, int]]:
        """A count of fresh deals, and each move's wins in them."""
        deals = self._affordable(moves, _STEPS_TO_MEASURE)
        wins = np.count_nonzero(self._deals.cards_left(moves, deals) == 0, axis=1)
        return deals, dict(zip(moves, wins.tolist(), strict=True))

    def _affordable(self, moves: list[Move], steps: int) -> int:
        """How many deals these moves can be tried on."""
        if not self._deals.games:
            self._deals.cards_left(moves, _PILOT_DEALS)
        deals = steps * self._deals.games // (self._deals.steps * len(moves))
        return min(max(deals, _FEWEST_DEALS), _MOST_DEALS)

    def _race(self, moves: list[Move]) -> Move:
        """Try the moves on more and more deals, and drop those that fall clearly behind."""
        merits = np.zeros((len(moves), 0), np.int64)
        while True:
            done = merits.shape[1]
            affordable = self._affordable(moves, _STEPS_TO_CHOOSE - self._deals.steps)
            deals = min(max(done, _FIRST_ROUND), affordable)
            merits = np.hstack([merits, _merit(self._deals.cards_left(moves, deals))])
            leader = int(merits.sum(axis=1).argmax())
            racing = [i for i, row in enumerate(merits) if not _beats(merits[leader], row)]
            if len(racing) == 1 or deals == affordable or done + deals > _MOST_DEALS // 2:
                return moves[leader]
            moves, merits = [moves[i] for i in racing], merits[racing]


def _merit(cards_left: Array) -> Array:
    """Near misses count a little, so that moves can be told apart where wins are rare."""
    halvings = np.minimum(cards_left + (cards_left > 0), _HALVINGS)
    return (1 << _HALVINGS - halvings) - cards_left  # type: ignore[no-any-return]


def _beats(one: Array, other: Array) -> bool:
    """On the same deals. In whole numbers as far as it can be, so that all machines agree."""
    lead = one - other
    return int(lead.sum()) > _BEATEN * math.sqrt(int(lead @ lead))
