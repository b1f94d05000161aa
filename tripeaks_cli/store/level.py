"""A level: what was asked for, the deal, and what is true of it."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import NamedTuple

from tripeaks_cli.game.variant import Variant

ABSENT = -1  # a pack has no nulls
DRAW_SPOT = -1  # in `solution_spots`
MAX_SEED = 2**53 - 1  # JavaScript holds it
RATE_TOLERANCE = 1e-6  # as a game's tools may save rates in single precision

Extra = tuple[tuple[str, str], ...]  # a designer's own keys and values


class Band(NamedTuple):
    """A target for one figure. Either end may be ABSENT."""

    least: float = ABSENT
    most: float = ABSENT

    @property
    def is_set(self) -> bool:
        return self != (ABSENT, ABSENT)

    def holds(self, value: float) -> bool:
        if value == ABSENT:
            return not self.is_set
        fits_under = self.most == ABSENT or value <= self.most + RATE_TOLERANCE
        return fits_under and value >= self.least - RATE_TOLERANCE


@dataclass(frozen=True)
class LevelFigures:
    win_rate: float
    near_miss: float
    spare: int  # ABSENT without a solution
    chain: int  # ABSENT in a searched game


@dataclass(frozen=True)
class Targets:
    win_rate_min: float = ABSENT
    win_rate_max: float = ABSENT
    near_miss_min: float = ABSENT
    near_miss_max: float = ABSENT
    spare_min: int = ABSENT
    spare_max: int = ABSENT
    chain_max: int = ABSENT

    def band(self, figure: str) -> Band:
        return Band(getattr(self, f"{figure}_min", ABSENT), getattr(self, f"{figure}_max"))

    def misses(self, figures: LevelFigures) -> Iterator[str]:
        """Each target that these figures miss, in words."""
        for field in fields(figures):
            name, value = field.name, getattr(figures, field.name)
            if not (band := self.band(name)).holds(value):
                yield f"{name} is {spell_figure(name, value)}, not {_spell_band(name, band)}"


RATES = ("win_rate", "near_miss")


def spell_figure(name: str, value: float) -> str:
    if value == ABSENT:
        return "absent"
    return f"{round(100 * value, 4):g}%" if name in RATES else str(value)


def _spell_band(name: str, band: Band) -> str:
    least, most = (spell_figure(name, end) for end in band)
    if ABSENT in band:
        return f"at most {most}" if band.least == ABSENT else f"at least {least}"
    return least if least == most else f"{least} to {most}"


@dataclass(frozen=True)
class Sampling:
    """How the rates were measured: all that it takes to measure them again."""

    player: str
    player_version: int
    seed: int
    plays: int


@dataclass(frozen=True)
class Level:
    name: str
    variant: Variant
    line: bytes  # the deal
    solution: str
    solution_spots: tuple[int, ...]
    figures: LevelFigures
    met: bool
    targets: Targets
    sampling: Sampling
    extra: Extra = ()
