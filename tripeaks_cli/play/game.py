"""One game in progress. Both `terminal.py` and `pipe.py` use it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from tripeaks_cli.advice.hints import Hint, Hinter
from tripeaks_cli.errors import IllegalMoveError
from tripeaks_cli.game.cards import CARD_NAMES, DRAW, NO_CARD, Move, spell
from tripeaks_cli.game.layout import Bitboard, bitboard, spots_in
from tripeaks_cli.game.notation import read_moves, spell_move
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.game.position import Position, Status
from tripeaks_cli.play.visible import VisibleCards
from tripeaks_cli.render.specials import specials_json
from tripeaks_cli.solver.engine import fewest_moves
from tripeaks_cli.solver.interface import Starts
from tripeaks_cli.store.batch import Batch, Origin
from tripeaks_cli.store.columns import LEVEL, board_json
from tripeaks_cli.wording import board_name


class Board(NamedTuple):
    """A board to play, with where it came from."""

    origin: Origin
    number: int
    known: Observation  # a whole deal, or a position with no unknown card
    level: str | None = None

    @classmethod
    def all_in(cls, batch: Batch) -> list["Board"]:
        rows = zip(batch.values("number"), batch.observations(), batch.values(LEVEL), strict=True)
        return [cls(batch.origin, *row) for row in rows]

    @property
    def name(self) -> str:
        return board_name(self.number, self.level)


def _face_up(position: Position) -> Bitboard:
    return bitboard(filter(position.is_face_up, spots_in(position.tableau)))


class Game:
    """One attempt at a board.

    `undo` allows or forbids undo, and None leaves that to the variant. `after` is a move list to
    play first. `marks` holds "hinted" if the player has already had a hint on this board, and
    "restarted" if they have already tried it.
    """

    def __init__(
        self, board: Board, *, undo: bool | None = None, after: str = "", marks: Sequence[str] = ()
    ) -> None:
        self.board = board
        self.variant = board.origin.variant
        self.allows_undo = self.variant.undo_by_default if undo is None else undo
        self.history = [board.known.position]
        self.moves: list[Move] = []
        self.hinter = Hinter(board.origin, was_asked="hinted" in marks)
        self.tried_before = "restarted" in marks
        # The cards that the player saw before an undo are tracked by where they lie and not by
        # name, because a deck may hold a card twice.
        self._seen_spots: Bitboard = 0
        # For each draw that was undone, this holds the stock as it was just before that draw.
        self._drawn_from: set[bytes] = set()
        self._board_and_rules = board_json(board.number, board.level) | self.variant.to_json()
        self._gone_before = spell(board.known.gone).split()  # in a board that is half played
        self._visible = VisibleCards(self.position)
        moves, _ = read_moves(self.position, after, ranks_alone=True)
        for move in moves:
            self.play(move)
        self.resumed = bool(self.moves)

    @property
    def position(self) -> Position:
        return self.history[-1]

    @property
    def is_under_way(self) -> bool:
        return bool(self.moves) and self.position.status is Status.PLAYING

    @cached_property
    def par(self) -> int | None:
        """Return the fewest moves that win the board, or None if that is not proved."""
        return fewest_moves(self.variant, self.board.origin.effort, Starts.of(self.history[:1]))[0]

    @property
    def marks(self) -> list[str]:
        """Return the labels to store with a record from this game, which say what help it had."""
        marks = []
        if self.hinter.was_asked:
            marks.append("hinted")
        # Where undo is allowed, a restart reveals nothing that undo would not.
        if self.tried_before and not self.allows_undo:
            marks.append("restarted")
        return marks

    def counts(self, record: bool | None) -> bool:
        """Return whether this game counts for the records.

        `record` is the value of --record or --no-record. If it is None, only a game that was played
        from the start of its deal counts.
        """
        if record is not None:
            return record
        return not (self.resumed or self.board.known.is_half_played)

    def play(self, move: Move) -> None:
        self.history.append(self.position.play(move))
        self.moves.append(move)

    def undo(self) -> None:
        if not self.allows_undo:
            if self.variant.undo_by_default:
                raise IllegalMoveError("undo was turned off with --no-undo")
            raise IllegalMoveError(f"{self.variant.title} has no undo unless you give --undo")
        if not self.moves:
            raise IllegalMoveError("there is nothing to undo")
        self._seen_spots |= _face_up(self.history.pop())
        if self.moves.pop() == DRAW:
            self._drawn_from.add(self.position.stock)

    def restarted(self) -> "Game":
        """Return a new attempt at the same board."""
        game = Game(self.board, undo=self.allows_undo)
        game.hinter = self.hinter
        game.tried_before = True
        return game

    def hint(self) -> Hint:
        return self.hinter.hint(self.history)

    @property
    def remembered_spots(self) -> Bitboard:
        """Return the spots whose cards were seen before an undo turned them face down again."""
        cards = self.position.tableau & ~self.variant.specials.tiles
        return self._seen_spots & cards & ~_face_up(self.position)

    @property
    def remembered_stock(self) -> bytes:
        """Return the cards on top of the stock that were seen before an undo put them back."""
        stock = self.position.stock
        seen = 0
        while seen < len(stock) and stock[seen:] in self._drawn_from:
            seen += 1
        return stock[:seen]

    def to_json(self) -> dict[str, Any]:
        """Return the state that `play --json` prints. It holds only cards that have been seen."""
        position = self.position
        tableau, gone = self._visible.tableau_and_gone(position)
        state: dict[str, Any] = {
            **self._board_and_rules,
            "status": str(position.status),
            "tableau": tableau,
            "waste": None if position.waste == NO_CARD else CARD_NAMES[position.waste],
            "stock": len(position.stock),
            "gone": self._gone_before + gone,
            "playable": [spell_move(position, spot) for spot in position.playable()],
            "chain": position.chain,
            "longest_chain": position.longest_chain,
            "score": position.score,
            "moves": position.moves,
        }
        if self.variant.specials:
            state["beneath"] = spell(position.special.beneath).split()
            state["specials"] = specials_json(position)
        has_undone = self._seen_spots or self._drawn_from
        if has_undone and (remembered := self._remembered_json()):
            state["remembered"] = remembered
        return state

    def _remembered_json(self) -> dict[int, str]:
        """Return the cards that an undo has hidden again, keyed by their index in the deal line."""
        position = self.position
        # The reserve is left out, so that the stock comes last.
        deal_line = self.variant.deal_line(position.deal._replace(reserve=b""))
        next_card = len(deal_line) - len(position.stock)
        stock_places = range(next_card, next_card + len(self.remembered_stock))
        places = [*spots_in(self.remembered_spots), *stock_places]
        return {place: CARD_NAMES[deal_line[place]] for place in places}
