"""Files as earlier releases wrote them. A sample is never written again: a new format gets a new one."""

import json
import tomllib
from pathlib import Path

import pytest

import volleysim as vs
import volleysim.analysis
from examples.pig import Pig
from volleysim.core.saved import RESULT_FORMAT, Saved
from volleysim.registry import GAMES, subclasses
from volleysim.storage import RULES_FORMAT

HERE = Path(__file__).parent
RESULTS = [path for path in sorted(HERE.glob("*.json")) if not path.name.startswith("checkpoint")]
#: What a later release may write differently.
FREE = ("format", "versions", "caveat", "sentences")
CARDS = (
    vs.duel.Player(
        name="Zoë",
        role="setter",
        serve=6,
        pass_=7,
        hit=5,
        block=5,
        serve_zones=(1, 5),
        hit_zones=(1, 6),
        serve_modifiers={1: "X", 6: 1},
        pass_modifiers={1: -1},
        hit_modifiers={1: "X"},
        block_modifiers={1: "X", 2: -1},
        set_zones=[(4,), (4,), (2, 4), (2, 4), (2, 3, 4, 6), (2, 3, 4, 6)],
    ),
    vs.duel.Player(
        name="=None",
        role="outside_hitter",
        serve=6,
        pass_=6,
        hit=8,
        block=5,
        serve_zones=(1, 5),
        hit_zones=(2, 3, 4),
        serve_modifiers={1: "X"},
        pass_modifiers={1: "X", 6: 1},
        hit_modifiers={1: "X", 5: 1},
        block_modifiers={1: "X"},
    ),
)


def holds(loaded, stored):
    """Whether everything that was stored is still there. A later release may add keys."""
    if isinstance(stored, dict):
        return all(key in loaded and holds(loaded[key], value) for key, value in stored.items() if key not in FREE)
    if isinstance(stored, list):
        return len(loaded) == len(stored) and all(map(holds, loaded, stored))
    return loaded == (pytest.approx(stored) if isinstance(stored, float) else stored)


def test_every_current_format_has_a_sample():
    kinds = {kind.kind for kind in subclasses(Saved) if "kind" in vars(kind)}
    assert {volleysim.analysis.Balance.kind, "result"} <= kinds
    wanted = {f"{kind}-{RESULT_FORMAT}.json" for kind in kinds} | {f"{game}-{RULES_FORMAT}.toml" for game in GAMES}
    assert wanted <= {path.name for path in HERE.iterdir()}


@pytest.mark.parametrize("path", sorted(HERE.glob("*.toml")), ids=lambda path: path.name)
def test_rules_keep_their_meaning(path):
    stored = tomllib.loads(path.read_text(encoding="utf-8"))
    assert holds(vs.load_rules(path).to_data(), stored)


@pytest.mark.parametrize("name", ["roster-1.csv", "roster-1.xlsx"])
def test_rosters_keep_their_meaning(name):
    assert vs.duel.load_roster(HERE / name) == CARDS == vs.load_rules(HERE / "duel-1.toml").roster[:2]


@pytest.mark.parametrize("path", RESULTS, ids=lambda path: path.name)
def test_results_keep_their_figures(path):
    stored, loaded = json.loads(path.read_text()), vs.load_result(path)
    assert loaded.game.name in (*GAMES, Pig.name)
    assert holds(json.loads(loaded.to_json()), stored)
