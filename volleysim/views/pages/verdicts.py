"""The report's judgements: what to try, and how the goals stand."""

from __future__ import annotations

from volleysim.analysis import Verdict
from volleysim.analysis.checking import judged
from volleysim.analysis.survey import Survey
from volleysim.edits.changes import differences, told
from volleysim.views.charts import workbench
from volleysim.views.charts.hooks import Section, section
from volleysim.views.drawing.chart import Table


def goals_table(survey: Survey) -> Table:
    """Each goal with its figure and its verdict, and beside those how it stood before."""
    verdict, table = survey.verdict, section(survey.verdict).table
    assert table is not None
    header, rows = ["", "goal", "after" if survey.change else "figure", "verdict"], [list(row) for row in table.rows]
    for row, (name, goal) in zip(rows, verdict.goals.items(), strict=True):
        if survey.change:
            row.insert(2, judged(goal, survey.change.before.metrics[name])[0])
    return Table([*header[:2], *["before"] * bool(survey.change), *header[2:]], rows)


def what_to_try(survey: Survey) -> Section:
    if survey.suggestions:
        return section(survey.suggestions)
    now = survey.verdict
    if now.met is not False:
        more = "Nothing: no goal is missed."
        return Section("try", "What to try", [], more)
    helpful = sorted((each for each in survey.tries if _miss(each) < _miss(now)), key=_miss)
    rows = [["Now", *_cells(now)], *([told(differences(now.game, each.game)), *_cells(each)] for each in helpful)]
    labels = [workbench.label(now.game, name) for name in now.goals]
    lead = "None of the few changes that this report measured comes nearer to the goals."
    if helpful:
        lead = f"The best of the few changes measured here {helpful[0].outcome.lower()}: “{rows[1][0]}.”"
    lead += " To search all of the rules, run the report with --suggest, or with suggest=True in Python."
    table = Table(["rules", *labels], [["The goal", *map(str, now.goals.values())], *rows]) if helpful else None
    return Section("try", "What to try", [], lead, survey.omissions.get("try", ()), table)


def _miss(verdict: Verdict) -> tuple[int, float]:
    distance = sum(abs(goal.miss(verdict.metrics[name].value)) for name, goal in verdict.goals.items())
    return list(verdict.by_goal.values()).count(False), round(distance, 9)


def _cells(verdict: Verdict) -> list[str]:
    cells = (judged(goal, verdict.metrics[name]) for name, goal in verdict.goals.items())
    return [figure + f", {words}" * (words != "met") for figure, words in cells]
