import csv
import datetime
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.files.strategies import damaged
from volleysim import InputError, RulesError
from volleysim.duel.fields import invented_roster
from volleysim.duel.roster import MAX_ROSTER, Player, checked_roster
from volleysim.duel.roster_file import load_roster, save_roster

HEADER = ["name", "role", "serve", "pass", "hit", "block", "serve_zones", "hit_zones", "hit_1", "hit_6", "set_5"]
ROWS = [
    ["Zoë", "setter", "6", "7", "5", "4", "15", "4", "X", "1", "24"],
    ["None", "outside hitter", "7", "5", "8", "6", "6", "234", "-1", "", ""],
]
CARDS = checked_roster(
    [
        {"name": "Zoë", "role": "setter", "serve": 6, "pass": 7, "hit": 5, "block": 4}
        | {"serve_zones": [1, 5], "hit_zones": [4], "hit_modifiers": {1: "X", 6: 1}, "set_zones": {5: [2, 4]}},
        {"name": "None", "role": "outside_hitter", "serve": 7, "pass": 5, "hit": 8, "block": 6}
        | {"serve_zones": [6], "hit_zones": [2, 3, 4], "hit_modifiers": {1: -1}},
    ]
)
GRID = [HEADER, *ROWS]


def as_csv(grid, separator=",", encoding="utf-8"):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows(grid)
    return file.getvalue().encode(encoding)


def as_xlsx(*grids, merged=None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for at, grid in enumerate(grids):
        sheet = book.create_sheet(f"Tab {at + 1}")
        for row in grid:
            sheet.append([None if cell == "" else cell for cell in row])
        if merged:
            sheet.merge_cells(merged)
    book.save(file)
    return file.getvalue()


def with_cell(row, column, value):
    """GRID with one cell changed. Rows are numbered as in a spreadsheet."""
    grid = [list(cells) for cells in GRID]
    grid[row - 1][HEADER.index(column)] = value
    return grid


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("rosters") / "cards.csv"

    def load(content):
        path.write_bytes(content)
        return load_roster(path)

    return load


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.filterwarnings("ignore::UnicodeWarning")
def test_any_separator_and_encoding(load, separator, encoding):
    assert load(as_csv(GRID, separator, encoding)) == CARDS


LAYOUTS = {
    "header case and spaces": [[f" {name.replace('_', ' ').title()} " for name in HEADER], *ROWS],
    "column order": [row[::-1] for row in GRID],
    "title": [["Our cards; name, role and so on"], [], ["Name", "Spring set"], *GRID],
    "empty rows": [HEADER, [], ROWS[0], [""] * 11, ROWS[1], [], [" "]],
    "empty columns": [["", *row[:3], "", *row[3:], "", ""] for row in GRID],
    "notes": [[*HEADER, "Notes"], [*ROWS[0], 'fast; "so" tall,\nreally'], [*ROWS[1], "5"]],
    "notes with no heading": [HEADER, [*ROWS[0], "too strong?"], ROWS[1]],
    "row numbers": [["", *HEADER], ["0", *ROWS[0]], ["1", *ROWS[1]]],
    "short rows": [HEADER, ROWS[0], ROWS[1][:-2]],
    "repeated header": [HEADER, ROWS[0], HEADER, ROWS[1]],
}


@pytest.mark.parametrize("save", [as_csv, as_xlsx])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout(load, save, layout):
    assert load(save(LAYOUTS[layout])) == CARDS


@pytest.mark.parametrize("heading", ["note 1", "serve notes", "height", "team", "cost", "id", "total", "Season 2", "#"])
def test_a_column_of_the_owners_is_ignored(load, heading):
    assert load(as_csv([[*HEADER, heading], *([*row, "1"] for row in ROWS)])) == CARDS


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("Set", ["Base game", "Expansion 2"]),
        ("Set", ["1", "2"]),
        ("Set #", ["A-12", "B-7"]),
        ("Set #", ["12", "15"]),
        ("Set", ["A-12", ""]),
        ("Set", ["2024", "2025"]),
        ("Serve die", ["d6", "d8"]),
        ("Hint", ["Keep at the back", ""]),
        ("Hint 1", ["Keep at the back", ""]),
        ("Hits", ["12", "3"]),
        ("Hit %", ["50", "61"]),
        ("Names", ["Zoe", "Nobody"]),
        ("Roles", ["", ""]),
        ("Block bonus", ["Likes the net", ""]),
        ("Edition 2", ["1", "2"]),
    ],
)
def test_a_column_of_the_owners_is_ignored_though_its_name_is_like_ours(load, heading, cells):
    assert load(as_csv([[*HEADER, heading], *([*row, cell] for row, cell in zip(ROWS, cells, strict=True))])) == CARDS


@pytest.mark.parametrize(
    "heading", ["Serve roll of 6", "6 serve", "S6", "serve six", "Serve bonus (die shows 6)", "srv_6", "Serve mod"]
)
def test_a_column_that_is_plainly_ours_is_never_dropped(load, heading):
    with pytest.raises(InputError, match=r'unknown column\. .*"se(rve|t)_6"'):
        load(as_csv([[*HEADER, heading], [*ROWS[0], "1"], ROWS[1]]))


def test_a_file_that_is_not_unicode_is_read_as_named_or_with_a_notice(tmp_path):
    path = tmp_path / "cards.csv"
    path.write_bytes(as_csv(with_cell(2, "name", "Сова"), encoding="cp1251"))
    assert load_roster(path, encoding="Windows-1251")[0].name == "Сова"
    with pytest.warns(UnicodeWarning, match=r'cards\.csv .*cp1252.*"Ñîâà".*encoding=.*--encoding') as notices:
        load_roster(path)
    assert [notice.filename for notice in notices] == [__file__]


SPELLINGS = {
    (2, "hit_1"): ["x", " X ", "×"],
    (2, "hit_6"): ["+1", "1.0", "1,0", "+ 1", "'+1", 1.0],
    (3, "hit_1"): ["−1", "–1", "-1,00", -1],
    (3, "hit_6"): ["0", "+0", "0.0"],
    (2, "serve"): ["6.0", "6,0", "\xa06", "06", "6.00E+00", 6],
    (2, "serve_zones"): ["1 5", "1,5", "1, 5", "5;1", "1.5", "1.50", "15.0", "51", 1.5, 15],
    (2, "hit_zones"): ["4.0", "4,0", 4.0],
    (3, "hit_zones"): ["2,3,4", "2 3 4", "2.3.4", "234.00", "2.34E+02"],
    (3, "role"): ["Outside Hitter", "outside_hitter", "OH"],
    (2, "name"): [" Zoe\u0308 "],
}


@pytest.mark.parametrize("save", [as_csv, as_xlsx])
@pytest.mark.parametrize(("row", "column"), SPELLINGS)
def test_any_spelling_of_a_cell(load, save, row, column):
    for spelling in SPELLINGS[row, column]:
        assert load(save(with_cell(row, column, spelling))) == CARDS, spelling


@pytest.mark.parametrize("save", [as_csv, as_xlsx])
@pytest.mark.parametrize(
    ("column", "value", "cause"),
    [
        ("hit_zones", "8", r"8 is not a court position \(1 to 6\)"),
        ("hit_zones", "10", "0 is not a court position"),
        ("hit_zones", "", "the cell is empty"),
        ("hit_zones", "all", "not a list of court positions"),
        *[("hit_zones", date, "date") for date in ["5-Jan", "Jan 5", "1/5/2024", "01.05.24", "2-4", "45321"]],
        ("hit_zones", datetime.datetime(2024, 1, 5), "date"),
        ("serve", "six", "'six' is not a whole number"),
        ("serve", "6.5", "not a whole number"),
        ("serve", "1,000", "not a whole number"),
        ("serve", "nan", "not a whole number"),
        ("serve", True, "not a whole number"),
        ("serve", "51", r"at most 50 \(the limit\)"),
        ("hit_1", "fault", "is not a modifier"),
        ("hit_1", "#NAME?", "#NAME"),
        ("hit_1", "=A1", "formula has no saved value|is not a modifier"),
        ("name", "zoË", "is also in row 2"),
        ("name", "", "the cell is empty"),
        ("role", "coach", "unknown role"),
    ],
)
def test_a_bad_cell_is_refused_with_its_place(load, save, column, value, cause):
    with pytest.raises(InputError, match=rf'cards\.csv, row 3, column "{column}": .*({cause})'):
        load(save(with_cell(3, column, value)))


@pytest.mark.parametrize(
    ("column", "heading", "fix"),
    [
        ("hit_1", "hti_1", '"hit_1"'),
        ("hit_1", "hit_l", '"hit_1"'),
        ("hit_1", "Hit modifier 1", '"hit_1"'),
        ("hit_1", "sevre_1", '"serve_1"'),
        ("hit_1", "blok 2", '"block_2"'),
        ("hit_1", "hit_7", '"hit_1" to "hit_6"'),
        ("hit_1", "hit_11", '"hit_1'),
        ("set_5", "set zones", '"set_1" to "set_6"'),
        ("set_5", "set", '"set_'),
        ("hit_zones", "hit zone", '"hit_zones"'),
        ("hit_6", "HIT 1", "columns 9 and 10 have the same heading"),
    ],
)
def test_a_misspelt_column_is_refused_and_not_dropped(load, column, heading, fix):
    with pytest.raises(InputError, match=f'row 1, column "{heading}": .*{fix}'):
        load(as_csv(with_cell(1, column, heading)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (as_csv([row[:5] + row[6:] for row in GRID]), 'row 1: the header has no column "block"'),
        (as_csv(with_cell(1, "hit_1", "")), 'row 2, column 9: "X" is under no heading'),
        (as_csv(GRID).replace(b",6,234,-1", b",1,6,4,-1"), 'row 3, column "serve_zones": .*If 1,6 is one cell'),
        (as_csv(LAYOUTS["notes"]).replace(b'really"', b"really"), "row 2: a quotation mark is out of place"),
        (
            b"name,role,serve,pass,hit,block,serve_zones,hit_zones,serve_1,notes\nOwl,setter,6,7,5,4,1,5,23,1",
            'row 2, column "serve_zones": the modifier 23 looks like zones.*If 1,5 is one cell',
        ),
        (as_csv(with_cell(1, "hit_1", "attack_1")), 'row 1, column "attack_1": unknown column. It holds modifiers'),
        (as_csv([HEADER]), "no cards under this header"),
        (as_csv(ROWS), "found no header row"),
        (as_csv(with_cell(3, "name", "None\0")), "line 3 has a NUL character"),
        (as_csv([HEADER, *ROWS * 5000]), r"row 2001: .*2,000 rows \(the limit"),
        (as_csv([HEADER + ["note"] * 1000, *ROWS]), r"row 1: .*1,000 columns \(the limit"),
        (b"", "found no header row"),
        (as_csv([HEADER, *([at, *ROWS[0][1:]] for at in range(MAX_ROSTER + 1))]), r"row 252: .*250 cards \(the limit"),
        (as_xlsx(with_cell(1, "hit_zones", "hit_zone"), GRID), 'the sheets "Tab 1" and "Tab 2"'),
        (as_xlsx(GRID, GRID), 'the sheets "Tab 1" and "Tab 2"'),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", r"old \.xls"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused(load, content, message):
    with pytest.raises(InputError, match=message):
        load(content)


def test_the_cards_are_found_on_any_sheet(load):
    assert load(as_xlsx([["name", "role"], ["Zoë", "captain"]], GRID)) == CARDS


def test_merged_cells_all_hold_the_value_that_they_show(load):
    assert load(as_xlsx(GRID, merged="I3:J3"))[1].hit_modifiers == (-1, 0, 0, 0, 0, -1)


def usable_name(name):
    try:
        return CARDS[0].replace(name=name).name
    except RulesError:
        return None


zones = st.sets(st.integers(1, 6), min_size=1)
modifiers = st.dictionaries(st.integers(1, 6), st.integers(-50, 50) | st.just("X"))
players = st.builds(
    Player,
    name=(st.text(min_size=1) | st.text("'\"=+-@,; 1", min_size=1) | st.sampled_from(["NA", "name"])).filter(
        usable_name
    ),
    role=st.sampled_from(["setter", "middle_blocker"]),
    **dict.fromkeys(["serve", "pass_", "hit", "block"], st.integers(0, 50)),
    **dict.fromkeys(["serve_zones", "hit_zones"], zones),
    **dict.fromkeys(["serve_modifiers", "pass_modifiers", "hit_modifiers", "block_modifiers"], modifiers),
    set_zones=st.dictionaries(st.integers(1, 6), zones),
)


@given(players, st.sampled_from(["cards.csv", "cards.xlsx"]))
def test_any_card_is_read_back_as_it_was_saved(tmp_path_factory, card, name):
    path = tmp_path_factory.getbasetemp() / name
    save_roster([invented_roster()[0], card], path)
    assert load_roster(path) == (invented_roster()[0], card)


def test_a_saved_modifier_is_not_taken_for_slipped_zones(tmp_path):
    card = CARDS[0].replace(serve_zones={1}, hit_zones={5}, serve_modifiers={1: 15})
    save_roster([card], tmp_path / "cards.csv")
    assert load_roster(tmp_path / "cards.csv") == (card,)


cells = st.text(max_size=8) | st.text('0123456789xX+-.,;/ "²٣', max_size=6) | st.sampled_from(HEADER)
odd_grids = st.builds(with_cell, st.integers(1, 3), st.sampled_from(HEADER), cells)


@pytest.mark.filterwarnings("ignore::UnicodeWarning")
@given(st.binary() | odd_grids.map(as_csv) | damaged(as_csv(GRID)) | damaged(as_xlsx(GRID)))
def test_any_file_gives_valid_cards_or_an_input_error(load, content):
    try:
        cards = load(content)
    except InputError as error:
        outcome = "cards.csv" in str(error)
    else:
        outcome = checked_roster([card.model_dump() for card in cards]) == cards != ()
    assert outcome
