from datetime import time, timedelta

import openpyxl
import pandas as pd
import pytest

import volleysim as vs
from volleysim.playtesting.sheets import ScoreSheet


def timed(columns):
    return pd.DataFrame(columns).assign(**{"first score": 15, "second score": 3})


def minutes(source):
    return [match.minutes for match in ScoreSheet.of(source).matches(lambda match: None)]


@pytest.mark.parametrize(
    ("cell", "meant"),
    [
        *((cell, 12.5) for cell in ("12m 30s", "12m30s", "12m30", "12'30", "12′30″", "12 min 30 sec", "750s")),
        *((cell, 12.5) for cell in ("0:12:30", "12:30.0", "12:30 min", time(0, 12, 30), timedelta(minutes=12.5))),
        *((cell, 65) for cell in ("1h 05m", "1h05", "1:05 h", "1 hour 5 minutes", 65)),
        *((cell, 12) for cell in ("~12", "ca. 12", "about 12 min", "12'", "0,2 h")),
        ("1:05:30", 65.5),
    ],
    ids=str,
)
def test_a_time_is_read_however_it_is_written(cell, meant):
    assert minutes(timed({"minutes": [cell]})) == [pytest.approx(meant)]


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("12:30", "could be hours or minutes"),
        *((cell, "a spreadsheet makes 12:30 into 12 hours") for cell in ("12:30:00", time(12, 30))),
        (pd.Timedelta("12:30:00"), "a spreadsheet makes 12:30 into 12 hours"),
        (timedelta(hours=25, minutes=10), "a spreadsheet makes 25:10 into"),
        ("2:45:00", "a spreadsheet makes 2:45 into"),
        ("19:30:12", "a time of day"),
        (12.5 / 1440, "a fraction of a day"),
        (12.5 / 24, "a fraction of a day"),
        ("10-15", "not a number of minutes"),
        ("-3", "not a number of minutes"),
        (pd.Timestamp("2026-03-01 19:30"), "a date or time"),
    ],
    ids=str,
)
def test_a_time_that_could_be_misread_is_refused_even_among_good_ones(cell, cause):
    for good in [], [10]:
        with pytest.raises(vs.InputError, match=f'row 0, column "minutes": .*{cause}'):
            minutes(timed({"minutes": [cell, *good]}))


def test_a_doubtful_time_is_believed_beside_one_like_it():
    assert minutes(timed({"minutes": ["1:05:00", "0:58:30"]})) == [65, 58.5]
    assert minutes(timed({"minutes": [0.8125, 1.25]})) == [0.8125, 1.25]


@pytest.mark.parametrize(("heading", "cell"), [("Time (s)", "1,250"), ("Time", "1.250"), ("Time", "1,250 s")])
def test_a_separator_of_thousands_is_not_taken_for_a_decimal_point(heading, cell):
    sheet = ScoreSheet.of(timed({heading: [cell, "12 min"]}))
    assert f'"{cell}" could have a decimal point or a separator of thousands' in sheet.notices()[0]
    assert ("Write the minutes" in sheet.notices()[0]) == (heading == "Time")
    assert minutes(timed({"minutes": ["1,250"], "Time (s)": 750})) == [1.25]


@pytest.mark.parametrize("shown", ["h:mm:ss", "[mm]:ss"])
def test_a_workbooks_time_cells_are_read(shown, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["first score", "second score", "minutes"])
    book.active.append([15, 3, 12.5 / 1440])
    book.active["C2"].number_format = shown
    book.save(tmp_path / "tests.xlsx")
    assert minutes(tmp_path / "tests.xlsx") == [12.5]


def test_a_time_of_0_is_a_match_that_was_not_timed():
    assert str(minutes(timed({"minutes": [0, "0:00:00", 4]}))) == "[nan, nan, 4.0]"


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        *((heading, 12.5) for heading in ("Duration", "Time", "Length", "Play time", "duration_min")),
        *(("Duration (s)", 750), ("seconds", 750), ("timeSec", 750), ("Time (mm:ss)", "12:30"), ("Hours", 12.5 / 60)),
    ],
)
def test_other_headings_give_the_time_in_their_own_units(heading, cell):
    assert minutes(timed({heading: [cell]})) == [pytest.approx(12.5)]


@pytest.mark.parametrize(
    ("columns", "read", "notice"),
    [
        ({"Time": 30, "minutes": 4}, "[4.0]", '"Time" was not read: the times are those of "minutes"'),
        ({"minutes": "", "Duration": 4, "Time": "19:30"}, "[4.0]", '"Time" was not read: the times are those of "Dur'),
        ({"Time": "19:30"}, "[nan]", '"Time" was not read as the matches\' lengths: in row 0, "19:30" could be'),
        ({"Time": time(19, 30)}, "[nan]", '"Time" was not read'),
        ({"Time": "evening", "Duration": 4}, "[4.0]", '"Time" was not read'),
        ({"Length": 4}, "[4.0]", "was read as minutes. If it counts rounds"),
        ({"Duration": 750}, "[nan]", "could be seconds"),
        ({"Began": "19:30"}, "[nan]", '"Began" was not read. If it says how long'),
        ({"Stopwatch time": 4}, "[nan]", '"Stopwatch time" was not read'),
    ],
    ids=str,
)
def test_a_column_like_a_time_that_is_left_out_is_named(columns, read, notice):
    frame = timed([columns])
    assert str(minutes(frame)) == read
    (told,) = ScoreSheet.of(frame).notices()
    assert notice in told
