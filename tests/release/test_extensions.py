"""The checkpoints that release 0.1.0 stored for a subclass that adds a field or overrides a method."""

import json

import pytest

import volleysim as vs
from tests.release.extensions import FOLDER, GAMES
from tests.release.figures import assert_holds_afresh
from tests.release.subclasses import figures, jobs

# The upgrade step for the old figures of Duel is to name the tactician.
pytestmark = pytest.mark.usefixtures("tactician_by_default")
RECORDED = json.loads((FOLDER / "recorded.json").read_text())


@pytest.fixture
def job(stored, tmp_path):
    name, kind = stored.split("-")
    (tmp_path / "job").write_text((FOLDER / f"{stored}.checkpoint").read_text())
    return jobs(GAMES[name])[kind]


@pytest.mark.parametrize("stored", [name for name in RECORDED if not name.startswith("tossed")])
def test_those_that_leave_the_play_alone_resume_where_they_stopped(stored, job, tmp_path):
    path = tmp_path / "job"
    kept = json.loads(path.read_text())
    assert_holds_afresh(figures(job(checkpoint=path)), RECORDED[stored])
    # Under another seed, the stored matches show: a job that started afresh would give that seed's own figures.
    path.write_text(json.dumps(kept | {"seed": 1}))
    assert figures(job(checkpoint=path)) != figures(job(rng=1))


@pytest.mark.parametrize("stored", [name for name in RECORDED if name.startswith("tossed")])
def test_matches_that_ignored_an_override_are_not_added_to(stored, job, tmp_path):
    with pytest.raises(vs.InputError, match="differs in its rules: game"):
        job(checkpoint=tmp_path / "job")
    assert (tmp_path / "job").read_text() == (FOLDER / f"{stored}.checkpoint").read_text()
