"""Every interval that is printed covers the true value at least 92% of the time."""

from math import comb
from types import SimpleNamespace

import numpy as np
import pytest

import tripeaks_cli
from tripeaks_cli.analysis.comparison import Comparison, Measure, Wins
from tripeaks_cli.analysis.intervals import paired_interval, share_interval, win_interval
from tripeaks_cli.jobs.compare import _counted

TRIALS = 4000
ENOUGH = 0.92

# Populations of boards, as {a board's chance of a win: the share of the boards that have it}.
POPULATIONS = {
    "rare wins on every board": {0.002: 1},
    "rare wins on a few easy boards": {0.0001: 0.99, 0.25: 0.01},
    "one board in 500 is always won": {0: 0.998, 1: 0.002},
    "the same moves in every play": {0: 0.6, 1: 0.4},
    "the same moves, and few wins": {0: 0.98, 1: 0.02},
    "a few hopeless boards": {0.99: 0.975, 0: 0.025},
    "boards of every difficulty": {0.01: 0.4, 0.2: 0.3, 0.6: 0.2, 0.95: 0.1},
}
each_population = pytest.mark.parametrize("population", POPULATIONS.values(), ids=POPULATIONS)


def chances_of(population, rng, shape):
    return rng.choice(list(population), shape, p=list(population.values()))


def rate_of(population):
    return sum(chance * share for chance, share in population.items())


def coverage(interval, counts, plays, truth):
    """Return the share of trials whose interval holds `truth`. Each row is one trial's boards."""
    sums = zip(counts.sum(axis=1).tolist(), (counts**2).sum(axis=1).tolist(), strict=True)
    intervals = [interval(counts.shape[1], plays, total, squares) for total, squares in sums]
    return np.mean([low <= truth <= high for low, high in intervals])


@pytest.mark.parametrize("sample", [20, 30, 100, 300])
def test_the_interval_of_stats_audit_and_advise_at_every_rate(sample):
    """The coverage is computed exactly. It is lowest just outside the end of an interval."""
    counts = np.arange(sample + 1)
    lows, highs = np.array([share_interval(count, sample) for count in counts.tolist()]).T
    ways = np.array([comb(sample, count) for count in counts.tolist()], float)
    for rate in [*lows[1:] - 1e-9, *highs[:-1] + 1e-9]:
        chances = ways * rate**counts * (1 - rate) ** (sample - counts)
        assert chances[(lows <= rate) & (rate <= highs)].sum() > ENOUGH, rate


@each_population
@pytest.mark.parametrize(("boards", "plays"), [(30, 10), (100, 1), (100, 100), (400, 20)])
def test_a_win_rate(population, boards, plays):
    rng = np.random.default_rng(1)
    wins = rng.binomial(plays, chances_of(population, rng, (TRIALS, boards)))
    assert coverage(win_interval, wins, plays, rate_of(population)) > ENOUGH


@each_population
@pytest.mark.parametrize("rival", [lambda chances: chances / 2, np.zeros_like, np.square])
@pytest.mark.parametrize(("boards", "plays"), [(30, 1), (100, 20)])
def test_a_difference(population, rival, boards, plays):
    rng = np.random.default_rng(2)
    chances = chances_of(population, rng, (TRIALS, boards))
    differences = rng.binomial(plays, chances) - rng.binomial(plays, rival(chances))
    gap = sum((chance - rival(chance)) * share for chance, share in population.items())
    assert coverage(paired_interval, differences, plays, gap) > ENOUGH


@pytest.mark.parametrize("boards", [30, 400])
@pytest.mark.parametrize(
    ("gains", "losses"),  # the number of boards that are expected to differ in each direction
    [(0, 0), (0.2, 0), (2, 0), (2.8, 0), (4.4, 0), (0, 12), (1, 1), (3, 1), (12, 9)],
)
def test_a_difference_between_variants_that_rarely_differ(boards, gains, losses):
    shares = np.array([gains, losses, boards - gains - losses]) / boards
    differences = np.random.default_rng(1).choice([1, -1, 0], (TRIALS, boards), p=shares)
    assert coverage(paired_interval, differences, 1, (gains - losses) / boards) > ENOUGH


@each_population
@pytest.mark.parametrize("plays", [1, 100])
def test_a_run_that_stops_at_a_precision(population, plays):
    rng = np.random.default_rng(3)
    rate = rate_of(population)
    precision = 1 if rate < 0.01 else 2 if not 0.1 < rate < 0.9 else 6

    def rounds():
        while True:
            chances = chances_of(population, rng, 500)
            wins = rng.binomial(plays, [chances, chances / 2])
            yield Wins(wins, wins)

    def comparison_of(totals):
        return Comparison((None, None), Measure(plays=plays), SimpleNamespace(count=10**6), totals)

    runs = [_counted(rounds(), comparison_of, precision, False).results for _ in range(1000)]
    rates = [baseline.ci95 for baseline, _ in runs]
    differences = [other.difference_ci95 for _, other in runs]
    assert np.mean([low <= rate <= high for low, high in rates]) > ENOUGH
    assert np.mean([low <= -rate / 2 <= high for low, high in differences]) > ENOUGH


def test_the_intervals_are_no_wider_than_they_need_be():
    rng = np.random.default_rng(2)
    differences = rng.choice([1, -1, 0], (TRIALS, 400), p=[0.3, 0.1, 0.6])
    assert coverage(paired_interval, differences, 1, 0.2) == pytest.approx(0.95, abs=0.012)
    wins = rng.binomial(20, rng.beta(2, 3, (TRIALS, 1000)))
    assert coverage(win_interval, wins, 20, 0.4) == pytest.approx(0.95, abs=0.012)


def test_rare_wins_do_not_stop_a_run_early():
    rules = {"stock": 8, "strategy": "reference", "plays": 100}
    [early] = tripeaks_cli.compare("7001-8000", precision=0.5, **rules).itertuples()
    true_rate = tripeaks_cli.compare("1-10000", **rules).rate[0]
    assert early.ci95[0] < true_rate < early.ci95[1]


def test_simulate_gives_a_difference_the_interval_of_compare():
    results = tripeaks_cli.simulate("1-100", ["greedy", "even"], plays=20, output="rows.csv")
    wins = np.genfromtxt("rows.csv", int, delimiter=",", names=True)["wins"]
    gains = wins[1::2] - wins[::2]
    expected = paired_interval(100, 20, gains.sum(), gains @ gains)
    assert results.versus[1]["greedy"]["ci95"] == pytest.approx(expected)
