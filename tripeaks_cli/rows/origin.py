"""What all the boards of a source have in common."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tripeaks_cli.game.choice import is_released
from tripeaks_cli.game.definition import definition_of
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.options import DEFAULT_EFFORT, Numbering
from tripeaks_cli.rows.columns import COLUMNS, Group, names_in
from tripeaks_cli.solver.engine import is_swept, solver_for
from tripeaks_cli.solver.verdicts import Solver

_USUAL = names_in(Group.BOARD, Group.VERDICT, Group.COUNTS, Group.LINE)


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
            name
            for name in self.constants
            if COLUMNS[name].since_format <= self.format_version and not needless.get(name)
        ]

    def column_names(self, more: Collection[str] = (), *, with_definition: bool) -> list[str]:
        """The usual columns of a row and `more`, in order."""
        usual = {*self.usual_constants(with_definition=with_definition), *_USUAL, *more}
        return [name for name in COLUMNS if name in usual]

    def settings(self) -> dict[str, Any]:
        """What metadata and checkpoints record. In format 2, `game_key` tells games apart."""
        names = self.usual_constants(with_definition=False)
        names += ["game_key"] if self.format_version > 1 else []
        return {name: self.constants[name] for name in names}

    def game_json(self) -> dict[str, Any]:
        """The keys that tell what an answer is for."""
        return self.variant.to_json() | ({"effort": self.effort} if self.may_be_undecided else {})
