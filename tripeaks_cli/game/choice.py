"""Choose a variant from the flags and from the settings that are stored with the boards."""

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
    Definition,
    GameFile,
    built_in,
    definition_of,
    game_file,
    named_game,
    parse_definition,
    variant_of,
)
from tripeaks_cli.game.scoring import CUSTOM, SCORINGS
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.wording import as_word, quoted

# The rules that flags can override. This maps each rule's name in outputs to its game file key.
_OVERRIDES = {
    "wrap": "wrap",
    "queens_on_kings": "queens_on_kings",
    "stock_size": "stock",
    "scoring": "scoring",
}
# The keys under which a file of boards can record their game and rules.
GAME_KEYS = ("game", *_OVERRIDES, "game_key", "definition")


class GameChoice:
    """The game and rules that the flags ask for.

    An argument is None if its flag was not given. A game file is read once, by the constructor.
    """

    def __init__(
        self,
        game: PathLike | Definition | GameFile | Variant | None = None,
        wrap: bool | None = None,
        queens_on_kings: bool | None = None,
        stock: int | None = None,
        scoring: str | None = None,
        encoding: str | None = None,
    ) -> None:
        if isinstance(game, Variant):
            game = GameFile(definition_of(game))
        elif game is not None and not isinstance(game, GameFile):
            game = game_file(game, encoding)
        self.file = game
        given = {
            "wrap": wrap,
            "queens_on_kings": queens_on_kings,
            "stock_size": stock,
            "scoring": scoring,
        }
        self._rules = {name: value for name, value in given.items() if value is not None}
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
        """Return the variant to use, or raise an error if the flags contradict the boards.

        `stated` holds the values of GAME_KEYS that are stored with the boards, if there are any.
        `place` names those boards in error messages.
        """
        stated = {key: value for key, value in (stated or {}).items() if key in GAME_KEYS}
        stored = None
        if "definition" in stated:
            with located(f"{place}: definition"):
                stored = _stored_variant(stated["definition"])
            _check_agreement(stored, stated, place)
            stated = stored.to_json()
        for name, value in self._rules.items():
            if stated.get(name, value) != value:
                raise contradiction(flag(name, value), place, name, stated[name])
        if stored is not None and self.file is None:
            return stored
        rules = {name: stated[name] for name in _OVERRIDES if name in stated} | self._rules
        if self.file is None:
            variant = _stated_variant(stated, rules, place)
        else:
            variant = self._from_file(self.file, stated, rules, place)
        if stated.get("scoring", variant.scoring.name) != variant.scoring.name:
            raise contradiction(f"--game {variant.name}", place, "scoring", stated["scoring"])
        return stored or variant

    def _from_file(
        self, file: GameFile, stated: Mapping[str, Any], rules: dict[str, Any], place: str
    ) -> Variant:
        """Return the variant that `--game` names, after checking that the boards belong to it.

        Games are compared by content where possible, so a game file still matches after it has been
        renamed.
        """
        name = stated.get("game", file.definition["name"])
        renamed = name != file.definition["name"]
        # If the names differ, the boards may belong to another game, whose rules are invalid for
        # `file`. That error is suppressed, and a contradiction is reported below instead.
        with suppress(TripeaksError) if renamed else nullcontext():
            variant = _with_overrides(file, rules)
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
    """Return the variant of a game that is given by its name or path.

    The keywords `wrap`, `queens_on_kings`, `stock` and `scoring` override the game's own rules.
    """
    return GameChoice(game, **rules).variant()


def flag(name: str, value: object) -> str:
    """Return a setting as it is written on the command line, such as `--no-wrap` or `--stock 5`."""
    word = _OVERRIDES.get(name, name).replace("_", "-")
    if isinstance(value, bool):
        return f"--{word}" if value else f"--no-{word}"
    return f"--{word} {value}"


def contradiction(given: str, place: str, name: str, value: object) -> TripeaksError:
    """Return the error for a flag, `given`, that contradicts the setting stored at `place`."""
    return TripeaksError(f"{given} contradicts {place}, where {name} is {as_word(value)}")


def _stated_variant(stated: Mapping[str, Any], rules: Mapping[str, Any], place: str) -> Variant:
    """Return the variant of the game that stored boards name, or else of the default game.

    A stored name is never treated as a path, because an input file could then choose which other
    files are read.
    """
    name = stated.get("game", DEFAULT_GAME)
    with located(place) if place else nullcontext():
        if name in BUILT_IN and "game_key" not in stated:
            return _with_overrides(built_in(name), rules)
        # A name such as golf-6x6 needs no file either. But a game file may have had the same name,
        # so any stored key must match.
        with suppress(TripeaksError):
            if name not in BUILT_IN and (file := named_game(name)):
                variant = _with_overrides(file, rules)
                if stated.get("game_key", variant.key) == variant.key:
                    return variant
        raise TripeaksError(
            f"unknown game {quoted(name)}: it is not built in, so give its game file with --game"
        )


def _check_agreement(variant: Variant, stated: Mapping[str, Any], place: str) -> None:
    """Raise an error if a stored setting differs from the stored definition of the game."""
    for name, value in variant.to_json().items():
        if stated.get(name, value) != value:
            raise TripeaksError(
                f"{place}: {name} is {as_word(stated[name])}, "
                f"but {as_word(value)} in its definition"
            )


def _with_overrides(file: GameFile, rules: Mapping[str, Any]) -> Variant:
    """Return the variant of a game file, with `rules` in place of the file's own rules."""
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
    """Return a built-in game with no rule overridden."""
    return replace(variant_of(built_in(name).definition), built_in=True)


def with_flags(variant: Variant) -> Variant:
    """Mark a variant as built in, and record the fewest flags that choose it.

    The variant is returned unchanged if no built-in name and flags can choose it.
    """
    if variant.name not in BUILT_IN or variant.scoring.name == CUSTOM:
        return variant
    usual = usual_variant(variant.name)
    if not dealt_alike(variant, usual):
        return variant
    settings = variant.to_json()
    defaults = usual.to_json() | {"game": DEFAULT_GAME}
    changed = [name for name in ("game", *_OVERRIDES) if settings[name] != defaults[name]]
    words = " ".join(flag(name, settings[name]) for name in changed)
    return replace(variant, built_in=True, flags=tuple(words.split()))


def dealt_alike(one: Variant, other: Variant) -> bool:
    """Return whether two variants differ only in rules that the flags can override."""
    return (
        one.layout.covered_by == other.layout.covered_by
        and one.layout.face_up == other.layout.face_up
        and one.layout.wild == other.layout.wild
        and one.deck == other.deck
        and one.specials.content == other.specials.content
    )


RULE_SETS = ((True, True), (False, True), (False, False))  # wrap, and Queens on Kings


@cache
def standard_variants() -> tuple[Variant, ...]:
    """Return TriPeaks and Golf under their three rule sets, with the usual stock and scoring.

    A name and the two rule switches say all that there is to say about one of these six.
    """
    return tuple(
        choose_variant(game, wrap=wrap, queens_on_kings=queens_on_kings)
        for game in ("tripeaks", "golf")
        for wrap, queens_on_kings in RULE_SETS
    )
