"""The examples of release 0.2.0's manual still run, and give the same figures."""

import json
import subprocess
import sys

import pytest

from tests.release.figures import assert_holds
from tests.release.v0_2.manual import PAGES
from tests.release.v0_2.program import HERE

RECORDED = json.loads((PAGES / "recorded.json").read_text())

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    command = [sys.executable, "-m", "tests.release.v0_2.manual", folder]
    ran = subprocess.run(command, cwd=HERE.parents[2], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return json.loads((folder / "figures.json").read_text())


@pytest.mark.parametrize("page", RECORDED)
def test_examples(page, outcomes):
    for now, then in zip(outcomes[page], RECORDED[page], strict=True):
        assert now["error"] == then["error"], f"{then['code']}\n{now.get('traceback', '')}"
        assert_holds(now.get("figures"), then.get("figures"), f"`{then['code']}`")
