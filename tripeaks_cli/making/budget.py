"""How much work a level may take. Every bound is a count, so it is the same on any machine."""

import math
from typing import NamedTuple

from tripeaks_cli.game.variant import Variant
from tripeaks_cli.making.aim import rate_range
from tripeaks_cli.making.plan import Order
from tripeaks_cli.options import Strategy
from tripeaks_cli.packs.level import RATES
from tripeaks_cli.solver.engine import is_swept, tableaux_up_to_limit

_MOST_STEPS, _FEWEST_STEPS, _SEARCHED_STEPS = 1200, 150, 400
_TABLEAUX_TO_PROVE = 100_000_000  # over all the steps of a swept game, as each may need a sweep
_USUAL_WIDTH, _MOST_MULTIPLE = 0.1, 16  # a narrower band gets more plays
_WIDE_CHOICE = 300  # face-up cards times open ones; Golf has 245, and All in a Row 676


class Step(NamedTuple):
    """A heat of all the candidates, and a final of the best."""

    candidates: int
    heat_plays: int
    finalists: int
    final_plays: int


_QUICK_STEP, _SLOW_STEP = Step(32, 20, 5, 100), Step(8, 8, 3, 32)


def follows_long_chains(player: Strategy, variant: Variant) -> bool:
    """Whether the player tries out so many chains that a play takes hundreds of times longer."""
    layout = variant.layout
    on_show, open_cards = layout.face_up.bit_count(), len(layout.open_in(layout.full))
    is_wide = on_show * open_cards > _WIDE_CHOICE
    return is_wide and player in (Strategy.REFERENCE, Strategy.LONGEST_RUN)


class Budget(NamedTuple):
    pilot: Strategy  # who plays the steps: an expert is too slow, and only confirms
    step: Step
    steps: int
    checks: int  # how many deals may come up for confirmation
    rounds: tuple[int, ...]  # the plays of a confirmation, which ends at the first round failed
    reported: int  # the plays behind a level's figures

    @classmethod
    def of(cls, order: Order) -> "Budget":
        pilot = Strategy.REFERENCE if order.player.plays_ahead else order.player
        is_slow = follows_long_chains(pilot, order.variant)
        step, steps = (_SLOW_STEP, _FEWEST_STEPS) if is_slow else (_QUICK_STEP, _steps(order))
        if order.player.plays_ahead:
            return cls(pilot, step, steps, 24, (40, 80, 280), 400)
        if is_slow:
            return cls(pilot, step, steps, 40, (100, 300, 1100), 1500)
        width = min(b.most - b.least for b in (rate_range(order.targets.band(n)) for n in RATES))
        ratio = _USUAL_WIDTH / max(width, 0.001)
        multiple = min(math.ceil(round(ratio * ratio, 6)), _MOST_MULTIPLE)
        rounds = (600, 1400 * multiple, 3000 * multiple)
        return cls(pilot, step, steps, 300, rounds, 8000 * multiple)

    @property
    def noise(self) -> float:
        """The standard error between a confirmation and the figures, at a variance of 1 a play."""
        return math.sqrt(1 / sum(self.rounds) + 1 / self.reported)


def _steps(order: Order) -> int:
    if not is_swept(order.variant):
        return _SEARCHED_STEPS
    affordable = _TABLEAUX_TO_PROVE // tableaux_up_to_limit(order.variant)
    return min(max(affordable, _FEWEST_STEPS), _MOST_STEPS)
