"""`tripeaks games`."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tripeaks_cli.cli import shared
from tripeaks_cli.errors import TripeaksError, file_errors
from tripeaks_cli.options import BoardOptions

if TYPE_CHECKING:
    from tripeaks_cli.game.variant import Variant

_CATALOGUE_SUFFIXES = (".parquet", ".csv", ".jsonl")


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
    if not os.path.isfile(path):
        return os.path.isdir(path)
    with file_errors("read", path), open(path, "rb") as stream:
        return stream.read(4) == b"PAR1" or path.lower().endswith(_CATALOGUE_SUFFIXES)
