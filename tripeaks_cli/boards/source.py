"""BOARDS as a stream of batches: what every kind of source has in common."""

import hashlib
import logging
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from numpy.typing import NDArray

from tripeaks_cli.boards.numbers import NumberSet
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.choice import contradiction, flag, usual_variant
from tripeaks_cli.game.gamefile import BUILT_IN
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.options import DEFAULT_EFFORT, MAX_EFFORT, BoardOptions, Numbering
from tripeaks_cli.store.batch import Batch, Fault, Origin, impossible_facts
from tripeaks_cli.store.columns import COLUMNS, FACTS, FORMAT_1_CONSTANTS, json_word
from tripeaks_cli.store.metadata import Metadata
from tripeaks_cli.wording import printable

_log = logging.getLogger(__name__)


# --- The game, rules and numbering of stored boards: what they say, and what the flags add.


class Claim(NamedTuple):
    """How stored boards say they were dealt, even if too few columns are left to rely on it."""

    numbering: Numbering
    raw: bool | None  # None if they do not say


def are_catalogue_rows(columns: Collection[str]) -> bool:
    """Whether rows say which game their facts are for, so that those can be used as stored."""
    return {*FORMAT_1_CONSTANTS, "number", "redeals"} <= set(columns)


def stored_origin(
    options: BoardOptions, stated: Mapping[str, Any], name: str, columns: Collection[str]
) -> Origin:
    """What stored boards say of themselves, filled in from the flags and checked by them."""
    claimed = stated.get("numbering", options.numbering or Numbering.IMPORTED)
    if claimed not in list(Numbering):
        raise TripeaksError(f"{name}: unknown numbering {printable(repr(claimed), 40)}")
    if options.numbering not in (None, claimed):
        raise contradiction(flag("numbering", options.numbering), name, "numbering", claimed)
    if options.numbering not in (None, Numbering.IMPORTED) and "number" not in columns:
        raise TripeaksError(
            f"--numbering {options.numbering} contradicts {name}, whose deals have no numbers"
        )
    # Without both columns, nothing ties these deals to their shuffles any more.
    numbering = claimed if {"number", "redeals"} <= set(columns) else Numbering.IMPORTED
    # Only native boards are ever dealt again.
    raw = numbering != Numbering.NATIVE or stated.get("raw", bool(options.raw))
    if options.raw and not raw:
        raise contradiction("--raw", name, "raw", raw)
    effort = options.effort or stated.get("effort", DEFAULT_EFFORT)
    if not 1 <= effort <= MAX_EFFORT:
        raise TripeaksError(f"{name}: effort is {effort}, but must be from 1 to {MAX_EFFORT:,}")

    if are_catalogue_rows(columns):
        stated = _with_usual_rules(stated)
    if not (options.choice.names_a_game or stated.keys() & {"game", "definition"}):
        _log.warning("The game is not shown by %s: assuming TriPeaks (see --game).", name)
    return Origin(options.choice.variant(stated, name), Numbering(numbering), raw, effort)


def _with_usual_rules(stated: Mapping[str, Any]) -> Mapping[str, Any]:
    """Format 1 has no column for the stock or the scoring: they are the game's usual ones."""
    if stated.get("game") not in BUILT_IN or stated.keys() & {"definition", "game_key"}:
        return stated
    return usual_variant(stated["game"]).to_json() | dict(stated)


# --- BOARDS as a stream of batches: what every kind of source has in common.


_MOST_GAMES_NAMED = 3


class Source(ABC):
    name: str
    origin: Origin  # that of the first boards; each batch has its own
    total: int | None = None  # unknown for a pipe
    stored: tuple[str, ...] = ()  # the catalogue columns that come with the boards
    metadata = Metadata()
    unfinished = ""  # for a folder still being written, a message that says so
    misfits: tuple[str, ...] = ()  # for a folder, what shows that it is not one catalogue
    mislabelled = ""  # for a file whose rows contradict its metadata, a message that says so
    claim: Claim | None = None
    outdated: tuple[str, ...] = ()  # the columns that were stored with another effort

    def _settle_origin(self, options: BoardOptions, stated: Mapping[str, Any]) -> None:
        """For stored boards, once `name` and `stored` are known."""
        self.origin = stored_origin(options, stated, self.name, self.stored)
        numbering = stated.get("numbering", options.numbering or self.origin.numbering)
        self.claim = Claim(Numbering(numbering), stated.get("raw"))
        effort = self.origin.effort
        if self.origin.may_be_undecided and stated.get("effort", effort) != effort:
            # Another effort may also prove a provisional shuffle unsolvable.
            dealt = ("redeals", "deal") if self.origin.redeals_unsolvable else ()
            self.outdated = (*FACTS, *dealt)

    @abstractmethod
    def chunks(self) -> Iterator[Batch]:
        """Everything as it is stored, damage included, in pieces of any size."""

    @cached_property
    def origins(self) -> list[Origin]:
        """Those of all the batches, each once. A source that may have several sets this."""
        return [self.origin]

    @cached_property
    def parts(self) -> list["Source"]:
        """The files, ranges and so on that these boards were given as."""
        return [self]

    @property
    def variants(self) -> list[Variant]:
        return list(dict.fromkeys(origin.variant for origin in self.origins))

    @property
    def games(self) -> str:
        """The game or games, in words."""
        if len(self.variants) > _MOST_GAMES_NAMED:
            return f"{len(self.variants):,} different games and rules"
        return " and ".join(map(str, self.variants))

    def require_one_origin(self, what: str) -> None:
        """Refuse boards that differ in their game, or in how they were dealt."""
        first = self.origin.constants
        for other in self.origins[1:]:
            if other.variant != self.origin.variant:
                mixed = f"mixed games in {self.name}, such as {self.origin.variant} and "
                raise TripeaksError(f"{what} is for one game, but there are {mixed}{other.variant}")
            name = next(n for n in ("numbering", "raw", "effort") if first[n] != other.constants[n])
            one, another = json_word(first[name]), json_word(other.constants[name])
            raise TripeaksError(
                f"{what} is for boards that were dealt alike, but in {self.name}, "
                f"{name} is {one} for some and {another} for others"
            )

    def column_names(self, more: Collection[str] = (), *, with_definition: bool) -> list[str]:
        """The usual columns of these boards and `more`, in order."""
        usual = [o.column_names(more, with_definition=with_definition) for o in self.origins]
        return [name for name in COLUMNS if any(name in names for names in usual)]

    @property
    def has_numbers(self) -> bool:
        """Whether the boards have numbers of their own, and are not just counted from 1."""
        return "number" in self.stored

    @property
    def states_rules(self) -> bool:
        """For stored boards, whether they bring their game and rules without any flag."""
        return self.claim is None or "wrap" in self.stored

    @property
    def is_catalogue(self) -> bool:
        return are_catalogue_rows(self.stored) and not any(part.outdated for part in self.parts)

    @property
    def is_typed(self) -> bool:
        """Whether the boards are cards alone, whose order a person may have mistaken."""
        return self.origin.numbering is Numbering.IMPORTED and not self.has_numbers

    @property
    def facts(self) -> list[str]:
        """The stored facts that `batches` passes on."""
        return [name for name in FACTS if name in self.stored and self.is_catalogue]

    def batches(
        self, size: int, start: int = 0, stop: int | None = None, *, facts: bool = True
    ) -> Iterator[Batch]:
        """Rows `start` to `stop` in batches of at most `size`. A damaged row is an error.

        Without `facts`, stored facts are left out, and so cannot be at fault.
        """
        for problem in self.misfits:
            raise self._error(Fault(None, problem))
        if self.unfinished:
            raise TripeaksError(self.unfinished)
        position = 0
        for chunk in self.chunks():
            for fault in chunk.unreadable:
                raise self._error(fault)
            chunk = chunk.without(self.outdated)
            if not (facts and self.is_catalogue):
                chunk = chunk.without(FACTS)
            for row, problem in sorted(impossible_facts(chunk).items()):
                raise self._error(Fault(int(chunk.columns["number"][row]), problem))
            if chunk.origin.numbering is not Numbering.NATIVE:
                chunk = chunk.without(["redeals"])
            end = len(chunk) if stop is None else min(len(chunk), stop - position)
            for first in range(max(0, start - position), end, size):
                yield chunk.rows(slice(first, min(first + size, end)))
            position += len(chunk)
            if stop is not None and position >= stop:
                return

    def _error(self, fault: Fault) -> TripeaksError:
        place = "" if fault.number is None else f"{self.name}, board {fault.number}: "
        return TripeaksError(f"{place}{fault.problem}. `tripeaks verify` lists every fault")

    def distinct(self, batches: Iterator[Batch], seen: NumberSet) -> Iterator[Batch]:
        """The same batches, with their numbers added to `seen`. A repeated one is an error."""
        for batch in batches:
            for number in seen.add(batch.columns["number"]):
                raise TripeaksError(f"{self.name}: duplicate number: board {number} appears twice")
            yield batch

    def index_of(self, number: int) -> int:
        """The row of the board with this number."""
        row = 0
        for batch in self.batches(8192):
            if number in (numbers := batch.values("number")):
                return row + numbers.index(number)
            row += len(batch)
        raise TripeaksError(f"board {number} is not in {self.name}")

    def is_selection(self, seen: NumberSet) -> bool:
        """Whether these boards, whose numbers are all in `seen`, were picked from more."""
        if self.metadata.selection or not self.is_catalogue:
            return self.metadata.selection
        if self.metadata.boards is not None:
            return seen.count < self.metadata.boards
        return not seen.gapless

    def describe(self, seen: NumberSet, settings: dict[str, Any]) -> Metadata:
        """The metadata for a catalogue of these boards, whose numbers `distinct` put in `seen`."""
        first, last, boards = self.metadata.first, self.metadata.last, self.total
        if seen.count:
            first, last = (seen.first, seen.last) if seen.gapless else (None, None)
            boards = seen.count
        return Metadata(
            format_version=self.origin.format_version,
            first=first,
            last=last,
            boards=boards,
            selection=self.is_selection(seen),
            settings=self.origin.settings() | settings,
        )

    def rereadable(self) -> "Source":
        """These boards in a form that can be read again, with a known `total`."""
        return self

    def fingerprint(self, seen: NumberSet, relied_on: Collection[str] = ()) -> dict[str, Any]:
        """Settings that are equal only for the same boards, so that a run may be resumed.

        They also cover the stored values of the columns that are `relied_on`.
        """
        numbers, deals = hashlib.sha256(), hashlib.sha256()
        values = {name: hashlib.sha256() for name in relied_on}
        for batch in self.distinct(self.batches(8192, facts=bool(relied_on)), seen):
            numbers.update("".join(f"{n} " for n in batch.values("number")).encode())
            if "deal" in batch.columns:
                deals.update(batch.columns["deal"].tobytes())
            for name in values.keys() & batch.columns.keys():
                values[name].update(_as_bytes(batch.columns[name]))
        digests = {"input": numbers.hexdigest()[:32] + deals.hexdigest()[:32]}
        if values:
            digests["stored"] = "".join(digest.hexdigest()[:16] for digest in values.values())
        return self.origin.settings() | digests


def _as_bytes(column: NDArray[Any]) -> bytes:
    """The same bytes for the same values, however they are cut into batches."""
    if column.dtype == object:
        return "".join([f"{value}\n" for value in column.tolist()]).encode()
    return column.astype("<i8").tobytes()


# --- Several BOARDS, one after another.


_MOST_NAMED = 3


class JoinedSource(Source):
    """Boards keep their own numbers. Those that have none are counted on from part to part."""

    total: int

    def __init__(self, parts: Sequence[Source]) -> None:
        self.parts = [part.rereadable() for part in parts]
        self.origins = list(dict.fromkeys(origin for part in parts for origin in part.origins))
        self.origin = self.origins[0]
        self.total = sum(part.total or 0 for part in self.parts)
        self.stored = tuple(n for n in parts[0].stored if all(n in part.stored for part in parts))
        self.metadata = Metadata(selection=any(part.metadata.selection for part in parts))
        names = [part.name for part in parts[:_MOST_NAMED]]
        names += [f"{len(parts) - _MOST_NAMED:,} more"] * (len(parts) > _MOST_NAMED)
        self.name = f"{', '.join(names[:-1])} and {names[-1]}"

    @property
    def has_numbers(self) -> bool:
        return any(part.has_numbers for part in self.parts)

    def index_of(self, number: int) -> int:
        for part, rows_before, offset in self._placed():
            with suppress(TripeaksError):
                return rows_before + part.index_of(number - offset)
        raise TripeaksError(f"board {number} cannot be found in {self.name}")

    def chunks(self) -> Iterator[Batch]:
        return self.batches(8192)

    def batches(
        self, size: int, start: int = 0, stop: int | None = None, *, facts: bool = True
    ) -> Iterator[Batch]:
        for part, rows_before, offset in self._placed():
            rows = part.total or 0
            first = max(0, start - rows_before)
            end = rows if stop is None else min(rows, stop - rows_before)
            if first < end or not rows:
                # Read to its end if it can be, where a damaged last page shows.
                for batch in part.batches(size, first, end if end < rows else None, facts=facts):
                    numbers = batch.columns["number"] + offset
                    yield Batch(batch.origin, batch.columns | {"number": numbers})

    def _placed(self) -> Iterator[tuple[Source, int, int]]:
        """Each part, the rows before it, and what is added to its numbers."""
        rows_before = counted = 0
        for part in self.parts:
            yield part, rows_before, 0 if part.has_numbers else counted
            rows_before += part.total or 0
            counted += 0 if part.has_numbers else part.total or 0
