"""One game in progress, with its hints. The terminal and the pipe both drive it."""

from collections.abc import Sequence
from functools import cached_property
from itertools import compress, takewhile
from typing import Any, NamedTuple

from tripeaks_cli.errors import IllegalMoveError
from tripeaks_cli.game.cards import CARD_NAMES, DRAW, NO_CARD, TILE, UNKNOWN, Move, spell
from tripeaks_cli.game.layout import Bitboard, bitboard, spots_in
from tripeaks_cli.game.notation import read_line, spell_move
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.game.position import Position, Status
from tripeaks_cli.options import MARKS
from tripeaks_cli.render.specials import specials_json
from tripeaks_cli.solver.engine import fewest_moves
from tripeaks_cli.solver.interface import UNPROVED, Detail, Starts
from tripeaks_cli.store.batch import Batch, Origin
from tripeaks_cli.store.columns import LEVEL, board_json
from tripeaks_cli.wording import board_name

# --- Hints and checks, from the solver and with every card. What was proved once is kept


_State = tuple[object, ...]  # all that the rest of a deal depends on


class Hint(NamedTuple):
    solvable: bool | None  # None if the search ran out of effort
    move: Move | None = None  # the first of a winning line
    undos: int | None = None  # so many bring back a win that is known
    lost_since: int | None = None  # so many moves ago there was provably no win already


def _state(position: Position) -> _State:
    plain = position.tableau, position.waste, position.draws
    return (
        (*plain, position.chain, position.deal, position.special)
        if position.variant.specials
        else plain
    )


class Hinter:
    """For one deal. It outlasts a restart, as does what its answers gave away."""

    def __init__(self, origin: Origin, *, was_asked: bool = False) -> None:
        self._origin = origin
        self._verdicts: dict[_State, bool | None] = {}
        # A search from further along a line may not find it again, so lines are kept.
        self._winning_moves: dict[_State, Move] = {}
        self.was_asked = was_asked

    def hint(self, history: Sequence[Position]) -> Hint:
        """For the last position of a game."""
        now = history[-1]
        if not now.cards_left:
            return Hint(solvable=True)
        self.was_asked = True
        if _state(now) not in self._verdicts and self._moves_since(history, False) is None:
            self._solve([now])
        if _state(now) in self._winning_moves:
            return Hint(solvable=True, move=self._winning_moves[_state(now)])
        if self._moves_since(history, False) is None:
            return Hint(solvable=None, undos=self._moves_since(history, True))
        self._find_turning_point(history)
        return Hint(
            False, None, self._moves_since(history, True), self._moves_since(history, False)
        )

    def _moves_since(self, history: Sequence[Position], verdict: bool) -> int | None:
        """Back to the latest position known to be winnable, or the earliest known to be lost."""
        ago = [n for n, p in enumerate(history[::-1]) if self._verdicts.get(_state(p)) is verdict]
        return (min if verdict else max)(ago, default=None)

    def _find_turning_point(self, history: Sequence[Position]) -> None:
        """A win that is gone never comes back, so bisect, with as many cuts as cost one."""
        lanes = self._origin.solver.lanes
        while True:
            undos = self._moves_since(history, True)
            since = history if undos is None else history[len(history) - undos :]
            doubtful = list(takewhile(lambda p: _state(p) not in self._verdicts, since))
            if not doubtful:
                return
            cuts = {len(doubtful) * cut // (lanes + 1) for cut in range(1, lanes + 1)}
            self._solve([doubtful[cut] for cut in sorted(cuts)])

    def _solve(self, positions: list[Position]) -> None:
        found = self._origin.solver.solve(Starts.of(positions), Detail.WINNING_LINES)
        for row, position in enumerate(positions):
            if found.solvable[row] != 1:
                verdict = None if found.solvable[row] == UNPROVED else False
                self._verdicts.setdefault(_state(position), verdict)
                continue
            for move in found.line(row):
                self._verdicts[_state(position)] = True
                self._winning_moves[_state(position)] = move
                position = position.play(move)


# --- The game


class Board(NamedTuple):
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
    def __init__(
        self, board: Board, *, undo: bool | None = None, after: str = "", marks: Sequence[str] = ()
    ) -> None:
        self.board, self.variant = board, board.origin.variant
        self.allows_undo = self.variant.undo_by_default if undo is None else undo
        self.history = [board.known.position]
        self.line: list[Move] = []
        self.hinter = Hinter(board.origin, was_asked="hinted" in marks)
        self.tried_before = "restarted" in marks
        # What has been seen is kept by place, as a pack may hold a card twice.
        self.seen_spots = _face_up(self.position)
        self._drawn_from: set[bytes] = set()  # each stock whose top card has been seen
        for move in read_line(self.position, after, ranks_alone=True)[0]:
            self.play(move)
        self.resumed = bool(self.line)

    @property
    def position(self) -> Position:
        return self.history[-1]

    @property
    def is_under_way(self) -> bool:
        return bool(self.line) and self.position.status is Status.PLAYING

    @cached_property
    def par(self) -> int | None:
        """The fewest moves that win the board, if that is proved."""
        return fewest_moves(self.variant, self.board.origin.effort, Starts.of(self.history[:1]))[0]

    @property
    def marks(self) -> list[str]:
        """What a record would bear. With undo, a restart shows nothing that undo would not."""
        borne = self.hinter.was_asked, self.tried_before and not self.allows_undo
        return list(compress(MARKS, borne))

    def counts(self, record: bool | None) -> bool:
        """For the records. `record` is the flag, without which it must be played from the deal."""
        return not (self.resumed or self.board.known.is_half_played) if record is None else record

    def play(self, move: Move) -> None:
        self.history.append(self.position.play(move))
        if move == DRAW:
            self._drawn_from.add(self.history[-2].stock)
        self.line.append(move)
        self.seen_spots |= _face_up(self.position)

    def undo(self) -> None:
        if not self.allows_undo:
            if self.variant.undo_by_default:
                raise IllegalMoveError("undo was turned off with --no-undo")
            raise IllegalMoveError(f"{self.variant.title} has no undo unless you give --undo")
        if not self.line:
            raise IllegalMoveError("there is nothing to undo")
        self.history.pop()
        self.line.pop()

    def restarted(self) -> "Game":
        game = Game(self.board, undo=self.allows_undo)
        game.hinter, game.tried_before = self.hinter, True
        return game

    def hint(self) -> Hint:
        return self.hinter.hint(self.history)

    @property
    def remembered_spots(self) -> Bitboard:
        """Those whose cards an undo has turned face down again."""
        cards = self.position.tableau & ~self.variant.specials.tiles
        return self.seen_spots & cards & ~_face_up(self.position)

    @property
    def remembered_stock(self) -> bytes:
        """The next cards of the stock, as far as an undo has put them back."""
        stock = self.position.stock
        tails = (stock[place:] for place in range(len(stock)))
        return bytes(tail[0] for tail in takewhile(self._drawn_from.__contains__, tails))

    def to_json(self) -> dict[str, Any]:
        """What `play --json` prints. It holds no card that the player has not seen."""
        position = self.position

        def shown(spot: int) -> str | None:
            if not position.holds(spot):
                return None
            card = position.deal.tableau[spot]
            return CARD_NAMES[card if card == TILE or position.is_face_up(spot) else UNKNOWN]

        state: dict[str, Any] = {
            **board_json(self.board.number, self.board.level),
            **self.variant.to_json(),
            "status": position.status.value,
            "tableau": [shown(spot) for spot in range(self.variant.layout.size)],
            "waste": None if position.waste == NO_CARD else CARD_NAMES[position.waste],
            "stock": len(position.stock),
            "gone": spell(Observation.of(position, self.board.known.gone).gone).split(),
            "playable": [spell_move(position, spot) for spot in position.playable()],
            "chain": position.chain,
            "longest_chain": position.longest_chain,
            "score": position.score,
            "moves": position.moves,
        }
        if self.variant.specials:
            state["beneath"] = spell(position.special.beneath).split()
            state["specials"] = specials_json(position)
        line = self.variant.line(position.deal._replace(reserve=b""))
        next_card = len(line) - len(position.stock)
        stock_places = range(next_card, next_card + len(self.remembered_stock))
        if places := [*spots_in(self.remembered_spots), *stock_places]:
            state["remembered"] = {place: CARD_NAMES[line[place]] for place in places}
        return state
