"""95% confidence intervals, and how to print a percentage with its interval."""

import math

_Z = 1.959963984540054  # the 97.5th percentile of the standard normal distribution
# Wilson's interval begins too high if only a few wins were seen, and then covers as little as 84%.
# Brown, Cai and DasGupta (2001) begin it at the one-sided Poisson bound instead. This maps each
# number of wins to that bound.
_POISSON_BOUNDS = {1: 0.0513, 2: 0.3554, 3: 0.8177}


def win_interval(boards: int, plays: int, wins: int, squared_wins: int) -> list[float]:
    """Return the 95% interval for a win rate, when each board was played `plays` times.

    `squared_wins` is the sum of the squares of each board's wins. Plays of one board are not
    independent, so the board is the unit of sampling. With one play, this is Wilson's interval.
    """
    losses = boards * plays - wins
    squared_losses = boards * plays * plays - 2 * plays * wins + squared_wins
    low = _lower_end(boards, plays, wins, squared_wins)
    high = 1 - _lower_end(boards, plays, losses, squared_losses)
    return [low, high]


def share_interval(count: int, sample: int) -> list[float]:
    """Return the 95% interval for a share that was seen `count` times in independent trials."""
    return win_interval(sample, 1, count, count)


def _lower_end(boards: int, plays: int, wins: int, squared_wins: int) -> float:
    """Return the lowest rate that lies within _Z of its own standard errors of the rate seen.

    The variance that was seen cannot be trusted, because a sample may miss the few boards that
    decide the rate. So a lower rate is explained in the way that adds the most variance: the sample
    missed a share of boards that are never won. This solves the quadratic equation for that share.
    """
    if not wins:
        return 0.0
    rate = wins / (boards * plays)
    relative_variance = (boards * squared_wins - wins * wins) / (wins * wins)
    spread = _Z * _Z / boards
    a = 1 + spread
    b = spread * (relative_variance - 1)
    c = -spread * relative_variance
    missed = (math.sqrt(b * b - 4 * a * c) - b) / (2 * a)
    low = rate * (1 - missed)
    winning_boards = wins * wins // squared_wins  # how many equal boards the wins amount to
    if winning_boards in _POISSON_BOUNDS:
        low = min(low, rate * _POISSON_BOUNDS[winning_boards] / winning_boards)
    return low


def paired_interval(boards: int, plays: int, total: int, squares: int) -> list[float]:
    """Return the 95% interval for the difference of two rates on the same boards.

    `total` and `squares` are the sum and the sum of squares of each board's difference in wins.
    This is the adjusted Wald interval of Bonett and Price (2012). It adds two imaginary boards, and
    each side wins every play of one of them. That keeps the interval honest when the two sides
    rarely or never differ.
    """
    units = boards + 2
    mean = total / (units * plays)
    variance = (squares / (plays * plays) + 2) / units - mean * mean
    half = _Z * math.sqrt(variance / units)
    return [max(-1.0, mean - half), min(1.0, mean + half)]


def percent_with_interval(share: float, interval: list[float]) -> tuple[str, str, str]:
    """Format a share and the two ends of its interval as percentages.

    A narrower interval gets more decimals.
    """
    low, high = interval
    decimals = decimals_for(interval)
    return f"{share:.{decimals}%}", f"{low:.{decimals}%}", f"{high:.{decimals}%}"


def decimals_for(interval: list[float]) -> int:
    """Return how many decimals of a percentage show the interval's width to two digits or more."""
    low, high = interval
    return max(1, 1 - math.floor(math.log10(100 * (high - low))))
