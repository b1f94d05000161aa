"""`tripeaks records`."""

from __future__ import annotations

import os
from typing import Any

import click

from tripeaks_cli.cli import shared
from tripeaks_cli.options import PROGRAM_NAMES
from tripeaks_cli.wording import printable


@click.command("records", cls=shared.Subcommand)
@click.option("--game", metavar="GAME", help="Show only this game. Give its name or its game file.")
@shared.json_flag
def command(game: str | None, as_json: bool) -> None:
    """Show your best score, longest chain and fewest moves.

    Each game and set of rules has its own records. They are kept in your data folder, or in
    $TRIPEAKS_HOME if that is set.

    \b
    Examples:
      tripeaks records
      tripeaks records --game golf --json
    """
    from tripeaks_cli.play.records import KINDS, read_records, variant_in

    entries = read_records() if game is None else _of_game(read_records(), game)
    if not entries:
        shared.say("No records yet: play a game with `tripeaks play`.")
    if unknown := [entry["game"] for entry in entries if variant_in(entry) is None]:
        names = printable(", ".join(dict.fromkeys(unknown)))
        shared.say(
            f"The records of {names} are kept but not shown, because this release does not know "
            "their rules."
        )
    known = [(entry, variant) for entry in entries if (variant := variant_in(entry))]
    for count, (entry, variant) in enumerate(known):
        if as_json:
            shared.print_json({key: value for key, value in entry.items() if key != "definition"})
            continue
        key = "" if variant.built_in else f", game key {variant.key}"
        shared.print_section(f"{variant}{key}", count)
        for kind, title in KINDS.items():
            print(f"  {title.capitalize():<14} {_record(entry.get(kind))}")


def _of_game(entries: list[dict[str, Any]], game: str) -> list[dict[str, Any]]:
    """Return the entries for a game.

    If `game` is a name, return its entries under every set of rules. If it is a game file, return
    only the entry for exactly the variant that the file defines.
    """
    from tripeaks_cli.game.choice import choose_variant
    from tripeaks_cli.game.gamefile import BUILT_IN
    from tripeaks_cli.play.records import variant_in

    is_built_in = game.lower() in BUILT_IN
    named = [entry for entry in entries if entry["game"] == game]
    if named and not is_built_in and not os.path.isfile(game):
        return named
    chosen = choose_variant(game)

    def matches(entry: dict[str, Any]) -> bool:
        variant = variant_in(entry)
        has_same_name = variant is not None and variant.built_in and variant.name == chosen.name
        return variant == chosen or (is_built_in and has_same_name)

    return list(filter(matches, entries))


def _record(record: dict[str, Any] | None) -> str:
    if record is None:
        return "none yet"
    marks = {"hinted": ", with hints", "restarted": ", after a restart"}
    remarks = "".join(words for mark, words in marks.items() if record.get(mark))
    return f"{record['value']:>4}  {printable(_board(record), 600)}{remarks}"


def _board(record: dict[str, Any]) -> str:
    if "level" in record:
        return f"level {record['level']} of a pack"
    if record["numbering"] == "native":
        flag = " (--raw)" if record["raw"] else ""
        return f"board {record['number']}{flag}"
    if program := PROGRAM_NAMES.get(record["numbering"]):
        return f"{program} deal {record['number']}"
    return f"your own deal {record['deal']}"
