"""Estimated chances: a quick player's win rate on random deals that agree with the known cards.

docs/internals/advice.md describes the method.
"""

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
    Plan,
    Planner,
    best_planned_move,
    can_plan,
    find_node,
    make_plan,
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
    imagine_deal,
    make_move,
    new_rng,
    play_on,
    seed_rng,
    turn_up,
)
from tripeaks_cli.solver.interface import RuleArrays, rule_arrays

# --- The player for positions in which the whole tableau is known
#
# A plan is a table of the values of positions: see `players/expert.py`. The expert makes many plans
# in each game, which is too expensive for thousands of games. This player follows a single plan,
# made for the position on which advice is wanted. Near the end of a game, where plans are cheap,
# it hands over to the expert.


_EXPERT_FROM_CARDS = 12  # the expert takes over once the tableau has at most this many cards
_STEPS_PER_NODE = 2  # work is counted in steps, and evaluating one node of a plan costs this many


class FixedPlanPlayer(NamedTuple):
    plan: Plan
    expert: Planner
    node: Array  # one element: the node of the tableau at the latest choice

    @classmethod
    def of(cls, known: Observation) -> tuple["FixedPlanPlayer", dict[Move, int]]:
        """Return the player, and the value that its plan gives to each legal move."""
        plan = Plan.blank(known.variant, "first plan")
        expert = Planner.of(known.variant, may_draw=True)
        _plan_from(plan, View.of(known), Turn.of(known), expert.move_values)
        values = {move: int(expert.move_values[move]) for move in known.position.legal_moves()}
        return cls(plan, expert, np.zeros(1, np.int64)), values

    def steps(self) -> int:
        """Return the work that the expert has done in all plays so far."""
        return _STEPS_PER_NODE * int(self.expert.plan.work[0])

    def begin(self, rng: Array, same_deal: bool) -> None:
        self.node[0] = 0
        begin(self.expert, rng, same_deal)

    def choose(
        self, rules: RuleArrays, view: View, turn: Turn, takes: Bitboard, rng: Array
    ) -> Move:
        if popcount(turn.tableau) <= _EXPERT_FROM_CARDS:
            return int(choose(self.expert, rules, view, turn, takes, rng))
        node = find_node(self.plan.graph, self.node[0], turn.tableau)
        self.node[0] = node
        may_draw = turn.stock_count > 0
        return best_planned_move(self.plan, view, node, takes, may_draw, self.expert.move_values)


@kernel
def _plan_from(plan: Plan, view: View, turn: Turn, move_values: Array) -> None:
    """Make a plan for this turn, and write the value of each legal move to `move_values`."""
    node = find_node(plan.graph, 0, turn.tableau)
    make_plan(plan, view, node, turn.stock_count, True)
    takes = turn.open_cards & view.fitting[turn.waste_rank]
    best_planned_move(plan, view, node, takes, turn.stock_count > 0, move_values)


# --- Imagined deals: the dealer fills in the unknown cards, and a player plays on


class _Workspace(NamedTuple):
    """The arrays in which one imagined game is played."""

    pool: Array  # the ranks of the unseen cards
    truth: TrueRanks
    view: View
    rng: Array
    played: Array  # room for the moves of one game


class ImaginedDeals:
    """A supply of random deals that agree with one observation. Each request gets new deals."""

    def __init__(
        self, known: Observation, player: LookaheadPlayer | FixedPlanPlayer, seed: int
    ) -> None:
        self.games = 0  # the games played so far; trying one move on one deal is one game
        self._deals_used = 0
        self._player = player
        self._rules = rule_arrays(known.variant)
        self._view = View.of(known)
        self._turn = Turn.of(known)
        self._seed = np.uint64(seed % 2**64)
        self._workspace = _Workspace(
            pool=np.zeros(self._view.unseen.sum(), np.int64),
            truth=TrueRanks(self._view.ranks.copy(), self._view.stock.copy()),
            view=self._view.copy(),
            rng=new_rng(),
            played=np.zeros(MAX_SPOTS + MAX_STOCK, np.uint8),
        )

    @property
    def steps(self) -> int:
        """Return the work done in all games so far."""
        places = len(self._view.ranks) + len(self._view.stock)
        return self._player.steps() + self.games * places

    def cards_left(self, moves: Sequence[Move], deals: int) -> Array:
        """Try each move on `deals` new deals, and return the cards left, indexed by [move, deal].

        Every move is tried on the same deals, so that luck cancels out when moves are compared.
        """
        left = np.empty((len(moves), deals), np.int64)
        _try_moves(
            self._player,
            self._rules,
            self._view,
            self._turn,
            np.array(moves, np.int64),
            self._seed,
            self._deals_used,
            self._workspace,
            left,
        )
        self._deals_used += deals
        self.games += left.size
        return left


@kernel
def _try_moves(
    player: Player,
    rules: RuleArrays,
    known: View,
    start: Turn,
    moves: Array,
    seed: np.uint64,
    first_deal: int,
    workspace: _Workspace,
    cards_left: Array,
) -> None:
    """Fill in `cards_left[move, deal]`, by making each move and letting the player play on."""
    pool, truth, view, rng, played = workspace
    unseen = gather_unseen(known, pool)
    for deal in range(cards_left.shape[1]):
        seed_rng(rng, seed, np.uint64(0), first_deal + deal)
        imagine_deal(known, start, pool, unseen, rng, truth)
        for index in range(len(moves)):
            copy_view(known, view)
            turn_up(rules, view, truth, start.open_cards)
            turn = make_move(rules, view, truth, start, moves[index])
            begin(player, rng, False)
            end, _ = play_on(player, rules, view, truth, turn, rng, played)
            cards_left[index, deal] = popcount(end.tableau)


# --- Choosing a move and measuring the moves
#
# Work is counted in steps and never in time, so that every machine gives the same answer. A game
# costs one step for each tableau spot and stock card, plus the steps that the player reports for
# its own search.
#
# In a *race*, the moves are tried on the same deals in several rounds. After each round, the moves
# that are clearly worse than the best one are dropped.


_STEPS_TO_CHOOSE = 2_500_000
_STEPS_TO_MEASURE = 4_000_000
_TRIAL_DEALS = 8  # these are played first, to learn how many steps a game costs
_FEWEST_DEALS, _MOST_DEALS = 30, 16_000
_FIRST_ROUND = 100  # the deals in a race's first round; each later round doubles the total
_STANDARD_ERRORS_TO_DROP = 2.5  # a move leaves the race once it is this far behind the leader
_HALVINGS = 22  # a win has a merit of 2**_HALVINGS; see `_merit`


class Estimator:
    """The two stages of an estimate for one position: `choose` a move, then `measure` each move."""

    def __init__(self, known: Observation, seed: int) -> None:
        deal = known.deal
        self._planned_values: dict[Move, int] = {}
        if UNKNOWN not in deal.tableau and can_plan(known.variant):
            player, values = FixedPlanPlayer.of(known)
            # The plan ignores the order of the stock. If any stock card is known, the move is
            # chosen by a race instead, whose imagined deals keep that card in its place.
            if deal.stock.count(UNKNOWN) == len(deal.stock):
                self._planned_values = values
            self._deals = ImaginedDeals(known, player, seed)
        else:
            self._deals = ImaginedDeals(known, LookaheadPlayer.of(known.variant), seed)

    def choose(self, moves: list[Move]) -> Move:
        """Return the move that looks best, by the plan's values if they apply or else by a race."""
        if self._planned_values:
            return max(moves, key=self._planned_values.__getitem__)
        return self._race(moves) if len(moves) > 1 else moves[0]

    def measure(self, moves: list[Move]) -> Array:
        """Try the moves on fresh deals, and return which were won, indexed by [move, deal]."""
        deals = self._affordable_deals(moves, _STEPS_TO_MEASURE)
        return np.asarray(self._deals.cards_left(moves, deals) == 0)

    def _affordable_deals(self, moves: list[Move], steps: int) -> int:
        """Return the number of deals on which all the moves can be tried in about `steps`."""
        if not self._deals.games:
            self._deals.cards_left(moves, _TRIAL_DEALS)
        deals = steps * self._deals.games // (self._deals.steps * len(moves))
        return min(max(deals, _FEWEST_DEALS), _MOST_DEALS)

    def _race(self, moves: list[Move]) -> Move:
        """Return the best move, by trying more and more deals and dropping the clear losers."""
        merits = np.zeros((len(moves), 0), np.int64)  # [move, deal]
        while True:
            done = merits.shape[1]
            affordable = self._affordable_deals(moves, _STEPS_TO_CHOOSE - self._deals.steps)
            deals = min(max(done, _FIRST_ROUND), affordable)
            merits = np.hstack([merits, _merit(self._deals.cards_left(moves, deals))])
            leader = int(merits.sum(axis=1).argmax())
            racing = [i for i, row in enumerate(merits) if not _beats(merits[leader], row)]
            budget_is_spent = deals == affordable or done + deals > _MOST_DEALS // 2
            if len(racing) == 1 or budget_is_spent:
                return moves[leader]
            moves, merits = [moves[i] for i in racing], merits[racing]


def _merit(cards_left: Array) -> Array:
    """Return the merit of each imagined game, given the cards that it left.

    Near misses count a little, so that moves can be told apart where wins are rare. A game that
    leaves one card earns about a quarter of the merit of a win. Each further card halves that.
    """
    halvings = np.minimum(cards_left + (cards_left > 0), _HALVINGS)
    return (1 << (_HALVINGS - halvings)) - cards_left  # type: ignore[no-any-return]


def _beats(one: Array, other: Array) -> bool:
    """Return whether one move's merits are significantly higher than another's on the same deals.

    This is a paired test. The sums are integers, so that all machines agree.
    """
    lead = one - other
    return int(lead.sum()) > _STANDARD_ERRORS_TO_DROP * math.sqrt(int(lead @ lead))
