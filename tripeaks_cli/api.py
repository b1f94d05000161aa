"""The public Python functions. They take what the commands take, and give what `--json` prints."""

from collections.abc import Iterable
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from tripeaks_cli.arguments import PATH, checked
from tripeaks_cli.boards.opening import Boards, open_boards
from tripeaks_cli.boards.source import Source
from tripeaks_cli.catalogue.columns import COLUMN_TYPES, NULLABLE, Fault
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.files import PathLike
from tripeaks_cli.jobs import export as exporting
from tripeaks_cli.jobs import generate as generating
from tripeaks_cli.jobs import solve as solving
from tripeaks_cli.jobs import stats as counting
from tripeaks_cli.jobs import verify as verifying
from tripeaks_cli.jobs.facts import complete, estimated_seconds
from tripeaks_cli.jobs.runner import Workers
from tripeaks_cli.jobs.selection import Filter
from tripeaks_cli.options import BoardOptions

if TYPE_CHECKING:
    import pandas as pd


class Options(TypedDict, total=False):
    """The keywords that every function takes, named after the flags."""

    game: str | None
    wrap: bool | None
    queens_on_kings: bool | None
    numbering: str | None
    raw: bool | None
    jobs: int | None
    progress: bool


def _open(boards: Boards, options: Options, scheduler: str | None = None) -> tuple[Source, Workers]:
    given: dict[str, Any] = dict(options)
    workers = Workers(given.pop("jobs", None), scheduler, given.pop("progress", False))
    return open_boards(boards, BoardOptions(**given)), workers


@checked()
def solve(
    board: Boards, *, goal: str = "draws", after: str = "", **options: Unpack[Options]
) -> dict[str, Any]:
    """The verdict and best line of one board."""
    source, workers = _open(board, options)
    answer, *more = islice(solving.solve(source, workers, goal, after), 2)
    if more:
        raise TripeaksError("solve takes one board: use solve_many for several")
    return answer


@checked()
def solve_many(
    boards: Boards, *, goal: str = "draws", after: str = "", **options: Unpack[Options]
) -> "pd.DataFrame":
    """The same as `solve`, with a row for each board."""
    import pandas as pd

    frame = pd.DataFrame(solving.solve(*_open(boards, options), goal, after))
    frame["number"] = frame["number"].map(int)
    counts = ("min_draws", "score", "longest_chain", "draws", "cards_left")
    return frame.astype(dict.fromkeys(counts, "Int64"))


@checked()
def load(
    boards: Boards, *, extras: str | Iterable[str] = (), **options: Unpack[Options]
) -> "pd.DataFrame":
    """The catalogue rows of any boards, in memory. What is not stored is worked out."""
    import pandas as pd

    source, workers = _open(boards, options)
    wanted = {*generating.column_names(generating.extra_names(extras)), *source.facts}
    names = [name for name in COLUMN_TYPES if name in wanted]
    with workers.start() as runner:
        size = runner.batch_size(estimated_seconds(source.origin, names), source.total)
        runner.track(source.total)
        batches = runner.map(partial(complete, wanted=names), source.batches(size))
        frames = [pd.DataFrame({name: batch.values(name) for name in names}) for batch in batches]
    counts = {name: "Int64" for name in names if name in NULLABLE and COLUMN_TYPES[name] is int}
    return pd.concat([frame.astype(counts) for frame in frames], ignore_index=True)


@checked()
def generate(
    boards: Boards,
    output: PathLike,
    *,
    extras: str | Iterable[str] = (),
    force: bool = False,
    scheduler: str | None = None,
    **options: Unpack[Options],
) -> dict[str, Any]:
    """Write a catalogue: a file, or a folder if `output` is one or ends in a slash."""
    names = generating.extra_names(extras)
    source, workers = _open(boards, options, scheduler)
    return generating.generate(source, output, names, workers, force=force)


@checked()
def verify(
    boards: Boards,
    *,
    allow_unsolvable: bool = False,
    subset: bool = False,
    **options: Unpack[Options],
) -> dict[str, Any]:
    """Check boards. They are sound if `faults` is empty."""
    faults: list[Fault] = []
    count = verifying.verify(
        *_open(boards, options), faults.append, allow_unsolvable=allow_unsolvable, subset=subset
    )
    return {"boards": count, "faults": [fault.as_dict() for fault in faults]}


@checked()
def stats(
    boards: Boards,
    *,
    checkpoint: PathLike | None = None,
    plot: PathLike | None = None,
    force: bool = False,
    scheduler: str | None = None,
    **options: Unpack[Options],
) -> dict[str, Any]:
    """How many first shuffles are unsolvable, and how many draws the rest need."""
    options["raw"] = None
    source, workers = _open(boards, options, scheduler)
    return counting.stats(source, workers, checkpoint=checkpoint, plot=plot, force=force)


@checked(output=PATH.or_none())
def export(
    boards: Boards,
    output: PathLike,
    *,
    format: str | None = None,
    columns: str | Iterable[str] = (),
    solvable: bool | None = None,
    min_draws: str | int | tuple[int, int] | None = None,
    difficulty: str | Iterable[str] = (),
    limit: int | None = None,
    sample: int | None = None,
    seed: int = 0,
    force: bool = False,
    **options: Unpack[Options],
) -> dict[str, Any]:
    """Write selected boards to a file. Returns the count of `boards`, and `last_scanned`."""
    chosen = Filter.of(solvable, min_draws, difficulty, limit, sample, seed)
    source, workers = _open(boards, options)
    return exporting.export(
        source, output, workers, chosen, form=format, columns=columns, force=force
    )


@checked()
def simulate(
    boards: Boards,
    strategies: str | Iterable[str] = (),
    *,
    plays: int = 1,
    seed: int = 0,
    scheduler: str | None = None,
    **options: Unpack[Options],
) -> "pd.DataFrame":
    """A row for each player that cannot see hidden cards."""
    import pandas as pd

    from tripeaks_cli.jobs import simulate as simulating

    return pd.DataFrame(
        simulating.simulate(*_open(boards, options, scheduler), strategies, plays, seed)
    )
