"""The `tripeaks` program: turns every way that a command can end into its exit status."""

import gc
import os
import signal
import sys
from contextlib import suppress
from typing import Any, NoReturn, TextIO

REFUSED, CRASHED, INTERRUPTED, CLOSED_PIPE = 2, 70, 130, 141


class _Terminated(BaseException):
    """A signal that asks us to end. Raised, so that files and the terminal are put right first."""


class _BestEffort:
    """Standard error. A message that cannot be written must not end the work or set the status."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        with suppress(OSError):
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with suppress(OSError):
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def _guard_standard_error() -> None:
    if sys.stderr is None:
        # Taking the free descriptors keeps a library's messages out of the next file opened.
        while (nowhere := os.open(os.devnull, os.O_RDWR)) < 2:
            pass
        sys.stderr = os.fdopen(nowhere, "w", errors="replace")
    sys.stderr = _BestEffort(sys.stderr)


def main() -> NoReturn:
    def terminate(number: int, frame: object) -> None:
        raise _Terminated(128 + number)

    try:
        _guard_standard_error()
        for name in ("SIGTERM", "SIGHUP"):
            # nohup has asked for SIGHUP to be ignored.
            if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
                signal.signal(getattr(signal, name), terminate)
        # We multiply no large matrices, and idle BLAS threads slow the start.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        from tripeaks_cli.cli.program import run

        status = run(sys.argv[1:])
    except KeyboardInterrupt:
        status = INTERRUPTED
        print("Interrupted.", file=sys.stderr)
    except _Terminated as terminated:
        status = terminated.args[0]
    except BrokenPipeError:
        status = CLOSED_PIPE
    except MemoryError:
        status = REFUSED
        print("Error: out of memory", file=sys.stderr)
    except Exception as error:
        # Python's own status would be 1, which says that verify found a fault.
        status = CRASHED
        sys.excepthook(type(error), error, error.__traceback__)
        print("Error: tripeaks crashed, through a bug or a broken installation", file=sys.stderr)
    if status < REFUSED:
        gc.freeze()  # or Python searches every module for garbage on its way out
        sys.exit(status)
    # A thread may be deep in a kernel or in the compiler, and a normal exit would wait for it.
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, AttributeError):
            stream.flush()
    os._exit(status)


if __name__ == "__main__":
    main()
