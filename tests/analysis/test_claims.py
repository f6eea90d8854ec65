"""Where nothing differs, the workbench says so."""

import volleysim as vs
from examples.pig import Pig
from tests.analysis.tug import Tug
from volleysim.core.policy import Optimal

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


def test_compare_finds_a_difference_between_equal_games_once_in_twenty_seeds():
    before, after = Fidgeting(target=20), Fidgeting(target=20, fidgets=2)
    found = [vs.compare(before, after, method="simulate", matches=500, rng=seed, threads=1) for seed in range(SEEDS)]
    alarms = [each for each in found if " moves 0 of " not in each.headline]
    by_itself = [each for each in found if any(gap.low > 0 or gap.high < 0 for gap in each.differences.values())]
    assert len(alarms) <= 0.07 * SEEDS < 0.15 * SEEDS < len(by_itself)
    for each in by_itself:
        if each not in alarms:
            assert all(each.within_noise[name] for name, gap in each.differences.items() if gap.value)
            assert "only just misses zero" in str(each)


def test_a_doubtful_pace_does_not_hide_an_exact_change_of_length():
    found = vs.compare(Tug(), Tug(target=6), seconds_per_round=vs.Estimate(60, 5, 200))
    assert not any(found.within_noise.values())


def test_a_tournament_of_equals_names_no_winner():
    game, equals = Pig(target=12), [vs.with_mistakes(Optimal(), 0.3 + at * 1e-9) for at in range(4)]
    # They share their dice, so every pair of them has the same luck.
    headlines = [vs.tournament(game, equals, method="simulate", matches=200, rng=seed).headline for seed in range(40)]
    assert sum("too close to call" not in headline for headline in headlines) <= 2


def test_a_sweep_does_not_pass_luck_off_as_the_evenest_variant():
    how = {"method": "simulate", "matches": 2000, "rng": 0}
    equal = vs.sweep(Fidgeting(target=20), {"fidgets": [1, 2]}, **how)
    assert equal.headline.endswith("but that is within the noise.")
    assert not vs.sweep(Tug(), {"tilt": [3, 30]}, **how).within_noise
    assert not vs.sweep(Tug(), {"tilt": [3, 4]}).within_noise
