"""The command that resumes a game names the same deal of the same game."""

import shlex
from pathlib import Path

import pytest
from support import DATA, posix_only

from tripeaks_cli.boards.open import open_boards
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.jobs.selection import Filter
from tripeaks_cli.play.game import Game
from tripeaks_cli.play.playlist import playlist
from tripeaks_cli.play.resume import resume_command

pytestmark = posix_only
FANS = str(DATA / "games" / "fans.json")


def resumed(cli, boards, number=None, **given):
    """Check that the resume command restores a game, and return the words that name its board."""
    options = BoardOptions(**given)
    source = open_boards(boards, options, positions=True).rereadable()
    [board, *_] = playlist(source, Filter(), at_random=False, number=number)
    game = Game(board)
    for _ in range(2):
        game.play(game.position.legal_moves()[0])
    words = shlex.split(resume_command(boards, options, source, game))[2:]
    assert cli("play --json", *words).json() == game.to_json()
    flags = words[: words.index("--after")]
    assert game.board.known.is_half_played or flags.pop() == "--record"
    return flags


def test_by_number(cli):
    assert resumed(cli, "5-9", 7, stock=15, raw=True) == ["7", "--raw", "--stock", "15"]
    assert resumed(cli, "3", game=FANS, wrap=False) == ["3", "--game", FANS, "--no-wrap"]
    words = resumed(cli, "2", game="black-hole", numbering="pysolfc", effort=900)
    assert words == ["2", "--numbering", "pysolfc", "--game", "black-hole", "--effort", "900"]


def test_a_game_that_only_its_catalogue_knows(cli):
    cli("generate 1-4 -o fans.parquet --game", FANS)
    assert resumed(cli, "fans.parquet", 3) == ["fans.parquet", "--board", "3"]


@pytest.mark.parametrize("flag", ["stock_reversed", "open_row_first"])
def test_a_typed_board_keeps_its_order(cli, flag):
    Path("typed.txt").write_text(cli("export 1 --format line").out)
    assert resumed(cli, "typed.txt", **{flag: True}) == ["typed.txt", f"--{flag.replace('_', '-')}"]
