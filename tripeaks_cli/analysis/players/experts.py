"""Which expert a game gets."""

from tripeaks_cli.analysis.players.planner import Planner
from tripeaks_cli.analysis.players.rollouts import RolloutPlayer
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.solver.engine import tableaux_up_to_limit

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
