"""Timing on so many cores, and the lines that report it."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def cores(count: int) -> Iterator[None]:
    """Where the system allows, keep every thread on so many cores, the file writer included."""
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


def report(name: str, seconds: float, remark: str = "") -> None:
    each = f"{seconds * 1e3:,.1f} ms" if seconds > 1e-3 else f"{seconds * 1e6:,.1f} us"
    print(f"  {name:<36}{1 / seconds:>10,.0f} a second{each:>11}   {remark}".rstrip(), flush=True)
