"""One screenful of a game, within 80 x 24 whatever the layout."""

import textwrap
from typing import NamedTuple

from tripeaks_cli.game.cards import Move
from tripeaks_cli.game.layout import Layout
from tripeaks_cli.play import messages
from tripeaks_cli.play.drawing import INDENT, KeyPlace, draw_piles, draw_with_keys, faces_of
from tripeaks_cli.play.game import Game
from tripeaks_cli.play.grid import MARGIN, ROOMY_PITCH, WIDTH, grid_of
from tripeaks_cli.play.keys import keys_of
from tripeaks_cli.play.style import BLUE, DIM, GOLD, Style

HEIGHT = 24
_MESSAGE_LINES = 4
# The tallest tableau that leaves room for everything else, and that leaves room for a tight screen.
_ROOMY_TABLEAU, _TALLEST_TABLEAU = 12, 16


class Notices(NamedTuple):
    ending: list[str]
    message: str = ""
    hint: Move | None = None


def key_place(layout: Layout) -> KeyPlace:
    if (grid := grid_of(layout)) and 2 * len(grid) <= _TALLEST_TABLEAU:
        return KeyPlace.BELOW
    if (grid := grid_of(layout, ROOMY_PITCH)) and len(grid) <= _TALLEST_TABLEAU:
        return KeyPlace.BESIDE
    return KeyPlace.LISTED


def screen(game: Game, notices: Notices, style: Style) -> list[str]:
    position, place = game.position, key_place(game.variant.layout)
    faces = faces_of(position, style, remembered=game.remembered_spots, hint=notices.hint)
    tableau = draw_with_keys(position, faces, place)
    piles, seen_stock = [
        *draw_piles(position, style, remembered=game.remembered_stock, hint=notices.hint),
        "",
    ][:2]
    status = style.paint(messages.status_line(game)[:WIDTH], bold=True)
    chain = messages.chain_banner(game)
    banner = chain and style.paint(chain, **GOLD)
    if len(tableau) <= _ROOMY_TABLEAU:
        top = [status, banner and f"{'':14}{banner}", *tableau, piles, seen_stock]
        bottom = [*_key_help(game, place), _legend(game, style)]
    else:
        top = [status, *tableau, piles + (banner and f"{'':6}{banner}"), seen_stock]
        bottom = _key_help(game, place)
    return [*top, *_said(notices, style, HEIGHT - len(top) - len(bottom)), *bottom]


def _said(notices: Notices, style: Style, room: int) -> list[str]:
    def wrapped(texts: list[str]) -> list[str]:
        return [line for text in texts for line in textwrap.wrap(text, WIDTH - MARGIN)]

    ending, message = wrapped(notices.ending), wrapped([notices.message])
    if ending:
        ending[0] = style.paint(ending[0], bold=True)
    # The answer to the last key comes before the end of the ending, which quitting prints again.
    lines = ending[: max(1, room - len(message))] + message
    lines += [""] * (_MESSAGE_LINES - len(lines))
    return [INDENT + line for line in lines[:room]]


def _key_help(game: Game, place: KeyPlace) -> list[str]:
    count = len(set(keys_of(game.variant.layout)))
    side = "above" if place is KeyPlace.BELOW else "after"
    take = f"a key takes the card {side} it"
    if count <= 10:
        digits = {1: "1", 10: "1-9,0"}.get(count, f"1-{count}")
        take = f"{digits} take the card {side} that key"
    undo = "u/Ctrl+Z undo" if game.allows_undo else "no undo (see --undo)"
    return [
        f"{INDENT}{take}   space/d draw   {undo}",
        f"{INDENT}h hint   c does it still solve?   r restart   n next board   q quit",
    ]


def _legend(game: Game, style: Style) -> str:
    marks = [f"{style.paint('*..*', **GOLD)} can be taken", f"{style.paint('>..<', **BLUE)} hint"]
    layout = game.variant.layout
    if layout.wild & ~layout.face_up:
        marks.append(f"{style.paint('(..)', **DIM)} face down, but known")
    elif game.allows_undo:
        marks.append(f"{style.paint('(..)', **DIM)} seen before an undo")
    return INDENT + "   ".join(marks)
