"""`tripeaks records`."""

from __future__ import annotations

from typing import Any

import click

from tripeaks_cli.cli.shared import (
    json_flag,
    print_json,
    say,
)
from tripeaks_cli.game.layouts import LAYOUTS
from tripeaks_cli.quoting import printable


@click.command("records")
@click.option(
    "--game", type=click.Choice(list(LAYOUTS), case_sensitive=False), help="Only this game."
)
@json_flag
def command(game: str | None, as_json: bool) -> None:
    """Show your best score, longest chain and fewest moves.

    They are kept for each game and rules, in your data folder or in $TRIPEAKS_HOME.

    \b
    Examples:
      tripeaks records
      tripeaks records --game golf --json
    """
    from tripeaks_cli.play.records import KINDS, read_records, rules_of

    entries = [entry for entry in read_records() if game in (None, entry["game"])]
    if not entries:
        say("No records yet: finish a game of `tripeaks play`.")
    if unknown := [entry["game"] for entry in entries if rules_of(entry) is None]:
        names = printable(", ".join(dict.fromkeys(unknown)))
        say(f"Kept but not shown, as this release does not know their rules: records of {names}.")
    for count, entry in enumerate(filter(rules_of, entries)):
        if as_json:
            print_json(entry)
            continue
        print("\n" * bool(count) + str(rules_of(entry)))
        for kind, title in KINDS.items():
            record = entry.get(kind)
            shown = (
                f"{record['value']:>4}  {printable(_board(record), 600)}" if record else "none yet"
            )
            print(f"  {title.capitalize():<14} {shown}")


def _board(record: dict[str, Any]) -> str:
    if record["numbering"] == "native":
        return f"board {record['number']}{' (--raw)' * bool(record['raw'])}"
    if record["numbering"] == "pysolfc":
        return f"PySolFC deal {record['number']}"
    return f"your own deal {record['deal']}"
