"""Measure a level that exists already: its own deal, or the shuffles that a game would deal it."""

from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from tripeaks_cli.analysis.intervals import wilson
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

_SHUFFLES, _PLAYS_OF_A_DEAL, _EXPERT_PLAYS = 1000, 4000, 200
_TABLEAUX_TO_PROVE, _FEWEST_PROOFS = 25 * 10**9, 100  # over all of a plan; and for each level
_LARGE_GRAPH = 200_000  # tableaux
_SPECTRUM = (Strategy.NOVICE, Strategy.SKILLED)


@dataclass(frozen=True)
class Finding:
    """None is what could not be measured."""

    plays: int | None = None
    deals_to_prove: int | None = None  # the first so many, of which the next two are shares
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
    met: bool = False
    problems: list[str] = field(default_factory=list)


class _Deals:
    """The row's own deal, played many times, or raw boards 1, 2, ..., played once each."""

    def __init__(self, order: Order, plays: int, seed: int) -> None:
        self._line, self._seed = order.line, seed
        self._numbers = np.arange(1, 2 if order.line else plays + 1)
        self._plays_of_each = plays // len(self._numbers)
        self._decks = shuffled_decks(order.variant, self._numbers)

    def lines(self, variant: Variant) -> Array:
        return as_row(self._line) if self._line else dealt(variant, self._decks)

    def played(self, player: Strategy, variant: Variant) -> Outcomes:
        lines = self.lines(variant)
        return play_games(player, variant, lines, self._plays_of_each, self._seed, self._numbers)


def audit_level(order: Order, levels: int, plays: int | None, seed: int, effort: int) -> Finding:
    """One of so many `levels`. With `plays` given, every deal that is played is also proved."""
    variant = order.variant
    tableaux = tableaux_up_to_limit(variant) if is_swept(variant) else MAX_SWEPT_TABLEAUX + 1
    affordable = _TABLEAUX_TO_PROVE // levels // tableaux
    to_prove = plays or max(affordable, _FEWEST_PROOFS)
    if plays is None:
        plays = _PLAYS_OF_A_DEAL if order.line else _SHUFFLES
        plays = _EXPERT_PLAYS if order.player.plays_ahead else plays
    deals = _Deals(order, plays, seed)
    played = {player: deals.played(player, variant) for player in {order.player, *_SPECTRUM}}
    own, (novice, skilled) = played[order.player], (rates_in(played[p], plays) for p in _SPECTRUM)
    figures, wins = rates_in(own, plays), int(own.wins.sum())

    won = np.any([outcomes.wins > 0 for outcomes in played.values()], axis=0)
    lines = deals.lines(variant)[:to_prove]
    verdicts = _verdicts(variant, lines, won[:to_prove], effort)
    targets, problems, stock = order.targets, [], None
    if order.line and verdicts[0] == 1:
        figures = _with_proved(figures, order, lines, effort)
    else:
        targets = replace(targets, spare_min=ABSENT, spare_max=ABSENT, chain_max=ABSENT)
    if order.line and verdicts[0] == 0:
        problems.append("the deal is unsolvable: every line loses")
    elif order.line and verdicts[0] == UNPROVED:
        problems.append(f"the deal is undecided: --effort {effort} found no win and no proof")
    elif not order.line and targets.band("win_rate").is_set:
        stock = _stock_for_target(order, deals, plays)
    problems += targets.misses(figures)
    return Finding(
        plays=plays,
        deals_to_prove=len(verdicts),
        solvable=round(float(np.mean(verdicts == 1)), 6),
        undecided=round(float(np.mean(verdicts == UNPROVED)), 6),
        win_rate=figures.win_rate,
        ci95=[round(end, 6) for end in wilson(wins / plays, plays)],
        novice_win_rate=novice.win_rate,
        skilled_win_rate=skilled.win_rate,
        near_miss=figures.near_miss,
        close_win=figures.close_win if wins else None,
        mean_spare=round(int(own.spare.sum()) / wins, 6) if wins else None,
        stock_for_target=stock,
        met=not problems,
        problems=problems,
    )


def _verdicts(variant: Variant, lines: Array, won: Array, effort: int) -> Array:
    """A player's win is a proof, so the solvers get only the other deals."""
    verdicts = np.where(won, 1, UNPROVED)

    def settle(solver: Solver) -> None:
        if len(rows := np.flatnonzero(verdicts == UNPROVED)):
            starts = Starts.openings(variant, lines[rows])
            verdicts[rows] = solver.solve(starts, Detail.VERDICT).solvable

    # To build a large graph takes more time and memory than to search a few deals.
    is_large = is_swept(variant) and tableaux_up_to_limit(variant) > _LARGE_GRAPH
    if is_large and len(lines) <= 2 * _FEWEST_PROOFS:
        settle(Searcher(variant, DEFAULT_EFFORT))
    settle(solver_for(variant, effort))
    return verdicts


def _with_proved(figures: LevelFigures, order: Order, lines: Array, effort: int) -> LevelFigures:
    """With the spare stock and the longest chain, where a target needs them."""
    variant = order.variant
    if order.targets.band("spare").is_set:
        found = solver_for(variant, effort).solve(
            Starts.openings(variant, lines), Detail.FEWEST_DRAWS
        )
        if found.solvable[0] == 1:
            figures = replace(
                figures, spare=spare_after(variant, lines[0].tobytes(), found.line(0))
            )
    if order.targets.band("chain").is_set:
        figures = replace(figures, chain=longest_chain(variant, lines[0].tobytes()))
    return figures


def _stock_for_target(order: Order, deals: _Deals, plays: int) -> int:
    """A longer stock only adds cards to the end of the same deals, and so wins more of them."""
    variant, middle = order.variant, sum(order.targets.band("win_rate").filled()) / 2
    longest = variant.longest_stock

    @cache
    def played(stock: int) -> Outcomes:
        return deals.played(order.player, replace(variant, stock_size=stock))

    def excess(stock: int) -> float:
        return int(played(stock).wins.sum()) / plays - middle

    # The draws that wins took give only a first guess, as players heed how much stock is left.
    draws = np.where(played(longest).wins, longest - played(longest).spare, longest)
    stock = max(int(np.quantile(draws, middle)), 0)
    step = 1 if excess(stock) < 0 else -1
    while 0 <= stock + step <= longest and excess(stock + step) * step < 0:
        stock += step
    either = {stock, min(max(stock + step, 0), longest)}
    return min(sorted(either), key=lambda stock: abs(excess(stock)))
