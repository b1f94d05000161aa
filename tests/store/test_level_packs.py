import json
import re
from collections import defaultdict
from pathlib import Path

import pytest
from support import DATA

import tripeaks_cli

SAMPLE = DATA / "pack-1" / "levels.json"  # never rewritten: every release must read it
LARGE = 6  # the number of the sample's level that is in a searched game


@pytest.fixture
def pack():
    return json.loads(SAMPLE.read_text())


def saved(pack):
    Path("p.json").write_text(json.dumps(pack))
    return "p.json"


def as_released(text):
    """Return the text of a pack without the keys that the sample's release did not write."""
    absent = r'"(close_win\w*|\w+_win_rate|card_width|card_height)":-1.0,'
    later = r',"(specials|reserve)":\[\]|"shuffle":"together",|"(rotation|z)":-?[\d.]+,'
    return re.sub(f"{absent}|{later}", "", text).replace('"format_version":3', '"format_version":1')


def test_every_command_reads_the_sample(cli, pack):
    deals = [level["deal"] for level in pack["levels"]]
    verified = cli("verify --json", SAMPLE)
    assert verified.json() == {"boards": 8, "faults": []} and "numbering" not in verified.err
    for command in ("show --json", "solve --json --effort 10000", "export --format jsonl"):
        boards = cli(command, SAMPLE).lines()
        assert [(board["number"], board["deal"]) for board in boards] == list(enumerate(deals, 1))
    assert cli("simulate --strategy greedy --json", SAMPLE).json()["boards"] == 8
    moves = pack["levels"][3]["solution"]
    assert cli("play --board 4 --json", SAMPLE, stdin=moves).lines()[-1]["status"] == "won"


def test_export_keeps_levels_whole(cli, pack):
    assert as_released(cli("export --format pack", SAMPLE).out) == SAMPLE.read_text()
    picked = json.loads(as_released(cli("export --format pack --limit 2", SAMPLE).out))
    assert picked["levels"] == pack["levels"][:2] and picked["games"] == pack["games"][:1]
    assert "own name" in cli("export --format pack", SAMPLE, SAMPLE, status=2).err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_as_other_tools_save_it_and_from_a_pipe(cli, pack, encoding):
    text = json.dumps(dict(reversed(pack.items())), indent=2).replace("-1.0", "-1")
    exported = cli("export - --format pack", stdin=text.encode(encoding)).out
    assert as_released(exported) == SAMPLE.read_text()


def test_no_key_or_type_varies(cli, pack):
    shapes = defaultdict(set)

    def note(path, value):
        shapes[path].add(tuple(value) if isinstance(value, dict) else type(value))
        assert value is not None and not (path.endswith("[]") and isinstance(value, list))
        for key, inner in value.items() if isinstance(value, dict) else ():
            note(f"{path}.{key}", inner)
        for inner in value if isinstance(value, list) else ():
            note(f"{path}[]", inner)

    note("", cli("export --format pack", SAMPLE).json())
    note("", cli("export 1 --format pack --no-rates").json())
    note("", cli("export 1-3 --game golf --raw --format pack").json())
    assert ".games[].spots[].extra[].value" in shapes
    assert {path: kinds for path, kinds in shapes.items() if len(kinds) > 1} == {}


def test_any_boards_as_a_pack(cli):
    cli("export 5-12 --game golf --raw --format pack -o p.json")
    levels = json.loads(Path("p.json").read_text())["levels"]
    rows = tripeaks_cli.load("5-12", game="golf", raw=True)
    assert [level["level"] for level in levels] == list(map(str, rows.number))
    assert [level["deal"] for level in levels] == rows.deal.tolist()
    assert [level["met"] for level in levels] == rows.solvable.tolist()
    assert cli("verify p.json", status=1).out.count("unsolvable") == (~rows.solvable).sum() > 0
    cli("verify p.json --allow-unsolvable")


def test_a_pack_without_rates(cli, refused):
    cli("export 1-3 --format pack --no-rates -o p.json")
    cli("verify p.json")
    cli("audit p.json --plays 9")
    pack, whole = json.loads(Path("p.json").read_text()), cli("export 1-3 --format pack").json()
    level, measured = pack["levels"][0], whole["levels"][0]
    left_out = {key: value for key, value in level.items() if value != measured[key]}
    assert set(left_out.values()) == {-1, ""} and {"chain", "win_rate", "plays"} < left_out.keys()
    assert level["solution"] and level["spare"] >= 0
    level["win_rate"] = 0.5
    assert "win_rate is 50%, but should be absent" in cli("verify", saved(pack), status=1).out
    assert "applies to --format pack" in refused("export 1 --no-rates")
    assert "no effect" in cli("export --format pack --no-rates", SAMPLE).err


@pytest.mark.parametrize("key", ["close_win", "crowd_win_rate", "skilled_win_rate"])
def test_verify_repeats_the_plays_of_the_crowd(cli, key):
    pack = cli("export 2 --game hill --format pack").json()
    pack["levels"][0][key] += 0.001
    assert f"{key} is" in cli("verify", saved(pack), status=1).out


def backwards(cards):
    return " ".join(cards.split()[::-1]) if isinstance(cards, str) else cards[::-1]


@pytest.mark.parametrize(
    ("number", "key", "change", "problem"),
    [
        (1, "win_rate", lambda rate: rate + 0.001, "win_rate is"),
        (1, "near_miss", lambda rate: rate + 0.001, "near_miss is"),
        (1, "spare", lambda spare: spare + 1, "spare is"),
        (1, "chain", lambda chain: chain - 1, "chain is"),
        (3, "seed", lambda seed: seed + 1, "win_rate is"),
        (1, "player", lambda _: "nobody", "unknown player"),
        (1, "win_rate_max", lambda _: 0.5, "met is true, but win_rate"),
        (1, "chain_max", lambda _: 1, "met is true, but chain"),
        (1, "met", lambda _: False, "every target is met"),
        (7, "met", lambda _: True, "met is true, but spare"),
        (1, "tableau", backwards, "tableau does not agree"),
        (1, "stock", backwards, "stock does not agree"),
        (1, "waste", lambda _: "", "waste does not agree"),
        (1, "deal", lambda deal: deal[3:], "cards instead of"),
        (1, "deal", lambda deal: f"{deal} \x1b", "\\x1b, which is not a card"),
        (1, "solution_spots", backwards, "solution_spots does not agree"),
        (1, "solution", lambda _: "", "solution is missing"),
        (2, "level", lambda _: "first", "duplicate"),
        (LARGE, "solution", lambda line: line[:-3], "leaves 1"),
        (LARGE, "solution", backwards, "illegal"),
        (LARGE, "spare", lambda _: 2, "spare is 2"),
    ],
)
def test_verify_finds(cli, pack, number, key, change, problem):
    level = pack["levels"][number - 1]
    level[key] = change(level[key])
    pack["levels"] = [level] if key != "level" else pack["levels"][:2]
    faults = cli("verify --json", saved(pack), status=1).json()["faults"]
    assert {fault["number"] for fault in faults} == {len(pack["levels"])}
    assert any(problem in fault["problem"] for fault in faults), faults


def test_rates_of_another_player_version_are_unchecked(cli, pack):
    pack["levels"] = [pack["levels"][0] | {"player_version": 99, "win_rate": 0.8}]
    assert "went unchecked" in cli("verify", saved(pack)).err


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda pack: pack.update(format_version=4, levels=None), "upgrade tripeaks"),
        (lambda pack: pack.update(levels=[]), "no boards"),
        (lambda pack: pack.update(levels=[1]), "levels[0]: Expected object"),
        (lambda pack: pack["levels"][1].pop("met"), "board 2: Object missing required field met"),
        (
            lambda pack: pack["levels"][1].update(win_rate=None),
            "win_rate: Expected float, got null",
        ),
        (lambda pack: pack["levels"][1].update(win_rate=float("nan")), "not NaN"),
        (lambda pack: pack["levels"][1].update(game_index=-1), "game_index is -1"),
        (lambda pack: pack["levels"][1].update(plays=10**12), "plays must be"),
        (lambda pack: pack["levels"][1]["stock"].pop(), "level 2: stock does not agree"),
        (lambda pack: pack["games"][0]["spots"][0].update(covered_by=[99]), "game 0"),
    ],
)
def test_damage_is_named(refused, pack, damage, cause):
    damage(pack)
    assert cause in refused("show", saved(pack))


def test_a_cut_or_enormous_pack_and_a_contradiction(refused, monkeypatch):
    assert "damaged" in refused("show -", stdin=SAMPLE.read_text()[:-50])
    assert "contradicts" in refused("show --game golf", SAMPLE)
    monkeypatch.setattr("tripeaks_cli.store.pack.MAX_PACK_BYTES", 1000)
    assert "too large" in refused("show", SAMPLE)


@pytest.mark.parametrize("first", [{"$schema": "pack.json"}, {"title": "Mine " * 2000}])
def test_keys_of_ones_own_may_come_first(cli, pack, first):
    assert as_released(cli("export --format pack", saved(first | pack)).out) == SAMPLE.read_text()


def test_a_scoring_must_be_the_one_that_it_is_named(cli, pack):
    pack["games"][0]["scoring"]["name"] = "microsoft"
    assert "named microsoft, but has another table" in cli("verify", saved(pack), status=1).out


def test_a_lone_surrogate_in_a_key_is_passed_over(cli, pack):
    for owner in (pack, pack["games"][0], pack["games"][0]["spots"][0], pack["levels"][0]):
        owner["\ud800"] = 1
    assert cli("show", saved(pack)).out == cli("show", SAMPLE).out
