"""What the report says about a game or a comparison, and in what order."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from volleysim.analysis import METRICS, Balance, Comparison, Sweep
from volleysim.core.edits.changes import from_published, told
from volleysim.core.edits.leaves import fields_of
from volleysim.core.edits.paths import one_set
from volleysim.core.estimates import Estimate
from volleysim.core.game import Game
from volleysim.files import toml
from volleysim.views.charts import catalogue
from volleysim.views.charts import matches as match_charts
from volleysim.views.charts import variants as variant_charts
from volleysim.views.charts import workbench as workbench_charts
from volleysim.views.charts.hooks import Section
from volleysim.views.charts.studies import study_chart
from volleysim.views.drawing.bars import Bars
from volleysim.views.drawing.chart import Chart, Scale, Table, counted, share
from volleysim.views.pages.dossier import Dossier
from volleysim.views.pages.rendering import policies_table, rules_table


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
    highlights: Sequence[Highlight]
    #: Further findings: each one's section, question and answer.
    findings: Sequence[tuple[str, str, str]]
    sections: Sequence[Section]
    #: The rules and the policies, by heading.
    tables: dict[str, Table]
    #: The rules files that the command reads, by name.
    files: dict[str, str]
    command: str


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


def game_chapter(dossier: Dossier) -> Chapter:
    game, balance, mirror = dossier.game, dossier.balance, dossier.mirrors[dossier.policy]
    charts = {
        "fairness": _fairness(dossier),
        "length": [match_charts.length(mirror)],
        "skill": [workbench_charts.ratings(dossier.ladder), workbench_charts.matrix(dossier.ladder)]
        if dossier.ladder
        else [],
        "drama": [workbench_charts.drama(balance), match_charts.margins(mirror), catalogue.chart(dossier.replay)],
        "studies": [study_chart(study, game.caveat()) for study in dossier.studies.values()],
        "unclear": [_reading(comparison) for comparison in dossier.readings],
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
        Section(name, headings[name], own, leads.get(name, ""), dossier.omissions.get(name, ()))
        for name, own in charts.items()
        if own or name in _TOPICS or dossier.omissions.get(name)
    ]
    findings = [("fairness", charts["fairness"][1])] if dossier.handicaps else []
    findings += [(name, chart) for name in ("studies", "unclear") for chart in charts[name]]
    return Chapter(
        title=game.title,
        subtitle=f"{_rules_in_brief(game)} {_players_in_brief(game, dossier.policy)}",
        caveat=game.caveat(),
        note=balance.note,
        highlights=_highlights(balance),
        findings=[(name, chart.question, chart.title) for name, chart in findings],
        sections=sections,
        tables={"Rules": rules_table(game), "Policies": policies_table(game)},
        files={"rules.toml": _rules_file(game)},
        command=f'vs.report(vs.load_rules("rules.toml"), "report.html", {dossier.options})',
    )


def _rules_in_brief(game: Game) -> str:
    changed = told(from_published(game))
    return f"House rules: {changed}." if changed else f"The standard rules, to {counted(game.target, 'points')}."


def _players_in_brief(game: Game, policy: str) -> str:
    stand_in = f", since {game.default_policy} cannot play these rules" if policy != game.default_policy else ""
    return f"Both sides play the {policy} policy{stand_in}."


def _highlights(balance: Balance) -> list[Highlight]:
    highlights = []
    for name, topic in _TOPICS.items():
        metric, figure = METRICS[topic.metrics[0]], balance.metrics[topic.metrics[0]]
        big = share(figure.value).replace("over ", ">").replace("under ", "<")
        highlights.append(
            Highlight(
                section=name,
                topic=topic.label,
                figure=big if metric.percent else f"{figure.value:,.1f}",
                interval=f"{metric.format(figure.low)} to {metric.format(figure.high)}" * (figure.low < figure.high),
                caption=topic.caption.format(unit=balance.game.length_unit),
                sentence=balance.sentences[topic.aside],
            )
        )
    return highlights


def _fairness(dossier: Dossier) -> list[Chart]:
    rates = {name: result.win_rate for name, result in dossier.mirrors.items()}
    low, high = (share(end(rate.value for rate in rates.values())) for end in (min, max))
    title = f"The first seat wins {share(rates[dossier.policy].value)} of matches"
    simulated = any(result.matches for result in dossier.mirrors.values())
    method = (
        f"{dossier.matches:,} matches for each figure with an interval, seed {dossier.seed}." if simulated else "Exact."
    )
    by_policy = Chart(
        question="Is it fair, whoever plays?",
        title=title + f", and {low} to {high} across these policies" * (low != high),
        drawing=Bars.of(rates, Scale("first seat's chance to win", True, 0.5), "both sides play", dots=True),
        note=f"Each policy plays against itself. {method}",
        caveat=dossier.game.caveat(),
    )
    handicaps = [_handicaps(dossier.handicaps)] if dossier.handicaps else []
    return [by_policy, *handicaps, *([match_charts.by_score(dossier.solution)] if dossier.solution else [])]


def _handicaps(sweep: Sweep) -> Chart:
    rates: dict[tuple[int, int], Estimate] = {
        each.changes["start"]: each.figures["win_rate"] for each in sweep.variants if not each.problem
    }
    start = min(rates, key=lambda start: abs(rates[start].value - 0.5), default=one_set(sweep.game).start)
    title = "No head start that was tried is fairer than the present start"
    if start != one_set(sweep.game).start:
        title = (
            f"The fairest start tried is {start[0]}–{start[1]}: the first seat then wins {share(rates[start].value)}"
        )
    drawing = Bars.of(
        {f"{a}–{b}": rate for (a, b), rate in rates.items()}, Scale("first seat's chance to win", True, 0.5), "start"
    )
    return replace(
        variant_charts.lines(sweep, "win_rate"),
        question="Would a head start even it out?",
        title=title,
        drawing=drawing,
    )


def _reading(comparison: Comparison) -> Chart:
    chart = workbench_charts.before_and_after(comparison)
    return replace(chart, question=f"How much does the reading of {', '.join(comparison.changes)} matter?")


def comparison_chapter(comparison: Comparison) -> Chapter:
    before, after, said = comparison.before, comparison.after, comparison.sentences
    highlights = [
        replace(new, section="changes", sentence=said[topic.metrics[0]])
        for new, topic in zip(_highlights(after), _TOPICS.values(), strict=True)
    ]
    charts = [replace(catalogue.chart(comparison, kind), table=None) for kind in ("chances", "differences", "length")]
    policy = f'"{comparison.policy}"' if comparison.policy in before.game.policies() else "your_policy"
    options = f'{policy}, method="{"auto" if comparison.reason or not comparison.matches else "simulate"}"'
    options += f", matches={comparison.matches}, rng={comparison.seed}" if comparison.matches else ""
    return Chapter(
        title=comparison.game.title,
        subtitle=f"With {workbench_charts.change_of(comparison)}, and {comparison.policy} on both sides.",
        caveat=comparison.caveat,
        note=comparison.note,
        highlights=highlights,
        findings=[("changes", chart.question, chart.title) for chart in charts[:2]],
        sections=[
            Section("changes", "Before and after", charts),
            Section("metrics", "Every metric", [], table=workbench_charts.comparison_table(comparison)),
        ],
        tables={"Rules before": rules_table(before.game), "Rules after": rules_table(after.game)},
        files={"before.toml": _rules_file(before.game), "after.toml": _rules_file(after.game)},
        command='rules = vs.load_rules("before.toml"), vs.load_rules("after.toml")\n'
        f'vs.report(vs.compare(*rules, {options}), "report.html")',
    )


def _rules_file(game: Game) -> str:
    return "\n".join(toml.assignment(name, value) for name, value in game.to_data().items() if value is not None)
