"""`tripeaks verify`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from tripeaks_cli.cli import shared
from tripeaks_cli.options import BoardOptions
from tripeaks_cli.wording import board_name, capitalised, counted

if TYPE_CHECKING:
    from tripeaks_cli.jobs.runner import Workers


@click.command("verify", cls=shared.Subcommand)
@shared.boards_argument()
@click.option("--allow-unsolvable", is_flag=True, help="Do not report unsolvable boards as faults.")
@click.option(
    "--subset",
    is_flag=True,
    help="Do not report missing rows as faults. Use this for a catalogue that you filtered.",
)
@shared.json_flag
@shared.board_flags
@shared.worker_flags(cluster=True)
def command(
    boards: tuple[str, ...],
    allow_unsolvable: bool,
    subset: bool,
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
      tripeaks verify deals.txt --game golf --json
    """
    import json
    import shutil
    import sys
    import tempfile

    from tripeaks_cli.jobs.verify import verify
    from tripeaks_cli.store.batch import Fault

    source = shared.open_source(boards, options)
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
                board = capitalised(board_name(fault.number, fault.level))
                print(fault.problem if fault.number is None else f"{board}: {fault.problem}")
            faults += 1

        count = verify(source, workers, report, allow_unsolvable=allow_unsolvable, subset=subset)
        if as_json:
            listed.seek(0)
            print(f'{{"boards": {count}, "faults": [', end="")
            shutil.copyfileobj(listed, sys.stdout)
            print("]}")
        else:
            found = counted(faults, "fault") if faults else "no faults"
            print(f"Checked {counted(count, 'board')} of {source.origins.games}: {found}.")
    if faults:
        raise click.exceptions.Exit(1)
