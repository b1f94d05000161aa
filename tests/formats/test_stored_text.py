"""How text formats record their game, and how oversized or unprintable text is refused."""

import json
from pathlib import Path

import pytest
from support import read_csv

from tripeaks_cli.tables import json as json_values

DEAL = read_csv("tripeaks.csv")[0]["deal"]


@pytest.mark.parametrize("name", ['My "Big" game=2, #1', "=1+1", "'=a", "None", "Golf", "Été"])
def test_a_games_name_comes_back_from_every_format(cli, name):
    game = {"name": name, "rows": [" #", "# #"], "stock": 9, "wilds": 2}
    Path("game.json").write_text(json.dumps(game))
    expected = cli("show 1-2 --json --game game.json").out
    texts = [cli("export 1-2 --game game.json --format", f).out for f in ("line", "csv", "json")]
    assert ",=" not in texts[1]
    for text in [*texts, cli("show 1-2 --game game.json").out]:
        assert cli("show - --json --game game.json", stdin=text).out == expected


def test_the_comment_gains_stock_and_scoring_only_where_they_are_unusual(cli):
    usual = "# game=tripeaks wrap=true queens_on_kings=true"
    assert cli("export 1 --format line").out.splitlines()[0] == usual
    text = cli("export 1 --format line --stock 20").out
    assert text.splitlines()[0] == f"{usual} stock_size=20 scoring=chain"
    assert cli("show - --json", stdin=text).out == cli("show 1 --json --stock 20").out


def test_a_verdict_may_be_undecided(cli):
    row = {"deal": DEAL, "solvable": None, "min_left": None}
    assert cli("show - --json", stdin=json.dumps(row)).json()["deal"] == DEAL


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"solution": "\ud800"}, "solution holds '\\ud800'"),
        ({"difficulty": "\x1b[2J"}, "difficulty holds '\\x1b'"),
        ({"game": ["golf"]}, "game is a list, not text"),
        ({"number": {}}, "number is an object, not a whole number"),
        ({"scoring": True}, "scoring is true or false, not text"),
        ({"deal": "\ud800 AS"}, "ud800 is not a card"),
        ({"deal": None, "tableau": [{}]}, '"tableau" must be a card or a list of cards'),
        ({"deal": None, "tableau": [], "stock": 10**9}, "a count up to 100"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_bad_json_values(refused, members, cause):
    assert cause in refused("show -", stdin=json.dumps({"deal": DEAL} | members))


def test_json_is_read_a_value_at_a_time(cli, refused, monkeypatch):
    monkeypatch.setattr(json_values, "MAX_VALUE", 1000)
    boards = [{"deal": DEAL}, DEAL, DEAL.split()] * 20
    for document in (boards, {"title": "mine", "boards": boards, "count": 60}):
        shown = cli("show - --json", stdin=json.dumps(document, indent=1)).lines()
        assert [board["deal"] for board in shown] == [DEAL] * 60
    printed_by_jq = "".join(json.dumps(board, indent=2) + "\n" for board in boards[:1] * 3)
    assert len(cli("show - --json", stdin=printed_by_jq).lines()) == 3
    cli("show -", stdin=json.dumps([{"deal": DEAL, "min_draws": float("nan")}]))
    broken = json.dumps(boards[:1] * 50, indent=1).replace("}\n]", "} x]")
    assert "line 151, column 4: this is not valid JSON" in refused("show -", stdin=broken)
    for document in ([{"a": [[]] * 9000}], [["AS"] * 9000], {"a": [[]] * 9000}):
        assert "over 2 MB" in refused("show -", stdin=json.dumps(document, indent=0))
    assert "item 1: expected a deal" in refused("show -", stdin=json.dumps([[]] * 9000))
    assert "no boards found" in refused("show -", stdin="[]" * 20_000)


def test_a_board_that_never_ends(refused):
    assert "no board ends within" in refused("show -", stdin="AS\n" + "# more\n" * 2000)
    assert "too long for one board" in refused("show -", stdin="A" * 30_000)
