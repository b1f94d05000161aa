"""Write boards as one self-contained HTML page. docs/reference/web.md describes the page."""

import html
import json
import re
from collections.abc import Sequence
from datetime import date
from importlib.resources import files
from string import Template, ascii_letters
from typing import Any

from numpy.typing import NDArray

from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.game.notation import read_moves
from tripeaks_cli.game.placement import bottom_up, card_rectangles
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.solver.engine import tableaux_up_to_limit
from tripeaks_cli.store.batch import Batch
from tripeaks_cli.store.columns import LEVEL, PAR
from tripeaks_cli.store.pack import game_json

MAX_BOARDS = 100_000
PAGE_COLUMNS = ("solvable", "solution", PAR)  # the columns that a page needs, besides the deals

# The page's scripts, apart from the module. Each comes after the scripts that it imports.
_SCRIPTS = (
    *("dom", "faces", "words", "storage", "boards", "address", "hints"),
    *("table", "chooser", "dialogs", "page"),
)
# A deal is written with one character for each card, which makes a page less than half as large.
# The character at index i stands for the card whose code is i. boards.js decodes them.
_CARD_CHARACTERS = f"{ascii_letters}*".encode().ljust(256)
_IMPORT = re.compile(r'^import \* as (\w+) from "\./\1\.js";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:const|function) (\w+))", re.MULTILINE)
_DECIMALS = 4
# The module's search soon decides any position of a plain game with no more tableaux than Golf. For
# any other game the page holds a win, so that hints can always lead a player from the start.
_SMALL_GAME = 300_000
_FIRST_MOVE_CODE = ord("0")  # A win has one character for each move.


def check_page_room(boards: int) -> None:
    if boards > MAX_BOARDS:
        raise TripeaksError(
            f"a page holds at most {MAX_BOARDS:,} boards: give fewer, or use --limit or --sample"
        )


def page_text(batches: Sequence[Batch], dates: Sequence[date]) -> str:
    """Return the page for these boards. `dates` is empty, or has a date for each board."""
    # Variants are told apart by identity, because equal variants may still be drawn differently.
    variants = {id(batch.origin.variant): batch.origin.variant for batch in batches}
    index_of = {identity: index for index, identity in enumerate(variants)}
    boards = [
        [index_of[id(batch.origin.variant)], str(number), level, _encoded(deal), par, *win]
        for batch in batches
        for number, level, deal, par, win in zip(
            batch.values("number"),
            batch.values(LEVEL),
            batch.columns["deal"],
            batch.columns[PAR],
            _wins(batch),
            strict=True,
        )
    ]
    content = {
        "games": list(map(_game, variants.values())),
        "boards": boards,
        "dates": list(map(date.isoformat, dates)),
    }
    titles = {variant.title for variant in variants.values()}
    return Template(_read("page.html")).substitute(
        title=html.escape(titles.pop() if len(titles) == 1 else "Solitaire"),
        styles=_read("page.css"),
        # Without any <, a name such as </script> cannot end the element that holds this JSON.
        content=json.dumps(content, separators=(",", ":")).replace("<", "\\u003c"),
        module=_inlined("tripeaks"),
        scripts="\n".join(map(_inlined, _SCRIPTS)),
    )


def _encoded(deal_line: NDArray[Any]) -> str:
    return deal_line.tobytes().translate(_CARD_CHARACTERS).decode()


def _is_small(variant: Variant) -> bool:
    return not variant.specials and tableaux_up_to_limit(variant) <= _SMALL_GAME


def _wins(batch: Batch) -> list[list[str]]:
    """Return, for each board, a list of its encoded win if it has one and needs it."""
    if _is_small(batch.origin.variant):
        return [[]] * len(batch)
    wins = []
    for row, known in enumerate(batch.observations()):
        # A level may have been built around a win that the search does not find.
        solution = batch.levels[row].solution if batch.levels else None
        solution = solution or batch.columns["solution"][row]
        with located(f"the solution of {batch.name_of(row)}"):
            moves, end = read_moves(known.position, solution or "")
        wins.append([] if end.cards_left else ["".join(chr(_FIRST_MOVE_CODE + m) for m in moves)])
    return wins


def _game(variant: Variant) -> dict[str, Any]:
    """Return what the page needs to know about a game.

    `entry` is the game as a level pack holds it, but with its spots placed in card widths, and
    without the designer's own values, which are not meant for players.
    """
    entry = game_json(variant)
    rectangles = card_rectangles(variant.layout)
    for z, spot in enumerate(bottom_up(variant.layout)):
        x, y, _, _, rotation = (round(value, _DECIMALS) for value in rectangles[spot])
        entry["spots"][spot] |= {"x": x, "y": y, "z": z, "rotation": rotation, "extra": []}
    entry |= {"card_width": 1, "card_height": round(rectangles[0].height, _DECIMALS)}
    return {
        "title": variant.title,
        "key": variant.key,
        "rules": variant.to_json(),
        "isSmall": _is_small(variant),
        "undo": variant.undo_by_default,
        "toScale": variant.layout.card_size is not None,
        "entry": entry,
    }


def _read(name: str) -> str:
    return files("tripeaks_cli.web").joinpath(name).read_text("utf-8")


def _inlined(name: str) -> str:
    """Convert an ES module to a script that defines one constant, which holds its exports.

    A page that is opened from disk cannot import files. This conversion understands only
    `import * as name from "./name.js"`, `export const` and `export function`.
    """
    source = _IMPORT.sub("", _read(f"{name}.js"))
    exports = ", ".join(match[2] for match in _EXPORT.finditer(source))
    body = _EXPORT.sub(r"\1", source)
    return f'const {name} = (() => {{\n"use strict";\n{body}return {{ {exports} }};\n}})();'
