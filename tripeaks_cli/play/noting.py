"""Keep what is known of a game that is played elsewhere, from the words that its player types.

Only ranks count here. A card gets the first suit that is free, so suits are never shown.
"""

from tripeaks_cli.errors import IllegalMoveError, TripeaksError
from tripeaks_cli.game.cards import (
    CARD_BY_NAME,
    CARD_NAMES,
    DRAW,
    UNKNOWN,
    Card,
    Move,
    plain_name,
    rank_of,
)
from tripeaks_cli.game.notation import parse_move
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.game.position import Position
from tripeaks_cli.quoting import printable

WASTE = -1  # in a list of places, beside the spots
_RANK_BY_WORD = {
    word: rank_of(card) for name, card in CARD_BY_NAME.items() for word in (name, name[0])
} | {"1": 0, "0": 9, "11": 10, "12": 11, "13": 12}
_LONGEST_WORD = 20


def rank_name(card: Card) -> str:
    return CARD_NAMES[card][0].replace("T", "10").replace("W", "wild")


def place_name(known: Observation, place: int) -> str:
    return "the waste card" if place == WASTE else known.variant.layout.describe(place)


def unread(known: Observation) -> list[int]:
    """The places whose cards show but are not known, in reading order."""
    position, spots = known.position, known.variant.layout.spots
    unknown = (spot for spot, card in enumerate(known.deal.tableau) if card == UNKNOWN)
    showing = sorted(filter(position.is_face_up, unknown), key=lambda s: (spots[s].y, spots[s].x))
    return showing + [WASTE] * (position.waste == UNKNOWN)


def with_cards(known: Observation, words: list[str]) -> Observation:
    """With the first unread places filled in."""
    places = unread(known)
    if len(words) > len(places):
        raise TripeaksError(f"that is {len(words)} cards, but only {len(places)} turned up")
    for place, word in zip(places, words, strict=False):
        card, deal = _unseen_card(known, word), known.deal
        if place == WASTE:
            deal = deal._replace(waste=card)
        else:
            tableau = deal.tableau[:place] + bytes([card]) + deal.tableau[place + 1 :]
            deal = deal._replace(tableau=tableau)
        known = known._replace(deal=deal)
    return known


def _unseen_card(known: Observation, word: str) -> Card:
    rank = _RANK_BY_WORD.get(plain_name(word))
    if rank is None:
        raise TripeaksError(
            f"{printable(word, _LONGEST_WORD)} is not a card: type a rank such as 7, 10 or K"
        )
    for card in known.unseen():
        if rank_of(card) == rank:
            return card
    raise TripeaksError(
        f"no {rank_name(4 * rank)} is left unseen: check this card, or undo an earlier one"
    )


def after_move(known: Observation, move: Move) -> Observation:
    return Observation.of(known.position.play(move), known.gone)


def with_moves(known: Observation, words: list[str]) -> Observation:
    if not words:
        raise TripeaksError("say which moves you made, as in: made 7 8 d")
    for word in words:
        shown = printable(word, _LONGEST_WORD)
        if unread(known):
            raise TripeaksError(f"a card turns up before {shown}: give the moves up to there first")
        try:
            known = after_move(known, _named_move(known.position, word))
        except IllegalMoveError as error:
            raise IllegalMoveError(f"{shown}: {error}") from None
    return known


def _named_move(position: Position, word: str) -> Move:
    name, at, _ = plain_name(word).partition("@")
    if name in ("D", "DRAW") and not at:
        return DRAW
    if at:
        takes = [parse_move(position, word[word.index("@") :])]
    elif name in _RANK_BY_WORD:
        takes = position.open_spots()
    else:
        raise IllegalMoveError("that is not a move: give a rank such as 7, or d to draw")
    cards, layout = position.deal.tableau, position.variant.layout
    takes = [s for s in takes if not name or rank_of(cards[s]) == _RANK_BY_WORD.get(name)]
    if len(takes) > 1:
        choices = " or ".join(f"@{s} for {layout.describe(s)}" for s in takes)
        raise IllegalMoveError(f"more than one is open: write {choices}")
    if not takes:
        raise IllegalMoveError("that card is not open")
    if takes[0] not in position.playable():
        raise IllegalMoveError(f"it does not go on the {rank_name(position.waste)}")
    return takes[0]
