"""Time `repair` against `generate`, and measure the memory that a site's deals need."""

import tempfile
from contextlib import chdir
from statistics import median

import click
from scale import PROGRAM, measure

ROUNDS = 3


def run(words: str) -> tuple[float, float]:
    return measure(*PROGRAM, *words.split())


def live_deals(boards: int, game: str) -> None:
    """Write first shuffles as a site would, with a seed and a deal in each row."""
    run(f"export 1-{boards} --game {game} --raw --columns number,deal -o ours.csv --force")
    with open("ours.csv") as ours, open("live.csv", "w") as live:
        live.write(ours.readline().replace("number", "seed"))
        live.writelines(ours)


@click.command(help=__doc__)
@click.option("--boards", default=100_000, show_default=True, help="The size for the timing.")
def main(boards: int) -> None:
    repair = "repair live.csv --game golf -o fixed.parquet --force"
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        live_deals(boards, "golf")
        generate = f"generate 1-{boards} --game golf -o new.parquet --force"
        ratios = [run(repair)[0] / run(generate)[0] for _ in range(ROUNDS)]
        print(f"Repairing {boards:,} Golf deals takes {median(ratios):.2f} of generate's time.")
        live_deals(10 * boards, "golf")
        print(f"With {10 * boards:,} rows:")
        for words in (
            repair,
            "diff live.csv fixed.parquet --game golf",
            f"verify fixed.parquet --range 1-{10 * boards}",
        ):
            seconds, peak = run(words)
            print(f"  {words:<56}{seconds:>6.1f} s{peak:>5.0f} MB", flush=True)


if __name__ == "__main__":
    main()
