"""The base class for boards that are read from a file. It finds their game and checks each row."""

import logging
from abc import abstractmethod
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from tripeaks_cli.boards.assumed_rules import AssumedRules
from tripeaks_cli.boards.source import USUAL_BATCH, Source, Stored
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.game.choice import contradiction, flag, usual_variant
from tripeaks_cli.game.gamefile import BUILT_IN
from tripeaks_cli.options import DEFAULT_EFFORT, MAX_EFFORT, Numbering
from tripeaks_cli.store.batch import Batch, Fault, Origin, Origins, impossible_facts
from tripeaks_cli.store.columns import FACTS, are_catalogue_rows
from tripeaks_cli.wording import quoted

_log = logging.getLogger(__name__)


class StoredSource(Source):
    _keeps_every_column = False

    def with_own_columns(self) -> Source:
        self._keeps_every_column = True
        return self

    @abstractmethod
    def as_stored(self) -> Iterator[Batch]: ...

    def _settle(
        self, options: BoardOptions, stated: Mapping[str, Any], columns: Collection[str]
    ) -> None:
        """Set `origins` and `stored`.

        `columns` names the file's columns. `stated` holds the settings that the file gives for all
        its rows, such as the game.
        """
        origin = stored_origin(options, stated, self.name, columns)
        outdated: tuple[str, ...] = ()
        if origin.may_be_undecided and stated.get("effort", origin.effort) != origin.effort:
            outdated = FACTS
            if origin.redeals_unsolvable:
                # A shuffle that is undecided with one effort may be proved unsolvable with another.
                # It is then replaced, so the stored deal cannot be relied on either.
                outdated += ("redeals", "deal")
        numbering = Numbering(stated.get("numbering", options.numbering or origin.numbering))
        self.origins = Origins([origin])
        self._assumed = AssumedRules(origin, options, stated, self.name)
        self.stored = Stored(
            columns=tuple(columns),
            outdated=outdated,
            claimed_numbering=numbering,
            claimed_raw=stated.get("raw"),
        )

    def batches(
        self, size: int = USUAL_BATCH, start: int = 0, stop: int | None = None, facts: bool = True
    ) -> Iterator[Batch]:
        if self.stored.misfits:
            raise self._error(Fault(None, self.stored.misfits[0]))
        if self.stored.unfinished:
            raise TripeaksError(self.stored.unfinished)
        rows_before = 0
        for chunk in self.as_stored():
            end = None if stop is None else stop - rows_before
            wanted = slice(max(0, start - rows_before), end)
            yield from self._checked(chunk, facts).rows(wanted).pieces(size)
            rows_before += len(chunk)
            if stop is not None and rows_before >= stop:
                return

    def _checked(self, chunk: Batch, facts: bool) -> Batch:
        """Return the chunk without its unreliable columns. Raise an error at any bad row."""
        if chunk.unreadable:
            raise self._error(chunk.unreadable[0])
        chunk = chunk.without(self.stored.outdated)
        if not (facts and self.stored.is_catalogue):
            chunk = chunk.without(FACTS)
        if problems := impossible_facts(chunk):
            row = min(problems)
            raise self._error(chunk.fault(row, problems[row]))
        # An imported deal's `redeals` means nothing here, but its owner may deal the board from it.
        if chunk.origin.numbering is Numbering.NATIVE or self._keeps_every_column:
            return chunk
        return chunk.without(["redeals"])

    def _error(self, fault: Fault) -> TripeaksError:
        place = "" if fault.number is None else f"{self.name}, {fault.board}: "
        return TripeaksError(f"{place}{fault.problem}. `tripeaks verify` lists every fault")

    def row_of(self, number: int) -> int | None:
        rows_before = 0
        for batch in self.batches():
            if number in (numbers := batch.values("number")):
                return rows_before + numbers.index(number)
            rows_before += len(batch)
        return None


def stored_origin(
    options: BoardOptions, stated: Mapping[str, Any], name: str, columns: Collection[str]
) -> Origin:
    """Return the `Origin` of a file's boards. `stated` holds the settings that the file gives.

    The flags in `options` supply whatever the file leaves out. A flag that contradicts the file is
    an error, except that the effort may differ.
    """
    claimed = stated.get("numbering", options.numbering or Numbering.IMPORTED)
    if claimed not in list(Numbering):
        raise TripeaksError(f"{name}: unknown numbering {quoted(claimed)}")
    if options.numbering not in (None, claimed):
        raise contradiction(flag("numbering", options.numbering), name, "numbering", claimed)
    if options.numbering not in (None, Numbering.IMPORTED) and "number" not in columns:
        raise TripeaksError(
            f"--numbering {options.numbering} contradicts {name}, whose deals have no numbers"
        )
    # Both `number` and `redeals` are needed to tell which shuffle a deal is. If either column is
    # missing, the deals count as imported.
    numbering = claimed if {"number", "redeals"} <= set(columns) else Numbering.IMPORTED
    # Only our own (native) numbering replaces unsolvable shuffles, so all other boards are raw.
    raw = numbering != Numbering.NATIVE or stated.get("raw", bool(options.raw))
    if options.raw and not raw:
        raise contradiction("--raw", name, "raw", raw)
    effort = options.effort or stated.get("effort", DEFAULT_EFFORT)
    if not 1 <= effort <= MAX_EFFORT:
        raise TripeaksError(f"{name}: effort is {effort}, but must be from 1 to {MAX_EFFORT:,}")

    if are_catalogue_rows(columns):
        stated = _with_usual_rules(stated)
    if not (options.choice.names_a_game or stated.keys() & {"game", "definition"}):
        _log.warning(
            "Nothing in %s says which game it is, so TriPeaks is assumed. For another game, give "
            "--game.",
            name,
        )
    return Origin(options.choice.variant(stated, name), Numbering(numbering), raw, effort)


def _with_usual_rules(stated: Mapping[str, Any]) -> Mapping[str, Any]:
    """Add a built-in game's usual stock size and scoring to `stated`, if it lacks them.

    A catalogue of a standard variant has no columns for these two settings.
    """
    if stated.get("game") not in BUILT_IN or stated.keys() & {"definition", "game_key"}:
        return stated
    return usual_variant(stated["game"]).to_json() | dict(stated)
