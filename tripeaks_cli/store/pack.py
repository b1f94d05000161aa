"""Write and read level packs, the JSON files that a game program loads.

docs/reference/level-packs.md describes the format.
"""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import asdict, fields
from functools import cache
from typing import Any, NotRequired, TypedDict, TypeVar

from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.game.cards import CARD_BY_NAME, CARD_NAMES, NO_CARD, spell
from tripeaks_cli.game.gamefile import definition_of
from tripeaks_cli.game.layout import Spot
from tripeaks_cli.game.scoring import SCORINGS
from tripeaks_cli.game.specials import Special
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.options import MAX_PLAYS
from tripeaks_cli.store.batch import Fault
from tripeaks_cli.store.level import (
    ABSENT,
    MAX_SEED,
    OPTIONAL_KEYS,
    UNPLAYED,
    Extra,
    Level,
    LevelFigures,
    Sampling,
    Targets,
)
from tripeaks_cli.stored_json import typed, versioned_object
from tripeaks_cli.wording import as_word, quoted

# --- Writing. Every key is always present and always has the same type, and no value is null


PACK_FORMAT = 3
MAX_LEVELS = 20_000
MAX_PACK_BYTES = 50_000_000


def pack_json(levels: Iterable[Level]) -> dict[str, Any]:
    """Return a level pack of these levels."""
    levels = list(levels)
    # Games are told apart by their JSON text, because variants that compare equal may still have
    # layouts that look different.
    index_by_text: dict[str, int] = {}
    # This cache, keyed by `id(variant)`, avoids building that text for every level. An id cannot be
    # reused in the meantime, because `levels` keeps every variant alive.
    index_by_identity: dict[int, int] = {}
    listed = []
    for level in levels:
        identity = id(level.variant)
        if identity not in index_by_identity:
            text = json.dumps(game_json(level.variant))
            index_by_identity[identity] = index_by_text.setdefault(text, len(index_by_text))
        listed.append(_level_json(level, index_by_identity[identity]))
    games = [json.loads(text) for text in index_by_text]
    return {"format_version": PACK_FORMAT, "games": games, "levels": listed}


def pack_text(pack: dict[str, Any]) -> str:
    """Return a level pack as text.

    Each game and each level has its own line, so that one changed level shows as one changed line.
    """

    def lines(key: str) -> str:
        return ",".join(f"\n{json.dumps(item, separators=(',', ':'))}" for item in pack[key])

    text = (
        f'{{"format_version":{pack["format_version"]},\n'
        f'"games":[{lines("games")}\n],\n"levels":[{lines("levels")}\n]}}\n'
    )
    check_room(len(pack["levels"]), len(text))
    return text


def check_room(levels: int, size: int = 0) -> None:
    """Raise an error if a pack of that many levels and bytes would be too large to read back."""
    if levels > MAX_LEVELS or size > MAX_PACK_BYTES:
        raise TripeaksError(
            f"a level pack holds at most {MAX_LEVELS:,} levels and {MAX_PACK_BYTES // 10**6} MB: "
            "split the levels among several packs"
        )


def game_json(variant: Variant) -> dict[str, Any]:
    """Return an entry of a pack's `games`."""
    game = definition_of(variant)
    scoring = variant.scoring
    width, height = variant.layout.card_size or (float(ABSENT), float(ABSENT))
    return {
        **{key: game[key] for key in ("name", "decks", "wilds", "first_waste")},
        "shuffle": variant.deck.shuffle.value,
        "stock_size": variant.stock_size,
        "wrap": variant.wrap,
        "queens_on_kings": variant.queens_on_kings,
        "scoring": {
            "name": scoring.name,
            "chain": list(scoring.chain),
            "peaks": list(scoring.peaks),
            "clear": scoring.clear,
            "stock_left": scoring.stock_left,
        },
        "card_width": width,
        "card_height": height,
        "spots": [
            {
                "x": float(spot.x),
                "y": float(spot.y),
                "rotation": spot.number("rotation"),
                "z": spot.number("z", index),
                "covered_by": list(spot.covered_by),
                "face_up": spot.face_up,
                "wild": spot.wild,
                "extra": _extra_json(spot.extra),
            }
            for index, spot in enumerate(variant.layout.spots)
        ],
        "specials": list(map(_special_json, variant.specials.entries)),
    }


def _special_json(entry: Special) -> dict[str, Any]:
    """Return an entry of a game's `specials`, including the keys that its kind does not use."""
    return entry._asdict() | {"spots": [], "partners": []} | entry.to_json()


def piles_json(variant: Variant, deal_line: bytes) -> dict[str, Any]:
    """Return a deal's cards, split into tableau, waste, stock and reserve."""
    deal = variant.deal(deal_line)
    return {
        "tableau": spell(deal.tableau).split(),
        "waste": "" if deal.waste == NO_CARD else CARD_NAMES[deal.waste],
        "stock": spell(deal.stock).split(),
        "reserve": spell(deal.reserve).split(),
    }


def _level_json(level: Level, game_index: int) -> dict[str, Any]:
    return {
        "level": level.name,
        "game_index": game_index,
        "deal": spell(level.deal_line),
        **piles_json(level.variant, level.deal_line),
        "solution": level.solution,
        "solution_spots": list(level.solution_spots),
        **typed_json(level.figures),
        "met": level.met,
        **typed_json(level.targets),
        **typed_json(level.sampling),
        "extra": _extra_json(level.extra),
    }


def typed_json(record: LevelFigures | Targets | Sampling) -> dict[str, Any]:
    """Return a record's fields, each as its declared type, so that an absent rate is -1.0."""
    kinds: dict[str, Any] = {field.name: field.type for field in fields(record)}
    return {name: kinds[name](value) for name, value in asdict(record).items()}


def _extra_json(extra: Iterable[tuple[str, Any]]) -> list[dict[str, str]]:
    def text(value: Any) -> str:
        if value is None:
            return ""
        return value if isinstance(value, str) else json.dumps(value)

    return [{"key": key, "value": text(value)} for key, value in extra]


# --- Reading. A missing key or a wrong type raises an error, but a level with wrong cards is
# returned as a fault, so that `verify` can list every such level


Record = TypeVar("Record", LevelFigures, Targets, Sampling)


class _Pair(TypedDict):
    key: str
    value: str


class _Spot(TypedDict):
    x: int | float
    y: int | float
    rotation: NotRequired[int | float]
    z: NotRequired[int | float]
    covered_by: list[int]
    face_up: bool
    wild: bool
    extra: list[_Pair]


class _Scoring(TypedDict):
    chain: list[int]
    peaks: list[int]
    clear: int
    stock_left: int


class _Game(TypedDict):
    name: str
    decks: int
    wilds: int
    first_waste: str
    shuffle: NotRequired[str]
    stock_size: int
    wrap: bool
    queens_on_kings: bool
    scoring: _Scoring
    card_width: NotRequired[float]
    card_height: NotRequired[float]
    spots: list[_Spot]
    specials: NotRequired[list[dict[str, Any]]]


class _Level(TypedDict):
    """The keys of a level, apart from the fields of its LevelFigures, Targets and Sampling."""

    level: str
    game_index: int
    deal: str
    tableau: list[str]
    waste: str
    stock: list[str]
    reserve: NotRequired[list[str]]
    solution: str
    solution_spots: list[int]
    met: bool
    extra: list[_Pair]


class _Pack(TypedDict):
    format_version: int
    games: list[dict[str, Any]]
    levels: list[dict[str, Any]]


def is_pack(start: str) -> bool:
    """Return whether a text that begins with `start` is a level pack.

    A pack is recognised even if another tool has added keys or reordered them.
    """
    start = start[: 1 << 16]
    if not start.lstrip().startswith("{"):
        return False
    keys = set(re.findall(r'"(\w+)"\s*:', start))
    distinctive = {"format_version", "game_index", "covered_by"}
    return bool(keys & {"games", "levels"} and keys & distinctive)


def read_pack(
    text: str, name: str, variant_for: Callable[[str, str], Variant]
) -> list[Level | Fault]:
    """Parse a level pack, and return each level, or a fault if the level is inconsistent.

    `variant_for` is called with the text of a game file and a place to name in error messages.
    It returns the variant that the text defines.
    """
    content = versioned_object(text, f"the level pack {name}", PACK_FORMAT, MAX_PACK_BYTES)
    with located(name):
        pack = typed(content, _Pack)
        listed_games, listed_levels = pack["games"], pack["levels"]
        if len(listed_levels) > MAX_LEVELS:
            raise TripeaksError(f"a level pack holds at most {MAX_LEVELS:,} levels")

    @cache
    def game(index: int) -> Variant:
        place = f"{name}, game {index}"
        stored = dict(listed_games[index])
        if pack["format_version"] < 3:
            stored.pop("shuffle", None)  # in such a pack, this can only be a designer's own key
        with located(place):
            definition = json.dumps(_definition(typed(stored, _Game)))
        return variant_for(definition, place)

    levels: list[Level | Fault] = []
    numbers: dict[str, int] = {}
    for number, stored in enumerate(listed_levels, 1):
        place = f"{name}, board {number}"
        with located(place):
            index = typed(stored, _Level)["game_index"]
            if not 0 <= index < len(listed_games):
                raise TripeaksError(f"game_index is {index}, but games has no such game")
        variant = game(index)
        with located(place):
            level = _level(stored, variant)
        problem = _wrong_cards(stored, level) or _wrong_scoring(listed_games[index], variant)
        first = numbers.setdefault(level.name, number)
        if first != number:
            problem = f"duplicate: board {first} is also named {as_word(level.name)}"
        levels.append(Fault(number, problem, level.name) if problem else level)
    return levels


def _record(level: dict[str, Any], kind: type[Record]) -> Record:
    """Read and check the keys of a stored level that are the fields of `kind`."""
    for field in fields(kind):
        if field.name not in level and field.name not in OPTIONAL_KEYS:
            raise TripeaksError(f"{field.name} is missing")
    record = typed(level, kind)
    for key, value in vars(record).items():
        if not (isinstance(value, str) or value == ABSENT or 0 <= value <= MAX_SEED):
            raise TripeaksError(f"{key} must be 0 or more, or -1 if absent, not {quoted(value)}")
    return record


def _extra(pairs: list[_Pair]) -> Extra:
    return tuple((pair["key"], pair["value"]) for pair in pairs)


def _definition(game: _Game) -> dict[str, Any]:
    """Convert an entry of a pack's `games` to the keys of a game file."""
    keys: dict[str, Any] = dict(game)
    keys["stock"] = keys.pop("stock_size")
    keys["specials"] = [
        {key: value for key, value in entry.items() if value not in ("", 0, [])}
        for entry in game.get("specials", [])
    ]
    size = [keys.pop("card_width", ABSENT), keys.pop("card_height", ABSENT)]
    if size != [ABSENT, ABSENT]:
        keys["card_size"] = size
    spots = [_spot_definition(spot, index) for index, spot in enumerate(game["spots"])]
    return keys | {"spots": spots}


def _spot_definition(spot: _Spot, index: int) -> dict[str, Any]:
    """Convert a spot of a pack to a spot of a game file.

    `rotation` and `z` are left out where `extra` or their defaults already give those values, so
    that `extra` is unchanged when the pack is written again.
    """
    keys: dict[str, Any] = dict(spot)
    own = Spot(0, 0, extra=_extra(keys.pop("extra")))
    for key, default in (("rotation", 0), ("z", index)):
        if keys.get(key) == own.number(key, default):
            del keys[key]
    return dict(own.extra) | keys


def _level(stored: dict[str, Any], variant: Variant) -> Level:
    sampling = _record(stored, Sampling)
    if sampling != UNPLAYED and not 1 <= sampling.plays <= MAX_PLAYS:
        raise TripeaksError(f"plays must be from 1 to {MAX_PLAYS:,}, not {sampling.plays}")
    return Level(
        name=stored["level"],
        variant=variant,
        deal_line=bytes(
            CARD_BY_NAME[word] for word in stored["deal"].split() if word in CARD_BY_NAME
        ),
        solution=stored["solution"],
        solution_spots=tuple(stored["solution_spots"]),
        figures=_record(stored, LevelFigures),
        met=stored["met"],
        targets=_record(stored, Targets),
        sampling=sampling,
        extra=_extra(stored["extra"]),
    )


def _wrong_cards(stored: dict[str, Any], level: Level) -> str | None:
    """Return a message if a level's deal is invalid or its piles differ from it, or else None.

    The piles are the keys `tableau`, `waste`, `stock` and `reserve`.
    """
    for word in stored["deal"].split():
        if word not in CARD_BY_NAME:
            return f"the deal has {as_word(word)}, which is not a card"
    try:
        level.variant.check_deal_line(level.deal_line)
    except TripeaksError as error:
        return f"the deal is wrong: {error}"
    for key, cards in piles_json(level.variant, level.deal_line).items():
        if stored.get(key, []) != cards:
            return f"{key} does not agree with the deal"
    return None


def _wrong_scoring(game: dict[str, Any], variant: Variant) -> str | None:
    """Return a message if the name of a game's scoring contradicts its points, or else None.

    A program that loads the pack may use either the name or the points, so they must agree.
    """
    name = str(game["scoring"].get("name")).lower()
    if SCORINGS.get(name, variant.scoring) != variant.scoring:
        return f"the scoring of its game is named {name}, but has another table"
    return None
