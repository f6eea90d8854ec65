import itertools
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

import volleysim as vs
from tests.analysis.tug import Card, Pupil, Tug
from volleysim.analysis import check, measurer, suggest
from volleysim.core.policy import Optimal
from volleysim.edits.changes import differences

FAIR = {"first_seat": "49%..51%"}
SMALL = vs.Trolley(target=10, offense_dice=3, defense_dice=1, sides=4)


@pytest.mark.slow
def test_it_finds_the_fewest_changes_and_then_the_smallest():
    goals, fields = (
        {"first_seat": "45%..55%", "viable_picks": ">=2"},
        {"tilt": range(3, 9), "wind": range(3), "cards.ace.power": range(10)},
    )
    found = suggest(Tug(), goals, only=list(fields), answers=1)
    variants = [dict(zip(fields, values, strict=True)) for values in itertools.product(*fields.values())]
    now = {"tilt": 6, "wind": 0, "cards.ace.power": 7}
    meeting = [
        {path: value for path, value in each.items() if value != now[path]}
        for each in variants
        if check(Tug().replace(**each), goals)
    ]
    fewest = min(map(len, meeting))
    assert found.answers[0].changes in [each for each in meeting if len(each) == fewest]
    assert found.answers[0].changes["cards.ace.power"] == 4
    assert found.best == Tug().replace(**found.answers[0].changes)


@pytest.mark.slow
def test_with_no_fields_named_each_answer_is_different_and_holds_when_measured_apart():
    goals = FAIR | {"viable_picks": ">=3"}
    found = suggest(Tug(), goals, answers=2)
    assert found.met is True
    assert found.met_now is False
    first, second = ({*answer.changes} for answer in found.answers)
    assert not first <= second
    assert len(first) <= len(second)
    for answer in found.answers:
        verdict = check(answer.game, goals)
        assert verdict.met
        assert verdict.metrics == pytest.approx({name: answer.metrics[name] for name in goals})
    assert "Ace's power is 3, not 7" in found.answers[0].words


def test_an_answer_within_the_noise_is_not_said_to_meet_the_goals():
    found = suggest(Tug(), {"minutes": "7..8"}, only="tilt", budget=1, seconds_per_round=vs.Estimate(60, 45, 90))
    assert found.answers[0].metrics["minutes"].value < 7
    assert "may meet every goal, but" in found.headline


def test_side_effects_are_the_other_metrics_that_move():
    found = suggest(Tug(), {"mean_length": ">=8"}, only="target")
    (answer,) = found.answers
    assert answer.changes == {"target": 6}
    apart = vs.compare(Tug(), answer.game).differences
    assert {name: answer.differences[name] for name in apart} == apart
    assert "“first seat wins” from 62.9% to 65.9%" in found.side_effects(answer)
    assert "first seat wins 65.9%" in found.side_effects(answer, "{label} {after}")
    assert "viable picks" not in found.side_effects(answer)


def variants_tried(goals, **options):
    """The suggestions, and each variant's changes in the order that they were solved."""
    seen = []

    class Watched(Tug):
        def solve(self):
            seen.append(self)
            return super().solve()

    found = suggest(Watched(), goals, **options)
    return found, [
        {change.path: change.after for change in differences(found.game, game)} for game in dict.fromkeys(seen)
    ]


@pytest.mark.parametrize(
    ("options", "paths"),
    [
        ({"keep": ["start", "cards", "sets", "target", "colour"]}, {"tilt", "wind", "bluff"}),
        ({"only": ["tilt", "cards.*.power"], "keep": "cards.King"}, {"tilt", "cards.ace.power", "cards.jack.power"}),
    ],
)
def test_fields_can_be_fenced_off(options, paths):
    _, variants = variants_tried({"first_seat": "<=1%"}, budget=12, **options)
    assert {path for changes in variants for path in changes} == paths


def test_a_cards_figure_moves_a_step_at_a_time_and_stays_among_the_other_cards():
    found, variants = variants_tried({"viable_picks": ">=3"}, only="cards.ace")
    assert found.answers[0].changes == {"cards.ace.power": 3}
    assert [changes["cards.ace.power"] for changes in variants[1:5]] == [6, 5, 4, 3]
    _, variants = variants_tried({"viable_picks": ">=4"}, only="cards", budget=40)
    assert {power for changes in variants for power in changes.values()} <= set(range(2, 8))


def test_within_widens_or_narrows_what_may_be_set():
    level = Tug(cards=[Card(name=name, power=3) for name in ("ace", "king")])
    goals = {"viable_picks": "<=1"}
    assert "all alike in cards.*.power" in repr(suggest(level, goals, only=["cards", "wind"]))
    bounds = {"cards.*.power": (3, 5), "cards.ace.power": (3, 3)}
    assert suggest(level, goals, only="cards", within=bounds).answers[0].changes == {"cards.king.power": 5}
    longer = suggest(Tug(), {"mean_length": ">=8"}, only="target", within={"target": (20, None)})
    assert longer.answers[0].changes == {"target": 20}


def test_a_search_that_is_limited_to_sets_tries_them():
    found = suggest(Tug(), {"blowout": "<=1%"}, only="sets")
    assert found.tried > 0
    assert suggest(Tug(), only="sets").tried > 0


def test_a_search_that_is_stopped_early_shows_the_nearest_change_in_full():
    def stop(share, best):
        raise KeyboardInterrupt

    goals = {"first_seat": "49%..51%", "skill": ">=50%"}
    found = suggest(Tug(), goals, only="tilt", on_progress=stop)
    assert (found.stopped, found.met, found.answers[0].changes) == (True, False, {"tilt": 5})
    assert found.answers[0].metrics["skill"] == check(found.best, goals).metrics["skill"]
    useless = suggest(Tug(), goals, only="cards", on_progress=stop)
    assert "no change that was tried so far comes nearer to the goals than the present rules" in useless.headline


def test_limits_taken_from_the_rules_are_not_goals_that_they_meet():
    even = Tug(tilt=3, wind=3, cards=[Card(name=name, power=3) for name in ("ace", "king")])
    found = suggest(even)
    assert found.headline.endswith("the rules already meet the brief for “first seat wins” and “viable picks”.")
    assert found.outcome(found.answers[0]).count("(guards a change)") == 3


def test_a_race_to_1_is_no_cure_for_blowouts():
    found = suggest(Tug(target=3, start=(0, 0)), {"blowout": "<=1%", "mean_length": "<=1.5"}, only="target")
    assert found.met is False
    assert all(answer.game.target > 1 for answer in found.answers)
    assert "no goal applies" in suggest(Tug(target=1), {"blowout": "<=1%"}).headline
    assert suggest(Tug(target=1), only=["tilt", "wind", "cards"], answers=1).met


def test_a_card_made_useless_counts_against_an_answer():
    found = suggest(Tug(tilt=4), {"first_seat": "<=52.5%"}, only=["wind", "tilt"], answers=2)
    assert [answer.changes for answer in found.answers] == [{"tilt": 3, "wind": 2}, {"wind": 3}]
    assert found.answers[1].idle_cards == ("jack",)
    assert "Jack becomes useless" in repr(found)


@pytest.mark.slow
def test_a_card_made_useless_is_noticed_under_a_house_rule():
    class House(vs.Championship):
        def begin(self):
            return super().begin()

    boost = vs.Skill(name="boost", effects=[vs.Effect(roll="attack", black_dice=0, bonus=1)])
    game = House(target=2, sides=3, skills=["power_spike", boost], hands=[["boost"], ["power_spike"]])
    weaker = vs.solve(game.replace(**{"skills.boost.bonus": 0})).value
    found = suggest(game, {"first_seat": (None, weaker + 1e-6)}, only="skills.boost.bonus")
    assert found.answers[0].idle_cards == ("boost",)


def test_a_length_that_nobody_asked_for_counts_against_an_answer():
    goals, options = {"first_seat": "<=54.1%"}, {"only": ["target", "tilt", "wind"], "answers": 1}
    assert len(suggest(Tug(tilt=4), goals, **options).answers[0].changes) == 2
    assert suggest(Tug(tilt=4), goals | {"mean_length": ">=1"}, **options).answers[0].changes == {"target": 1}


def test_rules_that_meet_the_brief_are_left_alone():
    found = suggest(Tug(), {"first_seat": ">=50%"})
    assert (found.best, found.met, found.tried, len(found.answers)) == (Tug(), True, 0, 1)
    assert "already meet" in found.headline


def test_goals_that_conflict_are_named_with_the_nearest_miss():
    goals = {"mean_length": ">=8", "p95_length": "<=7", "first_seat": ">=55%", "viable_picks": ">=4"}
    found = suggest(Tug(), goals, only=["target", "tilt"], budget=60)
    assert found.met is False
    assert found.conflicts == (("viable_picks",), ("mean_length", "p95_length"))
    assert "No variant reached “viable picks” of at least 4. The goals for “mean length” and “95%" in repr(found)
    assert all(answer.met is False for answer in found.answers)


def test_what_cannot_be_played_is_counted_and_what_is_too_dear_is_named():
    found = suggest(Tug(), FAIR, only=["colour", "start"])
    assert found.skipped >= 1
    assert all(answer.game.colour != "huge" for answer in found.answers)
    assert "that cannot be played" in found.note
    assert suggest(Tug(), FAIR, budget=2).untried


@pytest.mark.parametrize("budget", [1, 5, 12])
def test_the_budget_holds(budget):
    assert 0 < suggest(Tug(), {"first_seat": "<=1%"}, budget=budget).tried <= budget


@pytest.mark.slow
def test_a_simulated_answer_is_measured_again_on_fresh_dice():
    goals, options = {"mean_length": "9..13"}, {"method": "simulate", "matches": 300}
    found = suggest(SMALL, goals, only="target", rng=0, **options)
    again, during = (check(found.best, goals, rng=seed, **options).metrics for seed in (found.fresh_seed, found.seed))
    assert found.answers[0].metrics["mean_length"] == again["mean_length"] != during["mean_length"]
    assert found == suggest(SMALL, goals, only="target", rng=0, threads=1, **options)


def test_a_policy_that_needs_training_is_trained_for_each_variant_and_is_not_fooled():
    options = {"only": ["tilt", "wind", "bluff"], "answers": 1}
    fooled = suggest(Tug(), FAIR, **options)
    assert fooled.answers[0].changes == {"bluff": 6}
    trained = suggest(Tug(), FAIR, "pupil", **options)
    assert trained.answers[0].changes == {"tilt": 3, "wind": 3}
    assert "Check it with optimal" in repr(trained)


@pytest.mark.slow
def test_an_interrupted_search_gives_the_best_so_far_and_resumes(tmp_path, monkeypatch):
    heard = []

    def stop_at_an_answer(share, best):
        heard.append(share)
        if best:
            raise KeyboardInterrupt

    options = {"only": ["tilt", "wind", "bluff", "target"], "checkpoint": tmp_path / "search.json"}
    stopped = suggest(Tug(), FAIR, on_progress=stop_at_an_answer, **options)
    assert (stopped.stopped, stopped.met) == (True, True)
    assert heard == sorted(heard)
    assert 0 < heard[-1] < 1
    assert "best so far" in repr(stopped)
    resumed = suggest(Tug(), FAIR, **options)
    with ThreadPoolExecutor(2) as pool:
        assert resumed == suggest(Tug(), FAIR, only=options["only"], executor=pool)
    monkeypatch.delattr(measurer, "exact_result")
    assert resumed == suggest(Tug(), FAIR, **options)


def test_it_saves_loads_exports_and_pickles(tmp_path):
    found = suggest(SMALL, {"mean_length": 12, "first_seat": "<=60%"}, only=["target", "start"])
    verdict = check(SMALL, method="simulate", matches=1, rng=0)
    for each in found, verdict:
        each.save(tmp_path / "found.json")
        each.save(tmp_path / "found.csv")
        assert vs.load_result(tmp_path / "found.json") == each == pickle.loads(pickle.dumps(each))
    assert found.to_frame().loc[1, "mean_length"] == found.answers[0].metrics["mean_length"].value


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"only": "tlit"}, 'Did you mean "tilt"'),
        ({"keep": ["cards.queen"]}, "unknown card"),
        ({"only": "tilt", "keep": "tilt"}, "no number or choice"),
        ({"only": 3}, "must be a list"),
        ({"only": "cards.*.pwer"}, r'Did you mean "cards.\*.power"'),
        ({"within": {"cards.*.pwer": (1, 2)}}, r'names no number.*Did you mean "cards.\*.power"'),
        ({"within": {"cards.ase.power": (1, 2)}}, 'Did you mean "cards.ace.power"'),
        ({"within": {"power": (1, 2)}}, r'Did you mean "cards.\*.power"'),
        ({"within": {"colour": (1, 2)}}, "names no number"),
        ({"within": {"tilt": (8, 4)}}, '"tilt" has no value from 8 to 4'),
        ({"within": {"tilt": (4.2, 4.8)}}, "whole numbers from 3 to 40"),
        ({"within": {"tilt": (50, 60)}}, "whole numbers from 3 to 40"),
        ({"within": {"tilt": 4}}, "needs the least and the most"),
        ({"within": ["tilt"]}, "within must give bounds"),
        ({"budget": 0}, "at least 1"),
        ({"max_changes": 11}, "at most 10"),
    ],
)
def test_bad_options_are_refused_before_the_work(options, message, monkeypatch):
    monkeypatch.delattr(measurer.Measurer, "measure")
    with pytest.raises(vs.VolleysimError, match=message):
        suggest(Tug(), FAIR, **options)


def test_an_answer_that_owes_its_figures_to_one_training_is_dropped_and_the_search_goes_on():
    class Lucky(Optimal):
        def retrained(self, seed):
            return Pupil()

    found = suggest(Tug(), FAIR, Lucky(), only=["tilt", "wind", "bluff"], answers=1)
    assert found.answers[0].changes == {"tilt": 3, "wind": 3}
