import re

import pytest

import volleysim as vs
from volleysim.cli import live
from volleysim.registry import GAMES, game_class

ALWAYS_FIRST = "1\n" * 2000


def first_option(view):
    return view.options[0]


def review(shown):
    """The start, the two sides' mistakes, the luck and the end, in percent."""
    return [float(figure) for figure in re.findall(r"^(?:At the|Your|Luck).* ([-+]?[\d.]+)%$", shown, re.M)]


@pytest.mark.parametrize("seat", ["first", "second"])
@pytest.mark.parametrize("name", GAMES)
def test_each_game_is_played_to_the_end_on_the_seeds_dice(run, name, seat):
    order = 1 if seat == "first" else -1
    own, other = vs.replay(game_class(name)(target=3), *[first_option, "random"][::order], rng=5).score[::order]
    shown = run(f"play {name} --set target=3 --against random --seat {seat} --seed 5", ALWAYS_FIRST)
    assert f"You {'win' if own > other else 'lose'} {own}-{other}." in shown
    assert ("Luck" in shown) == game_class(name).solvable


@pytest.mark.parametrize("name", ["trolley", "championship"])
def test_the_review_starts_from_the_games_value_and_adds_up(run, name):
    shown = run(f"play {name} --set target=3 --seat second --seed 1", ALWAYS_FIRST)
    start, own, given, luck, end = review(shown)
    assert start == pytest.approx(100 - 100 * vs.solve(game_class(name)(target=3)).value, abs=0.05)
    assert own < 0 == given
    assert start + own + given + luck == pytest.approx(end, abs=0.2)
    assert "Better: " in shown


def test_luck_averages_to_nothing():
    # So the mistakes must account for all that a weak policy loses.
    game, matches = vs.Trolley(target=3), 400
    coach = live.Coach(game)
    for match in range(matches):
        dice, *coins = live.keys_of(0).streams(match)
        players = game.matchup(vs.policies.Stay(), vs.policies.Optimal()).players(*coins)
        before = len(coach.mistakes)
        game.play_match([coach.watching(seat, player) for seat, player in enumerate(players)], dice, live.Log(game))
        assert all(slip.seat == 0 for slip in coach.mistakes[before:])
    given_away = sum(slip.cost for slip in coach.mistakes) / matches
    # A match's total has a standard deviation of about 0.3, so this is 4 standard errors.
    assert given_away == pytest.approx(vs.solve(game).value - vs.evaluate(game, "stay").win_rate.value, abs=0.06)


def test_a_hint_ranks_the_choices_and_the_costliest_decision_names_its_best(run):
    shown = run("play trolley --set target=1 --seed 1", "hint\n" + ALWAYS_FIRST)
    advice = vs.trolley.advise(vs.Trolley(target=1), offense=(2, 3, 5, 6), defense=(5, 5))
    best, chance = f"keep {' '.join(map(str, advice.keep[0]))}", advice.win_chance[0]
    assert re.search(rf"─\n *\d+ +{best} +{chance:.2%}", shown)
    assert f"You chose: keep 2 3 5 6. Better: {best}." in shown


def test_a_mistyped_answer_asks_again(run):
    mistyped = ["", "0", "99", "-1", "1.5", "²", "5 6", "keep", "keep 5 5", "[/b]\x1b[2J"]
    shown = run("play trolley --seed 1", "\n".join([*mistyped, " KEEP 5,6 "]))
    assert shown.count("That is not one of the choices") == len(mistyped)
    assert re.findall("You chose: (.*)", shown) == ["keep 5 6"]
    assert "\x1b" not in shown


@pytest.mark.parametrize("typed", ["", "quit\n1\n"])
def test_quitting_or_the_end_of_input_ends_cleanly(run, typed):
    assert run("play trolley --set start=1,2", typed).endswith("You left the match at 1-2.\n")


def test_duel_has_no_hints_and_says_that_its_roster_is_invented(run):
    shown = run("play duel", "hint\n")
    assert "no hints" in shown
    assert vs.Duel().caveat() in shown
