from collections import Counter
from itertools import product

import numpy as np
import pytest

import volleysim as vs
from volleysim.core.dice import ScriptedDice
from volleysim.core.replay import Log
from volleysim.engines import engine_of


def outcome(offense, defense, **fields):
    rules = vs.Trolley(**fields)._volley()
    number = rules.outcome(offense, defense)
    return rules.outcomes[number], rules.gains[number]


def play(game, faces, players):
    log, dice = Log(game), ScriptedDice(faces)
    engine_of(game).play_match(players, dice, log)
    assert not dice.faces
    return log


def keeping(*keeps):
    answers = iter(keeps)
    return lambda view: next(answers)


def stay(view):
    return view.dice


def test_published_example_scores_three_and_offense_stays_on():
    log = play(vs.Trolley(target=3), [1, 3, 5, 6, 2, 5, 3, 3, 4], (keeping((5, 6)), keeping((5,))))
    (step,) = log.steps
    assert (step.score, step.position) == ((3, 0), 0)
    assert step.lines[-1] == "Trolley 3 4 5 6 scores 3."


def test_published_example_is_derailed_and_roles_swap():
    log = play(vs.Trolley(target=1), [2, 3, 4, 5, 4, 4, 1, 2, 2, 6, 3, 5], (stay, stay))
    assert [(step.score, step.position) for step in log.steps] == [((0, 0), 1), ((0, 1), 1)]
    assert {name: count for name, count in log.events.items() if count} == {"derail": 1, "trolley_3": 1}


def test_each_side_sees_its_own_score_first_and_defense_sees_the_keep():
    views = []

    def watching(view):
        views.append((view.role, view.dice, view.other_dice, view.score, view.other_score))
        return view.dice[-1:]

    play(vs.Trolley(target=5, start=(4, 2)), [6, 1, 3, 2, 5, 1, 4, 1, 1, 2], (watching, watching))
    assert views == [("offense", (1, 2, 3, 6), (1, 5), 4, 2), ("defense", (1, 5), (6,), 2, 4)]


def test_scores_of_every_roll_without_rerolls():
    rules = vs.Trolley()._volley()
    counts = Counter(rules.gains[rules.outcome(roll[:4], roll[4:])] for roll in product(range(1, 7), repeat=6))
    assert counts == {0: 24576, 1: 10680, 3: 7080, 5: 3600, 7: 720}


@pytest.mark.parametrize(
    ("offense", "defense", "fields", "expected"),
    [
        ((2, 2, 2, 3), (4, 6), {}, ("trolley_3", 1)),  # Three alike on offense alone do not derail.
        ((2, 2, 3, 4), (2, 6), {}, ("derail", 0)),
        ((2, 2, 3, 4), (2, 6), {"derail_count": 4}, ("trolley_3", 1)),
        ((1, 2, 3, 3), (5, 6), {}, ("no_trolley", 0)),
        ((1, 2, 3, 4), (4, 6), {}, ("trolley_4", 3)),
        ((1, 2, 3, 4), (4, 6), {"link": "needed"}, ("no_trolley", 0)),
        ((1, 2, 3, 3), (4, 6), {"link": "needed"}, ("trolley_4", 3)),
        ((1, 2, 3, 4), (5, 6), {"points": {3: 9, 6: 2}}, ("trolley_3", 9)),  # The best pay, not the longest.
        ((1, 2, 3, 4), (5, 5), {"points": {3: 2, 4: 2, 9: 5}}, ("trolley_4", 2)),
    ],
)
def test_final_dice(offense, defense, fields, expected):
    assert outcome(offense, defense, **fields) == expected


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"targte": 5}, 'unknown field "targte". Did you mean "target"'),
        ({"x" * 1000: 5}, 'unknown field "x{80}…"'),
        ({"target": 0}, "target must be at least 1"),
        ({"target": 2.5}, "target must be a whole number"),
        ({"target": True}, "target must be a whole number"),
        ({"target": float("nan")}, "target must be a whole number"),
        ({"target": 10**9}, r"target must be at most 1,000 \(the limit\)"),
        ({"start": (25, 0)}, "start .* must be below the target"),
        ({"start": {3, 0}}, "start must be a list, not a set"),
        ({"start": range(10**12)}, "start has more than 10,000 items"),
        ({"link": "both"}, "link must be 'shown' or 'needed'"),
        ({"points": [1, 2]}, "points must map run lengths"),
        ({"points": {3: -1}}, "points: the pay for a run of 3 must be at least 0"),
        ({"points": {3: 1, "3": 2}}, "given twice"),
        ({"points": {7: 1}}, "never end.*no run that these dice can make"),
        ({"derail_count": 1}, "never end.*derail_count=1"),
        ({"sides": 2, "defense_dice": 5, "points": {2: 1}}, "never end.*every roll derails"),
        ({"offense_dice": 8, "sides": 20}, "offense_dice=8.*the limit is 2,000,000"),
        ({"defense_dice": 4, "sides": 20}, "pairs of keeps; the limit"),
    ],
)
def test_bad_rules_are_refused_by_name(fields, message):
    with pytest.raises(vs.RulesError, match=message):
        vs.Trolley().replace(**fields)


def test_rules_are_immutable_values():
    game = vs.Trolley(target=np.int64(15), points={"4": 3, 3: 1}, link=" Needed")
    assert {game} == {vs.Trolley(target=15, points={3: 1, 4: 3}, link="needed")}
    assert repr(game) == "Trolley(target=15, points={3: 1, 4: 3}, link='needed')"
    with pytest.raises(AttributeError, match="replace"):
        game.target = 3
    with pytest.raises(TypeError):
        game.points[3] = 2
    with pytest.raises(vs.RulesError):
        game.model_copy(update={"target": 0})
