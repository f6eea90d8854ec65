"""The studio in Chromium. In every test the console must stay empty, and nothing may be fetched from outside."""

import http.client
import re
import shutil
from functools import partial

import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect

import volleysim as vs
from examples.pig import Pig
from tests.studio.driving import ROOT, Tab, serving
from tests.views.test_browser import browser  # noqa: F401
from volleysim.analysis import ALL_METRICS
from volleysim.storage import rules_text

pytestmark = pytest.mark.slow

PIG, SMALL = Pig(target=10), vs.Trolley(target=4, offense_dice=3)
MARKUP = "<img src=x onerror=alert(1)>{{7*7}}`${1}`</script>"
#: A user's game with a field of its own, which holds up all work on it.
OWN_GAME = """
import time
from pydantic import Field
from pig import Pig

class Slow(Pig):
    name, title = "slow", "Slow Pig"
    target: int = 10
    nap: int = Field(0, ge=0, le=9000, title="Nap", description="Tenths of a second to doze.")

    def begin(self):
        for _ in range(self.nap):
            time.sleep(0.1)
        return super().begin()
"""
read_workbook = partial(pd.read_excel, engine="openpyxl")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("studio")
    shutil.copy(ROOT / "examples" / "pig.py", home)
    (home / "slow.py").write_text(OWN_GAME)
    return home


@pytest.fixture(scope="module")
def server(home):
    with serving("slow.py:Slow --encoding cp1251", home) as server:
        yield server


@pytest.fixture(scope="module")
def context(browser):  # noqa: F811
    return browser.new_context(viewport={"width": 1280, "height": 720})


@pytest.fixture
def visit(context, server, home):
    tabs = []

    def visit(game="slow", rules=None, *, afresh=True, server=server):
        tabs.append(tab := Tab(context, server, game))
        if afresh:
            tab.start_from(rules)
        return tab

    shutil.rmtree(home / "kept", ignore_errors=True)
    yield visit
    for tab in tabs:
        tab.page.close()
    assert [problem for tab in tabs for problem in tab.problems] == []


def shows_balance_of(tab, game, policy=None):
    metrics = vs.balance(game, policy, rng=0).metrics
    for name in "first_seat", "skill", "blowout":
        expect(tab.figure(name)).to_have_text(ALL_METRICS[name].bare(metrics[name]))


def test_an_edit_shows_its_figures_beside_a_baseline_that_moves_and_all_can_be_undone(visit, tmp_path):
    tab = visit()
    tab.shows(".help", "Tenths of a second to doze. From 0 to 9,000.")
    shows_balance_of(tab, PIG)
    tab.put("Points to win", 14)
    shows_balance_of(tab, Pig(target=14))
    tab.shows(".told", "It takes 14 points to win, not 10.")
    tab.shows(".basis", "Exact with optimal play")
    change = vs.compare(PIG, Pig(target=14))
    for _, *cells, _ in change.rows[:2]:
        tab.shows(".worded tr", "".join(cells))
    table = read_workbook(tab.download("Download table", tmp_path), index_col="metric")
    assert table["difference"].tolist() == pytest.approx(change.to_frame()["difference"].tolist())

    tab.button("Make this the baseline").click()
    tab.shows(".note", "except: It takes 14 points to win")
    tab.box("Points to win").press("ArrowUp")
    tab.shows(".told", "It takes 15 points to win, not 14.")
    tab.page.keyboard.press("Control+z")
    tab.shows(".told", "These rules are the baseline")
    tab.button("Undo").click()
    tab.shows(".told", "It takes 14 points to win, not 10.")
    tab.button("Redo").click()
    tab.shows(".told", "These rules are the baseline")
    for policy, name in ("random", "random"), (None, "the best"):
        tab.choose("Both sides are played by", name)
        shows_balance_of(tab, Pig(target=14), policy)


def test_it_works_from_the_keyboard(visit):
    tab = visit()
    keys = tab.page.keyboard
    tab.box("Points to win").focus()
    for key in "Tab", "2", "Tab", "ArrowUp":
        keys.press(key)
    shows_balance_of(tab, Pig(target=10, start=(2, 1)))
    tab.page.get_by_role("tab", name="Balance").focus()
    for key in "ArrowRight", "Enter":
        keys.press(key)
    expect(tab.box("Goal for first seat wins")).to_be_visible()
    assert tab.page.locator(".answers").evaluate("part => part.scrollWidth <= part.clientWidth")


def test_a_bad_value_is_explained_beside_its_field_and_the_other_edits_stay(visit):
    tab = visit()
    tab.put("Points to win", 12)
    tab.put("Lead to win", MARKUP)
    tab.put("Second seat's starting score", 3)
    tab.shows(".rule:has([aria-label='Lead to win']) .problem", "Lead to win must be a whole number")
    expect(tab.box("Lead to win")).to_have_value(MARKUP)
    tab.shows(".changes", "leave out 1 value marked in red: Lead to win.")
    shows_balance_of(tab, Pig(target=12, start=(0, 3)))
    tab.reload()
    expect(tab.box("Lead to win")).to_have_value(MARKUP)
    tab.put("Lead to win", 1)
    expect(tab.page.locator(".problem:visible")).to_have_count(0)


def test_older_figures_go_at_once_and_slow_work_can_be_cancelled_while_the_page_goes_on(visit):
    tab = visit()
    shows_balance_of(tab, PIG)
    tab.put("Nap", 9000)
    assert tab.page.locator(".figure").all_inner_texts() == ["…"] * 4
    assert tab.page.locator("h1, .worded, .badge").count() == 0
    tab.shows(".working", "Measuring…")
    tab.save("Sleepy")
    tab.button("Cancel measuring").click()
    expect(tab.button("Try again")).to_be_visible()
    tab.button("Try again").click()
    tab.shows(".working", "Measuring…")
    tab.put("Nap", 0)
    shows_balance_of(tab, PIG)


def test_a_half_typed_number_does_not_stay_in_force(visit):
    tab = visit()
    for ending, shown in ("Escape", "10"), ("Enter", "6000"):
        tab.box("Points to win").select_text()
        tab.page.keyboard.type("6")
        tab.shows(".told", "It takes 6 points to win")
        tab.page.keyboard.type("000")
        tab.page.keyboard.press(ending)
        tab.shows(".told", "These rules are the baseline")
        expect(tab.box("Points to win")).to_have_value(shown)
    tab.shows(".rule .problem", "For now it stays 10.")
    shows_balance_of(tab, PIG)


def test_a_match_may_end_at_a_round_limit_in_a_draw(visit):
    tab = visit("trolley", SMALL)
    tab.put("Points to win", "")
    tab.put("Most rounds", 4)
    tab.box("A tie after the last round").select_option("draw")
    game = SMALL.replace(target=None, round_limit=4, on_tie="draw")
    shows_balance_of(tab, game)
    tab.shows(".worded tr:has-text('Draws')", ALL_METRICS["draws"].format(vs.balance(game).metrics["draws"]))


def test_rules_that_are_too_large_to_solve_fall_back_to_a_quicker_player(visit):
    tab = visit("trolley")
    tab.put("Points to win", 300)
    tab.shows(".worded", "Baseline")
    assert "optimal" not in tab.page.locator(".basis").inner_text()


def test_a_pointless_job_is_stopped_and_one_that_waits_says_for_what(visit):
    tab = visit()
    tab.sweep("Nap", "0, 9000")
    tab.shows(".working", "of 2 pairings")
    tab.reload()
    tab.shows(".working", "of 2 pairings")
    tab.open("Strategy")
    tab.button("Work them out").click()
    tab.shows(".working", "waiting for the sweep for Slow Pig")
    tab.put("Points to win", 11)
    tab.shows(".stale", "so it was stopped")
    shows_balance_of(tab, Pig(target=11))

    tab.sweep("Nap", "0, 9000")
    tab.shows(".working", "of 2 pairings")
    tab.page.locator(".game").click()
    tab.page.get_by_role("option", name="Trolley").click()
    expect(tab.box("Offense's dice")).to_be_visible()
    back = visit(afresh=False)
    back.open("Sweep")
    back.shows(".stale", "Cancelled.")


def test_a_report_is_played_as_the_page_is_and_waits_through_a_reload(visit, tmp_path):
    tab = visit()
    tab.choose("Both sides are played by", "random")
    tab.sweep("Nap", "0, 9000")
    tab.shows(".working", "of 2 pairings")
    tab.button("Download report").click()
    tab.box("Notes for its readers, if any").fill("Why & how")
    tab.put("Title, if any", "Second <draft>")
    tab.shows(".report", "waiting for the sweep")
    tab.reload()
    tab.button("Cancel sweeping").click()
    page = tab.download("Download it", tmp_path).read_text("utf-8")
    first_seat = ALL_METRICS["first_seat"].bare(vs.balance(PIG, "random").metrics["first_seat"])
    assert [text for text in ("Second &lt;draft&gt;", "Why &amp; how", first_seat, "<svg") if text not in page] == []
    tab.button("Dismiss").click()
    expect(tab.button("Download it")).to_be_hidden()


def test_the_tab_that_orders_a_report_gets_it_at_once_and_its_title_is_remembered(visit, tmp_path):
    tab = visit()
    tab.button("Download report").click()
    expect(tab.box("Title, if any")).to_be_focused()
    tab.box("Title, if any").fill("Draft")
    tab.button("Not now").click()
    expect(tab.box("Title, if any")).to_have_count(0)
    tab.button("Download report").click()
    expect(tab.box("Title, if any")).to_have_value("Draft")
    assert "<h1>Draft" in tab.download("Write the report", tmp_path).read_text("utf-8")
    tab.button("Dismiss").click()


def test_goals_stay_in_their_rows_and_the_headline_counts_only_what_is_on_the_screen(visit):
    tab = visit()
    tab.open("Goals")
    tab.shows(".brief .meaning", ALL_METRICS["blowout"].meaning)
    tab.box("Goal for blowouts").fill("")
    tab.box("Goal for wins against random play").select_text()
    tab.page.keyboard.type("at least 1%\n", delay=20)
    tab.put("Goal for first seat wins", "45% to 95%")
    tab.shows(".verdict", "Every goal is met.")
    assert [box.input_value() for box in tab.page.locator(".brief .box").all()][:3] == ["45% to 95%", "", "at least 1%"]
    tab.put("Goal for first seat wins", "even")
    tab.shows(".verdict", "2 of 3 goals met. 1 goal in red cannot be judged.")
    tab.put("Goal for first seat wins", "49 to 51")
    tab.shows(".brief tr:has-text('First seat wins')", "missed: too high")
    tab.put("Points to win", 11)
    tab.put("Pace", "20 s")
    expect(tab.figure("minutes")).to_be_visible()
    tab.button("Undo").click()
    expect(tab.box("Pace")).to_have_value("")
    expect(tab.box("Points to win")).to_have_value("11")
    tab.box("Add a goal for").click()
    expect(tab.page.get_by_role("option", name="Mean winning margin")).to_be_visible()
    expect(tab.page.get_by_role("option", name="Viable picks")).to_have_count(0)


def test_a_brief_gets_a_suggestion_that_meets_it(visit):
    tab = visit()
    tab.open("Goals")
    for figure in "blowouts", "mean length", "wins against random play":
        tab.put(f"Goal for {figure}", "")
    tab.put("Goal for first seat wins", "<=65%")
    tab.shows(".verdict", "0 of 1 goal met.")
    tab.choose("Search", "Quick")
    tab.choose("It may change (anything, if blank)", "Start")
    tab.page.keyboard.press("Escape")
    tab.button("Suggest changes").click()
    tab.shows(".suggestion", "The second seat starts with")
    tab.button("Apply suggestion 1").click()
    tab.shows(".verdict", "Every goal is met.")
    expect(tab.button("Suggest changes")).to_be_disabled()
    tab.shows(".told", "The second seat starts with")
    expect(tab.page.locator(".suggestion")).to_have_count(0)
    tab.button("Use the default brief").click()
    expect(tab.box("Goal for first seat wins")).to_have_value("48% to 52%")


def test_a_sweep_has_its_chart_and_table_until_the_rules_change(visit, tmp_path):
    tab = visit()
    tab.sweep("Points to win", "9 to 3")
    tab.shows(".panel .problem", "empty range")
    tab.choose("Chart", "Blowouts")
    tab.put("Values, such as 5 to 25, or 1, 2, 4", "6-8")
    expect(tab.page.locator(".problem:visible")).to_have_count(0)
    expect(tab.page.locator(".chart")).to_have_count(2)
    table = read_workbook(tab.download("Download table", tmp_path))
    expected = vs.sweep(PIG, {"target": range(6, 9)}, metrics=["blowout"]).to_frame()
    assert table["blowout"].tolist() == pytest.approx(expected["blowout"].tolist())
    tab.put("Lead to win", 2)
    expect(tab.page.locator(".chart")).to_have_count(0)
    tab.button("Undo").click()
    expect(tab.page.locator(".chart")).to_have_count(2)


def test_playtests_are_judged_and_give_the_pace(visit, tmp_path):
    tab = visit()
    tab.open("Playtests")
    assert "first score" in read_workbook(tab.download("Download a blank sheet", tmp_path)).columns
    tab.upload("Upload a score sheet…", "evening.csv", "first score,second score\n10,4\n11,lots\n")
    tab.shows(".problem", 'evening.csv, row 3, column "second score"')
    tab.upload("Upload a score sheet…", "evening.csv", "first score,second score\n10,много\n".encode("cp1251"))
    tab.shows(".problem", "много")
    played = [vs.replay(PIG, rng=1, match=number) for number in range(12)]
    rows = "".join(f"{each.score[0]};{each.score[1]};{each.length};{each.length / 2}\n" for each in played)
    tab.upload("Upload a score sheet…", "evening.csv", f"first score;second score;rounds;minutes\n{rows}")
    tab.shows(".panel h2", "12 matches")
    tab.shows(".figures th", re.compile("^Winner's score"))
    tab.button("Use this pace, 30 seconds").click()
    expect(tab.figure("minutes")).to_have_text(f"{vs.balance(PIG).metrics['mean_length'].value / 2:.1f}")


def test_a_match_is_told_roll_by_roll_and_played_by_the_chosen_player(visit):
    tab = visit()
    tab.choose("Both sides are played by", "random")
    tab.shows(".basis", "with random play")
    tab.open("A match")
    for number in 0, 1:
        tab.shows(".note", f"Match {number} of seed 0")
        steps = vs.replay(PIG, "random", "random", rng=0, match=number).steps
        assert tab.page.locator(".story p").all_inner_texts() == ["\n".join(step.lines) for step in steps]
        tab.button("Another match").click()


def test_variants_are_shared_by_tabs_and_compared_and_their_words_stay_text(visit, home, tmp_path):
    tab, other = visit(), visit(afresh=False)
    other.open("Variants")
    tab.put("Points to win", 7)
    tab.save(f"../{MARKUP}", MARKUP)
    other.put("Points to win", 13)
    other.save("Long")
    other.shows(".variant", f"../{MARKUP}")
    other.shows(".remark", MARKUP)
    other.button("Compare side by side").click()
    rates = [f"{vs.solve(Pig(target=target)).value:.1%}" for target in (13, 7, 13)]
    other.shows(".figures tr", "".join(rates))
    other.button(f"Open ../{MARKUP}").click()
    expect(tab.box("Points to win")).to_have_value("7")
    assert "\ntarget = 13\n" in other.download("Download Long", tmp_path).read_text()
    other.button(f"Remove ../{MARKUP}").dblclick(delay=100)
    expect(other.page.locator(".variant")).to_have_count(1)
    other.button("Undo").click()
    expect(other.page.locator(".variant")).to_have_count(2)
    other.button("Remove Long").click()
    other.page.get_by_text("Removed variants").click()
    other.button("Bring back Long").click()
    expect(other.button("Open Long")).to_be_visible()
    assert len(list(home.glob("kept/slow/*.toml"))) == 2


def test_a_kill_and_a_stop_lose_nothing_and_the_first_compile_is_explained(visit, home, tmp_path):
    command = f"{home / 'slow.py'}:Slow"
    with serving(command, tmp_path, NUMBA_CACHE_DIR=str(tmp_path / "compiled"), PYTHONPATH=str(ROOT)) as first:
        tab = visit(afresh=False, server=first)
        tab.shows(".working", "Compiling for this computer")
        tab.put("Points to win", 8)
        tab.save("Before the crash")
        tab.button("Make this the baseline").click()
        tab.put("Points to win", 9)
        tab.put("Lead to win", "lots")
        first.process.kill()
        tab.page.close()
        tab.problems.clear()  # It has lost its server.
    with serving(command, tmp_path) as second:
        tab = visit(afresh=False, server=second)
        tab.shows(".told", "It takes 9 points to win, not 8.")
        expect(tab.box("Lead to win")).to_have_value("lots")
        tab.open("Goals")
        tab.put("Goal for first seat wins", "49 to 51")
        tab.page.close()
    with serving(command, tmp_path) as third:
        tab = visit(afresh=False, server=third)
        tab.open("Goals")
        expect(tab.box("Goal for first seat wins")).to_have_value("49 to 51")
        tab.open("Variants")
        tab.button("Open Before the crash").click()
        expect(tab.box("Points to win")).to_have_value("8")
        tab.page.close()


def test_rules_for_another_game_open_there_and_download(visit, tmp_path):
    tab, game = visit(afresh=False), SMALL
    tab.upload("Open rules…", "house.toml", 'game = "trolley"\ntargte = 4')
    tab.shows(".notice", 'house.toml: unknown field "targte"')
    tab.upload("Open rules…", "big.toml", b"#" * 5_000_001)
    tab.shows(".notice", "5 MB at most")
    tab.upload("Open rules…", "house.toml", rules_text(game))
    expect(tab.box("Offense's dice")).to_have_value("3")
    tab.button("Make this the baseline").click()
    tab.box("Who takes offense next").select_option("alternate")
    tab.shows(".was", "was scorer")
    assert vs.load_rules(tab.download("Download rules", tmp_path)) == game.replace(next_offense="alternate")
    tab.button("Back to the baseline").click()
    tab.shows(".told", "These rules are the baseline")


def test_skills_are_edited_added_to_and_valued(visit, tmp_path):
    game = vs.Championship(target=2, hand_size=1, skills=vs.Championship().skills[:2])
    tab = visit("championship", game)
    tab.open("Skills")
    tab.put("Power Spike's bonus", -2)
    tab.choose("Start from", "Power Spike")
    tab.put("New card's name", "Power Spike")
    tab.shows(".panel .problem", "already a card")
    tab.put("Hand size", 3)
    tab.put("New card's name", "MVP")
    tab.shows(".told", "each side picks 3 cards")
    expect(tab.page.locator(".problem:visible")).to_have_count(0)
    tab.put("Hand size", 1)
    tab.button("Remove Setter Dump").dblclick(delay=100)
    expect(tab.box("Setter Dump's cost")).to_have_count(0)
    tab.put("MVP's black dice", 7)
    tab.shows(".grid .problem", "MVP's black dice must be at most 3")
    tab.put("MVP's black dice", 2)
    edited = vs.load_rules(tab.download("Download rules", tmp_path))
    effects = {card.name: (card.effects[0].black_dice, card.effects[0].bonus) for card in edited.skills}
    assert effects == {"power_spike": (1, -2), "mvp": (2, -2)}
    shows_balance_of(tab, edited)
    tab.open("Goals")
    tab.shows(".brief tr:has-text('Viable picks')", re.compile("Now: (MVP|Power Spike)"))
    tab.open("A match")
    tab.shows(".story", re.compile("MVP|Power Spike"))
    assert "_" not in tab.page.locator(".story").inner_text()
    tab.open("Card values")
    tab.button("Work them out").click()
    tab.shows(".study", edited.studies()["skill_values"].title)


def test_a_roster_is_edited_downloaded_and_uploaded_and_a_bonus_card_is_added(visit, tmp_path):
    tab = visit("duel", vs.Duel(target=2))
    tab.choose("Both sides are played by", "tactician")
    tab.shows(".basis", "Simulated with tactician play")
    tab.open("Roster")
    tab.box("Clever Fox's name").select_text()
    for text in "=<b>Fox</b>", "", "4", "", "9", "", "", "156":  # With no wait for the server.
        tab.page.keyboard.type(text)
        tab.page.keyboard.press("Tab")
    tab.answered()
    sheet = tab.download("Download table", tmp_path)
    tab.button("Back to the baseline").click()
    cards = read_workbook(sheet, dtype=str)
    cards.loc[5, "hit_zones"] = "8"
    tab.upload("Upload roster…", "cards.csv", cards.to_csv(index=False))
    tab.shows(".problem", 'cards.csv, row 7, column "hit_zones"')
    tab.upload("Upload roster…", "cards.xlsx", sheet.read_bytes())
    expect(tab.box("=<b>Fox</b>'s hit")).to_have_value("9")
    tab.upload("Open rules…", "sly.toml", f"game = 'duel'\nroster = '{sheet}'")
    tab.shows(".notice", "roster names another file")

    tab.open("Cards")
    tab.shows(".grid", "There are no cards here yet.")  # The roster's panel has a box of the same name.
    tab.put("New card's name", "Jinx")
    tab.put("Jinx's amount", 2)
    tab.put("Jinx's skills", "pass, hit")
    tab.put("Copies of Jinx", 3)
    fox = {"name": "=<b>Fox</b>", "serve": 4, "hit": 9, "hit_zones": (1, 5, 6)}
    jinx = {"cards.jinx": {"skills": ["pass", "hit"], "amount": 2}, "deck.jinx": 3}
    game = vs.Duel(target=2).replace(**{f"roster.1.{name}": value for name, value in fox.items()}).replace(**jinx)
    assert vs.load_rules(tab.download("Download rules", tmp_path)) == game
    shows_balance_of(tab, game, "tactician")


def test_a_long_roster_is_read_in_sight_and_shown_a_page_at_a_time_under_its_headings(visit, tmp_path):
    cards = [card.replace(name=f"{card.name} {number}") for number in range(6) for card in vs.Duel().roster]
    vs.duel.save_roster([cards[0].replace(name="Юля"), *cards[1:]], sheet := tmp_path / "cards.csv")
    tab = visit("duel", vs.Duel(target=1))
    tab.choose("Both sides are played by", "random")
    tab.open("Roster")
    tab.upload("Upload roster…", "cards.csv", sheet.read_text("utf-8-sig").encode("cp1251"))
    tab.shows(".action", "Reading cards.csv…")
    tab.put("Юля's hit", 1)
    tab.shows(".told", "Юля's hit is 1, not 6")
    expect(tab.box("Юля's hit")).to_have_class(re.compile("changed"))
    expect(tab.page.locator(".grid tbody tr")).to_have_count(30)
    tab.page.evaluate("document.querySelectorAll('.grid, .answers').forEach(part => part.scrollTo(0, 1e5))")
    heading, tabs = (tab.page.locator(part).first.bounding_box() for part in (".grid th", ".pinned"))
    assert heading["y"] >= tabs["y"] + tabs["height"]
    tab.put("New card's name", "Newcomer")
    expect(tab.page.locator(".grid tbody tr")).to_have_count(1)
    tab.button("Remove Newcomer").click()
    expect(tab.page.locator(".grid tbody tr")).to_have_count(30)
    tab.open("Card values")
    tab.button("Even out the player cards").click()
    tab.shows(".working", "Rebalancing…")
    tab.put("Points to win", 2)
    tab.shows(".stale", "Something has changed")


def test_no_panel_is_wider_than_a_phone(visit):
    tab = visit()
    tab.page.set_viewport_size({"width": 390, "height": 800})
    tab.put("Points to win", 12)
    tab.save("Twelve")
    for panel, part in ("Goals", ".missed"), ("A match", ".story"), ("Variants", ".variant"), ("Balance", ".worded"):
        tab.open(panel)
        tab.shows(part, "")
        assert tab.page.locator("html, .scroll, .brief").evaluate_all(
            "parts => parts.every(part => part.scrollWidth <= part.clientWidth)"
        )


SOCKET = "/_nicegui_ws/socket.io/?EIO=4&transport="
UPGRADE = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec_WebSocket_Version": "13"}
UPGRADE["Sec_WebSocket_Key"] = "A" * 22 + "=="
DOORS = ("/", {}, 200), (f"{SOCKET}polling", {}, 200), (f"{SOCKET}websocket", UPGRADE, 101)


def response(server, path, method="GET", **headers):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
    connection.request(method, path, headers={name.replace("_", "-"): value for name, value in headers.items()})
    return connection.getresponse()


def status(server, path, method="GET", **headers):
    """For the owner, unless another cookie is given."""
    cookie = response(server, f"/?token={server.token}").getheader("Set-Cookie").partition(";")[0]
    return response(server, path, method, **{"Cookie": cookie} | headers).status


def test_the_printed_address_sets_a_cookie_and_anything_without_it_gets_403(server):
    welcome = response(server, f"/?token={server.token}&game=duel")
    assert (welcome.status, welcome.getheader("Location")) == (303, f"{server.address}?game=duel")
    name, _, rest = welcome.getheader("Set-Cookie").partition("=")
    assert "HttpOnly" in rest
    others = ("/?token=", "/?token=%C3%A9", "/_nicegui/auto/static/report.html", "/_nicegui/client/a/upload/1")
    for where, more, _ in *DOORS, *((path, {}, 0) for path in others):
        assert {status(server, where, Cookie=cookie, **more) for cookie in ("", f"{name}=", f"{name}=0")} == {403}


def test_a_foreign_host_or_origin_gets_403_on_the_page_and_on_the_websocket(server):
    own = server.address.rstrip("/")
    origins = ["http://example.com", "null", f"http://127.0.0.1:{server.port + 1}", f"{own}.example.com"]
    rebound = {"Host": f"example.com:{server.port}", "Origin": f"http://example.com:{server.port}"}
    foreign = [{"Host": "example.com"}, rebound, *({"Origin": origin} for origin in origins)]
    for where, more, welcome in DOORS:
        assert status(server, where, Origin=own, **more) == welcome
        assert status(server, where, Host=f"localhost:{server.port}", **more) == welcome
        assert {status(server, where, **headers, **more) for headers in foreign} == {403}


def test_the_server_itself_refuses_an_upload_past_the_limit(server):
    assert status(server, "/_nicegui/client/a/upload/1", "POST", Content_Length="6000000") == 413


def test_it_listens_on_the_loopback_alone(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert [each.laddr for each in sockets if each.status == "LISTEN"] == [("127.0.0.1", server.port)]
