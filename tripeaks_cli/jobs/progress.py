"""A progress bar on a terminal; elsewhere, one estimate for a long run."""

import logging
import sys
import time

from tripeaks_cli.analysis.wording import duration

_MEASURE_FOR = 2.0  # seconds
_WORTH_SAYING = 60.0
_WORTH_ROUNDING = 1000  # below it, 7 would be shown as 7.00

_log = logging.getLogger(__name__)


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
