"""Games that need no file: golf-CxR, tripeaks-open, and a dict in Python."""

from pathlib import Path

import pytest
from support import GOLF, TRIPEAKS

import tripeaks_cli
from tripeaks_cli import TripeaksError
from tripeaks_cli.game.choice import choose_variant


def test_a_shape_of_golf():
    variant = choose_variant("Golf-8x4")
    assert variant == choose_variant({"wrap": False, "rows": ["o o o o o o o o"] * 4})
    assert (variant.name, variant.stock_size) == ("golf-8x4", 19)
    assert choose_variant("golf-7x5").to_json() == GOLF.to_json()
    assert choose_variant("golf-17x3").stock_size == 0


def test_open_tripeaks_differs_only_in_what_is_hidden():
    variant = choose_variant("tripeaks-open")
    assert variant.layout.face_up == variant.layout.full != TRIPEAKS.layout.face_up
    solved = [tripeaks_cli.solve_many("1-9", game=game) for game in ("tripeaks", "tripeaks-open")]
    assert solved[0][["deal", "min_draws"]].equals(solved[1][["deal", "min_draws"]])


@pytest.mark.parametrize("game", ["golf-5x3", "tripeaks-open"])
def test_the_name_works_wherever_a_game_is_named(cli, game):
    board = cli(f"show 3 --game {game} --stock 20 --json").json()
    for output in ("show 3", "export 3", "export 3 --format csv"):
        text = cli(f"{output} --game {game} --stock 20").out
        assert cli("show - --json", stdin=text).json() | {"number": 3} == board
    assert cli(f"games {game} --json").json()["name"] == game
    assert cli("audit - --json --plays 20", stdin=f"game\n{game}\n").json()["game"] == game


def test_a_file_of_the_same_name_is_still_read(cli, refused):
    Path("golf-5x3").write_text('rows = ["o o"]')
    assert choose_variant("golf-5x3").layout.size == 2
    text = cli("export 1 --game golf-5x3").out
    Path("golf-5x3").unlink()
    assert "give its game file" in refused("show -", stdin=text)


def test_a_dict_is_checked_like_a_file():
    assert tripeaks_cli.solve(1, game={"rows": ("o o",), "name": "two"})["game"] == "two"
    for keys, cause in (({"rose": ["o"]}, "did you mean rows"), ({"rows": {"o"}}, "JSON")):
        with pytest.raises(TripeaksError, match=cause):
            tripeaks_cli.solve(1, game=keys)
