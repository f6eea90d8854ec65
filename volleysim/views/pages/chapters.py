"""What the report says about a game or a comparison, and in what order."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from volleysim.analysis import METRICS, Balance, Comparison
from volleysim.analysis.checking import DEFAULT_BRIEF
from volleysim.analysis.head_starts import HeadStarts
from volleysim.analysis.survey import Survey
from volleysim.analysis.variants import described
from volleysim.core.estimates import Estimate, counted, interval
from volleysim.core.game import Game, one_set
from volleysim.core.policy import is_ours
from volleysim.edits.changes import differences, from_published, told
from volleysim.edits.leaves import fields_of
from volleysim.files import toml
from volleysim.views.charts import catalogue, matches, workbench
from volleysim.views.charts.hooks import Section, section
from volleysim.views.charts.studies import study_chart
from volleysim.views.drawing.bars import Bars
from volleysim.views.drawing.canvas import Scale
from volleysim.views.drawing.chart import Chart, Table, share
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


@dataclass(frozen=True, kw_only=True)
class Chapter:
    title: str
    subtitle: str
    caveat: str
    #: How the figures were obtained.
    note: str
    #: What to know of the runs. It is said once, and not again under each chart.
    notice: str
    #: The verdict, where there are goals: in a few words, whether they are met, and a row for each.
    outcome: str = ""
    met: bool | None = None
    goals: Table | None = None
    brief: str = ""
    #: Each change since the rules before, in a rulebook's words.
    changes: Sequence[str] = ()
    highlights: Sequence[Highlight]
    #: Further findings: each one's section, question and answer.
    findings: Sequence[tuple[str, str, str]]
    sections: Sequence[Section]
    #: The rules and the policies, by heading.
    tables: dict[str, Table]
    #: The rules files that the command reads, by name.
    files: dict[str, str]
    command: str
    #: The user's own classes, without which those files do not open.
    classes: Sequence[str]


class _Topic(NamedTuple):
    label: str
    #: The metrics that it tells. The first is its big figure.
    metrics: tuple[str, ...]
    caption: str
    #: The metric whose sentence stands under that figure.
    aside: str


_TOPICS = {
    "fairness": _Topic("Fairness", ("first_seat",), "won by the first seat", "first_seat"),
    "length": _Topic("Length", ("mean_length", "p95_length"), "{unit} a match", "p95_length"),
    "skill": _Topic("Skill", ("skill", "mistake_cost"), "won against random play", "mistake_cost"),
    "drama": _Topic("Drama", ("comeback", "lead_changes", "close_finish", "blowout"), "won from behind", "comeback"),
}


def game_chapter(survey: Survey, request: Request) -> Chapter:
    game, balance, mirror = survey.game, survey.balance, survey.mirrors[survey.policy]
    charts = {
        "fairness": _fairness(survey),
        "length": [matches.length(mirror)],
        "skill": [workbench.ratings(survey.ladder), workbench.matrix(survey.ladder)] if survey.ladder else [],
        "drama": [workbench.drama(balance), matches.margins(mirror), catalogue.chart(survey.replay)],
        "studies": [study_chart(study, game.caveat()) for study in survey.studies.values()],
        "unclear": [_reading(comparison) for comparison in survey.readings],
    }
    headings = {name: topic.label for name, topic in _TOPICS.items()}
    headings |= {"skill": "Skill ladder", "studies": "Inside the game", "unclear": "Unclear rules"}
    leads = {name: " ".join(map(balance.sentences.__getitem__, topic.metrics)) for name, topic in _TOPICS.items()}
    leads["unclear"] = " ".join(
        f"The published rules leave {field} open. {fields_of(game)[field].description or ''} "
        f'This report reads it as "{getattr(game, field)}".'
        for field in game.unclear_rules
    )
    sections = [
        Section(name, headings[name], own, leads.get(name, ""), survey.omissions.get(name, ()))
        for name, own in charts.items()
        if own or name in _TOPICS or survey.omissions.get(name)
    ]
    change = survey.change
    opening = [
        *(_before_and_after(change) if change else ()),
        *([] if change and survey.verdict.met else [verdicts.what_to_try(survey)]),
        *([section(request.playtests)] if request.playtests else ()),
    ]
    findings = [(each.name, each.charts[0]) for each in opening if each.charts and each.name != "changes"]
    findings += [("fairness", charts["fairness"][1])] if survey.head_starts else []
    findings += [(name, chart) for name in ("studies", "unclear") for chart in charts[name]]
    rules = _change_in_brief(change) if change else _rules_in_brief(game)
    return Chapter(
        title=game.title,
        subtitle=f"{rules} {_players_in_brief(game, survey.policy)}",
        caveat=game.caveat(),
        note=" ".join(filter(None, [workbench.method_of(balance), _engine_in_brief(survey)])),
        notice=balance.notice,
        outcome=survey.verdict.outcome,
        met=survey.verdict.met,
        goals=verdicts.goals_table(survey),
        brief=DEFAULT_BRIEF * survey.verdict.default,
        changes=_changes(change) if change else (),
        highlights=_changed_highlights(change) if change else _highlights(balance),
        findings=[(name, chart.question, chart.title) for name, chart in findings],
        sections=[*opening, *sections],
        tables={"Rules": rules_table(game), "Policies": policies_table(game)},
        files={"rules.toml": _rules_file(game)} | ({"before.toml": _rules_file(change.game)} if change else {}),
        command=f'vs.report(vs.load_rules("rules.toml"), "report.html"{request.arguments})',
        classes=_own_classes(game, request.before or game),
    )


def _own_classes(*games: Game) -> list[str]:
    return list(dict.fromkeys(kind.__name__ for game in games if not is_ours(kind := type(one_set(game)))))


def _rules_in_brief(game: Game) -> str:
    changed = told(from_published(game))
    return f"House rules: {changed}." if changed else f"The standard rules, to {counted(game.target, 'points')}."


def _change_in_brief(comparison: Comparison) -> str:
    baseline = told(from_published(comparison.game))
    changes = counted(len(_changes(comparison)), "changes")
    return f"{changes} to these house rules: {baseline}." if baseline else f"{changes} to the standard rules."


def _players_in_brief(game: Game, policy: str) -> str:
    wanted = game.default_policy
    stand_in = "" if policy == wanted else f", since {wanted} cannot play these rules"
    return f"Both sides play the {policy} policy{stand_in}."


def _engine_in_brief(survey: Survey) -> str:
    return f"They come from {matches.ENGINES[survey.engine]}." if survey.engine in matches.ENGINES else ""


def _highlights(balance: Balance) -> list[Highlight]:
    highlights = []
    for name, topic in _TOPICS.items():
        metric, figure = METRICS[topic.metrics[0]], balance.metrics[topic.metrics[0]]
        unsure = figure.low < figure.high and figure.value not in (0, 1)
        highlights.append(
            Highlight(
                section=name,
                topic=topic.label,
                figure=metric.bare(figure) if metric.percent else f"{figure.value:,.1f}",
                interval=(_share_interval(figure) if metric.percent else interval(figure, ",.2f")) * unsure,
                caption=topic.caption.format(unit=balance.game.length_unit),
                sentence=balance.sentences[topic.aside],
            )
        )
    return highlights


def _share_interval(chance: Estimate) -> str:
    """Finer near certainty, where both ends would read ">99.9%"."""
    return interval(chance, ".2%" if chance.low > 0.999 or chance.high < 0.001 else ".1%")


def _fairness(survey: Survey) -> list[Chart]:
    rates = {name: result.win_rate for name, result in survey.mirrors.items()}
    low, high = (share(end(rates.values(), key=float)) for end in (min, max))
    title = f"The first seat wins {share(rates[survey.policy])} of matches"
    simulated = any(result.matches for result in survey.mirrors.values())
    method = (
        f"{counted(survey.matches, 'matches')} for each figure with an interval, seed {survey.seed}."
        if simulated
        else "Exact."
    )
    by_policy = Chart(
        question="Is it fair, whoever plays?",
        title=title + f", and {low} to {high} across these policies" * (low != high),
        drawing=Bars.of(rates, Scale("first seat's chance to win", True, 0.5), "both sides play", dots=True),
        note=f"Each policy plays against itself. {method}",
        caveat=survey.game.caveat(),
    )
    handicaps = [_handicaps(survey.head_starts)] if survey.head_starts else []
    return [by_policy, *handicaps, *([matches.by_score(survey.solution)] if survey.solution else [])]


def _handicaps(tried: HeadStarts) -> Chart:
    rates, start = tried.rates, tried.fairest
    title = "No head start that was tried is fairer than the present start"
    if start != tried.present:
        title = f"The fairest start tried is {start[0]}–{start[1]}: the first seat then wins {rates[start]:.1%}"
    drawing = Bars.of(
        {f"{a}–{b}": rate for (a, b), rate in rates.items()}, Scale("first seat's chance to win", True, 0.5), "start"
    )
    chart = workbench.chart_of(tried.basis, "Would a head start even it out?", title, drawing)
    return replace(chart, note=f"{chart.note} Both sides play {tried.basis.policies[0]}.")


def _reading(comparison: Comparison) -> Chart:
    chart = workbench.before_and_after(comparison)
    question = f"How much does the reading of {', '.join(comparison.changes)} matter?"
    reading = described({name: new for name, (_, new) in comparison.changes.items()})
    title = f"With {reading}, {workbench.verdict(comparison)}"
    return replace(chart, question=question, title=title)


def _changes(comparison: Comparison) -> list[str]:
    return list(dict.fromkeys(each.sentence for each in differences(comparison.game, comparison.after.game)))


def _changed_highlights(comparison: Comparison) -> list[Highlight]:
    return [
        replace(new, section="changes", sentence=comparison.sentences[topic.metrics[0]])
        for new, topic in zip(_highlights(comparison.after), _TOPICS.values(), strict=True)
    ]


def _before_and_after(comparison: Comparison) -> list[Section]:
    charts = [replace(catalogue.chart(comparison, kind), table=None) for kind in ("chances", "differences", "length")]
    return [
        Section("changes", "Before and after", charts),
        Section("metrics", "Every metric", [], table=workbench.comparison_table(comparison)),
    ]


def comparison_chapter(comparison: Comparison, request: Request) -> Chapter:
    before, after, sections = comparison.before, comparison.after, _before_and_after(comparison)
    policy = f'"{comparison.policy}"' if comparison.policy in before.game.policies() else "your_policy"
    options = f'{policy}, method="{"auto" if comparison.reason or not comparison.matches else "simulate"}"'
    options += f", matches={comparison.matches}, rng={comparison.seed}" if comparison.matches else ""
    return Chapter(
        title=comparison.game.title,
        subtitle=f"{_change_in_brief(comparison)} Both sides play {comparison.policy}.",
        caveat=comparison.caveat,
        note=comparison.note,
        notice=comparison.notice,
        changes=_changes(comparison),
        highlights=_changed_highlights(comparison),
        findings=[("changes", chart.question, chart.title) for chart in sections[0].charts[:2]],
        sections=sections,
        tables={"Rules before": rules_table(before.game), "Rules after": rules_table(after.game)},
        files={"before.toml": _rules_file(before.game), "after.toml": _rules_file(after.game)},
        command='rules = vs.load_rules("before.toml"), vs.load_rules("after.toml")\n'
        f'vs.report(vs.compare(*rules, {options}), "report.html"{request.words})',
        classes=_own_classes(before.game, after.game),
    )


def _rules_file(game: Game) -> str:
    return "\n".join(toml.assignment(name, value) for name, value in game.to_data().items() if value is not None)
