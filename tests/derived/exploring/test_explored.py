"""What exploring runs, and what it runs only once."""

import threading
from collections import namedtuple
from dataclasses import dataclass
from functools import cache, partial
from types import ModuleType, SimpleNamespace

import numpy as np
import pytest

import volleysim as vs
from examples.pig import Pig
from volleysim.derived.exploring.kept import explored


def racing(gain):
    """A game in which a die decides whether the side in turn scores `gain(game, table)`. It counts its runs."""
    runs = []

    class Game(vs.PhasedGame):
        name = "racing"
        target: int = 30

        def begin(self):
            return self.turn()

        @vs.phase
        def turn(self, table):
            runs.append(1)
            table.end_round(gain(self, table) if table.roll(2) == (1,) else 0)
            table.swap()
            return self.turn()

    return Game, runs


def test_another_race_is_not_explored_again_unless_a_phase_reads_it():
    game, _ = racing(lambda self, table: 1)
    for race in {"target": 9}, {"win_by": 2}, {"start": (0, 3)}:
        assert explored(game(**race)) is explored(game())
    assert explored(Pig(target=9)) is explored(Pig(target=9, win_by=2)) is not explored(Pig(target=10))


@pytest.mark.parametrize(
    "gain",
    [
        lambda self, table: self.target,
        cache(lambda self, table: self.target),
        lambda self, table: len("x" * self.target),
    ],
)
def test_a_phase_that_reads_the_target_gets_each_games_own(gain):
    game, _ = racing(gain)
    assert [vs.solve(game(target=target)).value for target in (2, 9)] == pytest.approx([2 / 3, 2 / 3])


def test_scores_that_are_played_alike_share_their_runs():
    game, runs = racing(lambda self, table: 2 if table.score[0] + 3 < table.score[1] else 1)
    explored(game())
    assert len(runs) < 30 * 30 / 4


@pytest.mark.parametrize(
    "gain",
    [
        lambda own, other: 1 + (own * other) % 3,
        lambda own, other: 1 + (own / 2 > other),
        lambda own, other: {0: 3}.get(own, 1),
        lambda own, other: 1 + len(f"{own}{other:b}") % 2,
        lambda own, other: 1 + sum(range(own)) % 2,
        lambda own, other: 1 + (other - own).bit_length(),
        lambda own, other: max(own, other, 1) - min(-own, 0) // 2,
        lambda own, other: 2 if type(own) is int and own > 4 else 1,
        lambda own, other: 1 + bool(other) + (7 % (own + 1) == 1) + (own in (2, 5)),
    ],
)
def test_whatever_a_phase_does_with_the_score_the_kernel_plays_as_it_would(gain):
    game, _ = racing(lambda self, table: gain(*table.score))
    assert "kernel" in vs.testing.check_game(game(target=9), ["random"], matches=30)


GAIN, GAINS = 1, {"usual": 0}


def test_a_changed_constant_is_explored_again(monkeypatch):
    kind, _ = racing(lambda self, table: GAIN + GAINS["usual"] + getattr(self, "extra", 0))
    game, lengths = kind(target=6), []
    for change in (
        lambda: None,
        lambda: monkeypatch.setitem(globals(), "GAIN", 2),
        lambda: monkeypatch.setitem(GAINS, "usual", 1),
        lambda: setattr(kind, "extra", 3),
    ):
        change()
        lengths.append(vs.simulate(game, matches=1000, rng=0).length.mean.value)
    assert lengths == sorted(set(lengths), reverse=True)


class Tuning:
    gain = 1

    def __init__(self):
        self.bonus = 0

    def points(self):
        return self.gain + self.bonus


@pytest.mark.parametrize(
    ("make", "read", "change"),
    [
        (Tuning, Tuning.points, lambda own: setattr(own, "bonus", 2)),
        (lambda: type("Own", (Tuning,), {})(), Tuning.points, lambda own: setattr(type(own), "gain", 3)),
        (lambda: ModuleType("settings"), lambda own: getattr(own, "gain", 1), lambda own: setattr(own, "gain", 3)),
        (lambda: np.ones(2, int), lambda own: own[1], lambda own: own.fill(3)),
        (lambda: [1] * 5000, lambda own: own[-1], lambda own: own.__setitem__(-1, 3)),
        (lambda: partial(max, [1]), lambda own: own(), lambda own: own.args[0].append(3)),
        (lambda: lambda gains=[1]: gains[-1], lambda own: own(), lambda own: own.__defaults__[0].append(3)),
        (
            lambda: SimpleNamespace(gain=1, lock=threading.Lock()),
            lambda own: own.gain,
            lambda own: setattr(own, "gain", 3),
        ),
    ],
)
def test_a_change_inside_an_object_that_a_phase_reads_is_seen(make, read, change):
    own = make()
    game = racing(lambda self, table: read(own))[0](target=3)
    assert vs.solve(game).value == pytest.approx(46 / 81)
    change(own)
    assert vs.solve(game).value == pytest.approx(2 / 3)


def test_a_policy_class_of_ones_own_is_asked_again():
    own = SimpleNamespace(choice="hold")

    @dataclass(frozen=True)
    class Habit(vs.policies.Policy):
        def __call__(self, view):
            return own.choice if view.options == ("roll", "hold") else view.options[0]

    before = vs.evaluate(Pig(target=10), Habit(), "random").win_rate.value
    own.choice = "roll"
    assert vs.evaluate(Pig(target=10), Habit(), "random").win_rate.value > before + 0.05


def test_equal_values_of_different_types_stay_apart_and_a_late_count_is_kept():
    hit, gift = namedtuple("hit", "points"), namedtuple("gift", "points")

    class Game(vs.PhasedGame):
        name, events = "presents", ("round",)
        target: int = 1

        def begin(self):
            return self.draw()

        @vs.phase
        def draw(self, table):
            table.held[0] = table.roll(2) == (1,) or 1
            return self.act((hit if table.roll(2) == (1,) else gift)(1))

        @vs.phase
        def act(self, table, card):
            table.end_round(*((1, 0) if isinstance(card, hit) and table.held[0] is True else (0, 1)))
            table.count("round")
            return self.draw()

    assert vs.solve(Game()).value == pytest.approx(0.25)
    assert vs.evaluate(Game()).events["value"]["round"] == pytest.approx(1)
    vs.testing.check_game(Game())
