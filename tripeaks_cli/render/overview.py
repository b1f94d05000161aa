"""The output of `games`: the list of games, and the description of one game."""

import json
import textwrap
from itertools import starmap
from typing import Any, NamedTuple

from tripeaks_cli.game.cards import CARD_NAMES
from tripeaks_cli.game.gamefile import definition_of
from tripeaks_cli.game.grid import WIDTH, grid_of
from tripeaks_cli.game.layout import Layout, count_tableaux
from tripeaks_cli.game.scoring import Scoring
from tripeaks_cli.game.specials import Special
from tripeaks_cli.game.variant import Shuffle, Variant
from tripeaks_cli.render.specials import rule_of
from tripeaks_cli.render.text import INDENT, draw_grid
from tripeaks_cli.solver.engine import is_swept
from tripeaks_cli.wording import counted

_SOLVERS = {
    "sweep": "sweep, which proves every answer",
    "search": "search, which may leave a deal undecided (see --effort)",
}


class Summary(NamedTuple):
    """A row of the list of games."""

    game: str
    spots: int
    stock_size: int
    decks: int
    tableaux: int
    solver: str

    @classmethod
    def of(cls, variant: Variant) -> "Summary":
        return cls(
            game=variant.name,
            spots=variant.layout.size,
            stock_size=variant.stock_size,
            decks=variant.deck.decks,
            tableaux=count_tableaux(variant.layout),
            solver="sweep" if is_swept(variant) else "search",
        )

    def to_json(self) -> dict[str, Any]:
        return self._asdict()


def listing(summaries: list[Summary]) -> list[str]:
    row = "{:<14}{:>5}{:>7}{:>7}{:>16}  {}".format
    return [
        row("Game", "Spots", "Stock", "Decks", "Tableaux", "Solver"),
        *(
            row(s.game, s.spots, s.stock_size, s.decks, f"{s.tableaux:,}", s.solver)
            for s in summaries
        ),
    ]


def overview(variant: Variant) -> list[str]:
    """Return the lines that describe one game."""
    summary = Summary.of(variant)
    decks, wilds, first_waste, shuffle = variant.deck
    cards = counted(decks, "deck")
    if wilds:
        cards += f" and {counted(wilds, 'wild')}"
    if shuffle is Shuffle.DECK_BY_DECK:
        cards += ", shuffled deck by deck"
    facts = {
        "Spots": summary.spots,
        "Deck": cards,
        "First waste": CARD_NAMES[first_waste] if isinstance(first_waste, int) else first_waste,
        "Stock": variant.stock_size,
        "Scoring": _points(variant.scoring),
        "Tableaux": f"{summary.tableaux:,}",
        "Solver": _SOLVERS[summary.solver],
    }
    rows = [f"{INDENT}{label:<13}{value}" for label, value in facts.items()]
    specials = [line for entry in variant.specials.entries for line in _special(entry)]
    return [str(variant), "", *_numbered(variant.layout), "", *rows, *specials]


def _special(entry: Special) -> list[str]:
    """Return the lines that say where a group of special cards lies, and what they do."""
    spots, partners = (", ".join(map(str, side)) for side in (entry.spots, entry.partners))
    where = f"at {spots}"
    if partners:
        where += f" with {partners}"
    if entry.count:
        where += f", count {entry.count}"
    text = f"{where}: {rule_of(entry)}" if spots else rule_of(entry)
    label = f"{INDENT}{entry.kind.capitalize():<13}"
    return textwrap.wrap(text, WIDTH, initial_indent=label, subsequent_indent=" " * len(label))


def _numbered(layout: Layout) -> list[str]:
    """Draw the layout with its spot numbers, or list the spots if it is too large to draw."""
    frames = [_frame(layout, spot) for spot in range(layout.size)]
    cells = {spot: f"{frame[0]}{spot:>2}{frame[1]}" for spot, frame in enumerate(frames)}
    if grid := grid_of(layout):
        lines = draw_grid(grid, cells)
    else:
        lines = []
        for index, spot in enumerate(layout.spots):
            line = f"{INDENT}{cells[index]} at x {spot.x:g}, y {spot.y:g}"
            if spot.covered_by:
                line += f", covered by {', '.join(map(str, spot.covered_by))}"
            lines.append(line)
    legend = {"[]": "[..] face up", "()": "(..) face down until open", "{}": "{..} always a wild"}
    return [*lines, "", INDENT + "   ".join(legend[f] for f in legend if f in frames)]


def _frame(layout: Layout, spot: int) -> str:
    """Return the pair of brackets that shows whether a spot is wild, face up or face down."""
    if layout.wild >> spot & 1:
        return "{}"
    return "[]" if layout.face_up >> spot & 1 else "()"


def _points(scoring: Scoring) -> str:
    chain = ", ".join(str(scoring.for_take(earlier)) for earlier in range(3))
    parts = [f"{chain}, ... for the takes of a chain"]
    if scoring.peaks:
        parts.append(f"{', '.join(map(str, scoring.peaks))} for peaks")
    if scoring.clear:
        parts.append(f"{scoring.clear} for clearing")
    if scoring.stock_left:
        parts.append(f"{scoring.stock_left} for each stock card left")
    return "; ".join(parts)


def game_file_text(variant: Variant) -> str:
    """Return the game file as JSON that is easy to edit.

    Each key, each spot and each entry of `specials` has a line of its own.
    """

    def member(key: str, value: Any) -> str:
        if key not in ("spots", "specials"):
            return f'  "{key}": {json.dumps(value)}'
        return f'  "{key}": [\n' + ",\n".join(f"    {json.dumps(v)}" for v in value) + "\n  ]"

    return "{\n" + ",\n".join(starmap(member, definition_of(variant).items())) + "\n}"
