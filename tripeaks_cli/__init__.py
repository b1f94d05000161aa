"""Deal, solve, catalogue and play TriPeaks and Golf boards.

The names in `__all__` are the public API, and keep working from release to release. Every module
beneath this package is private.
"""

from typing import TYPE_CHECKING, Any

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.version import __version__

if TYPE_CHECKING:
    from tripeaks_cli.api import (
        advise,
        audit,
        compare,
        diff,
        export,
        generate,
        levels,
        load,
        repair,
        replay,
        review,
        simulate,
        solve,
        solve_many,
        stats,
        verify,
    )
    from tripeaks_cli.results import (
        AdviseResult,
        ExportResult,
        GenerateResult,
        LevelsResult,
        RepairResult,
        SolveResult,
        StatsResult,
        VerifyResult,
    )

__all__ = [
    "AdviseResult",
    "ExportResult",
    "GenerateResult",
    "LevelsResult",
    "RepairResult",
    "SolveResult",
    "StatsResult",
    "TripeaksError",
    "VerifyResult",
    "__version__",
    "advise",
    "audit",
    "compare",
    "diff",
    "export",
    "generate",
    "levels",
    "load",
    "repair",
    "replay",
    "review",
    "simulate",
    "solve",
    "solve_many",
    "stats",
    "verify",
]


def __getattr__(name: str) -> Any:
    # The API is imported on first use, so that `tripeaks --help` does not wait for NumPy.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from tripeaks_cli import api, results

    return getattr(results if name.endswith("Result") else api, name)


def __dir__() -> list[str]:
    return list(__all__)
