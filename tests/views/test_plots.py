import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.text import Text

import volleysim as vs
from tests.release.pig import Pig
from tests.views.subjects import CAVEAT, GAME, NAMES, Page, named_studies, study, subjects
from volleysim.engines import engine_of
from volleysim.views.charts import catalogue
from volleysim.views.drawing.axes import PHONE, WIDE
from volleysim.views.drawing.figures import svg

SUBJECTS = "simulated exact replay solution game tournament balance comparison sweep tuning".split()  # noqa: SIM905


def title_of(ax):
    return " ".join(ax.get_title().split())


def words_on(ax):
    return " ".join(word for text in ax.findobj(Text) for word in text.get_text().split())


def assert_nothing_is_clipped(ax):
    ax.figure.draw_without_rendering()
    drawn, page = ax.get_tightbbox(), ax.figure.bbox.padded(1)
    assert page.contains(*drawn.p0), title_of(ax)
    assert page.contains(*drawn.p1), title_of(ax)


# Matplotlib rightly warns on a machine that has no font for one of the names.
@pytest.mark.filterwarnings("ignore:Glyph .* missing from")
@pytest.mark.parametrize("name", SUBJECTS)
def test_every_chart_has_a_finding_an_axis_label_and_the_caveat(name):
    subject, kinds = subjects()[name]
    for kind in kinds.split():
        ax = subject.plot(kind)
        assert any(letter.isdigit() for letter in ax.get_title()) or "close" in ax.get_title(), kind
        assert ax.get_xlabel() or kind == "table"
        assert CAVEAT in words_on(ax)
        assert_nothing_is_clipped(ax)


@pytest.mark.parametrize("name", SUBJECTS)
def test_an_unknown_kind_names_the_valid_ones(name):
    subject, kinds = subjects()[name]
    with pytest.raises(vs.InputError, match='no chart "pie"') as refusal:
        subject.plot("pie")
    assert ", ".join(kinds.split()) in str(refusal.value)
    assert not pyplot.get_fignums()


def test_win_rates_are_drawn_with_their_intervals_and_the_even_line():
    result = subjects()["simulated"][0]
    ax, rate = result.plot(), result.win_rate
    assert title_of(ax) == f"hold beats random in {rate.value:.1%} of matches from the first seat"
    assert [bar.get_width() for bar in ax.patches] == pytest.approx([rate.value, 1 - rate.value])
    whiskers = np.array(ax.collections[0].get_segments())[..., 0]
    assert whiskers == pytest.approx(np.array([[rate.low, rate.high], [1 - rate.high, 1 - rate.low]]))
    assert [list(line.get_xdata()) for line in ax.lines] == [[0.5, 0.5]]


def test_histograms_show_the_distributions():
    result = vs.evaluate(GAME, "hold", "random")
    lengths = {round(bar.get_center()[0]): bar.get_height() for bar in result.plot("length").patches}
    assert lengths == pytest.approx(result.length.to_series().loc[list(lengths)].to_dict())
    assert sum(lengths.values()) > 0.999
    wins = sum(bar.get_height() for bar in result.plot("margin").patches if bar.get_x() > 0)
    assert wins == pytest.approx(result.win_rate.value, abs=0.001)


def test_a_wide_histogram_groups_its_numbers_and_says_so():
    ax = vs.simulate(vs.Trolley(target=400), "stay", "stay", matches=2000, rng=0).plot("length")
    assert len(ax.patches) <= 81
    assert sum(bar.get_height() for bar in ax.patches) > 0.998
    assert "in groups of" in words_on(ax)


def test_a_replay_shows_the_win_chance_where_the_game_knows_it_and_the_score_otherwise():
    game = vs.Trolley(target=6)
    replay = vs.replay(game, rng=1)
    assert list(replay.plot().lines[0].get_ydata()) == pytest.approx(engine_of(game).win_chances(replay))
    replay = subjects()["replay"][0]
    assert tuple(line.get_ydata()[-1] for line in replay.plot().lines) == replay.score
    with pytest.raises(vs.NotSolvableError):
        replay.plot("win_chance")


def test_a_row_of_the_matrix_beats_its_columns():
    ladder = vs.tournament(GAME, ["random", "optimal"])
    ax = ladder.plot()
    assert [label.get_text() for label in ax.get_yticklabels()] == ["optimal", "random"]
    assert ax.images[0].get_array()[0, 1] == ladder.matrix.loc["optimal", "random"] > 0.5


def test_a_sweep_has_a_line_or_a_row_for_each_value_of_the_shorter_field():
    sweep = subjects()["sweep"][0]
    expected = sweep.to_frame().pivot(index="sides", columns="target", values="win_rate").to_numpy()
    assert np.array([line.get_ydata() for line in sweep.plot().lines[:2]]) == pytest.approx(expected)
    assert np.array(sweep.plot("heatmap").images[0].get_array()) == pytest.approx(expected)


def test_a_sweep_of_handicaps_runs_along_the_entry_that_varies_and_counts_what_cannot_be_played():
    ax = vs.sweep(Pig(target=4), {"start": [(0, 1), (0, 3), (0, 9)]}).plot()
    assert list(ax.lines[0].get_xdata()) == [1, 3, 9]
    assert "1 variant cannot be played" in words_on(ax)


@pytest.mark.parametrize("kind", ["lines", "heatmap", "length_lines", "length_heatmap"])
@pytest.mark.parametrize("values", [[0, -1], ["no", "never"]])
def test_a_sweep_with_nothing_playable_says_so(kind, values):
    assert title_of(vs.sweep(GAME, {"target": values}).plot(kind)) == "No variant can be played"


def test_a_single_match_with_open_intervals_can_be_drawn():
    result = vs.simulate(GAME, matches=1, rng=0)
    for kind in "win_rate", "length", "margin", "events":
        assert np.isfinite(result.plot(kind).get_xlim()).all()


def test_a_game_without_studies_plots_its_balance():
    game = Pig(target=6)
    assert f"first seat wins {vs.solve(game).value:.1%}" in title_of(game.plot())


@pytest.mark.parametrize(
    "game",
    [vs.Trolley(target=5, sides=4), vs.Championship(target=2, skills=["power_spike", "double_block"], hand_size=1)],
    ids=repr,
)
def test_a_real_game_plots_each_of_its_studies(game):
    for name, found in game.studies().items():
        ax = game.plot(name)
        assert title_of(ax) == found.title
        assert_nothing_is_clipped(ax)


def test_a_long_study_shows_both_ends_and_keeps_every_row_in_its_table():
    chart = catalogue.chart(study("bars", pd.DataFrame({"worth": np.arange(250.0)})))
    assert [chart.drawing.rows[0], chart.drawing.rows[-1], len(chart.drawing.rows)] == ["0", "249", 50]
    assert "of 250 rows" in chart.note
    assert len(chart.table.rows) == 250


def test_the_callers_axes_are_used_and_nothing_else_changes():
    figure, (left, right) = pyplot.subplots(1, 2, figsize=(11, 5))
    settings, place = dict(mpl.rcParams), right.get_position().bounds
    tournament = subjects()["tournament"][0]
    assert tournament.plot(ax=left) is left
    tournament._repr_html_()
    assert_nothing_is_clipped(left)
    assert (figure.axes, tuple(figure.get_size_inches())) == ([left, right], (11, 5))
    assert (right.get_position().bounds, right.has_data()) == (place, False)
    assert pyplot.get_fignums() == [figure.number]
    assert dict(mpl.rcParams) == settings


def test_several_axes_are_refused():
    with pytest.raises(vs.InputError, match="ax must be one matplotlib Axes"):
        subjects()["exact"][0].plot(ax=pyplot.subplots(1, 2)[1])


@pytest.mark.parametrize("width", [WIDE, PHONE])
@pytest.mark.parametrize("kind", ["bars", "stacked", "lines", "heatmap"])
def test_typed_names_stay_text_in_svg(kind, width):
    page = Page(svg(catalogue.chart(named_studies()[kind]).drawing, width))
    assert set(NAMES) <= set(page.pieces)
    assert "$y$" in page.text
    assert not {"b", "u"} & set(page.tags)


def test_control_characters_do_not_break_the_svg():
    chart = catalogue.chart(study("bars", pd.DataFrame({"worth": [1.0]}, ["a\x00\ud800\nb"])))
    assert "a?? b" in Page(svg(chart.drawing, WIDE)).pieces


def test_svg_is_the_same_whatever_the_settings_and_from_any_thread():
    drawing = catalogue.chart(named_studies()["bars"]).drawing
    expected = svg(drawing, WIDE)
    with pyplot.style.context(["dark_background", {"font.size": 30}]), ThreadPoolExecutor(3) as pool:
        assert set(pool.map(lambda _: svg(drawing, WIDE), range(3))) == {expected}
        assert mpl.rcParams["font.size"] == 30


@pytest.mark.slow
def test_simulating_loads_neither_matplotlib_nor_an_extra():
    script = (
        "import sys, volleysim as vs; print(vs.simulate(vs.Trolley(), matches=10), file=sys.stderr); "
        "print(sorted({'matplotlib', 'jinja2', 'ipywidgets', 'optuna', 'dask'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "[]\n"


def test_only_a_certainty_is_drawn_as_all_or_nothing():
    unbeaten = vs.simulate(Pig(target=100, start=(99, 0)), "optimal", "random", matches=20, rng=0)
    nearly = pd.DataFrame([[1e-7, 1 - 1e-7]])
    for subject in unbeaten, study("heatmap", nearly, percent=True), study("stacked", nearly, percent=True):
        chart = catalogue.chart(subject)
        words = [chart.title, *Page(svg(chart.drawing, WIDE)).pieces, *(chart.table.rows[0] if chart.table else ())]
        assert any(word.startswith(">") for word in words)
        assert not any("100.0%" in word or word == "0.0%" for word in words)


def test_a_change_in_a_chance_reads_as_points():
    ax = study("bars", pd.DataFrame({"worth": [0.14]}), percent=True, reference=0.0).plot()
    assert "+14.0" in words_on(ax).split()
    assert ax.get_xlabel().endswith("in points")
    assert "%" not in words_on(ax)


def test_draws_have_a_column_and_a_drawn_replay_a_title():
    game = vs.Trolley(target=None, round_limit=2, on_tie="draw", sides=4, rerolls=0)
    result = vs.simulate(game, "random", "random", matches=500, rng=0)
    (level,) = (bar for bar in result.plot("margin").patches if bar.get_center()[0] == pytest.approx(0))
    assert level.get_height() == result.draw_rate.value > 0
    drawn = vs.sample(game, "random", "random", matches=50, rng=0)["winner"].isna().idxmax()
    assert title_of(vs.replay(game, "random", "random", rng=0, match=drawn).plot()).startswith("The match is drawn")


def test_a_sweep_draws_each_further_metric_and_a_tuning_a_range():
    sweep = vs.sweep(GAME, {"target": [4, 8]}, metrics=["blowout"])
    assert list(sweep.plot("blowout_lines").lines[0].get_ydata()) == list(sweep.to_frame()["blowout"])
    tuning = vs.tune(GAME, {"target": [4, 8]}, {"margin": "1..9"})
    assert "against a goal of 1 to 9" in title_of(tuning.plot("margin"))
