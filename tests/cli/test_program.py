"""The program as a process: how it starts, and how it ends."""

import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from support import PROGRAM, posix_only, start, wait_until

import tripeaks_cli
from tripeaks_cli.cli.group import program


def imported_by(words):
    command = [sys.executable, "-X", "importtime", "-m", "tripeaks_cli", *words.split()]
    log = subprocess.run(command, input="", capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip() for line in log.splitlines()}


def test_help_imports_nothing_heavy():
    for words in ("--help", "generate --help"):
        assert imported_by(words) & {"click", "numba", "numpy", "pandas", "pyarrow"} == {"click"}


@pytest.mark.parametrize(
    "words", ["solve 42", "solve 7 --game black-hole", "show 42", "play 42 --json", "stats 1-1000"]
)
def test_a_warm_command_needs_no_compiler_and_no_tables(words):
    imported_by(words)  # which may compile
    assert imported_by(words) & {"llvmlite", "numba", "pandas", "pyarrow"} == {"llvmlite"}


def test_a_catalogue_is_written_and_read_without_pandas():
    for words in ("generate 1-9 --with difficulty -o a.parquet", "verify a.parquet"):
        assert imported_by(words) & {"filelock", "pandas", "pyarrow"} == {"pyarrow"}


@pytest.mark.parametrize("words", ["games", "export a.parquet"])
def test_a_command_that_solves_nothing_loads_no_kernel(cli, words):
    cli("generate 1-9 -o a.parquet")
    assert "llvmlite" not in imported_by(words)


@pytest.mark.parametrize("name", program.commands)
def test_help_shows_examples(cli, name):
    assert f"tripeaks {name}" in cli(name, "--help").out.partition("Examples:")[2]


def test_help_groups_the_commands_and_cuts_no_summary_short(cli):
    listing = cli("--help").out.partition("Build catalogues:")[2]
    rows = [line.split() for line in listing.splitlines() if line.startswith("  ")]
    assert [row[0] for row in rows] == list(program.commands) and rows[0][0] == "generate"
    assert all(row[-1].endswith(".") and "..." not in row[-1] for row in rows)


def test_version_and_bad_usage(cli, refused):
    assert cli("--version").out == f"tripeaks {tripeaks_cli.__version__}\n"
    assert "--jobs" in refused("stats 1-5 --jobs 0")
    assert "No such command" in refused("deal")


def test_a_repeated_flag_keeps_its_last_value_with_a_warning(cli):
    done = cli(
        "solve 42 --json --json --stock 5 --stock=20 --no-wrap --wrap --game golf --game hill"
    )
    assert done.out == cli("solve 42 --json --stock 20 --wrap --game hill").out
    warned = [line.split()[2] for line in done.err.splitlines() if "only the last" in line]
    assert warned == ["--stock", "--wrap/--no-wrap", "--game"]
    assert "--rank was given 2" in cli("solve 42 --goal rank --rank 5 --rank K").err
    assert "given" not in cli("simulate 1-2 --strategy greedy --strategy dig").err


@pytest.mark.parametrize("command", ["stats", "generate -o c.parquet --force", "simulate"])
def test_one_number_may_be_meant_as_a_count(cli, command):
    assert "give 1-5000" in cli(command, "5,000").err
    assert "give 1-" not in cli(command, "5000-5000").err + cli(command, "1").err


def test_moves_with_commas_and_named_draws(cli, refused):
    board = tripeaks_cli.solve(42)["deal"].split()
    next_card, later_card = board[29:31]
    expected = cli("show 42 --json --after", "5S 4S d").out
    assert cli("show 42 --json --after", f"5S,4S, {next_card}").out == expected
    assert "not open" in refused("show 42 --after", f"5S 4S {later_card}")
    assert "not open" in refused("play 42 --after", f"5S 4S {next_card}")
    states = cli("play 42 --json", stdin=f"5S,4S, {next_card},d go 1,000 d").lines()
    assert ["error" in state for state in states] == [False] * 3 + [True] + [False] * 3
    assert states[-1]["number"] == 1000


def test_a_bare_number_in_after_gets_a_note(cli):
    assert "read as a rank" in cli("show 42 --after", "5 4S").err
    assert "rank" not in cli("show 42 --after", "5S 4S").err


def test_moves_prints_the_line_alone(cli):
    assert cli("solve 42 --moves").out == tripeaks_cli.solve(42)["solution"] + "\n"
    assert cli("solve 1 --game golf --raw --moves").err == "unsolvable\n"


@posix_only
def test_a_first_run_says_that_it_compiles_and_can_be_interrupted():
    with start("solve 42", env=os.environ | {"NUMBA_CACHE_DIR": "cache"}) as run:
        assert run.stderr.readline().startswith("Compiling")
        run.send_signal(signal.SIGINT)
        assert run.communicate() == ("", "Interrupted.\n")
    assert run.returncode == 130


@posix_only
def test_ctrl_c_leaves_no_file():
    with start("generate 1-999999999999 -o c.parquet") as run:
        assert "write to a folder instead (-o c/)" in run.stderr.readline()
        wait_until(lambda: any(path.stat().st_size > 10_000 for path in Path().iterdir()))
        run.send_signal(signal.SIGINT)
    assert (run.returncode, os.listdir()) == (130, [])


@posix_only
def test_ctrl_c_prints_the_figures_so_far():
    with start("stats 1-999999999999 --json") as run:
        wait_until(lambda: " to go" in run.stderr.readline())
        run.send_signal(signal.SIGINT)
        figures = json.loads(run.communicate()[0])
    assert run.returncode == 130 and figures["partial"]
    assert figures["unsolvable"] == tripeaks_cli.stats(f"1-{figures['last']}")["unsolvable"]


def test_a_checkpoint_survives_a_kill():
    def counted():
        return (
            Path("c.json").exists() and json.loads(Path("c.json").read_text())["counts"]["boards"]
        )

    with start("stats 1-999999999999 --checkpoint c.json") as run:
        wait_until(counted)
        run.kill()
    boards = f"1-{counted() + 1000}"
    assert tripeaks_cli.stats(boards, checkpoint="c.json") == tripeaks_cli.stats(boards)


@pytest.mark.parametrize("command", ["export", "solve"])
def test_a_closed_pipe_ends_quietly(cli, command):
    with start(f"{command} 1-999999999") as run:
        run.stdout.readline()
        run.stdout.close()
        notes = [line for line in run.stderr if not line.startswith("Compiling")]
        assert (notes, run.wait()) == ([], 141)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a full device")
@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full"])
def test_lost_messages_change_nothing(redirection):
    def ending(words):
        command = ["sh", "-c", f'"$@" {redirection}', "sh", *PROGRAM, *words.split()]
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
        return done.returncode, done.stdout

    Path("deal.txt").write_text(tripeaks_cli.solve(1)["deal"])  # read with a note on its game
    status, out = ending("generate deal.txt -o c.parquet --json")
    assert (status, json.loads(out)["boards"], len(tripeaks_cli.load("c.parquet"))) == (0, 1, 1)
    assert ending("verify 1-3")[0] == 0
    assert ending("verify --no-such-flag") == (2, "")


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [("KeyError", 70, "Traceback"), ("MemoryError", 2, "Error: out of memory")],
)
def test_status_1_is_never_a_crash(error, status, message):
    Path("click.py").write_text(f"raise {error}")  # found first, as it is in the working folder
    with start("verify 1") as run:
        assert run.stderr.read().startswith(message)
    assert run.returncode == status


def test_any_number_of_jobs(cli, refused, monkeypatch):
    started, really_start = [], threading.Thread.start
    monkeypatch.setattr(threading.Thread, "start", lambda t: (started.append(t), really_start(t)))
    assert cli("stats 1-20000 --jobs 100000").out == cli("stats 1-20000 --jobs 1").out
    assert len(started) <= 4 * os.cpu_count() + 1

    def fail(thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", fail)
    assert "smaller --jobs" in refused("generate 1-9 -o c.parquet")
    assert os.listdir() == []


@posix_only
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o400], ids=oct)
@pytest.mark.parametrize("command", ["export", "generate"])
def test_force_keeps_the_mode(cli, command, mode):
    Path("c").touch()
    Path("c").chmod(mode)
    cli(command, 1, "-o", "c", "--force")
    assert Path("c").stat().st_size and Path("c").stat().st_mode & 0o777 == mode


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("ver", "plain,verify"),
        ("solve --goal ch", "plain,chain"),
        ("verify my", "file,my"),
        ("solve --game go", "plain,golf plain,good.toml"),
        ("games val", "plain,valley"),
        ("records --game my", "file,my"),
    ],
)
def test_shell_completion(cli, monkeypatch, typed, offered):
    Path("good.toml").touch()
    monkeypatch.setenv("_TRIPEAKS_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", f"tripeaks {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    assert cli("").out.split() == offered.split()


def test_the_completion_script(cli, refused, monkeypatch):
    monkeypatch.setenv("_TRIPEAKS_COMPLETE", "zsh_source")
    assert "#compdef tripeaks" in cli("").out
    for mistake in ("yes", "bash_complete"):
        monkeypatch.setenv("_TRIPEAKS_COMPLETE", mistake)
        assert "bash_source" in refused("")


def test_help_lists_every_flag_with_the_rare_ones_last(cli):
    for name, command in program.commands.items():
        text = cli(f"{name} --help").out
        flags = [param.opts[0] for param in command.params if "--" in param.opts[0]]
        assert [flag for flag in flags if flag not in text] == (
            ["--mark"] if name == "play" else []
        )
    text = cli("solve --help").out.partition("Options:")[2]
    assert (
        text.index("--json") < text.index("--game") < text.index("--raw") < text.index("--encoding")
    )
