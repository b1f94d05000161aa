"""What all the boards of a source have in common."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tripeaks_cli.game.choice import is_released
from tripeaks_cli.game.definition import definition_of
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.options import DEFAULT_EFFORT, Numbering
from tripeaks_cli.rows.columns import COLUMNS
from tripeaks_cli.solver.engine import is_swept, solver_for
from tripeaks_cli.solver.verdicts import Solver


@dataclass(frozen=True)
class Origin:
    variant: Variant
    numbering: Numbering
    raw: bool
    effort: int = DEFAULT_EFFORT  # only a searched game heeds it

    @property
    def solver(self) -> Solver:
        return solver_for(self.variant, self.effort)

    @property
    def redeals_unsolvable(self) -> bool:
        return self.numbering is Numbering.NATIVE and not self.raw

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
            "effort": is_swept(self.variant),
            "definition": not with_definition,
        }
        return [
            name
            for name in self.constants
            if COLUMNS[name].since_format <= self.format_version and not needless.get(name)
        ]
