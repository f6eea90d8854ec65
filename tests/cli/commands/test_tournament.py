import re
import sys


def test_a_wide_table_keeps_its_rows_on_a_narrow_terminal(run, monkeypatch):
    wide = run("tournament trolley --set target=5")
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    narrow = re.sub(r"\x1b\[[01]m", "", run("tournament trolley --set target=5"))  # Headings are bold.
    rows = [[line.split() for line in text.splitlines() if line.count("%") > 2] for text in (wide, narrow)]
    assert rows[0] == rows[1] != []
    assert max(map(len, narrow.splitlines())) <= 80 < max(map(len, wide.splitlines()))
