"""Keep graphs and working memory between calls, but only so much: a run may meet many games."""

import os
import threading
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager
from typing import Any, TypeVar, cast

import numpy as np
from cachetools import LRUCache

Kept = TypeVar("Kept")

_SHARED_BYTES, _THREAD_BYTES = 600_000_000, 250_000_000
_MOST_KEPT = 24  # things in one cache


def _cache(budget: int) -> LRUCache[Hashable, Any]:
    """Nothing counts for over half of the budget, so the latest two things stay, however large."""
    least, most = budget // _MOST_KEPT, budget // 2
    return LRUCache(budget, lambda arrays: min(max(_bytes_in(arrays), least), most))


def _kept(cache: LRUCache[Hashable, Any], key: Hashable, make: Callable[[], Kept]) -> Kept:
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

    A forked child gets a new one, because the thread that held its parent's does not exist in it.
    """
    return _locks.setdefault((name, os.getpid()), threading.RLock())


def shared(key: Hashable, make: Callable[[], Kept]) -> Kept:
    """Arrays that all threads read. One makes them while the others wait."""
    with process_lock("shared arrays"):
        return _kept(_shared, key, make)


def per_thread(key: Hashable, make: Callable[[], Kept]) -> Kept:
    """Arrays that this thread alone works in."""
    return _kept(_thread_cache(), key, make)


def replace_per_thread(key: Hashable, arrays: Kept) -> Kept:
    _thread_cache()[key] = arrays
    return arrays


def _thread_cache() -> LRUCache[Hashable, Any]:
    if not hasattr(_threads, "cache"):
        _threads.cache = _cache(_THREAD_BYTES)
    return cast(LRUCache[Hashable, Any], _threads.cache)
