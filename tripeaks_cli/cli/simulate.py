"""`tripeaks simulate`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from tripeaks_cli.analysis.intervals import percent_with_interval
from tripeaks_cli.cli import shared
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.jobs.runner import Workers
from tripeaks_cli.options import NEAR_MISS, STRATEGIES
from tripeaks_cli.wording import printable

if TYPE_CHECKING:
    from tripeaks_cli.analysis.simulation import Simulation


@click.command("simulate", cls=shared.Subcommand)
@shared.boards_argument()
@click.option(
    "--strategy",
    "strategies",
    type=click.Choice(list(STRATEGIES), case_sensitive=False),
    multiple=True,
    metavar="NAME",
    help=f"A player. Repeat the flag to compare several. The players are {', '.join(STRATEGIES)}.  "
    "[default: the first six of these, or none with --bot]",
)
@click.option(
    "--bot",
    "bot_commands",
    multiple=True,
    metavar="COMMAND",
    help="A program to run as a player. It reads one JSON state on each line, and answers each "
    "with one move. Repeat the flag to compare several.",
)
@shared.plays_option
@shared.seed_option("the players")
@shared.output_option("Also write a row for each board and player to a .csv or .parquet file.")
@click.option(
    "--log", metavar="FILE", help="Also write every game to a .jsonl file, for review or replay."
)
@shared.plot_option("the results")
@shared.force_flag
@shared.json_flag
@shared.board_flags
@shared.worker_flags(cluster=True)
def command(
    boards: tuple[str, ...],
    strategies: tuple[str, ...],
    bot_commands: tuple[str, ...],
    plays: int,
    as_json: bool,
    options: BoardOptions,
    workers: Workers,
    **settings: Any,
) -> None:
    """Measure the win rates of players that cannot see hidden cards.

    All the players play the same boards, and each one is compared with the first.

    \b
    Examples:
      tripeaks simulate 1-10000 --raw
      tripeaks simulate 1-500 --game golf --strategy greedy --strategy expert
      tripeaks simulate 42 --strategy uncover --plays 1000 --seed 7
      tripeaks simulate 1-500 --plays 100 -o plays.csv --plot plays.png
      tripeaks simulate 1-1000 --strategy greedy --bot "python bot.py"
    """
    if bot_commands and workers.scheduler is not None:
        raise TripeaksError("a bot runs on this computer, so --bot cannot be used with --scheduler")
    from contextlib import ExitStack

    from tripeaks_cli.bots.program import running_bot
    from tripeaks_cli.jobs.simulate import Contestant, simulate

    source = shared.open_source(boards, options)
    if plays == 1:
        shared.suggest_range(boards, source)
    with ExitStack() as running:
        players: list[str | Contestant] = [*strategies]
        players += [running.enter_context(running_bot(command)) for command in bot_commands]
        done = simulate(source, workers, players, plays, **settings)
    bot_names = done.names[len(done.names) - len(bot_commands) :]
    commands = dict(zip(bot_names, bot_commands, strict=True))
    if as_json:
        for result in done.to_json():
            if result["strategy"] in commands:
                result["command"] = commands[result["strategy"]]
            shared.print_json(result)
    else:
        _print_table(done)
        for name, command in commands.items():
            print(f"The player {name} is: {printable(command)}")
    shared.say_what_was_written(settings, done.totals.boards * len(done.names))


def _print_table(done: Simulation) -> None:
    first, *others = done.names
    print(f"{done.subject}. Intervals are 95%.\n")
    heads = f"{'Strategy':<13}{'Win rate':<28}{'Score':>6}{'Left':>7}{'Near':>7}{'Spare':>7}"
    if others:
        heads += f"  Win rate vs {first}"
    print(heads)
    for standing in done.standings:
        rate, low, high = percent_with_interval(standing.win_rate, standing.ci95)
        spare = "-" if standing.mean_spare is None else f"{standing.mean_spare:.2f}"
        row = f"{standing.strategy:<13}{f'{rate:>6} ({low} to {high})':<28}"
        row += f"{standing.mean_score:>6.1f}{standing.mean_left:>7.2f}"
        row += f"{standing.near_miss_rate:>7.1%}{spare:>7}"
        if paired := standing.versus.get(first):
            points = (100 * value for value in (paired.difference, *paired.ci95))
            row += "  {:+5.1f} ({:+.1f} to {:+.1f})".format(*points)
        print(row)
    print("\nScore and Left are the mean score and the mean number of cards left.")
    print(f"Near is the share of games that were lost with 1 to {NEAR_MISS} cards left.")
    print("Spare is the mean number of stock cards left after a win.")
