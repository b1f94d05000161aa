"""`tripeaks generate`."""

import click

from tripeaks_cli.cli import shared
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.jobs.runner import Workers
from tripeaks_cli.wording import counted


@click.command("generate", cls=shared.Subcommand)
@shared.boards_argument()
@shared.output_option("The Parquet file, or a folder if the name ends in /.", required=True)
@click.option(
    "--with",
    "extras",
    multiple=True,
    metavar="NAMES",
    help="Add the columns for optima (best scores and longest chain), difficulty or fairness. For "
    "several, give a list such as optima,fairness.",
)
@shared.force_flag
@shared.json_flag
@shared.board_flags
@shared.worker_flags(cluster=True)
def command(
    boards: tuple[str, ...],
    output: str,
    extras: tuple[str, ...],
    force: bool,
    as_json: bool,
    options: BoardOptions,
    workers: Workers,
) -> None:
    """Deal and solve boards, and write them to a Parquet catalogue.

    If the output is a single file, it appears only when it is complete. If the output is a folder,
    it is written in parts. You can then run the same command to resume after an interruption, or
    give a longer range to add boards.

    \b
    Examples:
      tripeaks generate 1-5000 --game golf -o golf.parquet
      tripeaks generate 1-5000 --with optima,difficulty -o rated.parquet
      tripeaks generate 1-100,000,000 -o boards/
    """
    from tripeaks_cli.jobs.generate import extra_names, generate

    names = extra_names(extras)
    source = shared.open_source(boards, options)
    shared.suggest_range(boards, source)
    shared.show_reading(source)
    done = generate(source, output, names, workers, force=force)
    figures, tally = done.figures, done.figures.tally
    if as_json:
        shared.print_json(done.to_json())
    elif not tally.boards:
        print(f"{output} is already complete, with {counted(done.resumed, 'board')}.")
    else:
        already = f", which already held {done.resumed:,}" if done.resumed else ""
        print(f"Wrote {counted(tally.boards, 'board')} to {output}{already}.")
        print(figures.subject, figures.headline, sep="\n")
        if tally.undecided_stored:
            print(
                f"The solver left {counted(tally.undecided_stored, 'row')} undecided, with null in "
                "the solvable column. A larger --effort may decide such rows, and "
                "`tripeaks export --solvable` leaves them out."
            )
        elif figures.unsolvable and not figures.stored_unsolvable:
            print("The unsolvable shuffles were replaced, so every board written is solvable.")
