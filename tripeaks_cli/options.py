"""The names that options take. Kept free of heavy imports, as `--help` lists them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from functools import cached_property
from typing import TYPE_CHECKING

from tripeaks_cli.decoding import check_encoding
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.files import PathLike
from tripeaks_cli.wording import quoted

if TYPE_CHECKING:
    from tripeaks_cli.game.choice import GameChoice
    from tripeaks_cli.game.gamefile import GameFile
    from tripeaks_cli.game.variant import Variant

GRADES = ("easy", "medium", "hard", "expert")
MARKS = ("hinted", "restarted")  # that a record can bear
EXPORT_FORMATS = ("line", "csv", "json", "jsonl", "pysol", "solvitaire", "parquet", "pack")
MAX_PLAYS = 10**6
NEAR_MISS = 3  # the most cards that a near miss leaves
CLOSE_WIN = 2  # the most stock that a close win leaves
MAX_EFFORT = 10**15
DEFAULT_EFFORT = 6_000_000  # states that a search may keep for one deal


class Goal(StrEnum):
    DRAWS = "draws"
    SCORE = "score"
    WINNING_SCORE = "winning-score"
    CHAIN = "chain"
    REVEAL = "reveal"
    RANK = "rank"


class Numbering(StrEnum):
    NATIVE = "native"
    PYSOLFC = "pysolfc"
    IMPORTED = "imported"


def check_plays(plays: int) -> None:
    if not 1 <= plays <= MAX_PLAYS:
        raise TripeaksError(f"plays must be from 1 to {MAX_PLAYS:,}, not {plays}")


def names_of(what: str, given: str | Iterable[str], known: Collection[str]) -> list[str]:
    """Names given one by one or with commas, checked, each once."""
    names = ",".join([given] if isinstance(given, str) else given).replace(",", " ").split()
    if unknown := [name for name in names if name not in known]:
        raise TripeaksError(f"unknown {what} {quoted(unknown[0])}: choose from {', '.join(known)}")
    return list(dict.fromkeys(names))


@dataclass(frozen=True)
class BoardOptions:
    """The flags that go with BOARDS. None means not given."""

    game: "PathLike | GameFile | Variant | None" = None
    wrap: bool | None = None
    queens_on_kings: bool | None = None
    numbering: str | None = None
    raw: bool | None = None
    stock: int | None = None
    scoring: str | None = None
    effort: int | None = None
    stock_reversed: bool = False
    open_row_first: bool = False
    numbers: bool = False
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.effort is not None and not 1 <= self.effort <= MAX_EFFORT:
            raise TripeaksError(f"effort must be from 1 to {MAX_EFFORT:,}, not {self.effort}")
        if self.encoding is not None:
            check_encoding(self.encoding)

    @cached_property
    def choice(self) -> "GameChoice":
        from tripeaks_cli.game.choice import GameChoice

        rules = self.wrap, self.queens_on_kings, self.stock, self.scoring
        return GameChoice(self.game, *rules, self.encoding)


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
    CROWD = 9
    NOVICE = 10
    SKILLED = 11

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", "-")

    @property
    def plays_ahead(self) -> bool:
        return self in (Strategy.EXPERT, Strategy.EAGER_EXPERT)

    @property
    def is_crowd(self) -> bool:
        return self in (Strategy.CROWD, Strategy.NOVICE, Strategy.SKILLED)


STRATEGIES = {strategy.label: strategy for strategy in Strategy}
QUICK_STRATEGIES = list(STRATEGIES)[: Strategy.REFERENCE]
