"""Every command finds the same rows in a table, whatever its format and however untidy it is."""

import json
from pathlib import Path

import pandas as pd
import pytest
from support import read_csv

import tripeaks_cli
from tripeaks_cli.tables.dates import dates_in

DEALS = [row["deal"] for row in read_csv("tripeaks.csv")[:4]]
NAMES = ["Zoë", "#1", "two\nlines", "=sum"]
UNTIDY = f"""Our spring deals;;;
# exported by the site; do not edit

 DEAL ;Moves;Who;
{DEALS[0].lower()};;Zoë;
;;;
# the second week
{DEALS[1]};d;#1
deal;MOVES;who;
"{DEALS[2]}" ;d;"two
lines";

{DEALS[3].replace("T", "10")};d;'=sum;
Total;;4;
"""


def agree_on_the_rows(table):
    assert tripeaks_cli.stats(table, game="tripeaks")["boards"] == 4
    loaded = tripeaks_cli.load(table, game="tripeaks")
    replayed = tripeaks_cli.replay(table)
    audited = tripeaks_cli.audit(table, plays=10)
    assert loaded.deal.tolist() == audited.deal.tolist() == DEALS
    assert replayed.legal.tolist() == [True] * 4
    assert loaded.Who.tolist() == replayed.Who.tolist() == audited.Who.tolist() == NAMES


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", [";", ",", "\t"])
def test_stats_replay_and_audit_agree_on_untidy_csv(encoding, delimiter):
    text = UNTIDY.replace(";", delimiter).replace('" ' + delimiter, '"' + delimiter)
    Path("t.csv").write_text(text, encoding, newline="\r\n")
    agree_on_the_rows("t.csv")


def test_they_agree_on_every_other_format():
    rows = [[deal.lower(), "d", name] for deal, name in zip(DEALS, NAMES, strict=True)]
    headings = ["Deal", "MOVES", "Who"]
    untidy = pd.DataFrame([*rows[:2], [None] * 3, headings, *rows[2:]], columns=headings)
    untidy.to_parquet("t.parquet")
    records = [dict(zip(headings, row, strict=True)) for row in rows]
    Path("t.json").write_text(json.dumps(records, indent=2))
    Path("t.jsonl").write_text("\n\n".join(map(json.dumps, records)))
    for table in (untidy, "t.parquet", "t.json", "t.jsonl"):
        agree_on_the_rows(table)
    assert tripeaks_cli.replay(untidy).index.tolist() == [0, 1, 4, 5]


def test_an_error_names_the_row_in_the_terms_of_its_format(refused):
    table = pd.DataFrame({"deal": [DEALS[0], DEALS[1].replace("A", "Z", 1)], "x": 1}, index=[7, 8])
    table.to_csv("t.csv", index=False)
    table.to_json("t.json", orient="records")
    table.to_parquet("t.parquet", index=False)
    for name, place in (("t.csv", "line 3"), ("t.json", "item 2"), ("t.parquet", "row 2")):
        assert f"{name}: {place}: Z" in refused("stats", name)
    with pytest.raises(tripeaks_cli.TripeaksError, match="the DataFrame: index 8: Z"):
        tripeaks_cli.stats(table)


def test_a_column_of_dates_has_one_order():
    def days(*cells):
        return [moment and str(moment.date()) for moment in dates_in(cells)]

    assert days("1/2/2027", "1/13/2027") == ["2027-01-02", "2027-01-13"]
    assert days("1/2/2027", "13/1/2027") == ["2027-02-01", "2027-01-13"]
    assert days("2/2/2027", "2027/1/2", "2 Jan 2027") == ["2027-02-02", "2027-01-02", "2027-01-02"]
    assert days("13/1/2027", "14/1/2027", "1/15/2027") == ["2027-01-13", "2027-01-14", None]
    assert days("5", "2027", "Jan 2027", None, "31/4/2027") == [None] * 5
