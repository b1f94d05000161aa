"""The moves of a player version must never change.

Level packs store win rates, which `verify` measures again.
"""

import hashlib
import json

import numpy as np
import pytest
from support import DATA, GAMES

from tripeaks_cli.game.choice import choose_variant
from tripeaks_cli.options import STRATEGIES
from tripeaks_cli.players.run import PLAYER_VERSION, play_games
from tripeaks_cli.solver.shuffle import shuffles

# These games cover both kinds of expert, wilds, two decks, no first waste card, and the search.
PLAYED = ["tripeaks", "golf", "hill", "bridge", GAMES / "crown.toml", "black-hole"]
DIGESTS = json.loads((DATA / "player-moves.json").read_text())


def digest_of(name, game):
    strategy, variant = STRATEGIES[name], choose_variant(game)
    numbers = np.arange(1, 13 if strategy.plays_ahead else 101)
    played = play_games(strategy, variant, shuffles(variant, numbers), 1, 7, numbers)
    return hashlib.sha256(played.last_moves.tobytes()).hexdigest()[:12]


@pytest.mark.parametrize("name", STRATEGIES)
def test_each_player_makes_the_moves_of_its_version(name):
    """If a change is intended, raise PLAYER_VERSION and add its digests beside the old ones."""
    assert [digest_of(name, game) for game in PLAYED] == DIGESTS[str(PLAYER_VERSION)][name]
