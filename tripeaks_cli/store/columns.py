"""The definitions of all catalogue columns. To add a column, start here."""

from collections.abc import Collection
from enum import Enum, auto
from typing import Any, NamedTuple

from numpy.typing import NDArray


class ColumnGroup(Enum):
    """A group of columns that are computed together."""

    BOARD = auto()  # These identify the board.
    CONSTANT = auto()  # These are the same in every row.
    VERDICT = auto()
    COUNTS = auto()
    SOLUTION = auto()
    OPTIMA = auto()
    DIFFICULTY = auto()


class Column(NamedTuple):
    kind: type
    group: ColumnGroup
    nullable: bool = False
    undecidable: bool = False  # whether it is null where a search did not prove its value
    since_format: int = 1  # Catalogues of an earlier format are written without it.


COLUMNS = {
    "number": Column(int, ColumnGroup.BOARD),
    "redeals": Column(int, ColumnGroup.BOARD),
    "game": Column(str, ColumnGroup.CONSTANT),
    "wrap": Column(bool, ColumnGroup.CONSTANT),
    "queens_on_kings": Column(bool, ColumnGroup.CONSTANT),
    "stock_size": Column(int, ColumnGroup.CONSTANT, since_format=2),
    "scoring": Column(str, ColumnGroup.CONSTANT, since_format=2),
    "game_key": Column(str, ColumnGroup.CONSTANT, since_format=2),
    "effort": Column(int, ColumnGroup.CONSTANT, since_format=2),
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
    "definition": Column(str, ColumnGroup.CONSTANT, since_format=2),
}


def names_in(*groups: ColumnGroup) -> tuple[str, ...]:
    return tuple(name for name, column in COLUMNS.items() if column.group in groups)


CONSTANTS = names_in(ColumnGroup.CONSTANT)
# A catalogue needs only these constant columns. Those that later formats added are optional.
FORMAT_1_CONSTANTS = tuple(name for name in CONSTANTS if COLUMNS[name].since_format == 1)
VERDICT = names_in(ColumnGroup.VERDICT, ColumnGroup.COUNTS)
OPTIMA = names_in(ColumnGroup.OPTIMA)
DIFFICULTY = names_in(ColumnGroup.DIFFICULTY)
EXTRAS = {"optima": OPTIMA, "difficulty": DIFFICULTY}
# A fact is a column that can be computed from a deal and its game.
FACTS = (*VERDICT, "solution", *OPTIMA, *DIFFICULTY)

# For a board from a level pack, this column holds the level's name. It is written but never read
# back, because a user's file may have a column with this name that means something else.
LEVEL = "level"
# `export` can write these two columns, but catalogues do not store them. In memory they are object
# arrays. A file's dates are read as text and checked only where they are used, because a user's
# file may have a column with this name that means something else.
DATE = "date"
PAR = "par"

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
    optional = {*CONSTANTS, LEVEL} - {*FORMAT_1_CONSTANTS, "definition"}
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
    return {*FORMAT_1_CONSTANTS, "number", "redeals"} <= set(names)
