"""What the report says about a game or a comparison, and in what order."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from volleysim.analysis import METRICS, Balance, Comparison
from volleysim.analysis.metrics import NO_FIGURE
from volleysim.analysis.survey import Survey
from volleysim.core.estimates import Estimate, counted, interval
from volleysim.core.game import Game, is_users
from volleysim.core.race import Race
from volleysim.core.solution import seeing
from volleysim.core.study import Study
from volleysim.edits.changes import differences, from_published, told
from volleysim.edits.labels import Labels
from volleysim.edits.leaves import data_of
from volleysim.edits.paths import value_at
from volleysim.files import toml
from volleysim.views.charts import catalogue, matches, workbench
from volleysim.views.charts.hooks import Section, section
from volleysim.views.charts.studies import study_chart
from volleysim.views.drawing.axes import Scale
from volleysim.views.drawing.bars import Bars
from volleysim.views.drawing.chart import Chart, TextTable, share
from volleysim.views.pages import verdicts
from volleysim.views.pages.rendering import policies_table, rules_table
from volleysim.views.pages.request import Request


@dataclass(frozen=True)
class Highlight:
    """One of the figures that the report opens with."""

    section: str
    topic: str
    figure: str
    #: Nothing when the figure is exact.
    interval: str
    caption: str
    sentence: str


class SummaryLine(NamedTuple):
    """A line of the summary."""

    section: str
    question: str
    answer: str
    #: An answer that is a list, such as rules of thumb.
    items: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class Chapter:
    title: str
    subtitle: str
    caveat: str
    #: How the figures were obtained. It is said once, and not again under each chart.
    note: str
    #: The verdict, where there are goals: in a few words, whether they are met, and a row for each.
    outcome: str = ""
    met: bool | None = None
    goals: TextTable | None = None
    brief: str = ""
    #: Each change since the rules before, in a rulebook's words.
    changes: Sequence[str] = ()
    highlights: Sequence[Highlight]
    findings: Sequence[SummaryLine]
    sections: Sequence[Section]
    #: The rules and the policies, by heading.
    tables: dict[str, TextTable]
    #: The rules files that repeat it, by name.
    files: dict[str, str]
    #: The user's own classes, without which those files do not open.
    classes: Sequence[str]


class _Topic(NamedTuple):
    label: str
    #: Its big figure.
    metric: str
    caption: str
    #: The metric whose sentence stands under that figure.
    aside: str


_TOPICS = (
    _Topic("Fairness", "first_seat", "won by the first seat", "first_seat"),
    _Topic("Length", "mean_length", "{unit} a match", "p95_length"),
    _Topic("Skill", "skill", "won against random play", "mistake_cost"),
    _Topic("Drama", "comeback", "won from behind", "comeback"),
)
#: The metrics that the summary and the charts' titles leave unexplained.
_SAID = ("lead_changes", "close_finish", "blowout")
_USUAL_GOALS = "No goals were given, so these are the usual ones."


def game_chapter(survey: Survey, request: Request) -> Chapter:
    game, change, verdict = survey.game, survey.change, survey.verdict
    wrong = [verdicts.what_is_wrong(survey)] if not verdict.met else []
    cures = [verdicts.what_to_try(survey)] if verdict.met is False else []
    studies = [study for study in survey.studies.values() if study.applies or request.full]
    sections = [
        *(_before_and_after(change) if change else ()),
        *wrong,
        *cures,
        *([section(request.playtests)] if request.playtests else ()),
        _how_it_plays(survey, request.full),
        Section(
            "studies", "How to play it well", list(map(study_chart, studies)), "", survey.omissions.get("studies", ())
        ),
        *(_the_rest(survey) if request.full else ()),
    ]
    findings = [SummaryLine("try", "What would help?", each.lead) for each in cures]
    findings += [_finding(study) for study in studies if study.essential or not request.full]
    rules = _change_in_brief(change) if change else _rules_in_brief(game)
    tables = {"Rules": rules_table(game, Labels(game)), "Ways to play": policies_table(game)}
    return Chapter(
        title=game.title,
        subtitle=f"{rules} {_players_in_brief(survey, request)}",
        caveat=game.caveat(),
        note=f"{workbench.method_of(survey.balance)} {survey.balance.notice}".strip(),
        outcome=verdict.outcome,
        met=verdict.met,
        goals=verdicts.goals_table(survey),
        brief=_USUAL_GOALS if verdict.default else "",
        changes=_changes(change) if change else (),
        highlights=_changed_highlights(change) if change else _highlights(survey.balance),
        findings=findings,
        sections=[each for each in sections if each.charts or each.lead or each.table or each.omissions],
        tables=tables if request.full else {},
        files={"rules.toml": _rules_file(game)} | ({"before.toml": _rules_file(change.game)} if change else {}),
        classes=_own_classes(game, request.before or game),
    )


def _finding(study: Study) -> SummaryLine:
    is_list = study.chart == "table" and len(study.columns) == 2
    has_kinds = is_list and len({kind for kind, _ in study.rows}) > 1
    items = [f"{kind}: {words}" if has_kinds else words for kind, words in (study.rows if is_list else ())]
    return SummaryLine("studies", study.question, f"{study.title}.", items)


def _unfooted(*charts: Chart) -> list[Chart]:
    """The summary has already said who played these, and how."""
    return [replace(chart, note="", caveat="") for chart in charts]


def _how_it_plays(survey: Survey, full: bool) -> Section:
    balance, mirror = survey.balance, survey.mirrors[survey.policy]
    first_seat, skill = (share(balance.metrics[name]) for name in ("first_seat", "skill"))
    title = f"The first seat wins {first_seat} of matches, and good play beats random play in {skill}"
    charts = _unfooted(replace(workbench.chances(balance), title=title), matches.length(mirror))
    if Race.of(survey.game).has_drama:
        charts += _unfooted(*([workbench.drama(balance)] if full else ()), matches.margins(mirror))
    if survey.replay:
        charts.append(catalogue.chart(survey.replay))
    return Section("play", "How it plays", charts, " ".join(balance.sentences[name] for name in _SAID))


def _the_rest(survey: Survey) -> list[Section]:
    fairness = [_by_policy(survey), *([matches.by_score(survey.solution)] if survey.solution else [])]
    if survey.head_starts and survey.verdict.met is not False:
        fairness.append(verdicts.head_starts(survey.head_starts))
    ladder = [workbench.ratings(survey.ladder), workbench.matrix(survey.ladder)] if survey.ladder else []
    unclear = "The published rules can be read in more than one way." if survey.readings else ""
    return [
        Section(name, heading, charts, lead, survey.omissions.get(name, ()))
        for name, heading, charts, lead in (
            ("fairness", "Fairness", fairness, ""),
            ("skill", "Skill ladder", ladder, ""),
            ("unclear", "Unclear rules", list(map(_reading, survey.readings)), unclear),
        )
    ]


def _own_classes(*games: Game) -> list[str]:
    return list(dict.fromkeys(game._rules_class().__name__ for game in games if is_users(game)))


def _rules_in_brief(game: Game) -> str:
    changed = told(from_published(game))
    if changed:
        return f"House rules: {changed}."
    return f"The standard rules, to {counted(game.target, 'points')}." if game.target else "The standard rules."


def _change_in_brief(comparison: Comparison) -> str:
    baseline = told(from_published(comparison.game))
    changes = counted(len(_changes(comparison)), "changes")
    return f"{changes} to these house rules: {baseline}." if baseline else f"{changes} to the standard rules."


def _players_in_brief(survey: Survey, request: Request) -> str:
    wanted = request.policy or survey.game.default_policy
    if survey.policy == "optimal":
        return f"Both sides play perfectly{seeing(survey.mirrors['optimal'].sees)}."
    stand_in = "" if survey.policy == wanted else f", since “{wanted}” cannot play these rules"
    return f"Both sides are played by the computer's “{survey.policy}”{stand_in}."


def _highlights(balance: Balance) -> list[Highlight]:
    highlights = []
    for topic in _TOPICS:
        metric, figure = METRICS[topic.metric], balance.metrics[topic.metric]
        if figure is NO_FIGURE:
            continue
        unsure = figure.low < figure.high and figure.value not in (0, 1)
        spread = _share_interval(figure) if metric.percent else interval(figure, ",.2f")
        highlights.append(
            Highlight(
                section="play",
                topic=topic.label,
                figure=metric.bare(figure) if metric.percent else f"{figure.value:,.1f}",
                interval=spread if unsure else "",
                caption=topic.caption.format(unit=balance.game.length_unit),
                sentence=balance.sentences[topic.aside],
            )
        )
    return highlights


def _share_interval(chance: Estimate) -> str:
    """Finer near certainty, where both ends would read ">99.9%"."""
    return interval(chance, ".2%" if chance.low > 0.999 or chance.high < 0.001 else ".1%")


def _by_policy(survey: Survey) -> Chart:
    rates = {name: result.win_rate for name, result in survey.mirrors.items()}
    low, high = (share(end(rates.values(), key=float)) for end in (min, max))
    title = f"The first seat wins {share(rates[survey.policy])} of matches"
    simulated = any(result.matches for result in survey.mirrors.values())
    method = (
        f"{counted(survey.matches, 'matches')} for each figure with an interval, seed {survey.seed}."
        if simulated
        else "Exact."
    )
    return Chart(
        question="Is it fair, whoever plays?",
        title=title if low == high else f"{title}, and {low} to {high} across these ways to play",
        drawing=Bars.of(rates, Scale("first seat's chance to win", True, 0.5), "both sides play", dots=True),
        note=f"Each policy plays against itself. {method}",
        caveat=survey.game.caveat(),
    )


def _reading(comparison: Comparison) -> Chart:
    question = f"What if the rules mean this? {workbench.change_of(comparison)}."
    return replace(workbench.before_and_after(comparison), question=question)


def _changes(comparison: Comparison) -> list[str]:
    return list(dict.fromkeys(each.sentence for each in differences(comparison.game, comparison.after.game)))


def _changed_highlights(comparison: Comparison) -> list[Highlight]:
    said = {topic.label: comparison.sentences[topic.metric] for topic in _TOPICS}
    return [replace(new, section="changes", sentence=said[new.topic]) for new in _highlights(comparison.after)]


def _before_and_after(comparison: Comparison) -> list[Section]:
    charts = [replace(catalogue.chart(comparison, kind), table=None) for kind in ("chances", "differences", "length")]
    return [
        Section("changes", "Before and after", _unfooted(*charts)),
        Section("metrics", "Every figure", [], table=workbench.comparison_table(comparison)),
    ]


def comparison_chapter(comparison: Comparison) -> Chapter:
    before, after, sections = comparison.before, comparison.after, _before_and_after(comparison)
    return Chapter(
        title=comparison.game.title,
        subtitle=f"{_change_in_brief(comparison)} Both sides play {comparison.policy}.",
        caveat=comparison.caveat,
        note=f"{comparison.note} {comparison.notice}".strip(),
        changes=_changes(comparison),
        highlights=_changed_highlights(comparison),
        findings=[SummaryLine("changes", chart.question, f"{chart.title}.") for chart in sections[0].charts[:2]],
        sections=sections,
        tables={},
        files={"before.toml": _rules_file(before.game), "after.toml": _rules_file(after.game)},
        classes=_own_classes(before.game, after.game),
    )


def _rules_file(game: Game) -> str:
    spelt = data_of(game) | {"target": value_at(game, "target") or "none"}
    data = {name: spelt.get(name, value) for name, value in game.to_data().items()}
    return "\n".join(toml.assignment(name, value) for name, value in data.items() if value is not None)
