"""95% confidence intervals, and how to print a percentage with its interval."""

import math

_Z = 1.959963984540054  # the 97.5th percentile of the standard normal distribution


def wilson(share: float, sample: float) -> list[float]:
    """Return the 95% Wilson score interval for a `share` seen in a sample of size `sample`."""
    spread = _Z * _Z / sample
    middle = (share + spread / 2) / (1 + spread)
    half = math.sqrt(spread * share * (1 - share) + spread * spread / 4) / (1 + spread)
    # At 0 and 1 the formula gives the share itself, but rounding could miss it.
    low = 0.0 if share == 0 else middle - half
    high = 1.0 if share == 1 else middle + half
    return [low, high]


def win_interval(boards: int, plays: int, wins: int, squared_wins: int) -> list[float]:
    """Return the 95% interval for a win rate, when each board was played `plays` times.

    Plays of one board are not independent, so the board is the unit of sampling. The result is
    Wilson's interval at the effective sample size: the size that gives the variance seen between
    boards. `squared_wins` is the sum of the squares of each board's wins.
    """
    rate = wins / (boards * plays)
    spread = boards * squared_wins - wins * wins
    if boards < 2 or not spread:
        return wilson(rate, boards)
    variance_of_mean = spread / (boards * boards * (boards - 1) * plays * plays)
    effective_sample = rate * (1 - rate) / variance_of_mean
    return wilson(rate, min(max(effective_sample, boards), boards * plays))


def difference_interval(boards: int, plays: int, total: int, squares: int) -> list[float]:
    """Return the 95% interval for the difference of two players' win rates on the same boards.

    `total` and `squares` are the sum and the sum of squares of each board's difference in wins. Two
    imaginary boards add half a win in each direction, so that two players who never differed still
    get an interval.
    """
    units = boards + 2
    mean = total / (boards * plays)
    variance = ((squares + 1) / units - (total / units) ** 2) / (plays * plays)
    half = _Z * math.sqrt(variance / units)
    return [max(-1.0, mean - half), min(1.0, mean + half)]


def percent_with_interval(share: float, interval: list[float]) -> tuple[str, str, str]:
    """Format a share and the two ends of its interval as percentages.

    A narrower interval gets more decimals.
    """
    low, high = interval
    width = 100 * (high - low)
    decimals = max(1, 1 - math.floor(math.log10(width)))
    return f"{share:.{decimals}%}", f"{low:.{decimals}%}", f"{high:.{decimals}%}"
