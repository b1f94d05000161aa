"""The phrases that several commands share."""

from typing import TYPE_CHECKING

from tripeaks_cli.game.cards import CARD_NAMES, NO_CARD, spell

if TYPE_CHECKING:
    from tripeaks_cli.game.position import Position


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def as_read(position: "Position") -> str:
    """Enough of a typed board for its typist to see whether it was read in the right order."""
    from_left = sorted(
        position.open_spots(), key=lambda spot: position.variant.layout.spots[spot].x
    )
    open_cards = spell(position.deal.tableau[spot] for spot in from_left)
    waste = "none" if position.waste == NO_CARD else CARD_NAMES[position.waste]
    return (
        f"Read as: open cards {open_cards or 'none'}; waste {waste}; "
        f"next stock card {spell(position.stock[:1]) or 'none'}."
    )


def percent(chance: float) -> str:
    """Rounding never makes a certainty."""
    if 0 < chance < 0.001:
        return "<0.1%"
    return ">99.9%" if 0.999 < chance < 1 else f"{chance:.1%}"


def duration(seconds: float) -> str:
    for noun, length in (("year", 31_557_600), ("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * length:
            return counted(round(seconds / length), noun)
    return counted(round(seconds), "second")
