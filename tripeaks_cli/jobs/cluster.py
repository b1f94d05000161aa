"""Batches on a Dask cluster. Dask schedules them, and runs again those of a worker that dies."""

import logging
import pkgutil
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Any

from tripeaks_cli import version
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.store.batch import Batch

_CONNECT_SECONDS = 5
_FIRST_WORKER_SECONDS = 30
_RECOUNT_SECONDS = 5
_POLL_SECONDS = 0.2

_log = logging.getLogger(__name__)


def _check_version(worker: str, theirs: object, ours: str) -> None:
    if theirs != ours:
        has = f"tripeaks {theirs}" if isinstance(theirs, str) else "no tripeaks"
        raise TripeaksError(
            f"{worker} has {has}, but this is {ours}: install the same version everywhere"
        )


def _run_checked(client_version: str, task: Callable[[Batch], Any], batch: Batch) -> Any:
    """Runs on a worker, which may have joined after the check at the start."""
    _check_version("a worker", version.__version__, client_version)
    return task(batch)


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise TripeaksError(
                "--scheduler needs Dask, from the cluster extra: run `pip install distributed`"
            ) from None
        self._address, self._distributed = address, distributed
        self._threads, self._counted_at = 0, -float("inf")
        self._deserted = False
        # Results are awaited aside, since a time-out of Dask's would restart a slow transfer.
        self._fetcher = ThreadPoolExecutor(1)
        try:
            self._client = distributed.Client(
                address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError, RuntimeError) as error:
            why = str(error).partition("\n")[0]
            raise TripeaksError(f"cannot reach the scheduler at {address}: {why}") from None
        try:
            with self._reporting():
                self._check_workers()
        except BaseException:
            self.close()
            raise

    def _check_workers(self) -> None:
        if not self._client.nthreads():
            _log.info("Waiting for a worker to join %s.", self._address)
            try:
                self._client.wait_for_workers(1, timeout=_FIRST_WORKER_SECONDS)
            except TimeoutError:
                raise TripeaksError(f"the scheduler at {self._address} has no workers") from None
        # Asked through the standard library, as a worker may lack this package altogether.
        name = f"{version.__name__}:__version__"
        versions = self._client.run(pkgutil.resolve_name, name, on_error="return")
        for worker, theirs in versions.items():
            if not isinstance(theirs, OSError):  # a worker that has just died
                _check_version(f"the worker at {worker}", theirs, version.__version__)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except self._distributed.KilledWorker:
            raise TripeaksError(f"workers of {self._address} keep dying: see their logs") from None
        except ImportError as error:
            raise TripeaksError(
                f"the cluster at {self._address} lacks a package: {error}"
            ) from None
        except Exception as error:
            lost = isinstance(error, OSError | CancelledError) or self._client.status != "running"
            if lost and not isinstance(error, TripeaksError):
                raise TripeaksError(f"lost the scheduler at {self._address}") from None
            raise

    def threads(self) -> int:
        if time.monotonic() - self._counted_at > _RECOUNT_SECONDS:
            with self._reporting():
                self._threads = sum(self._client.nthreads().values())
            self._counted_at = time.monotonic()
            self._report_desertion()
        return max(1, self._threads)

    def _report_desertion(self) -> None:
        if not self._threads and not self._deserted:
            _log.warning("Every worker has left %s: waiting for one to join.", self._address)
        elif self._threads and self._deserted:
            _log.info("A worker has joined %s: going on.", self._address)
        self._deserted = not self._threads

    def submit(self, task: Callable[[Any], Any], batch: Any) -> Any:
        with self._reporting():
            return self._client.submit(_run_checked, version.__version__, task, batch, pure=False)

    def result(self, future: Any) -> Any:
        fetched = self._fetcher.submit(future.result)
        while not wait([fetched], _POLL_SECONDS).done:
            self.threads()
        if self._deserted:
            self._counted_at = -float("inf")  # say at once that a worker is back
            self.threads()
        with self._reporting():
            return fetched.result()

    def close(self) -> None:
        self._client.close(timeout=1)
        self._fetcher.shutdown(wait=False)
