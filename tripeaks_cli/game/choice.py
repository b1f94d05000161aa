"""Settle which game is meant, from the flags and from what stored boards say of themselves."""

from collections.abc import Mapping
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import cache
from typing import Any

from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.files import PathLike
from tripeaks_cli.game.gamefile import (
    BUILT_IN,
    DEFAULT_GAME,
    GameFile,
    built_in,
    definition_of,
    game_file,
    parse_definition,
    variant_of,
)
from tripeaks_cli.game.scoring import CUSTOM, SCORINGS
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.wording import as_word, quoted

# The rules that flags override: each one's name in outputs, and its key in a game file.
_OVERRIDES = {
    "wrap": "wrap",
    "queens_on_kings": "queens_on_kings",
    "stock_size": "stock",
    "scoring": "scoring",
}
GAME_KEYS = ("game", *_OVERRIDES, "game_key", "definition")  # all that boards can say of a game


class GameChoice:
    """What the flags ask for. None means not given. A game file is read once, here."""

    def __init__(
        self,
        game: PathLike | GameFile | Variant | None = None,
        wrap: bool | None = None,
        queens_on_kings: bool | None = None,
        stock: int | None = None,
        scoring: str | None = None,
        encoding: str | None = None,
    ) -> None:
        if isinstance(game, Variant):
            game = GameFile(definition_of(game))
        self.file = (
            game if game is None or isinstance(game, GameFile) else game_file(game, encoding)
        )
        given = zip(_OVERRIDES, (wrap, queens_on_kings, stock, scoring), strict=True)
        self._rules = {name: value for name, value in given if value is not None}
        if scoring is not None:
            self._rules["scoring"] = scoring.lower()
            if scoring.lower() not in SCORINGS:
                raise TripeaksError(
                    f"unknown scoring {quoted(scoring)}: choose {' or '.join(SCORINGS)}"
                )

    @property
    def names_a_game(self) -> bool:
        return self.file is not None

    def variant(self, stated: Mapping[str, Any] | None = None, place: str = "") -> Variant:
        """The game of boards that state some of GAME_KEYS. `place` names them in errors."""
        stated = {key: value for key, value in (stated or {}).items() if key in GAME_KEYS}
        own = None
        if "definition" in stated:
            with located(f"{place}: definition"):
                own = _stored_variant(stated["definition"])
            _check_agreement(own, stated, place)
            stated = own.to_json()
        for name, value in self._rules.items():
            if stated.get(name, value) != value:
                raise contradiction(flag(name, value), place, name, stated[name])
        if own is not None and self.file is None:
            return own
        rules = {name: stated[name] for name in _OVERRIDES if name in stated} | self._rules
        if self.file is None:
            file = _named(stated, place)
            with located(place) if place else nullcontext():
                variant = _overridden(file, rules)
        else:
            variant = self._from_file(self.file, stated, rules, place)
        if stated.get("scoring", variant.scoring.name) != variant.scoring.name:
            raise contradiction(f"--game {variant.name}", place, "scoring", stated["scoring"])
        return own or variant

    def _from_file(
        self, file: GameFile, stated: Mapping[str, Any], rules: dict[str, Any], place: str
    ) -> Variant:
        """The game that `--game` names, if it is the one stated. A renamed file still is."""
        name = stated.get("game", file.definition["name"])
        renamed = name != file.definition["name"]
        # Another game may not even take the stated rules.
        with suppress(TripeaksError) if renamed else nullcontext():
            variant = _overridden(file, rules)
            if "game_key" in stated:
                same = stated["game_key"] == variant.key
            elif "game" in stated and name in BUILT_IN:
                same = dealt_alike(variant, usual_variant(name))
            else:
                same = not renamed
            if same:
                return variant
        which = name if renamed else f"another game named {name}"
        raise contradiction(f"--game {file.path or file.definition['name']}", place, "game", which)


def choose_variant(game: PathLike | None = None, **rules: Any) -> Variant:
    """A game by its name or path, with any of `wrap`, `queens_on_kings`, `stock` and `scoring`."""
    return GameChoice(game, **rules).variant()


def flag(name: str, value: object) -> str:
    """How a setting is given on the command line."""
    word = _OVERRIDES.get(name, name).replace("_", "-")
    return f"--{'' if value else 'no-'}{word}" if isinstance(value, bool) else f"--{word} {value}"


def contradiction(given: str, place: str, name: str, value: object) -> TripeaksError:
    return TripeaksError(f"{given} contradicts {place}, where {name} is {as_word(value)}")


def _named(stated: Mapping[str, Any], place: str) -> GameFile:
    """A stored name is never taken for a path: that would let a file choose what we read."""
    name = stated.get("game", DEFAULT_GAME)
    if name not in BUILT_IN or "game_key" in stated:
        raise TripeaksError(
            f"{place}: unknown game {quoted(name)}: it is not built in, "
            "so give its game file with --game"
        )
    return built_in(name)


def _check_agreement(variant: Variant, stated: Mapping[str, Any], place: str) -> None:
    for name, value in variant.to_json().items():
        if stated.get(name, value) != value:
            raise TripeaksError(
                f"{place}: {name} is {as_word(stated[name])}, "
                f"but {as_word(value)} in its definition"
            )


def _overridden(file: GameFile, rules: Mapping[str, Any]) -> Variant:
    changes = {_OVERRIDES[name]: value for name, value in rules.items() if value != CUSTOM}
    with located(file.path) if file.path else nullcontext():
        variant = with_flags(variant_of({**file.definition, **changes}))
    if file.path is None or variant.built_in:
        return variant
    words = " ".join(flag(name, value) for name, value in rules.items() if value != CUSTOM)
    return replace(variant, flags=("--game", file.path, *words.split()))


def _stored_variant(text: object) -> Variant:
    if not isinstance(text, str):
        raise TripeaksError("it must be the text of a game file")
    return with_flags(variant_of(parse_definition(text)))


@cache
def usual_variant(name: str) -> Variant:
    """A built-in game as its file has it."""
    return replace(variant_of(built_in(name).definition), built_in=True)


def with_flags(variant: Variant) -> Variant:
    """Marked as built in, with the fewest flags that choose it, if its name and flags can."""
    if variant.name not in BUILT_IN or variant.scoring.name == CUSTOM:
        return variant
    usual = usual_variant(variant.name)
    if not dealt_alike(variant, usual):
        return variant
    settings, defaults = variant.to_json(), usual.to_json() | {"game": DEFAULT_GAME}
    changed = [name for name in ("game", *_OVERRIDES) if settings[name] != defaults[name]]
    words = " ".join(flag(name, settings[name]) for name in changed)
    return replace(variant, built_in=True, flags=tuple(words.split()))


def dealt_alike(one: Variant, other: Variant) -> bool:
    """Whether two games differ only in what the flags can override."""
    first, second = (
        (v.layout.covered_by, v.layout.face_up, v.layout.wild, v.deck, v.specials.content)
        for v in (one, other)
    )
    return first == second


@cache
def released_variants() -> tuple[Variant, ...]:
    """The six rule sets of format 1, which also have fixed thresholds for their grades."""
    switches = ((True, True), (False, True), (False, False))
    return tuple(
        choose_variant(game, wrap=wrap, queens_on_kings=queens_on_kings)
        for game in ("tripeaks", "golf")
        for wrap, queens_on_kings in switches
    )


def is_released(variant: Variant) -> bool:
    return variant in released_variants()
