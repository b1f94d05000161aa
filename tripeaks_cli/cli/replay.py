"""`tripeaks replay`."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

import click

from tripeaks_cli.cli import shared
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.jobs.runner import Workers
from tripeaks_cli.wording import capitalised, counted

if TYPE_CHECKING:
    from tripeaks_cli.jobs.replay import Checked

_OUTCOMES = {"won": "won", "lost": "lost", "playing": "unfinished", "illegal": "illegal"}


@click.command("replay", cls=shared.Subcommand)
@click.argument("games")
@shared.among_option
@shared.game_from_option
@click.option(
    "--hint",
    is_flag=True,
    help="Also say whether each game can still be won, and give the next move of a win.",
)
@shared.output_option("Write the checked rows to a .csv, .jsonl or .parquet file.")
@shared.force_flag
@shared.json_flag
@shared.board_flags
@shared.worker_flags()
def command(
    games: str,
    among: tuple[str, ...],
    game_from: str | None,
    hint: bool,
    output: str | None,
    force: bool,
    as_json: bool,
    options: BoardOptions,
    workers: Workers,
) -> None:
    """Check the moves and scores of games that other people played.

    GAMES is a table, or - for standard input. Each row needs a column "moves", and
    one of "number", "deal" or "level". Any other column is copied to the output. JSON Lines are
    answered as they arrive, so one process can serve a web site. The exit status is 1 if a game is
    illegal.

    \b
    Examples:
      tripeaks replay today.csv -o checked.csv
      tripeaks replay today.jsonl --boards campaign.json
      tripeaks replay today.csv --game-from game
      echo '{"number": 42, "moves": "5S 4S d"}' | tripeaks replay - --hint --json
    """
    import json
    import sys
    from contextlib import nullcontext

    from tripeaks_cli.boards.given import Words
    from tripeaks_cli.errors import TripeaksError
    from tripeaks_cli.files import check_is_not
    from tripeaks_cli.jobs.replay import answer_kinds, replay
    from tripeaks_cli.store.checked_rows import rows_file
    from tripeaks_cli.tables.cells import text_of

    if games == "-" and "-" in among:
        raise TripeaksError("GAMES and --boards cannot both be standard input")
    if output:
        for given in (games, *among):
            check_is_not(given, output, "one of this command's input files")
    boards = Words.expanded(among) if among else None
    outcomes: Counter[str] = Counter()
    with rows_file(output, answer_kinds(hint), force=force) if output else nullcontext() as write:
        for batch in replay(games, boards, options, workers, hint=hint, game_from=game_from):
            rows = [game.row for game in batch]
            outcomes.update(row["status"] if row["legal"] else "illegal" for row in rows)
            if write:
                write(rows)
            if as_json:
                lines = [json.dumps(row, default=text_of) for row in rows]
            else:
                prints_all = hint and not output
                lines = [_in_words(game) for game in batch if prints_all or not game.row["legal"]]
            sys.stdout.write("".join(f"{line}\n" for line in lines))
            sys.stdout.flush()
    if not as_json:
        counts = ", ".join(f"{outcomes[key]:,} {word}" for key, word in _OUTCOMES.items())
        print(f"Checked {counted(outcomes.total(), 'game')}: {counts}.")
    if output:
        shared.say(f"Wrote {output}.")
    if outcomes["illegal"]:
        raise click.exceptions.Exit(1)


def _in_words(game: Checked) -> str:
    row = game.row
    if not row["legal"]:
        said = row["error"]
    elif row["status"] != "playing":
        said = row["status"]
    elif row["solvable"]:
        said = "hint: draw" if row["hint"] == "d" else f"hint: {row['hint']}"
    else:
        said = "undecided (see --effort)" if row["solvable"] is None else "can no longer be won"
    return f"{capitalised(game.place)}: {said}."
