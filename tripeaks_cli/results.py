"""The types of the dicts that the public functions return.

docs/reference/commands.md explains each key. A later release may add keys.
"""

from typing import Any, NotRequired, TypedDict


class _Rules(TypedDict):
    game: str
    wrap: bool
    queens_on_kings: bool
    stock_size: int
    scoring: str
    game_key: NotRequired[str]  # only for a game from a file
    effort: NotRequired[int]  # only for a searched game


class _OneBoard(_Rules):
    number: int | str  # text if it is above 2**53
    level: NotRequired[str]  # only for a level of a level pack
    deal: str


class SolveResult(_OneBoard):
    """The result of `solve`. A value that does not exist or is not proved is None."""

    goal: str
    solvable: bool | None
    min_draws: int | None
    min_left: int | None
    solution: str | None
    score: int | None
    longest_chain: int | None
    draws: int | None
    cards_left: int | None
    reveals: NotRequired[list[int] | None]  # only for the goal "reveal"
    rank: NotRequired[str]  # This key and the next appear only for the goal "rank".
    rank_taken: NotRequired[int | None]
    positions: NotRequired[list[int | None]]  # only for a board that was typed without suits


class _MoveChance(TypedDict):
    move: str
    spot: int | None
    win_chance: float
    ci95: list[float]


class AdviseResult(_OneBoard):
    """The result of `advise`. The best move comes first."""

    exact: bool
    moves: list[_MoveChance]


class _StoredBoards(TypedDict):
    boards: int
    unsolvable: int
    undecided: int
    min_draws: NotRequired[dict[int, int] | None]
    difficulty: NotRequired[dict[str, int]]


class StatsResult(_Rules):
    """The result of `stats`."""

    numbering: str
    first: int | str | None
    last: int | str | None
    version: str
    partial: bool
    boards: int
    unsolvable: int
    undecided: int
    unsolvable_rate: float
    ci95: list[float]
    # The next three keys are absent with `rate_only`.
    min_draws: NotRequired[dict[int, int] | None]
    solvable_by_stock: NotRequired[dict[int, float] | None]
    min_left: NotRequired[dict[int, int] | None]
    stored: NotRequired[_StoredBoards]  # only for a catalogue


class GenerateResult(TypedDict):
    """The result of `generate`. `stats` describes the boards that this run wrote."""

    output: str
    boards: int
    written: int
    stats: StatsResult | None


class _Fault(TypedDict):
    number: int | str | None  # None for a fault of the file itself
    level: NotRequired[str]
    place: NotRequired[str]  # only for a row of a table that has no numbers
    problem: str


class VerifyResult(TypedDict):
    """The result of `verify`."""

    boards: int
    faults: list[_Fault]


class RepairResult(TypedDict):
    """The result of `repair`."""

    output: str
    boards: int
    kept: int
    replaced: dict[str, int]


class ExportResult(TypedDict):
    """The result of `export`."""

    boards: int
    last_scanned: int | str | None


class _MissedLevel(TypedDict):
    level: str
    problem: str


class LevelsResult(TypedDict):
    """The result of `levels`. docs/reference/level-packs.md describes `pack`."""

    output: str | None
    planned: int
    levels: int
    met: int
    missed: list[_MissedLevel]
    left_out: list[str]
    pack: dict[str, Any]
