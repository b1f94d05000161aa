"""Refuse a table whose stored facts contradict a game or a rule that had to be assumed for it."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.game.choice import RULE_SETS, flag, usual_variant, with_flags
from tripeaks_cli.game.gamefile import BUILT_IN
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.solver.engine import fewest_moves, is_swept, solver_for
from tripeaks_cli.solver.interface import UNPROVED, Detail, Starts
from tripeaks_cli.store.batch import Batch, Origin
from tripeaks_cli.store.columns import NULL, PAR, VERDICT
from tripeaks_cli.tables.cells import text_of
from tripeaks_cli.wording import listed

_SWEPT_ROWS = 128  # how many rows of a chunk are checked
_SEARCHED_ROWS = 8
_EFFORT = 100_000
_PAR_COLUMNS = (PAR, f"given_{PAR}")


class AssumedRules:
    """The settings that neither a table nor the flags give."""

    def __init__(
        self, origin: Origin, options: BoardOptions, stated: Mapping[str, Any], name: str
    ) -> None:
        self._variant, self._name = origin.variant, name
        flags = {
            "game": options.game,
            "wrap": options.wrap,
            "queens_on_kings": options.queens_on_kings,
        }
        self._assumed = [key for key, value in flags.items() if value is None and key not in stated]
        if stated.keys() & {"definition", "game_key"}:
            self._assumed = []
        elif "wrap" not in self._assumed and origin.variant.wrap:  # Wrap needs Queens on Kings.
            self._assumed = [key for key in self._assumed if key == "game"]

    def checked(self, chunks: Iterator[Batch]) -> Iterator[Batch]:
        """Yield the chunks. Checking means solving, so only chunks 1, 2, 4, 8 and so on are."""
        for count, chunk in enumerate(chunks, 1):
            if self._assumed and count.bit_count() == 1 and len(chunk) and not chunk.positions:
                self._check(chunk)
            yield chunk

    def _check(self, chunk: Batch) -> None:
        most = _SWEPT_ROWS if is_swept(self._variant) else _SEARCHED_ROWS
        sample = chunk.rows(slice(None, None, -(-len(chunk) // most)))
        columns, misfits = _misfits(self._variant, sample)
        if not misfits:
            return
        best, fewest = self._variant, misfits
        for rival in self._rivals(sample):
            _, count = _misfits(rival, sample)
            if count < fewest and 2 * count < len(sample):
                best, fewest = rival, count
            if not fewest:
                break
        # If the game is known and no other rules fit better, the facts are simply wrong. They are
        # never used, and `verify` reports them.
        if best is self._variant and "game" not in self._assumed:
            return
        advice = "Give --game and the flags of the rules that it was made with"
        if best is not self._variant:
            advice = f"It fits {best}, so give {self._flags(best)}"
        raise TripeaksError(
            f"{self._name} does not state {listed(self._assumed)}, and its {listed(columns)} "
            f"cannot be true of {self._variant} in {misfits} of the {len(sample)} rows that were "
            f"checked. {advice}. To ignore what is stored, give {self._flags(self._variant)}"
        )

    def _rivals(self, sample: Batch) -> Iterator[Variant]:
        """Yield the variants that differ only in what was assumed, and can have these deals."""
        assumed = self._variant
        games = map(usual_variant, BUILT_IN) if "game" in self._assumed else [assumed]
        for game in games:
            if game is not assumed and not (is_swept(game) and _can_deal(game, sample)):
                continue
            for wrap, queens_on_kings in ((game.wrap, game.queens_on_kings), *RULE_SETS):
                switches = {"wrap": wrap, "queens_on_kings": queens_on_kings}
                fixed = switches.keys() - self._assumed
                if all(switches[key] == getattr(assumed, key) for key in fixed):
                    yield with_flags(replace(game, wrap=wrap, queens_on_kings=queens_on_kings))

    def _flags(self, variant: Variant) -> str:
        settings = variant.to_json()
        names = [name for name in self._assumed if name != "queens_on_kings" or not variant.wrap]
        return " ".join(flag(name, settings[name]) for name in names)


def _can_deal(variant: Variant, sample: Batch) -> bool:
    with suppress(TripeaksError):
        for deal in sample.columns["deal"]:
            variant.check_deal_line(deal.tobytes())
        return True
    return False


def _misfits(variant: Variant, sample: Batch) -> tuple[list[str], int]:
    """Return the columns whose facts are false in this variant, and the number of such rows."""
    wrong = {name: rows for name, rows in _false_facts(variant, sample) if rows.any()}
    return list(wrong), int(np.any(list(wrong.values()), axis=0).sum())


def _false_facts(variant: Variant, sample: Batch) -> Iterator[tuple[str, NDArray[np.bool_]]]:
    """Yield each stored fact's name, with a mask of the rows in which it is proved false."""
    deals = sample.columns["deal"]
    if stored := [name for name in VERDICT if name in sample.columns]:
        proved = solver_for(variant, _EFFORT).solve(Starts.openings(variant, deals), Detail.COUNTS)
        for name in stored:
            claim, truth = sample.columns[name], getattr(proved, name)
            is_known = (truth != UNPROVED) | ((name == "min_draws") & (proved.solvable == 0))
            yield name, (claim != NULL) & is_known & (claim != truth)
    for name in sample.own.keys() & _PAR_COLUMNS:
        claims = [text_of(cell).removesuffix(".0") for cell in sample.own[name]]
        pars = fewest_moves(variant, _EFFORT, Starts.openings(variant, deals))
        is_false = [
            claim.isdecimal() and claim != str(par) and (par is not None or is_swept(variant))
            for claim, par in zip(claims, pars, strict=True)
        ]
        yield PAR, np.array(is_false)
    if "solution" in sample.columns:
        from tripeaks_cli.solver.referee import Stop, replay

        solutions = [solution or "" for solution in sample.columns["solution"]]
        yield "solution", replay(variant, deals, solutions)["stop"] != Stop.END_OF_MOVES
