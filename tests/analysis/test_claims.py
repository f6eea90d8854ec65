"""Where nothing differs, the workbench says so."""

from dataclasses import replace

import pytest

import volleysim as vs
from examples.pig import Pig
from tests.analysis.tug import Tug

SEEDS = 200


class Fidgeting(Pig):
    """The same game on other dice: it opens with some throws that count for nothing."""

    name = "fidgeting"
    fidgets: int = 1

    def begin(self):
        return self.fidget()

    @vs.phase
    def fidget(self, table):
        for _ in range(self.fidgets):
            if table.roll(6) == (6,):
                table.count("bust")
        return self.throw(0)


@pytest.mark.slow
def test_compare_finds_a_difference_between_equal_games_once_in_twenty_seeds():
    before, after = Fidgeting(target=20), Fidgeting(target=20, fidgets=2)
    found = [vs.compare(before, after, method="simulate", matches=500, rng=seed, threads=1) for seed in range(SEEDS)]
    alarms = [each for each in found if " moves 0 of " not in each.headline]
    by_itself = [each for each in found if any(gap.low > 0 or gap.high < 0 for gap in each.differences.values())]
    assert len(alarms) <= 0.07 * SEEDS < 0.1 * SEEDS < len(by_itself)


def test_an_interval_that_just_misses_zero_counts_alone_and_not_among_nine():
    found = vs.compare(Tug(), Tug(tilt=7), method="simulate", matches=200, rng=0)
    nothing, slight, clear = (vs.Estimate(gap, gap - 0.01, gap + 0.01) for gap in (0, 0.012, 0.016))
    others = dict.fromkeys(found.differences, nothing)
    among_nine = replace(found, differences=others | {"skill": slight})
    assert all(among_nine.within_noise.values())
    assert " moves 0 of 9 " in among_nine.headline
    assert "only just misses zero" in str(among_nine)
    assert not replace(found, differences={"skill": slight}).within_noise["skill"]
    assert not replace(found, differences=others | {"skill": clear}).within_noise["skill"]
    # A spread that was measured on a coach's eight trainings has longer tails.
    assert replace(found, differences=others | {"skill": clear}, samples=8).within_noise["skill"]


def test_a_doubtful_pace_does_not_hide_an_exact_change_of_length():
    found = vs.compare(Tug(), Tug(target=6), seconds_per_round=vs.Estimate(60, 5, 200))
    assert not any(found.within_noise.values())


@pytest.mark.parametrize(("lead", "verdict"), [(0.011, "too close to call"), (0.02, "beats")])
def test_the_top_two_of_a_tournament_must_differ_by_more_than_its_luckiest_pair_would(lead, verdict):
    found = vs.tournament(Tug(), dict.fromkeys("abcd", "optimal"), method="simulate", matches=256, rng=0)
    best, second, *_ = found.elo
    rates = {name: dict.fromkeys("abcd", vs.Estimate(0.5, 0.49, 0.51)) for name in "abcd"}
    rates[best][second] = vs.Estimate(0.5 + lead, 0.49 + lead, 0.51 + lead)
    assert verdict in replace(found, win_rates=rates).headline


def test_a_sweep_does_not_pass_luck_off_as_the_evenest_variant():
    how = {"method": "simulate", "matches": 500, "rng": 0}
    equal = vs.sweep(Tug(), {"colour": ["red", "blue"]}, **how)
    assert equal.headline.endswith("but that is within the noise.")
    assert not vs.sweep(Tug(), {"tilt": [3, 30]}, **how).within_noise
    assert not vs.sweep(Tug(), {"tilt": [3, 4]}).within_noise
