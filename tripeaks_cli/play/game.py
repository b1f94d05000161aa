"""One game in progress. The terminal and the pipe both drive this object."""

from typing import Any, NamedTuple

from tripeaks_cli.catalogue.columns import json_number
from tripeaks_cli.errors import IllegalMoveError
from tripeaks_cli.game.cards import CARD_NAMES, NO_MOVE, Card, Move, parse_move
from tripeaks_cli.game.position import Position
from tripeaks_cli.solver.draws import Lines, solve
from tripeaks_cli.solver.inputs import Positions

FACE_DOWN = "??"


class Advice(NamedTuple):
    solvable: bool
    move: Move | None  # the first of a winning line
    undos: int | None  # how many bring a win back; None if the board never had one


class Game:
    def __init__(self, number: int, opening: Position, *, undo: bool, after: str = "") -> None:
        opening.after(after)  # names the move at fault, if any
        self.number, self.allows_undo = number, undo
        self.history = [opening]
        self.line: list[Move] = []
        self.seen: set[Card] = opening.visible()
        for word in after.split():
            self.play(parse_move(word))
        self.resumed = bool(self.line)

    @property
    def position(self) -> Position:
        return self.history[-1]

    def play(self, move: Move) -> None:
        self.history.append(self.position.play(move))
        self.line.append(move)
        self.seen |= self.position.visible()

    def undo(self) -> None:
        if not self.allows_undo:
            if self.position.rules.undo_by_default:
                raise IllegalMoveError("undo was turned off with --no-undo")
            raise IllegalMoveError(
                f"{self.position.rules.layout.title} has no undo unless you give --undo"
            )
        if not self.line:
            raise IllegalMoveError("there is nothing to undo")
        self.history.pop()
        self.line.pop()

    def advice(self) -> Advice:
        """Proved for this position and every earlier one, which all fit in one sweep."""
        verdicts = solve(Positions.of(self.history[::-1]), Lines.WINNING)
        winnable = (verdicts.min_left == 0).tolist()
        moves = [move for move in verdicts.lines[0].tolist() if move != NO_MOVE]
        undos = winnable.index(True) if any(winnable) else None
        return Advice(winnable[0], moves[0] if moves else None, undos)

    def remembered(self) -> set[Card]:
        """The cards that an undo has turned face down again."""
        position = self.position
        tableau = range(position.rules.layout.size)
        down = [position.deck[p] for p in tableau if position.holds(p)] + list(position.stock)
        return self.seen.intersection(down) - position.visible()

    def state(self) -> dict[str, Any]:
        """What `play --json` prints. It holds no card that the player has not seen."""
        position, remembered = self.position, self.remembered()

        def shown(place: int) -> str | None:
            if not position.holds(place):
                return None
            return CARD_NAMES[position.deck[place]] if position.is_face_up(place) else FACE_DOWN

        state: dict[str, Any] = {
            "number": json_number(self.number),
            "game": position.rules.game,
            "status": position.status,
            "tableau": [shown(place) for place in range(position.rules.layout.size)],
            "waste": CARD_NAMES[position.waste],
            "stock": len(position.stock),
            "playable": [CARD_NAMES[card] for card in position.playable()],
            "chain": position.chain,
            "longest_chain": position.longest_chain,
            "score": position.score,
            "moves": position.moves,
        }
        if remembered:
            places = (p for p, card in enumerate(position.deck) if card in remembered)
            state["remembered"] = {place: CARD_NAMES[position.deck[place]] for place in places}
        return state
