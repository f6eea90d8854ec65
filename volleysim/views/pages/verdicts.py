"""The report's judgements: how the goals stand, what is wrong, and what to try."""

from __future__ import annotations

from volleysim.analysis import Verdict
from volleysim.analysis.checking import judged
from volleysim.analysis.head_starts import HeadStarts
from volleysim.analysis.survey import Survey
from volleysim.edits.changes import differences, told
from volleysim.edits.words import listed
from volleysim.views.charts import briefs, workbench
from volleysim.views.charts.hooks import Section, section
from volleysim.views.drawing.axes import Scale
from volleysim.views.drawing.bars import Bars
from volleysim.views.drawing.chart import Chart, TextTable


def goals_table(survey: Survey) -> TextTable:
    """Each goal with its figure and its verdict, and beside those how it stood before. A guard is no goal yet."""
    verdict, rows = survey.verdict, []
    for row, (name, goal) in zip(briefs.goals_table(verdict).rows, verdict.goals.items(), strict=True):
        before = [judged(goal, survey.change.before.metrics[name])[0]] if survey.change else []
        if name not in verdict.guards:
            rows.append([*row[:2], *before, *row[2:]])
    return TextTable(["", "goal", *(["before", "after"] if survey.change else ["figure"]), "verdict"], rows)


def what_is_wrong(survey: Survey) -> Section:
    verdict = survey.verdict
    doubtful = [name for name, met in verdict.by_goal.items() if not met]
    lead = " ".join(verdict.sentences[name] for name in doubtful) or "Nothing that the goals ask about."
    return Section("wrong", "What is wrong", [], lead)


def what_to_try(survey: Survey) -> Section:
    if survey.suggestions:
        return section(survey.suggestions)
    now = survey.verdict
    helpful = sorted((each for each in survey.tries if _miss(each) < _miss(now)), key=_miss)
    lead, table = "None of the few changes that this report tried comes nearer to the goals.", None
    if helpful:
        changes = {told(differences(now.game, each.game)): each for each in helpful}
        lead = f"{next(iter(changes))}. That {_outcome(helpful[0])}. It is the best of the few changes tried here."
        rows = [
            [name, *briefs.judged_cells(now.goals, each.metrics)] for name, each in ({"Now": now} | changes).items()
        ]
        labels = [workbench.label(now.game, name) for name in now.goals]
        table = TextTable(["rules", *labels], [["The goal", *map(str, now.goals.values())], *rows])
    charts = [head_starts(survey.head_starts)] if survey.head_starts else []
    return Section("try", "What to try", charts, lead, survey.omissions.get("try", ()), table)


def _outcome(tried: Verdict) -> str:
    missed = [workbench.label(tried.game, name).lower() for name, met in tried.by_goal.items() if met is False]
    if missed:
        return f"comes nearer, but misses the goal for {listed([f'“{name}”' for name in missed])}"
    return "meets every goal" if tried.met else "misses no goal"


def _miss(verdict: Verdict) -> tuple[int, float]:
    distance = sum(abs(goal.miss(verdict.metrics[name].value)) for name, goal in verdict.goals.items())
    return list(verdict.by_goal.values()).count(False), round(distance, 9)


def head_starts(tried: HeadStarts) -> Chart:
    rates, start = tried.rates, tried.fairest
    title = "No head start that was tried is fairer than the present start"
    if start != tried.present:
        title = f"The fairest start tried is {start[0]}–{start[1]}: the first seat then wins {rates[start]:.1%}"
    scale = Scale("first seat's chance to win", True, 0.5)
    drawing = Bars.of({f"{a}–{b}": rate for (a, b), rate in rates.items()}, scale, "start", dots=True)
    return Chart(question="Would a head start even it out?", title=title, drawing=drawing)
