import re

import pytest

import volleysim as vs
from examples.pig import Pig
from tests.analysis.games import PartlySolvable
from volleysim.analysis import METRICS

GAME = vs.Trolley(target=10)


class Vast(Pig):
    """It opens with a throw that has too many outcomes to explore."""

    vast: bool = True

    def begin(self):
        return self.shake()

    @vs.phase
    def shake(self, table):
        table.roll(30, 12 if self.vast else 1)
        return self.throw(0)


def test_the_difference_is_after_less_before():
    after = GAME.replace(target=15)
    found = vs.compare(GAME, after)
    frame = found.to_frame()
    assert found.before == vs.balance(GAME)
    assert found.after == vs.balance(after)
    assert found.changes == {"target": (10, 15)}
    assert list(frame["difference"]) == pytest.approx(list(frame["after"] - frame["before"]))
    assert not frame["within_noise"].any()
    assert found.sentences["mean_length"].startswith("Mean length: up from")
    assert found.sentences["first_seat"].startswith("First seat wins: down from")
    assert found.sentences["first_seat"].endswith(f"{100 * found.differences['first_seat'].value:+.1f} points.")


def test_both_sides_are_simulated_on_one_seed():
    after, options = GAME.replace(link="needed"), {"method": "simulate", "matches": 2000}
    found = vs.compare(GAME, after, **options)
    assert found.before == vs.balance(GAME, rng=found.seed, **options)
    assert found.after == vs.balance(after, rng=found.seed, **options)
    assert not found.within_noise["mean_length"]


def test_a_change_that_never_shows_is_within_the_noise_but_not_proved_to_be_nothing():
    unreachable = GAME.replace(points={**GAME.points, 9: 50})
    found = vs.compare(GAME, unreachable, method="simulate", matches=1000, rng=0)
    assert all(found.within_noise.values())
    assert found.differences["first_seat"].low < found.differences["first_seat"].value == 0
    assert "within the noise" in found.sentences["first_seat"]
    assert "within the noise" in repr(found)
    assert "unchanged" in vs.compare(GAME, unreachable).sentences["first_seat"]


@pytest.mark.parametrize("seconds", [7, 20, 33.3, 45])
def test_an_exact_difference_is_that_of_the_two_figures_to_the_last_bit(seconds):
    found = vs.compare(Pig(target=8), Pig(target=12), seconds_per_round=seconds)
    for name, gap in found.differences.items():
        assert gap.value == found.after.metrics[name].value - found.before.metrics[name].value, name


def test_an_exact_side_adds_no_doubt():
    found = vs.compare(PartlySolvable(target=20), PartlySolvable(target=21), matches=100, rng=0)
    gap, after = found.differences["first_seat"], found.after.metrics["first_seat"]
    assert (found.before.method, found.after.method, found.method) == ("exact", "simulate", "mixed")
    assert gap.high - gap.low == pytest.approx(after.high - after.low)


@pytest.mark.parametrize("matches", [1, 2, 3])
def test_a_handful_of_matches_proves_nothing(matches):
    found = vs.compare(GAME, GAME.replace(target=11), method="simulate", matches=matches, rng=0)
    assert all(found.within_noise.values())


def test_rules_that_are_too_large_to_solve_get_the_stand_in_of_simulate():
    small, vast, options = Pig(target=10), Vast(target=10), {"matches": 20, "rng": 0}
    stand_in = vs.simulate(vast, **options).policies[0]
    found = vs.compare(small, vast, **options)
    assert found.policy == found.after.policy == stand_in != "optimal"
    swept = vs.sweep(vast.replace(vast=False), {"vast": [False, True]}, **options)
    assert [variant.method for variant in swept.variants] == ["exact", "simulate"]
    assert f"too large for optimal, so {stand_in} plays that row" in str(swept)
    with pytest.raises(vs.NotSolvableError):
        vs.compare(small, vast, "optimal", **options)


def test_a_changed_table_is_named_by_its_entries():
    found = vs.compare(GAME, GAME.replace(points={3: 2, 4: 3, 5: 5}), "stay")
    assert found.changes == {"points.3": (1, 2), "points.6": (7, None)}
    assert found.headline.startswith("A trolley of 3 scores 2 points, not 1; a trolley of 6 scores 0 points")


def test_two_different_games_are_refused():
    with pytest.raises(vs.InputError, match="one game"):
        vs.compare(GAME, Pig())


@pytest.mark.parametrize("matches", [1, 2, 3, 5])
def test_an_interval_stays_within_what_is_possible(matches):
    found = vs.compare(vs.Trolley(target=5), vs.Trolley(target=7), method="simulate", matches=matches, rng=3)
    for name, gap in found.differences.items():
        before, after = found.before.metrics[name], found.after.metrics[name]
        least, most = (-1, 1) if METRICS[name].percent else (-before.high, after.high)
        assert least <= gap.low <= gap.value <= gap.high <= most, name
    assert not re.search(r"\binf\b|nan|\b1 matches|\b100\.0% +\d", f"{found}\n{found.before}\n{found.sentences}")


@pytest.mark.slow
def test_a_best_of_and_a_house_rule_are_the_same_game():
    class Quiet(vs.Trolley):
        name = "quiet"

    assert vs.compare(GAME, GAME.replace(sets=3), "stay").changes == {"sets": (1, 3)}
    assert "those of Quiet" in vs.compare(GAME, Quiet(target=10), "stay").headline


def test_precision_gives_both_sides_the_same_matches():
    found = vs.compare(GAME, GAME.replace(target=3), method="simulate", precision=0.02, rng=0)
    assert found.before.matches == found.after.matches == 2401
    assert all(each.high - each.low <= 0.04 for name, each in found.after.metrics.items() if METRICS[name].percent)


def test_a_checkpoint_notices_a_change_in_the_house_rule_that_is_compared(tmp_path):
    def compared(pay):
        class Generous(vs.Trolley):
            def outcome(self, offense, defense):
                return "trolley_3", pay

        rules = {"target": 2, "offense_dice": 2, "defense_dice": 1, "sides": 3}
        return vs.compare(vs.Trolley(**rules), Generous(**rules), "stay", checkpoint=tmp_path / "job")

    compared(1)
    with pytest.raises(vs.InputError, match="a change in the code of its game"):
        compared(2)


def test_two_versions_of_a_class_are_each_measured():
    def version(pay):
        class House(vs.Trolley):
            def outcome(self, offense, defense):
                return "trolley_3", pay

        return House(target=2, offense_dice=2, defense_dice=1, sides=3)

    found = vs.compare(version(1), version(2), "stay")
    assert [side.metrics["mean_length"].value for side in (found.before, found.after)] == pytest.approx([2, 1])


def test_drama_in_sets_is_not_passed_off_as_a_change_from_drama_in_points():
    for after, warned in (GAME.replace(sets=3), True), (GAME.replace(target=3), False):
        assert ("counts them in sets" in str(vs.compare(GAME, after))) == warned
