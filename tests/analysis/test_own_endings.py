"""The workbench on matches that end their own way: by a limit, a draw or a phase's word."""

import math
from itertools import product

import pytest

import volleysim as vs
from examples.pig import Pig
from tests.analysis.tug import Tug
from volleysim.analysis import ALL_METRICS, Comparison, metrics_of
from volleysim.analysis.trials import DRAMA


class Tosses(vs.PhasedGame):
    """Each round one side scores 1, by a fair coin."""

    name, title, length_unit = "tosses", "Tosses", "tosses"
    target: int = 4

    def begin(self):
        return self.toss()

    @vs.phase
    def toss(self, table):
        (heads,) = table.roll((0, 1))
        table.end_round(heads, 1 - heads)
        return self.toss()


class Brawl(vs.PhasedGame):
    """Hit points as a race: the score is the damage dealt, and healing takes from the other side's."""

    name, title, length_unit = "brawl", "Brawl", "blows"
    target: int = 8

    def begin(self):
        return self.blow()

    @vs.phase
    def blow(self, table):
        if table.choose(0, ("strike", "parry")) == "strike":
            table.end_round(table.roll((0, 1, 3))[0])
        else:
            table.end_round(1, -table.roll((0, 1))[0])
        return self.go_on(table)

    def go_on(self, table):
        table.swap()
        return self.blow()


class Knockout(Brawl):
    name, ends_at_target = "knockout", False

    def go_on(self, table):
        if table.score[0] >= self.target:
            return table.end_match(0)
        return super().go_on(table)


FOUR_TOSSES = Tosses(target=None, round_limit=4, on_tie="draw")
HOW = pytest.mark.parametrize("how", [{}, {"method": "simulate", "matches": 4000, "rng": 0}], ids=["exact", "played"])


def assert_near(metrics, truths):
    for name, truth in truths.items():
        figure = metrics[name]
        assert figure.value == pytest.approx(truth, abs=figure.high - figure.low + 1e-9), name


@HOW
def test_a_draw_is_half_a_win_a_close_finish_and_no_margin(how):
    found = vs.balance(FOUR_TOSSES, metrics=["margin"], **how)
    # Of 16 matches, 6 end 2-2, 8 end 3-1 and 2 end 4-0. The leader after two tosses can only be caught.
    truths = {"first_seat": 0.5, "draws": 6 / 16, "margin": 24 / 16, "close_finish": 6 / 16, "blowout": 10 / 16}
    assert_near(found.metrics, truths | {"comeback": 0, "mean_length": 4})
    assert "behind after 2 tosses" in found.sentences["comeback"]
    assert "the winner's score" in found.sentences["blowout"]


@HOW
def test_hit_points_have_the_same_drama_by_end_match_as_in_a_race(how):
    race, knockout = (vs.balance(game, metrics=["margin"], **how).metrics for game in (Brawl(), Knockout()))
    assert 0 < race["blowout"].value < 0.5
    assert {name: each.value for name, each in knockout.items()} == pytest.approx(
        {name: each.value for name, each in race.items()}
    )


def test_a_loss_by_one_is_close_however_short_the_race():
    assert_near(vs.balance(Tosses()).metrics, {"close_finish": math.comb(6, 3) / 2**6})
    assert_near(vs.balance(vs.BestOf(Tosses(), 3)).metrics, {"close_finish": 0.5, "blowout": 0.5})


def test_a_head_start_hides_no_blowout():
    # The seat that starts on 2 of 5 is blown out on 3 or less, and the other on 2 or less.
    blowouts = 0
    for tosses in product((0, 1), repeat=7):
        score = [0, 2]
        for winner in tosses:
            score[winner] += max(score) < 5
        blowouts += score[0] <= 2 or score[1] <= 3
    assert_near(vs.balance(Tosses(target=5, start=(0, 2))).metrics, {"blowout": blowouts / 2**7})


def test_drama_does_not_apply_in_a_race_to_1(tmp_path):
    game = Tug(target=1)
    found, change = vs.balance(game), vs.compare(game, Tug(), method="simulate", matches=50, rng=0)
    for name in DRAMA:
        assert "does not apply" in found.sentences[name]
        assert f"{found.metrics[name]:.1%}" == ALL_METRICS[name].format(change.differences[name]) == "does not apply"
    assert "of 5 metrics" in change.headline
    assert "nan" not in f"{found}{change}{change.sentences}"
    assert "blowout" not in {*vs.check(game).goals, *metrics_of(game)}
    verdict = vs.check(game, {"blowout": "<=10%", "first_seat": ">=50%"})
    assert (verdict.met, verdict.outcome, verdict.rows[0][-1]) == (True, "Meets the goal", "does not apply")
    assert vs.check(game, {"blowout": "<=10%"}).met is vs.check(game, {"blowout": ">=10%"}).met is None
    assert vs.tune(Tug(), {"target": [1, 4]}, {"blowout": 0}).best == Tug()
    for each in found, change, verdict:
        each.save(tmp_path / "found.json")
        assert vs.load_result(tmp_path / "found.json") == each


def test_draws_are_a_metric_only_where_there_can_be_one():
    decisive = FOUR_TOSSES.replace(on_tie="play_on")
    assert "draws" in metrics_of(FOUR_TOSSES)
    assert "draws" not in {*metrics_of(decisive), *vs.balance(decisive, metrics="all").metrics}
    with pytest.raises(vs.InputError, match="always has a winner"):
        vs.check(decisive, {"draws": "<=5%"})
    for change in vs.compare(decisive, FOUR_TOSSES), Comparison.of(vs.balance(decisive), vs.balance(FOUR_TOSSES)):
        assert change.differences["draws"].value == pytest.approx(6 / 16)
    swept = vs.sweep(decisive, {"on_tie": ["play_on", "draw"]}, metrics="all").to_frame()
    assert list(swept["draws"]) == pytest.approx([0, 6 / 16])
    assert vs.tune(decisive, {"on_tie": ["play_on", "draw"]}, {"draws": ">=30%"}).best == FOUR_TOSSES


def test_paired_intervals_count_a_draw_as_half_a_win():
    how = {"method": "simulate", "matches": 4000, "rng": 0}
    gap = vs.compare(FOUR_TOSSES, FOUR_TOSSES.replace(on_tie="play_on"), **how).differences["first_seat"]
    # The 6 drawn matches in 16 each move by a half, up or down.
    assert (gap.high - gap.low) / 2 == pytest.approx(1.98 * math.sqrt(6 / 16 / 4 / 4000), rel=0.2)


def test_the_workbench_takes_no_target_and_scores_below_zero():
    game = Brawl(target=None, round_limit=4, on_tie="draw", lowest_score=-2)
    assert vs.check(game).metrics["first_seat"].value == pytest.approx(vs.solve(game).value)
    assert vs.tournament(game).headline.startswith("optimal rates highest")
    assert vs.suggest(game, {"mean_length": 6}, only="round_limit").answers[0].changes == {"round_limit": 6}
    assert vs.compare(game, Brawl()).differences["mean_length"].value > 0


@pytest.mark.parametrize(
    ("game", "field", "value"),
    [(Pig(target=12), "round_limit", 3), (Tosses(win_by=2), "score_cap", 5)],
)
def test_suggest_sets_a_limit_or_a_cap_that_was_not_there(game, field, value):
    wanted = vs.balance(game.replace(**{field: value})).metrics["mean_length"].value
    found = vs.suggest(game, {"mean_length": (None, wanted + 1e-6)}, only=field)
    assert found.answers[0].changes == {field: value}
