"""95% intervals, and how to print a share with one."""

import math

_Z = 1.959963984540054


def wilson(share: float, sample: float) -> list[float]:
    spread = _Z * _Z / sample
    middle = (share + spread / 2) / (1 + spread)
    half = math.sqrt(spread * share * (1 - share) + spread * spread / 4) / (1 + spread)
    return [0.0 if share == 0 else middle - half, 1.0 if share == 1 else middle + half]


def win_interval(boards: int, plays: int, wins: int, squared_wins: int) -> list[float]:
    """For a win rate, with the board as the unit: plays of one board are not independent.

    This is Wilson's interval at the sample size that gives the variance seen between boards.
    """
    rate = wins / (boards * plays)
    spread = boards * squared_wins - wins * wins
    if boards < 2 or not spread:
        return wilson(rate, boards)
    variance_of_mean = spread / (boards * boards * (boards - 1) * plays * plays)
    effective = rate * (1 - rate) / variance_of_mean
    return wilson(rate, min(max(effective, boards), boards * plays))


def difference_interval(boards: int, plays: int, total: int, squares: int) -> list[float]:
    """For the mean difference in win rate on the same boards, from its sum and sum of squares.

    Half a win each way is added, so that two players who never differed still get an interval.
    """
    units = boards + 2
    mean = total / (boards * plays)
    variance = ((squares + 1) / units - (total / units) ** 2) / (plays * plays)
    half = _Z * math.sqrt(variance / units)
    return [max(-1.0, mean - half), min(1.0, mean + half)]


def percent_with_interval(share: float, interval: list[float]) -> tuple[str, str, str]:
    """The share and both ends, with as many decimals as the interval's width calls for."""
    width = 100 * (interval[1] - interval[0])
    decimals = max(1, 1 - math.floor(math.log10(width)))
    low, high = interval
    return f"{share:.{decimals}%}", f"{low:.{decimals}%}", f"{high:.{decimals}%}"
