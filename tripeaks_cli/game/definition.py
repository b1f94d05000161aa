"""The keys of a game file: from their values to a variant, and back."""

import difflib
import json
import math
from collections.abc import Collection, Mapping
from dataclasses import asdict
from typing import Any

from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.game.cards import CARD_BY_NAME, CARD_NAMES, MAX_STOCK, WILD, plain_name
from tripeaks_cli.game.layout import Layout, Spot, check_spot_count
from tripeaks_cli.game.scoring import CUSTOM, DEFAULT_SCORING, SCORINGS, Scoring
from tripeaks_cli.game.variant import FirstWaste, Pack, Variant
from tripeaks_cli.quoting import is_printable

Definition = Mapping[str, Any]

_KEYS = "name rows spots decks wilds first_waste stock wrap queens_on_kings scoring".split()  # noqa: SIM905
_SPOT_KEYS = ("x", "y", "covered_by", "face_up", "wild")
_MAX_DECKS, _MAX_WILDS, _MAX_POINTS, _MAX_NAME = 8, 16, 10**9, 100
_MAX_COORDINATE = 10**12
_CARD_MARKS = "#oW"


def variant_of(definition: Definition) -> Variant:
    _refuse_unknown(definition, _KEYS)
    layout, pack = _layout(definition), _pack(definition)
    return Variant(
        name=_name(definition.get("name")),
        layout=layout,
        pack=pack,
        stock_size=_stock(definition, layout, pack),
        wrap=_switch(definition, "wrap", default=True),
        queens_on_kings=_switch(definition, "queens_on_kings", default=True),
        scoring=_scoring(definition.get("scoring", DEFAULT_SCORING)),
    )


def definition_of(variant: Variant) -> dict[str, Any]:
    """A complete game file, with every key spelled out."""
    first_waste, scoring = variant.pack.first_waste, variant.scoring
    return {
        "name": variant.name,
        "decks": variant.pack.decks,
        "wilds": variant.pack.wilds,
        "first_waste": CARD_NAMES[first_waste]
        if isinstance(first_waste, int)
        else f"{first_waste}",
        "stock": variant.stock_size,
        "wrap": variant.wrap,
        "queens_on_kings": variant.queens_on_kings,
        "scoring": _with_lists(asdict(scoring)) if scoring.name == CUSTOM else scoring.name,
        "spots": [
            _with_lists({key: getattr(spot, key) for key in _SPOT_KEYS}) | dict(spot.extra)
            for spot in variant.layout.spots
        ],
    }


def _with_lists(table: dict[str, Any]) -> dict[str, Any]:
    return {key: list(value) if isinstance(value, tuple) else value for key, value in table.items()}


def _shown(value: object) -> str:
    text = json.dumps(value, default=str)
    return text if len(text) <= 40 else f"{text[:37]}..."


def _nearest(key: str, known: Collection[str], likeness: float) -> str | None:
    return next(iter(difflib.get_close_matches(key[:40].lower(), known, 1, likeness)), None)


def _refuse_unknown(table: Definition, known: Collection[str]) -> None:
    for key in table:
        if key not in known:
            meant = _nearest(key, known, 0.6)
            advice = f"did you mean {meant}?" if meant else f"the keys are {', '.join(known)}"
            raise TripeaksError(f"unknown key {_shown(key)}: {advice}")


def _whole(key: str, value: object, least: int, most: int) -> int:
    # Level editors often write every number as a float.
    whole = int(value) if isinstance(value, float) and value.is_integer() else value
    if type(whole) is not int or not least <= whole <= most:
        raise TripeaksError(
            f"{key} must be a whole number from {least} to {most:,}, not {_shown(value)}"
        )
    return whole


def _switch(table: Definition, key: str, *, default: bool) -> bool:
    value = table.get(key, default)
    if not isinstance(value, bool):
        raise TripeaksError(f"{key} must be true or false, not {_shown(value)}")
    return value


def _list(key: str, value: object, of: str) -> list[Any]:
    if not isinstance(value, list):
        raise TripeaksError(f"{key} must be a list of {of}, not {_shown(value)}")
    return value


def _name(name: object) -> str:
    if not (isinstance(name, str) and is_printable(name) and 0 < len(name.strip()) <= _MAX_NAME):
        raise TripeaksError(
            f"name must be one line of 1 to {_MAX_NAME} printable characters, not {_shown(name)}"
        )
    return name.strip()


def _pack(definition: Definition) -> Pack:
    decks = _whole("decks", definition.get("decks", 1), 1, _MAX_DECKS)
    wilds = _whole("wilds", definition.get("wilds", 0), 0, _MAX_WILDS)
    first = definition.get("first_waste", FirstWaste.DEALT)
    if isinstance(first, str) and first.lower() in set(FirstWaste):
        return Pack(decks, wilds, FirstWaste(first.lower()))
    card = CARD_BY_NAME.get(plain_name(first)) if isinstance(first, str) else None
    if card is None:
        raise TripeaksError(
            f'first_waste must be "dealt", "none" or a card such as "AS", not {_shown(first)}'
        )
    if card == WILD and not wilds:
        raise TripeaksError("first_waste is WW, but the pack has no wild: set wilds")
    return Pack(decks, wilds, card)


def _stock(definition: Definition, layout: Layout, pack: Pack) -> int:
    rest = pack.left_for_stock(layout)
    if rest < 0:
        raise TripeaksError(
            f"the pack is too small: it is {-rest} short of dealing {layout.size} spots, "
            "before any stock. Raise decks"
        )
    if "stock" not in definition and rest > MAX_STOCK:
        raise TripeaksError(
            f"stock is needed: the rest of the pack is {rest} cards, and the most is {MAX_STOCK}"
        )
    return _whole("stock", definition.get("stock", rest), 0, MAX_STOCK)


def _scoring(given: object) -> Scoring:
    if isinstance(given, str) and given.lower() in SCORINGS:
        return SCORINGS[given.lower()]
    if not isinstance(given, dict):
        raise TripeaksError(
            f"unknown scoring {_shown(given)}: choose {' or '.join(SCORINGS)}, "
            "or give a table in a game file"
        )

    def points(key: str, default: list[int]) -> list[int]:
        values = _list(key, given.get(key, default), "points")
        return [_whole(key, value, 0, _MAX_POINTS) for value in values]

    with located("scoring"):
        _refuse_unknown(given, list(asdict(Scoring())))
        chain, peaks = points("chain", [1, 1]), points("peaks", [])
        if len(chain) != 2:
            raise TripeaksError("chain must be two numbers: for a first take, and for each step up")
        while peaks and not peaks[-1]:
            peaks.pop()  # so that tables which score alike are equal
        clear = _whole("clear", given.get("clear", 0), 0, _MAX_POINTS)
        stock_left = _whole("stock_left", given.get("stock_left", 0), 0, _MAX_POINTS)
    return Scoring((chain[0], chain[1]), tuple(peaks), clear, stock_left)


def _layout(definition: Definition) -> Layout:
    if ("rows" in definition) == ("spots" in definition):
        fault = "is given twice" if "rows" in definition else "is missing"
        raise TripeaksError(f"the layout {fault}: give either rows or spots")
    if "rows" in definition:
        with located("rows"):
            return _pictured(definition["rows"])
    spots, tables = [], _list("spots", definition["spots"], "tables")
    check_spot_count(len(tables))
    for index, table in enumerate(tables):
        with located(f"spot {index}"):
            spots.append(_spot(table))
    return Layout(tuple(spots))


def _pictured(rows: object) -> Layout:
    lines = rows.strip("\r\n").splitlines() if isinstance(rows, str) else rows
    if not isinstance(lines, list) or not all(isinstance(line, str) for line in lines):
        raise TripeaksError('give a list of strings, such as [" #", "# #"]')
    marks = [(x, y, mark) for y, line in enumerate(lines) for x, mark in enumerate(line)]
    marks = [(x, y, mark) for x, y, mark in marks if mark not in " \N{NO-BREAK SPACE}"]
    for x, y, mark in marks:
        if mark not in _CARD_MARKS:
            raise TripeaksError(
                f"row {y + 1}, character {x + 1} is {_shown(mark)}: use #, o, W and spaces"
            )
    check_spot_count(len(marks))

    def covering(x: int, y: int) -> tuple[int, ...]:
        others = enumerate(marks)
        return tuple(i for i, (x2, y2, _) in others if y2 == y + 1 and abs(x2 - x) < 2)

    return Layout(tuple(Spot(x, y, covering(x, y), m == "o", m == "W") for x, y, m in marks))


def _spot(table: object) -> Spot:
    if not isinstance(table, dict):
        raise TripeaksError(f"give a table with x, y and covered_by, not {_shown(table)}")
    extra = {key: value for key, value in table.items() if key not in _SPOT_KEYS}
    for key, value in extra.items():
        if key in _KEYS and key != "name":
            raise TripeaksError(f"{key} is a key of the game: in TOML, put it above [[spots]]")
        # Passed on as the maker's own, a misspelt key would silently change the game.
        meant = _nearest(key, _SPOT_KEYS, 0.74)
        if meant and meant not in table:
            raise TripeaksError(f"unknown key {_shown(key)}: did you mean {meant}?")
        try:
            json.dumps(value, allow_nan=False)
        except (TypeError, ValueError):
            raise TripeaksError(f"JSON cannot hold the value of {_shown(key)}") from None
    indices = _list("covered_by", table.get("covered_by", []), "spot numbers")
    for index in indices:
        if type(index) is not int and not (isinstance(index, float) and index.is_integer()):
            raise TripeaksError(f"covered_by must list spot numbers, not {_shown(index)}")
    return Spot(
        x=_coordinate(table, "x"),
        y=_coordinate(table, "y"),
        covered_by=tuple(sorted(set(map(int, indices)))),
        face_up=_switch(table, "face_up", default=False),
        wild=_switch(table, "wild", default=False),
        extra=tuple(extra.items()),
    )


def _coordinate(table: Definition, key: str) -> float:
    value = table.get(key, math.nan)
    if type(value) not in (int, float) or not abs(value) <= _MAX_COORDINATE:
        found = f", not {_shown(value)}" if key in table else ", but is missing"
        raise TripeaksError(f"{key} must be a number{found}")
    return value  # type: ignore[no-any-return]
