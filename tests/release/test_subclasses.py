"""What release 0.1.0 stored for a subclass that only changes defaults or adds a method."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import volleysim as vs
from tests.release.figures import assert_holds, assert_holds_afresh
from tests.release.subclasses import FOLDER, GAMES, figures, jobs

# The upgrade step for the old figures of Duel is to name the tactician.
pytestmark = pytest.mark.usefixtures("tactician_by_default")
RECORDED = json.loads((FOLDER / "recorded.json").read_text())
each_game = pytest.mark.parametrize("name", GAMES)


@each_game
def test_it_plays_the_same_matches(name):
    game = GAMES[name]
    policy = vs.best_response(game, "random") if game.solvable else "greedy"
    for answer in vs.simulate(game, policy, matches=50, rng=0), vs.load_result(FOLDER / f"{name}.json"):
        assert_holds(figures(answer), RECORDED[name]["result"])
    assert str(vs.replay(game, rng=0)).splitlines()[1:] == RECORDED[name]["replay"].splitlines()[1:]


@each_game
def test_its_rules_are_saved_as_they_were(name, tmp_path):
    vs.save_rules(GAMES[name], tmp_path / "now.toml")
    assert vs.load_rules(tmp_path / "now.toml") == vs.load_rules(FOLDER / f"{name}.toml")


@pytest.mark.parametrize("stored", sorted(FOLDER.glob("*.checkpoint")), ids=lambda path: path.stem)
def test_its_checkpoints_resume_where_they_stopped(stored, tmp_path):
    name, kind = stored.stem.split("-")
    job, path = jobs(GAMES[name])[kind], tmp_path / "job"
    path.write_text(stored.read_text())
    assert_holds_afresh(figures(job(checkpoint=path)), RECORDED[name][kind])
    # Under another seed, the stored matches show: a job that started afresh would give that seed's own figures.
    path.write_text(json.dumps(json.loads(stored.read_text()) | {"seed": 1}))
    assert figures(job(checkpoint=path)) != figures(job(rng=1))


@pytest.mark.slow
def test_a_checkpoint_for_a_subclass_of_a_users_own_game_resumes(tmp_path):
    command = [sys.executable, "-m", "tests.release.own_subclass", tmp_path / "job"]
    ran = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    assert ran.stdout == (FOLDER / "own" / "win_rate.json").read_text()
