import twins
from support import TRIPEAKS, deck_of, each_reference, each_rules, late_positions, read_csv

import tripeaks_cli
from tripeaks_cli.game.cards import spell
from tripeaks_cli.game.position import Position
from tripeaks_cli.solver.inputs import Positions
from tripeaks_cli.solver.optima import best_line, optima

COLUMNS = ("best_score", "best_winning_score", "best_chain")


def expected(row, prefix):
    return tuple(int(row[prefix + name]) if row[prefix + name] else None for name in COLUMNS)


def replayed(start):
    """The value of each goal's line under the referee."""
    start = start._replace(score=0, longest_chain=start.chain)
    lines = [best_line(start, goal) for goal in ("score", "winning-score", "chain")]
    best, winning, chain = (None if line is None else start.after(spell(line)) for line in lines)
    assert winning is None or winning.status == "won"
    return best.score, winning and winning.score, chain.longest_chain


@each_reference
def test_reference_values(cli, rules, prefix):
    rows = read_csv(f"{rules.game}.csv")
    deals = "\n".join(row["deal"] for row in rows)
    found = cli("export - --format jsonl --columns", ",".join(COLUMNS), *rules.flags(), stdin=deals)
    assert [tuple(line.values()) for line in found.lines()] == [expected(r, prefix) for r in rows]


@each_reference
def test_lines_replay_to_the_reference_values(rules, prefix):
    for row in read_csv(f"{rules.game}.csv")[:25]:
        assert replayed(Position.opening(rules, deck_of(row["deal"]))) == expected(row, prefix)


@each_rules
def test_mid_game_agrees_with_the_twin(rules):
    starts = late_positions(rules, 30, most_left=14)
    truth = [twins.optima(start) for start in starts]
    values = zip(*(column.tolist() for column in optima(Positions.of(starts))), strict=True)
    assert [(best, None if won < 0 else won, chain) for best, won, chain in values] == truth
    assert [replayed(start) for start in starts] == truth


def test_after_counts_the_whole_game():
    whole = tripeaks_cli.solve(42, goal="score")
    moves = whole["solution"].split()
    rest = tripeaks_cli.solve(42, goal="score", after=" ".join(moves[:10]))
    assert rest["score"] == whole["score"]
    opening = Position.opening(TRIPEAKS, deck_of(whole["deal"]))
    assert opening.after(" ".join([*moves[:10], rest["solution"]])).score == whole["score"]


def test_no_winning_line_is_null():
    answer = tripeaks_cli.solve(1, game="golf", raw=True, goal="winning-score")
    assert (answer["solvable"], answer["solution"], answer["score"]) == (False, None, None)
