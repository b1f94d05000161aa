import random

import numpy as np
import pytest
from support import ALL_RULES, GAMES, random_variant

from tripeaks_cli.game.choice import choose_variant
from tripeaks_cli.options import Strategy
from tripeaks_cli.players.reference import reference_results
from tripeaks_cli.players.run import play_games
from tripeaks_cli.solver.shuffle import shuffles

LARGE = [choose_variant(game) for game in ("bridge", "all-in-a-row", GAMES / "field.toml")]
RANDOM = [random_variant(random.Random(seed), 24, 30) for seed in range(60)]


@pytest.mark.parametrize("variant", [*ALL_RULES, *LARGE, *RANDOM])
def test_remembering_choices_changes_no_result(variant):
    deals = shuffles(variant, np.arange(1, 13))
    plain = play_games(Strategy.REFERENCE, variant, deals, 200, 0, np.zeros(12, int))
    wins, cards_left = reference_results(variant, deals, 200)
    assert (wins.tolist(), cards_left.tolist()) == (plain.wins.tolist(), plain.cards_left.tolist())
