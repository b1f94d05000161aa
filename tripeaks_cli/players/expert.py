"""The two players behind the `expert` and `eager-expert` strategies.

`Planner` plays the games in which every tableau card is known from the start, such as Golf.
`RolloutPlayer` plays those that have face-down cards, or too many tableaux to plan. It judges a
move by Monte Carlo rollouts: it imagines the unseen cards many times, and plays each deal out.

The planner uses dynamic programming. Only the order of the stock is unknown, but there are far too
many orders to consider, so the planner solves a simpler game:

- Each draw is an independent random pick from the ranks that could still be drawn.
- The stock never runs out. Instead, each draw makes the eventual win worth less, and the smaller
  the real stock is, the steeper is that discount.

A position of the simpler game is just a tableau and a waste rank. Its *value* is the expected worth
of the discounted win under best play. In this module a *plan* is a table of those values, and has
nothing to do with the spreadsheet of levels that is also called a plan. The steps are:

1. Weigh each rank by its chance of being drawn (`_weigh_ranks`).
2. List the tableaux that can still be reached (`_list_nodes`).
3. Go through the list backwards from the empty tableau, which is a win (`make_plan`). For each
   waste rank, a tableau's value is the better of two options:
   a. Take the best card that fits. This leads to a smaller tableau, whose value is already known
      (`_value_of_taking`).
   b. Draw until the waste card allows a take that is good enough (`_value_of_drawing`). The eager
      expert may do this only when no card fits.
4. Make the legal move that has the highest value (`best_planned_move`).

Real draws change the weights and the discount, so `Planner.choose` repeats steps 1 to 3 as the game
goes on.

docs/internals/strategies.md describes both players.
"""

from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import DRAW, MAX_SPOTS, RANK_CODES, UNKNOWN_RANK, WILD_RANK, Move
from tripeaks_cli.game.layout import Bitboard, Layout
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jit.bits import lowest, popcount, without_lowest
from tripeaks_cli.jit.kernel import helper, inlined
from tripeaks_cli.jit.memory import per_thread, shared
from tripeaks_cli.jit.simd import (
    Array,
    Vec,
    Vectors,
    filled,
    lane_sum,
    load,
    maximum,
    store,
    times,
    vector_array,
    where_above,
)
from tripeaks_cli.players.state import (
    CARD_RANKS,
    TrueRanks,
    Turn,
    View,
    count_to_come,
    gather_unseen,
    imagine_deal,
    opened_by,
    unknown_spots,
)
from tripeaks_cli.solver.engine import tableaux_up_to_limit
from tripeaks_cli.solver.graph import LEVEL_BLOCK, graph_of, in_levels, out_targets
from tripeaks_cli.solver.interface import RuleArrays

# --- The sweep's graph of tableaux, with each take listed under the node where it starts


class ForwardGraph(NamedTuple):
    """Every tableau of a layout as a node, with the takes that lead out of it.

    Node 0 is the full tableau, the last node is the empty one, and every take leads to a later
    node. The takes out of node `n` are numbered from `first_take[n]` to `first_take[n + 1] - 1`, in
    order of their spots.
    """

    tableau: Array  # [node]: a bitboard
    first_take: Array  # [node]
    spot: Array  # [take]: the card that is taken
    target: Array  # [take]: the node that the take leads to
    in_levels: Array  # as `graph.in_levels` returns it


def forward_graph_of(layout: Layout) -> ForwardGraph:
    graph = graph_of(layout)
    return ForwardGraph(
        tableau=graph.tableau,
        first_take=graph.first_out,
        spot=graph.out_spot,
        target=out_targets(layout),
        in_levels=shared(("in levels", layout.covered_by), lambda: in_levels(graph)),
    )


@inlined
def find_node(graph: ForwardGraph, node: int, tableau: Bitboard) -> int:
    """Return the node of `tableau`, by following takes from `node`.

    `tableau` must be reachable from `node`.
    """
    while graph.tableau[node] != tableau:
        take = np.int64(graph.first_take[node])
        while tableau >> graph.spot[take] & 1:  # skip the cards that `tableau` still has
            take += 1
        node = int(np.int64(graph.target[take]))
    return node


# --- The planner. The module's docstring explains its method and its steps


# Values and weights are integers, so that every processor makes the same choices.
_VALUE_OF_A_WIN = 1 << 22
_DRAW_DISCOUNT = 3  # each draw multiplies the value of a win by stock / (stock + _DRAW_DISCOUNT)
_WEIGHT_PER_CARD = 16  # what each card that could be drawn adds to the weight of its rank
# The limit on the total weight of the cards that could be drawn. It keeps the sum of weight * value
# over all ranks within 32 bits.
_MOST_WEIGHT = 2**31 // _VALUE_OF_A_WIN - RANK_CODES

# A node's vector of values has a lane for each waste rank. The planner allows no take in the lane
# for an unknown waste card, so that lane always holds the value of drawing.
_DRAW_LANE = UNKNOWN_RANK

# A draw changes the odds, so the planner makes a new plan after a draw. That is expensive if the
# tableau has more than _SMALL_TABLEAU cards. In that case the planner also waits until
# _TAKES_BETWEEN_PLANS cards have been taken since the last plan.
_SMALL_TABLEAU = 20
_TAKES_BETWEEN_PLANS = 5

# `_list_nodes` finds the reachable nodes by following takes. If the tableau has more cards than
# this, it tests every node of the graph instead, which is then quicker.
_MOST_CARDS_TO_TRACE = 15


class Plan(NamedTuple):
    """The value of each reachable tableau for each waste rank, and the arrays to compute it.

    A node's values form one SIMD vector, with a lane for each waste rank.
    """

    graph: ForwardGraph
    goes_on: Vectors  # [rank]: a mask that selects the waste ranks on which this rank goes
    values: Vectors  # [node, waste rank]
    weights: Array  # [rank]: its relative chance of being drawn; also read as one vector
    pending: Array  # a bit for each node that `_list_nodes` has yet to visit; clear between plans
    nodes: Array  # the nodes that the plan covers
    work: Array  # one element: the total number of nodes that `make_plan` has evaluated

    @classmethod
    def blank(cls, variant: Variant, purpose: str) -> "Plan":
        """Return an empty plan.

        Plans that one thread makes with the same `purpose` use the same `values` array, if their
        graphs have the same number of nodes.
        """
        graph = forward_graph_of(variant.layout)
        node_count = len(graph.tableau)
        goes_on = vector_array(RANK_CODES, np.int32)
        goes_on[:, :_DRAW_LANE] = -np.array(variant.fits, np.int32).T[:, :_DRAW_LANE]
        return cls(
            graph=graph,
            goes_on=goes_on,
            values=per_thread((purpose, node_count), lambda: vector_array(node_count, np.int32)),
            weights=vector_array(1, np.int32)[0],
            pending=np.zeros(node_count // 64 + 1, np.int64),
            nodes=np.empty(node_count, np.uint32),
            work=np.zeros(1, np.int64),
        )


class Planner(NamedTuple):
    """The expert for a tableau whose cards are all known."""

    plan: Plan
    may_draw: bool  # whether it may draw when it could take a card
    move_values: Array  # [move]: the value of each legal move at the latest choice
    # These are arrays of one element, so that a kernel can change them.
    node: Array  # the node of the tableau at the latest choice
    planned_cards: Array  # the size of the tableau when the plan was made
    planned_stock: Array  # the size of the stock when the plan was made

    @classmethod
    def of(cls, variant: Variant, may_draw: bool) -> "Planner":
        return cls(
            plan=Plan.blank(variant, "expert's plan"),
            may_draw=may_draw,
            move_values=np.zeros(DRAW + 1, np.int64),
            node=np.zeros(1, np.int64),
            planned_cards=np.zeros(1, np.int64),
            planned_stock=np.zeros(1, np.int64),
        )

    def begin(self, rng: Array, same_deal: bool) -> None:
        self.node[0] = 0
        # These impossible sizes make the first choice compute a plan.
        self.planned_cards[0] = MAX_SPOTS + _TAKES_BETWEEN_PLANS
        self.planned_stock[0] = -1

    def choose(
        self, rules: RuleArrays, view: View, turn: Turn, takes: Bitboard, rng: Array
    ) -> Move:
        node = find_node(self.plan.graph, self.node[0], turn.tableau)
        self.node[0] = node
        cards = popcount(turn.tableau)
        has_drawn = turn.stock_count != self.planned_stock[0]
        cards_taken = self.planned_cards[0] - cards
        if has_drawn and (cards <= _SMALL_TABLEAU or cards_taken >= _TAKES_BETWEEN_PLANS):
            make_plan(self.plan, view, node, turn.stock_count, self.may_draw)
            self.planned_cards[0] = cards
            self.planned_stock[0] = turn.stock_count
        may_draw = self.may_draw and turn.stock_count > 0
        return best_planned_move(self.plan, view, node, takes, may_draw, self.move_values)


@helper
def make_plan(plan: Plan, view: View, start: int, stock_count: int, may_draw: bool) -> None:
    """Compute `plan.values` for every node that can be reached from `start` (steps 1 to 3)."""
    values = plan.values
    total_weight = _weigh_ranks(plan, view, stock_count)
    node_count = _list_nodes(plan, start)
    plan.work[0] += node_count

    empty_tableau = len(plan.graph.tableau) - 1
    store(values, empty_tableau, filled(values, _VALUE_OF_A_WIN))
    for index in range(node_count - 2, -1, -1):
        node = plan.nodes[index]
        taking = _value_of_taking(plan, view, node)
        # First suppose that the player stops drawing at the first take with a value above 0.
        drawing = _value_of_drawing(plan, taking, stock_count, total_weight, filled(values, 0))
        if may_draw:
            # Then get a better value for drawing, by letting the player also decline each take that
            # is worth no more than that first value.
            drawing = _value_of_drawing(plan, taking, stock_count, total_weight, drawing)
            store(values, node, maximum(taking, drawing))
        else:
            drawing_if_no_take = where_above(filled(values, 1), taking, drawing)
            store(values, node, taking + drawing_if_no_take)


@inlined
def _weigh_ranks(plan: Plan, view: View, stock_count: int) -> int:
    """Set each rank's relative chance of being drawn, and return the sum of these weights (step 1).

    A rank's weight is in proportion to its number of cards that could be drawn. Every rank except
    the wild then gets 1 more. Otherwise a rank with no cards left could give every move the value
    0, and the planner could not tell the moves apart.
    """
    count_to_come(view, stock_count, plan.weights)
    cards = total_weight = 0
    for rank in range(CARD_RANKS):
        cards += plan.weights[rank]
    per_card = min(_WEIGHT_PER_CARD, _MOST_WEIGHT // max(cards, 1))
    for rank in range(CARD_RANKS):
        plan.weights[rank] = per_card * plan.weights[rank] + (rank != WILD_RANK)
        total_weight += plan.weights[rank]
    return total_weight


@inlined
def _list_nodes(plan: Plan, start: int) -> int:
    """Write the nodes that can be reached from `start` to `plan.nodes`, and count them (step 2).

    Every take leads forwards in that list, so the empty tableau comes last.
    """
    graph, pending = plan.graph, plan.pending
    count = 0
    if popcount(graph.tableau[start]) > _MOST_CARDS_TO_TRACE:
        # A tableau can be reached if it has none of the cards that have already gone.
        gone = ~graph.tableau[start]
        for node in graph.in_levels[start // LEVEL_BLOCK * LEVEL_BLOCK :]:
            if not graph.tableau[node] & gone:
                plan.nodes[count] = node
                count += 1
        return count

    # Visit the lowest-numbered pending node, and mark the targets of its takes as pending. Node `n`
    # is bit `n & 63` of word `n >> 6`. Takes lead only to later nodes, so one pass finds every
    # reachable node.
    pending[start >> 6] = 1 << (start & 63)
    for word in range(start >> 6, len(pending)):
        while pending[word]:
            node = 64 * word + lowest(pending[word])
            pending[word] = without_lowest(pending[word])
            plan.nodes[count] = node
            count += 1
            for take in range(graph.first_take[node], graph.first_take[node + 1]):
                target = np.int64(graph.target[take])
                pending[target >> 6] |= 1 << (target & 63)
    return count


@inlined
def _value_of_taking(plan: Plan, view: View, node: int) -> Vec:
    """Return the value of the best take for each waste rank, or 0 where none fits (step 3a)."""
    graph, values = plan.graph, plan.values
    best = filled(values, 0)
    for take in range(graph.first_take[node], graph.first_take[node + 1]):
        rank = np.uint8(view.ranks[graph.spot[take]])  # an unsigned index is quicker
        # The card that is taken becomes the waste card of the target node.
        after = filled(values, values[graph.target[take], rank])
        best = maximum(best, after & load(plan.goes_on, rank))
    return best


@inlined
def _value_of_drawing(
    plan: Plan, taking: Vec, stock_count: int, total_weight: int, threshold: Vec
) -> Vec:
    """Return the value of drawing until a take worth more than `threshold` comes up (step 3b).

    The value does not depend on the waste rank, so it is the same in every lane.

    Call a draw a hit if it allows such a take. Let `p` be the chance of a hit, and `gain` the sum
    of chance * `taking` over the ranks that hit. A draw costs the discount, and a miss leaves the
    player to draw again, so

        value = stock / (stock + _DRAW_DISCOUNT) * (gain + (1 - p) * value)
              = stock * gain / (_DRAW_DISCOUNT + stock * p)

    The code uses weights in place of chances. That multiplies both the numerator and the
    denominator by `total_weight`.
    """
    hit_weights = where_above(taking, threshold, load(plan.weights, 0))
    gain = lane_sum(times(hit_weights, taking))
    divisor = _DRAW_DISCOUNT * total_weight + stock_count * lane_sum(hit_weights)
    return filled(plan.values, stock_count * gain // divisor)


@inlined
def best_planned_move(
    plan: Plan, view: View, node: int, takes: Bitboard, may_draw: bool, move_values: Array
) -> Move:
    """Write the value of each legal move to `move_values`, and return the best move (step 4).

    In a tie, a take beats a draw, and a higher-numbered spot beats a lower-numbered one.
    """
    graph, values = plan.graph, plan.values
    best = DRAW
    move_values[DRAW] = values[node, _DRAW_LANE] if may_draw else 0
    for take in range(graph.first_take[node], graph.first_take[node + 1]):
        spot = int(np.int64(graph.spot[take]))
        if takes >> spot & 1:
            move_values[spot] = values[graph.target[take], view.ranks[spot]]
            if move_values[spot] >= move_values[best]:
                best = spot
    return best


# --- The rollout player, which imagines the unseen cards many times
#
# Every move is tried on the same imagined deals, so that luck cancels out when the moves are
# compared. A quick rule of thumb plays each imagined game to its end. That rule does not look at
# the hidden cards of the imagined deal. If it did, the rollouts would favour moves that work only
# for someone who knows those cards.


_MOVES_PER_CHOICE = 120_000  # the budget of imagined moves for one real move
# The moves are tried in this many rounds. After each round the worst move is dropped, unless only
# two moves remain.
_ROUNDS = 3
_FEWEST_DEALS = 16  # the fewest deals in a round, however many moves there are

# An imagined win earns a reward of 2**_HALVINGS. Each card left halves the reward, so that near
# misses count too. A large layout can leave more cards, so its reward must survive more halvings
# before it reaches 0. Its reward is about as large as it can be without overflowing `totals`.
_HALVINGS = 20
_HALVINGS_IF_LARGE = 44
_LARGE_LAYOUT = 28  # a layout is large if it has more spots than this

# The quick rule adds up these weights to give each take a merit. They were tuned by hill climbing,
# on the shuffles numbered from 1,000,000,000.
_PER_CARD_OPENED = 6
_PER_CARD_BURIED = 4  # for each card that the taken card covers, directly or indirectly
_FOR_END_RANK = 12  # if fewer than two ranks go on the card, as with an Ace or King without wrap
_FOR_SECOND_TAKE = 5  # if an open card can be taken next
_FOR_THIRD_TAKE = 10  # if yet another open card can be taken after that second take
_FOR_WILD = -1000  # a wild is kept until nothing else fits


class RolloutPlayer(NamedTuple):
    """The expert for a tableau that has hidden cards, or that is too large to plan."""

    may_draw: bool  # whether it may draw when it could take a card
    win_reward: int
    move_values: Array  # [move]: the mean reward of its imagined games at the latest choice
    totals: Array  # [move]: the sum of those rewards
    moves: Array  # the moves that are still candidates
    spot_merit: Array  # [spot]: the part of a take's merit that depends only on its spot
    rank_merit: Array  # [rank]: the part that depends only on its rank
    pool: Array  # the ranks of the unseen cards
    imagined: TrueRanks
    # Each element of these arrays is a bitboard of tableau cards in the imagined deal.
    on_rank: Array  # [rank]: the cards that go on a card of this rank
    on_spot: Array  # [spot]: the cards that go on the card at this spot
    on_draw: Array  # [place]: the cards that go on this stock card, indexed like `View.stock`

    @classmethod
    def of(cls, variant: Variant, may_draw: bool) -> "RolloutPlayer":
        layout = variant.layout
        spot_merit = [_PER_CARD_BURIED * buried.bit_count() for buried in layout.buries]
        neighbour_counts = [sum(accepted[:WILD_RANK]) for accepted in variant.fits]
        rank_merit = [_FOR_END_RANK if count < 2 else 0 for count in neighbour_counts]
        rank_merit[WILD_RANK] = _FOR_WILD
        halvings = _HALVINGS_IF_LARGE if layout.size > _LARGE_LAYOUT else _HALVINGS
        return cls(
            may_draw=may_draw,
            win_reward=1 << halvings,
            move_values=np.zeros(DRAW + 1, np.int64),
            totals=np.zeros(DRAW + 1, np.int64),
            moves=np.zeros(DRAW + 1, np.int64),
            spot_merit=np.array(spot_merit),
            rank_merit=np.array(rank_merit),
            pool=np.zeros(len(variant.deck.shuffled), np.int64),
            imagined=TrueRanks(
                ranks=np.zeros(layout.size, np.int64), stock=np.zeros(variant.stock_size, np.int64)
            ),
            on_rank=np.zeros(RANK_CODES, np.int64),
            on_spot=np.zeros(layout.size, np.int64),
            on_draw=np.zeros(variant.stock_size, np.int64),
        )

    def begin(self, rng: Array, same_deal: bool) -> None:
        pass

    def choose(
        self, rules: RuleArrays, view: View, turn: Turn, takes: Bitboard, rng: Array
    ) -> Move:
        count = 0
        while takes:
            self.moves[count] = lowest(takes)
            takes = without_lowest(takes)
            count += 1
        if self.may_draw and turn.stock_count:
            self.moves[count] = DRAW
            count += 1
        if count > 1:
            return _race(self, rules, view, turn, count, rng)
        return int(self.moves[0])


@helper
def _race(
    player: RolloutPlayer, rules: RuleArrays, view: View, turn: Turn, count: int, rng: Array
) -> Move:
    """Return the best of `player.moves[:count]`, by playing each out on many imagined deals."""
    moves, totals = player.moves, player.totals
    unseen = gather_unseen(view, player.pool)
    face_down = unknown_spots(view)
    deals = 0
    for move in range(DRAW + 1):
        totals[move] = 0
    for _ in range(_ROUNDS):
        moves_per_deal = count * (popcount(turn.tableau) + turn.stock_count)
        for _ in range(max(_MOVES_PER_CHOICE // _ROUNDS // moves_per_deal, _FEWEST_DEALS)):
            imagine_deal(view, turn, player.pool, unseen, rng, player.imagined)
            _index_imagined_deal(player, rules, view, turn, face_down)
            deals += 1
            for index in range(count):
                left = _play_out(player, rules, turn, moves[index])
                totals[moves[index]] += player.win_reward >> min(left, 63)
        for index in range(count):
            player.move_values[moves[index]] = totals[moves[index]] // deals
        if count > 2:
            worst = _index_of_extreme(totals, moves, count, -1)
            count -= 1
            for index in range(worst, count):
                moves[index] = moves[index + 1]
    return int(moves[_index_of_extreme(totals, moves, count, 1)])


@inlined
def _index_of_extreme(totals: Array, moves: Array, count: int, sign: int) -> int:
    """Return the index of the move with the highest total, or the lowest total if `sign` is -1.

    In a tie, return the first such index.
    """
    found = 0
    for index in range(1, count):
        if sign * totals[moves[index]] > sign * totals[moves[found]]:
            found = index
    return found


@inlined
def _index_imagined_deal(
    player: RolloutPlayer, rules: RuleArrays, view: View, turn: Turn, face_down: Bitboard
) -> None:
    """Fill in `on_rank`, `on_spot` and `on_draw`, which the rollouts of all the moves share."""
    ranks, stock = player.imagined
    on_rank = player.on_rank
    for rank in range(RANK_CODES):
        on_rank[rank] = view.fitting[rank]
    while face_down:
        spot = lowest(face_down)
        face_down = without_lowest(face_down)
        goes_on = rules.goes_on[ranks[spot]]
        while goes_on:
            on_rank[lowest(goes_on)] |= 1 << spot
            goes_on = without_lowest(goes_on)
    for spot in range(len(ranks)):
        player.on_spot[spot] = on_rank[np.uint8(ranks[spot])]
    for place in range(turn.stock_count):
        player.on_draw[place] = on_rank[np.uint8(stock[place])]


@inlined
def _play_out(player: RolloutPlayer, rules: RuleArrays, turn: Turn, move: Move) -> int:
    """Make `move` in the imagined deal, finish by the quick rule, and count the cards left."""
    tableau, open_cards, stock_count = turn.tableau, turn.open_cards, turn.stock_count
    takes = 0 if move == DRAW else 1 << move
    while True:
        while not takes:  # draw until a card fits
            if stock_count <= 0 or not tableau:
                return int(popcount(tableau))
            stock_count -= 1
            takes = open_cards & player.on_draw[stock_count]
        spot = lowest(takes)
        if without_lowest(takes):  # there are several takes to choose from
            best_merit = 2 * _FOR_WILD
            while takes:
                merit = _merit(player, rules, tableau, open_cards, lowest(takes))
                spot = lowest(takes) if merit > best_merit else spot
                best_merit = max(merit, best_merit)
                takes = without_lowest(takes)
        open_cards ^= (1 << spot) | opened_by(rules, tableau, spot)
        tableau ^= 1 << spot
        takes = open_cards & player.on_spot[spot]


@inlined
def _merit(
    player: RolloutPlayer, rules: RuleArrays, tableau: Bitboard, open_cards: Bitboard, spot: int
) -> int:
    """Return the quick rule's score for taking `spot`. It reads the ranks of open cards only."""
    in_sight = open_cards ^ (1 << spot)
    next_takes = in_sight & player.on_spot[spot]
    # This is the hottest code of a rollout, so it avoids branches. If no card can be taken next,
    # `second` is an arbitrary open card, and `chain_bonus` is multiplied by zero.
    second = lowest(next_takes or open_cards)
    third_takes = in_sight & ~(1 << second) & player.on_spot[second]
    merit = _PER_CARD_OPENED * popcount(opened_by(rules, tableau, spot))
    merit += player.spot_merit[spot] + player.rank_merit[np.uint8(player.imagined.ranks[spot])]
    chain_bonus = _FOR_SECOND_TAKE + _FOR_THIRD_TAKE * (third_takes != 0)
    return int(merit + (next_takes != 0) * chain_bonus)


# --- Which expert a game gets


_MAX_PLANNED_TABLEAUX = 2**19  # a plan takes 64 bytes for each tableau


def can_plan(variant: Variant) -> bool:
    """Return whether the layout has few enough tableaux for a plan to fit in memory."""
    return tableaux_up_to_limit(variant) <= _MAX_PLANNED_TABLEAUX


def uses_planner(variant: Variant) -> bool:
    layout = variant.layout
    all_known = (layout.face_up | layout.wild) == layout.full
    return all_known and not variant.specials and can_plan(variant)


def expert_for(variant: Variant, may_draw: bool) -> Planner | RolloutPlayer:
    """Return the game's expert. With `may_draw`, it may draw even when it could take a card."""
    if uses_planner(variant):
        return Planner.of(variant, may_draw)
    return RolloutPlayer.of(variant, may_draw)


def expert_seconds(variant: Variant) -> float:
    """Return a rough time for one play by the game's expert."""
    if uses_planner(variant):
        return 1e-5 + 1e-7 * tableaux_up_to_limit(variant)
    return 1.5e-3 * variant.layout.size
