"""The public functions.

Most have a command of the same name. They take that command's arguments and flags, and return the
data that it prints with `--json`.
"""

import os
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict, Union, Unpack, cast

from tripeaks_cli.api_checks import checked
from tripeaks_cli.boards.by_number import Range, required_numbers
from tripeaks_cli.boards.excluded import open_excluded
from tripeaks_cli.boards.given import Boards
from tripeaks_cli.boards.open import open_boards
from tripeaks_cli.boards.source import Source, picked
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.files import PathLike
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.jobs import export as exporting
from tripeaks_cli.jobs import generate as generating
from tripeaks_cli.jobs import repair as repairing
from tripeaks_cli.jobs import solve as solving
from tripeaks_cli.jobs import stats as counting
from tripeaks_cli.jobs import verify as verifying
from tripeaks_cli.jobs.computed import batch_size_for, complete
from tripeaks_cli.jobs.daily import Calendar
from tripeaks_cli.jobs.runner import Workers
from tripeaks_cli.jobs.selection import Filter
from tripeaks_cli.jobs.solve import Objective
from tripeaks_cli.results import (
    AdviseResult,
    ExportResult,
    GenerateResult,
    LevelsResult,
    RepairResult,
    SolveResult,
    StatsResult,
    VerifyResult,
)
from tripeaks_cli.store.batch import Fault
from tripeaks_cli.store.columns import COLUMNS
from tripeaks_cli.tables.read import is_frame

if TYPE_CHECKING:
    import pandas as pd

    from tripeaks_cli.jobs.replay import Checked

_Strategy = str | Callable[[dict[str, Any]], str]
_Table: TypeAlias = Union[PathLike, "pd.DataFrame"]
_Game = PathLike | Mapping[str, Any]
_WITH_NULLS = {int: "Int64", bool: "boolean"}  # the pandas types that can hold a null


class Options(TypedDict, total=False):
    """The keywords that every function takes, named after the flags."""

    game: _Game | None
    wrap: bool | None
    queens_on_kings: bool | None
    stock: int | None
    scoring: str | None
    numbering: str | None
    raw: bool | None
    effort: int | None
    stock_reversed: bool
    open_row_first: bool
    by_columns: bool
    numbers: bool
    encoding: str | None
    jobs: int | None
    progress: bool


def _open(
    boards: Boards, options: Options, scheduler: str | None = None, *, positions: bool = False
) -> tuple[Source, Workers]:
    workers = _workers(options, scheduler)
    return open_boards(boards, _board_options(options), positions=positions), workers


def _one_or_more(given: Any) -> list[Any]:
    """Return the values of a setting of `compare`. `checked` has made any iterable a list."""
    if given == []:
        raise TripeaksError(
            "a stock, a switch or a game must be one value, or a list that has some"
        )
    if given is None:
        return []
    return given if isinstance(given, list) else [given]


def _workers(options: Options, scheduler: str | None = None) -> Workers:
    return Workers(options.get("jobs"), scheduler, options.get("progress", False))


def _board_options(options: Options) -> BoardOptions:
    given: dict[str, Any] = {k: v for k, v in options.items() if k not in ("jobs", "progress")}
    return BoardOptions(**given)


@checked
def solve(
    board: Boards,
    *,
    goal: str = "draws",
    rank: str | int | None = None,
    after: str = "",
    level: str | None = None,
    **options: Unpack[Options],
) -> SolveResult:
    """Solve one board, and return its verdict and the best moves for `goal`."""
    source, workers = _open(board, options, positions=True)
    source = picked(source, None, level)
    answer, *more = islice(solving.solve(source, workers, Objective.of(goal, rank), after), 2)
    if more:
        raise TripeaksError("solve takes one board: use solve_many for several")
    return cast(SolveResult, answer.to_json())


@checked
def solve_many(
    boards: Boards,
    *,
    goal: str = "draws",
    rank: str | int | None = None,
    after: str = "",
    **options: Unpack[Options],
) -> "pd.DataFrame":
    """Solve several boards, and return a row for each with the keys of `solve` as columns."""
    import pandas as pd

    answers = solving.solve(
        *_open(boards, options, positions=True), Objective.of(goal, rank), after
    )
    frame = pd.DataFrame(answer.to_json() for answer in answers)
    frame["number"] = frame["number"].map(int)
    counts = ("min_draws", "score", "longest_chain", "draws", "cards_left")
    types = dict.fromkeys(counts, "Int64")
    if frame["min_left"].isna().any():
        types |= {"solvable": "boolean", "min_left": "Int64"}
    return frame.astype(types)


@checked
def advise(
    board: Boards,
    *,
    after: str = "",
    level: str | None = None,
    blind: bool = False,
    exact: bool = False,
    seed: int = 0,
    **options: Unpack[Options],
) -> AdviseResult:
    """Return each legal move of one board or position, with its chance of a win."""
    from tripeaks_cli.jobs import advise as advising

    source, workers = _open(board, options, positions=True)
    source = picked(source, None, level)
    if source.rereadable().total != 1:
        raise TripeaksError("advise takes one board: call it once for each board")
    [answer] = advising.advise(source, workers, after, blind=blind, seed=seed, exact=exact)
    return cast(AdviseResult, answer.to_json())


@checked
def load(
    boards: Boards, *, extras: str | Iterable[str] = (), **options: Unpack[Options]
) -> "pd.DataFrame":
    """Return the catalogue rows of any boards. Columns that are not stored are computed."""
    import pandas as pd

    source, workers = _open(boards, options)
    source = source.with_own_columns()
    groups = generating.extra_names(extras)
    wanted = {name for origin in source.origins for name in generating.column_names(origin, groups)}
    wanted.update(source.stored.facts)
    names = [name for name in COLUMNS if name in wanted]
    with workers.start() as runner:
        size = batch_size_for(runner, source, names)
        runner.track(source.total)
        batches = runner.map(partial(complete, wanted=names), source.batches(size))
        frames = []
        carried: dict[str, list[Any]] = {name: [] for name in source.carried_columns}
        for batch in batches:
            frames.append(pd.DataFrame({name: batch.values(name) for name in names}))
            for name, values in carried.items():
                values += batch.cells(name)
    with_nulls = {
        name: _WITH_NULLS[column.kind]
        for name, column in COLUMNS.items()
        if name in names
        and column.kind in _WITH_NULLS
        and any(origin.may_be_null(name) for origin in source.origins)
    }
    rows = pd.concat([frame.astype(with_nulls) for frame in frames], ignore_index=True)
    for name, values in carried.items():
        has_gaps = source.stored.own.get(name) is int and None in values
        rows[name] = pd.Series(values, dtype="Int64" if has_gaps else None)
    return rows


@checked
def generate(
    boards: Boards,
    output: PathLike,
    *,
    extras: str | Iterable[str] = (),
    force: bool = False,
    scheduler: str | None = None,
    **options: Unpack[Options],
) -> GenerateResult:
    """Write a catalogue.

    The catalogue is a folder if `output` names an existing folder or ends in a slash. Otherwise it
    is a single file.
    """
    names = generating.extra_names(extras)
    source, workers = _open(boards, options, scheduler)
    done = generating.generate(source, output, names, workers, force=force)
    return cast(GenerateResult, done.to_json())


@checked
def verify(
    boards: Boards,
    *,
    allow_unsolvable: bool = False,
    subset: bool = False,
    range: Range | None = None,
    scheduler: str | None = None,
    **options: Unpack[Options],
) -> VerifyResult:
    """Check boards and the results stored with them. All is correct if `faults` is empty."""
    faults: list[Fault] = []
    required = required_numbers(range)
    count = verifying.verify(
        *_open(boards, options, scheduler),
        faults.append,
        allow_unsolvable=allow_unsolvable,
        subset=subset,
        required=required,
    )
    return cast(VerifyResult, {"boards": count, "faults": [fault.to_json() for fault in faults]})


@checked
def repair(
    boards: Boards,
    output: PathLike,
    *,
    from_: Boards = (),
    range: Range | None = None,
    min_draws: str | int | tuple[int, int] | None = None,
    difficulty: str | Iterable[str] = (),
    fair: bool = False,
    force: bool = False,
    **options: Unpack[Options],
) -> RepairResult:
    """Write the good deals under their own numbers, and a new deal for every other number."""
    chosen = Filter.of(min_draws=min_draws, difficulty=difficulty, fair=fair)
    required = required_numbers(range)
    source, workers = _open(boards, options)
    spares = repairing.open_spares(from_, source, _board_options(options))
    done = repairing.repair(
        source, output, workers, chosen, spares=spares, required=required, force=force
    )
    return cast(RepairResult, done.to_json())


@checked
def diff(old: Boards, new: Boards, **options: Unpack[Options]) -> "pd.DataFrame":
    """Return a row for each board that was added, removed or changed."""
    import pandas as pd

    from tripeaks_cli.jobs.diff import diff as differences

    before, workers = _open(old, options)
    found = differences(before, _open(new, options)[0], workers)
    return pd.DataFrame(
        found.to_json(), columns=["number", "change"], dtype=object
    ).convert_dtypes()


@checked
def stats(
    boards: Boards,
    *,
    checkpoint: PathLike | None = None,
    output: PathLike | None = None,
    plot: PathLike | None = None,
    rate_only: bool = False,
    force: bool = False,
    scheduler: str | None = None,
    **options: Unpack[Options],
) -> StatsResult:
    """Count the unsolvable first shuffles, and the draws needed to win the solvable ones."""
    options["raw"] = None
    source, workers = _open(boards, options, scheduler)
    figures = counting.stats(
        source,
        workers,
        checkpoint=checkpoint,
        output=output,
        plot=plot,
        force=force,
        rate_only=rate_only,
    )
    return cast(StatsResult, figures.to_json())


@checked
def compare(
    boards: Boards | None = None,
    *,
    game: _Game | Iterable[_Game] | None = None,
    stock: int | str | Iterable[int | str] | None = None,
    wrap: bool | Iterable[bool] | None = None,
    queens_on_kings: bool | Iterable[bool] | None = None,
    precision: float | None = None,
    strategy: str | None = None,
    plays: int = 1,
    seed: int = 0,
    numbering: str | None = None,
    effort: int | None = None,
    stock_reversed: bool = False,
    open_row_first: bool = False,
    by_columns: bool = False,
    encoding: str | None = None,
    output: PathLike | None = None,
    plot: PathLike | None = None,
    force: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> "pd.DataFrame":
    """Measure every combination of the rules on the same first shuffles, with a row for each.

    `game`, `stock`, `wrap` and `queens_on_kings` each take one value or a list. The first
    combination is the baseline, with which the others are compared.
    """
    import pandas as pd

    from tripeaks_cli.boards.numbers import range_of
    from tripeaks_cli.game.combinations import Combinations
    from tripeaks_cli.jobs import compare as comparing

    games, stocks, wraps, queens = map(_one_or_more, (game, stock, wrap, queens_on_kings))
    done = comparing.compare(
        boards,
        Combinations(games, [range_of("stock", size) for size in stocks], wraps, queens),
        BoardOptions(
            numbering=numbering,
            effort=effort,
            stock_reversed=stock_reversed,
            open_row_first=open_row_first,
            by_columns=by_columns,
            encoding=encoding,
        ),
        Workers(jobs, scheduler, progress),
        comparing.measure_of(strategy, plays, seed),
        precision=precision,
        output=output,
        plot=plot,
        force=force,
    )
    return pd.DataFrame(done.to_json()).astype({"difference": "float64"})


@checked
def levels(
    plan: _Table,
    output: PathLike | None = None,
    *,
    seed: int = 0,
    player: str | None = None,
    plot: PathLike | None = None,
    force: bool = False,
    **options: Unpack[Options],
) -> LevelsResult:
    """Make a level for each row of a plan, and return a summary with the whole level pack."""
    from tripeaks_cli.jobs.levels import levels as make_levels

    rules, workers = _board_options(options), _workers(options)
    made = make_levels(
        plan, output, rules, workers, seed=seed, player=player, plot=plot, force=force
    )
    return cast(LevelsResult, made.to_json() | {"pack": made.pack})


@checked
def audit(
    plan: _Table,
    output: PathLike | None = None,
    *,
    plays: int | None = None,
    seed: int = 0,
    player: str | None = None,
    plot: PathLike | None = None,
    force: bool = False,
    **options: Unpack[Options],
) -> "pd.DataFrame":
    """Measure the levels of a plan or a level pack, and return a row for each."""
    import pandas as pd

    from tripeaks_cli.jobs.audit import audit as audit_levels

    rules, workers = _board_options(options), _workers(options)
    done = audit_levels(
        plan, output, rules, workers, plays=plays, seed=seed, player=player, plot=plot, force=force
    )
    numbers = {int: "Int64", float: "float64"}
    types = {name: numbers[kind] for name, kind in done.column_types.items() if kind in numbers}
    types["target_in_reach"] = "boolean"
    return pd.DataFrame(done.rows).astype(types)


@checked
def replay(
    games: _Table,
    *,
    boards: Boards | None = None,
    game_from: str | None = None,
    hint: bool = False,
    **options: Unpack[Options],
) -> "pd.DataFrame":
    """Check games that other people played, and return a row for each in the same order."""
    from tripeaks_cli.jobs import replay as replaying

    batches = replaying.replay(
        games, boards, _board_options(options), _workers(options), hint=hint, game_from=game_from
    )
    return _rows_frame(games, list(chain.from_iterable(batches)), replaying.answer_kinds(hint))


@checked
def review(
    games: Boards,
    *,
    moves: str | None = None,
    level: str | None = None,
    boards: Boards | None = None,
    game_from: str | None = None,
    seed: int = 0,
    **options: Unpack[Options],
) -> "pd.DataFrame | dict[str, Any]":
    """Review each game of a log and return a row for each, or one board and return a dict."""
    from tripeaks_cli.jobs import review as reviewing
    from tripeaks_cli.jobs.replay import answer_kinds

    if moves is not None:
        source, _ = _open(games, options, positions=True)
        return reviewing.review_board(picked(source, None, level), moves, seed)
    if not (isinstance(games, str | os.PathLike) or is_frame(games)):
        raise TripeaksError("games must be a path or a DataFrame, or else one board with moves=")
    rules, workers = _board_options(options), _workers(options)
    done = reviewing.review_log(games, boards, rules, workers, game_from=game_from, seed=seed)
    return _rows_frame(games, list(done), answer_kinds(hint=False) | reviewing.REVIEW_KINDS)


def _rows_frame(games: Any, checked: list["Checked"], kinds: dict[str, type]) -> "pd.DataFrame":
    """Return the rows of a log with their answers, whose keys and types are `kinds`."""
    import pandas as pd

    rows = [game.row for game in checked]
    names, index = list(chain(*rows)), None
    if isinstance(games, pd.DataFrame):
        index = games.index[[game.position for game in checked]]
        in_index = set(index.names) - set(games.columns)
        names = [name for name in names or games.columns if name not in in_index]
    own = dict.fromkeys(name for name in names if name not in kinds)
    frame = pd.DataFrame(rows, index, [*own, *kinds], dtype=object).infer_objects()
    with_nulls = {name: _WITH_NULLS[kind] for name, kind in kinds.items() if kind in _WITH_NULLS}
    return frame.astype(with_nulls | {"legal": "bool"})


@checked
def export(
    boards: Boards,
    output: PathLike | None,
    *,
    format: str | None = None,
    columns: str | Iterable[str] = (),
    solvable: bool | None = None,
    min_draws: str | int | tuple[int, int] | None = None,
    difficulty: str | Iterable[str] = (),
    fair: bool = False,
    exclude: Boards | None = None,
    limit: int | None = None,
    sample: int | None = None,
    seed: int = 0,
    daily: str | date | None = None,
    week: str | Iterable[str] = (),
    rates: bool = True,
    force: bool = False,
    **options: Unpack[Options],
) -> ExportResult:
    """Select boards, and write them to a file for another program."""
    chosen = Filter.of(solvable, min_draws, difficulty, limit, sample, seed, fair)
    calendar = Calendar.of(None if daily is None else str(daily), week, chosen)
    source, workers = _open(boards, options)
    excluded = open_excluded(() if exclude is None else exclude, source, _board_options(options))
    done = exporting.export(
        source,
        output,
        workers,
        chosen,
        form=format,
        columns=columns,
        excluded=excluded,
        calendar=calendar,
        rates=rates,
        force=force,
    )
    return cast(ExportResult, done.to_json())


@checked
def simulate(
    boards: Boards,
    strategies: _Strategy | Iterable[_Strategy] = (),
    *,
    plays: int = 1,
    seed: int = 0,
    output: PathLike | None = None,
    plot: PathLike | None = None,
    log: PathLike | None = None,
    force: bool = False,
    scheduler: str | None = None,
    **options: Unpack[Options],
) -> "pd.DataFrame":
    """Let each strategy play the boards, and return a row of results for each strategy.

    A strategy is the name of a built-in player, or a function. The function receives the state
    that `play --json` prints, and must return a move.
    """
    import pandas as pd

    from tripeaks_cli.bots.function import FunctionPlayer
    from tripeaks_cli.jobs import simulate as simulating

    given = [strategies] if isinstance(strategies, str) or callable(strategies) else strategies
    players = [FunctionPlayer(player) if callable(player) else player for player in given]
    source, workers = _open(boards, options, scheduler)
    done = simulating.simulate(
        source, workers, players, plays, seed, output=output, plot=plot, log=log, force=force
    )
    return pd.DataFrame(done.to_json()).astype({"mean_spare": "Float64"})
