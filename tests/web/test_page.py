"""The playable page, in a real browser."""

import json
import os
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
from browsing import PHONE, button_for, check_end, click, figures, needs_chromium, solution
from playwright.sync_api import expect
from support import DATA

from tripeaks_cli.game.gamefile import BUILT_IN

pytestmark = needs_chromium


def test_a_win_by_mouse(visit, cli):
    page = visit("41-43", address="#42", reduced_motion="no-preference")
    page.evaluate("document.addEventListener('tripeaks:end', (e) => window.ended = e.detail)")
    for move in solution(42).split():
        button_for(page, move).click()
    answer = check_end(page, cli, {"number": 42})
    assert answer["moves"] == solution(42)
    reported = json.dumps(page.evaluate("ended"))
    assert cli("replay - --json --game-from game", stdin=reported).json()["status"] == "won"
    page.get_by_role("button", name="Next board").click()
    assert page.url.endswith("#43") and figures(page) == ["28", "0", "0"]
    page.reload()
    page.get_by_role("button", name="How to play").click()
    expect(page.locator("#records")).to_have_text("Your best score is 126, and longest chain 7.")


def test_a_win_by_touch_with_special_cards(visit, cli):
    page = visit("3 --game harbour --scoring microsoft", **PHONE)
    for move in solution(3, game="harbour").split():
        button_for(page, move).tap()
    check_end(page, cli, {"number": 3}, "--game harbour --scoring microsoft")


def test_a_win_by_keyboard_with_hints(visit, cli):
    page = visit("7 --game hill")
    while page.inner_text("#cards-left") != "0":
        page.keyboard.press("h")
        page.wait_for_selector(".hinted:focus")
        page.keyboard.press("Enter")
    check_end(page, cli, {"number": 7}, "--game hill")


def test_a_loss_by_the_keys_for_moving_and_drawing(visit, cli):
    page = visit("42")
    page.keyboard.press("ArrowRight")
    while page.locator(".playable:focus").count() == 0:
        assert page.locator("#stock:focus").count() == 0
        page.keyboard.press("ArrowRight")
    page.keyboard.press("Space")
    page.keyboard.press("Enter")  # The focus has moved to the next card that can be taken.
    assert figures(page) == ["26", "2", "3"]
    for _ in range(23):
        page.keyboard.press("d")
    while page.locator(".playable").count():
        page.locator(".playable").first.press("Enter")
    check_end(page, cli, {"number": 42}, status="lost")
    page.keyboard.press("Control+z")
    expect(page.locator("#end-dialog")).to_be_hidden()


def test_what_is_shown_of_the_cards(visit):
    page = visit("42")
    tableau = page.get_by_role("group", name="Tableau")
    assert tableau.get_by_role("button", name="Face-down card").count() == 18
    assert tableau.locator("svg").count() == 10
    assert page.locator(".playable").get_attribute("aria-label") == "5 of spades, can be taken"
    page.locator("[data-spot='18']").click()
    expect(page.get_by_role("status")).to_contain_text("does not go on")
    for move in solution(42).split():
        click(page, move)
        chain = int(figures(page)[1])
        assert page.inner_text("#banner") == ("Chain of 4!" if chain == 4 else "")
        if chain == 4:
            break
    assert chain == 4


def test_undo_is_offered_where_play_offers_it(visit):
    page = visit("42")
    start = page.locator("#tableau").aria_snapshot()
    click(page, "5S 4S")
    page.keyboard.press("Control+z")
    assert figures(page) == ["27", "1", "1"]
    page.get_by_role("button", name="Undo").click()
    assert page.locator("#tableau").aria_snapshot() == start

    page = visit("1 --game golf")
    click(page, "d")
    page.keyboard.press("Control+z")
    assert page.inner_text("#stock-note") == "Stock: 15" and page.locator("#undo").is_hidden()


def test_a_game_goes_on_after_a_reload(visit, cli):
    page = visit("40-45", address="#42")
    moves = solution(42).split()
    click(page, " ".join(moves[:10]))
    before = page.locator("#tableau").aria_snapshot(), figures(page)
    page.reload()
    assert (page.locator("#tableau").aria_snapshot(), figures(page)) == before
    page.goto(page.url.partition("#")[0])
    page.keyboard.press("Control+z")
    click(page, " ".join(moves[9:]))
    check_end(page, cli, {"number": 42})


@pytest.mark.parametrize(
    "script",
    [
        "Object.defineProperty(window, 'localStorage', { get() { throw new Error('denied'); } })",
        "Storage.prototype.setItem = () => { throw new Error('full'); }",
        "Storage.prototype.getItem = () => '{\"cut'",
        "Storage.prototype.getItem = () => '[null, 7, {\"moves\": 3}]'",
        # The saved game's second move is made illegal.
        "const get = Storage.prototype.getItem; Storage.prototype.getItem = function (key) "
        "{ return get.call(this, key)?.replace('\"4S\"', '{}') ?? null; }",
    ],
)
def test_bad_storage_never_stops_play(visit, script):
    page = visit("42", script=script)
    click(page, "5S 4S")
    assert figures(page) == ["26", "2", "3"]
    page.reload()
    click(page, "d")
    assert page.inner_text("#stock-note") == "Stock: 22"


@pytest.mark.parametrize("calendar", ["daily.csv", "daily.pack"])
def test_the_daily_board(visit, cli, calendar):
    cli("export 41-45 --daily 2027-03-13 -o", calendar)
    # Late in the evening in this time zone, it is already the next day in UTC.
    page = visit(calendar, now="2027-03-14T23:30-07:00", timezone_id="America/Los_Angeles")
    assert page.inner_text("#choose") == "Today's board"
    click(page, "5S 4S")
    page.locator("#choose").click()
    assert page.locator("#nearby button").count() == 2
    page.get_by_role("textbox").fill("2027-03-15")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("not available")
    page.get_by_role("textbox").fill("2027-03-13")
    page.keyboard.press("Enter")
    assert page.url.endswith("#2027-03-13") and figures(page) == ["28", "0", "0"]
    page.goto(page.url.replace("2027-03-13", "2027-03-15"))
    expect(page.get_by_role("status")).to_contain_text("is not available")
    assert figures(page) == ["26", "2", "3"]


def test_a_daily_win_is_confirmed_and_leads_to_no_future_board(visit, cli):
    page = visit("41-45 --daily 2027-03-13", now="2027-03-14T12:00")
    click(page, solution(42))
    check_end(page, cli, {"number": 42})
    assert page.locator("#next").is_hidden()


@pytest.mark.parametrize(
    ("now", "said", "cards"), [("2027-03-01", "first board opens", 0), ("2028-01-01", "latest", 28)]
)
def test_a_day_outside_the_calendar(visit, now, said, cards):
    page = visit("1-3 --daily 2027-03-13", now=now)
    assert said in page.inner_text("#message") and page.locator("#tableau .card").count() == cards


@pytest.mark.parametrize("script", ["", "window.Worker = undefined"])
def test_does_it_still_solve(visit, script):
    page = visit("42", script=script)
    page.get_by_role("button", name="Does it still solve?").click()
    expect(page.get_by_role("status")).to_contain_text("Yes")
    page.evaluate("for (let i = 0; i < 22; i++) document.getElementById('stock').click()")
    page.keyboard.press("c")
    expect(page.get_by_role("status")).to_contain_text("can no longer be won")


def test_a_long_search_ends_undecided_and_leaves_the_page_responsive(visit):
    page = visit("120 --game black-hole --raw")
    page.keyboard.press("c")
    page.get_by_role("button", name="How to play").click()
    assert page.locator("#rules").is_visible() and "Thinking" in page.inner_text("#message")
    expect(page.locator("#message")).to_contain_text("could not decide", timeout=60_000)


def test_names_stay_text(visit):
    name = "</script><img src=x onerror=alert(1)> $& <!--"
    pack = json.loads((DATA / "pack-1" / "levels.json").read_text())
    pack["levels"] = [pack["levels"][0] | {"level": "first"}, pack["levels"][0] | {"level": name}]
    pack["games"] = [game | {"name": "</title><img src=y>"} for game in pack["games"]]
    Path("named.json").write_text(json.dumps(pack))
    page = visit("named.json")
    page.locator("#choose").click()
    page.get_by_role("button", name=name).click()
    page.reload()
    assert page.inner_text("#choose") == name and page.locator("img").count() == 0
    assert page.title() == f"</title><img src=y>: {name}"


FITS = """() => [...document.querySelectorAll("header button, footer button, .card")]
  .filter((element) => element.checkVisibility())
  .map((element) => element.getBoundingClientRect())
  .every((box) => box.left >= 0 && box.top >= 0 && box.right <= innerWidth
    && box.bottom <= innerHeight && box.width >= 30)"""


def test_every_built_in_game_fits_a_phone_and_a_desktop(visit, cli):
    for game in BUILT_IN:
        cli(f"export 1 --game {game} -o {game}.txt")
    page = visit(" ".join(f"{game}.txt" for game in BUILT_IN))
    for width, height in [(360, 640), (1280, 800)]:
        page.set_viewport_size({"width": width, "height": height})
        for number in range(1, len(BUILT_IN) + 1):
            page.goto(f"{page.url.partition('#')[0]}#{number}")
            expect(page.locator("#choose")).to_have_text(f"Board {number}")
            assert page.evaluate(FITS), (width, BUILT_IN[number - 1])


def test_reduced_motion_stops_the_animations(visit):
    count = "() => { document.getElementById('stock').click(); return document.getAnimations() }"
    assert visit("1", reduced_motion="no-preference").evaluate(count)
    assert not visit("1").evaluate(count)


def test_the_page_works_from_a_static_host(browser, cli):
    cli("export 42 -o index.html")
    handler = partial(SimpleHTTPRequestHandler, directory=os.getcwd())
    with HTTPServer(("127.0.0.1", 0), handler) as server, browser.new_context() as context:
        threading.Thread(target=server.handle_request, daemon=True).start()
        page = context.new_page()
        page.goto(f"http://127.0.0.1:{server.server_port}/")
        page.keyboard.press("h")
        expect(page.locator(".hinted")).to_be_focused()
