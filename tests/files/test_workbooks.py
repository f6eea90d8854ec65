"""Workbooks as other programs write them, built here part by part."""

import io
import struct
import zipfile

import openpyxl
import pytest

from volleysim import InputError
from volleysim.files.sheets import Unreadable
from volleysim.files.tables import read_table


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "book").write_bytes(content)
        return read_table(tmp_path / "book", ["a", "b"])

    return read


def zipped(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def xlsx(*edits, rename=str, book=None):
    """A table with the rows a, b and "Owl", 2, with each `old` in its XML replaced by `new`."""
    book, file = book or openpyxl.Workbook(), io.BytesIO()
    for row in ["a", "b"], ["Owl", 2]:
        book.worksheets[0].append(row)
    book.save(file)
    with zipfile.ZipFile(file) as archive:
        parts = {rename(name): archive.read(name).decode() for name in archive.namelist()}
    for old, new in edits:
        assert any(old in part for part in parts.values())
        parts = {name: part.replace(old, new) for name, part in parts.items()}
    return zipped(parts)


def ods(cells, after=""):
    spaces = " ".join(f'xmlns:{name}="urn:{name}"' for name in ("office", "table", "text", "calcext"))
    rows = f"<table:table-row>{text('a')}{text('b')}</table:table-row><table:table-row>{cells}</table:table-row>{after}"
    body = f'<office:spreadsheet><table:table table:name="Cards">{rows}</table:table></office:spreadsheet>'
    content = f"<office:document-content {spaces}><office:body>{body}</office:body></office:document-content>"
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def text(words, marks=""):
    return f'<table:table-cell office:value-type="string" {marks}><text:p>{words}</text:p></table:table-cell>'


def xls(last_cell):
    """BIFF8 records in a compound file of ten sectors: the allocation table, the directory and the stream."""

    def record(kind, body=b""):
        return struct.pack("<HH", kind, len(body)) + body

    def label(row, column, words):
        return record(0x204, struct.pack("<4HB", row, column, 0, len(words), 0) + words)

    def entry(name, kind, child, start, size):
        name = name.encode("utf-16-le") + b"\0\0"
        return struct.pack("<64sHBB3i36xiQ", name, len(name), kind, 1, -1, -1, child, start, size)

    opening, end = (lambda kind: record(0x809, struct.pack("<HH12x", 0x600, kind))), record(0x0A)
    stream = opening(5) + record(0x85, struct.pack("<IHBB", 37, 0, 1, 0) + b"S") + end + opening(0x10)
    stream += label(0, 0, b"a") + label(0, 1, b"b") + label(1, 0, b"Owl") + record(*last_cell) + end
    header = struct.pack(
        "<8s16x5H6x10i", bytes.fromhex("d0cf11e0a1b11ae1"), 62, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, -2, 0, -2, 0, 0
    )
    sectors = struct.pack("<10i", -3, -2, *range(3, 10), -2)
    directory = entry("Root Entry", 5, 1, -2, 0) + entry("Workbook", 2, -1, 2, 4096)
    return (
        header.ljust(512, b"\xff")
        + sectors.ljust(512, b"\xff")
        + directory.ljust(512, b"\0")
        + stream.ljust(4096, b"\0")
    )


STRICT = (
    ("http://schemas.openxmlformats.org/spreadsheetml/2006/main", "http://purl.oclc.org/ooxml/spreadsheetml/main"),
    ("http://schemas.openxmlformats.org/officeDocument/2006/rel", "http://purl.oclc.org/ooxml/officeDocument/rel"),
)
TWO = '<table:table-cell office:value-type="float" office:value="2"/>'
BLANKS = '<table:table-row table:number-rows-repeated="999999">{}</table:table-row>'.format
WIDE = 'table:number-columns-repeated="16384"'
BOOKS = {
    "strict": lambda: xlsx(*STRICT),
    "letter case": lambda: xlsx(rename=lambda name: name.replace("sheet1", "Sheet1").replace("strings", "STRINGS")),
    "line break": lambda: xlsx((">Owl<", ">Owl_x000D_\n<"), (">b<", ">b_x000D_\n<")),
    "ods": lambda: ods(text("Owl") + TWO, BLANKS(f"<table:table-cell {WIDE}/>")),
    "xls": lambda: xls((0x203, struct.pack("<3Hd", 1, 1, 0, 2))),
}


@pytest.mark.parametrize("kind", BOOKS)
def test_every_kind_of_workbook_reads_the_same(read, kind):
    table = read(BOOKS[kind]())
    assert (table.header, table.rows) == (["a", "b"], {2: ["Owl", "2"]})


@pytest.mark.parametrize(
    ("book", "why"),
    [
        (lambda: xlsx(("<v>2</v>", "<f>1+1</f><v>0</v>")), "no saved value"),
        (lambda: xlsx(("<v>2</v>", "<f>1+1</f>"), *STRICT), "no saved value"),
        (lambda: xlsx(('t="n"><v>2</v>', 't="e"><v>#REF!</v>')), "#REF!"),
        (lambda: xls((0x205, struct.pack("<3HBB", 1, 1, 0, 0x17, 1))), "#REF!"),
        (lambda: ods(text("Owl") + '<table:table-cell table:formula="of:=1+1"/>'), "no saved value"),
        (lambda: ods(text("Owl") + text("#DIV/0!", 'office:string-value="" calcext:value-type="error"')), "#DIV/0!"),
    ],
)
def test_a_cell_with_no_value_is_neither_zero_nor_blank(read, book, why):
    cell = read(book()).rows[2][1]
    assert isinstance(cell, Unreadable)
    assert why in cell.why


def test_a_zero_that_was_computed_is_a_zero(read):
    assert read(xlsx(("<v>2</v>", "<f>1-1</f><v>0</v>"), ('fullCalcOnLoad="1"', ""))).rows[2] == ["Owl", "0"]


def test_merged_cells_in_ods_hold_what_they_show(read):
    merged = text("X", 'table:number-columns-spanned="2"') + "<table:covered-table-cell/>"
    assert read(ods(merged)).rows[2] == ["X", "X"]


def test_a_vast_ods_is_refused_before_it_is_laid_out(read):
    with pytest.raises(InputError, match=r"cells \(the limit\)"):
        read(ods(TWO, BLANKS(text("x", WIDE))))


def test_a_hidden_sheet_never_stands_in(read):
    book = openpyxl.Workbook()
    book.worksheets[0].sheet_state, book.active = "hidden", book.create_sheet("New")
    book["New"].append(["a", "typo"])
    book.create_chartsheet("Chart").add_chart(openpyxl.chart.BarChart())
    with pytest.raises(InputError, match=r'found no header row.*"Sheet" is hidden'):
        read(xlsx(book=book))
