"""The form in which boards pass through the program: a `Batch` of rows with a shared `Origin`."""

import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.choice import standard_variants
from tripeaks_cli.game.gamefile import definition_of
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.options import DEFAULT_EFFORT, PROGRAM_NAMES, Numbering
from tripeaks_cli.solver.engine import is_swept, solver_for
from tripeaks_cli.solver.interface import Solver
from tripeaks_cli.store.columns import (
    BASIC_CONSTANTS,
    COLUMNS,
    CONSTANTS,
    DATE,
    LEVEL,
    MAX_STORED_NUMBER,
    NULL,
    PAR,
    PLACE,
    ColumnGroup,
    Columns,
    board_json,
    names_in,
)
from tripeaks_cli.store.level import Level
from tripeaks_cli.store.spelling import spell_deals
from tripeaks_cli.wording import as_word, board_name

Item = TypeVar("Item")
_MOST_GAMES_NAMED = 3
_USUAL_COLUMNS = names_in(
    ColumnGroup.BOARD, ColumnGroup.VERDICT, ColumnGroup.COUNTS, ColumnGroup.SOLUTION
)


@dataclass(frozen=True)
class Origin:
    """The variant of some boards, and the settings with which they were dealt and solved."""

    variant: Variant
    numbering: Numbering
    raw: bool
    effort: int = DEFAULT_EFFORT  # This affects only a searched game.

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
        """Return whether an unsolvable shuffle is replaced by its number's next shuffle."""
        return self.numbering is Numbering.NATIVE and not self.raw

    @property
    def imported(self) -> "Origin":
        """Return the origin of the same deals once their numbers no longer say how to deal them."""
        return replace(self, numbering=Numbering.IMPORTED, raw=True)

    @property
    def kind_of_board(self) -> str:
        if self.numbering is Numbering.NATIVE:
            return "raw board" if self.raw else "solvable board"
        if self.numbering in PROGRAM_NAMES:
            return f"raw {PROGRAM_NAMES[self.numbering]} deal"
        return "imported deal"

    def name_boards(self, first: int, last: int, count: int) -> str:
        """Name `count` boards by their lowest and highest numbers, as in "boards 1-5000"."""
        noun = "board" if self.numbering is Numbering.NATIVE else "deal"
        if self.numbering in PROGRAM_NAMES:
            noun = f"{PROGRAM_NAMES[self.numbering]} deal"
        numbers = f"{noun} {first}" if first == last else f"{noun}s {first}-{last}"
        return numbers if count == last - first + 1 else f"{count:,} of {numbers}"

    @property
    def _is_standard(self) -> bool:
        return self.variant.built_in and self.variant in standard_variants()

    @cached_property
    def constants(self) -> dict[str, Any]:
        """Return the value of every constant column."""
        return {
            **self.variant.to_json(),
            "game_key": self.variant.key,
            "effort": self.effort,
            "numbering": self.numbering.value,
            "raw": self.raw,
            "definition": json.dumps(definition_of(self.variant), separators=(",", ":")),
        }

    def usual_constants(self, *, with_definition: bool) -> list[str]:
        """Return the names of the constant columns that are written by default."""
        if self._is_standard:
            # The largest catalogues are of these games, and pandas would copy a definition for
            # each row.
            return list(BASIC_CONSTANTS)
        needless = {
            "game_key": self.variant.built_in,
            "effort": not self.may_be_undecided,
            "definition": not with_definition,
        }
        return [name for name in self.constants if not needless.get(name)]

    def column_names(self, more: Collection[str] = (), *, with_definition: bool) -> list[str]:
        """Return the names of the default columns and of those in `more`, in catalogue order."""
        usual = {*self.usual_constants(with_definition=with_definition), *_USUAL_COLUMNS, *more}
        return [name for name in COLUMNS if name in usual]

    def settings(self) -> dict[str, Any]:
        """Return the settings that metadata and checkpoints record."""
        names = self.usual_constants(with_definition=False)
        if not self._is_standard:
            names.append("game_key")
        return {name: self.constants[name] for name in names}

    def game_json(self) -> dict[str, Any]:
        """Return the JSON keys that give an answer's variant and, in a searched game, effort."""
        keys = self.variant.to_json()
        if self.may_be_undecided:
            keys["effort"] = self.effort
        return keys


class Origins(tuple[Origin, ...]):
    """The distinct origins of all the batches of a source."""

    @property
    def variants(self) -> list[Variant]:
        return list(dict.fromkeys(origin.variant for origin in self))

    @property
    def games(self) -> str:
        """Name the variants for a message, or only count them if there are too many to name."""
        if len(self.variants) > _MOST_GAMES_NAMED:
            return f"{len(self.variants):,} different games and rules"
        return " and ".join(map(str, self.variants))

    def column_names(self, more: Collection[str] = (), *, with_definition: bool) -> list[str]:
        """Return the union of `Origin.column_names` over these origins, in catalogue order."""
        usual = [origin.column_names(more, with_definition=with_definition) for origin in self]
        return [name for name in COLUMNS if any(name in names for names in usual)]

    def merged(self, what: str, source: str) -> Origin:
        """Return one origin for all the boards, which is imported if they were dealt differently.

        The arguments are those of `require_one`.
        """
        dealt_alike = len({(origin.numbering, origin.raw) for origin in self}) == 1
        origins = self if dealt_alike else Origins(origin.imported for origin in self)
        origins.require_one(what, source)
        return origins[0]

    def require_one(self, what: str, source: str) -> None:
        """Raise an error if the boards differ in their variant or in how they were dealt.

        In the message, `what` names the feature that needs the boards to be alike, and `source`
        names the boards.
        """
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
    """A problem that was found in stored boards, with the board's number if there is one."""

    number: int | None
    problem: str
    level: str | None = None
    place: str | None = None  # names the row, if its table has no numbers

    @property
    def board(self) -> str:
        return self.place or board_name(self.number, self.level)

    def to_json(self) -> dict[str, Any]:
        place = {PLACE: self.place} if self.place else {}
        return board_json(self.number, self.level) | place | {"problem": self.problem}


@dataclass
class Batch:
    """A group of boards, as columns.

    The column `number` is always present. Any other column is present only once its values are
    known.
    """

    origin: Origin
    columns: Columns
    unreadable: list[Fault] = field(default_factory=list)  # stored rows left out of `columns`
    # `positions` and `levels` are each either empty or have one item for each row.
    # A batch that has `positions` has no `deal` column.
    positions: list[Observation] = field(default_factory=list)
    levels: list[Level] = field(default_factory=list)
    made_up_suits: bool = False  # whether the boards were typed as ranks alone
    own: Columns = field(default_factory=dict)  # the user's own columns, as object arrays

    def __len__(self) -> int:
        return len(self.columns["number"])

    def rows(self, which: slice | NDArray[Any]) -> "Batch":
        """Return a batch of the rows that a slice, a mask or an array of indices selects."""

        def picked(items: list[Item]) -> list[Item]:
            if not items:
                return items
            return [items[row] for row in np.arange(len(items))[which]]

        return replace(
            self,
            columns={name: column[which] for name, column in self.columns.items()},
            own={name: column[which] for name, column in self.own.items()},
            unreadable=[],
            positions=picked(self.positions),
            levels=picked(self.levels),
        )

    def pieces(self, size: int) -> Iterator["Batch"]:
        """Split the batch into batches of at most `size` rows."""
        return (self.rows(slice(first, first + size)) for first in range(0, len(self), size))

    def with_columns(self, columns: Columns) -> "Batch":
        return replace(self, columns=self.columns | columns)

    def without(self, names: Collection[str]) -> "Batch":
        return replace(self, columns={n: c for n, c in self.columns.items() if n not in names})

    def values(self, name: str) -> list[Any]:
        """Return a column as plain Python values, with None for null."""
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

    def cells(self, name: str) -> list[Any]:
        """Return any column of an output as plain values. An own column that it lacks is null."""
        if name in (DATE, PAR) and name in self.columns:
            return list(self.columns[name])
        if name in self.own:
            return list(self.own[name])
        return self.values(name) if name in COLUMNS or name == LEVEL else [None] * len(self)

    def fault(self, row: int, problem: str) -> Fault:
        level = self.levels[row].name if self.levels else None
        place = self.columns[PLACE][row] if PLACE in self.columns else None
        return Fault(int(self.columns["number"][row]), problem, level, place)

    def name_of(self, row: int) -> str:
        """Return how a message names a board."""
        return self.fault(row, "").board

    def observations(self) -> list[Observation]:
        """Return an `Observation` for each row, whether it is a whole deal or a position."""
        variant = self.origin.variant
        if self.positions:
            return self.positions
        return [Observation(variant, variant.deal(row.tobytes())) for row in self.columns["deal"]]

    @classmethod
    def joined(cls, batches: list["Batch"]) -> "Batch":
        """Concatenate batches that have the same origin and the same columns."""
        names, own = batches[0].columns, batches[0].own
        return replace(
            batches[0],
            columns={name: np.concatenate([b.columns[name] for b in batches]) for name in names},
            own={name: np.concatenate([b.own[name] for b in batches]) for name in own},
            positions=[position for batch in batches for position in batch.positions],
            levels=[level for batch in batches for level in batch.levels],
        )

    @classmethod
    def packed(cls, batches: Iterable["Batch"]) -> Iterator["Batch"]:
        """Return the same rows in order, with consecutive batches joined where they are alike."""

        def kind(batch: Batch) -> tuple[object, ...]:
            return (
                batch.origin.constants,
                batch.columns.keys(),
                batch.own.keys(),
                batch.made_up_suits,
                not batch.levels,
            )

        return (cls.joined(list(alike)) for _, alike in groupby(batches, kind))


def column_of(name: str, values: list[Any]) -> NDArray[Any]:
    """Convert Python values to a column. This inverts `Batch.values`, except for `deal`."""
    kind = COLUMNS[name].kind
    if kind is str or (name == "number" and max(values, default=0) > MAX_STORED_NUMBER):
        return np.array(values, object)
    if kind is float:
        return np.array(values, float)
    return np.array([NULL if value is None else value for value in values], np.int64)


# --- Finding stored facts that cannot be true of any board
#
# These checks are fast enough to run on every row that is read.


_PRINTABLE_ASCII = bytes(range(ord(" "), ord("~") + 1))
_MARKED_SOLVABLE = "but the board is marked as solvable"
_NOT_MARKED_SOLVABLE = "but the board is not marked as solvable"

# A column's name, a mask of the rows whose value is impossible, and the reason.
_Finding = tuple[str, NDArray[np.bool_], str]


def impossible_facts(batch: Batch) -> dict[int, str]:
    """Return a message for each row that has an impossible value, keyed by the row's index.

    If a row has several impossible values, the message is about the first one that is found.
    """
    problems: dict[int, str] = {}
    columns, origin = batch.columns, batch.origin
    findings = [
        *_range_findings(columns, origin.variant),
        *_verdict_findings(columns, all_proved=not origin.may_be_undecided),
        *_text_findings(columns),
    ]
    for name, wrong, why in findings:
        if wrong.any():
            values = batch.values(name)
            for row in np.flatnonzero(wrong).tolist():
                shown = as_word(values[row])
                problems.setdefault(row, f"{name} is {shown}, {why}")
    return problems


def _range_findings(columns: Columns, variant: Variant) -> Iterator[_Finding]:
    layout = variant.layout
    upper_bounds = {
        "min_draws": variant.most_draws,
        "min_left": layout.size,
        "best_chain": layout.size,
        "win_rate": 1,
        "fairness": 1,
        "mean_left": layout.size,
    }
    for name, limit in upper_bounds.items():
        if (column := columns.get(name)) is not None:
            lowest = 0 if column.dtype.kind == "f" else NULL
            within = (column >= lowest) & (column <= limit)
            yield name, ~within, f"but must be from 0 to {limit}"
    if "grader" in columns:
        yield "grader", columns["grader"] < 1, "but versions start at 1"


def _verdict_findings(columns: Columns, *, all_proved: bool) -> Iterator[_Finding]:
    for name in ("solvable", "min_left"):
        if all_proved and name in columns:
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


def _text_findings(columns: Columns) -> Iterator[_Finding]:
    for name in ("solution", "difficulty"):
        texts = columns[name].tolist() if name in columns else []
        # Nearly every column holds only printable ASCII, and one pass over its joined text is
        # enough to confirm that. The rows are checked one by one only if it finds other bytes.
        joined = "".join(filter(None, texts)).encode(errors="surrogatepass")
        other_bytes = joined.translate(None, delete=_PRINTABLE_ASCII)
        if other_bytes:
            wrong = np.array([not (text or "").isprintable() for text in texts])
            yield name, wrong, "which is not printable text"
