"""Helpers that time a job on a fixed number of cores, in this release or another one."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

PROGRAM = click.Path(exists=True, dir_okay=False, executable=True, resolve_path=True)
FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


@contextmanager
def cores(count: int) -> Iterator[None]:
    """Restrict every thread, including the file writer, to `count` cores if the system allows."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def timed(job: Callable[[], Any], jobs: int = 1) -> tuple[float, Any]:
    with cores(jobs):
        began = time.perf_counter()
        result = job()
        return time.perf_counter() - began, result


class Worker:
    """A process that imports one release of the package, and times calls to its API."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        self._process = process

    def seconds(self, function: str, *arguments: Any, **keywords: Any) -> float:
        print(json.dumps([function, arguments, keywords]), file=self._process.stdin, flush=True)
        return float(self._process.stdout.readline())


@contextmanager
def worker(package: Path) -> Iterator[Worker]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    script, env = Path(__file__).with_name("worker.py"), os.environ | {"PYTHONPATH": str(package)}
    with subprocess.Popen([sys.executable, script], env=env, **pipes) as process:
        yield Worker(process)


def report(name: str, seconds: float, remark: str = "") -> None:
    each = f"{seconds * 1e3:,.1f} ms" if seconds > 1e-3 else f"{seconds * 1e6:,.1f} us"
    print(f"  {name:<36}{1 / seconds:>10,.0f} a second{each:>11}   {remark}".rstrip(), flush=True)
