"""The values that options accept. This module has no slow imports, because `--help` needs it."""

from collections.abc import Collection, Iterable
from enum import IntEnum, StrEnum

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.wording import quoted

GRADES = ("easy", "medium", "hard", "expert")
MARKS = ("hinted", "restarted")  # the labels that say what help the player had in setting a record
EXPORT_FORMATS = ("line", "csv", "json", "jsonl", "pysol", "solvitaire", "parquet", "pack", "html")
MAX_PLAYS = 10**6
MAX_VARIANTS = 1000  # in one comparison
NEAR_MISS = 3  # A loss is a near miss if it leaves at most this many cards.
CLOSE_WIN = 2  # A win is close if it leaves at most this many cards in the stock.
FAIRNESS_PLAYS = 100
FAIR = 0.5  # A board is fair if `sound` wins at least this share of those plays.
MAX_EFFORT = 10**15
DEFAULT_EFFORT = 6_000_000  # the most states that a search may store for one deal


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
    KPAT = "kpat"
    SOLVITAIRE = "solvitaire"
    IMPORTED = "imported"


# The numberings that belong to other programs.
PROGRAM_NAMES = {
    Numbering.PYSOLFC: "PySolFC",
    Numbering.KPAT: "KPat",
    Numbering.SOLVITAIRE: "Solvitaire",
}


def check_plays(plays: int) -> None:
    if not 1 <= plays <= MAX_PLAYS:
        raise TripeaksError(f"plays must be from 1 to {MAX_PLAYS:,}, not {plays}")


def names_of(what: str, given: str | Iterable[str], known: Collection[str]) -> list[str]:
    """Return the distinct names in `given`, after checking that each is in `known`.

    `given` is one string or several, and each may hold names separated by commas or spaces. `what`
    is the word for such a name in the error message.
    """
    text = given if isinstance(given, str) else ",".join(given)
    names = text.replace(",", " ").split()
    if unknown := [name for name in names if name not in known]:
        raise TripeaksError(f"unknown {what} {quoted(unknown[0])}: choose from {', '.join(known)}")
    return list(dict.fromkeys(names))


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
    SOUND = 12

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", "-")

    @property
    def plays_ahead(self) -> bool:
        """Return whether this is one of the two experts, which plan ahead and are slow."""
        return self in (Strategy.EXPERT, Strategy.EAGER_EXPERT)

    @property
    def is_crowd(self) -> bool:
        return self in (Strategy.CROWD, Strategy.NOVICE, Strategy.SKILLED)


STRATEGIES = {strategy.label: strategy for strategy in Strategy}
# The simple players that follow a rule of thumb. `simulate` compares these by default.
QUICK_STRATEGIES = [strategy.label for strategy in Strategy if strategy < Strategy.REFERENCE]
