import numpy as np
import pandas as pd
import pytest

import volleysim as vs
from tests.playtesting.games import Knockout, Penalties
from volleysim.playtesting import add_match, blank_sheet

WINNERS = {0: "first", 1: "second", None: "draw"}
CAPPED = vs.Championship(target=4, win_by=2, score_cap=6, hands=((), ()))
GAMES = [Penalties(), Penalties(on_tie="play_on"), Knockout(), CAPPED]


def frames(game, count, rows, policy=None):
    told = [vs.replay(game, policy, policy, rng=3, match=match) for match in range(count * rows)]
    matches = [(*own.score, own.length, WINNERS[own.winner]) for own in told]
    frame = pd.DataFrame(matches, columns=["first score", "second score", "rounds", "winner"])
    return [frame.iloc[at * rows : (at + 1) * rows] for at in range(count)]


def judged(game, rows, columns=("first score", "second score")):
    return vs.playtests(game, pd.DataFrame(rows, columns=list(columns)), matches=1000)


@pytest.mark.parametrize("game", GAMES, ids=repr)
def test_a_sheet_of_the_games_own_matches_fits_it(game, tmp_path, import_only):
    import_only(game)
    (frame,) = frames(game, 1, 30)
    blank_sheet(path := tmp_path / "tests.csv")
    for first, second, rounds, winner in frame.itertuples(index=False):
        add_match(path, (first, second), rounds=rounds, minutes=1 + rounds, winner=winner)
    found = vs.playtests(game, path, matches=1000)
    assert found.consistent
    assert found.seen["first_seat"].value == frame["winner"].map({"first": 1, "draw": 0.5, "second": 0}).mean()
    assert found.expected["first_seat"].value == pytest.approx(vs.solve(game).value)
    assert ("draws" in found.seen) == (game.on_tie == "draw")
    found.save(tmp_path / "found.json")
    assert vs.load_result(tmp_path / "found.json") == found
    assert "nan" not in str(found)


def test_a_draw_is_half_a_win_and_a_close_finish_and_nobodys_loss():
    found = judged(Penalties(), [(1, 1), (-2, -2), (4, -3), (-1, 0)])
    seen = {name: figure.value for name, figure in found.seen.items()}
    assert (seen["first_seat"], seen["draws"], seen["close_finish"], seen["blowout"]) == (0.5, 0.5, 0.75, 0.25)
    assert (seen["first_losing_score"], seen["second_losing_score"]) == (-1, -3)
    assert found.seen["first_losing_score"].low < -1
    assert found.expected["draws"].value == pytest.approx(vs.evaluate(Penalties()).draw_rate.value)
    assert "won 1 of 4 and drew 2" in str(found)


def test_far_too_many_draws_are_off():
    assert "draws" in judged(Penalties(), [(1, 1), (0, 0), (2, 2)] * 10).off


def test_a_race_to_1_has_no_drama():
    assert not {"close_finish", "blowout"} & judged(vs.Trolley(target=1), [(1, 0)]).seen.keys()


def test_the_winner_is_asked_for_only_where_the_score_does_not_tell():
    columns = "first score", "second score", "first player", "second player", "winner"
    rows = [(4, 1, "Ash", "Bo", ""), (0, 2, "Ash", "Bo", "ash"), (0, 0, "Bo", "Ash", "Ash"), (2, 0, "", "", "second")]
    assert judged(Knockout(), rows, columns).seen["first_seat"].value == 0.5
    with pytest.raises(vs.InputError, match=r"row 1: under these rules 0-2 does not tell who won\. Say in a column"):
        judged(Knockout(), [row[:2] for row in rows[:2]])


@pytest.mark.parametrize(
    ("game", "row", "message"),
    [
        (Penalties(), (-4, 0, 4), "-4 is below the lowest score"),
        (Penalties(), (5, 0, 4), "a match cannot end 5-0"),
        (Penalties(), (1, 0, 5), '"rounds": a match stops after 4'),
        (Penalties(), (1, 0, 3), '"rounds": at 1-0 a match goes on until 4'),
        (Penalties(on_tie="play_on"), (1, 1, 4), "a tie is played on"),
        (Knockout(), (4, 4, 8), "cannot end 4-4"),
        (CAPPED, (7, 5, 12), "cannot end 7-5"),
        (CAPPED, (5, 4, 9), "nobody has won at 5-4"),
        (vs.Trolley(target=15), (15, -1, 9), "-1 is below the lowest score"),
    ],
)
def test_an_ending_that_the_rules_do_not_have_is_refused(game, row, message):
    with pytest.raises(vs.InputError, match=message):
        judged(game, [row], ["first score", "second score", "rounds"])


def test_a_variants_name_may_take_the_target_away():
    rows = [(0, 0, "target=none, round_limit=2, on_tie=draw"), (3, 0, "")]
    found = judged(vs.Trolley(target=3), rows, ["first score", "second score", "variant"])
    assert [own.game.target for own in found.variants.values()] == [None, 3]


@pytest.mark.parametrize("game", [Penalties(), Knockout()], ids=repr)
def test_grades_follow_the_ending_through_a_log_and_a_save(game, tmp_path):
    grades = [vs.grade(game, a="random", b="optimal", rng=0, match=match) for match in range(150)]
    odd = [own for own in grades if own.winner is None or own.score[own.winner] < own.score[1 - own.winner]]
    for found in odd[0], min(grades, key=lambda own: min(own.score)):
        assert found.result == {0: 1, 1: 0, None: 0.5}[found.winner]
        found.save_log(tmp_path / "match.csv")
        read = vs.grade(game, tmp_path / "match.csv")
        assert (read.winner, read.score, read.slips, read.luck) == (found.winner, found.score, found.slips, found.luck)
        read.save(tmp_path / "grade.json")
        assert vs.load_result(tmp_path / "grade.json").headline == read.headline
    assert ("was drawn" if odd[0].winner is None else "won {}-{}".format(*sorted(odd[0].score))) in odd[0].headline
    luck = [own.luck for own in grades]
    assert np.mean(luck) == pytest.approx(0, abs=4 * np.std(luck) / np.sqrt(len(luck)))


@pytest.mark.slow
@pytest.mark.parametrize("game", GAMES[1:3], ids=repr)
def test_such_games_own_sheets_are_seldom_doubted(game):
    assert sum(not vs.playtests(game, frame, matches=1000).consistent for frame in frames(game, 40, 20)) <= 3
