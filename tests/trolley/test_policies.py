import numpy as np
import pytest

import volleysim as vs
from volleysim.core.dice import Stream
from volleysim.running.pairing import Pairing
from volleysim.trolley.view import keeps, view_of

GAME = vs.Trolley()
POSITIONS = (126 + 210) * 21


def choice(policy, role, dice, other_dice):
    player, _ = Pairing.of(GAME, policy, policy, swap_seats=False).matchups[0].players(Stream(0), Stream(1))
    return player(view_of(role, dice, other_dice, 0, 0))


def test_options_run_from_the_most_dice_to_none():
    assert keeps((2, 2, 5)) == ((2, 2, 5), (2, 2), (2, 5), (2,), (5,), ())


@pytest.mark.parametrize(
    ("policy", "role", "dice", "other_dice", "kept"),
    [
        ("rulebook", "offense", (1, 3, 5, 6), (2, 5), (5, 6)),
        ("rulebook", "defense", (2, 5), (5, 6), (5,)),
        ("rulebook", "offense", (2, 3, 3, 4), (4, 4), (2, 3)),
        ("rulebook", "offense", (1, 2, 4, 5), (1, 2), (1, 2)),  # Nearer to defense beats nearer to the middle.
        ("rulebook", "defense", (4, 4), (1, 2), (4, 4)),
        ("expected_points", "offense", (1, 3, 5, 6), (2, 5), (3,)),
        # Greedy trusts defense to leave its 3 and 4 on the table.
        ("greedy", "offense", (1, 2, 5, 6), (3, 4), (1, 2, 5, 6)),
        ("stay", "defense", (2, 5), (3, 4), (2, 5)),
    ],
)
def test_built_in_choices(policy, role, dice, other_dice, kept):
    assert choice(policy, role, dice, other_dice) == kept


def test_greedy_is_the_best_reply_to_a_defense_that_stays():
    def points(policy):
        volley = vs.trolley.volley(GAME, policy, "stay")
        return volley @ volley.index

    assert all(points("greedy") > points(other) for other in GAME.policies() if other != "greedy")


def test_random_rerolls_leave_the_dice_as_random_as_they_were():
    np.testing.assert_allclose(vs.trolley.volley(GAME, "random", "random") * 46656, [24576, 10680, 7080, 3600, 720])


@pytest.mark.parametrize(
    ("read", "calls_each"),
    [
        (lambda view: None, 1),
        (lambda view: view.score, 4),
        (lambda view: view.score + view.other_score, 16),
        (lambda view: view.score == 3 and view.other_score, 3 + 4),
    ],
)
def test_a_function_is_called_once_for_each_case_that_it_tells_apart(read, calls_each):
    calls = []

    def policy(view):
        calls.append(read(view))
        return view.dice

    vs.simulate(GAME.replace(target=4), policy, policy, matches=10, swap_seats=True)
    assert len(calls) == POSITIONS * calls_each


def test_a_table_plays_what_the_function_would():
    def policy(view):
        return view.options[(view.score + 2 * view.other_score + sum(view.other_dice)) % len(view.options)]

    game = GAME.replace(target=5)
    table, _ = Pairing.of(game, policy, "stay", swap_seats=False).matchups[0].players(Stream(0), Stream(1))
    for score, other_score in np.ndindex(5, 5):
        for position in ("offense", (1, 2, 4, 4), (3, 6)), ("defense", (3, 6), (2, 4)):
            view = view_of(*position, score, other_score)
            assert table(view) == policy(view)


def test_mistakes_are_a_mix_with_a_uniform_option():
    def mixed(view):
        return {option: 0.25 / len(view.options) + 0.75 * (option == view.dice) for option in view.options}

    nested = vs.with_mistakes(vs.with_mistakes("stay", 0.1), 1 / 6)
    rates = [vs.evaluate(GAME, a, "random").win_rate.value for a in (mixed, vs.with_mistakes("stay", 0.25), nested)]
    assert rates == pytest.approx([rates[0]] * 3, abs=1e-12)


def test_a_changed_global_is_never_served_from_an_old_table():
    def policy(view):
        return view.options[pick]

    pick = 0
    before = vs.simulate(GAME, policy, "stay", matches=500, rng=0).figures
    pick = -1
    assert vs.simulate(GAME, policy, "stay", matches=500, rng=0).figures != before
    assert before == vs.simulate(GAME, "stay", "stay", matches=500, rng=0).figures


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ("gredy", 'unknown Trolley Volley policy "gredy". Did you mean "greedy"'),
        (7, "a policy is a name, a policy object or a function"),
        (vs.policies.Stay, r"is a class.*Stay\(\)"),
        (vs.policies.Never(), '"never" is not a policy for Trolley Volley'),
        (lambda view: (9,), r"returned \(9,\), which is not one of view.options.\n  on TrolleyView\(role='offense'"),
        (lambda view: 1 / 0, r"raised ZeroDivisionError.*\n  on TrolleyView\(.*score=0"),
        (lambda view: view.hand, 'no field "hand". It has: role, dice'),
        (lambda view: setattr(view, "score", 1), "read-only"),
        (lambda view: {(): -1}, "Weights must be finite and at least 0"),
        (lambda view: {(): float("nan")}, "Weights must be finite"),
        (lambda view: {(): 10**400}, "Weights must be finite"),
        (lambda view: {}, "must add up"),
    ],
)
def test_bad_policies_are_refused(policy, message):
    with pytest.raises(vs.PolicyError, match=message):
        vs.simulate(GAME, policy, "stay", matches=1)


def test_a_table_fits_only_rules_with_the_same_cases():
    blind, aware = vs.tabulate(GAME, lambda view: view.dice), vs.solve(GAME).policy
    assert vs.simulate(GAME.replace(target=40, link="needed"), blind, "stay", matches=5).matches == 5
    with pytest.raises(vs.PolicyError, match="sides=6, but these rules have sides=5"):
        vs.simulate(GAME.replace(sides=5), blind)
    with pytest.raises(vs.PolicyError, match="target=25, but these rules have target=20"):
        vs.simulate(GAME.replace(target=20), aware)


def test_a_functions_table_serves_lower_targets_only():
    def policy(view):
        return view.options[-1 if view.score > 1 else 0]

    table, lower = vs.tabulate(GAME.replace(target=6), policy), GAME.replace(target=4)
    assert vs.evaluate(lower, table).win_rate == vs.evaluate(lower, policy).win_rate
    with pytest.raises(vs.PolicyError, match="target=6, but these rules have target=7"):
        vs.evaluate(GAME.replace(target=7), table)


def test_a_function_with_too_many_cases_is_refused_before_the_work():
    calls = []
    with pytest.raises(vs.PolicyError, match="more than 30,000,000 cases"):
        vs.tabulate(GAME.replace(target=250), lambda view: calls.append(view.score + view.other_score) or ())
    assert len(calls) == 1
