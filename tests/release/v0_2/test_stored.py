"""What release 0.2.0 stored opens whole, and its seeds play the same matches.

Nothing in this folder is edited to make a test pass. These are left free, where they are worked out afresh: wording,
intervals, close finishes and blowouts, the coach's play, who plays Duel by default, and what `suggest` finds.
"""

import json
import shutil
import sys
import tomllib
from collections import Counter

import pytest

import volleysim as vs
from tests.release.figures import assert_holds, plain
from tests.release.v0_2 import program
from tests.release.v0_2.program import SEED, STORED, counts, steady, without

RECORDED = json.loads((STORED / "recorded.json").read_text())
OTHER_SEED = 1


@pytest.fixture
def checkpoint(tmp_path):
    """A copy of a stored checkpoint. Under another seed its stored matches show, since that seed would play others."""

    def copy(name, seed=SEED):
        if name.startswith("own") and sys.version_info[:2] != (3, 11):
            pytest.skip("the release's digest of a user's code holds its bytecode, and this was made on Python 3.11")
        path = tmp_path / f"{name}-{seed}"
        path.write_text((STORED / f"{name}.checkpoint").read_text().replace(f'"seed":{SEED},', f'"seed":{seed},', 1))
        return path

    return copy


@pytest.mark.parametrize("name", program.QUESTIONS)
def test_seeds_and_solvers_give_the_same_figures(name):
    assert_holds(steady(program.QUESTIONS[name]()), RECORDED[f"question: {name}"])


@pytest.mark.parametrize("name", program.RULES)
def test_rules_files_are_the_same_games(name, tmp_path):
    path = STORED / f"{name}.toml"
    game = vs.load_rules(path)
    assert (type(game), game) == (type(program.RULES[name]), program.RULES[name])
    vs.save_rules(game, tmp_path / "again.toml")
    again, stored = (tomllib.loads(file.read_text("utf-8")) for file in (tmp_path / "again.toml", path))
    assert_holds(again, without("format", stored))


def test_a_studio_variant_is_the_same_game():
    (path,) = STORED.glob("studio/trolley/*.toml")
    assert vs.load_rules(path) == program.VARIANT


@pytest.mark.parametrize("name", program.RESULTS)
def test_results_keep_every_figure_and_interval(name, tmp_path):
    path = STORED / f"{name}.json"
    answer = vs.load_result(path)
    answer.save(tmp_path / "again.json")
    # Whether a limit that was taken from the game itself counts as met is a judgement, and not a stored figure.
    free = f"format|versions|{program.WORDING}" + "|met|by_goal" * name.endswith("default-brief")
    again, stored = (json.loads(file.read_text("utf-8")) for file in (tmp_path / "again.json", path))
    assert_holds(again, without(free, stored))
    assert_holds(program.tabled(answer), RECORDED[f"table: {name}"])
    assert answer.game.title in str(answer)


@pytest.mark.slow
@pytest.mark.parametrize("name", program.RESULTS)
def test_results_are_still_drawn(name):
    assert vs.load_result(STORED / f"{name}.json").plot().figure.axes


def test_a_goals_file_is_the_same_brief():
    verdict = vs.check(program.DERIVED, STORED / "goals.toml")
    assert verdict.goals == vs.check(program.DERIVED, program.GOALS, seconds_per_round=program.PACE).goals
    stored = vs.load_result(STORED / "verdict.json")
    assert_holds(plain([verdict.by_goal, verdict.metrics]), plain([stored.by_goal, stored.metrics]))


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_score_sheets_are_read_and_added_to(suffix, tmp_path):
    sheet = shutil.copy(STORED / f"sheet.{suffix}", tmp_path)
    found = program.read_sheet(sheet)
    assert_holds(program.seen(found)["variants"], RECORDED["sheet"]["variants"])
    # One match has no rounds noted, and 0.2 guessed those from its score. The minutes are all still read.
    assert found.minutes.value == pytest.approx(20.25 / 7)
    assert found.seconds_per_round.low < RECORDED["sheet"]["pace"]["value"] < found.seconds_per_round.high
    vs.playtesting.add_match(sheet, (4, 2), rounds=8, variant="target=4")
    assert [own.matches for own in program.read_sheet(sheet).variants.values()] == [5, 4]


@pytest.mark.parametrize("name", program.LOGGED)
def test_match_logs_get_the_same_grade(name):
    game, log = program.LOGGED[name], STORED / f"log-{name}.csv"
    assert_holds(program.graded(vs.grade(game, log)), RECORDED[f"log: {name}"])
    with pytest.raises(vs.InputError):
        vs.grade(game.replace(target=game.target + 1), log)


@pytest.mark.parametrize("name", program.RUNS)
def test_runs_resume_to_the_same_end(name, checkpoint):
    assert_holds(steady(program.RUNS[name](checkpoint=checkpoint(name))), RECORDED[f"whole: {name}"])


@pytest.mark.parametrize("name", [*program.RUNS, "coach-quick", pytest.param("coach", marks=pytest.mark.slow)])
def test_resumed_runs_count_every_stored_match(name, checkpoint):
    job, half = (program.RUNS | program.COACHED)[name], RECORDED[f"half: {name}"]
    # Ten more matches are too few to stand in for the stored ones.
    resumed = job(checkpoint=checkpoint(name, OTHER_SEED), matches=half["matches"] + 10)
    assert resumed.matches == half["matches"] + 10
    assert Counter(half["counts"]) <= Counter(counts(resumed))


def test_a_run_of_the_coach_resumes_to_its_end(checkpoint):
    resumed = program.COACHED["coach-quick"](checkpoint=checkpoint("coach-quick"))
    assert (resumed.matches, resumed.seed) == (200, SEED)
    assert Counter(RECORDED["half: coach-quick"]["counts"]) <= Counter(counts(resumed))


@pytest.mark.parametrize("name", program.DRAMAS)
def test_studies_resume_with_the_drama_of_this_release(name, checkpoint):
    job = program.DRAMAS[name]
    resumed = job(checkpoint=checkpoint(name))
    assert_holds(steady(resumed), RECORDED[f"whole: {name}"])
    assert_holds(program.tabled(resumed), program.tabled(job(rng=SEED)))
    assert steady(job(checkpoint=checkpoint(name, OTHER_SEED))) != steady(job(rng=OTHER_SEED))


def test_an_exact_study_resumes_with_the_drama_of_this_release(checkpoint):
    resumed = program.EXACT_DRAMA(checkpoint=checkpoint("drama-exact"))
    assert_holds(steady(resumed), RECORDED["whole: drama-exact"])
    assert_holds(plain(resumed.metrics), plain(program.EXACT_DRAMA().metrics))


def test_a_study_of_duel_with_no_policy_goes_on_with_the_tactician(checkpoint):
    job = program.STUDIES[name := "duel-no-policy-balance"]
    assert_holds(steady(job(checkpoint=checkpoint(name))), RECORDED[f"whole: {name}"])
    assert steady(job(checkpoint=checkpoint(name, OTHER_SEED))) != steady(job("tactician", rng=OTHER_SEED))


def test_a_search_resumes_with_the_variants_that_it_has_measured(checkpoint):
    found = program.STUDIES["suggest"](checkpoint=checkpoint("suggest"))
    assert (found.stopped, found.seed) == (False, SEED)
    assert found.answers
    assert_holds(steady(found.now), RECORDED["whole: suggest"])
    assert_holds(program.first_look(checkpoint=checkpoint("suggest", OTHER_SEED)), RECORDED["half: suggest"])
