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

    def filled(self) -> "Band":
        """That of a rate, with 0 and 1 for absent ends."""
        return Band(max(self.least, 0), 1 if self.most == ABSENT else self.most)

    def holds(self, value: float) -> bool:
        if value == ABSENT:
            return not self.is_set
        fits_under = self.most == ABSENT or value <= self.most + RATE_TOLERANCE
        return fits_under and value >= self.least - RATE_TOLERANCE


@dataclass(frozen=True)
class LevelFigures:
    win_rate: float = ABSENT
    near_miss: float = ABSENT
    spare: int = ABSENT  # ABSENT without a solution
    chain: int = ABSENT  # ABSENT in a searched game
    close_win: float = ABSENT  # ABSENT if no play was won
    crowd_win_rate: float = ABSENT
    novice_win_rate: float = ABSENT
    skilled_win_rate: float = ABSENT


@dataclass(frozen=True)
class Targets:
    win_rate_min: float = ABSENT
    win_rate_max: float = ABSENT
    near_miss_min: float = ABSENT
    near_miss_max: float = ABSENT
    spare_min: int = ABSENT
    spare_max: int = ABSENT
    chain_max: int = ABSENT
    close_win_min: float = ABSENT
    close_win_max: float = ABSENT

    def band(self, figure: str) -> Band:
        return Band(*(getattr(self, f"{figure}_{end}", ABSENT) for end in ("min", "max")))

    def misses(self, figures: LevelFigures) -> Iterator[str]:
        """Each target that these figures miss, in words."""
        for field in fields(figures):
            name, value = field.name, getattr(figures, field.name)
            if not (band := self.band(name)).holds(value):
                yield f"{name} is {spell_figure(name, value)}, not {_spell_band(name, band)}"


RATES = ("win_rate", "near_miss", "close_win")  # those that can have targets
PROVED = ("spare", "chain")  # the figures that are not rates
# A pack of format 1 may be without these.
OPTIONAL_KEYS = (
    *("close_win", "close_win_min", "close_win_max"),
    *("crowd_win_rate", "novice_win_rate", "skilled_win_rate"),
)


def spell_figure(name: str, value: float) -> str:
    if value == ABSENT:
        return "absent"
    return str(value) if name in PROVED else f"{round(100 * value, 4):g}%"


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


UNPLAYED = Sampling("", ABSENT, ABSENT, ABSENT)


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
