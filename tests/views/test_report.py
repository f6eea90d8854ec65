import re
import runpy
from pathlib import Path

import pytest

import volleysim as vs
from tests.analysis.games import PartlySolvable, Untabulated
from tests.release.pig import Pig
from tests.views.subjects import CAVEAT, GAME, HANDICAPPED, NAMES, Page, subjects
from volleysim.analysis.survey import Survey
from volleysim.core.engine import not_solvable
from volleysim.core.own_engine import OwnEngine
from volleysim.core.policy import Optimal
from volleysim.engines import engine_of
from volleysim.views.drawing.chart import Chart, TextTable
from volleysim.views.pages import chapters, kept, reports
from volleysim.views.pages.chapters import game_chapter
from volleysim.views.pages.rendering import render
from volleysim.views.pages.request import Request


@pytest.fixture
def undrawn(monkeypatch):
    """For tests of the words alone."""
    monkeypatch.setattr(kept, "svg", lambda drawing, width, name: "<svg></svg>")
    monkeypatch.setattr(reports, "keep_chapter", lambda *arguments: None)


def text_of(subject, tmp_path, **options):
    return Page(vs.report(subject, tmp_path / "report.html", **options).read_text("utf-8")).text


def survey_of(game, matches=None, **asked):
    return Survey(game, seed=0, matches=matches, **asked)


def head_start_of(survey):
    charts = (
        chart for section in game_chapter(survey, Request(seed=0, full=True)).sections for chart in section.charts
    )
    return next(chart.title for chart in charts if chart.question == "Would a head start even it out?")


def test_the_findings_come_first_and_agree_with_the_workbench(report_file):
    text, game = Page(report_file.read_text("utf-8")).text, HANDICAPPED
    opening = text[: text.index("Is it over before it ends?")]
    assert vs.balance(game).sentences["first_seat"] in opening
    assert vs.balance(GAME).sentences["comeback"] in opening
    assert "starts with 3 points" in opening
    assert f"to {vs.solve(game.replace(link='needed')).value:.1%}" in text
    assert all(study.title in opening for study in game.studies().values() if study.essential)
    assert f"volleysim {vs.__version__}, seed 7" in text


def test_the_sections_are_in_order_and_every_link_has_one_target(report_file):
    page = Page(report_file.read_text("utf-8"))
    ids = page.values("id")
    sections = ["wrong", "try", "play", "studies", "fairness", "skill", "unclear", "rules"]
    assert [name for name in ids if re.fullmatch("[a-z]+-2", name)] == [f"{name}-2" for name in ["game", *sections]]
    assert len(ids) == len(set(ids))
    links = [*page.values("href"), *(path[4:-1] for path in page.values("clip-path"))]
    assert all(link.startswith("data:") or link[1:] in ids for link in links)


@pytest.mark.usefixtures("undrawn")
@pytest.mark.parametrize(
    "game", [HANDICAPPED, vs.Championship(target=3, hand_size=1, sides=4)], ids=["trolley", "cards"]
)
def test_the_plain_report_is_short_and_in_a_rulebooks_words(game, tmp_path):
    page = Page(vs.report(game, tmp_path / "report.html", rng=0).read_text("utf-8"))
    text = page.text[page.text.index("Verdict") : page.text.index("To repeat these figures")]
    assert 6 <= page.tags.count("figure") <= 11
    assert not re.findall(r"\w+_\w+|\w=|engine|\+[\d.]+%", text)
    assert all(study.title in text for study in game.studies().values() if study.essential)


def test_typed_names_stay_text(report_file):
    page = Page(report_file.read_text("utf-8"))
    assert {*NAMES, CAVEAT, GAME.title} <= set(page.pieces)
    assert not {"script", "b", "i", "u", "q"} & set(page.tags)


@pytest.mark.parametrize("start", [(0, 0), (0, 9), (7, 0)])
def test_the_head_start_that_it_names_is_the_fairest_for_the_weaker_seat(start, monkeypatch):
    monkeypatch.setattr(Survey, "_studies", lambda *arguments: {})
    game = vs.Trolley(target=12, start=start)
    weaker = int(vs.solve(game).value > 0.5)
    starts = [(start[0], points) if weaker else (points, start[1]) for points in range(start[weaker], 12)]
    fairest = min(starts, key=lambda each: abs(vs.solve(game.replace(start=each)).value - 0.5))
    assert f"is {fairest[0]}–{fairest[1]}:" in head_start_of(survey_of(game))


@pytest.mark.usefixtures("undrawn")
@pytest.mark.parametrize("kind", ["game", "comparison", "pitch"])
def test_the_page_says_how_to_repeat_it(kind, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    game = Untabulated(target=5, sides=4)
    subject = game if kind != "comparison" else vs.compare(game, game.replace(target=4), matches=60)
    words = {"title": "It's \\ new", "notes": 'Two\n\n"lines"'} if kind != "game" else {}
    brief = {"before": game.replace(target=6), "goals": {"minutes": "<=2", "first_seat": 0.5}, "seconds_per_round": 9}
    first = vs.report(subject, "first.html", matches=60, **words, **(brief if kind == "pitch" else {})).read_text(
        "utf-8"
    )
    pieces = [piece for piece in Page(first).pieces if piece.strip()]
    for at, piece in enumerate(pieces):
        if re.fullmatch(r"\w+\.toml", piece):
            Path(piece).write_text(pieces[at + 1], "utf-8")
    Path("repeat.py").write_text(next(piece for piece in pieces if piece.startswith("import volleysim")), "utf-8")
    runpy.run_path("repeat.py")
    assert Path("report.html").read_text("utf-8") == first


@pytest.mark.usefixtures("undrawn")
def test_rules_too_large_to_evaluate_are_simulated_with_intervals(tmp_path):
    text = text_of(PartlySolvable(target=21), tmp_path, rng=0, matches=100)
    assert "Why not exact: a target above 20 is past the limit" in text
    assert "(likely " in text
    assert "figures are exact" not in text


class Unsolved(Pig):
    name = "unsolved"
    unclear_rules = {"sides": (6, 1)}  # noqa: RUF012

    def studies(self, *, rng=0, progress=None):
        raise not_solvable(self)


@engine_of.register(Unsolved)
class _Unsolving(OwnEngine):
    def pair(self, first, second):
        if Optimal() in (first, second):
            raise not_solvable(self.game)
        return super().pair(first, second)

    def solve(self):
        raise not_solvable(self.game)


@pytest.mark.usefixtures("undrawn")
def test_what_cannot_be_had_is_named_and_another_policy_stands_in(tmp_path):
    text = text_of(Unsolved(target=8), tmp_path, rng=0, full=True)
    assert "played by the computer's “hold”, since “optimal” cannot play these rules." in text
    for part in 'The policy "optimal"', "The chance to win at each score", "This part", "Reading “Sides” as “1”":
        assert f"{part} is left out: " in text


@pytest.mark.slow
def test_duel_leads_with_the_coach_and_leaves_out_its_slow_policy(monkeypatch):
    monkeypatch.setattr(vs.Duel, "studies", lambda self, **options: {})
    game = vs.Duel(target=1, start=(0, 0))
    survey = survey_of(game, matches=200, full=True)
    assert survey.balance.policy == "coach"
    assert set(survey.ladder.policies) == {"random", "greedy", "tactician", "coach"}
    assert '"search" is too slow' in survey.omissions["skill"][0]
    assert [comparison.changes for comparison in survey.readings] == [{"turn_roll": ("point", "action")}]
    assert game_chapter(survey, Request(seed=0)).caveat == game.caveat() != ""


class Narrated(vs.Duel):
    def play_match(self, players, dice, log):
        super().play_match(players, dice, log)


@pytest.mark.slow
def test_the_slow_policy_is_left_out_on_the_readable_engine_too(monkeypatch):
    monkeypatch.setattr(Survey, "_studies", lambda *arguments: {})
    survey = survey_of(Narrated(target=1), matches=4, policy="greedy", full=True)
    assert '"search" is too slow' in survey.omissions["skill"][0]


def test_a_simulated_head_start_has_its_interval():
    answer = head_start_of(survey_of(PartlySolvable(target=21, start=(9, 0)), matches=200))
    assert re.search(r"then wins [\d.]+% \([\d.]+% to [\d.]+%\)$", answer)


def test_an_interval_next_to_certainty_has_two_ends_and_a_verdict_follows_it():
    assert chapters._share_interval(vs.Estimate(0.9998, 0.9994, 0.9999)) == "99.94% to 99.99%"
    table = TextTable(["rules", "seat"], [["Now", "61% (60% to 62%), missed: too high"]])
    chart = Chart(question="", title="", drawing=None, table=table)
    html = render("view.html", chart=chart, image=None, folded=False, story="")
    assert "61% (60% to 62%) missed: too high" in " ".join(Page(html).text.split())


def test_a_comparison_is_shown_as_it_was_measured(tmp_path):
    comparison = subjects()["comparison"][0]
    text = text_of(comparison, tmp_path)
    assert comparison.sentences["mean_length"] in text
    assert f"{comparison.after.metrics['first_seat']:.1%}" in text
    assert "It takes 6 points to win, not 10" in text


@pytest.mark.parametrize(
    ("subject", "name", "options", "message"),
    [
        (GAME, "missing/report.html", {}, "there is no folder"),
        (GAME, "", {}, "it is a folder"),
        ("trolley", "report.html", {}, "not 'trolley'"),
        (vs.Trolley, "report.html", {}, "Call it"),
        ([], "report.html", {}, "1 to 20 games"),
        ([GAME] * 21, "report.html", {}, "1 to 20 games"),
        ([GAME, 3], "report.html", {}, "not 3"),
        (GAME, "report.html", {"matches": 0}, "matches must be at least 1"),
        (GAME, "report.html", {"goals": {"fun": 1}}, 'unknown metric "fun"'),
        (GAME, "report.html", {"goals": {"minutes": 5}}, "needs the pace"),
        (GAME, "report.html", {"goals": {"viable_picks": 2}}, "no pick"),
        (GAME, "report.html", {"notes": ["one", "two"]}, "notes must be text"),
        (GAME, "report.html", {"before": "trolley"}, "not 'trolley'"),
        (GAME, "report.html", {"playtests": "missing.csv"}, "missing.csv"),
        ([GAME, GAME], "report.html", {"before": GAME}, "belong to one game"),
    ],
)
def test_bad_input_is_refused_before_the_work(subject, name, options, message, tmp_path, monkeypatch):
    monkeypatch.setattr(reports, "Survey", lambda *arguments, **options: pytest.fail("the work began"))
    with pytest.raises(vs.InputError, match=message):
        vs.report(subject, tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_an_interrupted_report_leaves_the_old_one(tmp_path, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(kept, "svg", interrupt)
    (path := tmp_path / "report.html").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        vs.report(Pig(target=4), path)
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "old")]


@pytest.mark.usefixtures("undrawn")
@pytest.mark.parametrize("shown", [True, False])
def test_progress_goes_to_stderr(shown, tmp_path, capsys):
    vs.report(Pig(target=4), tmp_path / "report.html", progress=shown)
    out, err = capsys.readouterr()
    assert (out, "Measuring" in err) == ("", shown)
