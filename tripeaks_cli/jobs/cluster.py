"""Run batches on a Dask cluster. Dask schedules them, and reruns them if their worker dies."""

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
    """Raise an error unless a worker has our version.

    `theirs` is the worker's version, or an exception if the worker does not have this package.
    """
    if theirs != ours:
        has = f"tripeaks {theirs}" if isinstance(theirs, str) else "no tripeaks"
        raise TripeaksError(
            f"{worker} has {has}, but this machine has tripeaks {ours}: install the same version "
            "everywhere"
        )


def _run_checked(client_version: str, task: Callable[[Batch], Any], batch: Batch) -> Any:
    """Check that this worker has the client's version, and then run `task` on `batch`.

    The check is repeated here because the worker may have joined after the run began.
    """
    _check_version("a worker", version.__version__, client_version)
    return task(batch)


class Cluster:
    """The runner's `Pool` for a Dask scheduler."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise TripeaksError(
                "--scheduler needs Dask, from the cluster extra: run `pip install distributed`"
            ) from None
        self._address, self._distributed = address, distributed
        self._threads = 0
        self._counted_at = -float("inf")
        self._has_no_workers = False
        # A background thread waits for each result, and `result` polls that thread. Polling Dask
        # itself with a time-out would restart a slow transfer each time.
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
        # Ask each worker for its version through a function of the standard library, because the
        # worker may not have this package.
        name = f"{version.__name__}:__version__"
        versions = self._client.run(pkgutil.resolve_name, name, on_error="return")
        for worker, theirs in versions.items():
            if not isinstance(theirs, OSError):  # an OSError means that the worker has just died
                _check_version(f"the worker at {worker}", theirs, version.__version__)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """Turn the failures of a cluster into errors that tell the user what happened."""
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
        """Return the cluster's number of threads, at least 1. It is recounted every few seconds."""
        if time.monotonic() - self._counted_at > _RECOUNT_SECONDS:
            with self._reporting():
                self._threads = sum(self._client.nthreads().values())
            self._counted_at = time.monotonic()
            self._report_workers_gone_or_back()
        return max(1, self._threads)

    def _report_workers_gone_or_back(self) -> None:
        if not self._threads and not self._has_no_workers:
            _log.warning("Every worker has left %s: waiting for one to join.", self._address)
        elif self._threads and self._has_no_workers:
            _log.info("A worker has joined %s: continuing.", self._address)
        self._has_no_workers = not self._threads

    def submit(self, task: Callable[[Any], Any], batch: Any) -> Any:
        with self._reporting():
            return self._client.submit(_run_checked, version.__version__, task, batch, pure=False)

    def result(self, future: Any) -> Any:
        fetched = self._fetcher.submit(future.result)
        while not wait([fetched], _POLL_SECONDS).done:
            self.threads()
        if self._has_no_workers:
            self._counted_at = -float("inf")  # recount now, to report that a worker is back
            self.threads()
        with self._reporting():
            return fetched.result()

    def close(self) -> None:
        self._client.close(timeout=1)
        self._fetcher.shutdown(wait=False)
