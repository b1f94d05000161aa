"""Every kind of text file is decoded in the same way.

Each reader below writes `name` into a file of its kind, and runs a command on that file. It returns
the name as the command read it, and the command's standard error.
"""

import json
from pathlib import Path

import pytest
from support import DATA

import tripeaks_cli

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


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
def test_the_flag_never_spoils_unicode(cli, read):
    name, said = read(cli, "Лес", "utf-8", "--encoding cp1251")
    assert name == "Лес" and "--encoding does not apply" in said


def test_what_cannot_be_decoded(refused):
    Path("plan.csv").write_bytes("level\nЩи\n".encode("cp1251"))
    assert "line 2 is not utf-8" in refused("levels plan.csv -o p.json --encoding utf-8")
    for name in ("klingon", "rot13", "base64"):
        with pytest.raises(tripeaks_cli.TripeaksError, match="unknown encoding"):
            tripeaks_cli.levels("plan.csv", encoding=name)


@pytest.mark.parametrize("encoding", UNICODE)
def test_ascii_letters_in_any_unicode(cli, encoding):
    """In UTF-16 and UTF-32, every byte of these letters is ASCII too."""
    assert game_file(cli, "Hill", encoding, "")[0] == "Hill"
