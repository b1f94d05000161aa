"""Measure an existing level, on its own deal or on the shuffles that a game would deal for it.

docs/internals/level-design.md describes the method.
"""

from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from tripeaks_cli.analysis.intervals import share_interval
from tripeaks_cli.game.cards import UNKNOWN
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jit.simd import Array
from tripeaks_cli.level_design.measure import as_row, longest_chain, rates_in, spare_after
from tripeaks_cli.level_design.plan import Order
from tripeaks_cli.options import DEFAULT_EFFORT, Strategy
from tripeaks_cli.players.run import play_games
from tripeaks_cli.players.state import Outcomes
from tripeaks_cli.solver.engine import (
    MAX_SWEPT_TABLEAUX,
    is_swept,
    solver_for,
    tableaux_up_to_limit,
)
from tripeaks_cli.solver.interface import UNPROVED, Detail, Solver, Starts
from tripeaks_cli.solver.search import Searcher
from tripeaks_cli.solver.shuffle import dealt, shuffled_decks
from tripeaks_cli.store.level import ABSENT, LevelFigures

# The default number of plays for a level.
_SHUFFLES = 1000  # if it has no deal of its own; each shuffle is played once
_PLAYS_OF_A_DEAL = 4000  # if it has one
_EXPERT_PLAYS = 200  # in either case, if its player is an expert

# The solver's budget, which all the levels of a plan share. A verdict on one deal costs as many
# tableaux as the layout has.
_TABLEAUX_TO_PROVE = 25 * 10**9
_MIN_PROOFS = 100  # a level may give the solver this many deals, even if that exceeds the budget
_LARGE_GRAPH = 200_000  # above this number of tableaux, a sweep's graph is expensive to build
# In a searched game, the budget is a number of states, and it has a limit for each level too.
_STATES_TO_PROVE = 400_000_000
_MOST_STATES_PER_LEVEL = 20_000_000
_LEAST_STATES_PER_LEVEL = 500_000  # a level gets this many, even if that exceeds the budget
_FIRST_EFFORT = 1000
_EFFORT_GROWTH = 4


@dataclass(frozen=True)
class Finding:
    """The result of auditing one level. A field is None if it could not be measured."""

    plays: int | None = None
    # The number of deals that got a verdict. `solvable` and `undecided` are shares of this number.
    deals_to_prove: int | None = None
    solvable: float | None = None
    undecided: float | None = None
    win_rate: float | None = None
    ci95: list[float] | None = None
    novice_win_rate: float | None = None
    skilled_win_rate: float | None = None
    near_miss: float | None = None
    close_win: float | None = None
    mean_spare: float | None = None
    stock_for_target: int | None = None
    target_in_reach: bool | None = None
    met: bool = False
    problems: list[str] = field(default_factory=list)


class _Deals:
    """The deals on which a level is measured.

    If the level has its own deal, that deal gets all the plays. Otherwise the raw boards 1, 2, ...
    get one play each. If the plan fixes some cards, only the other cards are shuffled.
    """

    def __init__(self, order: Order, plays: int, seed: int) -> None:
        self._own_deal = order.own_deal
        self._seed = seed
        self._numbers = np.arange(1, 2 if order.own_deal else plays + 1)
        self._plays_of_each = plays // len(self._numbers)
        self._decks = shuffled_decks(order.variant, self._numbers, fixed=order.deal_line)

    def deal_lines(self, variant: Variant) -> Array:
        return as_row(self._own_deal) if self._own_deal else dealt(variant, self._decks)

    def played(self, player: Strategy, variant: Variant) -> Outcomes:
        deals = self.deal_lines(variant)
        return play_games(player, variant, deals, self._plays_of_each, self._seed, self._numbers)


def audit_level(
    order: Order, level_count: int, plays: int | None, seed: int, effort: int | None
) -> Finding:
    """Measure one level, and list its problems.

    If `plays` is given, every deal that is played also gets a verdict. Otherwise only the first
    deals do: as many as the solver's budget allows, when it is shared among `level_count` levels.
    The searches of those deals share a budget too, unless `effort` is given.
    """
    variant = order.variant
    deals_to_prove = plays or _affordable_proofs(variant, level_count)
    is_budgeted = plays is None and effort is None and not order.own_deal and not is_swept(variant)
    effort = effort or DEFAULT_EFFORT
    if plays is None:
        plays = _default_plays(order)
    deals = _Deals(order, plays, seed)
    players = {order.player, Strategy.NOVICE, Strategy.SKILLED}
    played = {player: deals.played(player, variant) for player in players}
    own = played[order.player]
    wins = int(own.wins.sum())
    figures = rates_in(own, plays)
    novice = rates_in(played[Strategy.NOVICE], plays)
    skilled = rates_in(played[Strategy.SKILLED], plays)

    won = np.any([outcomes.wins > 0 for outcomes in played.values()], axis=0)
    deal_lines = deals.deal_lines(variant)[:deals_to_prove]
    verdicts = np.where(won[:deals_to_prove], 1, UNPROVED)  # a deal that was won needs no solver
    if is_budgeted:
        _search_within(_affordable_states(level_count), variant, deal_lines, verdicts)
    else:
        _solve_all(variant, deal_lines, verdicts, effort)

    targets = order.targets
    if order.own_deal and verdicts[0] == 1:
        figures = _with_spare_and_chain(figures, order, deal_lines, effort)
    else:  # these targets can be checked only on a single, solvable deal
        targets = replace(targets, spare_min=ABSENT, spare_max=ABSENT, chain_max=ABSENT)

    problems = []
    stock = in_reach = None
    if order.own_deal and verdicts[0] == 0:
        problems.append("the deal is unsolvable: every line loses")
    elif order.own_deal and verdicts[0] == UNPROVED:
        problems.append(f"the deal is undecided: --effort {effort} found no win and no proof")
    elif _stock_can_change(order) and targets.band("win_rate").is_set:
        stock, in_reach = _stock_for_target(order, deals, plays)
    problems += targets.misses(figures)
    return Finding(
        plays=plays,
        deals_to_prove=len(verdicts),
        solvable=round(float(np.mean(verdicts == 1)), 6),
        undecided=round(float(np.mean(verdicts == UNPROVED)), 6),
        win_rate=figures.win_rate,
        ci95=[round(end, 6) for end in share_interval(wins, plays)],
        novice_win_rate=novice.win_rate,
        skilled_win_rate=skilled.win_rate,
        near_miss=figures.near_miss,
        close_win=figures.close_win if wins else None,
        mean_spare=round(int(own.spare.sum()) / wins, 6) if wins else None,
        stock_for_target=stock,
        target_in_reach=in_reach,
        met=not problems,
        problems=problems,
    )


def _default_plays(order: Order) -> int:
    if order.player.plays_ahead:
        return _EXPERT_PLAYS
    return _PLAYS_OF_A_DEAL if order.own_deal else _SHUFFLES


def _affordable_proofs(variant: Variant, level_count: int) -> int:
    """Return how many of one level's deals may get a verdict.

    A deal of a searched game is assumed to cost as much as a deal of the largest swept game.
    """
    tableaux = tableaux_up_to_limit(variant) if is_swept(variant) else MAX_SWEPT_TABLEAUX + 1
    return max(_TABLEAUX_TO_PROVE // level_count // tableaux, _MIN_PROOFS)


def _affordable_states(level_count: int) -> int:
    """Return how many states all the searches of one level may store."""
    share = _STATES_TO_PROVE // level_count
    return min(max(share, _LEAST_STATES_PER_LEVEL), _MOST_STATES_PER_LEVEL)


def _search_within(states: int, variant: Variant, deal_lines: Array, verdicts: Array) -> None:
    """Fill in as many UNPROVED `verdicts` as searches of at most `states` states in all can prove.

    Most deals are quick to decide, and a few take very long. So every deal first gets a small
    effort, and those that stay undecided get more and more, until the states run out.
    """
    effort = _FIRST_EFFORT
    while effort <= DEFAULT_EFFORT:
        rows = np.flatnonzero(verdicts == UNPROVED)[: states // effort]
        _solve(solver_for(variant, effort), variant, deal_lines, verdicts, rows)
        states -= effort * len(rows)
        effort *= _EFFORT_GROWTH


def _solve_all(variant: Variant, deal_lines: Array, verdicts: Array, effort: int) -> None:
    """Give the solver every deal whose verdict is UNPROVED, and fill in what it proves."""
    solvers = [solver_for(variant, effort)]
    # Building a large graph takes more time and memory than searching a few deals.
    is_large = is_swept(variant) and tableaux_up_to_limit(variant) > _LARGE_GRAPH
    if is_large and len(deal_lines) <= 2 * _MIN_PROOFS:
        solvers.insert(0, Searcher(variant, DEFAULT_EFFORT))
    for solver in solvers:
        _solve(solver, variant, deal_lines, verdicts, np.flatnonzero(verdicts == UNPROVED))


def _solve(
    solver: Solver, variant: Variant, deal_lines: Array, verdicts: Array, rows: Array
) -> None:
    """Set these rows of `verdicts` to 1 (solvable), 0 or UNPROVED."""
    if len(rows):
        starts = Starts.openings(variant, deal_lines[rows])
        verdicts[rows] = solver.solve(starts, Detail.VERDICT).solvable


def _with_spare_and_chain(
    figures: LevelFigures, order: Order, deal_lines: Array, effort: int
) -> LevelFigures:
    """Add the spare stock and the longest chain of the level's one deal, if they have targets."""
    variant = order.variant
    deal_line = deal_lines[0].tobytes()
    if order.targets.band("spare").is_set:
        starts = Starts.openings(variant, deal_lines)
        found = solver_for(variant, effort).solve(starts, Detail.FEWEST_DRAWS)
        if found.solvable[0] == 1:
            figures = replace(figures, spare=spare_after(variant, deal_line, found.moves(0)))
    if order.targets.band("chain").is_set:
        figures = replace(figures, chain=longest_chain(variant, deal_line))
    return figures


def _stock_can_change(order: Order) -> bool:
    """Return whether the level's deals can be dealt with a stock of another size.

    The reserve follows the stock, so another size would move fixed cards from one to the other.
    """
    if order.deal_line is None:
        return True
    fixes_later_cards = set(order.deal_line[order.variant.stock_start :]) - {UNKNOWN}
    return not order.own_deal and not (order.variant.reserve_size and fixes_later_cards)


def _stock_for_target(order: Order, deals: _Deals, plays: int) -> tuple[int, bool]:
    """Return the best stock size, and whether any size brings the win rate into the level's band.

    The best size is the one whose win rate is nearest to the middle of the band.

    A longer stock only adds cards to the end of the same deals, so more of the deals are won. It is
    therefore enough to start from a first guess, and to change the size by one card at a time
    until the win rate crosses the target.
    """
    variant = order.variant
    band = order.targets.band("win_rate")
    target = sum(band.filled()) / 2
    longest = variant.longest_stock

    @cache
    def played(stock: int) -> Outcomes:
        return deals.played(order.player, replace(variant, stock_size=stock))

    def win_rate(stock: int) -> float:
        return int(played(stock).wins.sum()) / plays

    def above_target(stock: int) -> float:
        return win_rate(stock) - target

    # If a share of the deals is won within N draws, a stock of N should win about that share.
    # This is only a first guess, because players take account of how much stock is left.
    draws = np.where(played(longest).wins, longest - played(longest).spare, longest)
    stock = max(int(np.quantile(draws, target)), 0)
    step = 1 if above_target(stock) < 0 else -1
    # `above_target(...) * step` is negative as long as the win rate at the next size has not
    # reached or crossed the target.
    while 0 <= stock + step <= longest and above_target(stock + step) * step < 0:
        stock += step
    next_stock = min(max(stock + step, 0), longest)
    best = min(sorted({stock, next_stock}), key=lambda size: abs(above_target(size)))
    # By chance, the win rate may fall slightly as the stock grows, so try two more sizes as well.
    in_reach = any(band.holds(win_rate(size)) for size in (best, longest, variant.stock_size))
    return best, in_reach
