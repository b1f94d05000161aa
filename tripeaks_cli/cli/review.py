"""`tripeaks review`."""

import click

from tripeaks_cli.cli import shared
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.jobs.runner import Workers
from tripeaks_cli.wording import board_name


@click.command("review", cls=shared.Subcommand)
@click.argument("games")
@click.option("--moves", metavar="MOVES", help='The moves of one game, such as "7H 8S d".')
@shared.one_board_flags("With --moves, use")
@shared.among_option
@shared.game_from_option
@shared.seed_option("estimates")
@shared.json_flag
@shared.board_flags
@shared.worker_flags()
def command(
    games: str,
    moves: str | None,
    number: int | None,
    level: str | None,
    among: tuple[str, ...],
    game_from: str | None,
    seed: int,
    as_json: bool,
    options: BoardOptions,
    workers: Workers,
) -> None:
    """Say where a game was lost, and whether by a mistake or bad luck.

    GAMES is a log, as for replay. With --moves, it is one board instead. A move is judged only by
    what the player could see. A game takes a few seconds. The exit status is 1 if one is illegal.

    \b
    Examples:
      tripeaks review 2 --moves "d 4H 3C 2D 3S d 5D"
      tripeaks simulate 1-20 --strategy greedy --log games.jsonl
      tripeaks review games.jsonl
    """
    import json
    import os
    import sys
    from dataclasses import replace

    from tripeaks_cli.boards.given import Words
    from tripeaks_cli.boards.numbers import parse_range
    from tripeaks_cli.jobs.review import review_board, review_log, summaries
    from tripeaks_cli.render.review import review_text, summary_text
    from tripeaks_cli.tables.cells import text_of

    if moves is not None:
        if among or game_from:
            raise click.UsageError("--boards and --game-from are for a log, and not for --moves")
        row = review_board(shared.open_positions((games,), options, number, level), moves, seed)
        name = board_name(row["number"], row.get("level"))
        print(json.dumps(row) if as_json else review_text(name, row))
        return
    names_a_board = not os.path.exists(games) and parse_range(games)
    if names_a_board or (number, level) != (None, None):
        raise click.UsageError("to review one board, give the moves that were played with --moves")
    # On a terminal, the reviews themselves show the progress.
    workers = replace(workers, progress=not sys.stdout.isatty())
    boards = Words.expanded(among) if among else None
    rows = []
    for game in review_log(games, boards, options, workers, game_from=game_from, seed=seed):
        rows.append(game.row)
        text = (
            json.dumps(game.row, default=text_of) if as_json else review_text(game.place, game.row)
        )
        print(text, flush=True)
    if not as_json:
        print(f"\n{summary_text(summaries(rows))}" if rows else "The log has no games.")
    if not all(row["legal"] for row in rows):
        raise click.exceptions.Exit(1)
