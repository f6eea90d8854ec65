import csv
import math
import zipfile

import numpy as np
import openpyxl
import pytest

from volleysim import InputError
from volleysim.files.tables import read_table, write_table

FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "'=quoted", "#N/A"]


def test_csv_text_is_never_a_formula_and_numbers_stay_numbers(tmp_path):
    path = tmp_path / "t.csv"
    write_table(path, ["=name", "n"], [[text, -1.5] for text in [*FORMULAS, "\t=1", " =1"]])
    header, *rows = csv.reader(path.read_text().splitlines())
    assert header == ["'=name", "n"]
    assert not [text for text, _ in rows if text.lstrip(" ").startswith(tuple("=+-@\t"))]
    assert {number for _, number in rows} == {"-1.5"}


def test_xlsx_text_is_never_a_formula(tmp_path):
    path = tmp_path / "t.xlsx"
    write_table(path, ["=name"], [[text] for text in FORMULAS])
    cells = [cell for (cell,) in openpyxl.load_workbook(path).active]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in ["=name", *FORMULAS]]


@pytest.mark.parametrize("name", ["t.csv", "T.XLSX"])
def test_a_table_reads_back_as_it_was_written(tmp_path, name):
    texts = [*FORMULAS, "None", "NA", "007", "'tis", 'a "b" , c; d', '" ,', "Zoë 翔", "_x0041_", "<r>&</r>"]
    write_table(tmp_path / name, ["text", "n"], [[text, np.int64(at)] for at, text in enumerate(texts)])
    assert list(read_table(tmp_path / name, ["text", "n"]).rows.values()) == [
        [text, str(at)] for at, text in enumerate(texts)
    ]


def test_xlsx_keeps_what_it_has_no_number_for(tmp_path):
    write_table(tmp_path / "t.xlsx", list("abcde"), [[2**53 + 1, -math.inf, math.nan, "bell\a", (1, 2)]])
    row = list(openpyxl.load_workbook(tmp_path / "t.xlsx").active.values)[1]
    assert row == ("9007199254740993", "-inf", None, "bell\ufffd", "(1, 2)")


def test_only_a_csv_that_needs_it_has_a_byte_order_mark(tmp_path):
    for text, start in [("Zoe", b"name"), ("Zoë", b"\xef\xbb\xbfname")]:
        write_table(tmp_path / "t.csv", ["name"], [[text]])
        assert (tmp_path / "t.csv").read_bytes().startswith(start)


def test_another_suffix_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"must end in \.csv or \.xlsx"):
        write_table(tmp_path / "t.xls", ["a"], [])


def edited_workbook(path, old, new):
    """A small workbook with one change to its sheet's XML."""
    write_table(path, ["a", "b"], [[1, 2], [3, 4]])
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert old in parts["xl/worksheets/sheet1.xml"]
    parts["xl/worksheets/sheet1.xml"] = parts["xl/worksheets/sheet1.xml"].replace(old, new)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize(
    ("old", "new", "last_row"),
    [
        (b'ref="A1:B3"', b'ref="A1:A1"', ["3", "4"]),
        (b"<v>4</v>", b"<f>2+2</f><v>4</v>", ["3", "4"]),
        (b"><v>4</v>", b' t="str"><f>""</f><v></v>', ["3", ""]),
    ],
    ids=["wrong size", "formula", "formula that gives nothing"],
)
def test_a_workbook_reads_as_a_spreadsheet_shows_it(tmp_path, old, new, last_row):
    assert read_table(edited_workbook(tmp_path / "t.xlsx", old, new), ["a", "b"]).rows[3] == last_row


@pytest.mark.parametrize(
    ("new", "cause"),
    [
        (lambda: b" " * 21_000_000 + b"</sheetData>", r"unpacks to more than 20 MB \(the limit\)"),
        (lambda: b'<row r="99999999999"/></sheetData>', r"cells \(the limit\)"),
        (lambda: b'<row><c r="XFD9"><v>1</v></c></row>' * 999 + b"</sheetData>", r"cells \(the limit\)"),
        (lambda: b'</sheetData><mergeCells><mergeCell ref="A1:XFD999999"/></mergeCells>', r"cells \(the limit\)"),
        (lambda: b"<row><c><v>1</v></c></row>" * 2000 + b"</sheetData>", r"2,000 rows \(the limit\)"),
        (lambda: b'<!ENTITY a "aaaa">', "XML entities"),
        (lambda: b"<row>", "is damaged"),
    ],
    ids=["unpacked size", "far row", "far column", "merged", "rows", "entities", "broken"],
)
def test_a_huge_or_broken_workbook_is_refused(tmp_path, new, cause):
    with pytest.raises(InputError, match=cause):
        read_table(edited_workbook(tmp_path / "t.xlsx", b"</sheetData>", new()), ["a", "b"])
