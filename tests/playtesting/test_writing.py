import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import time

import openpyxl
import pytest
import xlsxwriter

import volleysim as vs
from volleysim.playtesting import add_match, blank_sheet
from volleysim.playtesting.sheets import ScoreSheet


def matches(path):
    read = ScoreSheet.of(path).matches(lambda match: None)
    return [tuple(cell for cell in match[:-1] if cell == cell and cell != "") for match in read]


@pytest.mark.parametrize("name", ["tests.csv", "tests.xlsx"])
@pytest.mark.parametrize("blank", [False, True])
def test_matches_are_added_to_a_blank_sheet_or_start_one(name, blank, tmp_path):
    if blank:
        blank_sheet(tmp_path / name)
    add_match(tmp_path / name, (15, 9), rounds=14, minutes=6.5, players=("Zoë", "=1+1"), variant="<a & b>")
    add_match(tmp_path / name, (0, 15))
    assert matches(tmp_path / name) == [(15, 9, 14, 6.5, "Zoë", "=1+1", "<a & b>"), (0, 15)]
    with pytest.raises(vs.InputError, match="may hold your matches"):
        blank_sheet(tmp_path / name)


@pytest.mark.parametrize("foot", ["Median,15,4", ",Noted down by the host"])
def test_a_total_or_a_remark_is_still_passed_over_once_a_match_is_added_below_it(foot, tmp_path):
    (path := tmp_path / "tests.csv").write_text(f"match,first score,second score\n1,15,3\n2,15,5\n{foot}\n")
    add_match(path, (9, 15))
    assert matches(path) == [(15, 3), (15, 5), (9, 15)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
def test_a_csv_file_keeps_its_bytes_and_its_manners(encoding, tmp_path):
    path, before = tmp_path / "tests.csv", "Вечер\r\nnote;second score;first score;mins;first\r\nда;3;15;4,5;Сова"
    path.write_bytes(before.encode(encoding))
    add_match(path, (15, 9), rounds=14, minutes=6.5, players=("Лиса", "Blue"), encoding="cp1251")
    assert path.read_bytes() == f"{before}\r\n;9;15;6,5;Лиса\r\n".encode(encoding)


def test_a_workbook_keeps_its_charts_formulas_and_formats(tmp_path):
    path = tmp_path / "tests.xlsx"
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Notes").write("A1", "Bring snacks")
        sheet, chart = book.add_worksheet("Scores"), book.add_chart({"type": "line"})
        sheet.write_row("B2", ["first score", "second score", "margin"])
        sheet.write_row("B3", [15, 3])
        sheet.write_formula("D3", "=B3-C3", None, 12)
        sheet.write_blank("C4", None, book.add_format({"bold": True}))
        sheet.write_blank("C9", None, book.add_format({"italic": True}))
        chart.add_series({"values": "=Scores!$B$3:$B$9"})
        sheet.insert_chart("F2", chart)

    def parts():
        with zipfile.ZipFile(path) as archive:
            return {name: archive.read(name) for name in archive.namelist() if not name.endswith("sheet2.xml")}

    before = parts()
    add_match(path, (9, 16))
    add_match(path, (17, 0))
    assert parts() == before
    assert matches(path) == [(15, 3), (9, 16), (17, 0)]
    typed, computed = (openpyxl.load_workbook(path, data_only=only)["Scores"] for only in (False, True))
    assert (typed["D3"].value, computed["D3"].value, typed["C4"].value, typed["C4"].font.b) == ("=B3-C3", 12, 16, True)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (b"shopping,list\neggs,6\n", {}, "found no header row"),
        (b"first score,second score\n", {"variant": "short"}, 'no column "variant"'),
        (b"first score,second score,first\n15,3,Zo\xeb\n", {"players": ("Сова", ""), "encoding": "cp1252"}, "UTF-8"),
    ],
)
def test_a_file_that_cannot_take_the_match_is_left_alone(content, options, message, tmp_path):
    (tmp_path / "tests.csv").write_bytes(content)
    with pytest.raises(vs.InputError, match=message):
        add_match(tmp_path / "tests.csv", (15, 9), **options)
    assert (tmp_path / "tests.csv").read_bytes() == content


def test_a_workbook_asks_to_have_its_formulas_worked_out_again(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "tests.xlsx"
    book.active.append(["first score", "second score"])
    book.calculation.fullCalcOnLoad, book.calculation.calcId = None, 191029  # As Excel saves it.
    book.save(path)
    add_match(path, (9, 16))
    with zipfile.ZipFile(path) as archive:
        settings = archive.read("xl/workbook.xml")
    # Not opened in Excel: the format says that an older engine's results are all worked out again.
    assert b'calcId="0"' in settings
    assert b"fullCalcOnLoad" not in settings


def workbook(path, fill):
    """A sheet with one match in row 2, which `fill` then adds to."""
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["first score", "second score", "minutes", "margin"])
        sheet.write_row("A2", [15, 3])
        fill(sheet, book)
    return path


def excel_table(sheet, cells, **options):
    columns = [{"header": name} for name in ("first score", "second score", "minutes")]
    margin = {"header": "margin", "formula": "=[@[first score]]-[@[second score]]"}
    sheet.add_table(cells, {"columns": [*columns, margin], **options})


@pytest.mark.parametrize(
    ("fill", "row"),
    [
        (lambda sheet, book: sheet.merge_range("A3:D4", ""), 5),
        (lambda sheet, book: sheet.merge_range("A3:D5", "Noted down by the host"), 6),
        (lambda sheet, book: sheet.merge_range("C2:C4", ""), 5),
        (lambda sheet, book: sheet.merge_range("D3:F3", ""), 3),
        (lambda sheet, book: [sheet.set_row(row, None, None, {"hidden": True}) for row in (2, 3)], 5),
        (lambda sheet, book: sheet.write_blank("C3", None, book.add_format({"num_format": "h:mm:ss"})), 3),
    ],
    ids=["merged", "merged remark", "merged from above", "merged beside", "hidden", "formatted as a time"],
)
def test_a_match_goes_where_it_shows_as_it_was_given(fill, row, tmp_path):
    add_match(path := workbook(tmp_path / "tests.xlsx", fill), (9, 16), minutes=12.5)
    assert matches(path) == [(15, 3), (9, 16, 12.5)]
    assert [cell.value for cell in openpyxl.load_workbook(path).active[row]][:2] == [9, 16]


@pytest.mark.parametrize(
    ("cells", "total_row", "grown"), [("A1:D2", False, "A1:D4"), ("A1:D9", False, "A1:D9"), ("A1:D5", True, "A1:D5")]
)
def test_an_excel_table_takes_the_match_in(cells, total_row, grown, tmp_path):
    def fill(sheet, book):
        excel_table(sheet, cells, total_row=total_row)
        sheet.write("A20", "Noted down by the host")

    path = workbook(tmp_path / "tests.xlsx", fill)
    add_match(path, (9, 16))
    add_match(path, (17, 0))
    sheet = openpyxl.load_workbook(path).active
    (table,) = sheet.tables.values()
    assert (table.ref, table.autoFilter.ref) == (grown, "A1:D4" if total_row else grown)
    assert [[cell.value for cell in row[:2]] for row in sheet[3:4]] == [[9, 16], [17, 0]]
    assert sheet["D4"].value == sheet["D2"].value
    assert matches(path) == [(15, 3), (9, 16), (17, 0)]


@pytest.mark.parametrize(
    ("fill", "obstacle"),
    [
        (lambda sheet, book: excel_table(sheet, "A1:D3", total_row=True), "a Total Row"),
        (lambda sheet, book: (excel_table(sheet, "A1:D2"), sheet.merge_range("A3:B3", "")), "merged cells"),
        (lambda sheet, book: (excel_table(sheet, "A1:D2"), sheet.write("A3", "=SUM(A2:A2)")), "formulas under it"),
    ],
)
def test_an_excel_table_that_cannot_grow_is_left_alone(fill, obstacle, tmp_path):
    before = (path := workbook(tmp_path / "tests.xlsx", fill)).read_bytes()
    with pytest.raises(vs.InputError, match=f"is full, and has {obstacle}"):
        add_match(path, (9, 16))
    assert path.read_bytes() == before


def test_a_row_that_would_not_read_back_is_not_reported_as_added(tmp_path):
    def fill(sheet, book):
        sheet.write_blank("A3", None, book.add_format({"num_format": "yyyy-mm-dd"}))

    add_match(path := workbook(tmp_path / "tests.xlsx", fill), (9, 16))
    assert matches(path) == [(15, 3), (9, 16)]
    (path := tmp_path / "tests.csv").write_bytes(before := b"first score,second score\n15,3\n\x1a")
    with pytest.raises(vs.InputError, match="would not read back"):
        add_match(path, (9, 16))
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "before",
    [
        "first player,second player,score,Duration (s)\nAsh,Bo,15-3,300",
        "P1,P2,P1Score,P2Score,starter,Time\nBo,Ash,3,15,Ash,0:05:00",
        "player 1,player 1 score,player 1 startposition,player 2,player 2 score,length\nBo,3,2,Ash,15,5",
    ],
)
def test_a_match_is_added_in_the_sheets_own_layout(before, tmp_path):
    (path := tmp_path / "tests.csv").write_text(before)
    add_match(path, (-2, 16), minutes=6.5, players=("Cy", "Di"))
    assert matches(path) == [(15, 3, 5, "Ash", "Bo"), (-2, 16, 6.5, "Cy", "Di")]


def test_minutes_are_not_added_as_days_to_a_column_of_clock_times(tmp_path):
    def fill(sheet, book):
        sheet.write_datetime("C2", time(0, 5), book.add_format({"num_format": "h:mm:ss"}))

    add_match(path := workbook(tmp_path / "tests.xlsx", fill), (9, 16), minutes=6.5)
    assert matches(path) == [(15, 3, 5), (9, 16, 6.5)]
    assert openpyxl.load_workbook(path).active["C3"].value == "6.5 min"


def test_a_winner_who_was_behind_needs_a_column(tmp_path):
    (path := tmp_path / "tests.csv").write_text("first score,second score\n")
    add_match(path, (3, 3), winner="draw")
    with pytest.raises(vs.InputError, match='no column "winner", and 2-5 does not tell who won'):
        add_match(path, (2, 5), winner="first")
    with pytest.raises(vs.InputError, match='winner must be "first"'):
        add_match(path, (2, 5), winner=0)
    assert matches(path) == [(3, 3)]


@pytest.mark.parametrize("name", ["tests.csv", "tests.xlsx"])
def test_threads_that_share_a_sheet_lose_no_row(name, tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda score: add_match(tmp_path / name, (15, score)), range(12)))
    assert sorted(matches(tmp_path / name)) == [(15, score) for score in range(12)]


@pytest.mark.slow
def test_processes_that_share_a_sheet_lose_no_row(tmp_path):
    code = """
import sys
from volleysim.playtesting import add_match
print(flush=True), input()
for score in range(40):
    add_match(sys.argv[1], (int(sys.argv[2]), score))
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [subprocess.Popen([sys.executable, "-c", code, tmp_path / "tests.csv", own], **pipes) for own in "12"]
    for writer in writers:
        writer.stdout.readline()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda writer: writer.communicate(b"\n", 120), writers))
    assert sorted(matches(tmp_path / "tests.csv")) == [(own, score) for own in (1, 2) for score in range(40)]
