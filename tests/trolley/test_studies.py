import pytest

import volleysim as vs

GAME = vs.Trolley()


def test_advice_on_the_published_example():
    advice = vs.trolley.advise(GAME, offense=(6, 5, 3, 1), defense=(2, 5))
    points = dict(zip(advice["keep"], advice["expected_points"], strict=True))
    assert advice["keep"][0] == max(points, key=points.get) == (3,)
    assert (points[3,], points[5, 6]) == pytest.approx((1801 / 1296, 19 / 36), abs=1e-13)
    assert advice["win_chance"].is_monotonic_decreasing


def test_advice_to_defense_is_the_other_side_of_advice_to_offense():
    offense = vs.trolley.advise(GAME, offense=(1, 3, 5, 6), defense=(2, 5), score=(20, 7)).iloc[0]
    defense = vs.trolley.advise(GAME, kept=offense["keep"], defense=(2, 5), score=(7, 20)).iloc[0]
    assert offense["win_chance"] > 0.8
    assert offense["win_chance"] + defense["win_chance"] == pytest.approx(1, abs=1e-12)


def test_advice_starts_from_the_handicap():
    game, position = GAME.replace(start=(20, 3)), {"offense": (1, 3, 5, 6), "defense": (2, 5)}
    assert vs.trolley.advise(game, **position).equals(vs.trolley.advise(GAME, **position, score=(20, 3)))
    assert vs.trolley.advise(game, **position, kept=(3,))["win_chance"].max() < 0.1


def test_the_opening_volley_is_played_at_the_starting_score():
    def stays_when_ahead(view):
        return view.dice if view.score > view.other_score else tuple(sorted(set(view.dice)))

    ahead = GAME.replace(target=3, start=(2, 0), sides=4, offense_dice=3)
    assert vs.trolley.volley(ahead, stays_when_ahead, "stay").equals(vs.trolley.volley(ahead, "stay", "stay"))


@pytest.mark.parametrize(
    ("position", "message"),
    [
        ({"offense": (1, 2, 3)}, "offense must have 4 dice, not 3"),
        ({"offense": (1, 2, 3, 7)}, "each die of offense must be at most 6"),
        ({"offense": "1234"}, "sequence of faces"),
        ({"kept": (2,)}, "must be among offense's dice"),
        ({"score": (25, 0)}, "already over at 25-0"),
        ({"offense": None}, "give offense's roll"),
    ],
)
def test_an_impossible_position_is_refused(position, message):
    with pytest.raises(vs.InputError, match=message):
        vs.trolley.advise(GAME, **{"offense": (1, 3, 5, 6), "defense": (2, 5)} | position)


def test_studies_work_on_small_variants_and_say_what_cannot_be_solved():
    small = vs.Trolley(target=3, offense_dice=1, defense_dice=1, sides=2, points={2: 1}).studies()
    assert list(small) == [
        "expected_points",
        "volley_points",
        "keeps",
        "leaks",
        "cheat_sheet",
        "choices",
        "round_points",
    ]
    assert [name for name, study in small.items() if study.essential] == ["expected_points", "keeps", "cheat_sheet"]


@pytest.mark.slow
def test_studies_of_rules_that_are_too_large_say_why_not():
    vast = GAME.replace(target=1000).studies(policy="greedy")
    assert [name for name, study in vast.items() if not study.applies] == ["keeps", "leaks", "cheat_sheet"]
