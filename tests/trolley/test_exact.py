from functools import cache, partial
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import volleysim as vs
from tests.trolley.strategies import policies, variants
from volleysim.core.dice import Stream
from volleysim.engines import engine_of
from volleysim.running.pairing import Pairing
from volleysim.testing import check_exact
from volleysim.trolley.accelerator.exact import solver
from volleysim.trolley.scoring import hands
from volleysim.trolley.view import view_of

GAME = vs.Trolley()


def test_known_values():
    by_points, safe = (vs.trolley.volley(GAME, policy, policy) for policy in ("expected_points", "safe"))
    assert by_points @ by_points.index == pytest.approx(21044773 / 15116544, abs=1e-13)
    assert 1 - safe[0] == pytest.approx(0.5314355583, abs=1e-10)
    assert vs.solve(GAME).value == pytest.approx(0.5335485885, abs=1e-10)


def test_icepool_confirms_the_volley_distribution():
    import icepool

    def points(offense, defense):
        table = offense + defense
        if any(table.count(face) >= 3 for face in defense):
            return 0
        runs = [set(range(low, high + 1)) for low, high in combinations(range(1, 7), 2)]
        return max(
            ({3: 1, 4: 3, 5: 5, 6: 7}.get(len(run), 0) for run in runs if run <= set(table) and run & set(defense)),
            default=0,
        )

    def rerolled(kept, count):
        return icepool.d6.pool(count - len(kept)).expand().map(lambda dice: kept + dice, star=False)

    @cache
    def ending(attack_kept, guard_kept):
        return icepool.map(points, rerolled(attack_kept, 4), rerolled(guard_kept, 2), star=False)

    attack, guard = Pairing.of(GAME, "expected_points", "rulebook", False).matchups[0].players(Stream(0), Stream(1))

    def volley(offense, defense):
        kept = attack(view_of("offense", offense, defense, 0, 0))
        return ending(kept, guard(view_of("defense", defense, kept, 0, 0)))

    theirs = icepool.map(volley, rerolled((), 4), rerolled((), 2), star=False)
    ours = vs.trolley.volley(GAME, "expected_points", "rulebook")
    assert ours.to_dict() == pytest.approx({gain: float(theirs.probability(gain)) for gain in theirs}, abs=1e-14)


@given(variants())
def test_optimal_play_has_the_solved_value_and_cannot_be_exploited(game):
    assert vs.evaluate(game).win_rate.value == pytest.approx(vs.solve(game).value, abs=1e-12)
    assert vs.exploitability(game, "optimal") == 0


@given(variants(max_target=4), policies())
def test_no_policy_beats_optimal_and_none_beats_a_best_response(game, policy):
    policy = vs.tabulate(game, policy)
    value, response = vs.solve(game).value, vs.best_response(game, policy)

    def first_wins(a, b):
        return vs.evaluate(game, a, b).win_rate.value

    assert first_wins(policy, "optimal") <= value + 1e-12
    assert first_wins("optimal", policy) >= value - 1e-12
    for rival in "optimal", "greedy", "random", policy:
        assert first_wins(response, policy) >= first_wins(rival, policy) - 1e-12
        assert first_wins(policy, response) <= first_wins(policy, rival) + 1e-12
    assert vs.exploitability(game, policy) >= 0


@given(variants(max_target=3), st.data())
@settings(max_examples=settings().max_examples // 2)
def test_no_single_changed_decision_gains(game, data):
    optimal, _ = Pairing.of(game, None, None, False).matchups[0].players(Stream(0), Stream(1))
    attack, guard = (data.draw(st.sampled_from(hands(n, game.sides))) for n in (game.offense_dice, game.defense_dice))
    first = view_of("offense", attack, guard, *game.start)
    reply = view_of("defense", guard, optimal(first), *game.start[::-1])
    changed = data.draw(st.sampled_from([first, reply]))
    option = data.draw(st.sampled_from(changed.options))

    def deviating(view):
        same = all(getattr(view, field) == getattr(changed, field) for field in view.fields)
        return option if same else optimal(view)

    assert vs.evaluate(game, deviating, "optimal", swap_seats=True).win_rate.value <= 0.5 + 1e-12
    values = engine_of(game).option_values(changed)
    assert values[changed.options.index(optimal(changed))] >= max(values) - 1e-12


@given(variants(max_target=5), policies(), policies(), st.booleans())
@settings(max_examples=settings().max_examples // 2)
def test_simulation_agrees_with_exact_results(game, a, b, swap_seats):
    check_exact(game, a, b, swap_seats, matches=20_000)


def test_the_solution_does_not_depend_on_what_was_solved_before():
    game = vs.Trolley(sides=5, target=12)
    solver._solutions.clear()
    direct = vs.solve(game).by_score
    solver._solutions.clear()
    small = vs.solve(game.replace(target=5)).by_score
    np.testing.assert_array_equal(vs.solve(game).by_score, direct)
    np.testing.assert_array_equal(direct[7:, 7:], small)


def test_solutions_are_kept_within_a_bound():
    for pay in range(1, 9):
        vs.solve(vs.Trolley(target=2, points={3: pay}))
    assert len(solver._solutions) == 4


def test_rules_too_large_to_solve_can_still_be_simulated():
    game = GAME.replace(target=1000)
    for question in vs.solve, partial(vs.simulate, a="optimal"), partial(vs.evaluate, a="stay", b="stay"):
        with pytest.raises(vs.NotSolvableError, match=r"limit.*simulate"):
            question(game)
    assert vs.simulate(game, "expected_points", "stay", matches=20, rng=0).wins == 20
    assert 'too large for "optimal", so "expected_points" stands in' in str(vs.simulate(game, matches=20, rng=0))


def test_matches_too_long_to_evaluate_are_refused():
    with pytest.raises(vs.NotSolvableError, match=r"too long to evaluate exactly.*Use simulate"):
        vs.evaluate(vs.Trolley(target=400, points={6: 1}), "stay", "stay")


def test_win_chances_follow_a_replay_from_the_value_to_the_result():
    replay = vs.replay(GAME, rng=0, match=2)
    chances = engine_of(GAME).win_chances(replay)
    assert (chances[0], chances[-1], len(chances)) == (vs.solve(GAME).value, 1 - replay.winner, replay.length + 1)
    gains = np.diff([0] + [step.score[0] for step in replay.steps])
    assert (np.diff(chances)[gains > 0] > 0).all()
