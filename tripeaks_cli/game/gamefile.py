"""Read game files, in TOML or JSON, and convert between their contents and variants.

The built-in games are game files too. docs/reference/games.md describes the format.
"""

import difflib
import json
import logging
import os
import re
import tomllib
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from itertools import pairwise, permutations
from pathlib import Path
from typing import Any, NamedTuple

from tripeaks_cli.decoding import Text
from tripeaks_cli.errors import TripeaksError, file_errors, located
from tripeaks_cli.files import PathLike
from tripeaks_cli.game.cards import CARD_BY_NAME, CARD_NAMES, DECK_SIZE, MAX_STOCK, WILD, plain_name
from tripeaks_cli.game.geometry import Rectangle
from tripeaks_cli.game.layout import Layout, Spot, check_spot_count, spots_in
from tripeaks_cli.game.scoring import CUSTOM, DEFAULT_SCORING, SCORINGS, Scoring
from tripeaks_cli.game.specials import KEYS, Kind, Special, Specials, entry_name
from tripeaks_cli.game.variant import Deck, FirstWaste, Shuffle, Variant
from tripeaks_cli.wording import as_word, is_printable, listed, quoted

# --- Converting between a definition and a variant


_log = logging.getLogger(__name__)
Definition = Mapping[str, Any]  # the parsed keys and values of a game file

_GAME_KEYS = (
    "name",
    "rows",
    "spots",
    "decks",
    "wilds",
    "first_waste",
    "stock",
    "wrap",
    "queens_on_kings",
    "scoring",
)
_GEOMETRY_KEYS = ("card_size", "cover")
# These keys of a game were added to the format after _GAME_KEYS. A spot may have a custom key with
# one of these names, whereas a custom key from _GAME_KEYS, other than `name`, is an error.
_LATER_KEYS = (*_GEOMETRY_KEYS, "specials", "shuffle")
_SPOT_KEYS = ("x", "y", "covered_by", "face_up", "wild")
# These custom keys of a spot get no warning, because nobody would mistake them for rules.
_COMMON_CUSTOM_KEYS = ("id", "rotation", "z")
MAX_DECKS = 8
_MAX_WILDS = 16
_MAX_POINTS = 10**9
_MAX_NAME = 100  # characters
_MAX_COORDINATE = 10**12
_CARD_MARKS = "#oW"


def variant_of(definition: Definition) -> Variant:
    """Check the keys and values of a game file, and return the variant that they define."""
    _refuse_unknown(definition, [*_GAME_KEYS, *_LATER_KEYS])
    layout = _layout(definition)
    deck = _deck(definition)
    specials = _specials(definition.get("specials", []))
    specials.check(layout.size)
    return Variant(
        name=_name(definition.get("name")),
        layout=layout,
        deck=deck,
        stock_size=_stock(definition, layout, deck, specials),
        wrap=_switch(definition, "wrap", default=True),
        queens_on_kings=_switch(definition, "queens_on_kings", default=True),
        scoring=_scoring(definition.get("scoring", DEFAULT_SCORING)),
        specials=specials,
    )


def definition_of(variant: Variant) -> dict[str, Any]:
    """Return the keys and values of a game file for this variant, with its defaults written out."""
    first_waste = variant.deck.first_waste
    waste_name = CARD_NAMES[first_waste] if isinstance(first_waste, int) else first_waste.value
    scoring = variant.scoring
    definition: dict[str, Any] = {
        "name": variant.name,
        "decks": variant.deck.decks,
        "wilds": variant.deck.wilds,
        "first_waste": waste_name,
        "stock": variant.stock_size,
        "wrap": variant.wrap,
        "queens_on_kings": variant.queens_on_kings,
        "scoring": _with_lists(asdict(scoring)) if scoring.name == CUSTOM else scoring.name,
    }
    # A resumed folder needs the same text in every part, and stored parts leave the default out.
    if variant.deck.shuffle is not Shuffle.TOGETHER:
        definition["shuffle"] = variant.deck.shuffle.value
    if variant.layout.card_size:
        definition["card_size"] = list(variant.layout.card_size)
    definition["spots"] = [
        _with_lists({key: getattr(spot, key) for key in _SPOT_KEYS}) | dict(spot.extra)
        for spot in variant.layout.spots
    ]
    if variant.specials:
        definition["specials"] = [entry.to_json() for entry in variant.specials.entries]
    return definition


def _with_lists(fields: dict[str, Any]) -> dict[str, Any]:
    """Return a copy in which tuples are replaced by lists, as in parsed JSON."""
    return {
        key: list(value) if isinstance(value, tuple) else value for key, value in fields.items()
    }


def _closest_key(key: str, known: Collection[str], cutoff: float) -> str | None:
    matches = difflib.get_close_matches(key[:40].lower(), known, n=1, cutoff=cutoff)
    return matches[0] if matches else None


def _refuse_unknown(fields: Definition, known: Collection[str]) -> None:
    for key in fields:
        if key not in known:
            meant = _closest_key(key, known, 0.6)
            advice = f"did you mean {meant}?" if meant else f"the keys are {', '.join(known)}"
            raise TripeaksError(f"unknown key {quoted(key)}: {advice}")


def _whole_number(key: str, value: object, least: int, most: int) -> int:
    # Level editors often write every number as a float.
    whole = int(value) if isinstance(value, float) and value.is_integer() else value
    if type(whole) is not int or not least <= whole <= most:
        raise TripeaksError(
            f"{key} must be a whole number from {least} to {most:,}, not {quoted(value)}"
        )
    return whole


def _switch(fields: Definition, key: str, *, default: bool) -> bool:
    value = fields.get(key, default)
    if not isinstance(value, bool):
        raise TripeaksError(f"{key} must be true or false, not {quoted(value)}")
    return value


def _choice(fields: Definition, key: str, choices: tuple[Any, ...]) -> Any:
    """Return the one of `choices` that the key names. The first is the default."""
    value = fields.get(key, choices[0])
    chosen = value.lower() if isinstance(value, str) else value
    if chosen not in choices or isinstance(value, bool):
        allowed = " or ".join(map(json.dumps, choices))
        raise TripeaksError(f"{key} must be {allowed}, not {quoted(value)}")
    return choices[choices.index(chosen)]


def _list(key: str, value: object, of: str) -> list[Any]:
    if not isinstance(value, list):
        raise TripeaksError(f"{key} must be a list of {of}, not {quoted(value)}")
    return value


def _name(name: object) -> str:
    if not (isinstance(name, str) and is_printable(name) and 0 < len(name.strip()) <= _MAX_NAME):
        raise TripeaksError(
            f"name must be one line of 1 to {_MAX_NAME} printable characters, not {quoted(name)}"
        )
    return name.strip()


def _deck(definition: Definition) -> Deck:
    decks = _whole_number("decks", definition.get("decks", 1), 1, MAX_DECKS)
    wilds = _whole_number("wilds", definition.get("wilds", 0), 0, _MAX_WILDS)
    shuffle = _choice(definition, "shuffle", tuple(Shuffle))
    first = definition.get("first_waste", FirstWaste.DEALT)
    if isinstance(first, str) and first.lower() in set(FirstWaste):
        return Deck(decks, wilds, FirstWaste(first.lower()), shuffle)
    card = CARD_BY_NAME.get(plain_name(first)) if isinstance(first, str) else None
    if card is None:
        raise TripeaksError(
            f'first_waste must be "dealt", "none" or a card such as "AS", not {quoted(first)}'
        )
    if card == WILD and not wilds:
        raise TripeaksError("first_waste is WW, but the deck has no wild: set wilds")
    return Deck(decks, wilds, card, shuffle)


def _stock(definition: Definition, layout: Layout, deck: Deck, specials: Specials) -> int:
    """Return the size of the stock, which by default is every card that is not otherwise dealt."""
    rest = deck.left_for_stock(layout)
    if rest < 0:
        raise TripeaksError(
            f"the deck is too small: it needs {-rest} more to deal {layout.size} spots, "
            "even with no stock. Increase the key decks"
        )
    rest = max(rest - sum(entry.reserved(layout.size) for entry in specials.entries), 0)
    if "stock" not in definition and rest > MAX_STOCK:
        raise TripeaksError(
            f"stock is needed: the rest of the deck is {rest} cards, but the limit is {MAX_STOCK}"
        )
    return _whole_number("stock", definition.get("stock", rest), 0, MAX_STOCK)


def _specials(given: object) -> Specials:
    entries = []
    for number, fields in enumerate(_list("specials", given, "tables"), 1):
        with located(entry_name(number)):
            kind = _kind(fields)
        with located(entry_name(number, kind)):
            misplaced = fields.keys() & ({*_GAME_KEYS, *_LATER_KEYS} - {"spots"})
            if misplaced:
                raise TripeaksError(
                    f"{min(misplaced)} is a key of the game: in TOML, put it above [[specials]]"
                )
            _refuse_unknown(fields, ["kind", *KEYS[kind]])
            values = {key: _special_value(fields, key, form) for key, form in KEYS[kind].items()}
        entries.append(Special(kind, **values))
    return Specials(tuple(entries))


def _kind(fields: object) -> Kind:
    if not isinstance(fields, dict):
        raise TripeaksError(f"give a table with a kind, not {quoted(fields)}")
    name = str(fields.get("kind")).lower()
    if name not in set(Kind):
        fault = f"unknown kind {quoted(fields['kind'])}" if "kind" in fields else "kind is missing"
        raise TripeaksError(f"{fault}: the kinds are {', '.join(Kind)}")
    return Kind(name)


def _special_value(fields: Definition, key: str, form: type | range | tuple[Any, ...]) -> Any:
    """Read one key of a special card's entry. `form` is its item in `specials.KEYS`."""
    if isinstance(form, tuple):
        return _choice(fields, key, form)
    if key not in fields:
        raise TripeaksError(f"{key} is missing")
    if isinstance(form, range):
        return _whole_number(key, fields[key], form[0], form[-1])
    spots = _spot_numbers(key, fields[key])
    if not spots:
        raise TripeaksError(f"{key} is empty: list a spot, or remove the entry")
    return tuple(sorted(spots))


def _spot_numbers(key: str, given: object) -> list[int]:
    indices = _list(key, given, "spot numbers")
    for index in indices:
        if type(index) is not int and not (isinstance(index, float) and index.is_integer()):
            raise TripeaksError(f"{key} must list spot numbers, not {quoted(index)}")
    return list(map(int, indices))


def _scoring(given: object) -> Scoring:
    if isinstance(given, str) and given.lower() in SCORINGS:
        return SCORINGS[given.lower()]
    if not isinstance(given, dict):
        raise TripeaksError(
            f"unknown scoring {quoted(given)}: choose {' or '.join(SCORINGS)}, "
            "or give a table in a game file"
        )

    def points(key: str, default: list[int]) -> list[int]:
        values = _list(key, given.get(key, default), "points")
        return [_whole_number(key, value, 0, _MAX_POINTS) for value in values]

    with located("scoring"):
        _refuse_unknown(given, list(asdict(Scoring())))
        chain = points("chain", [1, 1])
        peaks = points("peaks", [])
        if len(chain) != 2:
            raise TripeaksError(
                "chain must be two numbers: the points for a chain's first take, "
                "and how many more each later take scores than the one before"
            )
        while peaks and not peaks[-1]:
            peaks.pop()  # Drop trailing zeros, so that equivalent scorings compare equal.
        clear = _whole_number("clear", given.get("clear", 0), 0, _MAX_POINTS)
        stock_left = _whole_number("stock_left", given.get("stock_left", 0), 0, _MAX_POINTS)
    return Scoring(
        chain=(chain[0], chain[1]), peaks=tuple(peaks), clear=clear, stock_left=stock_left
    )


def _layout(definition: Definition) -> Layout:
    if ("rows" in definition) == ("spots" in definition):
        fault = "is given twice" if "rows" in definition else "is missing"
        raise TripeaksError(f"the layout {fault}: give either rows or spots")
    if "rows" in definition:
        for key in _GEOMETRY_KEYS:
            if key in definition:
                raise TripeaksError(
                    f"{key} needs spots: with rows, the picture itself says which cards cover which"
                )
        with located("rows"):
            return _layout_from_picture(definition["rows"])
    entries = _list("spots", definition["spots"], "tables")
    check_spot_count(len(entries))
    spots = []
    for index, fields in enumerate(entries):
        with located(f"spot {index}"):
            spots.append(_spot(fields))
    size = _card_size(definition["card_size"]) if "card_size" in definition else None
    if "cover" in definition:
        if str(definition["cover"]).lower() != "overlap":
            raise TripeaksError(f'cover must be "overlap", not {quoted(definition["cover"])}')
        if size is None:
            raise TripeaksError('cover = "overlap" needs card_size, as [width, height]')
        spots = _covered_by_overlap(spots, size)
    return Layout(tuple(spots), size)


def _card_size(given: object) -> tuple[float, float]:
    def is_length(side: Any) -> bool:
        return _is_coordinate(side) and side * _MAX_COORDINATE >= 1

    if not (isinstance(given, list) and len(given) == 2 and all(map(is_length, given))):
        raise TripeaksError(f"card_size must be [width, height], both above 0, not {quoted(given)}")
    width, height = given
    return float(width), float(height)


def _covered_by_overlap(spots: list[Spot], size: tuple[float, float]) -> list[Spot]:
    """Add to each spot's `covered_by` every card of higher `z` that overlaps it."""
    cards, heights = [], []
    for index, spot in enumerate(spots):
        given = {"rotation": 0, "z": index} | dict(spot.extra)
        with located(f"spot {index}"):
            _refuse_misspelt(dict(spot.extra), ["rotation"])
            cards.append(Rectangle(spot.x, spot.y, *size, _coordinate(given, "rotation")))
            heights.append(_coordinate(given, "z"))
    covers = [set(spot.covered_by) for spot in spots]
    for low, high in permutations(range(len(spots)), 2):
        if heights[low] < heights[high] and cards[low].overlaps(cards[high]):
            covers[low].add(high)
    return [
        spot._replace(covered_by=tuple(sorted(above)))
        for spot, above in zip(spots, covers, strict=True)
    ]


def _layout_from_picture(rows: object) -> Layout:
    """Read the `rows` of a game file. `#` is a card, `o` a face-up card and `W` a wild spot."""
    lines = rows.strip("\r\n").splitlines() if isinstance(rows, str) else rows
    if not isinstance(lines, list) or not all(isinstance(line, str) for line in lines):
        raise TripeaksError('give a list of strings, such as [" #", "# #"]')
    marks = [(x, y, mark) for y, line in enumerate(lines) for x, mark in enumerate(line)]
    marks = [(x, y, mark) for x, y, mark in marks if mark not in " \N{NO-BREAK SPACE}"]
    for x, y, mark in marks:
        if mark not in _CARD_MARKS:
            raise TripeaksError(
                f"row {y + 1}, character {x + 1} is {quoted(mark)}: use #, o, W and spaces"
            )
    check_spot_count(len(marks))

    def covering(x: int, y: int) -> tuple[int, ...]:
        """Return the spots in the next row down that are at most one character to the side."""
        return tuple(
            index
            for index, (other_x, other_y, _) in enumerate(marks)
            if other_y == y + 1 and abs(other_x - x) < 2
        )

    spots = (
        Spot(x, y, covered_by=covering(x, y), face_up=mark == "o", wild=mark == "W")
        for x, y, mark in marks
    )
    return Layout(tuple(spots))


def _spot(fields: object) -> Spot:
    if not isinstance(fields, dict):
        raise TripeaksError(f"give a table with x, y and covered_by, not {quoted(fields)}")
    extra = {key: value for key, value in fields.items() if key not in _SPOT_KEYS}
    for key, value in extra.items():
        if key in _GAME_KEYS and key != "name":
            raise TripeaksError(f"{key} is a key of the game: in TOML, put it above [[spots]]")
        try:
            json.dumps(value, allow_nan=False)
        except (TypeError, ValueError):
            raise TripeaksError(f"JSON cannot hold the value of {quoted(key)}") from None
    _refuse_misspelt(fields, _SPOT_KEYS)
    indices = _spot_numbers("covered_by", fields.get("covered_by", []))
    return Spot(
        x=_coordinate(fields, "x"),
        y=_coordinate(fields, "y"),
        covered_by=tuple(sorted(set(indices))),
        face_up=_switch(fields, "face_up", default=False),
        wild=_switch(fields, "wild", default=False),
        extra=tuple(extra.items()),
    )


def _refuse_misspelt(fields: Definition, known: Collection[str]) -> None:
    """Raise an error if a key resembles one of `known` that is missing from `fields`.

    Otherwise a misspelt key would be passed on as a custom key, and silently change the game.
    """
    for key in fields:
        meant = None if key in known else _closest_key(key, known, 0.74)
        if meant and meant not in fields:
            raise TripeaksError(f"unknown key {quoted(key)}: did you mean {meant}?")


def _is_coordinate(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) <= _MAX_COORDINATE


def _coordinate(fields: Definition, key: str) -> float:
    value = fields.get(key)
    if not _is_coordinate(value):
        found = f", not {quoted(value)}" if key in fields else ", but is missing"
        raise TripeaksError(f"{key} must be a number{found}")
    return fields[key]  # type: ignore[no-any-return]


# --- Reading a definition from a built-in name or a path


DEFAULT_GAME = "tripeaks"
MAX_FILE_BYTES = 1_000_000
# The limit on the digits of an integer. Python refuses to print far longer integers, and even the
# largest float has fewer digits than this.
_MOST_DIGITS = 400
_TOO_LARGE = 10**_MOST_DIGITS
_MOST_KEY_PARTS = 30  # tomllib's time and memory are quadratic in the parts of a dotted key.
_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_LONG_KEY = re.compile(rf"(?:\.{_KEY_PART}){{{_MOST_KEY_PARTS}}}")
_FOLDER = Path(__file__).with_name("built_in")
_CLASSIC_GAMES = (DEFAULT_GAME, "golf", "black-hole", "all-in-a-row")
# These are ordered from the easiest to the hardest.
_TRIPEAKS_SHAPES = ("hill", "twins", "valley", "diamonds", "bridge", "volcano", "fortress")
_SPECIAL_CARD_GAMES = ("harbour", "windmill", "quarry")
# `tripeaks games` lists the games in this order.
BUILT_IN = (*_CLASSIC_GAMES, *_TRIPEAKS_SHAPES, *_SPECIAL_CARD_GAMES)
OPEN_TRIPEAKS = "tripeaks-open"
_GOLF_SHAPE = re.compile(r"golf-(\d{1,9})x(\d{1,9})", re.ASCII)


class GameFile(NamedTuple):
    definition: Definition  # This always includes the key `name`.
    # The path or the name to give to --game. It is None for a built-in game, and for a game that
    # comes from a dict or a catalogue.
    path: str | None = None

    def with_decks(self, least: int) -> "GameFile":
        """Return a copy that has at least `least` decks."""
        decks = max(_deck(self.definition).decks, least)
        return self._replace(definition={**self.definition, "decks": decks})


@cache
def built_in(name: str) -> GameFile:
    return GameFile(
        {"name": name} | parse_definition((_FOLDER / f"{name}.toml").read_text("utf-8"))
    )


def named_game(name: str) -> GameFile | None:
    """Return the game that a name stands for without any file, or None if there is none.

    Such a name is a built-in game, `tripeaks-open`, or `golf-CxR` for C columns of R cards.
    """
    name = name.lower()
    if name in BUILT_IN:
        return built_in(name)
    if name == OPEN_TRIPEAKS:
        tripeaks = built_in("tripeaks").definition
        rows = [row.replace("#", "o") for row in tripeaks["rows"]]
        return GameFile({**tripeaks, "name": name, "rows": rows}, name)
    if shape := _GOLF_SHAPE.fullmatch(name):
        return _golf_shape(columns=int(shape[1]), cards_per_column=int(shape[2]))
    return None


def _golf_shape(columns: int, cards_per_column: int) -> GameFile:
    name = f"golf-{columns}x{cards_per_column}"
    cards = columns * cards_per_column
    if not 1 <= cards < DECK_SIZE:
        raise TripeaksError(
            f"{name} has {cards:,} tableau cards, but one deck allows only 1 to {DECK_SIZE - 1}, "
            "because one card goes to the waste"
        )
    golf = built_in("golf")
    rows = [" ".join(["o"] * columns)] * cards_per_column
    if rows == golf.definition["rows"]:
        return golf
    return GameFile({**golf.definition, "name": name, "rows": rows}, name)


def game_file(game: PathLike | Definition, encoding: str | None = None) -> GameFile:
    """Return the game that is given by a name, by a path, or as the keys of a game file."""
    if isinstance(game, Mapping):
        return _from_keys(game)
    path = os.fspath(game)
    # A built-in name wins over a file of the same name. Any other name is tried as a file first.
    is_file = os.path.isfile(path) and path.lower() not in BUILT_IN
    if isinstance(game, str) and not is_file and (named := named_game(game)):
        return named
    if not os.path.exists(path):
        raise TripeaksError(
            f"unknown game {quoted(path)}: there is no such file, and the built-in games are "
            f"{', '.join(BUILT_IN)}. You can also name {OPEN_TRIPEAKS}, or a shape of Golf such "
            "as golf-6x4"
        )
    with file_errors("read", path), open(path, "rb") as stream, located(path):
        source = Text(stream, encoding)
        source.refuse_binary()
        text = source.read(MAX_FILE_BYTES)
        if len(text) > MAX_FILE_BYTES:
            raise TripeaksError("a game file may be 1 MB at most")
        keys = parse_definition(text)
    definition = {"name": Path(path).stem} | keys
    _warn_of_likely_mistakes(path, definition)
    return GameFile(definition, path)


def _from_keys(keys: Definition) -> GameFile:
    """Return the game that a Python dict defines. The dict is checked like a JSON file."""
    place = "the game's dict"
    with located(place):
        try:
            text = json.dumps(dict(keys))
        except (TypeError, ValueError, RecursionError) as error:
            raise TripeaksError(f"it must hold only what JSON can hold: {error}") from None
        definition = {"name": "custom"} | parse_definition(text)
    _warn_of_likely_mistakes(place, definition)
    return GameFile(definition)


def _warn_of_likely_mistakes(path: str, definition: Definition) -> None:
    # Only give warnings here. Errors are reported later, when the variant is built with the stock
    # size that the flags or the boards ask for.
    with suppress(TripeaksError):
        variant = variant_of({**definition, "stock": 0})
        _warn_of_layout(path, variant.layout)
        _warn_of_specials(path, variant)
        if "rows" in definition:
            _warn_of_touching_marks(path, variant.layout)
        else:
            _warn_of_repeated_covers(path, definition["spots"])


def _warn_of_layout(path: str, layout: Layout) -> None:
    """Warn of signs that a layout from another tool does not mean what its author intended."""
    keys = dict.fromkeys(key for spot in layout.spots for key, _ in spot.extra)
    unused = [as_word(key) for key in keys if key not in _COMMON_CUSTOM_KEYS]
    if unused:
        _log.warning(
            "%s: its spots have keys that play no part in the rules or the deals: %s.",
            path,
            listed(unused, most=20),
        )
    if layout.size > 1 and not any(layout.covered_by):
        _log.warning(
            "%s: no spot covers any other, so all %s cards are open from the start. "
            'If they should not be, give each spot its covered_by, or set cover = "overlap".',
            path,
            layout.size,
        )


def _warn_of_touching_marks(path: str, layout: Layout) -> None:
    """Warn if a picture has two marks with no space between them.

    A character stands for half the width of a card, so those two cards overlap.
    """
    neighbours = pairwise(layout.spots)
    rows = [int(a.y) + 1 for a, b in neighbours if b.y == a.y and b.x == a.x + 1]
    if rows:
        _log.warning(
            "%s: cards in row %s overlap, because each character of a row stands for half the "
            "width of a card. So a card may cover more cards than you meant. Put a space between "
            "the characters that mark cards.",
            path,
            rows[0],
        )


def _warn_of_repeated_covers(path: str, spots: Any) -> None:
    """Warn if a `covered_by` lists a spot twice, which is probably a typo for another spot."""
    for index, spot in enumerate(spots):
        counts = Counter(spot.get("covered_by", []))
        repeated = [f"spot {int(other)}" for other, count in counts.items() if count > 1]
        if repeated:
            _log.warning(
                "%s: spot %s: covered_by lists %s more than once. Was another spot meant?",
                path,
                index,
                listed(repeated),
            )


def _warn_of_specials(path: str, variant: Variant) -> None:
    layout = variant.layout
    for name, entry in variant.specials.named():
        if entry.kind is Kind.PAIR and len(entry.spots) != len(entry.partners):
            _log.warning(
                "%s: %s: the lists spots and partners differ in length, so at least one tile can "
                "never leave the tableau.",
                path,
                name,
            )
        if entry.kind is Kind.STREAK and entry.count > layout.size:
            _log.warning(
                "%s: %s has no effect, because the tableau has too few cards for a chain as long "
                "as this streak needs.",
                path,
                name,
            )
    for spot in spots_in(layout.wild & variant.specials.tiles):
        _log.warning(
            "%s: spot %s holds a tile and not a card, so marking the spot as wild has no effect.",
            path,
            spot,
        )


def parse_definition(text: str) -> dict[str, Any]:
    """Parse the text of a game file into keys and values.

    The format is detected from the start of the text, because TOML never begins with a brace.
    """
    if text.lstrip().startswith("```"):
        raise TripeaksError("remove the lines of ``` around the game")
    content = (line for line in text.split("\n") if not line.lstrip().startswith(("#", "//")))
    without_spaces = "".join("".join(content).split())
    is_json = without_spaces.startswith(("{", "[{", "[]", "/*"))
    if not is_json and _LONG_KEY.search(text):
        raise TripeaksError(f"a dotted key may have {_MOST_KEY_PARTS} parts at most")
    try:
        if is_json:
            parsed = json.loads(text, object_pairs_hook=_without_duplicate_keys)
        else:
            parsed = tomllib.loads(text)
    except ValueError as error:
        kind = "JSON, which has no comments or trailing commas" if is_json else "TOML"
        raise TripeaksError(f"this is not valid {kind}: {error}") from None
    except RecursionError:
        raise TripeaksError("this is nested too deeply to be a game") from None
    if any(type(value) is int and abs(value) >= _TOO_LARGE for value in _values_in(parsed)):
        raise TripeaksError(f"a number may have {_MOST_DIGITS:,} digits at most")
    if not isinstance(parsed, dict):
        raise TripeaksError('a game is one JSON object: put a list of spots under "spots"')
    return parsed


def _values_in(parsed: object) -> Iterator[object]:
    """Yield every value of a parsed document, at any depth."""
    waiting = [parsed]
    while waiting:
        value = waiting.pop()
        yield value
        if isinstance(value, dict | list):
            waiting += value.values() if isinstance(value, dict) else value


def _without_duplicate_keys(members: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, count in Counter(key for key, _ in members).items():
        if count > 1:
            raise ValueError(f"the key {quoted(key)} is given twice")
    return dict(members)
