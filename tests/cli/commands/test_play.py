import io
import re
import sys
from pathlib import Path

import pytest

import volleysim as vs
from volleysim.cli import main
from volleysim.playtesting import grade
from volleysim.playtesting.logs import played_again
from volleysim.registry import GAMES, game_class

ALWAYS_FIRST = "1\n" * 2000


def first_option(view):
    return view.options[0]


def review(shown):
    """The start, the two sides' mistakes, the luck and the end, in percent."""
    return [float(figure) for figure in re.findall(r"^(?:At the|Your|Luck).* ([-+]?[\d.]+)(?:%| points)$", shown, re.M)]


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


@pytest.mark.usefixtures("tactician_by_default")
def test_duel_has_no_hints_and_says_that_its_roster_is_invented(run):
    shown = run("play duel", "hint\n")
    assert "no hints" in shown
    assert vs.Duel().caveat() in shown


def story(shown):
    return re.findall(r"^(?:Score: .*|You (?:win|lose) .*|Luck .*)$", shown, re.M)


def test_undo_takes_back_an_answer_and_leaves_no_trace(run):
    command = "play trolley --set target=5 --against random --seed 2"
    straight = run(command, "2\n3\n" + ALWAYS_FIRST)
    wavering = run(command, "undo\n2\n1\n2\nundo\nundo\n3\n" + ALWAYS_FIRST)
    assert "nothing to take back" in wavering
    after = story(wavering.rpartition("Taken back.")[2])
    assert after == story(straight)[1:]
    assert review(wavering) == review(straight) != []


def test_two_people_throw_real_dice_and_keep_the_log_and_the_result(run):
    typed = ["2 3 4", "2 3 4 7", "1111", "undo", "2345", "5,6", "keep all", "reroll 6", "2"]
    command = (
        "play trolley --set target=3 --names Red,Blue --real-dice --log match.csv --sheet tests.csv --variant quick"
    )
    shown = run(command, "\n".join(typed))
    assert shown.count("Type 4 of those faces") == 2
    assert re.findall(r"(\w+) chose: (.*)", shown) == [("Red", "keep 2 3 4 5"), ("Blue", "keep 5")]
    assert "Red wins 3-0." in shown
    luck = f"{100 * grade(vs.Trolley(target=3), 'match.csv').luck:+.1f} points"
    assert luck in shown
    assert luck in run("grade trolley match.csv --set target=3")
    assert re.fullmatch(r"3,0,1,[\d.]+,Red,Blue,quick,", Path("tests.csv").read_text().splitlines()[1])


def test_a_match_that_is_left_keeps_its_log_but_is_not_a_result(run):
    run("play trolley --log match.csv --sheet tests.csv", "1\nquit\n")
    assert "first,keep" in Path("match.csv").read_text()
    assert not Path("tests.csv").exists()


def test_ctrl_c_keeps_the_log_too(attempt, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("volleysim.cli.live.keyboard.menu", interrupt)
    assert attempt("play trolley --log match.csv").status == 130
    assert "1,dice," in Path("match.csv").read_text()


def test_duels_log_plays_the_same_match_again(run):
    shown = run("play duel --set target=2 --against greedy --seed 3 --log match.xlsx", ALWAYS_FIRST)
    own, other = played_again(vs.Duel(target=2), "match.xlsx").log.steps[-1].score
    assert f" {own}-{other}." in shown.splitlines()[-1]


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(("game", "secret"), [("championship", "power_spike"), ("duel", "Your cards:")])
def test_what_one_of_two_people_must_not_see_is_shown_only_on_a_screen_that_is_wiped(game, secret, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stdin", Terminal(ALWAYS_FIRST))
    monkeypatch.setattr(sys, "stdout", Terminal())
    assert main(["play", game, "--set", "target=1", "--against", "human", "--seed", "0"]) == 0
    shown = sys.stdout.getvalue()
    lasting = (
        re.sub(r"\x1b\[\?1049h.*?\x1b\[\?1049l", "", shown, flags=re.S)
        .partition(" wins ")[0]
        .partition("Player 1 holds")[0]
    )
    assert secret in shown
    assert secret not in lasting
    assert "For Player 2's eyes only" in lasting
    assert "Player 1 has chosen." in lasting


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--log mine.csv", "may hold your work"),
        ("--log match.txt", "must end in .csv or .xlsx"),
        ("--sheet mine.csv", "found no header row"),
        ("--sheet new.csv --log new.csv", "also uses that file"),
        ("--variant short", "Add --sheet"),
        ("--names Red,red", "two different ones"),
        ("--names Red,Blue --against greedy", "one name against greedy"),
    ],
)
def test_what_could_not_be_kept_is_refused_before_the_match(attempt, options, cause):
    Path("mine.csv").write_text("eggs,6\n")
    ran = attempt(f"play trolley {options}", ALWAYS_FIRST)
    assert (ran.status, ran.out) == (2, "")
    assert cause in ran.err


OWN = f"{Path(__file__).parents[2].as_posix()}/playtesting/games.py"


@pytest.mark.parametrize(
    ("die", "typed"),
    [("words", "q\nHit"), ("enum", "spades\nhearts"), ("sets", "hit surge\nhit"), ("weights", "miss\nhit")],
)
def test_real_dice_may_show_symbols(run, die, typed):
    rules = f"{OWN}:Symbols --set die={die} --set target=1"
    shown = run(f"play {rules} --real-dice --log match.csv", f"7\n{typed}\nbank\n")
    assert shown.count("Type 1 of those faces") == 1
    assert "You win 1-0." in shown
    assert "won 1-0" in run(f"grade {rules} match.csv")


def test_a_draw_and_a_win_from_behind_are_told_and_kept(run):
    shown = run(f"play {OWN}:Penalties --names Red,Blue --real-dice --sheet drawn.csv", "1\n-1\n" * 4)
    assert "for 4 rounds" in shown
    assert "The match is drawn -2 to -2." in shown
    assert "won 0 of 1 and drew 1" in run(f"playtests {OWN}:Penalties drawn.csv -n 200")
    shown = run(f"play {OWN}:Knockout --names Red,Blue --real-dice --sheet behind.csv", "swing\n4\nswing\n6\n")
    assert "Blue wins 0-2." in shown
    assert "won 0 of 1," in run(f"playtests {OWN}:Knockout behind.csv -n 200")


def test_a_match_may_have_no_target(run):
    shown = run("play trolley --set target=none --set round_limit=2 --set on_tie=draw --seed 0", ALWAYS_FIRST)
    assert shown.startswith("Trolley Volley for 2 volleys, against optimal")
    assert shown.count("Score: ") == 2
