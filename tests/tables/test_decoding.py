"""Every kind of text file is decoded in the same way.

Each reader below writes `name` into a file of its kind, and runs a command on that file. It returns
the name as the command read it, and the command's standard error.
"""

import io
import json
import subprocess
from pathlib import Path

import pytest
from support import DATA, PROGRAM

import tripeaks_cli
from tripeaks_cli.decoding import Text

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-32"]


def plan(cli, name, encoding, flags):
    Path("f").write_bytes(f"level;game\r\n{name};hill\r\n".encode(encoding))
    done = cli(f"levels f -o p.json {flags}")
    return json.loads(Path("p.json").read_text())["levels"][0]["level"], done.err


def game_file(cli, name, encoding, flags):
    Path("f").write_bytes(f'name = "{name}"\nrows = ["#"]\n'.encode(encoding))
    done = cli(f"games f --json {flags}")
    return done.json()["name"], done.err


def pack(cli, name, encoding, flags):
    text = (DATA / "pack-1" / "levels.json").read_text().replace('"first"', f'"{name}"')
    Path("f").write_bytes(text.encode(encoding))
    done = cli(f"export f --format pack --limit 1 {flags}")
    return done.json()["levels"][0]["level"], done.err


def boards(cli, name, encoding, flags):
    Path("f").write_bytes(f"# game=golf\nAS 2S {name}{' 3S' * 20}".encode(encoding))
    err = cli(f"show f {flags}", status=2).err
    return err.partition(" is not a card")[0].split()[-1], err


each_reader = pytest.mark.parametrize("read", [plan, game_file, pack, boards])


@each_reader
@pytest.mark.parametrize("encoding", UNICODE)
def test_unicode_needs_no_flag_and_gets_no_note(cli, read, encoding):
    name, said = read(cli, "Лес", encoding, "")
    assert name == "Лес" and "--encoding" not in said


@each_reader
@pytest.mark.parametrize("written", ["Käse", "año", "été"])
def test_a_code_page_is_named(cli, read, written):
    name, said = read(cli, written, "cp1252", "")
    assert name == written and said.count("read as Windows-1252") == 1


@each_reader
@pytest.mark.parametrize(("written", "encoding"), [("Лес", "windows-1251"), ("森林", "shift_jis")])
def test_the_flag_gives_another_code_page(cli, read, written, encoding):
    name, said = read(cli, written, encoding, f"--encoding {encoding}")
    assert name == written and "Windows-1252" not in said


@each_reader
@pytest.mark.parametrize("encoding", ["gbk", "utf-16-le", "utf-16-be"])
def test_the_flag_is_always_used(cli, read, encoding):
    """In GBK, this name is also valid UTF-8."""
    assert read(cli, "小学", encoding, f"--encoding {encoding}")[0] == "小学"


@pytest.mark.parametrize("name", ["€5", "½", "™", "ÉÈ", "“x”"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_symbols_do_not_mislead_the_detection(name, encoding):
    for text in (f"{name}\n", f"level,game\n{name},hill\n", f"{name};{name}\n" * 200):
        assert Text(io.BytesIO(text.encode(encoding)), None).read(10_000) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("head", [20, 22, 24, 26])
def test_a_character_may_span_the_end_of_the_head(monkeypatch, encoding, head):
    monkeypatch.setattr("tripeaks_cli.decoding.HEAD_BYTES", head)
    text = "a " + "♠🂡" * 9 + " z\n"
    assert Text(io.BytesIO(text.encode(encoding)), None).read(10_000) == text


def test_a_live_stream_is_utf_8_and_a_bad_byte_costs_only_its_row():
    rows = "number,moves\n42,5♠\n".encode() + b"42,\xe9\n42,5S\n"
    done = subprocess.run([*PROGRAM, "replay", "-", "--json"], input=rows, capture_output=True)
    assert [json.loads(line)["legal"] for line in done.stdout.splitlines()] == [True, False, True]


def test_what_cannot_be_decoded(refused):
    Path("plan.csv").write_bytes("level\nЩи\n".encode("cp1251"))
    assert "line 2: this is not utf-8" in refused("levels plan.csv -o p.json --encoding utf-8")
    Path("wide.csv").write_bytes("level\n1\n".encode("utf-16-le"))
    assert "give its --encoding" in refused("audit wide.csv")
    assert "not utf-16 text" in refused("audit wide.csv --encoding utf-16")
    for name in ("klingon", "rot13", "base64"):
        with pytest.raises(tripeaks_cli.TripeaksError, match="unknown encoding"):
            tripeaks_cli.levels("plan.csv", encoding=name)


@pytest.mark.parametrize("encoding", UNICODE)
def test_ascii_letters_in_any_unicode(cli, encoding):
    """In UTF-16 and UTF-32, every byte of these letters is ASCII too."""
    assert game_file(cli, "Hill", encoding, "")[0] == "Hill"
