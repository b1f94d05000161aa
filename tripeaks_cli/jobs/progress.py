"""A progress bar on a terminal; elsewhere, one estimate for a long run."""

import logging
import sys
import time

from tripeaks_cli.analysis.wording import duration

_MEASURE_FOR = 2.0  # seconds
_WORTH_SAYING = 60.0

_log = logging.getLogger(__name__)


class Progress:
    def __init__(self, total: int | None, *, done: int = 0, bar: bool = False) -> None:
        self._total, self._done = total, done
        self._since: tuple[float, int] | None = None
        self._estimated = total is None
        self._bar = None
        if bar and sys.stderr.isatty():
            from tqdm import tqdm

            self._bar = tqdm(
                total=total and float(total),
                initial=done,
                unit=" boards",
                unit_scale=True,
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
                _log.info(
                    "About %s to go, at %s boards a second.", duration(remaining), f"{rate:,.0f}"
                )

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
