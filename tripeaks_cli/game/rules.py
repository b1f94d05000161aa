"""A game and its rule switches."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import ACE, KING, RANKS
from tripeaks_cli.game.layouts import LAYOUTS, Layout

DEFAULT_GAME = "tripeaks"
RULE_NAMES = ("game", "wrap", "queens_on_kings")
CLEARING_BONUS = 50


@dataclass(frozen=True)
class Rules:
    game: str
    wrap: bool
    queens_on_kings: bool

    @classmethod
    def of(
        cls, game: str | None = None, wrap: bool | None = None, queens_on_kings: bool | None = None
    ) -> "Rules":
        """Checked rules, with the game's defaults for the switches left out."""
        game = DEFAULT_GAME if game is None else game
        if game not in LAYOUTS:
            raise TripeaksError(f"unknown game {game!r}: choose {' or '.join(LAYOUTS)}")
        if not {wrap, queens_on_kings} <= {None, True, False}:
            raise TripeaksError("wrap and queens_on_kings must be true or false")
        rules = cls(
            game,
            game == "tripeaks" if wrap is None else bool(wrap),
            True if queens_on_kings is None else bool(queens_on_kings),
        )
        if rules.wrap and not rules.queens_on_kings:
            raise TripeaksError(
                "--no-queens-on-kings lets nothing go on a King, but wrap lets an Ace go there: "
                "use it with --no-wrap"
            )
        return rules

    @cached_property
    def layout(self) -> Layout:
        return LAYOUTS[self.game]

    @cached_property
    def fits(self) -> tuple[tuple[bool, ...], ...]:
        """`fits[waste][rank]`: may a card of `rank` go on a waste card of rank `waste`?"""
        ranks = range(len(RANKS))
        return tuple(tuple(self._fits(waste, rank) for rank in ranks) for waste in ranks)

    def _fits(self, waste: int, rank: int) -> bool:
        if waste == KING and not self.queens_on_kings:
            return False
        return abs(waste - rank) == 1 or (self.wrap and {waste, rank} == {ACE, KING})

    @property
    def undo_by_default(self) -> bool:
        """With the whole tableau on show, undo would only serve to look at the next stock card."""
        return self.layout.face_up != self.layout.full

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    def flags(self) -> list[str]:
        """The fewest command-line flags that choose these rules."""
        flags = [] if self.game == DEFAULT_GAME else ["--game", self.game]
        if self.wrap != Rules.of(self.game).wrap:
            flags.append("--wrap" if self.wrap else "--no-wrap")
        return flags if self.queens_on_kings else [*flags, "--no-queens-on-kings"]

    def __str__(self) -> str:
        if self.wrap:
            return f"{self.layout.title} (Ace and King connect)"
        kings = "Queens on Kings" if self.queens_on_kings else "nothing on a King"
        return f"{self.layout.title} (no wrap, {kings})"
