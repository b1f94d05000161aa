"""The names that options take. Kept free of heavy imports, as `--help` lists them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from enum import IntEnum

from tripeaks_cli.errors import TripeaksError

GOALS = ("draws", "score", "winning-score", "chain")
GRADES = ("easy", "medium", "hard", "expert")
EXPORT_FORMATS = ("line", "csv", "json", "jsonl", "pysol", "solvitaire", "parquet")
MAX_PLAYS = 10**6


def names_of(what: str, given: str | Iterable[str], known: Collection[str]) -> list[str]:
    """Names given one by one or with commas, checked, each once."""
    names = ",".join([given] if isinstance(given, str) else given).replace(",", " ").split()
    if unknown := [name for name in names if name not in known]:
        raise TripeaksError(f"unknown {what} {unknown[0]!r}: choose from {', '.join(known)}")
    return list(dict.fromkeys(names))


@dataclass(frozen=True)
class BoardOptions:
    """The flags that go with BOARDS. None means not given."""

    game: str | None = None
    wrap: bool | None = None
    queens_on_kings: bool | None = None
    numbering: str | None = None
    raw: bool | None = None


class Strategy(IntEnum):
    GREEDY = 0
    RANDOM = 1
    UNCOVER = 2
    LONGEST_RUN = 3
    EVEN = 4
    DIG = 5
    REFERENCE = 6
    EXPERT = 7
    EAGER_EXPERT = 8

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", "-")

    @property
    def plays_ahead(self) -> bool:
        return self in (Strategy.EXPERT, Strategy.EAGER_EXPERT)


STRATEGIES = {strategy.label: strategy for strategy in Strategy}
QUICK_STRATEGIES = list(STRATEGIES)[: Strategy.REFERENCE]
