"""A level: its targets, its deal and solution, and the figures that were measured for it."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import NamedTuple

from tripeaks_cli.game.variant import Variant

ABSENT = -1  # stands for a missing number, because a level pack has no nulls
DRAW_SPOT = -1  # stands for a draw in `solution_spots`
MAX_SEED = 2**53 - 1  # the largest integer that JavaScript holds exactly
RATE_TOLERANCE = 1e-6  # other tools may save rates in single precision

Extra = tuple[tuple[str, str], ...]  # a designer's own keys and values


class Band(NamedTuple):
    """The range within which one figure should lie. Either end may be ABSENT."""

    least: float = ABSENT
    most: float = ABSENT

    @property
    def is_set(self) -> bool:
        return self != (ABSENT, ABSENT)

    def filled(self) -> "Band":
        """Return the band with an absent `least` as 0 and an absent `most` as 1, as for a rate."""
        return Band(max(self.least, 0), 1 if self.most == ABSENT else self.most)

    def holds(self, value: float) -> bool:
        """Return whether the value is in the band. An ABSENT value fits only an unset band."""
        if value == ABSENT:
            return not self.is_set
        fits_under = self.most == ABSENT or value <= self.most + RATE_TOLERANCE
        return fits_under and value >= self.least - RATE_TOLERANCE

    def excess(self, rate: float) -> float:
        """Return how far a rate lies above the band. That is negative below it, and 0 inside it."""
        if self.holds(rate):
            return 0
        least, most = self.filled()
        return rate - most if rate > most else rate - least


@dataclass(frozen=True)
class LevelFigures:
    """What was measured or proved about a level. See docs/reference/level-packs.md."""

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
    """The bounds that a plan sets on a level's figures."""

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
        """Return the target for a field of `LevelFigures`, or an unset band if it has none."""
        return Band(
            least=getattr(self, f"{figure}_min", ABSENT),
            most=getattr(self, f"{figure}_max", ABSENT),
        )

    def misses(self, figures: LevelFigures) -> Iterator[str]:
        """Yield a message for each target that these figures miss."""
        for field in fields(figures):
            name = field.name
            value = getattr(figures, name)
            band = self.band(name)
            if not band.holds(value):
                yield f"{name} is {spell_figure(name, value)}, not {_spell_band(name, band)}"


RATES = ("win_rate", "near_miss", "close_win")  # the rates that can have targets
PROVED = ("spare", "chain")  # the figures that are not rates
# A level pack of format 1 may lack these keys.
OPTIONAL_KEYS = (
    "close_win",
    "close_win_min",
    "close_win_max",
    "crowd_win_rate",
    "novice_win_rate",
    "skilled_win_rate",
)


def spell_figure(name: str, value: float) -> str:
    """Format a figure for a message, as a percentage if it is a rate."""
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
    """The settings that were used to measure a level's rates, and that reproduce them."""

    player: str
    player_version: int
    seed: int
    plays: int


UNPLAYED = Sampling(player="", player_version=ABSENT, seed=ABSENT, plays=ABSENT)


@dataclass(frozen=True)
class Level:
    name: str
    variant: Variant
    deal_line: bytes  # the cards of the deal line
    solution: str
    solution_spots: tuple[int, ...]
    figures: LevelFigures
    met: bool
    targets: Targets
    sampling: Sampling
    extra: Extra = ()
