import pytest

import volleysim as vs
from tests.views.subjects import GAME, HANDICAPPED


@pytest.fixture(scope="session")
def report_file(tmp_path_factory):
    """A full report on two games: a real one with a handicap, and one full of awkward names."""
    path = tmp_path_factory.mktemp("report") / "report.html"
    return vs.report([HANDICAPPED, GAME], path, rng=7, full=True)
