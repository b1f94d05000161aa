"""The one runner: a batch function over a stream of batches, on threads or on Dask, in order."""

import logging
import os
import sys
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sized
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.wording import duration

_log = logging.getLogger(__name__)


# --- Progress: a bar on a terminal; elsewhere, one estimate for a long run


_MEASURE_FOR = 2.0  # seconds
_WORTH_SAYING = 60.0
_WORTH_ROUNDING = 1000  # below it, 7 would be shown as 7.00


class Progress:
    def __init__(
        self, total: int | None, *, done: int = 0, bar: bool = False, unit: str = "boards"
    ) -> None:
        self._total, self._done, self._unit = total, done, unit
        self._since: tuple[float, int] | None = None
        self._estimated = total is None
        self._bar = None
        if bar and sys.stderr.isatty():
            from tqdm import tqdm

            is_long = total is None or total >= _WORTH_ROUNDING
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
        # Timed from the first batch, which may have waited for the compiler.
        self._since = self._since or (time.monotonic(), self._done)
        elapsed = time.monotonic() - self._since[0]
        if not self._estimated and self._total and elapsed > _MEASURE_FOR and boards:
            self._estimated = True
            rate = (self._done - self._since[1]) / elapsed
            if (remaining := (self._total - self._done) / rate) > _WORTH_SAYING:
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

_LOCAL_BATCH_SECONDS, _CLUSTER_BATCH_SECONDS = 0.25, 0.5
_MAX_BATCH = 8192
_MAX_THREADS_A_CORE = 4  # more gain nothing, and each holds a solver's memory
_POLL_SECONDS = 0.2  # on Windows, Ctrl-C does not break a wait without a time-out


class Pool(Protocol):
    def threads(self) -> int: ...
    def submit(self, task: Callable[[Work], Any], batch: Work) -> Any: ...
    def result(self, future: Any) -> Any: ...
    def close(self) -> None: ...


class _Threads:
    """Kernels release the GIL. The main thread only waits, so it is always free for Ctrl-C."""

    def __init__(self, count: int) -> None:
        self._count, self._executor = count, ThreadPoolExecutor(count)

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
    """Where batches run, and whether a terminal gets a progress bar."""

    jobs: int | None = None
    scheduler: str | None = None
    progress: bool = False

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise TripeaksError(f"jobs must be 1 or more, not {self.jobs}")

    def start(self) -> "closing[Runner]":
        """Connect now, so that an unreachable cluster is known before any file is touched."""
        if self.scheduler is None:
            cores = usable_cores()
            threads = min(self.jobs or cores, _MAX_THREADS_A_CORE * cores)
            return closing(Runner(_Threads(threads), self))
        from tripeaks_cli.jobs.cluster import Cluster

        return closing(Runner(Cluster(self.scheduler), self))


class Runner:
    def __init__(self, pool: Pool, workers: Workers) -> None:
        self._pool, self._workers = pool, workers
        self._progress = Progress(None)

    def threads(self) -> int:
        return self._pool.threads()

    def batch_size(self, seconds_a_board: float, total: int | None, lanes: int = 1) -> int:
        """Short enough to stop promptly and to share out; in whole sweeps if possible."""
        seconds = _CLUSTER_BATCH_SECONDS if self._workers.scheduler else _LOCAL_BATCH_SECONDS
        size = min(_MAX_BATCH, int(seconds / seconds_a_board))
        if total is not None:
            size = min(size, total // self.threads() + lanes)
        return size // lanes * lanes or max(1, size)

    def track(self, total: int | None, done: int = 0, unit: str = "boards") -> None:
        """Show progress towards `total` boards from now on."""
        self._progress.close()
        self._progress = Progress(total, done=done, bar=self._workers.progress, unit=unit)

    def map(
        self, task: Callable[[Work], Result], batches: Iterable[Work], ahead: int = 2
    ) -> Generator[Result, None, None]:
        """`task` of each batch, in order. Only `ahead` batches a thread are ever under way."""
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
