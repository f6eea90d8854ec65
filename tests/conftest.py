import atexit
import os
import shutil
import signal
import sys
import tempfile

import pytest
from hypothesis import HealthCheck, settings

# Set on import, so that subprocesses inherit it and no test writes to the user's cache.
os.environ["VOLLEYSIM_CACHE_DIR"] = tempfile.mkdtemp(prefix="volleysim-tests-")
atexit.register(shutil.rmtree, os.environ["VOLLEYSIM_CACHE_DIR"], ignore_errors=True)
os.environ.setdefault("MPLBACKEND", "Agg")
# A shell's background job inherits an ignored SIGINT, under which a test of Ctrl-C would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "quick", derandomize=True, max_examples=30, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("quick"), derandomize=False, max_examples=1000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


@pytest.fixture(autouse=True)
def close_figures():
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


@pytest.fixture
def tactician_by_default(monkeypatch):
    """For tests that play Duel and are not about the coach, which takes seconds to train for each set of rules."""
    monkeypatch.setattr("volleysim.Duel.default_policy", "tactician")


@pytest.fixture
def import_only(monkeypatch):
    """Tests share one process, and some of their games a name. After this, a file can mean only this game's class."""
    from volleysim import registry
    from volleysim.core.game import Game

    def only(game, every=registry.subclasses):
        monkeypatch.setattr(registry, "subclasses", lambda base: [type(game)] if base is Game else every(base))

    return only
