"""Variants. A variant holds everything that decides a game's deals, legal moves and score."""

import hashlib
import json
from collections import Counter
from dataclasses import astuple, dataclass
from enum import StrEnum
from functools import cached_property
from itertools import accumulate, pairwise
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
    UNKNOWN,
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


class Shuffle(StrEnum):
    TOGETHER = "together"
    DECK_BY_DECK = "deck-by-deck"


class Deck(NamedTuple):
    decks: int = 1
    wilds: int = 0
    first_waste: FirstWaste | Card = FirstWaste.DEALT
    shuffle: Shuffle = Shuffle.TOGETHER

    @property
    def named_waste(self) -> bytes:
        """Return the first waste card if the game fixes it, or else no cards."""
        return b"" if isinstance(self.first_waste, FirstWaste) else bytes([self.first_waste])

    @property
    def parts(self) -> list[bytes]:
        """Return the groups of cards that are shuffled separately, in their order before that.

        There is only one part, unless the game is shuffled deck by deck.
        """
        standard = bytes(range(DECK_SIZE))
        in_first = self.decks if self.shuffle is Shuffle.TOGETHER else 1
        first = standard * in_first + bytes([WILD]) * self.wilds
        return [first.replace(self.named_waste, b"", 1)] + [standard] * (self.decks - in_first)

    @property
    def shuffled(self) -> bytes:
        """Return the cards that are shuffled, in their order before the shuffle."""
        return b"".join(self.parts)

    @property
    def part_places(self) -> list[slice]:
        """Return the places that each of `parts` takes in the shuffled deck."""
        ends = accumulate(map(len, self.parts), initial=0)
        return [slice(start, stop) for start, stop in pairwise(ends)]

    def left_for_stock(self, layout: Layout) -> int:
        """Return how many cards remain once the tableau and the first waste card are dealt."""
        dealt_to_waste = 1 if self.first_waste is FirstWaste.DEALT else 0
        return len(self.shuffled) - layout.size - dealt_to_waste


@dataclass(frozen=True, eq=False)
class Variant:
    """A game with one choice of stock size, rule switches and scoring.

    Two variants are equal if they have the same `key`, which does not depend on the game's name or
    on the coordinates of its spots.
    """

    name: str
    layout: Layout
    deck: Deck
    stock_size: int
    wrap: bool
    queens_on_kings: bool
    scoring: Scoring
    specials: Specials
    built_in: bool = False  # whether the name alone identifies the layout and the deck
    # The command-line flags that choose this variant, or None if its game file is not known.
    flags: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        if self.wrap and not self.queens_on_kings:
            raise TripeaksError(
                "--no-queens-on-kings (queens_on_kings = false) lets nothing go on a King, but "
                "wrap lets an Ace go there: use it with --no-wrap (wrap = false)"
            )
        if not 0 <= self.stock_size <= MAX_STOCK:
            raise TripeaksError(f"stock must be from 0 to {MAX_STOCK}, not {self.stock_size}")
        spare = self.deck.left_for_stock(self.layout)
        if self.stock_size > spare:
            raise TripeaksError(
                f"stock is {self.stock_size}, but the deck has only {spare} cards left once "
                f"{self.layout.size} spots are dealt: shorten the stock, or add decks"
            )
        self._check_room_for_specials(spare)

    def _check_room_for_specials(self, spare: int) -> None:
        dealt = most = self.stock_size
        for name, entry in self.specials.named():
            dealt += entry.reserved(self.layout.size)
            most += entry.joining(self.layout.size)
            if dealt > spare:
                raise TripeaksError(
                    f"{name}: the deck is too small for its cards: with them, the stock and the "
                    f"added cards total {dealt}, but only {spare} are left once {self.layout.size} "
                    "spots are dealt. Shorten the stock, or add decks"
                )
            if most > MAX_STOCK:
                raise TripeaksError(
                    f"{name}: with its cards, the stock and the cards that can be added to it "
                    f"total {most}, but the limit is {MAX_STOCK}. Shorten the stock"
                )

    @cached_property
    def key(self) -> str:
        """Return a digest of the layout without its coordinates, the deck and the rules.

        Stored files contain this key, so the key of an existing variant must never change.
        """
        layout = self.layout
        decks, wilds, first_waste, shuffle = self.deck
        content: list[object] = [
            [layout.covered_by, layout.face_up, layout.wild],
            [decks, wilds, first_waste, self.stock_size, self.wrap, self.queens_on_kings],
            astuple(self.scoring),
        ]
        if self.specials:
            content.append(self.specials.content)
        if shuffle is not Shuffle.TOGETHER:
            content.append(shuffle)
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Variant) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    @cached_property
    def fits(self) -> tuple[tuple[bool, ...], ...]:
        """Return a table in which `fits[waste][rank]` says if `rank` may go on rank `waste`."""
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
        """Return the index at which the stock begins in a deal line."""
        return self.layout.size + self.has_first_waste

    @cached_property
    def reserve_size(self) -> int:
        return sum(entry.reserved(self.layout.size) for entry in self.specials.entries)

    @cached_property
    def deal_line_length(self) -> int:
        """Return the number of cards in a deal line."""
        return self.stock_start + self.stock_size + self.reserve_size

    @property
    def cards_dealt(self) -> int:
        """Return how many cards a deal takes from the top of the shuffled deck."""
        return self.deal_line_length - len(self.deck.named_waste)

    @cached_property
    def opened_parts(self) -> list[bytes]:
        """Return those of `Deck.parts` from which a deal takes at least one card."""
        parts = zip(self.deck.parts, self.deck.part_places, strict=True)
        return [part for part, places in parts if places.start < self.cards_dealt]

    @cached_property
    def dealt_from(self) -> bytes:
        """Return the shuffled cards that a deal may hold, which leaves out any unopened deck."""
        return b"".join(self.opened_parts)

    @cached_property
    def most_draws(self) -> int:
        """Return the size of the stock plus the most cards that can be added to it."""
        return self.stock_size + sum(e.joining(self.layout.size) for e in self.specials.entries)

    @property
    def has_stock(self) -> bool:
        return self.most_draws > 0

    @cached_property
    def most_moves(self) -> int:
        return self.layout.size + len(self.specials.at[Kind.ROPE]) + self.most_draws

    @property
    def longest_stock(self) -> int:
        """Return the largest `stock_size` that this deck allows."""
        return min(
            self.deck.left_for_stock(self.layout) - self.reserve_size,
            MAX_STOCK - (self.most_draws - self.stock_size),
        )

    @cached_property
    def must_go(self) -> Bitboard:
        """Return the spots that must be cleared to win.

        These are the goal cards and every spot that covers one, directly or indirectly. In a game
        without goal cards, every spot must be cleared.
        """
        spots = self.specials.spots(Kind.GOAL)
        for goal in self.specials.at[Kind.GOAL]:
            spots |= self.layout.buried_by[goal]
        return spots or self.layout.full

    @property
    def has_goals_or_fuses(self) -> bool:
        return bool(self.specials.spots(Kind.GOAL, Kind.FUSE))

    @cached_property
    def scoring_peaks(self) -> Bitboard:
        return self.layout.peaks & ~self.specials.tiles

    @cached_property
    def cards(self) -> Counter[Card]:
        """Count the copies of each card that can appear in this game."""
        wild_spots = bytes([WILD]) * self.layout.wild.bit_count()
        return Counter(self.dealt_from + self.deck.named_waste + wild_spots)

    def deal(self, deal_line: bytes) -> Deal:
        """Split a deal line into tableau, waste card, stock and reserve."""
        size = self.layout.size
        stock_end = len(deal_line) - self.reserve_size
        tableau = deal_line[:size]
        waste = deal_line[size] if self.has_first_waste else NO_CARD
        stock = deal_line[self.stock_start : stock_end]
        reserve = deal_line[stock_end:]
        return Deal(tableau, waste, stock, reserve)

    def deal_line(self, deal: Deal) -> bytes:
        """Join a deal into a deal line. This is the inverse of `deal`.

        A half-played board has a waste card even if its game starts without one, and that card is
        included.
        """
        waste = b"" if deal.waste == NO_CARD else bytes([deal.waste])
        return deal.tableau + waste + deal.stock + deal.reserve

    def deck_for(self, deal_line: bytes) -> bytes:
        """Return the shuffled deck that deals this line, as far as the line reveals that deck.

        A card is UNKNOWN if it is unknown in the line, is not dealt, or is dealt to a wild spot.
        """
        cards = bytearray(deal_line)
        for spot in spots_in(self.layout.wild):
            cards[spot] = UNKNOWN
        if self.deck.named_waste:
            del cards[self.layout.size]
        return bytes(cards).ljust(len(self.deck.shuffled), bytes([UNKNOWN]))

    def check_deal_line(self, deal_line: bytes, *, allow_unknown: bool = False) -> None:
        """Raise an error if the deal line does not have the length and the cards of this game."""
        if len(deal_line) != self.deal_line_length:
            message = (
                f"{len(deal_line)} cards instead of {self.deal_line_length}: {self.title} has "
                f"{self.layout.size} on the tableau, {int(self.has_first_waste)} on the waste "
                f"and {self.stock_size} in the stock"
            )
            if self.reserve_size:
                message += f", and then {self.reserve_size} that can be added to the stock"
            raise TripeaksError(message)
        for spot in spots_in(self.layout.wild):
            if deal_line[spot] != WILD:
                raise TripeaksError(
                    f"spot {spot} is always a wild (WW), but holds {CARD_NAMES[deal_line[spot]]}"
                )
        if self.deck.named_waste:
            [named] = self.deck.named_waste
            waste = self.deal(deal_line).waste
            if waste != named:
                raise TripeaksError(
                    f"first_waste is {CARD_NAMES[named]} in {self.title}, not {CARD_NAMES[waste]}: "
                    'for any other card, use a game file with first_waste = "dealt"'
                )
        self.check_counts(deal_line.replace(bytes([UNKNOWN]), b"") if allow_unknown else deal_line)

    def check_deck_order(self, deal_line: bytes) -> None:
        """Raise an error if the line's known cards cannot come from the decks in their order."""
        deck = self.deck_for(deal_line)
        parts = zip(self.deck.parts, self.deck.part_places, strict=True)
        for number, (part, places) in enumerate(parts, 1):
            surplus = Counter(deck[places]) - Counter(part)
            del surplus[UNKNOWN]
            if surplus:
                raise TripeaksError(
                    f"deck {number} has too few {CARD_NAMES[min(surplus)]} for this deal: "
                    f"{self.title} deals all the cards of one deck before it opens the next"
                )

    def check_counts(self, cards: bytes) -> None:
        """Raise an error if `cards` has more copies of a card than the game does."""
        surplus = Counter(cards) - self.cards
        if UNKNOWN in surplus:
            raise TripeaksError("?? stands for an unknown card, but every card must be known here")
        if surplus:
            card = next(iter(surplus))
            copies = cards.count(card)
            times = {1: "once", 2: "twice"}.get(copies, f"{copies} times")
            message = (
                f"{CARD_NAMES[card]} appears {times}, but the deck of {self.title} has "
                f"{self.cards[card] or 'none'}"
            )
            if len(self.opened_parts) < len(self.deck.parts):
                message += ", as a further deck is opened only when the one before runs out"
            raise TripeaksError(message)

    def require_plain(self, what: str) -> None:
        """Raise an error if the game has special cards, which the feature `what` cannot handle."""
        if self.specials:
            kinds = ", ".join(dict.fromkeys(entry.kind for entry in self.specials.entries))
            raise TripeaksError(
                f"{what} does not support {self.title}, which has special cards ({kinds})"
            )

    @property
    def undo_by_default(self) -> bool:
        """Return whether `play` allows undo by default.

        Undo is off if the whole tableau is face up and there is a stock, because it would then
        serve only to peek at the next stock card.
        """
        return self.layout.face_up != self.layout.full or not self.stock_size

    @property
    def title(self) -> str:
        return _TITLES.get(self.name, self.name) if self.built_in else self.name

    def to_json(self) -> dict[str, Any]:
        """Return the JSON keys that identify this variant in a command's output."""
        keys = {
            "game": self.name,
            "wrap": self.wrap,
            "queens_on_kings": self.queens_on_kings,
            "stock_size": self.stock_size,
            "scoring": self.scoring.name,
        }
        if not self.built_in:
            keys["game_key"] = self.key
        return keys

    def __str__(self) -> str:
        kings = "Queens on Kings" if self.queens_on_kings else "nothing on a King"
        rules = ["Ace and King connect" if self.wrap else f"no wrap, {kings}"]
        if self.stock_size + self.reserve_size != self.deck.left_for_stock(self.layout):
            rules.append(f"stock of {self.stock_size}")
        if self.scoring.name != DEFAULT_SCORING:
            rules.append(f"{self.scoring.name} scoring")
        return f"{self.title} ({', '.join(rules)})"
