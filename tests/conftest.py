import io
import json
import signal
import sys
from typing import NamedTuple

import pytest

from tripeaks_cli.cli.program import run

# A shell starts a background job with SIGINT ignored, which the programs under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


class Result(NamedTuple):
    status: int
    out: str
    err: str

    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]

    def json(self):
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Each test works in an empty folder, and leaves the user's records alone."""
    work = tmp_path / "work"
    work.mkdir()
    monkeypatch.chdir(work)
    monkeypatch.setenv("TRIPEAKS_HOME", str(tmp_path / "home"))


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run a command in this process and check its status. The first argument is split."""

    def invoke(words, *more, stdin="", status=0):
        data = stdin if isinstance(stdin, bytes) else stdin.encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        capsys.readouterr()
        result = Result(run([*words.split(), *map(str, more)]), *capsys.readouterr())
        assert result.status == status, result
        return result

    return invoke


@pytest.fixture
def refused(cli):
    """Run a command that must fail with status 2, and give its message."""
    return lambda *words, **given: cli(*words, status=2, **given).err
