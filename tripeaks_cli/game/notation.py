"""Read and write moves as text.

A move is `d` for a draw, or a card such as `7H`. If two open cards have the same name, the spot is
added, as in `7H@12`. In a game with special cards the spot is always written, and a card is named
by the face that it shows at that moment.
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
NOT_A_MOVE = "that is not a move: a card is written as 7H, a spot as @12, and a draw as d"
BARE_NUMBER_RULE = (
    "a bare number is read as a rank, and a card's place is written @spot, such as @12 "
    "(`tripeaks games GAME` shows the spots)"
)


def split_moves(text: str) -> list[str]:
    """Split a move list into words at its spaces and commas."""
    return text.replace(",", " ").split()


def has_bare_number(words: Iterable[str]) -> bool:
    """Return whether any word is a bare number, which in other programs names a column."""
    return any(word.isdecimal() for word in words)


def spell_move(position: Position, move: Move) -> str:
    if move == DRAW:
        return "d"
    cards = position.deal.tableau
    name = CARD_NAMES[cards[move]]
    is_ambiguous = cards.count(cards[move]) > 1 and len(_open_named(position, name)) > 1
    return f"{name}@{move}" if is_ambiguous or position.variant.specials else name


def write_moves(position: Position, moves: Iterable[Move]) -> tuple[str, Position]:
    """Return a move list as text, and the position after it. Raise an error for an illegal move."""
    words = []
    for move in moves:
        words.append(spell_move(position, move))
        position = position.play(move)
    return " ".join(words), position


def spell_moves(position: Position, moves: Iterable[Move]) -> str:
    """Return a move list as text."""
    text, _ = write_moves(position, moves)
    return text


def parse_move(
    position: Position, word: str, *, ranks_alone: bool = False, named_draws: bool = False
) -> Move:
    """Return the move that a word names. Whether the card fits the waste card is not checked.

    With `ranks_alone`, a rank without a suit names a card. With `named_draws`, the name of the
    next stock card means a draw, unless an open card has the same name.
    """
    # Programs write nearly every move in one of two ways, which are tried first for speed.
    if word == "d":
        return DRAW
    cards, card = position.deal.tableau, CARD_BY_NAME.get(word)
    if card is not None and cards.count(card) == 1 and position.is_open(cards.index(card)):
        position.refuse_if_over()
        return cards.index(card)
    with_spot = _WITH_SPOT.fullmatch(word)
    name = plain_name(with_spot[1] if with_spot else word)
    if ranks_alone and name not in CARD_BY_NAME:
        rank = rank_named(name)
        if rank is not None:
            name = CARD_NAMES[4 * rank][0]  # the rank's letter
    if name in _DRAW_NAMES and not with_spot:
        return DRAW
    names_a_card = name in CARD_BY_NAME or (ranks_alone and name in _RANK_NAMES)
    if not (names_a_card or (with_spot and not name)):
        raise NotAMoveError(NOT_A_MOVE)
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
    """Rewrite a move in the only spelling that `solver/referee.py` reads, such as `TH` for `10h`.

    `parse_move` gives both spellings the same meaning. A word that is not a move stays invalid.
    """
    if word in _USUAL_WORDS:
        return word
    if with_spot := _WITH_SPOT.fullmatch(word):
        return f"{plain_name(with_spot[1])}@{int(with_spot[2])}"
    name = plain_name(word)
    if name in _DRAW_NAMES:
        return "d"
    return name if name in CARD_BY_NAME else "?"


def _open_named(position: Position, name: str) -> list[int]:
    """Return the open spots whose cards match `name`, which is a card or a rank's letter."""
    cards = enumerate(position.deal.tableau)
    return [s for s, card in cards if CARD_NAMES[card].startswith(name) and position.is_open(s)]


def _checked_spot(position: Position, spot: int, name: str) -> int:
    """Return `spot`, after checking that it is open and that its card matches `name`."""
    size = position.variant.layout.size
    if spot >= size:
        raise IllegalMoveError(f"there is no spot {spot}: the spots are 0 to {size - 1}")
    if not position.is_open(spot):
        raise IllegalMoveError("that card is not open")
    actual = CARD_NAMES[position.deal.tableau[spot]]
    if not actual.startswith(name):
        raise IllegalMoveError(f"spot {spot} holds {actual[: len(name)]}, not {name}")
    return spot


def read_moves(
    position: Position, text: str, *, ranks_alone: bool = False, named_draws: bool = False
) -> tuple[list[Move], Position]:
    """Return the moves of a move list such as "7H 8S d QD", and the position after them."""
    moves = []
    words = split_moves(text)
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
    _, end = read_moves(position, text, ranks_alone=ranks_alone, named_draws=named_draws)
    return end
