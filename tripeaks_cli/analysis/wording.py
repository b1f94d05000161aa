"""The phrases that the commands and the plot share."""

from typing import Any

from tripeaks_cli.analysis.intervals import percent_with_interval
from tripeaks_cli.game.rules import RULE_NAMES, Rules


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def subject(figures: dict[str, Any]) -> str:
    """Which game, rules and boards the figures are for."""
    first, last = figures["first"], figures["last"]
    noun = {"native": "board", "pysolfc": "PySolFC deal"}.get(figures["numbering"], "deal")
    numbers = f"{noun} {first}" if first == last else f"{noun}s {first}-{last}"
    return f"{Rules(*(figures[name] for name in RULE_NAMES))}, {numbers}"


def unit(figures: dict[str, Any]) -> str:
    return "deal" if figures["numbering"] == "imported" else "first shuffle"


def headline(figures: dict[str, Any]) -> str:
    rate, low, high = percent_with_interval(figures["unsolvable_rate"], figures["ci95"])
    verb = "was" if figures["boards"] == 1 else "were"
    return (
        f"{figures['unsolvable']:,} of {counted(figures['boards'], unit(figures))} {verb} "
        f"unsolvable: {rate} (95% interval {low} to {high})."
    )


def duration(seconds: float) -> str:
    for noun, length in (("year", 31_557_600), ("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * length:
            return counted(round(seconds / length), noun)
    return counted(round(seconds), "second")
