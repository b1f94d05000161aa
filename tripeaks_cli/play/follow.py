"""`advise --follow`: advise on a game that the user plays in another window.

The program names the moves to make, and the user types the cards that turn up.
"""

from typing import BinaryIO, TextIO

from tripeaks_cli.advice.chances import advice_for
from tripeaks_cli.errors import IllegalMoveError, TripeaksError
from tripeaks_cli.game.cards import (
    CARD_NAMES,
    DRAW,
    UNKNOWN,
    Card,
    Move,
    rank_named,
    rank_of,
)
from tripeaks_cli.game.notation import parse_move
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.game.position import Position, Status
from tripeaks_cli.wording import as_word, fitted, percent, printable

# --- What is known, from the words that the player types
#
# Only ranks matter here. A typed card gets the first suit that is free, so suits are never shown.


WASTE = -1  # a place is either a spot or this value, which stands for the waste


def rank_name(card: Card) -> str:
    return CARD_NAMES[card][0].replace("T", "10").replace("W", "wild")


def place_name(known: Observation, place: int) -> str:
    return "the waste card" if place == WASTE else known.variant.layout.describe(place)


def unread(known: Observation) -> list[int]:
    """Return the places whose cards are face up but not yet typed in, in reading order."""
    position, spots = known.position, known.variant.layout.spots
    unknown = (spot for spot, card in enumerate(known.deal.tableau) if card == UNKNOWN)
    showing = sorted(filter(position.is_face_up, unknown), key=lambda s: (spots[s].y, spots[s].x))
    if position.waste == UNKNOWN:
        showing.append(WASTE)
    return showing


def with_cards(known: Observation, words: list[str]) -> Observation:
    """Return `known` with the typed cards put into its first unread places."""
    places = unread(known)
    if len(words) > len(places):
        raise TripeaksError(f"you typed {len(words)} cards, but only {len(places)} turned up")
    for place, word in zip(places, words, strict=False):
        card = _unseen_card(known, word)
        deal = known.deal
        if place == WASTE:
            deal = deal._replace(waste=card)
        else:
            tableau = deal.tableau[:place] + bytes([card]) + deal.tableau[place + 1 :]
            deal = deal._replace(tableau=tableau)
        known = known._replace(deal=deal)
    return known


def _unseen_card(known: Observation, word: str) -> Card:
    """Return a card of the rank that `word` names, from those not yet seen."""
    rank = rank_named(word)
    if rank is None:
        raise TripeaksError(f"{as_word(word)} is not a card: type a rank such as 7, 10 or K")
    for card in known.unseen():
        if rank_of(card) == rank:
            return card
    raise TripeaksError(
        f"the deck has no {rank_name(4 * rank)} that is still unseen: check this card, or type "
        "`undo` if an earlier answer was wrong"
    )


def after_move(known: Observation, move: Move) -> Observation:
    return Observation.of(known.position.play(move), known.gone)


def with_moves(known: Observation, words: list[str]) -> Observation:
    """Return what is known after the typed moves. Only the last may turn up an unknown card."""
    if not words:
        raise TripeaksError("say which moves you made, as in: made 7 8 d")
    for word in words:
        shown = as_word(word)
        if unread(known):
            raise TripeaksError(
                f"a card turns up before the move {shown}. Give only the moves before {shown}, and "
                "then type that card"
            )
        try:
            known = after_move(known, _named_move(known.position, word))
        except IllegalMoveError as error:
            raise IllegalMoveError(f"{shown}: {error}") from None
    return known


def _named_move(position: Position, word: str) -> Move:
    """Return the legal move that a word names. Any suit in the word is ignored."""
    name, at, spot = word.partition("@")
    if (rank := rank_named(name)) is not None:
        name = CARD_NAMES[4 * rank][0]
    move = parse_move(position, name + at + spot, ranks_alone=True)
    if move != DRAW and move not in position.playable():
        raise IllegalMoveError(f"that card does not go on the {rank_name(position.waste)}")
    return move


# --- The conversation


HELP = """\
Make each move that is named, and type the cards that turn up: a rank such as 7, 10 or K will do.
Type `made 7 d` if you made other moves instead, `undo` to take back your last answer, or `quit`."""


class Companion:
    """The conversation with the user.

    It names moves until an unknown card turns up, and assumes that the user makes them. So the user
    types only the new cards, unless they made other moves.
    """

    def __init__(self, known: Observation, seed: int, effort: int, out: TextIO) -> None:
        self._seed = seed
        self._effort = effort
        self._out = out
        self._typed = [known]  # what was known at the start, and after each line of cards or moves
        self._now = self._name_moves(known)  # what is known once the named moves have been made

    @property
    def prompt(self) -> str:
        places = unread(self._now)
        if not places:
            won = self._now.position.status is Status.WON
            return f"{'The board is cleared' if won else 'No move is left'}. Press Enter to end: "
        names = [place_name(self._now, place) for place in places]
        if len(places) > 2:
            return (
                f"Type the {len(places)} cards that turned up, row by row and from left to right.\n"
                f"Start at {names[0]}, and end with {names[-1]}. Which are they? "
            )
        return " and ".join(names).capitalize() + "? "

    def hear(self, line: str) -> bool:
        """Act on a typed line, and return whether to continue. A refused line changes nothing."""
        words = line.replace(",", " ").split()
        match [word.lower() for word in words]:
            case ["quit" | "exit"]:
                return False
            case []:
                return bool(unread(self._now))
            case ["help" | "h" | "?"]:
                self._say(HELP)
            case ["undo" | "u"]:
                self._undo()
            case ["made" | "m", *_]:
                self._go_on(with_moves(self._typed[-1], words[1:]))
            case _:
                self._go_on(with_cards(self._now, words))
        return True

    def _go_on(self, known: Observation) -> None:
        self._typed.append(known)
        self._now = self._name_moves(known)

    def _undo(self) -> None:
        if len(self._typed) == 1:
            raise TripeaksError("there is nothing to undo")
        self._typed.pop()
        self._say("Undone. The advice before that answer was:")
        self._now = self._name_moves(self._typed[-1])

    def _name_moves(self, known: Observation) -> Observation:
        """Print the best moves until a card must be typed in. Return what is known after them."""
        while not unread(known) and known.position.status is Status.PLAYING:
            exact, (best, *_) = advice_for(known, self._seed, self._effort)
            chance = percent(best.win_chance) if exact else f"about {best.win_chance:.0%}"
            self._say(f"  {_in_words(known, best.move):<36}{chance} to win")
            known = after_move(known, best.move)
        return known

    def _say(self, text: str) -> None:
        print(fitted(text, self._out), file=self._out, flush=True)


def _in_words(known: Observation, move: Move) -> str:
    if move == DRAW:
        return "Draw"
    return f"Take the {rank_name(known.deal.tableau[move])} at {place_name(known, move)}"


def follow(known: Observation, seed: int, effort: int, lines: BinaryIO, out: TextIO) -> None:
    """Hold the conversation until the user ends it, or the input ends.

    After a bad line, a person at a terminal is asked again. From a pipe a bad line is an error,
    because the lines after it would answer the wrong questions.
    """
    print(fitted(HELP, out), file=out)
    companion = Companion(known, seed, effort, out)
    line_number = 0
    while True:
        print(fitted(companion.prompt, out), end="", file=out, flush=True)
        line = lines.readline().decode("utf-8-sig", "replace")
        line_number += 1
        if not (line and lines.isatty()):
            print(printable(line.strip()), file=out)  # echo the line, as a terminal would
        try:
            if not (line and companion.hear(line)):
                return
        except TripeaksError as error:
            if not lines.isatty():
                raise TripeaksError(f"line {line_number}: {error}") from None
            print(fitted(f"That line was not used: {error}.", out), file=out)
