"""The `tripeaks` program: turns every way that a command can end into its exit status."""

import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn

INTERRUPTED, CLOSED_PIPE = 130, 141


class _Terminated(BaseException):
    """A signal that asks us to end. Raised, so that files and the terminal are put right first."""


def main() -> NoReturn:
    def terminate(number: int, frame: object) -> None:
        raise _Terminated(128 + number)

    try:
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
        with suppress(OSError):
            print("Interrupted.", file=sys.stderr)
    except _Terminated as terminated:
        status = terminated.args[0]
    except BrokenPipeError:
        status = CLOSED_PIPE
    if status < 2:
        sys.exit(status)
    # A thread may be deep in a kernel or in the compiler, and a normal exit would wait for it.
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, AttributeError):
            stream.flush()
    os._exit(status)


if __name__ == "__main__":
    main()
