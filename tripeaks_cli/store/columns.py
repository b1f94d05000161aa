"""The definitions of all catalogue columns. To add a column, start here."""

from collections.abc import Collection
from enum import Enum, auto
from typing import Any, NamedTuple

from numpy.typing import NDArray

from tripeaks_cli.tables.rows import Schema


class ColumnGroup(Enum):
    """A group of columns that are computed together."""

    BOARD = auto()  # These identify the board.
    CONSTANT = auto()  # These are the same in every row.
    VERDICT = auto()
    COUNTS = auto()
    SOLUTION = auto()
    OPTIMA = auto()
    DIFFICULTY = auto()
    FAIRNESS = auto()


class Column(NamedTuple):
    kind: type
    group: ColumnGroup
    nullable: bool = False
    undecidable: bool = False  # whether it is null where a search did not prove its value


COLUMNS = {
    "number": Column(int, ColumnGroup.BOARD),
    "redeals": Column(int, ColumnGroup.BOARD),
    "game": Column(str, ColumnGroup.CONSTANT),
    "wrap": Column(bool, ColumnGroup.CONSTANT),
    "queens_on_kings": Column(bool, ColumnGroup.CONSTANT),
    "stock_size": Column(int, ColumnGroup.CONSTANT),
    "scoring": Column(str, ColumnGroup.CONSTANT),
    "game_key": Column(str, ColumnGroup.CONSTANT),
    "effort": Column(int, ColumnGroup.CONSTANT),
    "numbering": Column(str, ColumnGroup.CONSTANT),
    "raw": Column(bool, ColumnGroup.CONSTANT),
    "deal": Column(str, ColumnGroup.BOARD),
    "solvable": Column(bool, ColumnGroup.VERDICT, undecidable=True),
    "min_draws": Column(int, ColumnGroup.COUNTS, nullable=True),
    "min_left": Column(int, ColumnGroup.COUNTS, undecidable=True),
    "solution": Column(str, ColumnGroup.SOLUTION, nullable=True),
    "best_score": Column(int, ColumnGroup.OPTIMA),
    "best_winning_score": Column(int, ColumnGroup.OPTIMA, nullable=True),
    "best_chain": Column(int, ColumnGroup.OPTIMA),
    "win_rate": Column(float, ColumnGroup.DIFFICULTY),
    "mean_left": Column(float, ColumnGroup.DIFFICULTY),
    "difficulty": Column(str, ColumnGroup.DIFFICULTY, nullable=True),
    "grader": Column(int, ColumnGroup.DIFFICULTY),
    "fairness": Column(float, ColumnGroup.FAIRNESS),
    "player_version": Column(int, ColumnGroup.FAIRNESS),
    "definition": Column(str, ColumnGroup.CONSTANT),
}


def names_in(*groups: ColumnGroup) -> tuple[str, ...]:
    return tuple(name for name, column in COLUMNS.items() if column.group in groups)


CONSTANTS = names_in(ColumnGroup.CONSTANT)
# Every catalogue has these constant columns. The others are there only if its game needs them.
BASIC_CONSTANTS = ("game", "wrap", "queens_on_kings", "numbering", "raw")
RULE_KINDS = {
    name: COLUMNS[name].kind
    for name in ("game", "wrap", "queens_on_kings", "stock_size", "scoring")
}
VERDICT = names_in(ColumnGroup.VERDICT, ColumnGroup.COUNTS)
OPTIMA = names_in(ColumnGroup.OPTIMA)
DIFFICULTY = names_in(ColumnGroup.DIFFICULTY)
FAIRNESS = names_in(ColumnGroup.FAIRNESS)
EXTRAS = {"optima": OPTIMA, "difficulty": DIFFICULTY, "fairness": FAIRNESS}
# A fact is a column that can be computed from a deal and its game.
FACTS = (*VERDICT, "solution", *OPTIMA, *DIFFICULTY, *FAIRNESS)

# For a board from a level pack, outputs have this column, which holds the level's name.
LEVEL = "level"
# `export` can compute these two columns, but catalogues do not store them. In a file that is read,
# they count as the user's own, and a date is checked only where it is used.
DATE = "date"
PAR = "par"
# If a table has no numbers, its batches name each row in this column, as in "line 7 (seed 99)".
PLACE = "place"
# The `min_left` of a number's first shuffle, which statistics count. It is never written.
FIRST_LEFT = "first_left"

BOARD_TABLE = Schema(
    names=frozenset({*COLUMNS, DATE, PAR}),
    needed=(("deal",),),
    wanted="a table of boards needs a deal column. For numbers alone, give them as a list",
    fewest_cells=2,  # A lone word "Deal" may be the title of a typed board.
    bare_value="deal",
    listed_under="boards",
)

# In memory, `deal` is a 2-D array with a row of card codes for each board. Other text columns are
# object arrays, with None for null. Integer and boolean columns are int64, with NULL for null.
# `number` is an object array if any board number is too large for int64.
Columns = dict[str, NDArray[Any]]
NULL = -1
MAX_STORED_NUMBER = 2**63 - 1
_MAX_JSON_NUMBER = 2**53


def required_columns(names: Collection[str]) -> set[str]:
    """Return the columns among `names` that every part of a catalogue must have.

    The others may be missing from a part that another release wrote.
    """
    optional = set(CONSTANTS) - {*BASIC_CONSTANTS, "definition"}
    return set(names) - optional


def json_number(number: int | None) -> int | str | None:
    """Return a board number for JSON. It becomes a string if JavaScript would round it."""
    return str(number) if number is not None and number > _MAX_JSON_NUMBER else number


def board_json(number: int | None, level: str | None) -> dict[str, Any]:
    """Return the JSON keys that identify the board of an answer."""
    keys = {"number": json_number(number)}
    if level is not None:
        keys[LEVEL] = level
    return keys


def json_word(value: object) -> str:
    """Return a value as messages and text formats spell it, with `null`, `true` and `false`."""
    if value is None:
        return "null"
    return str(value).lower() if isinstance(value, bool) else str(value)


def are_catalogue_rows(names: Collection[str]) -> bool:
    """Return whether rows with these columns state which board they hold, and its rules.

    Only then can their stored facts be used without computing them again.
    """
    return {*BASIC_CONSTANTS, "number", "redeals"} <= set(names)
