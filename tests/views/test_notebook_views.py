from base64 import b64decode

from matplotlib import pyplot

import volleysim as vs
from tests.views.subjects import CAVEAT, NAMES, Page, named_studies, subjects
from volleysim.views import html
from volleysim.views.charts import catalogue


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
