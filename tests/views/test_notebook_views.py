import json
import re
from base64 import b64decode
from pathlib import Path

import pytest
from matplotlib import pyplot

import volleysim as vs
from tests.views.subjects import CAVEAT, NAMES, Page, named_studies, subjects
from volleysim.views import html
from volleysim.views.charts import catalogue

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))


def test_every_view_has_its_finding_its_chart_and_the_caveat():
    for name, (subject, _) in subjects().items():
        page = Page(subject._repr_html_())
        assert CAVEAT in page.text, name
        assert not {"script", "i", "style"} & set(page.tags), name
        # Colours are left to the notebook's theme.
        assert not any("color" in style for style in page.values("style")), name
        if name != "game":
            assert catalogue.chart(subject).title in page.text, name
            (source,) = page.values("src")
            assert "text" in Page(b64decode(source.partition(",")[2]).decode()).tags, name
    assert not pyplot.get_fignums()


def test_rules_show_their_fields_and_policies_and_mark_what_changed():
    game = vs.Duel(target=11)
    text = Page(game._repr_html_()).text
    assert "target (changed) 11 Points that win." in text
    assert "win_by 1" in text
    assert all(f"{name} {description}" in text for name, description in game.policies().items())
    assert game.roster[0].name in text


def test_a_view_can_show_any_kind_of_chart():
    assert "A match lasts" in html(subjects()["exact"][0], "length")
    assert "<img" in html(subjects()["game"][0], "heatmap")


def test_a_replay_can_be_read_roll_by_roll():
    replay = subjects()["replay"][0]
    assert str(replay) in Page(replay._repr_html_()).pieces


def test_a_table_keeps_typed_names():
    page = Page(named_studies()["table"]._repr_html_())
    assert set(NAMES) <= set(page.pieces)
    assert not {"b", "u", "img"} & set(page.tags)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_is_kept_with_clean_outputs_from_its_question_to_its_answer(path):
    cells = json.loads(path.read_text("utf-8"))["cells"]
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    outputs = [output for cell in code for output in cell["outputs"]]
    assert re.fullmatch(r"# .*\?\n", cells[0]["source"][0])
    assert [cell["execution_count"] for cell in code] == list(range(1, len(code) + 1))
    assert "text/markdown" in outputs[-1]["data"]
    assert not [output for output in outputs if output["output_type"] == "error" or output.get("name") == "stderr"]
