"""The one way to the solvers: a game is swept if its tableaux fit in memory, and else searched."""

from functools import lru_cache
from typing import TYPE_CHECKING

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.layout import count_tableaux
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.options import DEFAULT_EFFORT
from tripeaks_cli.solver.interface import Solver

if TYPE_CHECKING:
    from tripeaks_cli.solver.sweep import Sweeper

# Stored rows depend on which solver a game gets, so this may not fall.
MAX_SWEPT_TABLEAUX = 2**21


@lru_cache(maxsize=256)
def tableaux_up_to_limit(variant: Variant) -> int:
    return count_tableaux(variant.layout, MAX_SWEPT_TABLEAUX)


def is_swept(variant: Variant) -> bool:
    return tableaux_up_to_limit(variant) <= MAX_SWEPT_TABLEAUX


def require_swept(variant: Variant, what: str) -> None:
    """Refuse what only a pass over every tableau can prove."""
    if not is_swept(variant):
        raise TripeaksError(
            f"{what} cannot be proved for {variant.title}: it is a large game, with over "
            f"{MAX_SWEPT_TABLEAUX:,} tableaux, and is only searched for a win"
        )


# Each is imported late, as a run seldom needs both, and reading their sources slows the start.
def solver_for(variant: Variant, effort: int = DEFAULT_EFFORT) -> Solver:
    if is_swept(variant):
        return sweeper_for(variant)
    from tripeaks_cli.solver.search import Searcher

    return Searcher(variant, effort)


def sweeper_for(variant: Variant) -> "Sweeper":
    from tripeaks_cli.solver.sweep import Sweeper

    require_swept(variant, "that")
    return Sweeper(variant, tableaux_up_to_limit(variant))
