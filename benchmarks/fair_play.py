"""Check that fair boards can be won, and that `review` tells a weak player from a strong one."""

import tempfile
import time
from pathlib import Path

import tripeaks_cli
from tripeaks_cli.options import FAIR

# No player was tuned on these boards.
BOARDS = "2000001-2002000"
REVIEWED = "2000001-2000015"


def fair_boards(game: str, folder: Path) -> None:
    boards = tripeaks_cli.load(BOARDS, game=game, extras="fairness")
    is_fair = boards.fairness >= FAIR
    print(f"{game}: {is_fair.mean():.1%} of {len(boards):,} boards are fair")
    for name, kept in (("fair", is_fair), ("other", ~is_fair)):
        path = folder / f"{name}.csv"
        boards[kept].head(400).to_csv(path, columns=["number", "deal"], index=False)
        expert = tripeaks_cli.simulate(path, game=game, strategies="expert").iloc[0]
        print(f"  expert wins {expert['win_rate']:.1%} of {expert['games']} {name} boards")


def mistakes(game: str, folder: Path) -> None:
    for player in ("greedy", "expert"):
        log = folder / f"{game}-{player}.jsonl"
        tripeaks_cli.simulate(REVIEWED, game=game, strategies=player, log=log)
        start = time.process_time()
        games = tripeaks_cli.review(log)
        seconds = (time.process_time() - start) / len(games)
        count = sum(map(len, games.mistakes))
        print(f"  {player} makes {count} mistakes in {len(games)} games, {seconds:.1f} s a review")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        for each in ("tripeaks", "golf"):
            fair_boards(each, Path(temporary))
            mistakes(each, Path(temporary))
