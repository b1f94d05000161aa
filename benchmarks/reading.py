"""Time the reading of a large CSV file of deals, and measure its memory, beside a release."""

import os
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import click
from scale import PROGRAM, measure
from timing import FOLDER, cores

ROOT = Path(__file__).resolve().parent.parent
TABLES = {"number,deal": ["--columns", "number,deal"], "every column": []}


def reading(package: Path, path: str) -> tuple[float, float]:
    """Return the seconds and the megabytes of a command that does little but read a file."""
    os.environ["PYTHONPATH"] = str(package)
    words = ["show", path, "--board", "1", "--game", "tripeaks"]
    with cores(1):
        return measure(sys.executable, "-P", "-m", "tripeaks_cli", *words)


@click.command(help=__doc__)
@click.option("--release", type=FOLDER, required=True, help="A folder with a release's package.")
@click.option("--deals", default=1_000_000, show_default=True)
def main(release: Path, deals: int) -> None:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name, columns in TABLES.items():
            os.environ["PYTHONPATH"] = str(ROOT)
            for path, count in (("small.csv", deals // 10), ("large.csv", deals)):
                # A child inherits its parent's peak memory, so this process must stay small.
                measure(*PROGRAM, "export", f"1-{count}", "-o", path, "--force", *columns)
            _, small_peak = reading(ROOT, "small.csv")
            (ours, peak), (theirs, _) = (reading(each, "large.csv") for each in (ROOT, release))
            print(
                f"{deals:,} deals, {name}: {ours:.1f} s, {ours / theirs:.2f} of the release's "
                f"time; {peak:.0f} MB, against {small_peak:.0f} MB for a tenth as many"
            )


if __name__ == "__main__":
    main()
