"""The `tripeaks` command group, and its help."""

from importlib import import_module
from itertools import chain

import click

from tripeaks_cli.version import __version__

# Each command is in the module of its name.
_COMMAND_SECTIONS = {
    "Build catalogues": ("generate", "verify", "export", "repair", "diff"),
    "Measure solvability and players": ("stats", "compare", "simulate"),
    "Play and solve": ("play", "solve", "show", "advise", "replay", "review", "records"),
    "Design games and levels": ("games", "levels", "audit"),
}


class _Program(click.Group):
    """A group whose help lists its commands in sections, each with its whole summary."""

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for title, names in _COMMAND_SECTIONS.items():
            rows = [(n.ljust(width), str(self.commands[n].help).splitlines()[0]) for n in names]
            with formatter.section(title):
                formatter.write_dl(rows)


@click.group(
    cls=_Program,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="tripeaks", message="%(prog)s %(version)s")
def program() -> None:
    """Deal, solve, catalogue and play TriPeaks and Golf solitaire.

    Most commands take BOARDS. That can be a board number (42), a range (1-5000), a deal in quotes,
    a catalogue, a text file of deals, or - for standard input. You can give several.

    \b
    Examples:
      tripeaks generate 1-100000 -o boards.parquet
      tripeaks stats 1-5000 --game golf
      tripeaks solve 42
      tripeaks play
    """


for _name in chain(*_COMMAND_SECTIONS.values()):
    program.add_command(import_module(f"tripeaks_cli.cli.{_name}").command)
