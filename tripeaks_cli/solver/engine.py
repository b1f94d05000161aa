"""Chooses the solver for a game. It is the first solver below whose assumptions the game meets.

- The sweep and the optima assume that every tableau fits in memory, and that the game has no
  special cards, so that making a take after fewer draws is never worse.
- The beam search assumes only that the game has no special cards.
- The general search makes neither assumption.

See docs/internals/sweep.md and docs/internals/search.md.
"""

from functools import lru_cache
from typing import TYPE_CHECKING

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.layout import count_tableaux
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.options import DEFAULT_EFFORT
from tripeaks_cli.solver.interface import UNPROVED, Detail, Solver, Starts

if TYPE_CHECKING:
    from tripeaks_cli.solver.sweep import Sweeper

# Never lower this limit. A game that changed from swept to searched would get results that differ
# from those in existing catalogues.
MAX_SWEPT_TABLEAUX = 2**21


@lru_cache(maxsize=256)
def tableaux_up_to_limit(variant: Variant) -> int:
    """Return the number of tableaux, or some number above MAX_SWEPT_TABLEAUX if there are more."""
    return count_tableaux(variant.layout, MAX_SWEPT_TABLEAUX)


def is_swept(variant: Variant) -> bool:
    return not variant.specials and tableaux_up_to_limit(variant) <= MAX_SWEPT_TABLEAUX


def require_swept(variant: Variant, what: str) -> None:
    """Raise an error unless the game is swept. `what` names the result that needs the sweep."""
    if is_swept(variant):
        return
    if variant.specials:
        reason = "has special cards"
    else:
        reason = f"is a large game, with over {MAX_SWEPT_TABLEAUX:,} tableaux"
    raise TripeaksError(
        f"{what} cannot be proved for {variant.title}: it {reason}, "
        "so the solver can only search for a win"
    )


def solver_for(variant: Variant, effort: int = DEFAULT_EFFORT) -> Solver:
    # The solvers are imported on demand: a run seldom needs two, and each import slows start-up.
    if is_swept(variant):
        return sweeper_for(variant)
    if variant.specials:
        from tripeaks_cli.solver.general import GeneralSearcher

        return GeneralSearcher(variant, effort)
    from tripeaks_cli.solver.search import Searcher

    return Searcher(variant, effort)


def fewest_moves(variant: Variant, effort: int, starts: Starts) -> list[int | None]:
    """Return each position's par (the fewest moves that win), or None if no par is proved."""
    if variant.specials:
        from tripeaks_cli.solver.general import GeneralSearcher

        return GeneralSearcher(variant, effort).fewest_moves(starts)
    detail = Detail.COUNTS if is_swept(variant) else Detail.FEWEST_DRAWS
    min_draws = solver_for(variant, effort).solve(starts, detail).min_draws.tolist()
    tableaux = starts.tableau.view("uint64").tolist()
    # Without special cards, every win makes exactly one take for each tableau card.
    return [
        None if draws == UNPROVED else draws + tableau.bit_count()
        for draws, tableau in zip(min_draws, tableaux, strict=True)
    ]


def sweeper_for(variant: Variant) -> "Sweeper":
    from tripeaks_cli.solver.sweep import Sweeper

    require_swept(variant, "that")
    return Sweeper(variant, tableaux_up_to_limit(variant))
