import json
import math
import random
from itertools import product
from pathlib import Path

import pytest

from tripeaks_cli.game.gamefile import variant_of
from tripeaks_cli.game.geometry import Rectangle

GAME = {"name": "g", "card_size": [10, 14], "cover": "overlap", "stock": 5}


def covers(*spots):
    return [list(s.covered_by) for s in variant_of(GAME | {"spots": list(spots)}).layout.spots]


def corners(shape):
    turn = complex(math.cos(math.radians(shape.degrees)), math.sin(math.radians(shape.degrees)))
    offsets = (complex(x * shape.width, y * shape.height) / 2 for x, y in ((1, 1), (-1, 1)))
    half = [offset * turn for offset in offsets]
    return [complex(shape.x, shape.y) + offset for offset in (*half, *(-h for h in half))]


def edges_cross(one, other):
    """Return whether any edges cross. This is the twin of `Rectangle.overlaps`.

    Two rectangles of the same size overlap only if their edges cross.
    """

    def parts(a, b, c, d):
        return ((c - a) / (b - a)).imag * ((d - a) / (b - a)).imag < 0

    edges = [[(c[i - 1], c[i]) for i in range(4)] for c in map(corners, (one, other))]
    return any(parts(*e, *f) and parts(*f, *e) for e, f in product(*edges))


def test_overlaps_agree_with_the_twin():
    rng = random.Random(1)

    def shape():
        return Rectangle(rng.uniform(0, 4), rng.uniform(0, 4), 1, 3, rng.uniform(-400, 400))

    pairs = [(shape(), shape()) for _ in range(3000)]
    found = [one.overlaps(other) for one, other in pairs]
    assert found == [edges_cross(*pair) for pair in pairs] and 1000 < sum(found) < 2500


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        ({"x": 9.9}, [[1], []]),
        ({"x": 10}, [[], []]),
        ({"x": 12, "rotation": 90}, [[], []]),
        ({"x": 11.9, "rotation": -270}, [[1], []]),
        ({"x": 9.5, "y": -11.5, "rotation": 45}, [[1], []]),
        ({"x": 9.5, "y": -11.5, "rotation": -45}, [[], []]),
        ({"x": 5, "z": -0.5}, [[], [0]]),
        ({"x": 5, "z": 0}, [[], []]),
        ({"x": 50, "covered_by": [0]}, [[], [0]]),
    ],
)
def test_higher_cards_cover_what_they_overlap(second, expected):
    assert covers({"x": 0, "y": 0}, {"y": 0} | second) == expected


@pytest.mark.parametrize(
    ("change", "spot", "cause"),
    [
        ({"card_size": None}, {}, "needs card_size"),
        ({"card_size": [10, 0]}, {}, "card_size must be"),
        ({"card_size": 10}, {}, "card_size must be"),
        ({"cover": "touch"}, {}, 'cover must be "overlap"'),
        ({"spots": None, "rows": ["#"]}, {}, "needs spots"),
        ({}, {"z": "top"}, "spot 1: z must be a number"),
        ({}, {"rotation": "9"}, "spot 1: rotation must be a number"),
        ({}, {"rotaton": 9}, "did you mean rotation"),
        ({}, {"covered_by": [0]}, "cycle"),
    ],
)
def test_bad_geometry_is_refused(refused, change, spot, cause):
    game = GAME | {"spots": [{"x": 0, "y": 0}, {"x": 1, "y": 0} | spot]} | change
    Path("g.json").write_text(json.dumps({k: v for k, v in game.items() if v is not None}))
    assert cause in refused("games g.json")


def test_the_geometry_is_handed_on(cli):
    spots = [{"x": 0, "y": 0, "z": 2.5}, {"x": 11, "y": 0, "rotation": 90}]
    Path("g.json").write_text(json.dumps(GAME | {"spots": spots}))
    spelt = cli("games g.json --json").json()
    assert [spot["covered_by"] for spot in spelt["spots"]] == [[], [0]]
    assert spelt["card_size"] == [10, 14] and "cover" not in spelt
    pack = cli("export 1 --game g.json --format pack")
    [game] = pack.json()["games"]
    assert (game["card_width"], game["card_height"]) == (10, 14)
    assert [(spot["rotation"], spot["z"]) for spot in game["spots"]] == [(0, 2.5), (90, 1)]
    assert cli("export - --format pack", stdin=pack.out).out == pack.out
    edited = pack.out.replace('"rotation":0.0', '"rotation":7.0')
    assert '"rotation":7.0' in cli("export - --format pack", stdin=edited).out
