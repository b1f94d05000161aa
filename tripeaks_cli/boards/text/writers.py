"""Boards as text for other programs. `reader.py` reads every one of these back."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from tripeaks_cli.game.choice import GAME_KEYS
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.rows.batch import Batch
from tripeaks_cli.rows.columns import json_number, json_word
from tripeaks_cli.rows.origin import Origin

Batches = Iterable[Batch]
_GOLF_COLUMNS, _GOLF_TABLEAU = 7, 35


def holds_game(form: str, variant: Variant) -> bool:
    """Whether boards of this game can be written in this format."""
    return form not in ("pysol", "solvitaire") or (variant.built_in and variant.name == "golf")


def as_text(form: str, origin: Origin, names: Sequence[str], batches: Batches) -> Iterator[str]:
    """The whole file, a piece at a time."""
    if form == "line":
        shown = [n for n in origin.usual_constants(with_definition=False) if n in GAME_KEYS]
        settings = (f"{name}={json_word(origin.constants[name])}" for name in shown)
        yield f"# {' '.join(settings)}\n"
    elif form == "csv":
        yield _csv_rows([names])
    started = False
    for batch in filter(len, batches):
        if form == "csv":
            yield _csv_rows(zip(*(map(_cell, batch.values(name)) for name in names), strict=True))
        elif form == "json":
            yield (",\n" if started else "[\n") + ",\n".join(_objects(batch, names))
        elif form == "jsonl":
            yield "".join(f"{line}\n" for line in _objects(batch, names))
        elif form == "pysol":
            yield "\n" * started + "\n".join(map(_pysol, batch.values("deal")))
        else:
            deals = batch.values("deal")
            yield "\n".join(map(_solvitaire, deals) if form == "solvitaire" else deals) + "\n"
        started = True
    if form == "json":
        yield "\n]\n" if started else "[]\n"


def _csv_rows(rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return json_word(value)
    # Stored text may be anyone's, and a spreadsheet would run it as a formula.
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


def _objects(batch: Batch, names: Sequence[str]) -> Iterator[str]:
    columns = [
        map(json_number, batch.values(name)) if name == "number" else batch.values(name)
        for name in names
    ]
    return (json.dumps(dict(zip(names, row, strict=True))) for row in zip(*columns, strict=True))


def _golf_parts(deal: str) -> tuple[list[list[str]], str, list[str]]:
    cards = deal.split()
    columns = [cards[column:_GOLF_TABLEAU:_GOLF_COLUMNS] for column in range(_GOLF_COLUMNS)]
    return columns, cards[_GOLF_TABLEAU], cards[_GOLF_TABLEAU + 1 :]


def _pysol(deal: str) -> str:
    columns, waste, stock = _golf_parts(deal)
    lines = [["Talon:", *stock], ["Foundations:", waste], *columns]
    return "".join(" ".join(line) + "\n" for line in lines)


def _solvitaire(deal: str) -> str:
    columns, waste, stock = _golf_parts(deal.replace("T", "10"))
    return json.dumps({"tableau piles": columns, "stock": stock[::-1], "hole": waste})
