"""Run a function on each batch of a stream, on threads or on Dask, and keep the results in order.

Every job uses this runner. docs/internals/architecture.md describes what happens to a batch.
"""

import logging
import os
import sys
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sized
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass
from math import ceil
from typing import Any, Protocol, TypeVar

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.wording import duration

_log = logging.getLogger(__name__)


# --- Progress


_MEASURING_SECONDS = 2.0  # how long the speed is measured before the time left is estimated
_LONG_RUN_SECONDS = 60.0  # a shorter estimate is not reported
_ABBREVIATE_FROM = 1000  # tqdm's abbreviations would show a small count such as 7 as 7.00


class Progress:
    """A progress bar on a terminal. A long run also logs one estimate of the time left."""

    def __init__(
        self, total: int | None, *, done: int = 0, bar: bool = False, unit: str = "boards"
    ) -> None:
        self._total, self._done, self._unit = total, done, unit
        # The time at which the first batch ended, and how many boards were done by then.
        self._first_batch: tuple[float, int] | None = None
        self._estimated = total is None
        self._bar = None
        if bar and sys.stderr.isatty():
            from tqdm import tqdm

            is_long = total is None or total >= _ABBREVIATE_FROM
            self._bar = tqdm(
                total=total and float(total) if is_long else total,
                initial=done,
                unit=f" {unit}",
                unit_scale=is_long,
                delay=0.5,
                leave=False,
                dynamic_ncols=True,
            )

    def advance(self, boards: int) -> None:
        self._done += boards
        if self._bar is not None:
            self._bar.update(boards)
        # Timing starts after the first batch, because that batch may have waited for the compiler.
        if self._first_batch is None:
            self._first_batch = (time.monotonic(), self._done)
        started_at, done_at_start = self._first_batch
        elapsed = time.monotonic() - started_at
        if not self._estimated and self._total and elapsed > _MEASURING_SECONDS and boards:
            self._estimated = True
            rate = (self._done - done_at_start) / elapsed
            remaining = (self._total - self._done) / rate
            if remaining > _LONG_RUN_SECONDS:
                speed = f"{rate:,.0f}" if rate >= 1 else f"{rate:.1g}"
                _log.info(
                    "About %s to go, at %s %s a second.", duration(remaining), speed, self._unit
                )

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


# --- Workers


Work = TypeVar("Work", bound=Sized)  # a batch of boards, or a list of anything
Result = TypeVar("Result")

_BATCH_SECONDS = 0.5  # Shorter batches waste more time, because each ends with part-filled sweeps.
_MAX_BATCH = 8192
_MAX_THREADS_PER_CORE = 4  # more threads gain nothing, and each holds a solver's memory
_POLL_SECONDS = 0.2  # on Windows, Ctrl-C cannot interrupt a wait that has no time-out


class Pool(Protocol):
    """What the runner needs from local threads or from a cluster."""

    def threads(self) -> int: ...
    def submit(self, task: Callable[[Work], Any], batch: Work) -> Any: ...
    def result(self, future: Any) -> Any: ...
    def close(self) -> None: ...


class _Threads:
    """A pool of local threads, which run in parallel because kernels release the GIL.

    The main thread only waits for them, so it can always respond to Ctrl-C.
    """

    def __init__(self, count: int) -> None:
        self._count = count
        self._executor = ThreadPoolExecutor(count)

    def threads(self) -> int:
        return self._count

    def submit(self, task: Callable[[Work], Any], batch: Work) -> Future[Any]:
        try:
            return self._executor.submit(task, batch)
        except RuntimeError as error:
            raise TripeaksError(
                f"cannot run {self._count} threads ({error}): give a smaller --jobs"
            ) from None

    def result(self, future: Future[Any]) -> Any:
        while not wait([future], _POLL_SECONDS).done:
            pass
        return future.result()

    def close(self) -> None:
        self._executor.shutdown(wait=False, cancel_futures=True)


def usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


@dataclass(frozen=True)
class Workers:
    """The settings for where batches run, and for whether a terminal gets a progress bar."""

    jobs: int | None = None
    scheduler: str | None = None
    progress: bool = False

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise TripeaksError(f"jobs must be 1 or more, not {self.jobs}")

    def start(self) -> "closing[Runner]":
        """Return a context manager that gives a runner.

        With a scheduler, this connects at once, so that an unreachable cluster is reported before
        any file is written.
        """
        if self.scheduler is None:
            cores = usable_cores()
            threads = min(self.jobs or cores, _MAX_THREADS_PER_CORE * cores)
            return closing(Runner(_Threads(threads), self))
        from tripeaks_cli.jobs.cluster import Cluster

        return closing(Runner(Cluster(self.scheduler), self))


class Runner:
    def __init__(self, pool: Pool, workers: Workers) -> None:
        self._pool, self._workers = pool, workers
        self._progress = Progress(None)

    def threads(self) -> int:
        return self._pool.threads()

    def batch_size(self, seconds_per_board: float, total: int | None, lanes: int = 1) -> int:
        """Return how many boards to put in a batch.

        A batch is small enough that a run can stop promptly, and every thread gets as many batches
        as the others. If possible, the size is a multiple of `lanes`, the number of deals that are
        solved at once.
        """
        in_time = max(1, min(_MAX_BATCH, int(_BATCH_SECONDS / seconds_per_board)))
        most = in_time
        if 2 * in_time >= lanes:  # It is worth running over the time to fill one sweep.
            most = max(1, in_time // lanes) * lanes
        if not total:
            return most
        batches = ceil(total / (most * self.threads())) * self.threads()
        size = ceil(total / batches)
        if in_time >= lanes:
            size = ceil(size / lanes) * lanes
        return min(size, most)

    def track(self, total: int | None, done: int = 0, unit: str = "boards") -> None:
        """Show progress towards `total` boards from now on."""
        self._progress.close()
        self._progress = Progress(total, done=done, bar=self._workers.progress, unit=unit)

    def map(
        self, task: Callable[[Work], Result], batches: Iterable[Work], ahead: int = 2
    ) -> Generator[Result, None, None]:
        """Yield `task(batch)` for each batch, in order.

        To limit memory use, no new batch is read while more than `ahead` batches per thread are
        under way.
        """
        under_way: deque[tuple[Any, int]] = deque()

        def oldest() -> Any:
            future, boards = under_way.popleft()
            result = self._pool.result(future)
            self._progress.advance(boards)
            return result

        for batch in batches:
            under_way.append((self._pool.submit(task, batch), len(batch)))
            while len(under_way) > ahead * self.threads():
                yield oldest()
        while under_way:
            yield oldest()

    def close(self) -> None:
        self._progress.close()
        self._pool.close()
