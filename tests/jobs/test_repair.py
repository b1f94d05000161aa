import errno
import random
from pathlib import Path

import pandas as pd
import pytest
from support import DATA, GAMES, SPECIALS

import tripeaks_cli
from tripeaks_cli import TripeaksError
from tripeaks_cli.jobs import repair as repairing

SMALL = {"game": "hill", "stock": 12}  # About half of its shuffles are solvable.
FLAGS = "--game hill --stock 12"


@pytest.fixture(scope="module")
def pool():
    return tripeaks_cli.load("1-400", raw=True, **SMALL)[["deal", "solvable", "min_draws"]]


def other_suits(deal):
    return deal.translate(str.maketrans("CDHS", "DHSC"))


def save(frame, name):
    writers = {
        ".csv": lambda: frame.to_csv(name, index=False),
        ".parquet": lambda: frame.to_parquet(name),
        ".json": lambda: frame.to_json(name, orient="records"),
        ".jsonl": lambda: frame.to_json(name, orient="records", lines=True),
    }
    writers[Path(name).suffix]()


@pytest.mark.parametrize("seed", range(16))
def test_any_file_is_repaired(cli, pool, monkeypatch, seed):
    rng = random.Random(seed)
    monkeypatch.setattr(repairing, "batch_size_for", lambda *_: rng.randint(1, 20))
    old, new = (name + rng.choice([".csv", ".parquet", ".json", ".jsonl"]) for name in "ab")
    numbers = rng.sample(range(5, 65), rng.randint(1, 60))
    numbers = sorted(numbers) if seed % 2 else numbers
    rows = pool.iloc[[rng.randrange(70) for _ in numbers]].assign(number=numbers)
    rows["deal"] = [rng.choice([deal, other_suits(deal)]) for deal in rows.deal]
    save(rows[["number", "deal"]].assign(seed=rows.index), old)
    save(pool[["deal"]].assign(seed=pool.index).iloc[40:], "spare.csv")
    spares = "--from spare.csv" if seed % 4 < 2 else ""

    expected, seen = dict.fromkeys(range(3, 70), "missing"), set()
    for row in rows.sort_values("number").itertuples():
        is_repeat = row.Index in seen
        seen.add(row.Index)
        expected[row.number] = "unsolvable" if not row.solvable else "repeated" * is_repeat
    done = cli(f"repair {old} {FLAGS} {spares} --range 3-69 -o {new} --json").json()

    fixed = tripeaks_cli.load(new).set_index("number")
    assert list(fixed.replaced.fillna("").items()) == list(expected.items())
    kept = [number for number, reason in expected.items() if not reason]
    assert fixed.deal[kept].equals(rows.set_index("number").deal[kept])
    counts = {reason: list(expected.values()).count(reason) for reason in repairing.REASONS}
    assert done == {"output": new, "boards": 67, "kept": len(kept), "replaced": counts}
    if spares:
        brought = fixed[fixed.replaced.notna()]
        usable = [i for i in pool.index[40:] if pool.solvable[i] and i not in seen]
        assert brought.seed.tolist() == usable[: len(brought)]
        assert brought.deal.tolist() == pool.deal[brought.seed].tolist()
    cli(f"verify {new} --range 3-69")
    changes = cli(f"diff {old} {new} {FLAGS} --json", status=1).lines()
    assert changes == [
        {"number": number, "change": "added" if reason == "missing" else "changed"}
        for number, reason in expected.items()
        if reason
    ]
    before = Path(new).read_bytes()
    assert cli(f"repair {new} {spares} -o {new} --force --json").json()["kept"] == 67
    assert Path(new).read_bytes() == before


def test_a_replacement_never_takes_the_deal_of_a_later_number(cli, pool):
    ours = tripeaks_cli.load("1000000001-1000000002", **SMALL).deal
    bad = pool.deal[~pool.solvable].iloc[0]
    fixed = tripeaks_cli.repair([bad, ours[0]], "fixed.csv", **SMALL)
    assert fixed["kept"] == 1
    assert pd.read_csv("fixed.csv").deal.tolist() == [ours[1], ours[0]]


def test_a_row_keeps_its_date_and_takes_the_other_columns(cli, pool):
    good, bad = pool.deal[pool.solvable].tolist(), pool.deal[~pool.solvable].tolist()
    dates = ["2027-01-01", "2027-01-02"]
    save(pd.DataFrame({"date": dates, "by": "old", "deal": [bad[0], good[0]]}), "live.csv")
    save(pd.DataFrame({"date": "1999-09-09", "seed": [7], "deal": good[1]}), "spare.csv")
    cli(f"repair live.csv {FLAGS} --from spare.csv -o fixed.csv")
    fixed = pd.read_csv("fixed.csv", dtype=str, keep_default_na=False)
    assert fixed[["date", "by", "seed", "replaced"]].values.tolist() == [
        [dates[0], "", "7", "unsolvable"],
        [dates[1], "old", "", ""],
    ]


def test_a_calendar_keeps_its_facts_true(cli):
    cli("export 1-9 --game golf --daily 2027-01-01 -o daily.csv")
    done = cli("repair daily.csv --difficulty easy --difficulty hard -o fixed.csv --json").json()
    assert done["replaced"]["rejected"] == 9 - done["kept"] > 0
    fixed = pd.read_csv("fixed.csv")
    assert set(fixed.difficulty) <= {"easy", "hard"}
    assert (fixed.par == 35 + fixed.min_draws).all()
    assert fixed.date.equals(pd.read_csv("daily.csv").date)
    cli("verify fixed.csv --range 1-9")


def test_conditions_apply_to_old_and_new_deals(cli):
    cli(f"repair 1-40 {FLAGS} --min-draws 0-8 -o fixed.parquet")
    old, fixed = tripeaks_cli.load("1-40", **SMALL), pd.read_parquet("fixed.parquet")
    assert (fixed.replaced == "rejected").equals(old.min_draws.astype(int) > 8)
    assert fixed.min_draws.max() == 8 and set(fixed.numbering) == {"imported"}
    cli("verify fixed.parquet")


def test_a_sound_catalogue_keeps_its_numbering(cli):
    cli(f"generate 1-30 {FLAGS} --with optima -o a.parquet")
    assert "replaced none" in cli("repair a.parquet -o b.parquet").out
    fixed = pd.read_parquet("b.parquet")
    assert fixed.drop(columns="replaced").equals(pd.read_parquet("a.parquet"))


def test_stored_verdicts_are_not_trusted(cli):
    rows = tripeaks_cli.load("1-20", raw=True, **SMALL)
    rows.assign(solvable=True, min_left=0, min_draws=3).to_parquet("wrong.parquet")
    done = cli("repair wrong.parquet -o fixed.csv --json").json()
    assert done["replaced"]["unsolvable"] == (~rows.solvable).sum() > 0


@pytest.mark.parametrize("game", ["black-hole", SPECIALS / "orchard.toml"])
def test_undecided_deals_are_replaced(cli, game):
    done = tripeaks_cli.repair("1-12", "fixed.parquet", game=game, raw=True, effort=3000)
    assert done["replaced"]["undecided"]
    cli("verify fixed.parquet --range 1-12")


def test_numbers_outside_the_range_are_not_lost(cli):
    assert "3 boards outside" in cli(f"repair 1-5 {FLAGS} --range 4-7 -o fixed.csv").err
    assert pd.read_csv("fixed.csv").number.tolist() == list(range(1, 8))


def test_one_number_twice(cli, refused, pool):
    good = pool.deal[pool.solvable].tolist()
    save(pd.DataFrame({"number": [2, 1, 2], "deal": [good[0], good[1], good[0]]}), "same.csv")
    assert cli(f"repair same.csv {FLAGS} -o fixed.csv --json").json()["boards"] == 2
    save(pd.DataFrame({"number": [2, 1, 2], "deal": good[:3]}), "clash.csv")
    for command in ("repair clash.csv -o x.csv", "diff same.csv clash.csv"):
        assert "two different deals under the number 2" in refused(f"{command} {FLAGS}")


def test_a_failed_repair_leaves_its_input_whole(cli, refused, monkeypatch):
    cli(f"export 1-100 --raw {FLAGS} -o live.csv")
    before = Path("live.csv").read_bytes()
    message = refused("repair live.csv -o live.csv --force --from 201-210")
    bad = 100 - pd.read_csv("live.csv").solvable.sum()
    assert "only 10 of the 10 candidates" in message and f"about {bad - 10} more" in message

    def interrupt(*streams):
        yield next(iter(streams[0]))
        raise KeyboardInterrupt

    monkeypatch.setattr(repairing, "_merged", interrupt)
    with pytest.raises(KeyboardInterrupt):
        tripeaks_cli.repair("live.csv", "live.csv", force=True)
    assert [path.name for path in Path().iterdir()] == ["live.csv"]
    assert Path("live.csv").read_bytes() == before


def test_our_own_boards_can_run_out():
    tiny = {"rows": ["o"], "stock": 0}
    with pytest.raises(TripeaksError, match="still need a deal"):
        tripeaks_cli.repair("1-3", "fixed.csv", game=tiny, range="1-99")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("repair 1-3 -o x.csv --range 9-1", "--range: the range 9-1 is reversed"),
        ("repair 1-3 -o x.csv --range 1-999999999999", "too large"),
        ("verify 1-3 --range 1-999999999999", "too large"),
        (f"verify 1-3 --range 1-{10**30}", "too large"),
        ("verify 1-3 --range 9-1", "reversed"),
        ("verify 1-3 --range 1-3 --subset", "not both"),
        ("repair 1-99999999999999 -o x.csv", "too many boards"),
        ("diff 1 1-99999999999999", "too many boards"),
        ("repair 1 4000000000 -o x.csv", "If they are seeds"),
        ("repair 1-3 -o x.txt", "must end in .parquet"),
        ("repair 1-3 -o x.csv --from 5 6", "Each --from takes only one"),
        (f"repair 1-3 -o x.csv --from {DATA.parent.parent / 'data' / 'golf.parquet'}", "golf"),
    ],
)
def test_bad_requests(refused, words, cause):
    assert cause in refused(words)
    assert not list(Path().iterdir())


# --- diff


def test_diff_lists_each_change_and_the_rules(cli, pool):
    deals = pool.deal.tolist()
    save(pd.DataFrame({"number": [1, 2, 3, 4], "deal": deals[:4]}), "old.csv")
    new = {5: deals[9], 4: deals[3], 3: other_suits(deals[2]), 1: deals[0]}
    save(pd.DataFrame({"number": new.keys(), "deal": new.values()}), "new.csv")
    assert cli(f"diff old.csv new.csv {FLAGS}", status=1).out.splitlines() == [
        "Board 2: removed",
        "Board 3: changed",
        "Board 5: added",
        "Boards: 1 added, 1 removed, 1 changed, 2 unchanged.",
    ]
    frame = tripeaks_cli.diff("old.csv", "new.csv", **SMALL)
    assert frame.values.tolist() == [[2, "removed"], [3, "changed"], [5, "added"]]
    cli(f"export old.csv {FLAGS} -o same.csv")
    assert not cli(f"diff old.csv same.csv {FLAGS} --json").out
    cli(f"export old.csv {FLAGS} --no-wrap -o strict.csv")
    assert "The rules changed" in cli("diff same.csv strict.csv", status=1).out
    only_rules = [{"number": None, "change": "rules"}]
    assert cli("diff same.csv strict.csv --json", status=1).lines() == only_rules


def test_diff_of_mixed_games_compares_each_boards_rules(cli):
    cli("export 1-2 --raw -o a.csv")
    for name, flag in [("b", "--wrap"), ("c", "--no-wrap")]:
        cli(f"export 3 --raw --game {GAMES / 'crown.toml'} {flag} -o {name}.parquet")
        cli(f"export a.csv {name}.parquet --no-rates -o {name}.pack")
    assert cli("diff b.pack c.pack --json", status=1).lines() == [
        {"number": 3, "change": "changed"}
    ]


@pytest.mark.parametrize("name", ["a.csv", "a.parquet"])
def test_a_full_temporary_folder_is_named(cli, refused, monkeypatch, name):
    cli("generate 1-9 -o a.parquet")
    cli("export 1-9 -o a.csv")
    before = Path(name).read_bytes()

    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("pickle.dump", fail)
    assert "cannot write a temporary file in" in refused(f"repair {name} -o {name} --force")
    assert Path(name).read_bytes() == before
