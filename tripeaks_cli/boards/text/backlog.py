"""Lines that can be read more than once, as a board may be tried in several ways."""

from collections import deque
from collections.abc import Iterable, Iterator

from tripeaks_cli.boards.text.decoding import MAX_LINE, NumberedLine
from tripeaks_cli.errors import TripeaksError

_MAX_BOARD_LINES = 1000


class Backlog:
    """Lines that can be read ahead, and are passed only once a board has been made of them."""

    def __init__(self, lines: Iterable[NumberedLine]) -> None:
        self._rest = (line for line in lines if line[1] and not line[1].isspace())
        self._ahead: deque[NumberedLine] = deque()

    def __iter__(self) -> Iterator[NumberedLine]:
        for line in self._rest:
            yield line
            while self._ahead:
                yield self._ahead.popleft()

    def put_back(self, line: NumberedLine) -> None:
        self._ahead.appendleft(line)

    def ahead(self) -> Iterator[NumberedLine]:
        yield from list(self._ahead)
        length = sum(len(text) for _, text in self._ahead)
        for line in self._rest:
            self._ahead.append(line)
            length += len(line[1])
            if len(self._ahead) > _MAX_BOARD_LINES or length > 2 * MAX_LINE:
                raise TripeaksError(
                    f"line {self._ahead[0][0]}: no board ends within "
                    f"{_MAX_BOARD_LINES:,} lines or 2 MB"
                )
            yield line

    def skip(self, count: int) -> None:
        for _ in range(count):
            self._ahead.popleft()
