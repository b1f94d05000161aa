"""Boards on their way through the program: a `Batch` of rows, and the `Origin` that they share."""

import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.choice import is_released
from tripeaks_cli.game.gamefile import definition_of
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.options import DEFAULT_EFFORT, Numbering
from tripeaks_cli.solver.engine import is_swept, solver_for
from tripeaks_cli.solver.interface import Solver
from tripeaks_cli.store.columns import (
    COLUMNS,
    CONSTANTS,
    LEVEL,
    MAX_STORED_NUMBER,
    NULL,
    ColumnGroup,
    Columns,
    board_json,
    names_in,
)
from tripeaks_cli.store.level import Level
from tripeaks_cli.store.spelling import spell_deals
from tripeaks_cli.wording import as_word

Item = TypeVar("Item")
_MOST_GAMES_NAMED = 3
_USUAL = names_in(ColumnGroup.BOARD, ColumnGroup.VERDICT, ColumnGroup.COUNTS, ColumnGroup.LINE)


@dataclass(frozen=True)
class Origin:
    variant: Variant
    numbering: Numbering
    raw: bool
    effort: int = DEFAULT_EFFORT  # only a searched game heeds it

    @property
    def may_be_undecided(self) -> bool:
        return not is_swept(self.variant)

    def may_be_null(self, name: str) -> bool:
        return COLUMNS[name].nullable or (COLUMNS[name].undecidable and self.may_be_undecided)

    @property
    def solver(self) -> Solver:
        return solver_for(self.variant, self.effort)

    @property
    def redeals_unsolvable(self) -> bool:
        return self.numbering is Numbering.NATIVE and not self.raw

    @property
    def kind_of_board(self) -> str:
        if self.numbering is Numbering.NATIVE:
            return "raw board" if self.raw else "solvable board"
        return "raw PySolFC deal" if self.numbering is Numbering.PYSOLFC else "imported deal"

    @property
    def format_version(self) -> int:
        """The oldest catalogue format that can hold these boards."""
        if self.variant.specials:
            return 3
        return 1 if self.variant.built_in and is_released(self.variant) else 2

    @cached_property
    def constants(self) -> dict[str, Any]:
        """The value of every constant column."""
        return {
            **self.variant.to_json(),
            "game_key": self.variant.key,
            "effort": self.effort,
            "numbering": self.numbering.value,
            "raw": self.raw,
            "definition": json.dumps(definition_of(self.variant), separators=(",", ":")),
        }

    def usual_constants(self, *, with_definition: bool) -> list[str]:
        """The constant columns that are written unless others are asked for."""
        needless = {
            "game_key": self.variant.built_in,
            "effort": not self.may_be_undecided,
            "definition": not with_definition,
        }
        return [
            name for name in self.constants if self._format_has(name) and not needless.get(name)
        ]

    def column_names(self, more: Collection[str] = (), *, with_definition: bool) -> list[str]:
        """The usual columns of a row and `more`, in order."""
        usual = {*self.usual_constants(with_definition=with_definition), *_USUAL, *more}
        return [name for name in COLUMNS if name in usual and self._format_has(name)]

    def _format_has(self, column: str) -> bool:
        return COLUMNS[column].since_format <= self.format_version

    def settings(self) -> dict[str, Any]:
        """What metadata and checkpoints record. From format 2 on, `game_key` tells games apart."""
        names = self.usual_constants(with_definition=False)
        names += ["game_key"] if self.format_version > 1 else []
        return {name: self.constants[name] for name in names}

    def game_json(self) -> dict[str, Any]:
        """The keys that tell what an answer is for."""
        return self.variant.to_json() | ({"effort": self.effort} if self.may_be_undecided else {})


class Origins(tuple[Origin, ...]):
    """Those of all the batches of a source, each once."""

    @property
    def variants(self) -> list[Variant]:
        return list(dict.fromkeys(origin.variant for origin in self))

    @property
    def games(self) -> str:
        """In words."""
        if len(self.variants) > _MOST_GAMES_NAMED:
            return f"{len(self.variants):,} different games and rules"
        return " and ".join(map(str, self.variants))

    def column_names(self, more: Collection[str] = (), *, with_definition: bool) -> list[str]:
        """The usual columns of any of these boards and `more`, in order."""
        usual = [origin.column_names(more, with_definition=with_definition) for origin in self]
        return [name for name in COLUMNS if any(name in names for names in usual)]

    def require_one(self, what: str, source: str) -> None:
        """Refuse boards that differ in their game, or in how they were dealt."""
        first, *others = self
        for other in others:
            if other.variant != first.variant:
                raise TripeaksError(
                    f"{what} is for one game, but there are mixed games in {source}, "
                    f"such as {first.variant} and {other.variant}"
                )
            for name in ("numbering", "raw", "effort"):
                one, another = (as_word(origin.constants[name]) for origin in (first, other))
                if one != another:
                    raise TripeaksError(
                        f"{what} is for boards that were dealt alike, but in {source}, "
                        f"{name} is {one} for some and {another} for others"
                    )


class Fault(NamedTuple):
    number: int | None
    problem: str
    level: str | None = None

    def to_json(self) -> dict[str, Any]:
        return board_json(self.number, self.level) | {"problem": self.problem}


@dataclass
class Batch:
    """Always the boards' `number`, and whatever else is already known of them."""

    origin: Origin
    columns: Columns
    unreadable: list[Fault] = field(default_factory=list)  # stored rows left out of `columns`
    # Each of these is empty, or has an item for each row.
    positions: list[Observation] = field(default_factory=list)  # in place of a `deal` column
    levels: list[Level] = field(default_factory=list)
    made_up_suits: bool = False  # the boards were typed as ranks alone

    def __len__(self) -> int:
        return len(self.columns["number"])

    def rows(self, which: slice | NDArray[Any]) -> "Batch":
        def picked(items: list[Item]) -> list[Item]:
            return items and [items[row] for row in np.arange(len(items))[which]]

        return replace(
            self,
            columns={name: column[which] for name, column in self.columns.items()},
            unreadable=[],
            positions=picked(self.positions),
            levels=picked(self.levels),
        )

    def pieces(self, size: int) -> Iterator["Batch"]:
        return (self.rows(slice(first, first + size)) for first in range(0, len(self), size))

    def with_columns(self, columns: Columns) -> "Batch":
        return replace(self, columns=self.columns | columns)

    def without(self, names: Collection[str]) -> "Batch":
        return replace(self, columns={n: c for n, c in self.columns.items() if n not in names})

    def values(self, name: str) -> list[Any]:
        """A column as plain Python values, with None for null."""
        if name in CONSTANTS:
            return [self.origin.constants[name]] * len(self)
        if name == LEVEL:
            return [level.name for level in self.levels] or [None] * len(self)
        column, kind = self.columns[name], COLUMNS[name].kind
        if name == "deal":
            return spell_deals(column)
        values: list[Any] = (column.astype(bool) if kind is bool else column).tolist()
        if kind in (int, bool):
            for row in np.flatnonzero(column == NULL).tolist():
                values[row] = None
        return values

    def observations(self) -> list[Observation]:
        """Each row as all that is known of it, whether it is a whole deal or a position."""
        variant = self.origin.variant
        return self.positions or [
            Observation(variant, variant.deal(line.tobytes())) for line in self.columns["deal"]
        ]

    @classmethod
    def joined(cls, batches: list["Batch"]) -> "Batch":
        """Of batches that are of one kind."""
        names = batches[0].columns
        return replace(
            batches[0],
            columns={name: np.concatenate([b.columns[name] for b in batches]) for name in names},
            positions=[position for batch in batches for position in batch.positions],
            levels=[level for batch in batches for level in batch.levels],
        )

    @classmethod
    def packed(cls, batches: Iterable["Batch"]) -> Iterator["Batch"]:
        """The same rows in order, with neighbours joined where they are of one kind."""

        def kind(batch: Batch) -> tuple[object, ...]:
            return (
                batch.origin.constants,
                batch.columns.keys(),
                batch.made_up_suits,
                not batch.levels,
            )

        return (cls.joined(list(alike)) for _, alike in groupby(batches, kind))


def column_of(name: str, values: list[Any]) -> NDArray[Any]:
    """The reverse of `Batch.values`, for any column but `deal`."""
    kind = COLUMNS[name].kind
    if kind is str or (name == "number" and max(values, default=0) > MAX_STORED_NUMBER):
        return np.array(values, object)
    if kind is float:
        return np.array(values, float)
    return np.array([NULL if value is None else value for value in values], np.int64)


# --- Stored facts that cannot be true of any board. Quick enough for all that is read


_PLAIN = bytes(range(ord(" "), ord("~") + 1))
_MARKED_SOLVABLE = "but the board is marked as solvable"
_NOT_MARKED_SOLVABLE = "but the board is not marked as solvable"

# A column, its impossible rows, and why they are.
_Finding = tuple[str, NDArray[np.bool_], str]


def impossible_facts(batch: Batch) -> dict[int, str]:
    """The first problem of each row that has one."""
    problems: dict[int, str] = {}
    columns, origin = batch.columns, batch.origin
    verdicts = _verdicts(columns, all_proved=not origin.may_be_undecided)
    for name, wrong, why in (*_bounds(columns, origin.variant), *verdicts, *_texts(columns)):
        if wrong.any():
            values = batch.values(name)
            for row in np.flatnonzero(wrong).tolist():
                shown = as_word(values[row])
                problems.setdefault(row, f"{name} is {shown}, {why}")
    return problems


def _bounds(columns: Columns, variant: Variant) -> Iterator[_Finding]:
    layout = variant.layout
    most = {
        "min_draws": variant.most_draws,
        "min_left": layout.size,
        "best_chain": layout.size,
        "win_rate": 1,
        "mean_left": layout.size,
    }
    for name, limit in most.items():
        if (column := columns.get(name)) is not None:
            lowest = 0 if column.dtype.kind == "f" else NULL
            within = (column >= lowest) & (column <= limit)
            yield name, ~within, f"but must be from 0 to {limit}"
    if "grader" in columns:
        yield "grader", columns["grader"] < 1, "but versions start at 1"


def _verdicts(columns: Columns, *, all_proved: bool) -> Iterator[_Finding]:
    for name in ("solvable", "min_left") if all_proved else ():
        if name in columns:
            yield name, columns[name] == NULL, "but nothing is left undecided in this game"
    if "solvable" not in columns:
        return
    solvable = columns["solvable"] == 1
    if (draws := columns.get("min_draws")) is not None:
        yield "min_draws", solvable & (draws == NULL) & all_proved, _MARKED_SOLVABLE
        yield "min_draws", ~solvable & (draws != NULL), _NOT_MARKED_SOLVABLE
    if (left := columns.get("min_left")) is not None:
        yield "min_left", solvable & (left != 0), _MARKED_SOLVABLE
        yield "min_left", ~solvable & (left == 0), _NOT_MARKED_SOLVABLE


def _texts(columns: Columns) -> Iterator[_Finding]:
    for name in ("solution", "difficulty"):
        texts = columns[name].tolist() if name in columns else []
        # One pass over all the text clears nearly every batch.
        if "".join(filter(None, texts)).encode(errors="surrogatepass").translate(None, _PLAIN):
            wrong = np.array([not (text or "").isprintable() for text in texts])
            yield name, wrong, "which is not printable text"
