"""What exploring runs, and what it runs only once."""

from collections import namedtuple
from functools import cache

import pytest

import volleysim as vs
from examples.pig import Pig
from volleysim.phases.exploring.explored import explored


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
    game, runs = racing(lambda self, table: 1)
    vs.solve(game())
    count = len(runs)
    for race in {"target": 9}, {"win_by": 2}, {"start": (0, 3)}:
        vs.simulate(game(**race), matches=10)
    assert len(runs) == count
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
