"""Special cards, as a game file lists them. What they do in play is in `position.py`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.game.layout import Bitboard, bitboard


class Kind(StrEnum):
    ROPE = "rope"
    PLUS = "plus"
    PAIR = "pair"
    TICK = "tick"
    FUSE = "fuse"
    GOAL = "goal"
    STREAK = "streak"


TILES = (Kind.PLUS, Kind.PAIR)

# The keys of each kind. Each is a list of spots, a number in a range, or a choice whose first is
# the default.
KEYS: dict[Kind, dict[str, type | range | tuple[Any, ...]]] = {
    Kind.ROPE: {"spots": list},
    Kind.PLUS: {"spots": list, "count": range(1, 11), "to": ("top", "bottom")},
    Kind.PAIR: {"spots": list, "partners": list},
    Kind.TICK: {"spots": list, "step": (1, -1), "on": ("move", "draw")},
    Kind.FUSE: {"spots": list, "count": range(1, 100), "on": ("move", "take")},
    Kind.GOAL: {"spots": list},
    Kind.STREAK: {"count": range(2, 10**6 + 1), "gives": ("card", "wild")},
}


class Special(NamedTuple):
    """One entry. A key that its kind lacks is empty."""

    kind: Kind
    spots: tuple[int, ...] = ()
    partners: tuple[int, ...] = ()
    count: int = 0  # type: ignore[assignment]  # hides tuple.count, which nobody needs
    step: int = 0
    on: str = ""
    to: str = ""
    gives: str = ""

    @property
    def settings(self) -> dict[str, Any]:
        """Its kind's keys, but for the lists of spots."""
        return {
            key: getattr(self, key) for key, form in KEYS[self.kind].items() if form is not list
        }

    def to_json(self) -> dict[str, Any]:
        """As a game file has it."""
        lists = {key: list(getattr(self, key)) for key in ("spots", "partners")}
        return {"kind": self.kind.value} | {k: v for k, v in lists.items() if v} | self.settings

    def joining(self, layout_size: int) -> int:
        """The most cards that it can add to the stock."""
        if self.kind is Kind.STREAK:
            return layout_size // self.count
        return len(self.spots) * self.count if self.kind is Kind.PLUS else 0

    def reserved(self, layout_size: int) -> int:
        """How many of those are dealt from the pack."""
        return 0 if self.gives == "wild" else self.joining(layout_size)


def entry_name(number: int, kind: str = "") -> str:
    return f"specials, entry {number}" + (f" ({kind})" if kind else "")


@dataclass(frozen=True)
class Specials:
    """False if there are none."""

    entries: tuple[Special, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.entries)

    def named(self) -> Iterator[tuple[str, Special]]:
        return ((entry_name(n, entry.kind), entry) for n, entry in enumerate(self.entries, 1))

    def of_kind(self, kind: Kind) -> list[Special]:
        return [entry for entry in self.entries if entry.kind is kind]

    @cached_property
    def at(self) -> Mapping[Kind, Mapping[int, Special]]:
        """`at[kind][spot]` is the entry that makes it so. The spots are in order."""
        return {
            kind: dict(sorted((s, e) for e in self.of_kind(kind) for s in e.spots + e.partners))
            for kind in Kind
        }

    def spots(self, *kinds: Kind) -> Bitboard:
        return bitboard(spot for kind in kinds for spot in self.at[kind])

    @cached_property
    def tiles(self) -> Bitboard:
        return self.spots(*TILES)

    @cached_property
    def streak(self) -> Special | None:
        return next(iter(self.of_kind(Kind.STREAK)), None)

    def reserve_start(self, spot: int) -> int:
        """Where a plus tile's cards begin in the reserve. A streak's begin past the last spot."""
        return sum(entry.count for tile, entry in self.at[Kind.PLUS].items() if tile < spot)

    @property
    def content(self) -> list[Any]:
        """What decides play, however the entries are split or ordered. Pairs keep their order."""
        by_spot = [
            [kind, spot, entry.settings] for kind in Kind for spot, entry in self.at[kind].items()
        ]
        pairs = [sorted([pair.spots, pair.partners]) for pair in self.of_kind(Kind.PAIR)]
        return [sorted(by_spot), pairs, self.streak and self.streak.settings]

    def check(self, layout_size: int) -> None:
        """Refuse entries that the layout, or an earlier entry, rules out."""
        kinds: dict[int, list[Kind]] = {}
        for name, entry in self.named():
            with located(name):
                if entry.kind is Kind.STREAK and entry is not self.streak:
                    raise TripeaksError("a game has one streak at most")
                for spot in entry.spots + entry.partners:
                    _check_spot(spot, entry.kind, kinds.setdefault(spot, []), layout_size)
                    kinds[spot].append(entry.kind)


def _check_spot(spot: int, kind: Kind, earlier: list[Kind], layout_size: int) -> None:
    if not 0 <= spot < layout_size:
        raise TripeaksError(f"spot {spot} is out of range: the spots are 0 to {layout_size - 1}")
    if kind in earlier:
        raise TripeaksError(f"spot {spot} is already a {kind}: list it once")
    if earlier and {kind, *earlier} & set(TILES):
        raise TripeaksError(
            f"spot {spot} is already a {earlier[0]}, and a tile (plus or pair) can be no other kind"
        )
