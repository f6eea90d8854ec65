import numpy as np
import openpyxl
import pandas as pd
import pytest

import volleysim as vs
from tests.playtesting.sheets import SHORT
from volleysim.core.race import DRAW, FIRST, SECOND
from volleysim.playtesting import playtests
from volleysim.playtesting.sheets import ScoreSheet

CLEAN = "first score,second score,rounds,minutes\n15,9,14,6.5\n3,17,9,4\n16,12,,8\n"
MATCHES = np.array([(15, 9, 14, 6.5), (3, 17, 9, 4), (16, 12, np.nan, 8)])


@pytest.fixture
def saved(tmp_path):
    def saved(text):
        (tmp_path / "tests.csv").write_text(text, encoding="utf-8")
        return tmp_path / "tests.csv"

    return saved


def figures(source):
    def objection(match):
        first, second = match[:2]
        return None if 15 <= max(first, second) <= 21 and min(first, second) < 15 else ("first score", "no.")

    return np.array([match[:4] for match in ScoreSheet.of(source).matches(objection)])


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "Our evening\n\n" + CLEAN + "\nNoted down by the host.\n",
        "First Score;SECOND_SCORE;Volleys;Time (min)\n15;9;14;6,5\n3,0;17;9;4 min\n16;12;-;0:08:00\n",
        CLEAN.replace("\n3,", "\nSecond evening on 2026-03-12\n3,"),
        "first,second,first score,second score,rounds,minutes\n"
        "Sum,Max,15,9,14,6.5\nMax,Sum,3,17,9,4\nSum,Max,16,12,,8\n",
        CLEAN + "34,38,23,18.5\n-----\n",
        "first,first score,second score,rounds,minutes\n,(points),(points),-,min\n"
        "Max,15,9,14,6.5\nSum,3,17,9,4\nTotal Eclipse,16,12,,8\n",
        "match,first score,second score,rounds,minutes,fun\n"
        "1,15,9,14,6.5,average\n2,3,17,9,4,total blowout\n"
        "Subtotal,18,26,23,10.5\n3,16,12,n/a,8\nAverage,15,12,11.5,6\n",
        "minutes,turns,rounds,second score,first score\n6.5,x,14,9,15\n4,,9,17,3\n"
        "minutes,turns,rounds,second score,first score\n8,,,12,16\n,next week\n",
    ],
)
def test_a_sheet_as_people_keep_it_gives_the_clean_matches(text, saved):
    np.testing.assert_array_equal(figures(saved(text)), MATCHES)


def test_a_workbook_and_a_frame_give_them_too(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    scores = book.create_sheet("Scores")
    for row in ["", *CLEAN.splitlines()[0].split(",")], *(["", *row] for row in MATCHES.tolist()):
        scores.append([None if cell != cell else cell for cell in row])
    scores.append(["Total", "=SUM(B2:B4)", "=SUM(C2:C4)"])
    book.save(tmp_path / "tests.xlsx")
    frame = pd.DataFrame(MATCHES, columns=["First score", "second_score", "rounds", "minutes"])
    timed = frame.assign(minutes=pd.to_timedelta(frame["minutes"], unit="min"), rounds=frame["rounds"].astype("Int64"))
    for source in tmp_path / "tests.xlsx", frame, timed:
        np.testing.assert_array_equal(figures(source), MATCHES)


def test_every_bad_row_is_named_at_once_with_its_column(saved):
    rows = [
        "15,9,14,6",
        "12,9,3,1",
        "15,,4,1",
        "22,3,9,4",
        "15,16,9,4",
        "15,x,4,12:30",
        "15,2.5,4,1",
        "15,2,4,6,5",
        "15,2,0,1",
    ]
    with pytest.raises(vs.InputError) as refusal:
        playtests(SHORT, saved("\n".join([CLEAN.splitlines()[0], *rows])))
    for part in [
        "8 rows cannot be used",
        'row 3, column "first score": nobody has won at 12-9',
        'row 4, column "second score": the cell is empty',
        'row 5, column "first score": a match to 15 cannot end 22-3',
        'row 6, column "second score": a match to 15 cannot end 15-16',
        'row 7, column "second score": "x" is not a whole number',
        'row 10, column "rounds": "0" is not a whole number of 1 or more',
        'row 7, column "minutes": "12:30" could be hours or minutes',
        'row 8, column "second score": "2.5"',
        "row 9: the row has more cells than the header",
    ]:
        assert part in str(refusal.value)


@pytest.mark.parametrize("names", ["Average Joes,Bo,", "Ash,Mean Machine,", ",,sum of dice"])
def test_a_bad_row_is_not_taken_for_a_total_because_of_a_name(names, saved):
    text = f"first player,second player,variant,first score,second score\nAsh,Bo,,15,3\n{names},12,9\n"
    with pytest.raises(vs.InputError, match=r"row 3.*nobody has won"):
        playtests(SHORT, saved(text))


@pytest.mark.parametrize("total", ["Average score,,", "Average score,Average score,", ",,Average"])
def test_a_total_may_be_labelled_under_the_names(total, saved):
    text = f"first score,second score,first player,second player,variant\n15,3,Ash,Bo,\n11.5,9,{total}\n"
    assert len(figures(saved(text))) == 1


def test_a_long_list_of_bad_rows_still_names_them_all(saved):
    with pytest.raises(vs.InputError, match=r"(?s)25 rows cannot.*row 21,.*Also rows 22, 23, 24, 25, 26\."):
        playtests(SHORT, saved("first score,second score\n" + "3,2\n" * 25))


@pytest.mark.parametrize(
    ("game", "possible", "impossible"),
    [
        (SHORT, [(21, 0), (14, 21)], [(22, 0), (15, 15), (16, 20)]),
        (SHORT.replace(start=(0, 4)), [(15, 4)], [(15, 3)]),
        (vs.Championship(win_by=2, hands=((), ())), [(5, 3), (98, 100)], [(5, 4), (6, 3), (9, 6)]),
        (vs.Duel(target=4), [(4, 0), (3, 4)], [(5, 0), (5, 4)]),
        (vs.Duel(target=4, win_by=2), [(40, 42)], [(40, 43)]),
    ],
    ids=repr,
)
@pytest.mark.usefixtures("tactician_by_default")
def test_a_score_is_refused_only_if_the_rules_cannot_end_on_it(game, possible, impossible):
    frame = pd.DataFrame(possible + impossible, columns=["first score", "second score"])
    with pytest.raises(vs.InputError) as refusal:
        playtests(game, frame, matches=200)
    assert [row for row in frame.index if f"row {row}," in str(refusal.value)] == list(frame.index[len(possible) :])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("first score,second score\n", "has no matches yet"),
        ("first score,second score,fun\n5,3,average\n15,3,\n", "row 2.*nobody has won"),
        ("first score,second score\n15,3\n15 to 9\n", 'row 3, column "first score": "15 to 9" is not'),
        ("first score,second score\n15,3\n?,?\n", 'row 3, column "first score"'),
        ("first score,other score\n15,3\n", "must name the columns first score, second score"),
        ("first score,second score,First Score\n15,3,2\n", 'columns 1 and 3 could both be "first score"'),
        ('first score,second score,rounds\n15,3,"2,000"\n', "could be 2 or 2000"),
        ("first score;second score\n15;12.000\n", "could be 12 or 12000"),
        ("first score,second score,variant\n15,3,targte=4\n", 'row 2, column "variant".*Did you mean "target"'),
        ("first score,second score,variant\n8,3,short\n", 'If "short" has other rules'),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(text, message, saved):
    with pytest.raises(vs.InputError, match=message):
        playtests(SHORT, saved(text))


@pytest.mark.parametrize("game", [vs.Duel(), vs.Duel().replace(sets=3)], ids=["one set", "three"])
def test_a_sheet_cannot_have_another_file_read(game, saved):
    with pytest.raises(vs.InputError, match="roster names a file"):
        playtests(game, saved("first score,second score,variant\n15,3,Roster=cards.csv\n"))


def test_a_heading_that_is_nearly_ours_is_pointed_out(saved):
    found = playtests(SHORT, saved("first score,second score,minuts,mood\n15,3,4,good\n"))
    assert found.notices == ('The column "minuts" was not read. If you meant "minutes", rename it.',)


BY_SEAT = [(16, 9, "Ash", "Bo"), (7, 17, "Bo", "Ash")]


@pytest.mark.parametrize(
    "text",
    [
        "P1,P2,P1Score,P2Score\nAsh,Bo,16,9\nBo,Ash,7,17",
        "Score\nPlayer 1;Score 1;Player 2;Score 2\nAsh;16;Bo;9\nBo;7;Ash;17",
        "P1,P2,P1 points,P2 points,Went first\nAsh,Bo,16,9,ash\nAsh,Bo,17,7,P2",
        "Player 1,Player 2,Score,First player\nAsh,Bo,16-9,Ash\nAsh,Bo,17-7,Bo",
        "date,first player,second player,score\n2026-03-01,Ash,Bo,16-9\n2026-03-01,Bo,Ash,7 – 17",
        "first,second,Result,Winner\nAsh,Bo,16:9,Ash\nBo,Ash,7 to 17,second\nTotal,,23-26,",
        "player 1 username,player 1 name,player 1 startposition,player 1 score,player 1 win,"
        "player 2 username,player 2 name,player 2 startposition,player 2 score,player 2 win\n"
        "a1,Ash,1,16,1,,Bo,2,9,0\na1,Ash,2,17,1,,Bo,1,7,0",
    ],
)
def test_each_layout_gives_the_scores_and_the_names_by_seat(text, saved):
    read = ScoreSheet.of(saved(text)).matches(lambda match: None)
    assert [(own.first, own.second, own.first_player, own.second_player) for own in read] == BY_SEAT
    assert playtests(SHORT, saved(text)).seen["first_seat"].value == 0.5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("P1 score,P2 score,P1 startposition\n16,9,\n", '"P1 startposition": it must say who had the first seat'),
        ("P1 score,P2 score,P1 seat,P2 seat\n16,9,1,1\n", "who had the first seat"),
        ("P1,P2,P1 score,P2 score,starter\nAsh,Bo,16,9,Cy\n", '"starter": it must say who had the first seat'),
        ("P1 score,P2 score,P1 seat\n30,9,2\n", '"P1 score": a match to 15 cannot end 9-30'),
        ("date,score\n1 March,16-Sep\n", '"16-Sep" is not two scores'),
        ("first,second,score,winner\nAsh,Bo,16-9,Bo\n", '"winner": .* The first seat\'s score must come first'),
    ],
)
def test_a_row_that_does_not_tell_the_seats_is_refused(text, message, saved):
    with pytest.raises(vs.InputError, match=message):
        playtests(SHORT, saved(text))


def test_an_exports_flags_say_who_started_and_who_won_even_as_decimals(saved):
    header = "P1 score;P2 score;P1 seat;P1 win;P2 win\n"
    read = ScoreSheet.of(saved(header + "1;2;2,0;1,0;0,0\n1;2;1.0;TRUE;-1\n1;1;1;1;1")).matches(lambda match: None)
    assert [(*own[:2], own.called) for own in read] == [(2, 1, SECOND), (1, 2, FIRST), (1, 1, DRAW)]
