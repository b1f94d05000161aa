"""Moves as text: `d`, a card such as `7H`, or `7H@12` where two open cards are the same.

A game with special cards always writes the spot, and the card as it then shows.
"""

import re
from collections.abc import Iterable

from tripeaks_cli.errors import IllegalMoveError, NotAMoveError
from tripeaks_cli.game.cards import (
    CARD_BY_NAME,
    CARD_NAMES,
    DRAW,
    RANKS,
    Move,
    plain_name,
    rank_named,
)
from tripeaks_cli.game.position import Position
from tripeaks_cli.wording import as_word

_WITH_SPOT = re.compile(r"(.*)@(\d{1,3})", re.ASCII)
_RANK_NAMES = {*RANKS, "W"}
_DRAW_NAMES = ("D", "DRAW")
_USUAL_WORDS = {"d", *CARD_BY_NAME}
BARE_NUMBER_RULE = (
    "a bare number is read as a rank, and a place is written @spot, such as @12 "
    "(`tripeaks games GAME` shows the spots)"
)


def split_moves(text: str) -> list[str]:
    """Split a move list into its words, which spaces or commas separate."""
    return text.replace(",", " ").split()


def has_bare_number(words: Iterable[str]) -> bool:
    """Return whether a move is a number alone, which other programs use for a column."""
    return any(word.isdecimal() for word in words)


def spell_move(position: Position, move: Move) -> str:
    if move == DRAW:
        return "d"
    cards = position.deal.tableau
    name = CARD_NAMES[cards[move]]
    has_twin = cards.count(cards[move]) > 1 and len(_open_named(position, name)) > 1
    return f"{name}@{move}" if has_twin or position.variant.specials else name


def write_line(position: Position, moves: Iterable[Move]) -> tuple[str, Position]:
    """The text of a line of play, and the position after it. An illegal move is refused."""
    words = []
    for move in moves:
        words.append(spell_move(position, move))
        position = position.play(move)
    return " ".join(words), position


def spell_line(position: Position, moves: Iterable[Move]) -> str:
    return write_line(position, moves)[0]


def parse_move(
    position: Position, word: str, *, ranks_alone: bool = False, named_draws: bool = False
) -> Move:
    """Return the move that a word names. `Position.play` checks whether the card fits.

    With `ranks_alone`, a rank without a suit names a card. With `named_draws`, the name of the
    next stock card means a draw, unless an open card has the same name.
    """
    with_spot = _WITH_SPOT.fullmatch(word)
    name = plain_name(with_spot[1] if with_spot else word)
    if ranks_alone and name not in CARD_BY_NAME and (rank := rank_named(name)) is not None:
        name = CARD_NAMES[4 * rank][0]
    if name in _DRAW_NAMES and not with_spot:
        return DRAW
    names_a_card = name in CARD_BY_NAME or (ranks_alone and name in _RANK_NAMES)
    if not (names_a_card or (with_spot and not name)):
        raise NotAMoveError("that is not a move: give a card such as 7H, or d to draw")
    position.refuse_if_over()
    if with_spot:
        return _checked_spot(position, int(with_spot[2]), name)
    spots = _open_named(position, name)
    if len(spots) > 1:
        choices = " or ".join(f"{name}@{spot}" for spot in spots)
        places = "; ".join(map(position.variant.layout.describe, spots))
        raise IllegalMoveError(f"more than one open card is {name}: write {choices} ({places})")
    if spots:
        return spots[0]
    if named_draws and position.stock and CARD_NAMES[position.stock[0]] == name:
        return DRAW
    raise IllegalMoveError("that card is not open")


def usual_spelling(word: str) -> str:
    """A word that `parse_move` takes for the same move, in the one spelling of the referee."""
    if word in _USUAL_WORDS:
        return word
    if with_spot := _WITH_SPOT.fullmatch(word):
        return f"{plain_name(with_spot[1])}@{int(with_spot[2])}"
    name = plain_name(word)
    return "d" if name in _DRAW_NAMES else name if name in CARD_BY_NAME else "?"


def _open_named(position: Position, name: str) -> list[int]:
    cards = enumerate(position.deal.tableau)
    return [s for s, card in cards if CARD_NAMES[card].startswith(name) and position.is_open(s)]


def _checked_spot(position: Position, spot: int, name: str) -> int:
    if spot >= (size := position.variant.layout.size):
        raise IllegalMoveError(f"there is no spot {spot}: they are 0 to {size - 1}")
    if not position.is_open(spot):
        raise IllegalMoveError("that card is not open")
    if not (there := CARD_NAMES[position.deal.tableau[spot]]).startswith(name):
        raise IllegalMoveError(f"spot {spot} holds {there[: len(name)]}, not {name}")
    return spot


def read_line(
    position: Position, text: str, *, ranks_alone: bool = False, named_draws: bool = False
) -> tuple[list[Move], Position]:
    """Return the moves of a move list such as "7H 8S d QD", and the position after them."""
    moves, words = [], split_moves(text)
    for count, word in enumerate(words, 1):
        try:
            move = parse_move(position, word, ranks_alone=ranks_alone, named_draws=named_draws)
            position = position.play(move)
        except IllegalMoveError as error:
            message = f"move {count} ({as_word(word)}): {error}"
            if ranks_alone and has_bare_number(words[:count]):
                message += f". Note that {BARE_NUMBER_RULE}"
            raise IllegalMoveError(message) from None
        moves.append(move)
    return moves, position


def after(
    position: Position, text: str, *, ranks_alone: bool = False, named_draws: bool = False
) -> Position:
    """Return the position that a move list leads to."""
    _, end = read_line(position, text, ranks_alone=ranks_alone, named_draws=named_draws)
    return end
