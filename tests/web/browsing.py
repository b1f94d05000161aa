"""The helpers of the tests that open the page in a real browser."""

import json
import os
import shutil

import pytest
from playwright.sync_api import expect

import tripeaks_cli

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
USUAL = {"viewport": {"width": 640, "height": 500}, "reduced_motion": "reduce"}
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}

# In CI these tests are never skipped, so they fail there if Chromium is missing.
needs_chromium = pytest.mark.skipif(not (CHROMIUM or os.getenv("CI")), reason="needs Chromium")


def button_for(page, move):
    if move == "d":
        return page.locator("#stock")
    card, _, spot = move.partition("@")
    return page.locator(f"[data-spot='{spot}']" if spot else f".playable[data-card='{card}']")


def click(page, moves):
    """Make moves without the mouse, which would wait for the screen to be painted each time."""
    for move in moves.split():
        button_for(page, move).dispatch_event("click")


def figures(page):
    return page.locator("header dd").all_inner_texts()


def solution(board, **options):
    return tripeaks_cli.solve(board, **options)["solution"]


def check_end(page, cli, board, flags="", status="won"):
    """Check that `replay` agrees with everything on the end screen."""
    expect(page.get_by_role("heading", name=f"You {status}")).to_be_visible()
    row = json.dumps(board | {"moves": page.locator("#move-list").input_value()})
    answer = cli(f"replay - --json {flags}", stdin=row).json()
    shown = [page.inner_text(f"#{name}") for name in ("end-score", "end-chain", "end-moves", "par")]
    assert answer["status"] == status
    assert shown == [
        f"{answer['score']:,}",
        str(answer["longest_chain"]),
        str(answer["move_count"]),
        f"Par {answer['par']}",
    ]
    return answer
