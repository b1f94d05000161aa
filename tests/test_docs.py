"""The docs and the shipped data say what the program does."""

import doctest
import os
import re
import shlex
import subprocess
import sysconfig
from pathlib import Path

import pandas as pd
import pytest
from support import ROOT, each_game, needs_jq, needs_node, posix_only

import tripeaks_cli
from tripeaks_cli.analysis.difficulty import THRESHOLDS
from tripeaks_cli.cli.group import program

PAGES = {path.name: path for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*/*.md")])}
RUNNABLE = re.compile(r"^```(console|python|pycon|js)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# If a page has one of these texts, its examples need another program.
NEEDS = {"```js\n": needs_node, "jq --": needs_jq}


def text_of(page):
    return PAGES[page].read_text("utf-8")


def examples(languages, pages=PAGES):
    fenced = re.compile(rf"^```(?:{languages})\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [
        pytest.param(block, id=page) for page in pages for block in fenced.findall(text_of(page))
    ]


@pytest.fixture
def on_path(monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)


def run_console(block):
    for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, _, expected = step.partition("\n")
        printed = subprocess.check_output(command, shell=True, text=True)
        assert printed.strip() == expected.strip()


def run_python(block):
    assert "assert" in block
    exec(block, {})


def run_pycon(block):
    example = doctest.DocTestParser().get_doctest(block, {}, "example", None, 0)
    assert not doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(example).failed


def run_js(block):
    if named := re.match(r"// (\S+\.mjs)\n", block):  # a file that later examples use
        Path(named[1]).write_text(block)
        return
    printed = subprocess.check_output(["node", "--input-type=module", "-e", block], text=True)
    assert printed.splitlines() == re.findall(r"// prints (.*)", block) != []


@posix_only
@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, marks=[mark for sign, mark in NEEDS.items() if sign in text_of(page)])
        for page in PAGES
        if RUNNABLE.search(text_of(page))
    ],
)
def test_a_pages_examples_run_in_order(on_path, page):
    runners = {"console": run_console, "python": run_python, "pycon": run_pycon, "js": run_js}
    for language, block in RUNNABLE.findall(text_of(page)):
        runners[language](block)


@pytest.mark.parametrize("page", ["web-site.md", "own-deals.md"])
def test_a_guide_has_only_examples_that_run(page):
    text = text_of(page)
    assert text.count("```") == 2 * len(RUNNABLE.findall(text))


@pytest.mark.parametrize("block", examples("sh"))
def test_shell_examples_parse(block):
    for words in (shlex.split(line, comments=True) for line in block.splitlines()):
        if words[0] == "tripeaks":
            assert program.commands[words[1]].make_context(words[1], words[2:]).params


@pytest.mark.parametrize("block", examples("text|csv|json", ["formats.md", "typing.md"]))
def test_each_format_example_is_board_1(cli, block):
    answer = cli("solve - --json", stdin=block).json()
    assert answer["deal"][::3] == tripeaks_cli.solve(1, game=answer["game"])["deal"][::3]


def test_the_reference_has_every_flag_and_no_other():
    options = [option for command in program.commands.values() for option in command.params]
    flags = {f for option in options for f in option.opts + option.secondary_opts if "--" in f}
    assert set(re.findall(r"--[a-z][a-z-]+", text_of("commands.md"))) == flags | {"--help"}


def test_the_thresholds_are_those_in_use():
    for rules, thresholds in THRESHOLDS.items():
        assert f"| {rules} | {' | '.join(map(str, thresholds))} |" in text_of("players.md")


def test_the_files_that_the_docs_name_exist():
    for page in PAGES:
        for name in re.findall(r"`((?:\w+/)+\w+\.py)`", text_of(page)):
            assert (ROOT / name).exists() or (ROOT / "tripeaks_cli" / name).exists(), (page, name)


def test_links_lead_somewhere():
    for page, path in PAGES.items():
        for target, _, anchor in (
            link.partition("#") for link in re.findall(r"\]\((.+?)\)", text_of(page))
        ):
            linked = path.parent / target if target else path
            assert linked.exists(), (page, target)
            if anchor:
                assert f"# {anchor.replace('-', ' ')}\n" in linked.read_text("utf-8").lower()


@each_game
def test_the_shipped_catalogues(cli, game):
    shipped = pd.read_parquet(ROOT / "data" / f"{game}.parquet")
    assert shipped.number.tolist() == list(range(1, 5001)) and len(shipped.columns) == 21
    cli("export --sample 30 -o some.parquet", ROOT / "data" / f"{game}.parquet")
    cli("verify some.parquet")
