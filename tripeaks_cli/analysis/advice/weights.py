"""The features that the scout weighs, and their weights."""

from enum import IntEnum, auto

from tripeaks_cli.game.choice import choose_variant
from tripeaks_cli.game.variant import Variant


class Feature(IntEnum):
    """A card is "to come" if it is unseen, or known to be in the stock."""

    # For each take in a line:
    TAKE = 0  # but for a wild, which is worth keeping
    BURIES = auto()  # each card that cannot be taken before it
    PEAK = auto()  # it buries none
    FORERUNNER = auto()  # each card to come that it could go on later
    RIVAL = auto()  # each card to come of its rank
    FOLLOWER = auto()  # each known card in the tableau that goes on it
    LUCKY_TURN = auto()  # for each card that it opens, the chance that an unseen one goes on it
    # For each draw of a known card:
    KNOWN_DRAW = auto()
    # For each known open card where the line ends:
    OPEN = auto()
    TWIN = auto()  # an earlier open card has its rank
    LINKED = auto()  # another open card goes on it
    COVER = auto()  # each card that it buries
    SCARCE = auto()  # 1 / (1 + the cards, open or to come, that could lead to it)
    SCARCE_TWIN = auto()  # SCARCE times TWIN
    SCARCE_COVER = auto()  # SCARCE times COVER
    # For each unknown open card there:
    OPEN_UNKNOWN = auto()
    GOES_ON = auto()  # the chance that it goes on the waste card
    # And once:
    ANY_UNKNOWN = auto()
    DECLINED = auto()  # the line could have gone on
    WANTED = auto()  # each rank that an open card goes on
    DRAW_ONE = auto()  # the chance that a draw leads to a take
    DRAW_TWO = auto()  # to two takes
    DRAW_THREE = auto()  # to three


# In mid-game, then the change as the tableau is fuller, and the change as the stock is shorter.
Weight = tuple[int, int, int]

# From `benchmarks/fit_scout.py`. Features overlap, so a single weight may look odd.
_FOR_TRIPEAKS = {
    Feature.TAKE: (-129, -442, -747),
    Feature.BURIES: (-9, -24, -163),
    Feature.PEAK: (-52, 3, -155),
    Feature.FORERUNNER: (19, 146, 133),
    Feature.RIVAL: (153, -156, 351),
    Feature.FOLLOWER: (83, 28, 1298),
    Feature.LUCKY_TURN: (1066, -1668, -1073),
    Feature.KNOWN_DRAW: (-725, -408, -28),
    Feature.OPEN: (607, -802, 535),
    Feature.TWIN: (-106, -106, 386),
    Feature.LINKED: (86, -176, 180),
    Feature.COVER: (80, -113, -781),
    Feature.SCARCE: (-1796, 5135, -1815),
    Feature.SCARCE_TWIN: (-1164, 1029, 1466),
    Feature.SCARCE_COVER: (-1697, 2298, 7350),
    Feature.OPEN_UNKNOWN: (-89, 206, -184),
    Feature.GOES_ON: (278, -580, 540),
    Feature.ANY_UNKNOWN: (152, -141, 408),
    Feature.DECLINED: (76, -196, -46),
    Feature.WANTED: (-13, -58, -258),
    Feature.DRAW_ONE: (1306, -606, 1290),
    Feature.DRAW_TWO: (-90, 1276, 1141),
    Feature.DRAW_THREE: (345, 515, 166),
}
# Found by hill climbing. Those above win more in some other games, but far less in some.
_FOR_ANY_GAME = {
    Feature.TAKE: 400,
    Feature.BURIES: 75,
    Feature.PEAK: 30,
    Feature.FORERUNNER: -30,
    Feature.RIVAL: 20,
    Feature.FOLLOWER: -80,
    Feature.OPEN: 300,
    Feature.OPEN_UNKNOWN: 165,
    Feature.WANTED: 20,
    Feature.DRAW_ONE: 200,
}


def weights_for(variant: Variant) -> list[Weight]:
    """In the order of the features."""

    def dealing(game: Variant) -> tuple[object, ...]:
        return game.layout.covered_by, game.layout.wild, game.cards, game.stock_size

    if dealing(variant) == dealing(choose_variant("tripeaks")):
        return [_FOR_TRIPEAKS[feature] for feature in Feature]
    return [(_FOR_ANY_GAME.get(feature, 0), 0, 0) for feature in Feature]
