"""Level packs: the JSON file that a game loads."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import asdict, fields
from functools import cache
from typing import Any, TypeVar

from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.files import check_size
from tripeaks_cli.game.cards import CARD_BY_NAME, CARD_NAMES, NO_CARD, spell
from tripeaks_cli.game.gamefile import definition_of
from tripeaks_cli.game.scoring import SCORINGS
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.options import MAX_PLAYS
from tripeaks_cli.store.batch import Fault
from tripeaks_cli.store.level import ABSENT, MAX_SEED, Extra, Level, LevelFigures, Sampling, Targets
from tripeaks_cli.version import __version__
from tripeaks_cli.wording import printable

# --- Writing. Every key is always there, with one type, and nothing is null


PACK_FORMAT = 1
MAX_LEVELS = 20_000
MAX_PACK_BYTES = 50_000_000


def pack_json(levels: Iterable[Level]) -> dict[str, Any]:
    # Games are told apart by all that is written of them: equal variants may be drawn differently.
    games: dict[str, int] = {}
    indices: dict[int, tuple[Variant, int]] = {}
    listed = []
    for level in levels:
        if (identity := id(level.variant)) not in indices:
            text = json.dumps(game_json(level.variant))
            indices[identity] = level.variant, games.setdefault(text, len(games))
        listed.append(_level_json(level, indices[identity][1]))
    return {"format_version": PACK_FORMAT, "games": list(map(json.loads, games)), "levels": listed}


def pack_text(pack: dict[str, Any]) -> str:
    """A line for each game and each level, so that a changed row shows as one changed line."""

    def lines(key: str) -> str:
        return ",".join(f"\n{json.dumps(item, separators=(',', ':'))}" for item in pack[key])

    text = (
        f'{{"format_version":{pack["format_version"]},\n'
        f'"games":[{lines("games")}\n],\n"levels":[{lines("levels")}\n]}}\n'
    )
    check_room(len(pack["levels"]), len(text))
    return text


def check_room(levels: int, size: int = 0) -> None:
    """Refuse to write what could not be read back."""
    if levels > MAX_LEVELS or size > MAX_PACK_BYTES:
        raise TripeaksError(
            f"a level pack holds at most {MAX_LEVELS:,} levels and {MAX_PACK_BYTES // 10**6} MB: "
            "make several"
        )


def game_json(variant: Variant) -> dict[str, Any]:
    game, scoring = definition_of(variant), variant.scoring
    return {
        **{key: game[key] for key in ("name", "decks", "wilds", "first_waste")},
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
        "spots": [
            {
                "x": float(spot.x),
                "y": float(spot.y),
                "covered_by": list(spot.covered_by),
                "face_up": spot.face_up,
                "wild": spot.wild,
                "extra": _extra_json(spot.extra),
            }
            for spot in variant.layout.spots
        ],
    }


def piles_json(variant: Variant, line: bytes) -> dict[str, Any]:
    """The deal line's cards by where they lie."""
    deal = variant.deal(line)
    return {
        "tableau": spell(deal.tableau).split(),
        "waste": "" if deal.waste == NO_CARD else CARD_NAMES[deal.waste],
        "stock": spell(deal.stock).split(),
    }


def _level_json(level: Level, game_index: int) -> dict[str, Any]:
    return {
        "level": level.name,
        "game_index": game_index,
        "deal": spell(level.line),
        **piles_json(level.variant, level.line),
        "solution": level.solution,
        "solution_spots": list(level.solution_spots),
        **typed_json(level.figures),
        "met": level.met,
        **typed_json(level.targets),
        **typed_json(level.sampling),
        "extra": _extra_json(level.extra),
    }


def typed_json(record: LevelFigures | Targets | Sampling) -> dict[str, Any]:
    """Each value as its declared type: an absent rate is -1.0, not -1."""
    kinds: dict[str, Any] = {field.name: field.type for field in fields(record)}
    return {name: kinds[name](value) for name, value in asdict(record).items()}


def _extra_json(extra: Iterable[tuple[str, Any]]) -> list[dict[str, str]]:
    def text(value: Any) -> str:
        return "" if value is None else value if isinstance(value, str) else json.dumps(value)

    return [{"key": key, "value": text(value)} for key, value in extra]


# --- Reading. A wrong shape is an error; a level whose cards are wrong is a fault


Record = TypeVar("Record", LevelFigures, Targets, Sampling)

_KIND_NAMES = {
    str: "text",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    list: "a list",
    dict: "an object",
}
_SAME_IN_A_GAME_FILE = {
    "name": str,
    "decks": int,
    "wilds": int,
    "first_waste": str,
    "wrap": bool,
    "queens_on_kings": bool,
}
_SCORING = {"chain": list, "peaks": list, "clear": int, "stock_left": int}
_SPOT = {"x": float, "y": float, "covered_by": list, "face_up": bool, "wild": bool}


def is_pack(start: str) -> bool:
    """From how a text begins, even if another tool has added keys or put them in a new order."""
    keys = set(re.findall(r'"(\w+)"\s*:', start)) if start.lstrip().startswith("{") else set()
    own = {"format_version", "game_index", "covered_by"}
    return bool(keys & {"games", "levels"} and keys & own)


def read_pack(
    text: str, name: str, variant_for: Callable[[str, str], Variant]
) -> list[Level | Fault]:
    """`variant_for` makes a game from the text of its game file, and its place for errors."""
    check_size(text, name, MAX_PACK_BYTES)
    with located(name):
        pack = _parsed(text)
        listed_games, listed_levels = _list(pack, "games", dict), _list(pack, "levels", dict)
        if len(listed_levels) > MAX_LEVELS:
            raise TripeaksError(f"a level pack holds at most {MAX_LEVELS:,} levels")

    @cache
    def game(index: int) -> Variant:
        with located(place := f"{name}, game {index}"):
            definition = json.dumps(_definition(listed_games[index]))
        return variant_for(definition, place)

    levels: list[Level | Fault] = []
    numbers: dict[str, int] = {}
    for number, stored in enumerate(listed_levels, 1):
        with located(place := f"{name}, board {number}"):
            if not 0 <= (index := _value(stored, "game_index", int)) < len(listed_games):
                raise TripeaksError(f"game_index is {index}, but games has no such game")
        variant = game(index)
        with located(place):
            level = _level(stored, variant)
        problem = _wrong_cards(stored, level) or _wrong_scoring(listed_games[index], variant)
        if (first := numbers.setdefault(level.name, number)) != number:
            problem = f"duplicate: board {first} is also named {printable(level.name, 40)}"
        levels.append(Fault(number, problem) if problem else level)
    return levels


def _parsed(text: str) -> dict[str, Any]:
    try:
        pack: dict[str, Any] = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise TripeaksError(f"this level pack is damaged: {printable(error, 100)}") from None
    if (version := _value(pack, "format_version", int)) > PACK_FORMAT:
        raise TripeaksError(
            f"this level pack has format version {version}, which is newer than tripeaks "
            f"{__version__} reads (version {PACK_FORMAT}): upgrade tripeaks"
        )
    if version < 1:
        raise TripeaksError(f"format_version must be 1 or more, not {version}")
    return pack


def _as_kind(value: Any, kind: type, what: str) -> Any:
    # Other tools write 3 as 3.0, and 3.0 as 3.
    is_number = type(value) in (int, float) and abs(value) <= MAX_SEED
    if kind in (int, float):
        if is_number and (kind is float or value == int(value)):
            return int(value) if value == int(value) else value
    elif type(value) is kind:
        return value
    shown = _KIND_NAMES[type(value)] if isinstance(value, list | dict) else json.dumps(value)
    raise TripeaksError(f"{what} must be {_KIND_NAMES[kind]}, not {printable(shown, 40)}")


def _value(table: dict[str, Any], key: str, kind: Any) -> Any:
    if key not in table:
        raise TripeaksError(f"{key} is missing")
    return _as_kind(table[key], kind, key)


def _values(table: dict[str, Any], kinds: dict[str, Any]) -> dict[str, Any]:
    return {key: _value(table, key, kind) for key, kind in kinds.items()}


def _list(table: dict[str, Any], key: str, kind: type) -> list[Any]:
    return [_as_kind(item, kind, f"each item of {key}") for item in _value(table, key, list)]


def _record(table: dict[str, Any], kind: type[Record]) -> Record:
    values = _values(table, {field.name: field.type for field in fields(kind)})
    for key, value in values.items():
        if not isinstance(value, str) and value < 0 and value != ABSENT:
            raise TripeaksError(f"{key} must be 0 or more, or -1 if absent, not {value}")
    return kind(**values)


def _extra(table: dict[str, Any]) -> Extra:
    pairs = _list(table, "extra", dict)
    with located("extra"):
        return tuple((_value(pair, "key", str), _value(pair, "value", str)) for pair in pairs)


def _definition(game: dict[str, Any]) -> dict[str, Any]:
    spots = []
    for index, spot in enumerate(_list(game, "spots", dict)):
        with located(f"spot {index}"):
            spots.append(dict(_extra(spot)) | _values(spot, _SPOT))
    table = _value(game, "scoring", dict)
    with located("scoring"):
        scoring = _values(table, _SCORING)
    rest = {"stock": _value(game, "stock_size", int), "scoring": scoring, "spots": spots}
    return _values(game, _SAME_IN_A_GAME_FILE) | rest


def _level(stored: dict[str, Any], variant: Variant) -> Level:
    sampling = _record(stored, Sampling)
    if not 1 <= sampling.plays <= MAX_PLAYS:
        raise TripeaksError(f"plays must be from 1 to {MAX_PLAYS:,}, not {sampling.plays}")
    _values(stored, {"tableau": list, "waste": str, "stock": list})
    words = _value(stored, "deal", str).split()
    return Level(
        name=_value(stored, "level", str),
        variant=variant,
        line=bytes(CARD_BY_NAME[word] for word in words if word in CARD_BY_NAME),
        solution=_value(stored, "solution", str),
        solution_spots=tuple(_list(stored, "solution_spots", int)),
        figures=_record(stored, LevelFigures),
        met=_value(stored, "met", bool),
        targets=_record(stored, Targets),
        sampling=sampling,
        extra=_extra(stored),
    )


def _wrong_cards(stored: dict[str, Any], level: Level) -> str | None:
    for word in stored["deal"].split():
        if word not in CARD_BY_NAME:
            return f"the deal has {printable(word, 20)}, which is not a card"
    try:
        level.variant.check_line(level.line)
    except TripeaksError as error:
        return f"the deal is wrong: {error}"
    for key, cards in piles_json(level.variant, level.line).items():
        if stored[key] != cards:
            return f"{key} does not agree with the deal"
    return None


def _wrong_scoring(game: dict[str, Any], variant: Variant) -> str | None:
    """A game may score by the name or by the table, so they must agree."""
    name = str(game["scoring"].get("name")).lower()
    if SCORINGS.get(name, variant.scoring) != variant.scoring:
        return f"the scoring of its game is named {name}, but has another table"
    return None
