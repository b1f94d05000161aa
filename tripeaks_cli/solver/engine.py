"""The one way to the solvers. A game gets the first of these whose assumptions it meets.

- The sweep and the optima assume the plain rules, under which fewer draws is never worse, and that
  every tableau fits in memory.
- The beam search assumes the plain rules.
- The general search assumes nothing.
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

# Stored rows depend on which solver a game gets, so this may not fall.
MAX_SWEPT_TABLEAUX = 2**21


@lru_cache(maxsize=256)
def tableaux_up_to_limit(variant: Variant) -> int:
    return count_tableaux(variant.layout, MAX_SWEPT_TABLEAUX)


def is_swept(variant: Variant) -> bool:
    return not variant.specials and tableaux_up_to_limit(variant) <= MAX_SWEPT_TABLEAUX


def require_swept(variant: Variant, what: str) -> None:
    """Refuse what only a pass over every tableau can prove."""
    if not is_swept(variant):
        large = f"is a large game, with over {MAX_SWEPT_TABLEAUX:,} tableaux"
        raise TripeaksError(
            f"{what} cannot be proved for {variant.title}: it "
            f"{'has special cards' if variant.specials else large}, and is only searched for a win"
        )


# Each is imported late, as a run seldom needs two, and reading their sources slows the start.
def solver_for(variant: Variant, effort: int = DEFAULT_EFFORT) -> Solver:
    if is_swept(variant):
        return sweeper_for(variant)
    if variant.specials:
        from tripeaks_cli.solver.general import GeneralSearcher

        return GeneralSearcher(variant, effort)
    from tripeaks_cli.solver.search import Searcher

    return Searcher(variant, effort)


def fewest_moves(variant: Variant, effort: int, starts: Starts) -> list[int | None]:
    """Par: for each start, the moves of its quickest win. None if that is not proved."""
    if variant.specials:
        from tripeaks_cli.solver.general import GeneralSearcher

        return GeneralSearcher(variant, effort).fewest_moves(starts)
    detail = Detail.COUNTS if is_swept(variant) else Detail.FEWEST_DRAWS
    draws = solver_for(variant, effort).solve(starts, detail).min_draws.tolist()
    takes = map(int.bit_count, starts.tableau.view("uint64").tolist())
    return [None if d == UNPROVED else d + t for d, t in zip(draws, takes, strict=True)]


def sweeper_for(variant: Variant) -> "Sweeper":
    from tripeaks_cli.solver.sweep import Sweeper

    require_swept(variant, "that")
    return Sweeper(variant, tableaux_up_to_limit(variant))
