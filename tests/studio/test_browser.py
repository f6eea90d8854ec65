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

PIG = Pig(target=10)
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
    with serving("slow.py:Slow", home) as server:
        yield server


@pytest.fixture(scope="module")
def context(browser):  # noqa: F811
    return browser.new_context(viewport={"width": 1280, "height": 720})


@pytest.fixture
def visit(context, server, home):
    tabs = []

    def visit(game="slow", start='game = "slow"', address=server.address):
        tabs.append(tab := Tab(context, address, game))
        if start:
            tab.start_from(start)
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
    tab.shows(".help", "Tenths of a second to doze. 0 to 9,000.")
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
    tab.page.reload()
    expect(tab.box("Lead to win")).to_have_value(MARKUP)
    tab.put("Lead to win", 1)
    expect(tab.page.locator(".problem")).to_have_count(0)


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

    tab.open("Sweep")
    tab.choose("Rule", "Nap")
    expect(tab.box("Values, such as 5..25 or 1, 2, 4")).to_have_value("0..2")
    tab.put("Values, such as 5..25 or 1, 2, 4", "0, 9000")
    tab.shows(".working", "of 2 pairings")
    tab.put("Points to win", 11)
    shows_balance_of(tab, Pig(target=11))
    tab.button("Cancel sweeping").click()
    expect(tab.button("Cancel sweeping")).to_be_hidden()


def test_a_brief_gets_a_verdict_and_a_suggestion_that_meets_it(visit):
    tab = visit()
    tab.open("Goals")
    tab.shows(".brief tr:has-text('First seat wins')", "missed: too high")
    tab.put("Goal for first seat wins", "even")
    tab.shows(".brief .problem", "must be a number, a bound or a range")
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
    tab.open("Sweep")
    tab.choose("Rule", "Points to win")
    expect(tab.box("Values, such as 5..25 or 1, 2, 4")).to_have_value("5..15")
    tab.put("Values, such as 5..25 or 1, 2, 4", "9..3")
    tab.shows(".q-field__messages", "empty range")
    tab.choose("Chart", "Blowouts")
    tab.put("Values, such as 5..25 or 1, 2, 4", "6..8")
    expect(tab.page.locator(".chart img")).to_have_count(2)
    table = read_workbook(tab.download("Download table", tmp_path))
    expected = vs.sweep(PIG, {"target": range(6, 9)}, metrics=["blowout"]).to_frame()
    assert table["blowout"].tolist() == pytest.approx(expected["blowout"].tolist())
    tab.put("Lead to win", 2)
    expect(tab.page.locator(".chart")).to_have_count(0)
    tab.button("Undo").click()
    expect(tab.page.locator(".chart img")).to_have_count(2)


def test_playtests_are_judged_and_give_the_pace(visit, tmp_path):
    tab = visit()
    tab.open("Playtests")
    assert "first score" in read_workbook(tab.download("Download a blank sheet", tmp_path)).columns
    tab.upload("Upload a score sheet…", "evening.csv", "first score,second score\n10,4\n11,lots\n")
    tab.shows(".problem", 'evening.csv, row 3, column "second score"')
    played = [vs.replay(PIG, rng=1, match=number) for number in range(12)]
    rows = "".join(f"{each.score[0]};{each.score[1]};{each.length};{each.length / 2}\n" for each in played)
    tab.upload("Upload a score sheet…", "evening.csv", f"first score;second score;rounds;minutes\n{rows}")
    tab.shows(".panel h2", "12 matches")
    tab.shows(".figures th", re.compile("^Winner's score"))
    tab.button("Use this pace, 30 seconds").click()
    expect(tab.figure("minutes")).to_have_text(f"{vs.balance(PIG).metrics['mean_length'].value / 2:.1f}")


def test_a_match_is_told_roll_by_roll(visit):
    tab = visit()
    tab.open("A match")
    for number in 0, 1:
        tab.shows(".note", f"Match {number} of seed 0")
        steps = vs.replay(PIG, rng=0, match=number).steps
        assert tab.page.locator(".story p").all_inner_texts() == ["\n".join(step.lines) for step in steps]
        tab.button("Another match").click()


def test_variants_are_shared_by_tabs_and_compared_and_their_words_stay_text(visit, home, tmp_path):
    tab, other = visit(), visit(start=None)
    other.open("Variants")
    tab.put("Points to win", 7)
    tab.save(f"../{MARKUP}", MARKUP)
    other.put("Points to win", 13)
    other.save("Long")
    other.shows(".variant", f"../{MARKUP}")
    other.shows(".remark", MARKUP)
    other.button("Compare side by side").click()
    rates = [f"{vs.solve(Pig(target=target)).value:.1%}" for target in (13, 7, 13)]
    other.shows(".figures tr", "".join(["First seat wins", *rates]))
    other.button(f"Open ../{MARKUP}").click()
    expect(tab.box("Points to win")).to_have_value("7")
    assert "\ntarget = 13\n" in other.download("Download Long", tmp_path).read_text()
    other.button("Remove Long").click()
    expect(other.page.locator(".variant")).to_have_count(1)
    assert len(list(home.glob("kept/slow/*.toml"))) == 1


def test_the_first_compile_is_explained_and_a_crash_loses_no_variant(visit, home, tmp_path):
    with serving("slow.py:Slow", home, NUMBA_CACHE_DIR=str(tmp_path)) as fresh:
        tab = visit(start=None, address=fresh.address)
        tab.shows(".working", "Compiling for this computer")
        tab.put("Points to win", 8)
        tab.save("Before the crash")
        tab.page.close()
        fresh.process.kill()
    tab = visit()
    tab.open("Variants")
    tab.button("Open Before the crash").click()
    shows_balance_of(tab, Pig(target=8))


def test_rules_for_another_game_open_there_and_the_rules_and_the_report_download(visit, tmp_path):
    tab, game = visit(start=None), vs.Trolley(target=4, offense_dice=3)
    tab.upload("Open rules…", "house.toml", 'game = "trolley"\ntargte = 4')
    tab.shows(".trouble", 'house.toml: unknown field "targte"')
    tab.upload("Open rules…", "big.toml", b"#" * 5_000_001)
    tab.shows(".trouble", "5 MB at most")
    tab.upload("Open rules…", "house.toml", rules_text(game))
    expect(tab.box("Offense's dice")).to_have_value("3")
    tab.button("Make this the baseline").click()
    tab.box("Who takes offense next").select_option("alternate")
    tab.shows(".was", "was scorer")
    assert vs.load_rules(tab.download("Download rules", tmp_path)) == game.replace(next_offense="alternate")
    tab.button("Back to the baseline").click()
    tab.shows(".told", "These rules are the baseline")
    assert "<svg" in tab.download("Download report", tmp_path).read_text("utf-8")


def test_skills_are_edited_added_to_and_valued(visit, tmp_path):
    game = vs.Championship(target=2, hand_size=1, skills=vs.Championship().skills[:2])
    tab = visit("championship", game)
    tab.open("Skills")
    tab.put("Power Spike's bonus", -2)
    tab.choose("Start from", "Power Spike")
    tab.put("New card's name", "Twin Spike")
    tab.button("Remove Setter Dump").click()
    expect(tab.box("Setter Dump's cost")).to_have_count(0)
    tab.put("Twin Spike's black dice", 7)
    tab.shows(".grid .problem", "3")
    tab.put("Twin Spike's black dice", 2)
    edited = vs.load_rules(tab.download("Download rules", tmp_path))
    effects = {card.name: (card.effects[0].black_dice, card.effects[0].bonus) for card in edited.skills}
    assert effects == {"power_spike": (1, -2), "twin_spike": (2, -2)}
    shows_balance_of(tab, edited)
    tab.open("Card values")
    tab.button("Work them out").click()
    tab.shows(".study", edited.studies()["skill_values"].title)


def test_a_roster_is_edited_downloaded_and_uploaded_and_a_bonus_card_is_added(visit, tmp_path):
    tab = visit("duel", vs.Duel(target=2))
    tab.shows(".basis", "Simulated with tactician play")
    tab.open("Roster")
    tab.put("Clever Fox's hit", 9)
    tab.put("Clever Fox's name", "=<b>Fox</b>")
    sheet = tab.download("Download table", tmp_path)
    tab.button("Back to the baseline").click()
    cards = read_workbook(sheet, dtype=str)
    cards.loc[5, "hit_zones"] = "8"
    tab.upload("Upload roster…", "cards.csv", cards.to_csv(index=False))
    tab.shows(".problem", 'cards.csv, row 7, column "hit_zones"')
    tab.upload("Upload roster…", "cards.xlsx", sheet.read_bytes())
    expect(tab.box("=<b>Fox</b>'s hit")).to_have_value("9")
    tab.upload("Open rules…", "sly.toml", f"game = 'duel'\nroster = '{sheet}'")
    tab.shows(".trouble", "roster names another file")

    tab.open("Cards")
    tab.put("New card's name", "Jinx")
    tab.put("Jinx's amount", 2)
    tab.put("Jinx's skills", "pass, hit")
    tab.put("Copies of Jinx", 3)
    jinx = {"cards.jinx": {"skills": ["pass", "hit"], "amount": 2}, "deck.jinx": 3}
    game = vs.Duel(target=2).replace(**{"roster.1.hit": 9, "roster.1.name": "=<b>Fox</b>"}).replace(**jinx)
    assert vs.load_rules(tab.download("Download rules", tmp_path)) == game
    shows_balance_of(tab, game)


def test_a_long_roster_is_shown_a_page_at_a_time(visit):
    cards = vs.Duel().roster
    tab = visit(
        "duel", vs.Duel(target=1, roster=[*cards, *(card.replace(name=f"{card.name} II") for card in cards[:5])])
    )
    tab.open("Roster")
    expect(tab.page.locator(".grid tbody tr")).to_have_count(30)
    tab.put("New card's name", "Newcomer")
    expect(tab.page.locator(".grid tbody tr")).to_have_count(1)
    tab.button("Remove Newcomer").click()
    expect(tab.page.locator(".grid tbody tr")).to_have_count(30)


def status(server, path, method="GET", **headers):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
    connection.request(method, path, headers={name.replace("_", "-"): value for name, value in headers.items()})
    return connection.getresponse().status


def test_a_foreign_host_or_origin_gets_403_on_the_page_and_on_the_websocket(server):
    own, path = server.address.rstrip("/"), "/_nicegui_ws/socket.io/?EIO=4&transport="
    upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec_WebSocket_Version": "13"}
    upgrade["Sec_WebSocket_Key"] = "A" * 22 + "=="
    origins = ["http://example.com", "null", f"http://127.0.0.1:{server.port + 1}", f"{own}.example.com"]
    rebound = {"Host": f"example.com:{server.port}", "Origin": f"http://example.com:{server.port}"}
    foreign = [{"Host": "example.com"}, rebound, *({"Origin": origin} for origin in origins)]
    for where, more, welcome in ("/", {}, 200), (f"{path}polling", {}, 200), (f"{path}websocket", upgrade, 101):
        assert status(server, where, Origin=own, **more) == welcome
        assert status(server, where, Host=f"localhost:{server.port}", **more) == welcome
        assert {status(server, where, **headers, **more) for headers in foreign} == {403}


def test_the_server_itself_refuses_an_upload_past_the_limit(server):
    assert status(server, "/_nicegui/client/a/upload/1", "POST", Content_Length="6000000") == 413


def test_it_listens_on_the_loopback_alone(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert [each.laddr for each in sockets if each.status == "LISTEN"] == [("127.0.0.1", server.port)]
