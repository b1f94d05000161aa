"""Every answer of the last release is still given. Keys, columns and names may be added."""

import json
import re

import pytest
from cases import CASES
from pinning import PINS, plain

import tripeaks_cli

PINNED = [
    pytest.param(pin, cases[name], id=name)
    for group, cases in CASES.items()
    for name, pin in json.loads((PINS / f"{group}.json").read_text()).items()
]


def differences(pin, actual, place=""):
    if isinstance(pin, str) and re.fullmatch(r"<\w+>", pin):
        same = pin == f"<{type(actual).__name__}>"
    elif type(pin) is not type(actual):
        same = False
    elif isinstance(pin, dict):
        is_histogram = pin and all(key.removeprefix("int ").isdigit() for key in pin)
        same = pin.keys() == actual.keys() if is_histogram else pin.keys() <= actual.keys()
        for key in pin.keys() & actual.keys():
            yield from differences(pin[key], actual[key], f"{place}.{key}")
    elif isinstance(pin, list):
        same = len(pin) == len(actual)
        for index, pair in enumerate(zip(pin, actual, strict=False)):
            yield from differences(*pair, f"{place}[{index}]")
    else:
        same = actual == (pytest.approx(pin, rel=1e-9) if isinstance(pin, float) else pin)
    if not same:
        yield f"{place}: {actual!r} was {pin!r}"


@pytest.mark.parametrize(("pin", "case"), PINNED)
def test_the_same_answer(pin, case):
    assert list(differences(pin, plain(case()))) == []


def test_the_public_names_remain():
    names = "TripeaksError __version__ export generate load simulate solve solve_many stats verify"
    more = "advise levels audit replay compare"
    assert {*names.split(), *more.split()} <= set(tripeaks_cli.__all__)


@pytest.mark.parametrize(
    ("pin", "actual", "agree"),
    [
        ({"a": 1}, {"a": 1, "b": 2}, True),
        ({"a": None}, {"b": None}, False),
        ({"a": "<str>"}, {"a": "d"}, True),
        ({"a": "<str>"}, {"a": None}, False),
        ({"a": True}, {"a": 1}, False),
        ({"7": 1}, {"7": 1, "8": 1}, False),
        ([0.5], [0.5, 0.5], False),
    ],
)
def test_only_additions_are_excused(pin, actual, agree):
    assert (not list(differences(pin, actual))) == agree
