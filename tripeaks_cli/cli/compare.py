"""`tripeaks compare`."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

import click

from tripeaks_cli.analysis.intervals import decimals_for, percent_with_interval
from tripeaks_cli.cli import shared
from tripeaks_cli.errors import Interrupted
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.jobs.runner import Workers
from tripeaks_cli.options import PROGRAM_NAMES, STRATEGIES
from tripeaks_cli.version import __version__
from tripeaks_cli.wording import aligned, command_line, counted

if TYPE_CHECKING:
    from tripeaks_cli.analysis.comparison import Comparison, Result
    from tripeaks_cli.game.combinations import Combinations


@click.command("compare", cls=shared.Subcommand)
@shared.boards_argument(required=False)
@click.option(
    "--game",
    "games_to_compare",
    multiple=True,
    metavar="GAME",
    help="A built-in game, a game file, tripeaks-open, or golf-CxR for Golf with C columns of R "
    "cards.  [default: tripeaks]",
)
@click.option(
    "--stock",
    "stocks",
    multiple=True,
    metavar="A-B",
    help="A size of stock, or a range of sizes.  [default: set by the game]",
)
@click.option(
    "--wrap/--no-wrap",
    "wraps",
    multiple=True,
    default=(),
    help="Let an Ace go on a King, and a King on an Ace.  [default: set by the game]",
)
@click.option(
    "--queens-on-kings/--no-queens-on-kings",
    "queens",
    multiple=True,
    default=(),
    help="Let a Queen go on a King.  [default: set by the game]",
)
@click.option(
    "--precision",
    type=float,
    metavar="P",
    help="Stop once every rate is known to within P percentage points.",
)
@click.option(
    "--strategy",
    type=click.Choice(list(STRATEGIES), case_sensitive=False),
    metavar="NAME",
    help=f"Measure this player's win rate instead of solvability. The players are "
    f"{', '.join(STRATEGIES)}.",
)
@shared.plays_option
@shared.seed_option("the player")
@shared.output_option("Also write the rows to a .csv or .parquet file.")
@shared.plot_option("the rates")
@shared.force_flag
@shared.json_flag
@shared.comparing_flags
@shared.worker_flags(cluster=True)
def command(
    boards: tuple[str, ...],
    games_to_compare: tuple[str, ...],
    stocks: tuple[str, ...],
    wraps: tuple[bool, ...],
    queens: tuple[bool, ...],
    strategy: str | None,
    plays: int,
    seed: int,
    as_json: bool,
    options: BoardOptions,
    workers: Workers,
    **settings: Any,
) -> None:
    """Measure what a change of rules does to solvability or a win rate.

    You can repeat --game, --stock, --wrap or --no-wrap, and --queens-on-kings or its opposite.
    Every combination is measured on the same first shuffles, and is compared with the first one.
    BOARDS may also be a file of your own deals. Ctrl-C prints the figures so far.

    \b
    Examples:
      tripeaks compare 1-100000 --game golf --no-wrap --wrap
      tripeaks compare 1-20000 --game golf --game golf-6x6 --stock 10-15 --plot shapes.png
      tripeaks compare 1-5000 --game tripeaks --game tripeaks-open --strategy skilled
      tripeaks compare --game golf --precision 0.2
    """
    from tripeaks_cli.boards.given import Words
    from tripeaks_cli.boards.numbers import range_of
    from tripeaks_cli.boards.source import NumberedSource
    from tripeaks_cli.game.combinations import Combinations
    from tripeaks_cli.jobs.compare import compare, measure_of

    sizes = [range_of("--stock", text) for text in stocks]
    combinations = Combinations(games_to_compare, sizes, wraps, queens)

    def show(done: Comparison) -> None:
        if as_json:
            for row in done.to_json():
                shared.print_json(row)
        else:
            _print_table(done)
            again = _command_for(done, boards, combinations, options, settings["precision"])
            print(f"\nVersion {__version__}: {again}")

    try:
        measure = measure_of(strategy, plays, seed)
        done = compare(Words(boards) or None, combinations, options, workers, measure, **settings)
    except Interrupted as interrupted:
        show(*interrupted.args)
        raise
    show(done)
    if plays == 1 and not done.is_imported:
        shared.suggest_range(boards, NumberedSource(done.asked.runs, done.origins[0]))
    shared.say_what_was_written(settings, len(done.origins))


def _print_table(done: Comparison) -> None:
    if done.partial:
        boards = counted(done.totals.boards, "board")
        print(f"The run was interrupted, so these figures cover only {boards}.")
    print(f"{done.subject}. Intervals are 95%.\n")
    results = done.results
    columns = {
        "Variant": [done.label(variant) for variant in range(len(results))],
        done.rate_name: [_rate(result) for result in results],
    }
    if len(results) > 1:
        columns["Difference in points"] = [_difference(result) for result in results]
    if any(result.undecided for result in results):
        columns["Undecided"] = [f"{result.undecided:,}" for result in results]
    cells = [[heading, *values] for heading, values in columns.items()]
    print(aligned(list(zip(*cells, strict=True))))
    if "Undecided" in columns:
        print("\nThe intervals hold whether the undecided deals are solvable or not.")


def _rate(result: Result) -> str:
    rate, low, high = percent_with_interval(result.rate, result.ci95)
    return f"{rate} ({low} to {high})"


def _difference(result: Result) -> str:
    if result.difference is None or result.difference_ci95 is None:
        return "the baseline"
    decimals = decimals_for(result.difference_ci95)
    shares = (result.difference, *result.difference_ci95)
    points, low, high = (f"{100 * share:+.{decimals}f}" for share in shares)
    return f"{points} ({low} to {high})"


def _command_for(
    done: Comparison,
    boards: tuple[str, ...],
    combinations: Combinations,
    options: BoardOptions,
    precision: float | None,
) -> str:
    """Return a command that gives the same figures. It names the boards that were counted."""
    from tripeaks_cli.boards.numbers import spell_range
    from tripeaks_cli.game.choice import flag

    names_files = done.is_imported or any(map(os.path.exists, boards))
    words = ["tripeaks", "compare"]
    words += [*boards, *options.order_flags] if names_files else map(spell_range, done.numbers.runs)
    for game in combinations.games:
        words += ["--game", str(game)]
    for sizes in combinations.stocks:
        words += ["--stock", spell_range(sizes)]
    words += [flag("wrap", value) for value in combinations.wraps]
    words += [flag("queens_on_kings", value) for value in combinations.queens_on_kings]
    numbering = done.origins[0].numbering
    strategy, plays, seed = done.measure
    settings = {
        "--strategy": None if strategy is None else strategy.label,
        "--plays": None if plays == 1 else plays,
        "--seed": seed or None,
        "--numbering": numbering if numbering in PROGRAM_NAMES else None,
        "--precision": precision if names_files else None,
        "--effort": options.effort,
        "--encoding": options.encoding,
    }
    for name, value in settings.items():
        if value is not None:
            words += [name, str(value)]
    return command_line(words)
