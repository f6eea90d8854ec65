"""The two promises, held against release 0.1.0: its programs keep working, and what it stored opens whole.

Nothing in this folder is edited to make a test pass.
"""

import json
import subprocess
import sys
import tomllib
from operator import attrgetter

import pytest

import volleysim as vs
from tests.release import figures, program
from tests.release.figures import HERE, STORED, assert_holds, assert_holds_afresh, plain

# The upgrade step for the old figures of Duel is to name the tactician.
pytestmark = pytest.mark.usefixtures("tactician_by_default")
RECORDED = json.loads((HERE / "recorded.json").read_text())


def recorded(section):
    return {key.partition(": ")[2]: value for key, value in RECORDED.items() if key.startswith(f"{section}: ")}


def each(section):
    return pytest.mark.parametrize(("name", "then"), recorded(section).items(), ids=list(recorded(section)))


def test_every_public_name_is_still_there():
    assert all(attrgetter(name)(vs) is not None for name in RECORDED["names: all"])


@each("parameters")
def test_functions_keep_their_parameters_and_defaults(name, then):
    now = figures.parameters(name)
    for parameter, (place, default) in then.items():
        assert place in (None, now[parameter][0])
        assert default in (now[parameter][1], "<class 'inspect._empty'>")
    assert all(default != "<class 'inspect._empty'>" for new, (_, default) in now.items() if new not in then)


@each("flags")
def test_commands_keep_their_flags(name, then):
    assert set(then) <= set(figures.flags(name))


@each("questions")
def test_calls_give_the_same_figures(name, then):
    if name == "skill values":  # Since 0.3.0 a card is timed in the best hand that holds it, and not alone.
        then = {column: then[column] for column in ("index", "alone_first", "alone_second", "shapley")}
    assert_holds(plain(program.QUESTIONS[name]()), then)


@each("commands")
def test_commands_give_the_same_figures(name, then):
    assert_holds_afresh(figures.answered(name), then)


@each("plays")
def test_the_same_answers_play_the_same_match_at_the_terminal(name, then):
    assert figures.ending(name) == then


@pytest.mark.parametrize("name", program.RULES)
def test_rules_files_are_the_same_games(name):
    game, path = program.RULES[name], STORED / f"{name}.toml"
    stored = tomllib.loads(path.read_text(encoding="utf-8"))
    del stored["format"]
    opened = vs.load_rules(path)
    assert (opened, hash(opened), repr(opened)) == (game, hash(game), repr(game))
    assert_holds(opened.to_data(), stored)
    played = vs.simulate(opened, program.FALLIBLE, "random", matches=20, rng=0)
    assert played == vs.simulate(game, program.FALLIBLE, "random", matches=20, rng=0)
    assert opened.replace(target=11) == game.replace(target=11)


def test_the_rules_command_writes_the_same_rules():
    stored = tomllib.loads((STORED / "championship.toml").read_text(encoding="utf-8"))
    del stored["format"]
    assert_holds(tomllib.loads(figures.printed("rules championship")), stored)


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_rosters_are_the_same_cards(suffix):
    assert vs.duel.load_roster(STORED / f"roster.{suffix}") == vs.duel.invented_roster()


@each("kept")
def test_results_are_the_same_made_afresh_or_loaded(name, then):
    saved = [vs.load_result(path) for path in STORED.glob(f"{name}.json")]
    assert saved or name.startswith("replay")
    assert_holds_afresh(plain(made := program.KEPT[name]()), then)
    assert made.game.title in str(made)
    for answer in saved:
        assert_holds(plain(answer), then)
        assert answer.game.title in str(answer)


@each("policies")
def test_policies_play_the_same(name, then):
    game, make = program.POLICIES[name]
    if name == "cheat-sheet":  # Since 0.3.0 it has other rules, which must leak no more.
        assert make().exploitability <= then[1][-1]
        return
    assert_holds(figures.played_by(make(), game), then)


@each("jobs")
def test_checkpoints_resume_where_they_stopped(name, then, tmp_path, monkeypatch):
    if name.startswith("function") and sys.version_info[:2] != (3, 11):
        pytest.skip("the release's digest of a function holds its bytecode, and this one was made on Python 3.11")
    job, path, stored = program.JOBS[name], tmp_path / "job", (STORED / f"{name}.checkpoint").read_text()
    path.write_text(stored)
    with monkeypatch.context() as patch:  # A checkpoint needs no upgrade step: it goes on with its own policy.
        patch.setattr(vs.Duel, "default_policy", "coach")
        assert_holds_afresh(plain(job(checkpoint=path)), then)
    # Under another seed, the stored matches show: a job that started afresh would give that seed's own figures.
    path.write_text(json.dumps(json.loads(stored) | {"seed": 1}))
    assert plain(job(checkpoint=path)) != plain(job(rng=1))


@pytest.mark.slow
def test_a_users_own_game_still_works(tmp_path):
    command = [sys.executable, "-m", "tests.release.own_game", tmp_path / "job"]
    ran = subprocess.run(command, cwd=HERE.parents[1], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    assert_holds_afresh(json.loads(ran.stdout), recorded("pig"))


@pytest.mark.slow
def test_reports_and_charts_are_still_drawn(tmp_path):
    figures.printed(f"report trolley --set target=4 --seed 0 -n 100 -o {tmp_path / 'game.html'}")
    pages = (
        tmp_path / "game.html",
        vs.report(vs.load_result(STORED / "comparison.json"), tmp_path / "change.html", matches=100, rng=0),
    )
    assert all("<svg" in page.read_text(encoding="utf-8") for page in pages)
    for make in program.KEPT.values():
        assert make().plot().figure.axes
