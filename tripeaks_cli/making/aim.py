"""How far candidate deals are from a level's targets.

Only arithmetic and square roots are used, as every machine rounds those alike.
"""

import math
from dataclasses import dataclass, fields, replace
from typing import NamedTuple

import numpy as np

from tripeaks_cli.packs.level import ABSENT, RATES, Band, Targets
from tripeaks_cli.solver.chains import longest_of
from tripeaks_cli.solver.vectors import Array

UNSOLVED = 1000.0  # the distance of any deal with no known win is at least this
_STANDARD_ERRORS = 4  # between an accepted rate and the end of its band
_MOST_MARGIN = 0.35  # of a band's width, at each end
# What each of these counts for, beside a whole rate from 0 to 1:
_A_SPARE_CARD, _A_LINK, _A_CARD_LEFT = 0.08, 0.04, 0.1


@dataclass
class Candidates:
    """A row for each deal, with what is known of it so far."""

    packs: Array  # the unused cards too
    deals: Array
    plays: Array
    wins: Array
    near_misses: Array
    cards_left: Array  # summed over the plays
    min_left: Array  # ABSENT until proved
    spare: Array  # ABSENT until a line is found
    excess_links: Array  # 0 if no chain is too long

    @classmethod
    def untried(cls, packs: Array, deals: Array) -> "Candidates":
        plays, wins, near_misses, cards_left = np.zeros((4, len(packs)), np.int64)
        min_left, spare = np.full((2, len(packs)), ABSENT)
        excess = np.zeros(len(packs))
        return cls(packs, deals, plays, wins, near_misses, cards_left, min_left, spare, excess)

    def rows(self, which: slice | Array) -> "Candidates":
        return Candidates(*(getattr(self, field.name)[which] for field in fields(self)))

    def unplayed(self) -> "Candidates":
        """With what is proved, a win included, but none of the counts."""
        plays, wins, near_misses, cards_left = np.zeros((4, len(self.packs)), np.int64)
        counts = {"plays": plays, "wins": wins, "near_misses": near_misses}
        proved = np.where(self.wins > 0, 0, self.min_left)
        return replace(self, **counts, cards_left=cards_left, min_left=proved)

    @property
    def rates(self) -> tuple[Array, Array]:
        return self.wins / self.plays, self.near_misses / self.plays

    @property
    def solvable(self) -> Array:
        return np.asarray((self.wins > 0) | (self.min_left == 0))


def excess_links(counts: Array, chain_max: int) -> Array:
    """From `chain_counts`. It falls with each long chain that is broken, not only the longest."""
    excess = np.maximum(np.arange(counts.shape[1]) - chain_max, 0)
    too_many = (counts * excess**2).sum(axis=1)
    return np.asarray(
        np.maximum(longest_of(counts) - chain_max, 0) / 4 + np.sqrt(np.sqrt(too_many))
    )


def rate_range(band: Band) -> Band:
    """With both ends filled in."""
    return Band(max(band.least, 0), 1 if band.most == ABSENT else band.most)


def _inset(band: Band, noise: float) -> Band:
    least, most = rate_range(band)

    def margin(end: float) -> float:
        # No rate can stray beyond 0 or 1, so those ends get none.
        spread = math.sqrt(min(0.25, 1.5 * end * (1 - end)))
        return min(_STANDARD_ERRORS * noise * spread, _MOST_MARGIN * (most - least))

    return Band(least + margin(least), most - margin(most))


class Aim(NamedTuple):
    """The targets, with the rates' bands drawn in so far that fresh plays will agree."""

    rates: tuple[Band, ...]  # of wins and near misses
    spare: Band

    @classmethod
    def of(cls, targets: Targets, noise: float) -> "Aim":
        bands = tuple(_inset(targets.band(name), noise) for name in RATES)
        return cls(bands, targets.band("spare"))

    def distance(self, some: Candidates, slack: float = 0) -> Array:
        """0 for a deal that meets every target, with its rates within `slack`."""
        mean_left = some.cards_left / some.plays
        total = _A_LINK * some.excess_links
        for (least, most), rate in zip(self.rates, some.rates, strict=True):
            # While nothing is won or nearly won, fewer cards left is the only sign of progress.
            total += np.maximum(least - slack - rate, 0) * (1 + _A_CARD_LEFT * mean_left)
            total += np.maximum(rate - most - slack, 0)
        if self.spare.is_set:
            least, most = self.spare
            total += _A_SPARE_CARD * np.maximum(least - some.spare, 0)
            total += _A_SPARE_CARD * np.maximum(some.spare - most, 0) * (most != ABSENT)
        hopeless = UNSOLVED + np.maximum(some.min_left, 0) + _A_CARD_LEFT * mean_left
        return np.where(some.solvable, total, hopeless)

    def for_stand_in(self, stand_in: Candidates, real: Candidates) -> "Aim":
        """The aim for a quick player, given how it and the real one fared on the same deal."""
        pairs = zip(
            (stand_in.wins, stand_in.near_misses), (real.wins, real.near_misses), strict=True
        )
        bands = []
        for band, (its, theirs) in zip(self.rates, pairs, strict=True):
            ratio = _odds(its[0], stand_in.plays[0]) / _odds(theirs[0], real.plays[0])
            bands.append(Band(*(ratio * end / (ratio * end + 1 - end) for end in band)))
        return self._replace(rates=tuple(bands))


def _odds(count: int, plays: int) -> float:
    return float((count + 0.5) / (plays - count + 0.5))
