"""`tripeaks games`."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tripeaks_cli.cli import shared
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.board_options import BoardOptions

if TYPE_CHECKING:
    from tripeaks_cli.game.variant import Variant


@click.command("games", cls=shared.Subcommand)
@click.argument("name", metavar="[GAME]", required=False)
@shared.json_flag
@shared.rule_flags
def command(name: str | None, as_json: bool, options: BoardOptions) -> None:
    """List the built-in games, or show one game's layout and rules.

    GAME is the name of a built-in game, a game file, or a catalogue, which records its game. With
    --json, the game is printed as a complete game file.

    \b
    Examples:
      tripeaks games
      tripeaks games valley
      tripeaks games golf --stock 12 --json > short-golf.json
    """
    from tripeaks_cli.game.choice import choose_variant
    from tripeaks_cli.game.gamefile import BUILT_IN
    from tripeaks_cli.render.overview import Summary, game_file_text, listing, overview

    if name is not None:
        variant = _variant(name, options)
        print(game_file_text(variant) if as_json else "\n".join(overview(variant)))
        return
    if options != BoardOptions():
        raise TripeaksError(
            "flags such as --stock apply to one game: give GAME, as in `tripeaks games golf`"
        )
    summaries = [Summary.of(choose_variant(game)) for game in BUILT_IN]
    if as_json:
        for summary in summaries:
            shared.print_json(summary.to_json())
    else:
        print(*listing(summaries), sep="\n")


def _variant(name: str, options: BoardOptions) -> Variant:
    from tripeaks_cli.boards.open import open_boards
    from tripeaks_cli.game.gamefile import BUILT_IN

    if name.lower() not in BUILT_IN and _is_catalogue(name):
        return open_boards(Path(name), options).origin.variant
    return replace(options, game=name).choice.variant()


def _is_catalogue(path: str) -> bool:
    from tripeaks_cli.tables.read import is_parquet

    is_table = os.path.isfile(path) and path.lower().endswith((".csv", ".jsonl"))
    return is_table or os.path.isdir(path) or is_parquet(path)
