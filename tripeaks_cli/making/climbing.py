"""Make one level: swap two cards at a time, keep the swap that comes nearest, and confirm."""

import hashlib
import json
import math
from threading import Event

import numpy as np

from tripeaks_cli.making.aim import UNSOLVED, Aim, Candidates
from tripeaks_cli.making.budget import Budget
from tripeaks_cli.making.measuring import measured_level
from tripeaks_cli.making.plan import Order
from tripeaks_cli.making.trials import Trials
from tripeaks_cli.packs.level import RATES, Level
from tripeaks_cli.packs.writing import typed_json

_PATIENCE = 150  # steps that come no nearer, before a fresh start
_RUNNERS_UP = 6
_STAND_IN_PLAYS = 1000


def make_level(order: Order, seed: int, effort: int, stop: Event) -> Level | None:
    """The level, or the nearest to it; None if no deal was found that can be cleared."""
    identity = [seed, order.name, order.variant.key, order.player.label, typed_json(order.targets)]
    entropy = int.from_bytes(hashlib.sha256(json.dumps(identity).encode()).digest())
    budget = Budget.of(order)
    trials = Trials(order, entropy, effort, budget.step.candidates)
    deal = _Climb(order, trials, budget).run(stop).deals[0]
    if stop.is_set() or not (win := trials.winning_line(deal)):
        return None
    return measured_level(order, deal.tobytes(), win, seed, budget.reported)


class _Climb:
    def __init__(self, order: Order, trials: Trials, budget: Budget) -> None:
        self._player, self._trials, self._budget = order.player, trials, budget
        self._has_rates = any(order.targets.band(name).is_set for name in RATES)
        self._aim = self._steering = Aim.of(order.targets, budget.noise)
        self._pilot = budget.pilot
        self._seen: list[tuple[float, Candidates]] = []  # each step's best, by its distance
        self._checked: list[Candidates] = []

    def run(self, stop: Event) -> Candidates:
        some, record, record_step = self._trials.shuffles(), math.inf, 0
        for step in range(self._budget.steps):
            best = self._best_of(some)
            distance = float(self._steering.distance(best)[0])
            self._seen.append((distance, best))
            if not self._steering.distance(best, _error(best))[0] and self._confirms(best):
                return best
            if stop.is_set():
                return best
            if len(self._checked) == self._budget.checks:
                break
            if distance < record:
                record, record_step = distance, step
            if step - record_step < _PATIENCE:
                some = self._trials.neighbours(best.packs[0])
            else:
                some, record = self._trials.shuffles(), math.inf
        return self._nearest()

    def _best_of(self, some: Candidates) -> Candidates:
        """A few plays of each, and more of the finalists."""
        trials, aim, step = self._trials, self._steering, self._budget.step
        trials.play(some, self._pilot, step.heat_plays)
        # A win is a proof, so the solver is spared while the last step's deal is being won.
        needs_solver = aim.spare.is_set or not some.wins[-1]
        if needs_solver and trials.is_swept:
            trials.solve(some)
        # The last step's deal is always a finalist, so that luck does not undo progress.
        others = np.argsort(aim.distance(some)[:-1], kind="stable")[: step.finalists - 1]
        some = some.rows(np.append(others, -1))
        trials.play(some, self._pilot, step.final_plays)
        trials.count_chains(some)
        if needs_solver and not trials.is_swept:
            trials.solve(some)
        return some.rows(np.argsort(aim.distance(some), kind="stable")[:1])

    def _confirms(self, best: Candidates) -> bool:
        """By new plays, as those that chose a deal flatter it."""
        if not self._has_rates:
            return True
        self._checked.append(real := best.unplayed())
        for plays in self._budget.rounds:
            self._trials.play(real, self._player, plays)
            is_last = real.plays[0] == sum(self._budget.rounds)
            if self._aim.distance(real, 0 if is_last else _error(real))[0]:
                if self._pilot is not self._player:
                    self._trials.play(stand_in := best.unplayed(), self._pilot, _STAND_IN_PLAYS)
                    self._steering = self._aim.for_stand_in(stand_in, real)
                return False
        return True

    def _nearest(self) -> Candidates:
        """Of the deals that looked best, the one that does so in a longer trial."""
        self._seen.sort(key=lambda seen: seen[0])
        if self._seen[0][0] >= UNSOLVED or not self._has_rates:
            return self._seen[0][1]
        self._checked.sort(key=lambda some: self._aim.distance(some, _error(some) / 2)[0])
        hopes = self._checked[: _RUNNERS_UP // 2] + [some for _, some in self._seen[:_RUNNERS_UP]]
        hopes = [some.unplayed() for some in hopes[:_RUNNERS_UP]]
        for some in hopes:
            self._trials.play(some, self._player, self._budget.rounds[1])
        return min(hopes, key=lambda some: self._aim.distance(some)[0])


def _error(some: Candidates) -> float:
    """The most that the standard error of one deal's rates can be."""
    return 0.5 / math.sqrt(some.plays[0])
