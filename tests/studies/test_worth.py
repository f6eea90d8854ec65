import pytest
from hypothesis import given, settings

import volleysim as vs
from tests.studies.games import Maze, Shootout, mazes


def red_in_odd_rooms(view, option):
    return option == "red" and view.room % 2


def test_a_kicker_who_may_only_go_left_never_wins():
    assert vs.worth(Shootout(), never=lambda view, aim: view.side == 0 and aim != "left").value == pytest.approx(0.5)


@settings(max_examples=settings().max_examples // 3)
@given(mazes())
def test_it_agrees_with_solving_a_copy_that_lacks_the_options(game):
    first, second = (vs.solve(game.replace(barred=seat)).value for seat in (0, 1))
    assert vs.worth(game, never=red_in_odd_rooms).value == pytest.approx(0.5 - (first + 1 - second) / 2, abs=1e-9)


def test_barring_everything_costs_nothing():
    assert vs.worth(Maze(), never=lambda view, option: True) == vs.Estimate.exactly(0)


def test_a_predicate_that_bars_nothing_is_pointed_out():
    with pytest.warns(UserWarning, match="true of no option") as caught:
        assert vs.worth(Maze(), never=lambda view, option: option == "rde") == vs.Estimate.exactly(0)
    assert caught[0].filename == __file__


def test_a_predicate_that_raises_shows_its_error_and_the_view():
    with pytest.raises(vs.PolicyError, match=r"(?s)ZeroDivisionError.*room=0") as raised:
        vs.worth(Maze(), never=lambda view, option: 1 / view.room)
    assert isinstance(raised.value.__cause__, ZeroDivisionError)


def test_a_game_with_no_solution_is_refused():
    with pytest.raises(vs.NotSolvableError):
        vs.worth(vs.Duel(), never=red_in_odd_rooms)


def test_in_a_best_of_it_is_the_chance_for_the_match():
    match = vs.BestOf(Maze(target=2), 3)
    barred = vs.restrict("optimal", never=red_in_odd_rooms)
    beaten = vs.evaluate(match, vs.best_response(match, barred), barred, swap_seats=True).win_rate.value
    assert beaten > 0.501
    assert vs.worth(match, never=red_in_odd_rooms).value == pytest.approx(beaten - 0.5, abs=1e-9)
