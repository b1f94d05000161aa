"""Go along with a game in another window: name moves, and ask for the cards that turn up."""

from typing import BinaryIO, TextIO

from tripeaks_cli.analysis.advice.chances import advice_for
from tripeaks_cli.analysis.wording import percent
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import DRAW, Move
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.game.position import Status
from tripeaks_cli.play.noting import (
    after_move,
    place_name,
    rank_name,
    unread,
    with_cards,
    with_moves,
)
from tripeaks_cli.quoting import printable

HELP = """\
Make each move that is named, and type the cards that turn up: a rank such as 7, 10 or K will do.
Type `made 7 d` if you made other moves instead, `undo` to take back your last line, or `quit`."""


class Companion:
    """Names moves up to the next card that turns up, so that other moves need no typing."""

    def __init__(self, known: Observation, seed: int, effort: int, out: TextIO) -> None:
        self._seed, self._effort, self._out = seed, effort, out
        self._typed = [known]  # what was known at the start, and after each line that counted
        self._now = self._name_moves(known)

    @property
    def prompt(self) -> str:
        places = unread(self._now)
        if not places:
            won = self._now.position.status is Status.WON
            return f"{'The board is cleared' if won else 'No move is left'}. Press Enter to end: "
        first = place_name(self._now, places[0]).capitalize()
        if len(places) > 2:
            last = place_name(self._now, places[-1])
            return f"{first}, and on from left to right to {last} ({len(places)} cards)? "
        return " and ".join([first, *(place_name(self._now, p) for p in places[1:])]) + "? "

    def hear(self, line: str) -> bool:
        """Act on a line, and say whether to go on. A line that is refused changes nothing."""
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
        self._say("Undone. Before that line:")
        self._now = self._name_moves(self._typed[-1])

    def _name_moves(self, known: Observation) -> Observation:
        while not unread(known) and known.position.status is Status.PLAYING:
            exact, (best, *_) = advice_for(known, self._seed, self._effort)
            chance = percent(best.win_chance) if exact else f"about {best.win_chance:.0%}"
            self._say(f"  {_in_words(known, best.move):<36}{chance} to win")
            known = after_move(known, best.move)
        return known

    def _say(self, text: str) -> None:
        print(text, file=self._out, flush=True)


def _in_words(known: Observation, move: Move) -> str:
    if move == DRAW:
        return "Draw"
    return f"Take the {rank_name(known.deal.tableau[move])} at {place_name(known, move)}"


def follow(known: Observation, seed: int, effort: int, lines: BinaryIO, out: TextIO) -> None:
    """A person is asked again after a slip. A pipe is not, as its next lines would be misplaced."""
    print(HELP, file=out)
    companion, count = Companion(known, seed, effort, out), 0
    while True:
        print(companion.prompt, end="", file=out, flush=True)
        line, count = lines.readline().decode("utf-8-sig", "replace"), count + 1
        if not (line and lines.isatty()):
            print(printable(line.strip()), file=out)  # as a terminal would have
        try:
            if not (line and companion.hear(line)):
                return
        except TripeaksError as error:
            if not lines.isatty():
                raise TripeaksError(f"line {count}: {error}") from None
            print(f"Not taken: {error}.", file=out)
