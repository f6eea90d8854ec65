"""The charts of a verdict and of suggested changes."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import partial

from volleysim.analysis import ALL_METRICS, Goal, Suggestions, Verdict
from volleysim.analysis.checking import DEFAULT_BRIEF, judged
from volleysim.core.checks import capital
from volleysim.core.estimates import Estimate
from volleysim.core.game import Game
from volleysim.views.charts.hooks import Kinds, Section, beside, kinds, section
from volleysim.views.charts.workbench import chart_of, label
from volleysim.views.drawing.axes import Scale
from volleysim.views.drawing.bars import Bars
from volleysim.views.drawing.chart import Chart, TextTable


def _against_goal(game: Game, goal: Goal, figures: Mapping[str, Estimate]) -> Bars:
    lines = tuple(filter(math.isfinite, (goal.low, goal.high))) if goal.aim is None else (goal.aim,)
    measure = f"{label(game, goal.metric).lower()}; the goal is {goal}"
    return Bars.of(
        figures, Scale(measure, ALL_METRICS[goal.metric].percent, marks=lines), dots=goal.metric == "first_seat"
    )


def _first_missed(goals: Mapping[str, Goal], metrics: Mapping[str, Estimate]) -> list[str]:
    return sorted(goals, key=lambda name: {False: 0, None: 1, True: 2}[goals[name].met_by(metrics[name])])


def verdict_chart(verdict: Verdict, name: str) -> Chart:
    goal = verdict.goals[name]
    figure, outcome = judged(goal, verdict.metrics[name])
    title = f"{label(verdict.game, name)}: {figure} against a goal of {goal} ({outcome})"
    drawing = _against_goal(verdict.game, goal, {"these rules": verdict.metrics[name]})
    return chart_of(verdict, f"Does it meet the brief, with {verdict.policy} on both sides?", title, drawing)


def answers_chart(found: Suggestions, name: str) -> Chart:
    metric, best = ALL_METRICS[name], found.answers[0]
    figures = {"now": found.now[name]}
    figures |= {f"answer {rank}": each.metrics[name] for rank, each in enumerate(found.answers, 1) if each.changes}
    moved = f"goes from {metric.bare(found.now[name])} to" if best.changes else "stays at"
    title = f"{best.words}: “{metric.label.lower()}” {moved} {metric.bare(best.metrics[name])}"
    question = f"What would meet the brief, with {found.policy} on both sides?"
    return chart_of(found, question, title, _against_goal(found.game, found.goals[name], figures))


def judged_cells(goals: Mapping[str, Goal], metrics: Mapping[str, Estimate]) -> list[str]:
    """Each goal's figure, with its verdict unless it is met."""
    cells = (judged(goal, metrics[name]) for name, goal in goals.items())
    return [figure if verdict == "met" else f"{figure}, {verdict}" for figure, verdict in cells]


@kinds.register
def _verdict_kinds(verdict: Verdict) -> Kinds:
    return {name: partial(verdict_chart, name=name) for name in _first_missed(verdict.goals, verdict.metrics)}


@kinds.register
def _suggestions_kinds(found: Suggestions) -> Kinds:
    return {name: partial(answers_chart, name=name) for name in _first_missed(found.goals, found.now)}


@beside.register
def goals_table(verdict: Verdict) -> TextTable:
    return TextTable(verdict.columns, [(label(verdict.game, name), *cells) for name, *cells in verdict.rows])


@beside.register
def _answers_table(found: Suggestions) -> TextTable:
    rows = [("The goal", *map(str, found.goals.values()), "")]
    sides = [("Now", found.now, "")]
    sides += [
        (f"{rank}. {each.words}", each.metrics, found.side_effects(each))
        for rank, each in enumerate(found.answers, 1)
        if each.changes
    ]
    for name, metrics, effects in sides:
        rows.append((name, *judged_cells(found.goals, metrics), effects))
    return TextTable(["rules", *(label(found.game, name) for name in found.goals), "side effects"], rows)


@section.register
def _suggestions_section(found: Suggestions) -> Section:
    lead = " ".join(
        [capital(found.headline), *(each for each in found.caveats if each not in (DEFAULT_BRIEF, found.caveat))]
    )
    return Section("try", "What to try", [], lead, table=_answers_table(found) if found.answers[0].changes else None)
