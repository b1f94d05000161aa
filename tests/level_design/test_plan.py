import io
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest
from support import DATA, GAMES, ROOT

from tripeaks_cli import TripeaksError
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.level_design.plan import read_plan
from tripeaks_cli.options import Strategy
from tripeaks_cli.store.level import Targets

PLAIN = "level,game,stock,win_rate,near_miss_min,note\n007,golf,12,0.6,0.125,Käse\n8,,,,,\n"


def orders(content, **options):
    """Save `content` as a plan, and return the orders that are read from it."""
    Path("plan.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_plan("plan.csv", BoardOptions(**options))


def test_a_plain_plan():
    first, second = orders(PLAIN)
    assert (first.name, first.variant.name, first.variant.stock_size) == ("007", "golf", 12)
    assert first.targets == Targets(0.55, 0.65, 0.125) and first.extra == (("note", "Käse"),)
    assert (second.variant.name, second.player) == ("tripeaks", Strategy.REFERENCE)
    assert second.targets == Targets() and second.extra == (("note", ""),)


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.replace(",", ";").replace(".", ",").replace("\n", "\r\n").encode("cp1252"),
        PLAIN.replace(",", "\t").encode("utf-16"),
        PLAIN.replace("\n", "\r").encode("utf-8-sig"),
        f"```csv\n{PLAIN}```\n",
        f"sep=,\nLevels,,\nGame,of the year\n\n{PLAIN},,,,,\n\n",
        "Level, GAME, Stock, Win Rate, NEAR-MISS-MIN, note,\n"
        '007, Golf, 12.0, 60 %, "12,5%", Käse,\n,,\n8',
    ],
)
def test_a_plan_is_read_however_a_spreadsheet_saves_it(content):
    assert orders(content) == orders(PLAIN)


def test_a_data_frame_is_read_as_its_file():
    frame = pd.read_csv(io.StringIO(PLAIN), dtype={"level": str, "win_rate": "float32"})
    for given in (frame, frame.set_index("level"), frame.convert_dtypes()):
        assert read_plan(given, BoardOptions()) == orders(PLAIN)
    days = pd.DataFrame({"level": pd.date_range("2027-01-31", periods=2)})
    assert [order.name for order in read_plan(days, BoardOptions())] == ["2027-01-31", "2027-02-01"]
    with pytest.raises(TripeaksError, match="index 1, column stock"):
        read_plan(pd.DataFrame({"stock": [3, 4.5]}), BoardOptions())


def test_defaults():
    first, second = orders("win_rate\n0,98\n\n2%\n", game="golf", stock=9, wrap=True)
    assert (first.name, second.name) == ("1", "2")
    assert (first.targets, second.targets) == (Targets(0.93, 1), Targets(0, 0.07))
    assert (first.variant.name, first.variant.stock_size, first.variant.wrap) == ("golf", 9, True)


def test_words_that_are_nearly_deal_are_passed_on():
    assert orders("level,lead,ideal\n1,a,b")[0].extra == (("lead", "a"), ("ideal", "b"))


def test_a_card_typed_twice_is_a_problem_and_a_short_deal_is_explained(cli):
    plan = DATA / "reports" / "plan-typos.csv"
    done = cli("audit --player reference --plays 50", plan, status=1)
    assert "QS appears 2 times" in done.out
    assert "level lostcard was read as a tableau that ends with 4D, and no waste card" in done.out
    pd.read_csv(plan).assign(decks=[None, 2, None]).to_csv("decks.csv", index=False)
    rows = cli("audit decks.csv --plays 50 --json").lines()
    assert [(row["stock_size"], row["met"]) for row in rows] == [(23, True)] * 3


def test_a_footnote_is_not_silently_a_level(caplog):
    assert len(orders("level,stock\n1,5\nSee the wiki\n")) == 2
    assert "line 3, only the first cell ('See the wiki')" in caplog.text


def test_game_files_lie_beside_the_plan():
    os.mkdir("design")
    shutil.copy(GAMES / "crown.toml", "design")
    Path("design/plan.csv").write_text("game,stock\ncrown.toml,5\n")
    assert read_plan("design/plan.csv", BoardOptions())[0].variant.stock_size == 5


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("level,winrate\n1,60%", "unknown column 'winrate': did you mean win_rate?"),
        ("level,min_win_rate\n1,60%", "did you mean win_rate_min"),
        ("level,near miss\n1,6%", "near_miss_min or near_miss_max"),
        ("stock,Stock\n1,2", "two stock columns"),
        ("Title\n\nwin_rate\n60", "line 4, column win_rate: '60' is over 1: write 60%"),
        ("win_rate\n50-60%", "not a rate"),
        ("win_rate_max\n-5%", "not a rate"),
        ("level,win_rate\n1,0,6", "line 2: '6' lies beyond the last column"),
        ("win_rate,win_rate_min\n0.5,0.4", "not both"),
        ("spare_min,spare_max\n3,1", "column spare_min: 3 is above spare_max, 1"),
        ("spare_min\n01-Mar", "column spare_min: '01-Mar' is not a whole number"),
        ("stock\n24", "line 2, column stock: stock is 24"),
        ("stock\nx\n3\ny", "line 4, column stock"),
        ("game\nklondike", "line 2, column game: unknown game"),
        ("game\n.", "not a game file"),
        ("player\n\x1b[2J", "unknown player '\\x1b[2J'"),
        ("level,stock\n2,5\n,5", "line 3, column level: '2' is already the name of line 2"),
        ("game,chain_max\nblack-hole,5", "column chain_max: the longest chain cannot be proved"),
        ("game,spare_max\nblack-hole,0", "column spare_max"),
        ('level,note\n1,"open\n2,b\n', "line 2: a quote is left open"),
        ("deal\nAS 2S 3S 4S 1X", "line 2, column deal: '1X' is not a card"),
        ("deal\nAS 2S 3S 4S\nto do", "line 3, column deal: 'to' is not a card"),
        ("deal\nAS 2S", "line 2, column deal: 2 cards instead of 52"),
        ("level,deal\n1,a big deal", "line 2, column deal: 'a' is not a card"),
        ("level,close win\n1,6%", "close_win_min or close_win_max"),
        ("game,wrap\ngolf,true", "line 2: wrap is true in this row, but false in this run"),
        ("deal\n" + "AS " * 52, "column deal: AS appears 52 times"),
        ("close_win_min,close_win_max\n.5,.4", "column close_win_min: 50% is above"),
        ('{"format_version": 1, "levels": []}', "is a level pack"),
        ("level,stock\n", "no levels"),
        ("1,golf,12\n", "no header"),
        ("PK\3\4", "workbook"),
        pytest.param("stock\n" + "1\n" * 20_001, "at most 20,000 levels", id="long"),
    ],
)
def test_a_bad_plan_is_refused_before_any_work(refused, content, cause):
    Path("plan.csv").write_text(content)
    assert cause in refused("levels plan.csv -o pack.json")
    assert os.listdir() == ["plan.csv"]


def test_the_shipped_campaign():
    campaign = read_plan(ROOT / "data" / "campaign.csv", BoardOptions())
    stocks = [order.variant.stock_size for order in campaign]
    assert len(campaign) == 300 and (min(stocks), max(stocks)) == (8, 22)
    assert len({order.variant.name for order in campaign}) >= 6
    assert [order.targets.band("win_rate") for order in campaign[::299]] == [
        (0.85, 0.95),
        (0.15, 0.25),
    ]
