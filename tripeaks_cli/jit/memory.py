"""Caches that keep graphs and working arrays between calls.

Their size is limited, because one run may use many different games.
"""

import os
import threading
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager
from typing import Any, TypeVar, cast

import numpy as np
from cachetools import LRUCache

Kept = TypeVar("Kept")

_SHARED_BYTES = 600_000_000  # the budget of the cache that all threads share
_THREAD_BYTES = 250_000_000  # the budget of each thread's own cache
_MAX_ENTRIES = 24  # in one cache


def _cache(budget: int) -> LRUCache[Hashable, Any]:
    """Return an LRU cache of arrays that holds about `budget` bytes.

    An entry counts as at most half of the budget, so the two latest entries are kept even if they
    are huge. Each entry also counts as at least a minimum size, which limits the number of entries.
    """
    least = budget // _MAX_ENTRIES
    most = budget // 2
    return LRUCache(budget, lambda arrays: min(max(_bytes_in(arrays), least), most))


def _get_or_make(cache: LRUCache[Hashable, Any], key: Hashable, make: Callable[[], Kept]) -> Kept:
    if key not in cache:
        cache[key] = make()
    return cast(Kept, cache[key])


def _bytes_in(value: object) -> int:
    if isinstance(value, tuple):
        return sum(map(_bytes_in, value))
    return value.nbytes if isinstance(value, np.ndarray) else 0


_shared = _cache(_SHARED_BYTES)
_threads = threading.local()
_locks: dict[tuple[str, int], AbstractContextManager[Any]] = {}


def process_lock(name: str) -> AbstractContextManager[Any]:
    """Return this process's re-entrant lock of that name.

    A forked child process gets a new lock. The parent's lock may have been held by a thread that
    does not exist in the child, and so would never be released there.
    """
    return _locks.setdefault((name, os.getpid()), threading.RLock())


def shared(key: Hashable, make: Callable[[], Kept]) -> Kept:
    """Return cached arrays that all threads read. One thread makes them while the others wait."""
    with process_lock("shared arrays"):
        return _get_or_make(_shared, key, make)


def per_thread(key: Hashable, make: Callable[[], Kept]) -> Kept:
    """Return cached working arrays that belong to the calling thread alone."""
    return _get_or_make(_thread_cache(), key, make)


def _thread_cache() -> LRUCache[Hashable, Any]:
    if not hasattr(_threads, "cache"):
        _threads.cache = _cache(_THREAD_BYTES)
    return cast(LRUCache[Hashable, Any], _threads.cache)


def forget_all() -> None:
    """Empty the shared cache and those of all threads. Call this only while no kernel runs."""
    global _threads
    with process_lock("shared arrays"):
        _shared.clear()
    _threads = threading.local()
