import subprocess
import sys

import pytest

import volleysim as vs
from volleysim.registry import GAMES, game_class


@pytest.mark.parametrize("name", GAMES)
def test_a_game_is_found_by_its_name_and_by_its_title(name):
    game = game_class(name)
    assert game.name == name
    assert game_class(game.title.upper()) is game


def test_a_game_from_outside_is_found_once_it_is_defined():
    with pytest.raises(vs.RulesError, match="unknown game"):
        game_class("beach_trolley")

    def define():
        return type("Beach", (vs.Trolley,), {"name": "beach_trolley", "__module__": __name__})

    first, again = define(), define()
    assert game_class("Beach Trolley") is again is not first


def test_finding_a_game_imports_no_engine():
    code = "import sys, volleysim.registry as registry; registry.game_class('duel'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "volleysim.duel.rules" in modules
    assert not [name for name in ("numba", "volleysim.engines") if name in modules]
