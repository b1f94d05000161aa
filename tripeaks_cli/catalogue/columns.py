"""The catalogue's columns, and the batches that carry them through the program."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tripeaks_cli.game.cards import CARD_BY_NAME, DECK_SIZE, MOVE_NAMES
from tripeaks_cli.game.rules import RULE_NAMES, Rules

COLUMN_TYPES: dict[str, type] = {
    "number": int,
    "redeals": int,
    "game": str,
    "wrap": bool,
    "queens_on_kings": bool,
    "numbering": str,
    "raw": bool,
    "deal": str,
    "solvable": bool,
    "min_draws": int,
    "min_left": int,
    "solution": str,
    "best_score": int,
    "best_winning_score": int,
    "best_chain": int,
    "win_rate": float,
    "mean_left": float,
    "difficulty": str,
    "grader": int,
}
CONSTANTS = (*RULE_NAMES, "numbering", "raw")
# Never add to these: a catalogue is whole without any constant column that came after them.
FORMAT_1_CONSTANTS = ("game", "wrap", "queens_on_kings", "numbering", "raw")
VERDICT = ("solvable", "min_draws", "min_left")
BASE = ("number", "redeals", *CONSTANTS, "deal", *VERDICT, "solution")
OPTIMA = ("best_score", "best_winning_score", "best_chain")
DIFFICULTY = ("win_rate", "mean_left", "difficulty", "grader")
EXTRAS = {"optima": OPTIMA, "difficulty": DIFFICULTY}
FACTS = (*VERDICT, "solution", *OPTIMA, *DIFFICULTY)  # all that follows from a deal and its rules
NULLABLE = ("min_draws", "solution", "best_winning_score", "difficulty")

NUMBERINGS = ("native", "pysolfc", "imported")
MAX_STORED_NUMBER = 2**63 - 1
_MAX_JSON_NUMBER = 2**53

# In memory, `deal` is a row of 52 cards, other text is an object array with None for null, and
# integers and booleans are int64 with NULL. Numbers past int64 make `number` an object array.
Columns = dict[str, NDArray[Any]]
NULL = -1


@dataclass(frozen=True)
class Origin:
    """The columns that are the same in every row."""

    rules: Rules
    numbering: str
    raw: bool

    def as_dict(self) -> dict[str, Any]:
        return {**self.rules.as_dict(), "numbering": self.numbering, "raw": self.raw}

    @property
    def redeals_unsolvable(self) -> bool:
        return self.numbering == "native" and not self.raw


class Fault(NamedTuple):
    number: int | None
    problem: str

    def as_dict(self) -> dict[str, Any]:
        return {"number": json_number(self.number), "problem": self.problem}


@dataclass
class Batch:
    """Some boards: always their `number`, and whatever else is already known of them."""

    origin: Origin
    columns: Columns
    unreadable: list[Fault] = field(default_factory=list)  # stored rows left out of `columns`

    def __len__(self) -> int:
        return len(self.columns["number"])

    def rows(self, which: slice | NDArray[Any]) -> "Batch":
        return Batch(self.origin, {name: column[which] for name, column in self.columns.items()})

    def without(self, names: Collection[str]) -> "Batch":
        return Batch(self.origin, {n: c for n, c in self.columns.items() if n not in names})

    def values(self, name: str) -> list[Any]:
        """A column as plain Python values, with None for null."""
        if name in CONSTANTS:
            return [self.origin.as_dict()[name]] * len(self)
        column, kind = self.columns[name], COLUMN_TYPES[name]
        if name == "deal":
            return spell_rows(column)
        if kind is int and name in NULLABLE:
            return [None if value == NULL else value for value in column.tolist()]
        return list((column.astype(bool) if kind is bool else column).tolist())

    @classmethod
    def joined(cls, batches: list["Batch"]) -> "Batch":
        names = batches[0].columns
        columns = {name: np.concatenate([b.columns[name] for b in batches]) for name in names}
        return cls(batches[0].origin, columns)


def required_columns(names: Collection[str]) -> set[str]:
    """Those of `names` that all the parts of a catalogue must have, whichever release wrote."""
    return {name for name in names if name in FORMAT_1_CONSTANTS or name not in CONSTANTS}


def column_of(name: str, values: list[Any]) -> NDArray[Any]:
    """The reverse of `Batch.values`, for any column but `deal`."""
    kind = COLUMN_TYPES[name]
    if kind is str or (name == "number" and max(values, default=0) > MAX_STORED_NUMBER):
        return np.array(values, object)
    if kind is float:
        return np.array(values, float)
    return np.array([NULL if value is None else value for value in values], np.int64)


def json_number(number: int | None) -> int | str | None:
    """A board number as JavaScript can hold it."""
    return str(number) if number is not None and number > _MAX_JSON_NUMBER else number


def json_word(value: object) -> str:
    """A value as messages and text formats spell it."""
    return (
        "null" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
    )


_WORDS = np.array([f" {name}" for name in MOVE_NAMES] + ["", "\n"], "S4").view(np.uint32)


def spell_rows(moves: NDArray[np.uint8]) -> list[str]:
    """Rows of cards or moves as lines of text, without their NO_MOVE padding."""
    line_ends = np.full((len(moves), 1), len(_WORDS) - 1, np.uint8)
    text = _WORDS.take(np.hstack([moves, line_ends])).tobytes().translate(None, b"\0").decode()
    return [line[1:] for line in text.split("\n")[:-1]]


_LINE_LENGTH = 3 * DECK_SIZE
_CARD_BY_BYTES = np.full((256, 256), DECK_SIZE, np.uint8)
for _name, _card in CARD_BY_NAME.items():
    _CARD_BY_BYTES[ord(_name[0]), ord(_name[1])] = _card


def parse_rows(lines: list[str | None]) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
    """The decks of exact deal lines, and which lines are that."""
    padded = [
        f"{line} " if line and len(line) == _LINE_LENGTH - 1 else "?" * _LINE_LENGTH
        for line in lines
    ]
    text = np.frombuffer("".join(padded).encode("ascii", "replace"), np.uint8)
    text = text.reshape(-1, DECK_SIZE, 3)
    decks = _CARD_BY_BYTES[text[..., 0], text[..., 1]]
    present = np.bitwise_or.reduce(np.int64(1) << decks, axis=1)
    return decks, (present == 2**DECK_SIZE - 1) & (text[..., 2] == ord(" ")).all(axis=1)
