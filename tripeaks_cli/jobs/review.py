"""Say where games were lost, and whether by a mistake or by bad luck."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import accumulate, chain
from typing import Any

from tripeaks_cli.advice.chances import can_advise
from tripeaks_cli.advice.hints import Hinter
from tripeaks_cli.advice.mistakes import mistakes_in
from tripeaks_cli.boards.given import Boards
from tripeaks_cli.boards.source import Source
from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.game.cards import Move
from tripeaks_cli.game.notation import read_moves, spell_move, spell_moves
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.game.position import Position, Status
from tripeaks_cli.jobs.computed import complete
from tripeaks_cli.jobs.lookup import GameLookups, StatedLookups, lookups_for
from tripeaks_cli.jobs.replay import Checked, Checker, moves_in, read_log
from tripeaks_cli.jobs.runner import Workers
from tripeaks_cli.jobs.starts import refuse_provisional
from tripeaks_cli.store.batch import Origin
from tripeaks_cli.store.columns import LEVEL, board_json
from tripeaks_cli.tables.cells import text_of

VERDICTS = ("won", "unfinished", "unsolvable", "mistake", "bad luck")
MISTAKE_KINDS = ("should have drawn", "should have taken", "wrong card")
REVIEW_KINDS = {"lost_at": int, "winning_move": str, "mistakes": list, "verdict": str}


def review_board(source: Source, moves: str, seed: int) -> dict[str, Any]:
    """Review the moves of one game. Unlike a row of a log, an illegal game is an error."""
    if source.rereadable().total != 1:
        raise TripeaksError("--moves is for one board: choose it with --board or --level")
    batch = complete(next(source.batches()), ())
    refuse_provisional(batch)
    [known] = batch.observations()
    if known.unknown_count:
        raise TripeaksError("review needs every card of the board, to tell where it was lost")
    with located("--moves"):
        played, end = read_moves(known.position, moves, ranks_alone=True, named_draws=True)
    return {
        **board_json(batch.values("number")[0], batch.values(LEVEL)[0]),
        **batch.origin.game_json(),
        "moves": spell_moves(known.position, played),
        "legal": True,
        "error": None,
        "status": end.status.value,
        **_review(batch.origin, known, played, seed),
    }


def review_log(
    games: Any,
    boards: Boards | None,
    options: BoardOptions,
    workers: Workers,
    *,
    game_from: str | None = None,
    seed: int = 0,
) -> Iterator[Checked]:
    """Review each row of a log, in order. The arguments are those of `replay`."""
    with workers.start() as runner:
        lookups = lookups_for(boards, game_from, options, runner)
        if boards is None and not isinstance(lookups, GameLookups):
            lookups = StatedLookups(options, runner)
        checker = Checker(lookups, more_keys=REVIEW_KINDS)
        # All rows are checked first, which is quick, so that the progress has a total.
        checked = list(chain.from_iterable(map(checker.check, read_log(games, options))))
        runner.track(len(checked), unit="games")
        for [game] in runner.map(partial(_review_rows, seed), ([each] for each in checked)):
            yield game


def _review_rows(seed: int, games: list[Checked]) -> list[Checked]:
    for game in games:
        if game.row["legal"] and game.board:
            board, text = game.board, moves_in(game.row)
            known = Observation.of(board.opening)
            moves, _ = read_moves(board.opening, text, named_draws=True)
            game.row.update(_review(board.origin, known, moves, seed))
    return games


def _review(origin: Origin, known: Observation, moves: list[Move], seed: int) -> dict[str, Any]:
    history = list(accumulate(moves, Position.play, initial=known.position))
    hint = Hinter(origin).hint(history)
    found = None
    if can_advise(known.blind()):
        seen = [Observation.of(position, known.gone).blind() for position in history[:-1]]
        found = mistakes_in(seen, moves, hint.lost_at, seed, origin.effort)

    def spelt(at: int | None, move: Move | None) -> str | None:
        return None if at is None or move is None else spell_move(history[at - 1], move)

    if hint.solvable:
        verdict = "won" if history[-1].status is Status.WON else "unfinished"
    elif hint.lost_at == 0:
        verdict = "unsolvable"
    elif hint.lost_at is None or found is None:
        verdict = None
    else:
        verdict = "mistake" if any(at <= hint.lost_at for at in found) else "bad luck"
    mistakes = [
        {"at": at, **each._asdict(), "move": spelt(at, each.move), "best": spelt(at, each.best)}
        for at, each in (found or {}).items()
    ]
    return {
        "lost_at": hint.lost_at,
        "winning_move": spelt(hint.lost_at, hint.winning_move),
        "mistakes": None if found is None else mistakes,
        "verdict": verdict,
    }


def summaries(rows: Iterable[dict[str, Any]]) -> dict[str, Counter[str]]:
    """Count each strategy's games, its verdicts, and its mistakes of each kind."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        its = counts[text_of(row.get("strategy") or "all")]
        its.update(["games", row["verdict"] or ("unknown" if row["legal"] else "illegal")])
        its.update(map(_kind_of, row["mistakes"] or ()))
    return counts


def _kind_of(mistake: dict[str, Any]) -> str:
    should_draw, should_take, wrong_card = MISTAKE_KINDS
    if mistake["best"] == "d":
        return should_draw
    return should_take if mistake["move"] == "d" else wrong_card
