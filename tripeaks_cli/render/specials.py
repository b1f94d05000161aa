"""How special cards are shown: a mark on each card, and a legend with a line for each rule."""

from collections import defaultdict
from collections.abc import Callable
from string import ascii_uppercase
from typing import Any

from tripeaks_cli.game.cards import Card
from tripeaks_cli.game.position import Position
from tripeaks_cli.game.specials import Kind, Special

# The kinds that put a mark on a card. If a card is of several kinds and there is room for only one
# mark, the kind that comes first here is shown.
_MARKED = (Kind.FUSE, Kind.ROPE, Kind.TICK, Kind.GOAL)
_MARKS = {Kind.FUSE: "!", Kind.ROPE: "~", Kind.GOAL: "$", Kind.PLUS: "+N", Kind.PAIR: "&A &a"}
_TICK_MARKS = {(1, "move"): "^", (-1, "move"): "v", (1, "draw"): "+", (-1, "draw"): "-"}


def mark_of(entry: Special) -> str:
    return _TICK_MARKS.get((entry.step, entry.on)) or _MARKS.get(entry.kind, "")


def rule_of(entry: Special) -> str:
    """Return the entry's rule in words, short enough for one line of the screen."""
    way = "up" if entry.step > 0 else "down"
    return {
        Kind.ROPE: "play the card once to cut its rope, which discards the waste card",
        Kind.PLUS: f"when the tile is open, it adds cards to the {entry.to} of the stock",
        Kind.PAIR: "a tile and its partner leave as soon as both are open",
        Kind.TICK: f"while the card is open, its rank goes {way} by one after each {entry.on}",
        Kind.FUSE: "once the card is open, take it in time or lose",
        Kind.GOAL: "you win as soon as all goal cards are gone",
        Kind.STREAK: f"every {entry.count} takes in a row put a {entry.gives} on top of the stock",
    }[entry.kind]


def _json_rule(entry: Special) -> str:
    """Return the value of the JSON key `rule`. Programs may compare it, so it must not change."""
    way = "up" if entry.step > 0 else "down"
    return {
        Kind.ROPE: "the first move on it only cuts the rope, and uses up the waste card",
        Kind.PLUS: f"once open, the tile leaves and adds its cards to the stock's {entry.to}",
        Kind.PAIR: "once a tile and its partner are both open, both leave",
        Kind.TICK: f"while it is open, its rank steps {way} with each {entry.on}",
        Kind.FUSE: "once it is open, take it in time or you lose",
        Kind.GOAL: "you win as soon as all goal cards are gone",
        Kind.STREAK: f"each {entry.count} takes in a row put a {entry.gives} on top of the stock",
    }[entry.kind]


def in_force(position: Position, entry: Special, spots: tuple[int, ...]) -> list[int]:
    """Return those of `spots` at which the entry still applies.

    A rope applies until it is cut. Any other kind applies until its card has left the tableau.
    """
    return list(filter(position.is_roped if entry.kind is Kind.ROPE else position.holds, spots))


def marks_at(position: Position, spot: int) -> str:
    """Return the marks of the card at a spot. For a tile, use `tile_name` instead."""
    entries = (position.variant.specials.at[kind].get(spot) for kind in _MARKED)
    return "".join(mark_of(e) for e in entries if e and in_force(position, e, (spot,)))


def tile_name(position: Position, spot: int) -> str:
    """Return a name such as +3 for a plus tile, or &A and &a for the two sides of a pair."""
    specials = position.variant.specials
    if plus := specials.at[Kind.PLUS].get(spot):
        return f"+{plus.count}"
    pair = specials.at[Kind.PAIR][spot]
    letter = ascii_uppercase[specials.of_kind(Kind.PAIR).index(pair) % len(ascii_uppercase)]
    return f"&{letter if spot in pair.spots else letter.lower()}"


def legend(
    position: Position, name: Callable[[Card], str], *, all_face_up: bool = False
) -> list[str]:
    """Return a line for each rule that still applies. `name` returns a card's name as text."""

    def card(spot: int) -> str:
        shows = all_face_up or position.is_face_up(spot)
        return name(position.deal.tableau[spot]) if shows else "##"

    # Entries share a line if they differ only in their spots and `count`. The `count` of a streak
    # is kept, because the text of its rule includes that number.
    spots_by_rule: dict[Special, list[int]] = defaultdict(list)
    for entry in position.variant.specials.entries:
        rule = entry._replace(spots=(), partners=(), count=0 if entry.spots else entry.count)
        spots_by_rule[rule] += in_force(position, entry, entry.spots + entry.partners)
    return [
        f"{mark_of(rule):1} {rule.kind}: {rule_of(rule)}{_details(position, rule, spots, card)}"
        for rule, spots in spots_by_rule.items()
        if spots or rule.kind is Kind.STREAK
    ]


def _details(
    position: Position, rule: Special, spots: list[int], card: Callable[[int], str]
) -> str:
    """Return the text that follows a rule in the legend.

    For a fuse, this gives the moves or takes that each card has left. For any other rule, it names
    the cards to which the rule applies but which show the mark of a different rule.
    """
    if rule.kind is Kind.FUSE:
        left = (f"{position.special.fuses[spot]} for {card(spot)}" for spot in sorted(spots))
        return f". {rule.on.capitalize()}s left: {', '.join(left)}"
    shown = {spot: marks_at(position, spot)[:1] for spot in spots}
    unmarked = [card(spot) + mark for spot, mark in shown.items() if mark not in mark_of(rule)]
    return f" (also applies to {', '.join(unmarked)})" if unmarked else ""


def specials_json(position: Position) -> list[dict[str, Any]]:
    """Return the game's special entries as JSON, each with only the spots where it applies."""
    listed = []
    for entry in position.variant.specials.entries:
        keys = entry.to_json()
        for side in keys.keys() & {"spots", "partners"}:
            keys[side] = in_force(position, entry, keys[side])
        if entry.kind is Kind.FUSE:
            keys["left"] = [position.special.fuses[spot] for spot in keys["spots"]]
        listed.append(keys | {"rule": _json_rule(entry)})
    return listed
