"""Keep graphs and working memory between calls, but only so much: a run may meet many games."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

Kept = TypeVar("Kept")

_SHARED_BYTES, _THREAD_BYTES = 600_000_000, 250_000_000


class _Store:
    """Drops what was used longest ago. The latest two things stay, however large."""

    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._kept: OrderedDict[Hashable, Any] = OrderedDict()

    def get(self, key: Hashable, make: Callable[[], Kept]) -> Kept:
        if key not in self._kept:
            self._kept[key] = make()
            while len(self._kept) > 2 and _bytes_in(tuple(self._kept.values())) > self._budget:
                self._kept.popitem(last=False)
        self._kept.move_to_end(key)
        return self._kept[key]  # type: ignore[no-any-return]

    def drop(self, key: Hashable) -> None:
        self._kept.pop(key, None)


def _bytes_in(value: object) -> int:
    if isinstance(value, tuple):
        return sum(map(_bytes_in, value))
    return value.nbytes if isinstance(value, np.ndarray) else 0


_shared, _building = _Store(_SHARED_BYTES), threading.RLock()
_threads = threading.local()


def shared(key: Hashable, make: Callable[[], Kept]) -> Kept:
    """Arrays that all threads read. One makes them while the others wait."""
    with _building:
        return _shared.get(key, make)


def per_thread(key: Hashable, make: Callable[[], Kept]) -> Kept:
    """Arrays that this thread alone works in."""
    return _thread_store().get(key, make)


def replace_per_thread(key: Hashable, arrays: Kept) -> Kept:
    _thread_store().drop(key)
    return per_thread(key, lambda: arrays)


def _thread_store() -> _Store:
    if not hasattr(_threads, "store"):
        _threads.store = _Store(_THREAD_BYTES)
    return _threads.store  # type: ignore[no-any-return]
