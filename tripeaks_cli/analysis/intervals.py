"""95% confidence intervals, and how to print a percentage with its interval."""

import math

_Z = 1.959963984540054  # the 97.5th percentile of the standard normal distribution


def wilson(share: float, sample: float) -> list[float]:
    """Return the 95% Wilson score interval for a `share` seen in a sample of size `sample`."""
    spread = _Z * _Z / sample
    middle = (share + spread / 2) / (1 + spread)
    half = math.sqrt(spread * share * (1 - share) + spread * spread / 4) / (1 + spread)
    # If the share is 0 or 1, one end of the interval equals the share. That end is set directly,
    # because rounding could make the formula slightly wrong.
    low = 0.0 if share == 0 else middle - half
    high = 1.0 if share == 1 else middle + half
    return [low, high]


def win_interval(boards: int, plays: int, wins: int, squared_wins: int) -> list[float]:
    """Return the 95% interval for a win rate, when each board was played `plays` times.

    Plays of one board are not independent, so the board is the unit of sampling. The result is
    Wilson's interval at the effective sample size. That is the number of independent plays whose
    win rate would have the same variance as the one estimated from these boards. `squared_wins` is
    the sum of the squares of each board's wins.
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

    `total` and `squares` are the sum and the sum of squares of each board's difference in wins. The
    variance also counts two imaginary boards, one in favour of each player, which together add 1
    to `squares`. So the interval has some width even if the players' wins never differed.
    """
    units = boards + 2
    mean = total / (boards * plays)
    variance = ((squares + 1) / units - (total / units) ** 2) / (plays * plays)
    half = _Z * math.sqrt(variance / units)
    return [max(-1.0, mean - half), min(1.0, mean + half)]


def paired_interval(boards: int, plays: int, total: int, squares: int) -> list[float]:
    """Return the 95% interval for the difference of two rates on the same boards.

    The arguments are those of `difference_interval`. This is the adjusted Wald interval of Bonett
    and Price (2012). It adds two imaginary boards, and each side wins every play of one of them.
    That keeps the interval honest when the two sides rarely or never differ.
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
