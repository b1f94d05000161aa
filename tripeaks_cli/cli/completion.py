"""Answer the requests of a shell that completes commands, flags, games and file names."""

from contextlib import suppress
from glob import glob
from typing import Any

import click

from tripeaks_cli.cli.group import program
from tripeaks_cli.errors import TripeaksError

COMPLETION_VARIABLE = "_TRIPEAKS_COMPLETE"
# The names of the parameters that the shell completes. It offers file names for both groups, and
# also the built-in games for the second group.
_MAY_BE_PATHS = (
    *("boards", "among", "games", "plan", "exclude", "spares", "old", "new"),
    *("output", "plot", "checkpoint", "log"),
)
_MAY_BE_GAMES = ("game", "games_to_compare", "name")
_GAME_SUFFIXES = (".toml", ".json")


class _GameOrPath(click.Path):
    """A parameter type whose shell completion offers built-in games and file names."""

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> Any:
        from click.shell_completion import CompletionItem

        from tripeaks_cli.game.gamefile import BUILT_IN, OPEN_TRIPEAKS

        # A shell offers either its own file names or our list, but not both. So if a built-in game
        # matches, our list must include the matching game files too.
        names = [name for name in (*BUILT_IN, OPEN_TRIPEAKS) if name.startswith(incomplete.lower())]
        if not names:
            return super().shell_complete(ctx, param, incomplete)
        files = [path for path in sorted(glob(f"{incomplete}*")) if path.endswith(_GAME_SUFFIXES)]
        return [CompletionItem(word) for word in names + files]


def complete(instruction: str) -> int:
    """Answer a shell's request for completions, or for the script that makes such requests."""
    from click.shell_completion import shell_complete

    for command in program.commands.values():
        for parameter in command.params:
            if parameter.name in _MAY_BE_PATHS:
                parameter.type = click.Path(readable=False)
            elif parameter.name in _MAY_BE_GAMES:
                parameter.type = _GameOrPath(readable=False)
    with suppress(KeyError):  # The request may lack the variables that a shell would set.
        if shell_complete(program, {}, "tripeaks", COMPLETION_VARIABLE, instruction) == 0:
            return 0
    raise TripeaksError(f"{COMPLETION_VARIABLE} must be bash_source, zsh_source or fish_source")
