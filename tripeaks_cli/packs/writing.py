"""Levels as one JSON object. Every key is always there, with one type, and nothing is null."""

import json
from collections.abc import Iterable
from dataclasses import asdict, fields
from typing import Any

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import CARD_NAMES, NO_CARD, spell
from tripeaks_cli.game.definition import definition_of
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.packs.level import Figures, Level, Sampling, Targets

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


def typed_json(record: Figures | Targets | Sampling) -> dict[str, Any]:
    """Each value as its declared type: an absent rate is -1.0, not -1."""
    kinds: dict[str, Any] = {field.name: field.type for field in fields(record)}
    return {name: kinds[name](value) for name, value in asdict(record).items()}


def _extra_json(extra: Iterable[tuple[str, Any]]) -> list[dict[str, str]]:
    def text(value: Any) -> str:
        return "" if value is None else value if isinstance(value, str) else json.dumps(value)

    return [{"key": key, "value": text(value)} for key, value in extra]
