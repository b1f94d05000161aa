"""The errors that a user can cause and fix. Any other exception is a bug."""

from collections.abc import Iterator
from contextlib import contextmanager


class TripeaksError(Exception):
    """Bad usage, bad input, or a file that cannot be read or written."""


class NoBoardsError(TripeaksError):
    """A BOARDS argument that is valid, but holds no boards."""


class IllegalMoveError(TripeaksError):
    """A move or command that the position does not allow."""


class NotAMoveError(IllegalMoveError):
    """A word that names no move in any position."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put `place` in front of the message of any TripeaksError that the block raises."""
    try:
        yield
    except TripeaksError as error:
        raise type(error)(f"{place}: {error}") from None


@contextmanager
def file_errors(action: str, path: object) -> Iterator[None]:
    """Report a failure of the operating system as "cannot <action> <path>: <why>"."""
    try:
        yield
    except OSError as error:
        raise TripeaksError(f"cannot {action} {path}: {error.strerror or error}") from None


class Interrupted(KeyboardInterrupt):
    """Raised on Ctrl-C. Its argument is the figures for the boards that were finished by then."""
