"""The page across days, reloads and tabs, for every player, and inside other people's sites."""

import json
import re
from datetime import datetime
from html import escape
from pathlib import Path

import pandas as pd
import pytest
from browsing import PHONE, button_for, check_end, click, figures, needs_chromium, solution
from playwright.sync_api import expect
from support import DATA, ROOT

pytestmark = needs_chromium

DAILY = "41-45 --daily 2027-03-13"
HEAR = "window.ended = []; addEventListener('tripeaks:end', (e) => ended.push(e.detail), true)"


def set_clock(page, moment):
    page.clock.set_fixed_time(datetime.fromisoformat(moment))


def choose(page, name):
    page.locator("#choose").click()
    page.get_by_role("textbox").fill(name)
    page.get_by_role("button", name="Open").click()


def lose(page):
    page.evaluate("""() => {
      const find = (selector) => document.querySelector(selector);
      const next = () => find("#stock:not(.empty)") ?? find(".playable");
      while (next()) next().click();
    }""")
    expect(page.get_by_role("heading", name="You lost")).to_be_visible()


def second_tab(page, address=""):
    other = page.context.new_page()
    other.goto(page.url.partition("#")[0] + address)
    return other


# --- Each day


def test_midnight_opens_the_new_board_unless_a_game_has_begun(visit):
    page = visit(DAILY, now="2027-03-12T23:59")
    assert "first board opens" in page.inner_text("#message")
    set_clock(page, "2027-03-13T00:00")
    expect(page.locator("#tableau .card").last).to_be_visible()
    set_clock(page, "2027-03-14T00:00")
    expect(page).to_have_title(re.compile("Mar 14"))
    click(page, "5S 4S")
    set_clock(page, "2027-03-15T00:00")
    expect(page.locator("#choose")).to_have_text("Mar 14, 2027")
    assert "new board" in page.inner_text("#message")
    page.reload()
    assert figures(page) == ["26", "2", "3"] and "#" not in page.url
    page.locator("#choose").click()
    page.get_by_role("button", name="Today", exact=True).click()
    assert page.inner_text("#choose") == "Today's board" and "#" not in page.url
    page.go_back()
    expect(page.locator("#choose")).to_have_text("Mar 14, 2027")
    assert "Mar 15" in second_tab(page).title()


def test_results_are_kept_and_marked(visit, cli):
    page = visit("40-45 --daily 2027-03-11", now="2027-03-14T12:00")
    for day, number in [("Mar 13", 42), ("today", 43)]:
        choose(page, day)
        click(page, solution(number))
        page.reload()
        assert figures(page)[0] == "0"
    page.get_by_role("button", name="Show the result").click()
    check_end(page, cli, {"number": 43})
    assert page.inner_text("#outcome-progress") == "2 daily wins in a row"
    page.get_by_role("button", name="Play again").click()
    click(page, "d")
    choose(page, "Mar 12, 2027")
    lose(page)
    page.keyboard.press("Escape")
    expect(page.locator("main :focus, footer :focus")).to_be_visible()
    choose(page, "2027-03-11")
    click(page, "d")
    page.locator("#choose").click()
    labels = page.locator("#nearby button").evaluate_all("(all) => all.map((b) => b.ariaLabel)")
    assert labels == ["Mar 14, won", "Mar 13, won", "Mar 12, lost", "Mar 11, unfinished"]
    for day, run in [("15", "2 daily wins in a row"), ("16", "")]:
        set_clock(page, f"2027-03-{day}T12:00")
        page.reload()
        assert page.inner_text("#progress") == run


def test_a_pack_opens_at_the_first_level_not_won(visit):
    pack = DATA / "pack-2" / "levels.json"
    levels = json.loads(pack.read_text())["levels"]
    page = visit("", pack)
    click(page, levels[0]["solution"])
    page.get_by_role("button", name="Next board").click()
    assert page.evaluate("document.activeElement.matches('.card')")
    assert page.inner_text("#narration").startswith(levels[1]["level"])
    assert second_tab(page).inner_text("#progress") == "Level 2 of 3"
    choose(page, "Level 3")
    assert page.inner_text("#choose") == levels[2]["level"]


def test_every_board_can_be_reached(visit):
    page = visit("1-60")
    choose(page, "042")
    assert page.inner_text("#choose") == "Board 42"
    page.locator("#choose").click()
    listed = []
    for _ in range(3):
        listed += page.locator("#nearby button").all_inner_texts()
        page.get_by_role("button", name="Next page").click()
    assert sorted(map(int, listed)) == list(range(1, 61))


# --- Never losing a game


def test_restart_asks_first(visit):
    page = visit("42")
    click(page, "5S 4S")
    for answer, expected in [("Keep playing", "26"), ("Start again", "28")]:
        page.get_by_role("button", name="Restart").click()
        page.get_by_role("button", name=answer).click()
        page.reload()
        assert figures(page)[0] == expected


@pytest.mark.parametrize("size", [(390, 664), (320, 460), (360, 480), (740, 280)], ids=str)
def test_a_small_screen(visit, size):
    page = visit("42", **PHONE | {"viewport": dict(zip(("width", "height"), size, strict=True))})

    def boxes(selector):
        script = "(all) => all.map((each) => each.getBoundingClientRect().toJSON())"
        return page.locator(selector).evaluate_all(script)

    def overlap(some, others):
        return any(
            a["left"] < b["right"]
            and b["left"] < a["right"]
            and a["top"] < b["bottom"]
            and b["top"] < a["bottom"]
            for a in boxes(some)
            for b in boxes(others)
        )

    assert boxes("#tableau .card")[0]["width"] > 28
    assert page.evaluate("document.documentElement.scrollHeight") <= size[1]
    for move in solution(42).split():
        click(page, move)
        if figures(page)[1] == "4":
            break
    assert boxes("#banner span") and not overlap("#banner span", ".card")
    footer = boxes("footer button")
    lose(page)
    assert boxes("footer button") == footer
    assert not overlap("#end-dialog .actions button", "#stock")
    page.get_by_role("button", name="Play again").tap()
    page.reload()
    assert page.inner_text("#message") == "You lost this board."


def test_a_double_tap_or_a_held_key_draws_once(visit):
    page = visit("1 --game golf", **PHONE)
    page.locator("#stock").dblclick()
    assert page.inner_text("#stock-note") == "Stock: 15"
    page.locator("#stock").tap()
    assert page.inner_text("#stock-note") == "Stock: 14"
    page.locator("#stock").focus()
    for key in ["d"] * 5 + ["Enter"] * 5:
        page.keyboard.down(key)
    assert page.inner_text("#stock-note") == "Stock: 12"


@pytest.mark.parametrize(
    "script", ["", "addEventListener('storage', (e) => e.stopImmediatePropagation())"]
)
def test_an_older_tab_catches_up(visit, script):
    old = visit("42", script=script)
    new = second_tab(old)
    click(new, "5S 4S")
    if script:  # This tab did not hear of the change, as if it had been frozen.
        old.wait_for_function(
            "localStorage.length > 2 && JSON.stringify(localStorage).includes('4S')"
        )
        click(old, "d")
    expect(old.locator("#message")).to_contain_text("another tab")
    new.reload()
    assert figures(old) == figures(new) == ["26", "2", "3"]
    assert new.inner_text("#stock-note") == "Stock: 23"


def test_each_page_of_a_site_remembers_its_own_board(visit, cli):
    page = visit("40-45", address="#42")
    click(page, "5S")
    cli("export 1-3 --game golf -o golf.html")
    golf = page.context.new_page()
    golf.goto(Path("golf.html").resolve().as_uri())
    click(golf, "d")
    assert second_tab(page).inner_text("#choose") == "Board 42"


def test_new_best_belongs_to_the_game_that_holds_the_record(visit):
    page = visit("41-43", address="#42")
    moves = solution(42).split()
    other = second_tab(page, "#41")
    click(page, " ".join(moves[:-1]))
    page.reload()
    click(page, moves[-1])
    expect(page.locator("#best-chain")).to_have_text("New best!")
    lose(other)
    assert other.inner_text("#best-score") == "Best 126"
    page.get_by_role("button", name="Play again").click()
    click(page, " ".join(moves))
    expect(page.locator("#best-score")).to_have_text("Best 126")


def test_what_release_2_1_0_stored_survives(visit):
    # Do not fill the storage with `script`. For a file, Chromium sometimes discards the storage of
    # a page that used it so early.
    page = visit("41-43")
    stored = (DATA / "page-storage-1.json").read_text()
    page.evaluate(f"Object.assign(localStorage, {stored}); history.replaceState(null, '')")
    page.reload()
    assert figures(page) == ["26", "0", "3"] and page.inner_text("#choose") == "Board 42"
    click(page, "d")
    page.reload()
    assert page.inner_text("#stock-note") == "Stock: 21"
    page.locator("#help").click()
    assert page.inner_text("#records") == "Your best score is 3, and longest chain 2."


# --- Hints and help


@pytest.mark.parametrize("boards", ["51 --game black-hole", "2 --game quarry", "3 --game golf"])
def test_hints_win_from_the_start_even_without_a_worker(visit, boards):
    page = visit(boards, script="window.Worker = undefined")
    page.evaluate("""() => {
      const hint = document.getElementById("hint");
      while (!hint.disabled) hint.click(), document.querySelector(".hinted").click();
    }""")
    assert figures(page)[0] == "0"


def test_what_a_screen_reader_is_told(visit):
    page = visit("7 --game golf")
    expect(button_for(page, "QD")).to_have_accessible_description(
        "Column 2. Lies on: 7 of clubs, 9 of hearts, Ace of clubs, 4 of diamonds."
    )
    click(page, "QD")
    assert "Uncovered: 7 of clubs." in page.inner_text("#narration")
    for game, phrases in [
        ("harbour", ["cut the rope of"]),
        ("windmill", ["Changed rank: now"]),
        ("quarry", ["Burning: "]),
    ]:
        page, told = visit(f"3 --game {game}"), ""
        for move in solution(3, game=game).split():
            told += page.inner_text("#narration")
            click(page, move)
        assert all(phrase in told for phrase in phrases), game


def test_how_to_play_fits_the_game(visit):
    texts = []
    for boards in ("42 --scoring microsoft", "1 --game black-hole"):
        page = visit(boards, viewport={"width": 900, "height": 700})
        page.locator("#help").click()
        texts.append(page.inner_text("#help-dialog"))
    for phrase in (
        "A draw ends the chain",
        "and the stock is empty",
        "500, then 1000",
        "D to draw",
    ):
        assert phrase in texts[0] and phrase not in texts[1]
    assert "Here it is 45" in texts[0]


def test_forced_colours_keep_the_backs_and_rings(visit):
    page = visit("42", forced_colors="active")
    style = "(element, name) => getComputedStyle(element)[name]"
    assert "gradient" in page.locator(".back").first.evaluate(style, "backgroundImage")
    assert "255, 203, 61" in page.locator(".playable").evaluate(style, "boxShadow")


# --- For the site's owner


@pytest.mark.parametrize("sandbox", ["", 'sandbox="allow-scripts"'])
def test_inside_a_frame(visit, sandbox):
    page = visit("41-43")
    source = escape(Path("play.html").read_text())
    page.set_content(f'<iframe {sandbox} width="600" height="480" srcdoc="{source}"></iframe>')
    frame = page.frame_locator("iframe")
    choose(frame, "42")
    expect(frame.locator("#choose")).to_have_text("Board 42")
    frame.locator("#help").click()
    frame.get_by_role("button", name="Close").click()
    click(frame, "5S")
    assert figures(frame) == ["27", "1", "1"]


def test_a_strict_policy_is_explained_and_the_manuals_policy_works(visit):
    page = visit("42")
    [needed] = re.findall(
        r"Content-Security-Policy: (.*)", (ROOT / "docs/reference/web.md").read_text()
    )
    html = Path("play.html").read_text()
    for policy, runs in [("default-src 'self'", False), (needed, True)]:
        tag = f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        Path("play.html").write_text(html.replace("<head>", f"<head>{tag}"))
        page.add_init_script("addEventListener('securitypolicyviolation', () => window.hit = true)")
        page.reload()
        assert page.get_by_text("cannot start").is_visible() != runs
    page.keyboard.press("h")
    expect(page.locator(".hinted")).to_be_focused()
    assert not page.evaluate("window.hit")


def test_the_end_is_reported_once_with_its_rules(visit, cli):
    page = visit(
        "42 --no-wrap --stock 20", script=HEAR, permissions=["clipboard-read", "clipboard-write"]
    )
    lose(page)
    page.get_by_role("button", name="Copy").click()
    assert page.evaluate("navigator.clipboard.readText()").startswith("TriPeaks, board 42\nd d")
    page.keyboard.press("Control+z")
    lose(page)
    [ended] = page.evaluate("ended")
    assert (ended["wrap"], ended["stock_size"]) == (False, 20)
    assert cli("replay - --json --no-wrap --stock 20", stdin=json.dumps(ended)).json()["legal"]
    cli("replay -", stdin=json.dumps(ended), status=1)


def test_collected_games_lead_to_the_guides_ranking(visit, cli):
    manual = (ROOT / "docs/reference/web.md").read_text()
    [script] = re.findall(r"<script>(.*?)</script>", manual, re.DOTALL)
    page = visit(
        "42-43", script="window.sent = ''; navigator.sendBeacon = (_, body) => sent += body"
    )
    page.on("dialog", lambda prompt: prompt.accept("north"))
    page.evaluate(f"() => {{ {script} }}")
    click(page, solution(42))
    page.get_by_role("button", name="Next board").click()
    lose(page)
    Path("games.jsonl").write_text(page.evaluate("sent"))
    cli("replay games.jsonl --game-from game -o checked.csv")
    checked = pd.read_csv("checked.csv")[["player", "number", "status"]]
    assert checked.values.tolist() == [["north", 42, "won"], ["north", 43, "lost"]]
