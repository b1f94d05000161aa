"""`tripeaks verify`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from tripeaks_cli.cli import shared
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.jobs.runner import Workers
from tripeaks_cli.options import Numbering
from tripeaks_cli.wording import capitalised, counted

if TYPE_CHECKING:
    from tripeaks_cli.boards.source import Source


@click.command("verify", cls=shared.Subcommand)
@shared.boards_argument()
@click.option("--allow-unsolvable", is_flag=True, help="Do not report unsolvable boards as faults.")
@click.option(
    "--subset",
    is_flag=True,
    help="Do not report missing rows as faults. Use this for a catalogue that you filtered.",
)
@shared.range_option("Require each of these numbers exactly once, and no other.")
@shared.json_flag
@shared.board_flags
@shared.worker_flags(cluster=True)
def command(
    boards: tuple[str, ...],
    allow_unsolvable: bool,
    subset: bool,
    span: str | None,
    as_json: bool,
    options: BoardOptions,
    workers: Workers,
) -> None:
    """Check that a catalogue is correct and its boards can be won.

    This command trusts nothing that is stored. It deals each number again, recomputes each result,
    and replays each solution under the rules. The exit status is 1 if it finds a fault.

    \b
    Examples:
      tripeaks verify golf.parquet
      tripeaks verify filtered.parquet --subset
      tripeaks verify live.csv --game golf --range 1-5000
    """
    import json
    import shutil
    import sys
    import tempfile

    from tripeaks_cli.boards.by_number import required_numbers
    from tripeaks_cli.jobs.verify import verify
    from tripeaks_cli.store.batch import Fault

    required = required_numbers(span)
    source = shared.open_source(boards, options)
    shared.show_reading(source)
    faults = 0
    # The JSON can be printed only when the check is complete. There may be millions of faults, so
    # they are collected in a temporary file until then.
    with tempfile.SpooledTemporaryFile(1 << 20, "w+") as listed:

        def report(fault: Fault) -> None:
            nonlocal faults
            if as_json:
                separator = ", " if faults else ""
                listed.write(separator + json.dumps(fault.to_json()))
            else:
                board = capitalised(fault.board)
                print(fault.problem if fault.number is None else f"{board}: {fault.problem}")
            faults += 1

        count = verify(
            source,
            workers,
            report,
            allow_unsolvable=allow_unsolvable,
            subset=subset,
            required=required,
        )
        if as_json:
            listed.seek(0)
            print(f'{{"boards": {count}, "faults": [', end="")
            shutil.copyfileobj(listed, sys.stdout)
            print("]}")
            if caveat := _caveat(source):
                shared.say(caveat)
        else:
            found = counted(faults, "fault") if faults else "no faults"
            result = f"Checked {counted(count, 'board')} of {source.origins.games}: {found}."
            print(f"{result} {_caveat(source)}".rstrip())
    if faults:
        raise click.exceptions.Exit(1)


def _caveat(source: Source) -> str:
    """Return a warning for a list of numbers, which may really be another program's seeds."""
    lists = [part.origin for part in source.parts if part.stored.is_number_list]
    if not any(origin.numbering is Numbering.NATIVE for origin in lists):
        return ""
    always = "" if lists[0].raw else ", whose boards are always solvable"
    return (
        f"These numbers were dealt by our shuffle{always}, so this proves nothing about another "
        "program's seeds."
    )
