import ast
import inspect
import os
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
import pytest
from support import DATA, GAMES, ROOT

import tripeaks_cli
from tripeaks_cli import TripeaksError

# Every folder and every top-level module, from the lowest layer to the highest.
LAYERS = [
    *("version", "errors", "wording", "options", "files", "stored_json", "decoding", "tables"),
    *("jit", "game", "solver", "players", "store", "board_text", "formats", "boards"),
    *("analysis", "advice", "level_design", "web", "jobs", "render", "play", "bots"),
    *("results", "api_checks", "api", "cli", "__main__", "__init__"),
]


def test_the_public_names():
    names = (
        "AdviseResult ExportResult GenerateResult LevelsResult RepairResult SolveResult "
        "StatsResult TripeaksError VerifyResult __version__ advise audit compare diff export "
        "generate levels load repair replay review simulate solve solve_many stats verify"
    )
    assert tripeaks_cli.__all__ == names.split()
    assert all(getattr(tripeaks_cli, name) for name in names.split())
    assert not set(names.split()) & set(LAYERS), "a folder, once imported, would hide the function"


def test_functions_give_what_the_commands_print(cli):
    assert tripeaks_cli.solve(7, game="golf") == cli("solve 7 --game golf --json").json()
    assert tripeaks_cli.solve_many("1-3").to_dict("records") == cli("solve 1-3 --json").lines()
    assert tripeaks_cli.simulate("1-9").to_dict("records") == cli("simulate 1-9 --json").lines()
    assert tripeaks_cli.verify("1-9", raw=True) == cli("verify 1-9 --raw --json", status=1).json()


def test_dicts_have_their_declared_types():
    pack, crown = DATA / "pack-1" / "levels.json", GAMES / "crown.toml"
    ranks_alone = tripeaks_cli.solve(1)["deal"][::3]
    impossible = pd.DataFrame({"game": ["hill"], "stock": 20, "win_rate_max": 0, "spare_min": 20})
    calls = [
        ("solve", pack, {"level": "first"}),
        ("solve", 1, {"game": "black-hole"}),
        ("solve", 1, {"game": crown, "goal": "rank", "rank": "K"}),
        ("solve", ranks_alone.replace("Q", "?", 2), {"goal": "reveal"}),
        ("advise", 1, {"game": "hill", "blind": True}),
        ("generate", "1-9", {"output": "c.parquet", "extras": "difficulty"}),
        ("stats", "c.parquet", {}),
        ("stats", "1-3", {"game": "black-hole"}),
        ("verify", "1-3", {"game": "golf", "raw": True}),
        ("export", "1-3", {"output": "c.csv"}),
        ("repair", "c.csv", {"output": "r.csv", "range": range(1, 6), "from_": "10-20"}),
        ("levels", impossible, {}),
    ]
    for name, first, keywords in calls:
        function = getattr(tripeaks_cli, name)
        result = function(first, **keywords)
        # The conversion checks each value's type, and drops any key that is not declared.
        assert msgspec.convert(result, function.__annotations__["return"]) == result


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
        ([1, 2], {}, "solve_many"),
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


@pytest.mark.parametrize("integer", [np.int8, np.uint8, np.int32, np.int64, np.float64])
def test_numpy_numbers_count_as_plain_ones(integer):
    def results(number):
        played = tripeaks_cli.simulate("1-50", "random,dig", plays=number(100), seed=number(7))
        picks = {"sample": number(3), "seed": number(7), "min_draws": (number(5), number(12))}
        tripeaks_cli.export("1-300", "c.txt", force=np.True_, jobs=number(127), **picks)
        return played.to_dict("records"), Path("c.txt").read_text()

    assert results(integer) == results(int)


@pytest.mark.parametrize("name", [name for name in tripeaks_cli.__all__ if name[0].islower()])
def test_every_argument_is_checked(name):
    function = getattr(tripeaks_cli, name)
    parameters = inspect.signature(function).parameters
    sound = {
        key: 1 if "board" in key else "c" for key, p in parameters.items() if p.default is p.empty
    }
    sound.pop("options", None)
    shared = ["game", "wrap", "queens_on_kings", "numbering", "raw", "jobs", "progress"]
    keys = {*parameters, *shared} if "options" in parameters else {*parameters}
    for key in keys - {"options"}:
        for wrong in (object(), "2.5" if key == "precision" else 2.5, 10**5000):
            with pytest.raises(TripeaksError, match=f"^{key} must be"):
                function(**sound | {key: wrong})
    with pytest.raises(TypeError):
        function(**sound, colour=1)
    with pytest.raises(TypeError if sound else TripeaksError):
        function()
    assert os.listdir() == []


@pytest.mark.parametrize(
    "wrong",
    [{"force": "no"}, {"limit": True}, {"seed": None}, {"columns": [1]}, {"output": "a\0b"}],
    ids=ascii,
)
def test_values_that_would_be_misread(wrong):
    with pytest.raises(TripeaksError, match=f"^{min(wrong)} must be"):
        tripeaks_cli.export(1, **{"output": "c.csv"} | wrong)


def test_imports_point_down():
    package = ROOT / "tripeaks_cli"
    upward = []
    for source in package.rglob("*.py"):
        layer = source.relative_to(package).parts[0].removesuffix(".py")
        allowed = LAYERS[: LAYERS.index(layer) + 1]
        for node in ast.walk(ast.parse(source.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("tripeaks_cli"):
                imported = node.module.split(".")[1:2] or [alias.name for alias in node.names]
                upward += [(source.name, name) for name in imported if name not in allowed]
    assert upward == []
