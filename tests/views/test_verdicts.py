"""The report's verdict, what to try, and the page for a publisher."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest

import volleysim as vs
from examples import pig
from tests.release.pig import Pig
from tests.views.subjects import Page
from volleysim.analysis import survey
from volleysim.analysis.goals import read_brief
from volleysim.analysis.survey import Survey
from volleysim.views.pages import verdicts

GAME = Pig(target=12)
FAIR = {"first_seat": "45%..55%"}


def survey_of(game, goals=None, **asked):
    return Survey(game, seed=0, goals=read_brief(goals, None)[0], **asked)


def page_of(subject, tmp_path, **options):
    return Page(vs.report(subject, tmp_path / "report.html", rng=0, **options).read_text("utf-8"))


@pytest.mark.parametrize("goals", [None, {"margin": "<=3", "skill": ">=60%"}])
@pytest.mark.parametrize("before", [None, Pig(target=20)])
def test_the_verdict_is_that_of_check(goals, before):
    assert survey_of(GAME, goals, before=before).verdict == vs.check(GAME, goals, before=before)


def test_the_plain_report_opens_with_the_verdict_and_runs_no_search(tmp_path, monkeypatch):
    monkeypatch.setattr(survey, "suggest", lambda *arguments, **options: pytest.fail("it searched"))
    text = page_of(GAME, tmp_path).text
    assert text.index("Misses the goal") < text.index("missed: too high") < text.index("won by the first seat")
    assert "--suggest" in text


def test_what_to_try_holds_when_it_is_measured_apart():
    game, goals = Pig(target=40), {"mean_length": "<=4"}
    table = verdicts.what_to_try(found := survey_of(game, goals)).table
    (tried,) = found.tries
    length = vs.evaluate(game.replace(target=tried.game.target)).length.mean.value
    assert table.rows[2][0] == f"It takes {tried.game.target} points to win, not 40"
    assert table.rows[2][1].startswith(f"{length:.2f}")
    assert length < vs.evaluate(game).length.mean.value


def test_the_least_head_start_that_meets_the_goals_is_tried_before_the_fairest():
    found = survey_of(Pig(target=20), {"first_seat": "44%..56%"})
    enough = [start for start, rate in found.head_starts.rates.items() if rate.value <= 0.56]
    assert [tried.game.start for tried in found.tries] == [enough[0], found.head_starts.fairest]


def test_a_search_is_run_when_it_is_asked_for(tmp_path):
    game = Pig(target=4, start=(0, 0))
    goals = {"mean_length": ">=1.6"}
    assert vs.suggest(game, goals).answers[0].words in page_of(game, tmp_path, goals=goals, suggest=True).text


def test_a_page_for_a_publisher_tells_what_changed_and_why(tmp_path):
    after = GAME.replace(target=8, start=(0, 1))
    page = page_of(after, tmp_path, before=GAME, goals=FAIR, title="<i>Two</i>", notes="Too <b>long.\n\nAnd unfair.")
    assert {"<i>Two</i>", "Too <b>long.", "And unfair.", "It takes 8 points to win, not 12."} <= set(page.pieces)
    assert not {"i", "b"} & set(page.tags)
    assert "45% to 55% {:.1%} {:.1%}".format(*(vs.solve(game).value for game in (GAME, after))) in page.text


def test_playtests_have_a_section_and_set_the_pace(tmp_path):
    game = vs.Trolley(target=5, sides=4)
    sheet = pd.DataFrame({"first score": [5, 2], "second score": [1, 5], "rounds": [6, 10], "minutes": [3, 5]})
    found = vs.playtests(game, sheet, matches=1000)
    text = page_of(game, tmp_path, playtests=found, goals={"minutes": "<=60"}).text
    assert all(sentence in text for sentence in found.sentences.values())
    assert f"at most 60 {vs.evaluate(game).length.mean.value / 2:.1f} met" in text


class Consoled(vs.Trolley):
    def settle(self, table, offense, defense):
        return super().settle(table, offense, defense)


SMALL = {"target": 3, "sides": 4, "offense_dice": 2, "defense_dice": 1}


@pytest.mark.parametrize(
    ("game", "words"),
    [
        (pig.Pig(target=8), "It takes 8 points to win"),
        (Consoled(**SMALL), "The rules are those of Consoled"),
        (vs.Trolley(rerolls=2, **SMALL), "has 2 re-rolls, not 1"),
        (vs.Trolley(**SMALL).replace(sets=3), "best of 3"),
    ],
    ids=["phased", "house rule", "new field", "best of"],
)
def test_any_kind_of_game_has_a_report_that_says_what_it_is(game, words, tmp_path):
    text = page_of(game, tmp_path, matches=200).text
    assert words in text
    assert ("First import the code that defines" in text) == isinstance(game, pig.Pig | Consoled)
    assert f"{vs.solve(game).value:.1%} won by the first seat" in text


def test_an_executor_changes_nothing_on_the_page(tmp_path):
    games = [Pig(target=4), Pig(target=5)]
    with ThreadPoolExecutor(1) as pool:
        assert page_of(games, tmp_path, executor=pool).pieces == page_of(games, tmp_path).pieces


@pytest.mark.slow
def test_a_class_from_a_notebook_reaches_a_pool_that_spawns(tmp_path):
    notebook = {"__name__": "__main__"}
    exec(Path(pig.__file__).read_text("utf-8"), notebook)
    games = [notebook["Pig"](target=4), notebook["Pig"](target=5)]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert page_of(games, tmp_path, executor=pool).pieces == page_of(games, tmp_path).pieces


def test_the_policy_that_is_named_plays_the_page(tmp_path):
    text = page_of(GAME, tmp_path, policy="random").text
    assert "“random”" in text
    assert f"{vs.balance(GAME, 'random').metrics['first_seat']:.1%} won by the first seat" in text
