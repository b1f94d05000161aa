"""The one table of columns. A new column starts here."""

from collections.abc import Collection
from enum import Enum, auto
from typing import Any, NamedTuple

from numpy.typing import NDArray


class ColumnGroup(Enum):
    """Columns that are worked out together."""

    BOARD = auto()  # which board this is
    CONSTANT = auto()  # the same in every row
    VERDICT = auto()
    COUNTS = auto()
    LINE = auto()
    OPTIMA = auto()
    DIFFICULTY = auto()


class Column(NamedTuple):
    kind: type
    group: ColumnGroup
    nullable: bool = False
    undecidable: bool = False  # null where a search did not prove it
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
    "solution": Column(str, ColumnGroup.LINE, nullable=True),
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
# A catalogue is whole without the constant columns that came after these.
FORMAT_1_CONSTANTS = tuple(name for name in CONSTANTS if COLUMNS[name].since_format == 1)
VERDICT = names_in(ColumnGroup.VERDICT, ColumnGroup.COUNTS)
OPTIMA = names_in(ColumnGroup.OPTIMA)
DIFFICULTY = names_in(ColumnGroup.DIFFICULTY)
EXTRAS = {"optima": OPTIMA, "difficulty": DIFFICULTY}
FACTS = (*VERDICT, "solution", *OPTIMA, *DIFFICULTY)  # all that follows from a deal and its game

# The name of a pack's level is written beside its number. It is never read back: in other files,
# a column of that name is the user's own.
LEVEL = "level"

# In memory, `deal` is a row of cards, other text is an object array with None for null, and
# integers and booleans are int64 with NULL. Numbers past int64 make `number` an object array.
Columns = dict[str, NDArray[Any]]
NULL = -1
MAX_STORED_NUMBER = 2**63 - 1
_MAX_JSON_NUMBER = 2**53


def required_columns(names: Collection[str]) -> set[str]:
    """Those of `names` that all the parts of a catalogue must have, whichever release wrote."""
    return set(names) - {*CONSTANTS, LEVEL}.difference(FORMAT_1_CONSTANTS, ["definition"])


def json_number(number: int | None) -> int | str | None:
    """A board number as JavaScript can hold it."""
    return str(number) if number is not None and number > _MAX_JSON_NUMBER else number


def board_json(number: int | None, level: str | None) -> dict[str, Any]:
    """The keys that tell which board an answer is for."""
    return {"number": json_number(number)} | ({} if level is None else {LEVEL: level})


def json_word(value: object) -> str:
    """A value as messages and text formats spell it."""
    if value is None:
        return "null"
    return str(value).lower() if isinstance(value, bool) else str(value)


def are_catalogue_rows(names: Collection[str]) -> bool:
    """Whether rows say which game their facts are for, so that those can be used as stored."""
    return {*FORMAT_1_CONSTANTS, "number", "redeals"} <= set(names)
