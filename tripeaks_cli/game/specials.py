"""Special cards, as a game file lists them. Their effects in play are in `position.py`."""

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


# A tile has no rank and is never taken. It leaves the tableau by itself.
TILES = (Kind.PLUS, Kind.PAIR)

# The keys of each kind, and the values that they allow. `list` means a list of spots, and a range
# means a number in that range. A tuple lists the choices, with the default first.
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
    """One entry of a game file's `specials`. A field that its kind does not use is empty or 0."""

    kind: Kind
    spots: tuple[int, ...] = ()
    partners: tuple[int, ...] = ()
    count: int = 0  # type: ignore[assignment]  # This hides the unused tuple.count.
    step: int = 0
    on: str = ""
    to: str = ""
    gives: str = ""

    @property
    def settings(self) -> dict[str, Any]:
        """Return the keys and values that this kind uses, except for the lists of spots."""
        return {
            key: getattr(self, key) for key, form in KEYS[self.kind].items() if form is not list
        }

    def to_json(self) -> dict[str, Any]:
        """Return the entry as it is written in a game file."""
        entry: dict[str, Any] = {"kind": self.kind.value}
        if self.spots:
            entry["spots"] = list(self.spots)
        if self.partners:
            entry["partners"] = list(self.partners)
        return entry | self.settings

    def joining(self, layout_size: int) -> int:
        """Return the most cards that this entry can add to the stock."""
        if self.kind is Kind.STREAK:
            return layout_size // self.count
        return len(self.spots) * self.count if self.kind is Kind.PLUS else 0

    def reserved(self, layout_size: int) -> int:
        """Return how many cards must be dealt from the deck into the reserve for this entry."""
        return 0 if self.gives == "wild" else self.joining(layout_size)


def entry_name(number: int, kind: str = "") -> str:
    """Return the name of an entry in messages, such as "specials, entry 2 (rope)"."""
    return f"specials, entry {number}" + (f" ({kind})" if kind else "")


@dataclass(frozen=True)
class Specials:
    """All the special cards of a game. `bool()` of an instance is False if there are none."""

    entries: tuple[Special, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.entries)

    def named(self) -> Iterator[tuple[str, Special]]:
        """Return each entry with its name for messages."""
        return ((entry_name(n, entry.kind), entry) for n, entry in enumerate(self.entries, 1))

    def of_kind(self, kind: Kind) -> list[Special]:
        return [entry for entry in self.entries if entry.kind is kind]

    @cached_property
    def at(self) -> Mapping[Kind, Mapping[int, Special]]:
        """Return a lookup in which `at[kind][spot]` is the entry that gives a spot that kind.

        The spots of each kind are in ascending order.
        """
        by_kind = {}
        for kind in Kind:
            entries = self.of_kind(kind)
            by_spot = [(spot, entry) for entry in entries for spot in entry.spots + entry.partners]
            by_kind[kind] = dict(sorted(by_spot))
        return by_kind

    def spots(self, *kinds: Kind) -> Bitboard:
        return bitboard(spot for kind in kinds for spot in self.at[kind])

    @cached_property
    def tiles(self) -> Bitboard:
        return self.spots(*TILES)

    @cached_property
    def streak(self) -> Special | None:
        return next(iter(self.of_kind(Kind.STREAK)), None)

    def reserve_start(self, spot: int) -> int:
        """Return the index in the reserve of the first card of the plus tile at `spot`.

        The streak's cards come after the cards of all the tiles, so pass MAX_SPOTS to get the index
        of the streak's first card.
        """
        return sum(entry.count for tile, entry in self.at[Kind.PLUS].items() if tile < spot)

    @property
    def content(self) -> list[Any]:
        """Return a canonical form of the entries, for comparing and hashing games.

        It does not depend on how the entries are split or ordered, except that the order of pairs
        is kept, because it affects play.
        """
        by_spot = [
            [kind, spot, entry.settings] for kind in Kind for spot, entry in self.at[kind].items()
        ]
        pairs = [sorted([pair.spots, pair.partners]) for pair in self.of_kind(Kind.PAIR)]
        streak = self.streak.settings if self.streak else None
        return [sorted(by_spot), pairs, streak]

    def check(self, layout_size: int) -> None:
        """Raise an error if an entry does not fit the layout, or conflicts with an earlier one."""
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
