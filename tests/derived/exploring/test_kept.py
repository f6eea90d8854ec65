"""A kept graph is for the game as it now is, and a change costs only the phases that it touches."""

import os
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest

import volleysim as vs
from tests.derived.exploring.test_explored import racing
from volleysim.derived.exploring import kept
from volleysim.derived.exploring.kept import explored
from volleysim.trolley import scoring

SMALL = {"target": 4, "sides": 4, "offense_dice": 3, "defense_dice": 1, "points": {2: 1, 3: 2}, "rerolls": 2}
ONE_A_TURN, ALL_AT_ONCE = 46 / 81, 2 / 3


def test_a_change_to_the_environment_is_seen(monkeypatch):
    game = racing(lambda self, table: int(os.environ.get("GAIN", "1")))[0](target=3)
    assert vs.solve(game).value == pytest.approx(ONE_A_TURN)
    monkeypatch.setenv("GAIN", "3")
    assert vs.solve(game).value == pytest.approx(ALL_AT_ONCE)


def test_a_change_to_an_attribute_that_is_named_like_pydantics_is_seen():
    kind, _ = racing(lambda self, table: getattr(self, "model_gain", 1))
    assert vs.solve(kind(target=3)).value == pytest.approx(ONE_A_TURN)
    kind.model_gain = 3
    assert vs.solve(kind(target=3)).value == pytest.approx(ALL_AT_ONCE)


def test_a_change_that_only_running_the_phases_shows_is_seen(tmp_path):
    file = tmp_path / "gain"
    game = racing(lambda self, table: int(file.read_text()))[0](target=3)
    for gain, value in (1, ONE_A_TURN), (3, ALL_AT_ONCE):
        file.write_text(str(gain))
        assert vs.solve(game).value == pytest.approx(value)


def test_a_phase_that_keeps_changing_is_named(tmp_path):
    file = tmp_path / "runs"
    file.touch()

    def gain(self, table):
        with file.open("a") as runs:
            return 1 + (runs.write(".") and runs.tell()) // 25

    with pytest.raises(vs.RulesError, match=r"the phase turn\(\) is not pure"):
        vs.solve(racing(gain)[0]())


def test_a_patch_to_one_of_our_games_or_its_helpers_is_seen(monkeypatch):
    game = vs.Trolley(**SMALL)
    published = vs.solve(game).value
    with monkeypatch.context() as patch:
        patch.setattr(vs.Trolley, "outcome", lambda self, offense, defense: ("trolley_2", 1))
        assert vs.solve(game).value == 1
    with monkeypatch.context() as patch:
        usual = scoring.Volley.derailed
        patch.setattr(scoring.Volley, "derailed", lambda *dice: dice[1:] == ((2, 3, 4), (3,)) or usual(*dice))
        assert vs.solve(game).value != pytest.approx(published, abs=1e-6)
    assert vs.solve(game).value == published


def test_a_private_attribute_is_played_with():
    class Jackpot(vs.PhasedGame):
        name = "jackpot"
        target: int = 12
        _jackpot: int = 0

        def model_post_init(self, context):
            object.__setattr__(self, "_jackpot", self.target // 2)

        def begin(self):
            return self.turn()

        @vs.phase
        def turn(self, table):
            table.end_round(table.roll((0, 1, self._jackpot))[0])
            table.swap()
            return self.turn()

    vs.solve(Jackpot(target=4))
    assert vs.solve(Jackpot()).value == pytest.approx(0.5532867114, abs=1e-9)


@pytest.mark.parametrize("place", ["argument", "held"])
def test_what_is_changed_in_place_is_refused(place):
    @dataclass(eq=False)
    class State:
        sudden_death: bool = False

    start = State()

    class SuddenDeath(vs.PhasedGame):
        name = "sudden_death"
        target: int = 6

        def begin(self):
            return self.deal()

        @vs.phase
        def deal(self, table):
            table.held[0] = table.held[1] = start
            return self.turn(start if place == "argument" else None)

        @vs.phase
        def turn(self, table, state):
            own = state or table.held[0]
            own.sudden_death |= table.roll(6) == (6,)
            table.end_round(3 if own.sudden_death else 1)
            table.swap()
            return self.turn(state)

    with pytest.raises(vs.RulesError, match=r"the phase turn\(.* is not pure: it changes"):
        vs.solve(SuddenDeath())


def test_two_scores_may_be_compared_with_is():
    same, equal = (
        racing(gain)[0](target=9)
        for gain in (
            lambda self, table: 4 if table.score[0] is table.score[1] and table.score[0] == 3 else 1,
            lambda self, table: 4 if table.score == (3, 3) else 1,
        )
    )
    assert vs.solve(same).value == vs.solve(equal).value


def runs_of(game):
    return explored(game).template.runner.runs


@pytest.mark.parametrize(
    ("stock", "fields", "change"),
    [
        (vs.Trolley, SMALL | {"catch_up": 2}, {"points": {2: 2, 3: 3, 4: 1}}),
        (vs.Championship, {"target": 2, "hands": (["power_spike"], ["setter_dump"])}, {"block": "point"}),
    ],
)
def test_a_change_runs_only_the_phases_that_read_it_and_gives_the_graph_of_a_fresh_start(stock, fields, change):
    first, second = (type("Own", (stock,), {"accelerated": False, "__module__": __name__}) for _ in range(2))
    explored(first(**fields))
    revised, fresh = first(**fields | change), second(**fields | change)
    assert 0 < runs_of(revised) < runs_of(fresh) / 3
    for part in "kinds", "details", "children", "decisions", "held", "throws", "branches":
        assert getattr(explored(revised).template, part) == getattr(explored(fresh).template, part)


@pytest.mark.slow
def test_our_games_graphs_are_kept_on_disk_where_damage_does_no_harm(tmp_path):
    def in_a_new_process(pay):
        program = (
            "import volleysim as vs; from volleysim.derived.exploring.kept import explored\n"
            f"game = vs.Trolley(target=5, sides=5, rerolls=2, points={{3: {pay}}})\n"
            "print(explored(game).template.runner.runs, vs.solve(game).value)"
        )
        environment = os.environ | {"VOLLEYSIM_CACHE_DIR": str(tmp_path)}
        return tuple(map(float, subprocess.check_output([sys.executable, "-c", program], env=environment).split()))

    runs, value = in_a_new_process(1)
    assert in_a_new_process(1) == (0, value)
    changed = in_a_new_process(2)
    assert 0 < changed[0] < runs / 20
    largest = max((tmp_path / "graphs").iterdir(), key=lambda file: file.stat().st_size)
    largest.write_bytes(largest.read_bytes()[:-1] + b"?")
    assert in_a_new_process(2) == (runs, changed[1])


def test_a_graph_with_hands_comes_back_from_the_disk_as_it_was(monkeypatch, tmp_path):
    monkeypatch.setenv("VOLLEYSIM_CACHE_DIR", str(tmp_path))
    game = vs.Championship(sides=3, target=2, hand_size=2, scoring="side_out")
    monkeypatch.setattr(kept, "_WORTH_STORING", 0)
    monkeypatch.setattr(kept, "_kept", [])
    first = kept.explored(game)
    kept._kept.clear()
    again = kept.explored(game)
    assert first.template.runner.runs > again.template.runner.runs == 0
    assert (again.held, again.decisions) == (first.held, first.decisions)
    assert all(map(np.array_equal, again.graph, first.graph))


def test_rules_that_must_pass_the_limit_are_refused_early_with_what_multiplies():
    class Crowded(vs.PhasedGame):
        name = "crowded"
        target: int = 3

        def begin(self):
            return self.deal()

        @vs.phase
        def deal(self, table):
            return self.throw(*table.roll(100), *table.roll(50), table.roll(2) == (1,))

        @vs.phase
        def throw(self, table, ball, wind, served):
            table.end_round(sum(table.roll(20, 3)) // 60)
            return self.deal()

    message = "The phase throw has 10,000 calls so far, from 100 values of ball times 50 values of wind times 2 values"
    with pytest.raises(vs.NotSolvableError, match=message + r".*Each call takes about 1,\d\d\d runs"):
        vs.solve(Crowded())
