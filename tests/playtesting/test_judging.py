import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import volleysim as vs
from tests.playtesting.sheets import SHORT, sheet, sheets
from volleysim.engines import resolve
from volleysim.playtesting import playtests
from volleysim.playtesting.model import RATES, Model

CASUAL = vs.with_mistakes("optimal", 0.35)


def timed(frame, seconds, rng):
    """Each round takes a skewed time, and each table has its own speed."""
    minutes = rng.gamma(4 * frame["rounds"], seconds / 4) * rng.lognormal(-0.02, 0.2, len(frame)) / 60
    return frame.assign(minutes=minutes)


def test_what_was_seen_stands_beside_the_exact_figures():
    frame = pd.DataFrame([(15, 4, 10)] * 7 + [(16, 13, 20)] * 7 + [(9, 15, 18)] * 6)
    frame.columns = ["first score", "second score", "rounds"]
    found, exact = playtests(SHORT, frame), vs.balance(SHORT).metrics
    wilson = stats.binomtest(14, 20).proportion_ci(method="wilson")
    assert found.to_frame().loc["first_seat"].tolist()[:3] == pytest.approx([0.7, *wilson])
    assert (found.seen["mean_length"].value, found.seen["blowout"].value) == (15.9, 0.35)
    assert (found.seen["first_losing_score"].value, found.seen["second_losing_score"].value) == (9, 8.5)
    for name in "first_seat", "mean_length", "close_finish", "blowout":
        assert found.expected[name].low == found.expected[name].high == pytest.approx(exact[name].value)
    assert "won 14 of 20, which even seats could give" in str(found)
    assert (found.matches, found.seconds_per_round) == (20, None)


def test_a_head_start_is_caught_and_named():
    found = playtests(SHORT, sheet(SHORT.replace(start=(9, 0)), rounds=False))
    assert not found.consistent
    assert {"first_seat", "first_losing_score"} <= set(found.off)
    assert "head start" in found.sentences["fit"]
    assert not found.pinned_down


def test_scores_that_put_the_winner_first_or_count_points_for_sets_are_pointed_out():
    frame = pd.DataFrame([(15, 4), (16, 9)] * 5, columns=["first score", "second score"])
    assert "not that of the winner" in playtests(SHORT, frame).sentences["first_seat"]
    with pytest.raises(vs.InputError, match=r"cannot end 15-4\. Give the sets"):
        playtests(SHORT.replace(sets=3), frame, matches=200)


def test_a_users_game_is_modelled_afresh_since_its_code_may_have_changed():
    class Toss(vs.PhasedGame):
        name = "playtested_toss"
        target: int = 1

        def begin(self):
            return self.toss()

        @vs.phase
        def toss(self, table):
            table.end_round(*((1, 0) if table.roll(4)[0] <= odds else (0, 1)))
            return self.toss()

    frame = pd.DataFrame({"first score": [1], "second score": [0]})
    for odds in 1, 3:
        assert playtests(Toss(), frame, matches=200).expected["first_seat"].value == pytest.approx(odds / 4)


def test_a_misplayed_pay_table_shows_in_the_rounds():
    found = playtests(SHORT, sheet(SHORT.replace(points={3: 3, 4: 5, 5: 7, 6: 7})))
    assert found.off[0] == "mean_length"


def test_a_gap_in_skill_explains_a_seats_wins_unless_the_names_show_that_they_took_turns():
    frame = sheet(SHORT, "optimal", "random")
    for names in ["Red"] * 60, [""] * 60, ["Red", "Blue"] * 30:
        others = [{"Red": "Blue", "Blue": "red"}.get(name) for name in names]
        found = playtests(SHORT, frame.assign(**{"first player": names, "second player": others}))
        assert found.consistent == ("Blue" not in names)
        assert ("unequally matched" in str(found)) == found.consistent


def test_a_large_sheet_pins_the_mistake_rate_down_and_hands_it_back():
    found = playtests(SHORT, sheet(SHORT, CASUAL, CASUAL, rows=1500))
    assert found.consistent
    assert found.pinned_down
    assert found.mistake_rate.low < 0.35 < found.mistake_rate.high
    theirs = vs.balance(SHORT, found.policy).metrics["mean_length"].value
    assert found.seen["mean_length"].low < theirs < found.seen["mean_length"].high


def test_a_small_sheet_says_that_it_cannot_and_how_many_more_would():
    found = playtests(SHORT, sheet(SHORT, CASUAL, CASUAL, rows=40))
    assert not found.pinned_down
    assert "cannot pin down" in found.sentences["mistake_rate"]
    for figure, within in ("mistake_rate", 0.1), ("first_seat", 0.05), ("mean_length", 0.5):
        longer = playtests(SHORT, sheet(SHORT, CASUAL, CASUAL, rows=40 + found.more_matches(figure, within)))
        estimate = (longer.seen | {"mistake_rate": longer.mistake_rate})[figure]
        assert (estimate.high - estimate.low) / 2 == pytest.approx(within, rel=0.3)
    assert found.more_matches("first_seat", 0.4) == 0
    with pytest.raises(vs.InputError, match='"seconds_per_round"'):
        found.more_matches("seconds_per_round")


def test_the_pace_is_all_the_time_over_all_the_rounds_even_if_those_were_not_noted():
    game = vs.Championship(hands=((), ()))
    frame = timed(sheet(game), 20, np.random.default_rng(0))
    frame.loc[:9, "minutes"] = np.nan
    pace = playtests(game, frame, matches=1000).seconds_per_round
    assert pace.value == pytest.approx(60 * frame["minutes"].sum() / frame["rounds"][10:].sum())
    inferred = playtests(game, frame.drop(columns="rounds"), matches=1000).seconds_per_round
    assert (inferred.value, inferred.low) == pytest.approx((pace.value, pace.low))


def test_without_rounds_the_pace_gives_back_the_sheets_own_minutes():
    covered = 0
    for whole in sheets(SHORT, count=20, rows=12):
        frame = whole.assign(minutes=whole["rounds"] / 2).drop(columns="rounds")
        found, mean = playtests(SHORT, frame), frame["minutes"].mean()
        assert found.minutes.low < found.minutes.value == pytest.approx(mean)
        assert found.seconds_per_round.value * found.expected["mean_length"].value / 60 == pytest.approx(mean, rel=0.03)
        covered += found.seconds_per_round.low < 30 < found.seconds_per_round.high
    assert covered >= 18


def claims_a_difference(count, rows):
    rng, names = np.random.default_rng(1), np.resize(list("abcd"), 4 * rows)
    frames = (timed(frame, 20, rng).assign(variant=names) for frame in sheets(SHORT, count=count, rows=4 * rows))
    return [playtests(SHORT, frame).sentences["variants"].count("no clear difference") < 3 for frame in frames]


def test_four_variants_with_the_same_rules_are_seldom_told_apart():
    assert sum(claims_a_difference(20, 15)) <= 2


@pytest.mark.slow
@pytest.mark.parametrize("rows", [4, 30])
def test_the_claims_about_variants_are_wrong_on_at_most_one_sheet_in_twenty(rows):
    assert sum(claims_a_difference(120, rows)) <= 6


@pytest.fixture(scope="module")
def two_variants():
    frames = [sheet(SHORT).assign(variant="usual"), sheet(SHORT.replace(target=7), rng=12).assign(variant="Short")]
    return timed(pd.concat(frames, ignore_index=True), 20, np.random.default_rng(0))


def test_variants_are_judged_by_their_own_rules_and_compared(two_variants):
    found = playtests(SHORT, two_variants, variants={"short": SHORT.replace(target=7)})
    assert found.consistent
    assert [(own.name, own.game.target, own.matches) for own in found.variants.values()] == [
        ("usual", 15, 60),
        ("Short", 7, 60),
    ]
    gaps, lengths = found.differences.loc["Short"], two_variants.groupby("variant")["rounds"].mean()
    assert gaps.loc["mean_length", "value"] == pytest.approx(lengths["Short"] - lengths["usual"])
    assert gaps.loc["mean_length", "more_matches"] == 0 < gaps.loc["first_seat", "more_matches"]
    assert gaps["clear"].to_dict() == dict.fromkeys(gaps.index, False) | {"mean_length": True}
    assert "volleys a match -" in found.sentences["variants"]
    assert "more matches" not in found.sentences["variants"]
    assert found.seen["mean_length"].value == pytest.approx(lengths.mean())
    by_label = playtests(SHORT, two_variants.replace({"variant": {"Short": "target=7, start=0,0"}}))
    assert by_label.to_frame().to_numpy().tolist() == found.to_frame().to_numpy().tolist()
    with pytest.raises(vs.InputError, match='no match is of the variant "long"'):
        playtests(SHORT, two_variants, variants={"short": SHORT.replace(target=7), "long": SHORT})


def test_it_saves_pickles_and_draws(two_variants, tmp_path):
    found = playtests(SHORT, two_variants, variants={"short": SHORT.replace(target=7)})
    found.save(tmp_path / "found.json")
    assert vs.load_result(tmp_path / "found.json") == pickle.loads(pickle.dumps(found)) == found
    assert all(found.plot(kind).figure.axes for kind in ("chances", "scores"))
    assert "volley takes" in found._repr_html_()


def test_one_match_is_enough_to_run_on():
    found = playtests(SHORT, pd.DataFrame({"first score": [15], "second score": [3], "minutes": [5]}))
    assert found.consistent
    assert "inf" not in str(found)
    assert found.to_json()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "a", "b"),
    [
        (SHORT, "optimal", "optimal"),
        (SHORT, "rulebook", "rulebook"),
        (SHORT, vs.with_mistakes("greedy", 0.1), "stay"),
        (vs.Championship(), "eager", "eager"),
        (vs.Duel(), "greedy", "greedy"),
    ],
    ids=str,
)
@pytest.mark.usefixtures("tactician_by_default")
def test_the_models_own_sheets_are_seldom_doubted(game, a, b):
    assert sum(not playtests(game, frame).consistent for frame in sheets(game, a, b, count=100)) <= 5


@pytest.mark.slow
def test_a_long_sheet_of_unequal_players_who_are_not_the_models_is_seldom_doubted():
    frames = sheets(SHORT, "stay", vs.with_mistakes("rulebook", 0.5), count=100, rows=300)
    assert sum(not playtests(SHORT, frame).consistent for frame in frames) <= 5


@pytest.mark.slow
@pytest.mark.parametrize("start", [(9, 0), (0, 9)])
def test_a_head_start_of_9_is_caught_nine_times_in_ten_from_the_scores_alone(start):
    frames = sheets(SHORT.replace(start=start), count=100, rounds=False)
    assert sum(not playtests(SHORT, frame).consistent for frame in frames) >= 90


@pytest.mark.slow
def test_the_intervals_of_the_pace_and_the_mistake_rate_cover():
    rng = np.random.default_rng(0)
    found = [playtests(SHORT, timed(frame, 20, rng)) for frame in sheets(SHORT, CASUAL, CASUAL, count=300)]
    # 95% of 300 is 285, with a standard deviation of 3.8.
    assert 274 <= sum(own.seconds_per_round.low <= 20 <= own.seconds_per_round.high for own in found) <= 296
    assert 274 <= sum(own.mistake_rate.low <= 0.35 <= own.mistake_rate.high for own in found) <= 296


@pytest.mark.slow
def test_duel_is_modelled_by_the_coach_and_never_by_the_slow_search(monkeypatch):
    monkeypatch.setattr("volleysim.duel.engine.improved", lambda *arguments: pytest.fail("search played"))
    (frame,) = sheets(vs.Duel(target=5), "greedy", "greedy", count=1)
    assert playtests(vs.Duel(target=5), frame, matches=1000).base_name == "coach"


@pytest.mark.parametrize("policy", [vs.policies.Greedy(), lambda view: view.options[0]], ids=["kernel", "readable"])
def test_a_built_in_is_left_out_for_being_slow_and_not_for_its_place(policy, monkeypatch):
    built_ins = dict.fromkeys([vs.policies.Search(), vs.policies.Random(), vs.policies.Tactician()], "")
    monkeypatch.setattr(vs.Duel, "built_ins", built_ins)
    monkeypatch.setattr(vs.Duel, "default_policy", "random")
    monkeypatch.setattr("volleysim.duel.engine.improved", lambda *arguments: pytest.fail("search played"))
    game = vs.Duel(target=1)
    model = Model(game, resolve(game, policy), seed=0, matches=2)
    assert [own.name for own in model.equal][len(RATES) :] == ["random", "tactician"]
