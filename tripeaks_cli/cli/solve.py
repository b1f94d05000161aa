"""`tripeaks solve`."""

import click

from tripeaks_cli.cli import shared
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.jobs.runner import Workers
from tripeaks_cli.options import Goal


@click.command("solve", cls=shared.Subcommand)
@shared.boards_argument()
@click.option(
    "--goal",
    type=click.Choice([goal.value for goal in Goal], case_sensitive=False),
    default=Goal.DRAWS.value,
    show_default=True,
    help="What the moves should achieve: the fewest draws, the best score, the best score of "
    "a win, the longest chain, the most unknown cards turned up, or the most cards of one rank.",
)
@click.option("--rank", metavar="RANK", help="The rank for --goal rank: A, 2 to 10, J, Q or K.")
@click.option("--moves", is_flag=True, help="Print only the moves.")
@click.option(
    "--exit-status", is_flag=True, help="Exit with status 1 unless every board is proved solvable."
)
@shared.one_board_flags()
@shared.after_option
@shared.json_flag
@shared.board_flags
@shared.worker_flags()
def command(
    boards: tuple[str, ...],
    number: int | None,
    level: str | None,
    goal: str,
    rank: str | None,
    moves: bool,
    exit_status: bool,
    after: str,
    as_json: bool,
    options: BoardOptions,
    workers: Workers,
) -> None:
    """Prove whether boards can be won, and print the best moves.

    In a move list, a card such as 7H means "take that card", and d means "draw".

    \b
    Examples:
      tripeaks solve 42
      tripeaks solve 7 --game golf --goal score
      tripeaks solve my-board.txt --after "7H 8S d"
      tripeaks solve half-hidden.txt --goal reveal
      tripeaks solve 42 --moves | tripeaks play 42
    """
    if moves and as_json:
        raise click.UsageError("give --moves or --json, not both")
    import sys
    from dataclasses import replace
    from itertools import chain, islice

    from tripeaks_cli.jobs.solve import Objective, solve
    from tripeaks_cli.render.answers import answer_text, verdict_word
    from tripeaks_cli.render.board import as_read

    objective = Objective.of(goal, rank)
    source = shared.open_positions(boards, options, number, level)
    # Show no progress bar if the answers go to a terminal. They show the progress themselves, and
    # would be printed in the middle of the bar.
    answers = solve(source, replace(workers, progress=not sys.stdout.isatty()), objective, after)
    first = list(islice(answers, 2))
    alone = len(first) == 1
    read = as_read(first[0].start.known.position, source) if alone and source.is_typed else ""
    if read and (moves or as_json):
        shared.say(read)
    all_solvable = True
    for count, answer in enumerate(chain(first, answers)):
        if not answer.proof.solvable:
            all_solvable = False
        if as_json:
            shared.print_json(answer.to_json())
        elif moves:
            print(answer.solution or "")
            if not answer.proof.solvable:
                word = verdict_word(answer)
                shared.say(word if alone else f"{answer.start.name}: {word}")
        else:
            shared.print_section(answer_text(answer, read), count)
    if exit_status and not all_solvable:
        raise click.exceptions.Exit(1)
