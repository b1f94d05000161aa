"""The screens of a game at a terminal. Every game fits 80 x 24, and a larger window is used too."""

from os import terminal_size
from typing import NamedTuple

from tripeaks_cli.game.cards import WILD, Move
from tripeaks_cli.game.grid import WIDTH
from tripeaks_cli.game.position import Status
from tripeaks_cli.game.specials import Kind
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.play import messages
from tripeaks_cli.play.game import Game
from tripeaks_cli.render.drawing import (
    OPEN_CARD_LIST,
    Drawing,
    centred,
    draw_cards,
    indented,
    largest_drawing,
)
from tripeaks_cli.render.text import BLUE, DIM, GOLD, Style, draw_legend, draw_next_cards, keys_of
from tripeaks_cli.wording import wrapped

STANDARD_WINDOW = terminal_size((80, 24))
_FEWEST_COLUMNS = 40
_FEWEST_NOTICE_LINES = 3
_MOST_NOTICE_LINES = 5
_REMINDER = "Take a card that is one rank above or below the waste card."
_GAP = "   "  # between the items of a line


def _width(window: terminal_size) -> int:
    return window.columns - 1  # A line that fills the last column would wrap on some terminals.


# --- The game


class Notices(NamedTuple):
    """What the screen shows besides the position."""

    ending: list[str]  # the summary of a finished game
    message: str = ""  # the answer to the last key
    hint: Move | None = None  # the move to highlight
    reminder: bool = False  # whether to state the rule


def drawing_for(game: Game, window: terminal_size) -> Drawing | None:
    """Return the way to draw the game's cards, or None if the window is too small for them.

    The answer does not depend on the position, so the cards keep their size during play.
    """
    if window.columns < _FEWEST_COLUMNS:
        return None
    width = _width(window)
    rules = draw_legend(game.history[0], Style(), width=min(width, WIDTH))
    # A wide screen has one status line and two lines of keys, and a narrow one has the reverse.
    # Both have a line for the chain's banner.
    text_lines = 4 + len(rules) + _FEWEST_NOTICE_LINES
    drawing = largest_drawing(game.variant, width, window.lines - text_lines)
    is_standard = (
        window.columns >= STANDARD_WINDOW.columns and window.lines >= STANDARD_WINDOW.lines
    )
    return drawing or (OPEN_CARD_LIST if is_standard else None)


def game_lines(game: Game, notices: Notices, style: Style, window: terminal_size) -> list[str]:
    """Return the screen of a game, or a warning if the window is too small for the game."""
    drawing = drawing_for(game, window)
    if drawing is None:
        return _too_small(window)
    width = _width(window)
    cards = draw_cards(
        game.position, drawing, style, width, remembered=game.remembered_spots, hint=notices.hint
    )
    top = [*(centred(line, width) for line in _heading(game, style, width)), *cards]
    keys = [centred(line, width) for line in _key_lines(game, drawing, width)]
    bottom = [*_special_rules(game, style, width), *keys]
    room = window.lines - len(top) - len(bottom)
    if room >= _MOST_NOTICE_LINES and width >= WIDTH:
        bottom.append(centred(_frames(game, style), width))
        room -= 1
    room = min(max(room, 1), _MOST_NOTICE_LINES)
    middle = [centred(line, width) for line in _notice_lines(game, notices, style, width, room)]
    return _in_middle([*top, *middle, *bottom], window)


def _too_small(window: terminal_size) -> list[str]:
    text = (
        f"This window is too small for the game. Enlarge it from {window.columns} x {window.lines} "
        f"to {STANDARD_WINDOW.columns} x {STANDARD_WINDOW.lines}, or press q to quit."
    )
    return _in_middle(wrapped(text, max(_width(window), 1)), window)


def _in_middle(lines: list[str], window: terminal_size) -> list[str]:
    """Put empty lines above these lines, so that they are in the middle of the window."""
    return [""] * ((window.lines - len(lines)) // 2) + [line.rstrip() for line in lines]


def _heading(game: Game, style: Style, width: int) -> list[str]:
    """Return the game's name and figures, and a line for the banner of a long chain."""
    status = [messages.status_line(game)]
    if width < WIDTH:
        status = [messages.title(game), messages.figures(game.position)]
    chain = messages.chain_banner(game)
    banner = style.paint(chain, **GOLD) if chain else ""
    return [*(style.paint(line[:width], bold=True) for line in status), banner]


def _special_rules(game: Game, style: Style, width: int) -> list[str]:
    """Return the rules of the special cards.

    A rule is dropped when its cards are gone. It leaves an empty line, so that nothing else moves.
    """
    block_width = min(width, WIDTH)
    at_start = draw_legend(game.history[0], style, width=block_width)
    rules = draw_legend(game.position, style, width=block_width)
    return indented(rules, block_width, width) + [""] * (len(at_start) - len(rules))


def _notice_lines(game: Game, notices: Notices, style: Style, width: int, room: int) -> list[str]:
    """Return exactly `room` lines, with any remembered stock cards and the notices."""
    width = min(width, WIDTH)
    message = wrapped(notices.message, width)
    lines = draw_next_cards(game.remembered_stock, style, width)
    if notices.ending:
        result, *details = wrapped("\n".join(notices.ending), width)
        lines = [style.paint(result, bold=True), *details]
    elif notices.reminder:
        lines += wrapped(_REMINDER, width)
    # If there are too few lines, the message comes first. A game's summary is printed again when
    # the player quits.
    lines = lines[: max(room - len(message), 0)] + message
    if len(lines) < room:
        lines.insert(0, "")
    return (lines + [""] * room)[:room]


def _key_lines(game: Game, drawing: Drawing, width: int) -> list[str]:
    """Return the keys that are of use now. A narrow screen lists only the main ones."""
    status = game.position.status
    draw = ["space/d draw"] if game.variant.has_stock else []
    leave = ["? help", "q quit"]
    if width < WIDTH:
        main = [*draw, "h hint"] if status is Status.PLAYING else ["r restart", "n next"]
        return [_GAP.join(main + leave)]
    moves = [_take_keys(game.variant, drawing), *draw] if status is Status.PLAYING else []
    moves.append("u/Ctrl+Z undo" if game.allows_undo else "no undo (see --undo)")
    advice = {
        Status.PLAYING: ["h hint", "c can I still win?"],
        Status.LOST: ["h when did I go wrong?"],
        Status.WON: [],
    }[status]
    return [_GAP.join(moves), _GAP.join([*advice, "r restart", "n next", "g go to", *leave])]


def _take_keys(variant: Variant, drawing: Drawing) -> str:
    side = "after" if drawing.size.key_is_beside else "above"
    count = len(set(keys_of(variant.layout)))
    if count > 10:
        return f"each key takes the card {side} it"
    digits = {1: "1", 10: "1-9,0"}.get(count, f"1-{count}")
    return f"{digits} take the card {side} that key"


def _frames(game: Game, style: Style) -> str:
    """Return the line that explains the characters around a card, such as the stars of *7H*."""
    if game.position.status is not Status.PLAYING:
        return ""
    frames = [f"{style.paint('*..*', **GOLD)} can be taken", f"{style.paint('>..<', **BLUE)} hint"]
    layout = game.variant.layout
    if layout.wild & ~layout.face_up:
        frames.append(f"{style.paint('(..)', **DIM)} face down, but known")
    elif game.allows_undo:
        frames.append(f"{style.paint('(..)', **DIM)} seen before an undo")
    return _GAP.join(frames)


# --- The help


def help_pages(game: Game, window: terminal_size) -> list[list[str]]:
    """Return the screens of the help. A standard window needs only one."""
    width = min(_width(window), WIDTH)
    lines = wrapped("\n".join([*_rules(game.variant), "", *_key_table(game)]), width)
    per_page = window.lines - 2
    pages = []
    for first in range(0, len(lines), per_page):
        is_last = first + per_page >= len(lines)
        prompt = "Press any key to return to the game." if is_last else "Press any key for more."
        page = [*lines[first : first + per_page], "", prompt]
        pages.append(_in_middle(indented(page, width, _width(window)), window))
    return pages


def _rules(variant: Variant) -> list[str]:
    """Return the paragraphs that explain how to play this variant."""
    aim = "Clear the goal cards" if variant.specials.at[Kind.GOAL] else "Clear all the cards"
    take = [
        f"{aim} to win. You can take a card if no other card covers it, and it is one rank above "
        "or below the waste card. It then becomes the waste card. Suits do not matter.",
        "The ranks are A 2 3 4 5 6 7 8 9 T J Q K, where T is ten.",
        "Ace and King are neighbours." if variant.wrap else "Ace and King are not neighbours.",
    ]
    if not variant.queens_on_kings:
        take.append("Not even a Queen goes on a King.")
    if WILD in variant.cards:
        take.append("A wild (WW) goes on any card, and any card goes on a wild.")
    if not variant.has_first_waste:
        take.append("Your first take can be any open card.")
    draw = []
    if variant.has_stock:
        draw.append("At any time, you can draw a new waste card from the stock.")
    draw.append("You lose when no move is left.")
    _, chain_step = variant.scoring.chain
    if variant.has_stock and chain_step:
        draw.append("Takes with no draw between them make a chain, and long chains score the most.")
    return [" ".join(take), "", " ".join(draw)]


def _key_table(game: Game) -> list[str]:
    keys = {}
    if game.variant.has_stock:
        keys["space, d"] = "Draw a card."
    if game.allows_undo:
        keys["u, Ctrl+Z"] = "Undo a move."
    keys |= {
        "h": "Show the next move of a win.",
        "c": "Check whether you can still win.",
        "r": "Restart this board.",
        "n": "Open the next board.",
        "g": "Go to a board by its number or name.",
        "b": "Go back to the game that you left.",
        "q": "Quit.",
    }
    rows = [f"{key:<11}{meaning}" for key, meaning in keys.items()]
    return ["To take a card, press the key that is shown with it. The other keys are:", *rows]
