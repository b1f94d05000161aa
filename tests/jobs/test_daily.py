"""Calendars of daily boards, and what `export` checks when it writes a page."""

import json
from datetime import date, timedelta
from pathlib import Path

import pandas as pd
import pytest

import tripeaks_cli

WEEK = ["easy", "easy", "medium", "medium", "hard", "hard", "expert"]
BY_WEEK = f"--daily 2027-01-01 --week {','.join(WEEK)}"


def test_a_calendar_has_dates_and_no_solutions(cli):
    cli("export 5-8 --daily 2028-02-27 -o daily.csv")
    calendar = pd.read_csv("daily.csv")
    assert list(calendar) == [
        *[
            "date",
            "number",
            "redeals",
            "deal",
            "difficulty",
            "par",
            "game",
            "wrap",
            "queens_on_kings",
        ]
    ]
    assert calendar.date.tolist() == ["2028-02-27", "2028-02-28", "2028-02-29", "2028-03-01"]
    assert cli("export 5-8 --daily 2028-02-27").out.encode() == Path("daily.csv").read_bytes()
    chosen = cli("export 5 --daily today --columns deal,number --format jsonl").json()
    assert list(chosen) == ["date", "deal", "number"]
    tripeaks_cli.export("5-8", "api.csv", daily=date(2028, 2, 27))
    assert pd.read_csv("api.csv").equals(calendar)


@pytest.mark.parametrize("game", ["tripeaks", "quarry"])
def test_par_is_replays(cli, game):
    flags = f"--game {game} --stock 12 --raw"
    rows = cli(f"export 1-20 {flags} --columns number,par --format jsonl").lines()
    games = "".join(f'{{"number": {number}, "moves": ""}}\n' for number in range(1, 21))
    pars = [row["par"] for row in cli(f"replay - --json {flags}", stdin=games).lines()]
    solvable = tripeaks_cli.load("1-20", game=game, stock=12, raw=True).solvable.tolist()
    assert [row["par"] for row in rows] == pars
    assert [par is not None for par in pars] == solvable and len(set(solvable)) == 2


@pytest.mark.parametrize("how", ["--limit 40", "--sample 40"])
@pytest.mark.parametrize("boards", ["1-400", "twice.csv"])
def test_each_weekday_gets_its_grade(cli, boards, how):
    cli("export 1-150 1-150 -o twice.csv")
    words = f"export {boards} {BY_WEEK} {how} --exclude 1-9 --format jsonl"
    done = cli(words)
    rows = done.lines()
    days = [date(2027, 1, 1) + timedelta(count) for count in range(40)]
    assert [row["date"] for row in rows] == list(map(str, days))
    numbers = [row["number"] for row in rows]
    grades = cli("export 1-400 --columns difficulty --format jsonl").lines()
    assert [grades[n - 1]["difficulty"] for n in numbers] == [WEEK[day.weekday()] for day in days]
    assert len(set(numbers)) == 40 and min(numbers) > 9
    assert cli(words, "--jobs", 1).out == done.out
    if "sample" in how:
        assert cli(words, "--seed", 1).out != done.out
    else:
        assert f"last number scanned was {max(numbers)}" in done.err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (f"{BY_WEEK} --limit 60", "needs 18 hard boards, but only"),
        (BY_WEEK, "--limit or --sample"),
        (f"{BY_WEEK} --limit 7 --difficulty easy", "not both"),
        (f"--week {','.join(WEEK)} --limit 7", "needs --daily"),
        ("--daily 2027-01-01 --week easy,hard --limit 7", "seven grades"),
        ("--daily 2027-01-01 --week simple --limit 7", "unknown grade 'simple'"),
        ("--daily 2027-02-30", "a date such as"),
        ("--daily 2028-03-01T11:00Z", "each player's own clock"),
        ("--daily 2028-03-01T00:00+09:00", "takes only a date"),
        ("--daily 2027-01-01 --raw --unsolvable", "only solvable boards"),
        ("--daily 9999-12-30", "run past 9999-12-31"),
        ("--daily 2027-01-01 --format line", "--daily applies to"),
        ("--columns date,deal", "no date column"),
    ],
)
def test_a_calendar_that_cannot_be_made(refused, words, message):
    assert message in refused(f"export 1-30 -o daily.csv {words}")
    assert not Path("daily.csv").exists()


@pytest.mark.parametrize("name", ["daily.csv", "daily.json", "daily.pack"])
def test_play_opens_the_board_of_a_date(cli, refused, name):
    yesterday = date.today() - timedelta(1)
    cli(f"export 41-44 --daily {yesterday} -o {name}")

    def tableau(words):
        return cli(f"play --json {words}").json()["tableau"]

    assert tableau(f"{name} --daily {yesterday}") == tableau("41")
    assert tableau(f"{name} --daily") == tableau(f"--daily {name}") == tableau("42")
    assert f"no board for 2001-01-01: its dates are from {yesterday}" in refused(
        f"play {name} --daily 2001-01-01"
    )


def test_the_levels_of_a_pack_are_named_by_date(cli):
    cli("export 7-8 --daily 2027-12-31 -o daily.pack")
    levels = json.loads(Path("daily.pack").read_text())["levels"]
    assert [level["level"] for level in levels] == ["2027-12-31", "2028-01-01"]
    cli("verify daily.pack")


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("1/2/2027", "'1/2/2027' could be 2027-02-01 or 2027-01-02"),
        ("March", "board 2: date is 'March'"),
        ("46389", "board 2: date is '46389'"),
        ("", "board 2: date is ''"),
        ("2027/01/01 00:00:00", "board 1 and board 2 both have the date 2027-01-01"),
    ],
)
def test_dates_are_checked_only_where_they_are_used(cli, refused, second, message):
    text = cli("export 1-2 --daily 2027-01-01").out.replace("2027-01-02", second)
    Path("daily.csv").write_text(text.replace("date", "Date"))
    assert message in refused("play daily.csv --daily 2027-01-01")
    assert message in refused("export daily.csv -o play.html")
    assert cli("export daily.csv --columns date --format csv").out.count("\n") == 3
    cli("verify daily.csv")


def test_a_page_does_not_drop_a_calendars_dates(cli, refused):
    cli("export 1-2 --daily 2027-01-01 -o daily.csv")
    assert "daily.csv has dates, so it cannot" in refused("export daily.csv 5 -o play.html")


def test_only_some_json_boards_need_have_a_date(cli):
    first, second = cli("export 1-2 --columns game,deal --format jsonl").lines()
    for rows in ([first | {"date": [1]}, second], [first, second | {"date": None}]):
        assert len(cli("solve - --json", stdin=json.dumps(rows)).lines()) == 2


def test_a_page_names_the_boards_that_cannot_be_won(cli):
    lost = tripeaks_cli.load("1-4", game="golf", raw=True).query("not solvable").number
    warning = cli("export 1-4 --game golf --raw -o raw.html").err
    assert [n for n in range(1, 5) if f"board {n}" in warning] == lost.tolist() != []
    assert "cannot be won" not in cli("export 1-4 --game golf -o play.html").err


def test_the_size_of_a_page(cli, refused, monkeypatch):
    cli("export 1-5000 -o play.html")
    assert Path("play.html").stat().st_size < 1_500_000
    assert "no board" in refused("export 1-5 --exclude 1-5 -o none.html")
    monkeypatch.setattr("tripeaks_cli.web.page.MAX_BOARDS", 5)
    cli("export 1-999 --sample 5 -o some.html")
    assert "at most 5 boards" in refused("export 1-9 --solvable -o many.html")
    monkeypatch.delattr("tripeaks_cli.jobs.export.Selection")  # No board may be dealt.
    assert "at most 5 boards" in refused("export 1-6 -o many.html")
    assert not Path("many.html").exists()


@pytest.mark.parametrize("rules", ["--game golf", "--no-wrap", "--game hill --stock 12"])
@pytest.mark.parametrize("form", ["csv", "json", "jsonl"])
def test_a_calendar_records_its_game_and_rules(cli, rules, form):
    assert "read it back" not in cli(f"export 1-8 {rules} --daily 2026-12-29 -o c.{form}").err
    direct = cli(f"export 1-8 {rules} --daily 2026-12-29 --format html").out
    assert cli(f"export c.{form} --format html").out == direct


@pytest.mark.parametrize("how", ["", "--limit 14", "--sample 14", f"{BY_WEEK} --limit 14"])
def test_a_calendar_skips_unsolvable_boards_and_repeats(cli, how):
    deals = tripeaks_cli.load("1-99", game="golf", numbering="kpat")
    other_suits = deals.deal.str.translate(str.maketrans("CDHS", "DHSC"))
    pairs = zip(deals.deal, other_suits, strict=True)
    Path("twice.txt").write_text("".join(f"{one}\n{other}\n" for one, other in pairs))
    daily = how if "--daily" in how else f"--daily 2027-01-01 {how}"
    done = cli(f"export twice.txt --game golf {daily} --format jsonl")
    rows = done.lines()
    assert len(rows) == (14 if how else deals.solvable.sum())
    assert {row["deal"] for row in rows} <= set(deals.deal[deals.solvable])
    examined = deals[: max(row["number"] for row in rows) // 2] if "limit" in how else deals
    assert f"Skipped {2 * (~examined.solvable).sum()} boards as not proved solvable" in done.err
    if "week" not in how:
        assert f"and {examined.solvable.sum()} boards as repeating a deal." in done.err


@pytest.mark.parametrize("how", ["--limit", "--sample"])
def test_a_grade_that_the_game_never_gives(cli, refused, how):
    message = refused(f"export 1-100000000 --game golf-2x1 --wrap {BY_WEEK} {how} 7")
    assert "is graded medium" in message
    assert "few or no boards" in cli("export 1-9 --game golf-2x1 --wrap --difficulty expert").err


@pytest.mark.parametrize(
    "spelling",
    ["{y}/{m}/{d}", "{y}-{m:02}-{d:02} 0:00", "{m}/{d}/{y}", "{d:02}.{m:02}.{y}", "{d}-{b}-{yy}"],
)
def test_a_calendar_that_a_spreadsheet_saved_again(cli, spelling):
    cli("export 1-6 --daily 2026-12-29 -o daily.csv")
    calendar = pd.read_csv("daily.csv", parse_dates=["date"])
    calendar["date"] = [
        spelling.format(y=day.year, yy=day.year % 100, m=day.month, d=day.day, b=f"{day:%b}")
        for day in calendar.date
    ]
    calendar.to_csv("saved.csv", index=False)
    # Without its December dates, the calendar could have either the day or the month first.
    for words in ("--format html", "--format csv", "--format html --exclude 1-3"):
        assert cli(f"export saved.csv {words}").out == cli(f"export daily.csv {words}").out


@pytest.mark.parametrize("heading", ["date", "Date", "DATE"])
@pytest.mark.parametrize("columns", [["deal"], ["number", "redeals", "deal"]])
def test_a_date_column_works_from_every_format(cli, heading, columns):
    cli("export 1-3 --daily 2027-01-01 -o daily.csv")
    rows = pd.read_csv("daily.csv")
    calendar = rows[columns].assign(**{heading: pd.to_datetime(rows.date)})
    calendar.to_csv("c.csv", index=False)
    calendar.to_json("c.json", orient="records", date_format="iso")
    calendar.to_json("c.jsonl", orient="records", date_format="iso", lines=True)
    calendar.set_index(heading).to_parquet("c.parquet")
    cli("generate c.csv -o made.parquet")
    for given in ("c.csv", "c.json", "c.jsonl", "c.parquet", "made.parquet", calendar):
        tripeaks_cli.export(given, "page.html", force=True)
        assert Path("page.html").read_text() == cli("export daily.csv --format html").out
    assert cli("play c.parquet --daily 2027-01-02 --json").json()["number"] == 2
