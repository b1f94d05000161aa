"""Check games that other people played, and give hints for them."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache

from tripeaks_cli.boards.given import Boards
from tripeaks_cli.errors import IllegalMoveError, TripeaksError
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.game.cards import Deal, Move
from tripeaks_cli.game.notation import (
    parse_move,
    read_moves,
    spell_move,
    split_moves,
    usual_spelling,
)
from tripeaks_cli.game.position import Position, SpecialState, Status
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jobs.computed import batch_size
from tripeaks_cli.jobs.lookup import Board, GameLookups, Lookup, Named, as_words, lookups_for
from tripeaks_cli.jobs.runner import Runner, Workers
from tripeaks_cli.jobs.starts import PYTHON_SECONDS
from tripeaks_cli.solver import referee
from tripeaks_cli.solver.interface import UNPROVED, Detail, Starts
from tripeaks_cli.store.batch import Origin
from tripeaks_cli.store.columns import json_number
from tripeaks_cli.store.stated_rules import stated_otherwise
from tripeaks_cli.tables.read import batches_of, opened
from tripeaks_cli.tables.rows import Row, Schema
from tripeaks_cli.wording import as_word, quoted

_log = logging.getLogger(__name__)

MOVES = "moves"
_BOARD_KEYS = ("number", "deal", "level")  # the columns that can say which board was played
LOG_TABLE = Schema(
    names=frozenset({MOVES, *_BOARD_KEYS}),
    needed=((MOVES,), _BOARD_KEYS),
    wanted="a log needs a column named moves, and a column named number, deal or level",
    longest_row=100_000,
)
_VERDICT = {
    "legal": bool,
    "error": str,
    "failed_at": int,
    "status": str,
    "score": int,
    "move_count": int,
    "draws": int,
    "longest_chain": int,
    "cards_left": int,
    "par": int,
}
_HINT = {"solvable": bool, "hint": str}
_MOST_NOTES = 20
_SOLUTIONS_KEPT = 10_000


def answer_kinds(hint: bool) -> dict[str, type]:
    """Return the keys of the answer that is added to each row, with their types."""
    return _VERDICT | _HINT if hint else _VERDICT


class Checked(NamedTuple):
    place: str  # where the row is in the input, for messages
    position: int
    row: dict[str, Any]  # the row's own cells, followed by the answer
    board: Board | None = None  # None if the row names none


_Readable = tuple[dict[str, Any], Named, str]  # a row, how it names its board, and its moves


class _Game(NamedTuple):
    row: dict[str, Any]
    board: Board
    moves: str


def replay(
    games: Any,
    boards: Boards | None,
    options: BoardOptions,
    workers: Workers,
    *,
    hint: bool,
    game_from: str | None = None,
) -> Iterator[list[Checked]]:
    """Check submitted games, and yield the results in batches.

    `games` is a path, `-` for standard input, or a DataFrame. Each batch is yielded before the next
    one is read, so that a program on a pipe gets its answers at once. `game_from` is the column
    that names each row's game, if there is one.
    """
    with workers.start() as runner:
        lookups = lookups_for(boards, game_from, options, runner)
        checker = Checker(lookups, _Hinter(runner) if hint else None)
        for batch in read_log(games, options):
            yield checker.check(batch)


def read_log(games: Any, options: BoardOptions) -> Iterator[list[Row]]:
    with opened(games, LOG_TABLE, options.encoding, may_be_live=True) as table:
        yield from batches_of(table, LOG_TABLE)


# --- Rows


class Checker:
    """Checks rows, and adds the answer to each. `more_keys` are added too, with null values."""

    def __init__(
        self,
        lookups: Lookup | GameLookups,
        hinter: "_Hinter | None" = None,
        more_keys: Iterable[str] = (),
    ) -> None:
        self._lookups = lookups
        self._hinter = hinter
        keys = [*answer_kinds(hinter is not None), *more_keys]
        self._blank = dict.fromkeys(keys) | {"legal": False}
        # The last row's headings and their output names are cached, because most rows share them.
        self._headings: tuple[str, ...] = ()
        self._names: tuple[str, ...] = ()
        self._noted: set[str] = set()

    def check(self, batch: list[Row]) -> list[Checked]:
        checked = []
        readable: defaultdict[Lookup, list[_Readable]] = defaultdict(list)
        for place, position, cells, problem, _ in batch:
            row = self._with_output_names(cells) | self._blank
            checked.append((place, position, row))
            try:
                if problem:
                    raise TripeaksError(problem)
                lookup = self._lookup_for(cells)
                submitted = (row, _named(lookup, row), moves_in(row))
            except TripeaksError as error:
                row["error"] = str(error)
            else:
                readable[lookup].append(submitted)
        games = [game for lookup, rows in readable.items() for game in self._answer(lookup, rows)]
        boards = {id(game.row): game.board for game in games}
        return [
            Checked(place, position, row, boards.get(id(row))) for place, position, row in checked
        ]

    def _lookup_for(self, cells: dict[str, Any]) -> Lookup:
        lookups = self._lookups
        return lookups if isinstance(lookups, Lookup) else lookups.for_row(cells)

    def _answer(self, lookup: Lookup, readable: list[_Readable]) -> list[_Game]:
        """Write each row's answer into it, and return the games whose boards were found."""
        if isinstance(self._lookups, GameLookups):
            self._lookups.make_room_for(lookup)
        boards = lookup.boards(named.key for _, named, _ in readable)
        by_origin: dict[int, list[_Game]] = {}
        for row, named, moves in readable:
            board = boards[named.key]
            if isinstance(board, str):
                row["error"] = board
            elif named.deal_line not in (None, board.deal_line):
                row["error"] = f"the deal is not that of board {named.number}"
            elif contradiction := stated_otherwise(
                row, board.origin, by_number=not named.deal_line
            ):
                row["error"] = contradiction
            else:
                by_origin.setdefault(id(board.origin), []).append(_Game(row, board, moves))
        for games in by_origin.values():
            _judge(games)
            if self._hinter:
                self._hinter.answer(games)
        return list(chain(*by_origin.values()))

    def _with_output_names(self, cells: dict[str, Any]) -> dict[str, Any]:
        """Return a row's cells under the names that they have in the output."""
        headings = tuple(cells)
        if headings != self._headings:
            names = []
            taken = {*headings, *self._blank}
            for heading in headings:
                name = self._name_for(heading, taken)
                taken.add(name)
                names.append(name)
            self._headings, self._names = headings, tuple(names)
        if self._names == self._headings:
            return cells
        return dict(zip(self._names, cells.values(), strict=True))

    def _name_for(self, heading: str, taken: set[str]) -> str:
        """Return the output name of an input column. `taken` holds the names already in use.

        A column is renamed if the answer has a key with the same name, so that a submitted `score`
        cannot be mistaken for the real one.
        """
        if heading not in self._blank:
            return heading
        name = heading
        while name in taken:
            name = f"given_{name}"
        if heading == "status" and "strategy" in taken:  # `simulate --log` wrote this row.
            return name
        self._note(
            f"The column {quoted(heading)} is copied to the output as {as_word(name)}, because the "
            "output has its own column of that name."
        )
        return name

    def _note(self, note: str) -> None:
        if note not in self._noted and len(self._noted) < _MOST_NOTES:
            self._noted.add(note)
            _log.warning("%s", note)


def _named(lookup: Lookup, row: dict[str, Any]) -> Named:
    named = lookup.named(row)
    if "number" in row:
        row["number"] = json_number(named.number)
    return named


def moves_in(row: dict[str, Any]) -> str:
    if MOVES not in row:
        raise TripeaksError("the row has no moves")
    return "" if row[MOVES] is None else as_words(row[MOVES], MOVES)


# --- Moves


def _judge(games: list[_Game]) -> None:
    """Replay games of one variant, and write each answer into its row."""
    variant = games[0].board.origin.variant
    deals = np.frombuffer(b"".join(game.board.deal_line for game in games), np.uint8)
    deals = deals.reshape(len(games), -1)
    endings = referee.replay(variant, deals, [game.moves for game in games], named_draws=True)
    # The referee reads moves only in their standard spelling. So convert the move lists that it
    # rejects to that spelling, and replay them again.
    rejected = np.flatnonzero(endings["stop"])
    typed = [_words(variant, games[index].moves) for index in rejected]
    respelt = [" ".join(map(usual_spelling, words)) for words in typed]
    endings[rejected] = referee.replay(variant, deals[rejected], respelt, named_draws=True)

    keys = ("can_move", "score", "moves", "draws", "longest_chain", "cards_left")
    for (row, board, _), ending in zip(games, endings[list(keys)].tolist(), strict=True):
        can_move, score, moves, draws, longest_chain, left = ending
        if can_move:
            status = Status.PLAYING
        elif left:
            status = Status.LOST
        else:
            status = Status.WON
        row.update(
            legal=True,
            status=status.value,
            score=score,
            move_count=moves,
            draws=draws,
            longest_chain=longest_chain,
            cards_left=left,
            par=board.par,
        )
    for index, words in zip(rejected, typed, strict=True):
        ending = endings[index]
        if ending["stop"]:
            row = games[index].row
            count = row["move_count"] + 1
            word = words[row["move_count"]]
            error = (
                f"move {count} ({as_word(word)}): {_reason_for_rejection(variant, ending, word)}"
            )
            row.update(legal=False, error=error, failed_at=count)


def _words(variant: Variant, moves: str) -> list[str]:
    """Return the words of a move list, cut off one word after the most moves that can be legal."""
    return split_moves(moves)[: variant.most_moves + 1]


def _reason_for_rejection(variant: Variant, ending: Any, word: str) -> str:
    """Return the message with which the Python rules refuse a word that the referee rejected.

    `ending` is the referee's record of where the play stopped. The position is rebuilt from it,
    with only the parts that decide whether a move is legal.
    """
    waste = int(ending["waste"])
    shown = ending["shown"][: variant.layout.size].tobytes()
    stock = bytes(int(ending["stock_left"]))  # Only the stock's length matters.
    position = Position(
        variant=variant,
        deal=Deal(shown, waste, stock),
        tableau=int(ending["tableau"]),
        waste=waste,
        moves=int(ending["moves"]),
        special=SpecialState(burnt_out=bool(ending["burnt_out"])),
    )
    try:
        position.play(parse_move(position, word))
    except IllegalMoveError as error:
        return str(error)
    raise AssertionError(f"the referee rejected {word}, which the rules allow")


# --- Hints


class _Hint(NamedTuple):
    moves: tuple[Move, ...]  # the moves played so far
    position: Position
    solvable: bool | None
    solution: tuple[Move, ...]  # moves that win from here, or empty if none are known


class _Hinter:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        # After a hint is followed, a search from the new position may fail to find the rest of the
        # same solution. So that rest is cached. Its key is the board and the moves played so far,
        # including the hinted move.
        self._known_wins: LRUCache[tuple[Board, tuple[Move, ...]], tuple[Move, ...]]
        self._known_wins = LRUCache(_SOLUTIONS_KEPT)

    def answer(self, games: list[_Game]) -> None:
        origin = games[0].board.origin
        size = batch_size(self._runner, origin, len(games), more=3 * PYTHON_SECONDS)
        pieces = (games[first : first + size] for first in range(0, len(games), size))
        hints = chain.from_iterable(self._runner.map(partial(_hints, origin), pieces))
        for (row, board, _), hint in zip(games, hints, strict=True):
            solvable, solution = hint.solvable, hint.solution
            if solvable is None:
                solution = self._known_wins.get((board, hint.moves), ())
                if solution:
                    solvable = True
            if solution and origin.may_be_undecided:
                self._known_wins[board, (*hint.moves, solution[0])] = solution[1:]
            next_move = spell_move(hint.position, solution[0]) if solution else None
            row.update(solvable=solvable, hint=next_move)


def _hints(origin: Origin, games: list[_Game]) -> list[_Hint]:
    """Solve the position that each game reaches with its last legal move."""
    played = []
    for row, board, text in games:
        legal_moves = " ".join(split_moves(text)[: row["move_count"]])
        played.append(read_moves(board.opening, legal_moves, named_draws=True))
    found = origin.solver.solve(Starts.of([end for _, end in played]), Detail.WINNING_MOVES)
    hints = []
    for index, (moves, end) in enumerate(played):
        verdict = found.solvable[index]
        hint = _Hint(
            moves=tuple(moves),
            position=end,
            solvable=None if verdict == UNPROVED else bool(verdict),
            solution=tuple(found.moves(index)) if verdict == 1 else (),
        )
        hints.append(hint)
    return hints
