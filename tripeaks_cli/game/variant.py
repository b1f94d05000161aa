"""A game: everything that decides its deals, its legal moves and its score."""

import hashlib
import json
from collections import Counter
from dataclasses import astuple, dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import (
    ACE,
    CARD_NAMES,
    DECK_SIZE,
    KING,
    MAX_STOCK,
    NO_CARD,
    NO_RANK,
    RANK_CODES,
    UNKNOWN_RANK,
    WILD,
    WILD_RANK,
    Card,
    Deal,
)
from tripeaks_cli.game.layout import Bitboard, Layout, spots_in
from tripeaks_cli.game.scoring import DEFAULT_SCORING, Scoring
from tripeaks_cli.game.specials import Kind, Specials

_TITLES = {
    "tripeaks": "TriPeaks",
    "golf": "Golf",
    "black-hole": "Black Hole",
    "all-in-a-row": "All in a Row",
}


class FirstWaste(StrEnum):
    DEALT = "dealt"
    NONE = "none"


class Deck(NamedTuple):
    decks: int = 1
    wilds: int = 0
    first_waste: FirstWaste | Card = FirstWaste.DEALT

    @property
    def named_waste(self) -> bytes:
        return b"" if isinstance(self.first_waste, FirstWaste) else bytes([self.first_waste])

    @property
    def shuffled(self) -> bytes:
        """The cards that go into the shuffle, in the order that it starts from."""
        cards = bytes(range(DECK_SIZE)) * self.decks + bytes([WILD]) * self.wilds
        return cards.replace(self.named_waste, b"", 1)

    def left_for_stock(self, layout: Layout) -> int:
        return len(self.shuffled) - layout.size - (self.first_waste is FirstWaste.DEALT)


@dataclass(frozen=True, eq=False)
class Variant:
    """Variants are equal if their content is, whatever their names and however they are drawn."""

    name: str
    layout: Layout
    deck: Deck
    stock_size: int
    wrap: bool
    queens_on_kings: bool
    scoring: Scoring
    specials: Specials
    built_in: bool = False  # whether its name alone brings back its layout and pack
    flags: tuple[str, ...] | None = None  # those that choose it; None if its file is not known

    def __post_init__(self) -> None:
        if self.wrap and not self.queens_on_kings:
            raise TripeaksError(
                "--no-queens-on-kings (queens_on_kings = false) lets nothing go on a King, but "
                "wrap lets an Ace go there: use it with --no-wrap (wrap = false)"
            )
        if not 0 <= self.stock_size <= MAX_STOCK:
            raise TripeaksError(f"stock must be from 0 to {MAX_STOCK}, not {self.stock_size}")
        if self.stock_size > (spare := self.deck.left_for_stock(self.layout)):
            raise TripeaksError(
                f"stock is {self.stock_size}, but the pack has only {spare} cards left once "
                f"{self.layout.size} spots are dealt: shorten it, or add decks"
            )
        self._check_room_for_specials(spare)

    def _check_room_for_specials(self, spare: int) -> None:
        dealt = most = self.stock_size
        for name, entry in self.specials.named():
            dealt += entry.reserved(self.layout.size)
            most += entry.joining(self.layout.size)
            if dealt > spare:
                raise TripeaksError(
                    f"{name}: the pack is too small for its cards: with them, the stock and the "
                    f"added cards are {dealt}, and only {spare} are left once {self.layout.size} "
                    "spots are dealt. Shorten the stock, or add decks"
                )
            if most > MAX_STOCK:
                raise TripeaksError(
                    f"{name}: with its cards, the stock and all that can join it are {most}, and "
                    f"the most is {MAX_STOCK}. Shorten the stock"
                )

    @cached_property
    def key(self) -> str:
        """A digest of the content. Stored files hold it, so it never changes."""
        layout = self.layout
        content = [
            [layout.covered_by, layout.face_up, layout.wild],
            [*self.deck, self.stock_size, self.wrap, self.queens_on_kings],
            astuple(self.scoring),
            *([self.specials.content] if self.specials else []),
        ]
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Variant) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    @cached_property
    def fits(self) -> tuple[tuple[bool, ...], ...]:
        """`fits[waste][rank]`: may a card of `rank` go on a waste card of rank `waste`?"""
        ranks = range(RANK_CODES)
        return tuple(tuple(self._fits(waste, rank) for rank in ranks) for waste in ranks)

    def _fits(self, waste: int, rank: int) -> bool:
        if rank in (NO_RANK, UNKNOWN_RANK):
            return False
        if rank == WILD_RANK or waste in (WILD_RANK, NO_RANK):
            return True
        if waste == UNKNOWN_RANK or (waste == KING and not self.queens_on_kings):
            return False
        return abs(waste - rank) == 1 or (self.wrap and {waste, rank} == {ACE, KING})

    @property
    def has_first_waste(self) -> bool:
        return self.deck.first_waste is not FirstWaste.NONE

    @cached_property
    def stock_start(self) -> int:
        """Where the stock begins in a deal line."""
        return self.layout.size + self.has_first_waste

    @cached_property
    def reserve_size(self) -> int:
        return sum(entry.reserved(self.layout.size) for entry in self.specials.entries)

    @cached_property
    def line_length(self) -> int:
        return self.stock_start + self.stock_size + self.reserve_size

    @cached_property
    def most_draws(self) -> int:
        """The stock, and all the cards that can join it."""
        return self.stock_size + sum(e.joining(self.layout.size) for e in self.specials.entries)

    @property
    def has_stock(self) -> bool:
        return self.most_draws > 0

    @cached_property
    def most_moves(self) -> int:
        return self.layout.size + len(self.specials.at[Kind.ROPE]) + self.most_draws

    @property
    def longest_stock(self) -> int:
        """The most that `stock_size` could be with this pack."""
        return min(
            self.deck.left_for_stock(self.layout) - self.reserve_size,
            MAX_STOCK - (self.most_draws - self.stock_size),
        )

    @cached_property
    def must_go(self) -> Bitboard:
        """The spots that a win clears: all of them, or else the goals and what buries them."""
        spots = self.specials.spots(Kind.GOAL)
        for goal in self.specials.at[Kind.GOAL]:
            spots |= self.layout.buried_by[goal]
        return spots or self.layout.full

    @cached_property
    def scoring_peaks(self) -> Bitboard:
        return self.layout.peaks & ~self.specials.tiles

    @cached_property
    def cards(self) -> Counter[Card]:
        """Every card that can appear on the table, and how often."""
        wild_spots = bytes([WILD]) * self.layout.wild.bit_count()
        return Counter(self.deck.shuffled + self.deck.named_waste + wild_spots)

    def deal(self, line: bytes) -> Deal:
        """The cards of a deal line, by where they lie."""
        size, stock_end = self.layout.size, len(line) - self.reserve_size
        waste = line[size] if self.has_first_waste else NO_CARD
        return Deal(line[:size], waste, line[self.stock_start : stock_end], line[stock_end:])

    def line(self, deal: Deal) -> bytes:
        """The reverse of `deal`. A half-played board has a waste card in any game."""
        waste = bytes([deal.waste]) * (deal.waste != NO_CARD)
        return deal.tableau + waste + deal.stock + deal.reserve

    def check_line(self, line: bytes) -> None:
        """Refuse a deal line that this game cannot deal."""
        if len(line) != self.line_length:
            raise TripeaksError(
                f"{len(line)} cards instead of {self.line_length}: {self.title} has "
                f"{self.layout.size} on the tableau, {int(self.has_first_waste)} on the waste "
                f"and {self.stock_size} in the stock"
                + f", and then {self.reserve_size} that can join it"
                * bool(self.reserve_size)
            )
        for spot in spots_in(self.layout.wild):
            if line[spot] != WILD:
                raise TripeaksError(
                    f"spot {spot} is always a wild (WW), but holds {CARD_NAMES[line[spot]]}"
                )
        for named in self.deck.named_waste:
            if (waste := self.deal(line).waste) != named:
                raise TripeaksError(
                    f"first_waste is {CARD_NAMES[named]} in {self.title}, not {CARD_NAMES[waste]}: "
                    'for any other, use a game file with first_waste = "dealt"'
                )
        self.check_counts(line)

    def check_counts(self, cards: bytes) -> None:
        """Refuse more copies of a card than the game has."""
        for card in Counter(cards) - self.cards:
            times = {1: "once", 2: "twice"}.get(cards.count(card), f"{cards.count(card)} times")
            raise TripeaksError(
                f"{CARD_NAMES[card]} appears {times}, but the pack of {self.title} has "
                f"{self.cards[card] or 'none'}"
            )

    def require_plain(self, what: str) -> None:
        """Refuse what knows only the plain rules."""
        if self.specials:
            kinds = ", ".join(dict.fromkeys(entry.kind for entry in self.specials.entries))
            raise TripeaksError(
                f"{what} cannot serve {self.title}, as it has special cards ({kinds})"
            )

    @property
    def undo_by_default(self) -> bool:
        """With the whole tableau on show, undo would only serve to look at the next stock card."""
        return self.layout.face_up != self.layout.full or not self.stock_size

    @property
    def title(self) -> str:
        return _TITLES.get(self.name, self.name) if self.built_in else self.name

    def to_json(self) -> dict[str, Any]:
        """The keys that tell which game an answer is for."""
        return {
            "game": self.name,
            "wrap": self.wrap,
            "queens_on_kings": self.queens_on_kings,
            "stock_size": self.stock_size,
            "scoring": self.scoring.name,
            **({} if self.built_in else {"game_key": self.key}),
        }

    def __str__(self) -> str:
        kings = "Queens on Kings" if self.queens_on_kings else "nothing on a King"
        rules = ["Ace and King connect" if self.wrap else f"no wrap, {kings}"]
        if self.stock_size + self.reserve_size != self.deck.left_for_stock(self.layout):
            rules.append(f"stock of {self.stock_size}")
        if self.scoring.name != DEFAULT_SCORING:
            rules.append(f"{self.scoring.name} scoring")
        return f"{self.title} ({', '.join(rules)})"
