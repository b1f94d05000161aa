"""A real Dask cluster on loopback, with a process for each worker."""

import logging
import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from distributed import Client, LocalCluster
from support import GAMES, wait_until

import tripeaks_cli
from tripeaks_cli.jobs import cluster, generate


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    tripeaks_cli.simulate(1, game="golf")  # compile the kernels once, instead of in each worker
    local = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        local_directory=tmp_path_factory.mktemp("dask"),
    )
    with local, Client(local, set_as_default=False) as connected:
        yield connected


class Gate:
    """Holds every batch but the first on its worker, so that a run cannot end until it opens.

    The workers may be other processes, so the gate's state is a folder of empty files.
    Leaving its `with` block opens it.
    """

    def __init__(self, folder):
        self._folder = folder

    def __enter__(self):
        return self

    def __exit__(self, *error):
        (self._folder / "open").touch()

    def run_when_open(self, task, batch):
        (self._folder / f"{os.getpid()}.held").touch()
        wait_until((self._folder / "open").exists)
        return task(batch)

    def held_processes(self):
        """Return the process ids of the workers that have reached the gate."""
        return [int(path.stem) for path in self._folder.glob("*.held")]

    def wait_until_midway(self, run):
        """Wait until the run has written a part to d/, and a worker holds a later batch."""

        def is_midway():
            return any(Path("d").glob("*.parquet")) and self.held_processes()

        wait_until(lambda: run.done() or is_midway())
        assert not run.done(), run.result()


@pytest.fixture
def gate(tmp_path_factory, monkeypatch):
    gate, submit = Gate(tmp_path_factory.mktemp("gate")), cluster.Cluster.submit

    def submit_through_gate(self, task, batch):
        if batch.columns["number"][0] > 1:
            return submit(self, partial(gate.run_when_open, task), batch)
        # The first batch must finish before a later one can occupy its worker.
        future = submit(self, task, batch)
        wait_until(future.done)
        return future

    monkeypatch.setattr(cluster.Cluster, "submit", submit_through_gate)
    monkeypatch.setattr(generate, "PART_ROWS", 1)  # each batch is written as a part at once
    return gate


@pytest.mark.parametrize(
    "words",
    [
        "stats 1-20000 --json",
        "simulate 1-3000 --game golf --json",
        "stats 1-200 --game quarry --json",
        "compare --game hill --game twins --stock 10-12 --precision 1 --json",
    ],
)
def test_the_same_figures_as_a_local_run(cli, client, words):
    assert cli(words, "--scheduler", client.scheduler.address).out == cli(words).out


def test_workers_need_no_game_file(cli, client):
    # The workers were started in another folder.
    Path("mine.json").write_bytes((GAMES / "fans.json").read_bytes())
    cli("generate 1-500 --game mine.json -o c.parquet --scheduler", client.scheduler.address)
    assert tripeaks_cli.load("c.parquet").equals(tripeaks_cli.load("1-500", game="mine.json"))
    spoilt = tripeaks_cli.load("c.parquet")
    spoilt.loc[7, "min_draws"] -= 1
    spoilt.to_parquet("c.parquet")
    found = tripeaks_cli.verify("c.parquet", scheduler=client.scheduler.address)
    assert found["faults"] and found == tripeaks_cli.verify("c.parquet")


def test_the_same_rows_when_a_worker_is_killed_midway(client, gate):
    with ThreadPoolExecutor() as background, gate:
        run = background.submit(
            tripeaks_cli.generate, "1-120000", "d/", scheduler=client.scheduler.address
        )
        gate.wait_until_midway(run)
        victim = min(gate.held_processes())
        assert victim in client.run(os.getpid).values()
        os.kill(victim, getattr(signal, "SIGKILL", signal.SIGTERM))
        assert not run.done()
    assert run.result()["boards"] == 120_000
    tripeaks_cli.generate("1-120000", "local.parquet")
    assert pq.read_table("d").equals(pq.read_table("local.parquet"))


def test_losing_every_worker_is_reported_and_survived(gate, monkeypatch, caplog, tmp_path):
    monkeypatch.setattr(cluster, "_RECOUNT_SECONDS", 0.1)
    caplog.set_level(logging.INFO, "tripeaks_cli")
    local = LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        processes=False,
        protocol="tcp://",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        local_directory=tmp_path,
    )
    with ThreadPoolExecutor() as background, local:
        run = background.submit(
            tripeaks_cli.generate, "1-80000", "d/", scheduler=local.scheduler_address
        )
        with gate:
            gate.wait_until_midway(run)
            local.scale(0)
            wait_until(lambda: run.done() or "Every worker has left" in caplog.text)
            assert not run.done()
        local.scale(1)
        assert run.result()["stats"]["min_draws"] == tripeaks_cli.stats("1-80000")["min_draws"]
    assert caplog.text.count("Every worker has left") == caplog.text.count("continuing") == 1


def test_a_worker_with_another_version(client, refused):
    def claim(version):
        from tripeaks_cli import version as module

        module.__version__ = version

    client.wait_for_workers(2)
    odd_one = [min(client.nthreads())]
    other_version = f"{tripeaks_cli.__version__}.post1"
    client.run(claim, other_version, workers=odd_one)
    try:
        message = refused("generate 1-100 -o c.parquet --scheduler", client.scheduler.address)
    finally:
        client.run(claim, tripeaks_cli.__version__, workers=odd_one)
    assert f"has tripeaks {other_version}," in message and os.listdir() == []


def test_an_unreachable_scheduler(refused, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 1)
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))  # the test owns this port, and does not listen on it
        address = f"tcp://127.0.0.1:{held.getsockname()[1]}"
        assert "cannot reach the scheduler" in refused("generate 1-9 -o d/ --scheduler", address)
    assert os.listdir() == []
