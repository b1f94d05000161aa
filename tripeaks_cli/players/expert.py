"""The experts. One plans over a tableau that is all on show, and the other plays moves out."""

from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import DRAW, MAX_SPOTS, RANK_CODES, UNKNOWN_RANK, WILD_RANK, Move
from tripeaks_cli.game.layout import Bitboard, Layout
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jit.bits import lowest, popcount, without_lowest
from tripeaks_cli.jit.kernel import helper, inlined, kernel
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
    imagine,
    opened_by,
    unknown_spots,
)
from tripeaks_cli.solver.engine import tableaux_up_to_limit
from tripeaks_cli.solver.graph import Graph, graph_of
from tripeaks_cli.solver.interface import RuleTable

# --- The solver's graph, read forwards


class Routes(NamedTuple):
    """Node `n` has takes `first[n]` to `first[n + 1] - 1`, by spot. Each leads to a later node."""

    tableau: Array
    first: Array
    spot: Array
    target: Array


def routes_of(layout: Layout) -> Routes:
    return shared(("routes", layout.covered_by), lambda: _routes_through(graph_of(layout)))


def _routes_through(graph: Graph) -> Routes:
    spot, target = np.empty_like(graph.in_spot), np.empty_like(graph.in_source)
    routes = Routes(graph.tableau, graph.first_out, spot, target)
    _turn_round(graph, routes)
    return routes


@kernel
def _turn_round(graph: Graph, routes: Routes) -> None:
    """File each take into a node under the node that it comes from."""
    for target in range(len(graph.tableau)):
        for take in range(graph.first_in[target], graph.first_in[target + 1]):
            source, spot = graph.in_source[take], graph.in_spot[take]
            place = np.int64(routes.first[source])
            for other in range(routes.first[source], routes.first[source + 1]):
                place += graph.out_spot[other] < spot
            routes.spot[place], routes.target[place] = spot, target


@inlined
def walk_to(routes: Routes, node: int, tableau: Bitboard) -> int:
    """The node of a tableau, from one that leads to it."""
    while routes.tableau[node] != tableau:
        take = np.int64(routes.first[node])
        while tableau >> routes.spot[take] & 1:
            take += 1
        node = int(np.int64(routes.target[take]))
    return node


# --- The planner, for a tableau that is all on show
#
# Only the order of the stock is unknown. The plan takes each draw as a fresh pick from the unseen
# ranks, and makes a win worth less for every draw before it. One pass back from the empty tableau
# then gives the worth of each tableau under each waste rank.


# Whole numbers throughout, so that every processor makes the same choices.
_WORTH_OF_A_WIN = 1 << 22
_HASTE = 3  # a draw costs a win this many parts in (stock + this many) of its worth
_A_CARD = 16  # a rank's weight for each unseen card; each has 1 more, so that no plan is hopeless
_MOST_WEIGHT = (
    2**31 // _WORTH_OF_A_WIN - RANK_CODES
)  # for all unseen cards, so that sums fit in 32 bits
_DRAWING = UNKNOWN_RANK  # the spare lane, which no card goes on
# A plan for many cards is dear, and is kept until this many are gone; a small one, until a draw.
_SMALL, _KEPT_FOR = 20, 5
_TRACED = 15  # from more cards, it is quicker to test every node than to trace the takes


class ValueTable(NamedTuple):
    routes: Routes
    goes_on: Vectors  # [rank]: all ones in the lanes of the ranks that it goes on
    worth: Vectors  # [node]: a lane for each waste rank
    weights: Array  # [rank]: how likely a draw is to bring it; also one vector
    reached: Array  # a bit for each node; all clear between plans
    nodes: Array  # those that the plan covers, in order
    work: Array  # one number: the nodes of all its plans

    @classmethod
    def blank(cls, variant: Variant, purpose: str) -> "ValueTable":
        """A thread's plans for one purpose share their memory."""
        routes, goes_on = routes_of(variant.layout), vector_array(RANK_CODES, np.int32)
        goes_on[:, :_DRAWING] = -np.array(variant.fits, np.int32).T[:, :_DRAWING]
        count = len(routes.tableau)
        worth = per_thread((purpose, count), lambda: vector_array(count, np.int32))
        reached, nodes = np.zeros(count // 64 + 1, np.int64), np.empty(count, np.uint32)
        weights, work = vector_array(1, np.int32)[0], np.zeros(1, np.int64)
        return cls(routes, goes_on, worth, weights, reached, nodes, work)


class Planner(NamedTuple):
    plan: ValueTable
    may_draw: bool
    values: Array  # [move]: its worth, at the latest choice
    # One number each, in arrays so that a kernel can change them.
    node: Array  # where the game stands
    planned_cards: Array  # the size of the tableau when the plan was made
    planned_stock: Array  # and that of the stock

    @classmethod
    def of(cls, variant: Variant, may_draw: bool) -> "Planner":
        plan, values = ValueTable.blank(variant, "expert's plan"), np.zeros(DRAW + 1, np.int64)
        return cls(plan, may_draw, values, *np.zeros((3, 1), np.int64))

    def begin(self, dice: Array, same_deal: bool) -> None:
        self.node[0], self.planned_cards[0], self.planned_stock[0] = 0, MAX_SPOTS + _KEPT_FOR, -1

    def choose(
        self, table: RuleTable, view: View, turn: Turn, takes: Bitboard, dice: Array
    ) -> Move:
        node = self.node[0] = walk_to(self.plan.routes, self.node[0], turn.tableau)
        cards = popcount(turn.tableau)
        due = cards <= _SMALL or cards <= self.planned_cards[0] - _KEPT_FOR
        if due and turn.stock_count != self.planned_stock[0]:
            fill_values(self.plan, view, node, turn.stock_count, self.may_draw)
            self.planned_cards[0], self.planned_stock[0] = cards, turn.stock_count
        may_draw = self.may_draw and turn.stock_count > 0
        return best_planned_move(self.plan, view, node, takes, may_draw, self.values)


@inlined
def best_planned_move(
    plan: ValueTable, view: View, node: int, takes: Bitboard, may_draw: bool, values: Array
) -> Move:
    """Fill in the worth of each move, and give the best. A tie favours the last take."""
    routes, worth, best = plan.routes, plan.worth, DRAW
    values[DRAW] = worth[node, _DRAWING] if may_draw else 0
    for take in range(routes.first[node], routes.first[node + 1]):
        spot = int(np.int64(routes.spot[take]))
        if takes >> spot & 1:
            values[spot] = worth[routes.target[take], view.ranks[spot]]
            if values[spot] >= values[best]:
                best = spot
    return best


@helper
def fill_values(plan: ValueTable, view: View, start: int, stock: int, may_draw: bool) -> None:
    routes, worth = plan.routes, plan.worth
    total, count = _weigh_ranks(plan, view, stock), _list_nodes(plan, start)
    plan.work[0] += count
    store(worth, len(routes.tableau) - 1, filled(worth, _WORTH_OF_A_WIN))
    for index in range(count - 2, -1, -1):
        node = plan.nodes[index]
        taking = filled(worth, 0)
        for take in range(routes.first[node], routes.first[node + 1]):
            rank = np.uint8(view.ranks[routes.spot[take]])  # an unsigned index is quicker
            after = filled(worth, worth[routes.target[take], rank])
            taking = maximum(taking, after & load(plan.goes_on, rank))
        drawing = _worth_of_drawing(plan, taking, stock, total, filled(worth, 0))
        if may_draw:
            drawing = _worth_of_drawing(plan, taking, stock, total, drawing)
            store(worth, node, maximum(taking, drawing))
        else:
            store(worth, node, taking + where_above(filled(worth, 1), taking, drawing))


@inlined
def _weigh_ranks(plan: ValueTable, view: View, stock: int) -> int:
    """Fill in the weights, and give their sum."""
    count_to_come(view, stock, plan.weights)
    cards = total = 0
    for rank in range(CARD_RANKS):
        cards += plan.weights[rank]
    a_card = min(_A_CARD, _MOST_WEIGHT // max(cards, 1))
    for rank in range(CARD_RANKS):
        plan.weights[rank] = a_card * plan.weights[rank] + (rank != WILD_RANK)
        total += plan.weights[rank]
    return total


@inlined
def _list_nodes(plan: ValueTable, start: int) -> int:
    """List the nodes that `start` leads to, itself first and the empty tableau last."""
    routes, reached, count = plan.routes, plan.reached, 0
    if popcount(routes.tableau[start]) > _TRACED:
        gone = ~routes.tableau[start]
        for node in range(start, len(routes.tableau)):
            if not routes.tableau[np.uint64(node)] & gone:
                plan.nodes[count] = node
                count += 1
        return count
    reached[start >> 6] = 1 << (start & 63)
    for word in range(start >> 6, len(reached)):
        while reached[word]:
            node = 64 * word + lowest(reached[word])
            reached[word] = without_lowest(reached[word])
            plan.nodes[count] = node
            count += 1
            for take in range(routes.first[node], routes.first[node + 1]):
                target = np.int64(routes.target[take])
                reached[target >> 6] |= 1 << (target & 63)
    return count


@inlined
def _worth_of_drawing(plan: ValueTable, taking: Vec, stock: int, total: int, floor: Vec) -> Vec:
    """In every lane, that of drawing until a take worth more than `floor` comes up."""
    hits = where_above(taking, floor, load(plan.weights, 0))
    gain = lane_sum(times(hits, taking))
    return filled(plan.worth, stock * gain // (_HASTE * total + stock * lane_sum(hits)))


# --- The rollout player, which imagines the unseen cards many times
#
# All moves are tried on the same imagined deals, so that luck cancels out. The imagined games are
# played by a quick rule that does not peek either: one that did would favour moves that only work
# with foresight.


_WORK = 120_000  # imagined moves for each choice
_ROUNDS = 3  # the worst move is dropped after each, while more than two remain
_FEWEST_DEALS = 16  # in a round, however many moves there are
# Each card left halves what a game counts, so that near misses count too. More cards need more
# halvings, as far as the totals allow.
_HALVINGS, _HALVINGS_IF_LARGE, _LARGE = 20, 44, 28
# The quick rule's weights, found by hill climbing on shuffles from number 1,000,000,000 on.
_OPENS, _BURIES, _ONE_NEIGHBOUR, _CONTINUES, _CONTINUES_TWICE = 6, 4, 12, 5, 10
_WILD = -1000  # a wild is kept until nothing else fits


class RolloutPlayer(NamedTuple):
    may_draw: bool
    win: int  # what a win counts
    values: Array  # [move]: what its imagined games counted on average, at the latest choice
    totals: Array  # [move]
    moves: Array  # those still in the running
    spot_merit: Array
    rank_merit: Array
    pool: Array  # the unseen ranks
    imagined: TrueRanks
    # In the imagined deal, the bitboards of the cards that go on each:
    on_rank: Array
    on_spot: Array
    on_draw: Array  # laid out as a view's stock

    @classmethod
    def of(cls, variant: Variant, may_draw: bool) -> "RolloutPlayer":
        layout = variant.layout
        values, totals, moves = np.zeros((3, DRAW + 1), np.int64)
        spot_merit = np.array([_BURIES * buried.bit_count() for buried in layout.buries])
        rank_merit = np.array([_ONE_NEIGHBOUR * (sum(r[:WILD_RANK]) < 2) for r in variant.fits])
        rank_merit[WILD_RANK] = _WILD
        pool = np.zeros(len(variant.deck.shuffled), np.int64)
        ranks, on_spot = np.zeros((2, layout.size), np.int64)
        stock, on_draw = np.zeros((2, variant.stock_size), np.int64)
        imagined = TrueRanks(ranks, stock), np.zeros(RANK_CODES, np.int64), on_spot, on_draw
        win = 1 << (_HALVINGS_IF_LARGE if layout.size > _LARGE else _HALVINGS)
        return cls(may_draw, win, values, totals, moves, spot_merit, rank_merit, pool, *imagined)

    def begin(self, dice: Array, same_deal: bool) -> None:
        pass

    def choose(
        self, table: RuleTable, view: View, turn: Turn, takes: Bitboard, dice: Array
    ) -> Move:
        count = 0
        while takes:
            self.moves[count] = lowest(takes)
            takes = without_lowest(takes)
            count += 1
        if self.may_draw and turn.stock_count:
            self.moves[count] = DRAW
            count += 1
        return _race(self, table, view, turn, count, dice) if count > 1 else int(self.moves[0])


@helper
def _race(
    player: RolloutPlayer, table: RuleTable, view: View, turn: Turn, count: int, dice: Array
) -> Move:
    """The best of the first `count` moves."""
    moves, totals = player.moves, player.totals
    unseen, face_down, deals = gather_unseen(view, player.pool), unknown_spots(view), 0
    for move in range(DRAW + 1):
        totals[move] = 0
    for _ in range(_ROUNDS):
        steps = count * (popcount(turn.tableau) + turn.stock_count)
        for _ in range(max(_WORK // _ROUNDS // steps, _FEWEST_DEALS)):
            imagine(view, turn, player.pool, unseen, dice, player.imagined)
            _lay_out(player, table, view, turn, face_down)
            deals += 1
            for index in range(count):
                left = _play_out(player, table, turn, moves[index])
                totals[moves[index]] += player.win >> min(left, 63)
        for index in range(count):
            player.values[moves[index]] = totals[moves[index]] // deals
        if count > 2:
            worst = _extreme(totals, moves, count, -1)
            count -= 1
            for index in range(worst, count):
                moves[index] = moves[index + 1]
    return int(moves[_extreme(totals, moves, count, 1)])


@inlined
def _extreme(totals: Array, moves: Array, count: int, sign: int) -> int:
    """The index of the first move with the highest total, or with `sign` -1 the lowest."""
    found = 0
    for index in range(1, count):
        if sign * totals[moves[index]] > sign * totals[moves[found]]:
            found = index
    return found


@inlined
def _lay_out(
    player: RolloutPlayer, table: RuleTable, view: View, turn: Turn, face_down: Bitboard
) -> None:
    """Work out what goes on what in the imagined deal, once for all the moves."""
    (ranks, stock), on_rank = player.imagined, player.on_rank
    for rank in range(RANK_CODES):
        on_rank[rank] = view.fitting[rank]
    while face_down:
        spot = lowest(face_down)
        face_down = without_lowest(face_down)
        goes_on = table.goes_on[ranks[spot]]
        while goes_on:
            on_rank[lowest(goes_on)] |= 1 << spot
            goes_on = without_lowest(goes_on)
    for spot in range(len(ranks)):
        player.on_spot[spot] = on_rank[np.uint8(ranks[spot])]
    for place in range(turn.stock_count):
        player.on_draw[place] = on_rank[np.uint8(stock[place])]


@inlined
def _play_out(player: RolloutPlayer, table: RuleTable, turn: Turn, move: Move) -> int:
    """The cards left after `move` and quick play from there."""
    tableau, open_cards, stock_count = turn.tableau, turn.open_cards, turn.stock_count
    takes = 0 if move == DRAW else 1 << move
    while True:
        while not takes:
            if stock_count <= 0 or not tableau:
                return int(popcount(tableau))
            stock_count -= 1
            takes = open_cards & player.on_draw[stock_count]
        spot = lowest(takes)
        if without_lowest(takes):
            best = 2 * _WILD
            while takes:
                merit = _merit(player, table, tableau, open_cards, lowest(takes))
                spot, best = lowest(takes) if merit > best else spot, max(merit, best)
                takes = without_lowest(takes)
        open_cards ^= 1 << spot | opened_by(table, tableau, spot)
        tableau ^= 1 << spot
        takes = open_cards & player.on_spot[spot]


@inlined
def _merit(
    player: RolloutPlayer, table: RuleTable, tableau: Bitboard, open_cards: Bitboard, spot: int
) -> int:
    """How good a take looks, from open cards alone."""
    in_sight = open_cards ^ 1 << spot
    next_takes = in_sight & player.on_spot[spot]
    second = lowest(next_takes or open_cards)  # any card will do for none, and spares a branch
    third_takes = in_sight & ~(1 << second) & player.on_spot[second]
    merit = _OPENS * popcount(opened_by(table, tableau, spot))
    merit += player.spot_merit[spot] + player.rank_merit[np.uint8(player.imagined.ranks[spot])]
    return int(merit + (next_takes != 0) * (_CONTINUES + _CONTINUES_TWICE * (third_takes != 0)))


# --- Which expert a game gets


_MAX_PLANNED_TABLEAUX = 2**19  # a plan takes 64 bytes for each


def can_plan(variant: Variant) -> bool:
    return tableaux_up_to_limit(variant) <= _MAX_PLANNED_TABLEAUX


def _plans(variant: Variant) -> bool:
    layout = variant.layout
    return layout.face_up | layout.wild == layout.full and can_plan(variant)


def expert_for(variant: Variant, may_draw: bool) -> Planner | RolloutPlayer:
    """`may_draw`: even when it could take a card."""
    return (Planner if _plans(variant) else RolloutPlayer).of(variant, may_draw)


def expert_seconds(variant: Variant) -> float:
    if _plans(variant):
        return 1e-5 + 1e-7 * tableaux_up_to_limit(variant)
    return 1.5e-3 * variant.layout.size
