"""The entry point of `tripeaks`. It turns every way that a command can end into an exit status."""

import gc
import os
import signal
import sys
from contextlib import suppress
from typing import Any, NoReturn, TextIO

# Exit statuses.
REFUSED = 2
CRASHED = 70
INTERRUPTED = 130
CLOSED_PIPE = 141


class _Terminated(BaseException):
    """The exception for a termination signal. Its argument is the exit status.

    Raising it lets files be cleaned up and the terminal be restored before the program exits.
    """


class _BestEffort:
    """A wrapper for standard error that ignores failures to write.

    A message that cannot be written must not stop the work or change the exit status.
    """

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
        # Point the closed standard descriptors at the null device. Otherwise the next file to be
        # opened could get descriptor 2, and a library would write its messages into that file.
        nowhere = os.open(os.devnull, os.O_RDWR)
        while nowhere < 2:
            nowhere = os.open(os.devnull, os.O_RDWR)
        sys.stderr = os.fdopen(nowhere, "w", errors="replace")
    sys.stderr = _BestEffort(sys.stderr)


def main() -> NoReturn:
    def terminate(number: int, frame: object) -> None:
        raise _Terminated(128 + number)

    try:
        _guard_standard_error()
        for name in ("SIGTERM", "SIGHUP"):
            # Replace only the default handler, so that SIGHUP stays ignored under nohup.
            if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
                signal.signal(getattr(signal, name), terminate)
        # The program multiplies no large matrices, and idle BLAS threads slow its start.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        # Importing and compiling make many objects and little garbage, so collect less often.
        gc.set_threshold(100_000)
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
        # Python would exit with status 1, but that status means that a command such as `verify`
        # found a fault in its input.
        status = CRASHED
        sys.excepthook(type(error), error, error.__traceback__)
        print("Error: tripeaks crashed, through a bug or a broken installation", file=sys.stderr)
    if status < REFUSED:
        gc.freeze()  # Otherwise Python scans every module for garbage as it exits.
        sys.exit(status)
    # Exit at once. Another thread may still be running a kernel or the compiler, and a normal exit
    # would wait for it to finish.
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, AttributeError):
            stream.flush()
    os._exit(status)


if __name__ == "__main__":
    main()
