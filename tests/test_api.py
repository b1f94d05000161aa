import ast
from pathlib import Path

import numpy as np
import pytest
from support import ROOT

import tripeaks_cli
from tripeaks_cli import TripeaksError

LAYERS = ["game", "solver", "catalogue", "boards", "analysis", "jobs", "play", "cli"]


def test_the_public_names():
    names = "TripeaksError __version__ export generate load simulate solve solve_many stats verify"
    assert tripeaks_cli.__all__ == names.split()
    assert all(getattr(tripeaks_cli, name) for name in names.split())


def test_functions_give_what_the_commands_print(cli):
    assert tripeaks_cli.solve(7, game="golf") == cli("solve 7 --game golf --json").json()
    assert tripeaks_cli.solve_many("1-3").to_dict("records") == cli("solve 1-3 --json").lines()
    assert tripeaks_cli.simulate("1-9").to_dict("records") == cli("simulate 1-9 --json").lines()
    assert tripeaks_cli.verify("1-9", raw=True) == cli("verify 1-9 --raw --json", status=1).json()


def test_boards_in_python_forms():
    tripeaks_cli.generate(range(3, 6), Path("c.parquet"))
    assert tripeaks_cli.load(Path("c.parquet")).equals(tripeaks_cli.load("3-5"))
    deals = tripeaks_cli.load("3-5").deal
    assert tripeaks_cli.solve_many(deals, game="golf").deal.equals(deals)
    assert tripeaks_cli.solve(np.int64(4)) == tripeaks_cli.solve("4")
    assert tripeaks_cli.export("c.parquet", "c.csv", limit=2) == {"boards": 2, "last_scanned": 4}


@pytest.mark.parametrize(
    ("boards", "options", "cause"),
    [
        (range(5, 5), {}, "empty"),
        ([1, 2], {}, "as a range"),
        (-1, {}, "start at 1"),
        ("1-2", {}, "solve_many"),
        (1, {"game": "klondike"}, "unknown game"),
        (1, {"wrap": "false"}, "true or false"),
        (1, {"goal": "fun"}, "unknown goal"),
        (1, {"jobs": 0}, "jobs"),
    ],
)
def test_bad_arguments(boards, options, cause):
    with pytest.raises(TripeaksError, match=cause):
        tripeaks_cli.solve(boards, **options)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_down(layer):
    imported = {
        node.module.split(".")[1]
        for source in (ROOT / "tripeaks_cli" / layer).rglob("*.py")
        for node in ast.walk(ast.parse(source.read_bytes()))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("tripeaks_cli.")
    }
    assert imported and not imported & set(LAYERS[LAYERS.index(layer) + 1 :])
