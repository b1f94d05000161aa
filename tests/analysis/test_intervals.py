"""The paired interval covers the true difference about 95% of the time, by simulation."""

import numpy as np
import pytest

from tripeaks_cli.analysis.intervals import paired_interval

TRIALS = 4000


def coverage(differences, plays, truth):
    """Return the share of trials whose interval holds `truth`. Each row is one trial's boards."""
    boards = differences.shape[1]
    sums = zip(differences.sum(axis=1), (differences**2).sum(axis=1), strict=True)
    intervals = [paired_interval(boards, plays, total, squares) for total, squares in sums]
    return np.mean([low <= truth <= high for low, high in intervals])


@pytest.mark.parametrize("boards", [30, 400])
@pytest.mark.parametrize(
    ("gains", "losses"),  # the number of boards that are expected to differ in each direction
    [(0, 0), (0.2, 0), (2, 0), (2.8, 0), (4.4, 0), (0, 12), (1, 1), (3, 1), (12, 9)],
)
def test_coverage_when_the_variants_rarely_differ(boards, gains, losses):
    shares = np.array([gains, losses, boards - gains - losses]) / boards
    differences = np.random.default_rng(1).choice([1, -1, 0], (TRIALS, boards), p=shares)
    assert coverage(differences, 1, (gains - losses) / boards) > 0.925


def test_the_interval_is_no_wider_than_it_need_be():
    differences = np.random.default_rng(2).choice([1, -1, 0], (TRIALS, 400), p=[0.3, 0.1, 0.6])
    assert coverage(differences, 1, 0.2) == pytest.approx(0.95, abs=0.012)


def test_coverage_with_several_plays_of_boards_that_differ_in_difficulty():
    rng = np.random.default_rng(3)
    chances = rng.beta(0.3, 0.7, (TRIALS, 100))  # Their mean is 0.3.
    differences = rng.binomial(20, chances / 2) - rng.binomial(20, chances)
    assert 0.94 < coverage(differences, 20, -0.15) < 0.995
