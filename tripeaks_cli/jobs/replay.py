"""Check games that other people played, and give hints for them."""

import logging
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache

from tripeaks_cli.boards.open import Boards, is_frame, open_boards, warn_of_order_flags
from tripeaks_cli.errors import IllegalMoveError, TripeaksError
from tripeaks_cli.files import PathLike, input_file, input_name
from tripeaks_cli.formats.submitted import (
    MOVES,
    Submitted,
    frame_submitted,
    own_key,
    read_submitted,
)
from tripeaks_cli.game.cards import Deal, Move
from tripeaks_cli.game.notation import (
    has_bare_number,
    parse_move,
    read_line,
    spell_move,
    split_moves,
    usual_spelling,
)
from tripeaks_cli.game.position import Position, SpecialState, Status
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jobs.computed import batch_size
from tripeaks_cli.jobs.lookup import Board, Lookup, Named, as_words
from tripeaks_cli.jobs.runner import Runner, Workers
from tripeaks_cli.jobs.starts import PYTHON_SECONDS
from tripeaks_cli.options import BoardOptions
from tripeaks_cli.solver import referee
from tripeaks_cli.solver.interface import UNPROVED, Detail, Starts
from tripeaks_cli.store.batch import Origin
from tripeaks_cli.store.columns import CONSTANTS, json_number
from tripeaks_cli.wording import as_word, quoted

_log = logging.getLogger(__name__)

_VERDICT = {"legal": bool, "error": str, "failed_at": int, "status": str, "score": int}
_VERDICT |= dict.fromkeys(("move_count", "draws", "longest_chain", "cards_left", "par"), int)
_HINT = {"solvable": bool, "hint": str}
_MOST_NOTES = 20
_LINES_KEPT = 10_000


def answer_kinds(hint: bool) -> dict[str, type]:
    """The keys that follow a row's own."""
    return _VERDICT | _HINT if hint else _VERDICT


class Checked(NamedTuple):
    place: str
    row: dict[str, Any]  # what was passed on, and then the answer


class _Game(NamedTuple):
    row: dict[str, Any]
    board: Board
    moves: str


def replay(
    games: Any, boards: Boards | None, options: BoardOptions, workers: Workers, *, hint: bool
) -> Iterator[list[Checked]]:
    """`games` is a path, `-` or a DataFrame. A batch is given before the next is waited for."""
    if boards is None:
        warn_of_order_flags(options)
        if options.numbers:
            _log.warning("--numbers has no effect, because it describes a file after --boards.")
    source = None if boards is None else open_boards(boards, options)
    with workers.start() as runner:
        checker = _Checker(Lookup(source, options, runner), _Hinter(runner) if hint else None)
        for batch in frame_submitted(games) if is_frame(games) else _read(games, options):
            yield checker.check(batch)


def _read(path: PathLike, options: BoardOptions) -> Iterator[list[Submitted]]:
    name = input_name(path)
    if name.lower().endswith(".parquet"):
        raise TripeaksError(f"cannot read games from {name}: give CSV or JSON Lines")
    with input_file(path) as stream:
        yield from read_submitted(stream, name, options.encoding)


# --- Rows


class _Checker:
    def __init__(self, lookup: Lookup, hinter: "_Hinter | None") -> None:
        self._lookup, self._hinter = lookup, hinter
        self._blank = dict.fromkeys(answer_kinds(hinter is not None)) | {"legal": False}
        self._headings: tuple[str, ...] = ()  # of the last row, as most rows have the same
        self._names: tuple[str, ...] = ()
        self._noted: set[str] = set()

    def check(self, batch: list[Submitted]) -> list[Checked]:
        checked, readable = [], []
        for place, cells, problem in batch:
            row = self._passed_on(cells) | self._blank
            checked.append(Checked(place, row))
            try:
                if problem:
                    raise TripeaksError(problem)
                readable.append((row, self._named(row), _moves_in(row)))
            except TripeaksError as error:
                row["error"] = str(error)
        boards = self._lookup.boards(named.key for _, named, _ in readable)
        by_origin: dict[int, list[_Game]] = {}
        for row, named, moves in readable:
            if isinstance(board := boards[named.key], str):
                row["error"] = board
            elif named.line not in (None, board.line):
                row["error"] = f"the deal is not that of board {named.number}"
            else:
                by_origin.setdefault(id(board.origin), []).append(_Game(row, board, moves))
        for games in by_origin.values():
            _judge(games)
            if self._hinter:
                self._hinter.answer(games)
        return checked

    def _named(self, row: dict[str, Any]) -> Named:
        named = self._lookup.named(row)
        if "number" in row:
            row["number"] = json_number(named.number)
        return named

    def _passed_on(self, cells: dict[str, Any]) -> dict[str, Any]:
        if (headings := tuple(cells)) != self._headings:
            names, taken = [], {*headings, *self._blank}
            for heading in headings:
                taken.add(name := self._name_for(heading, taken))
                names.append(name)
            self._headings, self._names = headings, tuple(names)
        if self._names == self._headings:
            return cells
        return dict(zip(self._names, cells.values(), strict=True))

    def _name_for(self, heading: str, taken: set[str]) -> str:
        """A row's own `score` must not pass for ours."""
        if (ours := own_key(heading)) and ours not in taken:
            return ours
        if heading in CONSTANTS:
            self._note(f"{heading} is only passed on: the flags or --boards give the rules.")
        if heading not in self._blank:
            return heading
        name = heading
        while name in taken:
            name = f"given_{name}"
        self._note(f"The column {quoted(heading)} is passed on as {as_word(name)}.")
        return name

    def _note(self, note: str) -> None:
        if note not in self._noted and len(self._noted) < _MOST_NOTES:
            self._noted.add(note)
            _log.warning("%s", note)


def _moves_in(row: dict[str, Any]) -> str:
    if MOVES not in row:
        raise TripeaksError("the row has no moves")
    return "" if row[MOVES] is None else as_words(row[MOVES], MOVES)


# --- Moves


def _judge(games: list[_Game]) -> None:
    """Fill in the rows of games that share their rules."""
    variant = games[0].board.origin.variant
    deals = np.frombuffer(b"".join(game.board.line for game in games), np.uint8)
    deals = deals.reshape(len(games), -1)
    endings = referee.replay(variant, deals, [game.moves for game in games], named_draws=True)
    # The referee reads one spelling, so what it turns down gets a second hearing in that.
    doubtful = np.flatnonzero(endings["stop"])
    typed = [_words(variant, games[index].moves) for index in doubtful]
    respelt = [" ".join(map(usual_spelling, words)) for words in typed]
    endings[doubtful] = referee.replay(variant, deals[doubtful], respelt, named_draws=True)

    keys = ("can_move", "score", "moves", "draws", "longest_chain", "cards_left")
    for (row, board, _), ending in zip(games, endings[list(keys)].tolist(), strict=True):
        can_move, score, moves, draws, chain, left = ending
        status = Status.PLAYING if can_move else Status.LOST if left else Status.WON
        row.update(legal=True, status=status.value, score=score, move_count=moves, draws=draws)
        row.update(longest_chain=chain, cards_left=left, par=board.par)
    for index, words in zip(doubtful, typed, strict=True):
        if (ending := endings[index])["stop"]:
            row = games[index].row
            count, word = row["move_count"] + 1, words[row["move_count"]]
            error = f"move {count} ({as_word(word)}): {_refusal(variant, ending, word)}"
            row.update(legal=False, error=error, failed_at=count)


def _words(variant: Variant, moves: str) -> list[str]:
    """Return the words of a move list, up to one more than the longest legal game has."""
    return split_moves(moves)[: variant.most_moves + 1]


def _refusal(variant: Variant, ending: Any, word: str) -> str:
    """In the words of the plain rules, which get only what decides whether a move is legal."""
    waste, shown = int(ending["waste"]), ending["shown"][: variant.layout.size].tobytes()
    position = Position(
        variant,
        Deal(shown, waste, stock=bytes(int(ending["stock_left"]))),
        int(ending["tableau"]),
        waste,
        moves=int(ending["moves"]),
        special=SpecialState(burnt_out=bool(ending["burnt_out"])),
    )
    try:
        position.play(parse_move(position, word))
    except IllegalMoveError as error:
        if has_bare_number([word]):
            return f"{error}. A place is written @spot, such as @12"
        return str(error)
    raise AssertionError(f"the referee turned down {word}, which the rules allow")


# --- Hints


class _Hint(NamedTuple):
    moves: tuple[Move, ...]  # those made
    position: Position
    solvable: bool | None
    line: tuple[Move, ...]  # one that wins from here


class _Hinter:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        # A search from further along a line may not find it again, so the rest of it is kept.
        self._rest: LRUCache[tuple[Board, tuple[Move, ...]], tuple[Move, ...]]
        self._rest = LRUCache(_LINES_KEPT)

    def answer(self, games: list[_Game]) -> None:
        origin = games[0].board.origin
        size = batch_size(self._runner, origin, len(games), more=3 * PYTHON_SECONDS)
        pieces = (games[first : first + size] for first in range(0, len(games), size))
        hints = (h for piece in self._runner.map(partial(_hints, origin), pieces) for h in piece)
        for (row, board, _), (moves, position, solvable, line) in zip(games, hints, strict=True):
            if solvable is None and (line := self._rest.get((board, moves), ())):
                solvable = True
            if line and origin.may_be_undecided:
                self._rest[board, (*moves, line[0])] = line[1:]
            row.update(solvable=solvable, hint=spell_move(position, line[0]) if line else None)


def _hints(origin: Origin, games: list[_Game]) -> list[_Hint]:
    played = []
    for row, board, moves in games:
        legal_moves = " ".join(split_moves(moves)[: row["move_count"]])
        played.append(read_line(board.opening, legal_moves, named_draws=True))
    found = origin.solver.solve(Starts.of([end for _, end in played]), Detail.WINNING_LINES)
    return [
        _Hint(
            tuple(moves),
            end,
            None if verdict == UNPROVED else bool(verdict),
            tuple(found.line(row)) if verdict == 1 else (),
        )
        for row, ((moves, end), verdict) in enumerate(zip(played, found.solvable, strict=True))
    ]
