import pytest

from tripeaks_cli.jobs.runner import Workers


@pytest.mark.parametrize(
    ("seconds", "total", "size"),
    [
        (1e-6, None, 8192),  # The limit keeps memory flat.
        (1e-3, None, 448),  # whole sweeps
        (1e-3, 200, 128),  # Both threads get work,
        (1e-3, 1200, 320),  # and the same number of batches.
        (1e-3, 10, 64),  # One sweep is enough.
        (1e-3, 2**64, 448),
        (0.01, None, 64),  # It runs over to fill one sweep,
        (0.01, 64, 32),  # but not if that would leave a thread idle,
        (0.1, None, 5),  # or take several seconds.
        (9, None, 1),
    ],
)
def test_the_size_of_a_batch(seconds, total, size):
    with Workers(jobs=2).start() as runner:
        assert runner.batch_size(seconds, total, lanes=64) == size
