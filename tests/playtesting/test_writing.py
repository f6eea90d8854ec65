import zipfile

import openpyxl
import pytest
import xlsxwriter

import volleysim as vs
from volleysim.playtesting import add_match, blank_sheet
from volleysim.playtesting.sheets import ScoreSheet


def matches(path, encoding=None):
    read = ScoreSheet.of(path, encoding).matches(lambda _, first, second: None)
    return [tuple(cell for cell in match if cell == cell and cell != "") for match in read]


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
