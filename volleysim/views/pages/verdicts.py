"""The report's judgements: what to try, and what flips between a game's strong policy and its usual one."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from volleysim.analysis import ALL_METRICS, Verdict
from volleysim.analysis.checking import judged
from volleysim.analysis.head_starts import HeadStarts
from volleysim.analysis.survey import Survey
from volleysim.core.estimates import Estimate, counted
from volleysim.edits.changes import differences, told
from volleysim.views.charts import workbench
from volleysim.views.charts.hooks import Section, section
from volleysim.views.drawing.bars import Bars
from volleysim.views.drawing.canvas import BLUE, GREY, Scale
from volleysim.views.drawing.chart import Table, share


def goals_table(survey: Survey) -> Table:
    """Each goal with its figure and its verdict, and beside those how it stood before or under the usual policy."""
    verdict, table = survey.verdict, section(survey.verdict).table
    assert table is not None
    header, rows = ["", "goal", "after" if survey.change else "figure", "verdict"], [list(row) for row in table.rows]
    for row, (name, goal) in zip(rows, verdict.goals.items(), strict=True):
        if name in _flipped_goals(survey) and survey.usual:
            row[-1] += f"; flips under {survey.usual.policy}"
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


def second_opinion(survey: Survey) -> Section | None:
    strong, usual = survey.balance, survey.usual
    if usual is None:
        return None
    flips = list(_flips(survey))
    title = (
        f"{counted(len(flips), 'verdicts')} {'flips' if len(flips) == 1 else 'flip'}" if flips else "No verdict flips"
    )
    asked = "the goals, the seats and the unclear rules" if survey.readings else "the goals and the seats"
    title += f" between {strong.policy} and {usual.policy} on {asked}"
    series = {side.policy: [side.metrics[name] for name in workbench.CHANCES] for side in (strong, usual)}
    labels = [ALL_METRICS[name].label for name in workbench.CHANCES]
    drawing = Bars(labels, series, Scale("share of matches", True, 0.5), shades=(BLUE, GREY))
    chart = workbench.chart_of(strong, "Does it depend on who plays?", title, drawing)
    lead = (
        f"This report leads with {strong.policy}, the stronger policy. Other commands play {usual.policy} unless told "
        "otherwise. Where the two disagree, trust the stronger."
    )
    chart = replace(chart, note=f"Each policy plays against itself. {workbench.method_of(strong)}")
    return Section("players", "Who plays", [chart], lead, flags=flips)


def _flipped_goals(survey: Survey) -> list[str]:
    """The default brief sets its other goals by the strong policy's own figures, so only fairness can flip in it."""
    verdict, usual = survey.verdict, survey.usual
    return [
        name
        for name, met in verdict.by_goal.items()
        if usual and (name == "first_seat" or not verdict.default)
        if {met, verdict.goals[name].met_by(usual.metrics[name])} == {True, False}
    ]


def _flips(survey: Survey) -> Iterator[str]:
    strong, usual = survey.balance, survey.usual
    assert usual is not None

    def under(first: str, second: str) -> str:
        return f"{first} under {strong.policy}, but {second} under {usual.policy}."

    for name in _flipped_goals(survey):
        goal = survey.verdict.goals[name]
        sides = (judged(goal, side.metrics[name]) for side in (strong, usual))
        yield f"{workbench.label(strong.game, name)}, for a goal of {goal}: {under(*map(', '.join, sides))}"
    rates = strong.metrics["first_seat"], usual.metrics["first_seat"]
    if _opposed(*rates, 0.5):
        yield f"The edge changes seats: the first wins {under(*map(share, rates))}"
    if survey.head_starts and survey.usual_head_starts and _differ(survey.head_starts, survey.usual_head_starts):
        starts = ("{}–{}".format(*each.fairest) for each in (survey.head_starts, survey.usual_head_starts))
        yield f"The fairest start is {under(*starts)}"
    for reading, other in zip(survey.readings, survey.usual_readings, strict=True):
        for name, gap in reading.differences.items():
            if _opposed(gap, other.differences[name], 0):
                moves = (ALL_METRICS[name].format(each.differences[name], signed=True) for each in (reading, other))
                yield f"{workbench.change_of(reading)}: “{ALL_METRICS[name].label.lower()}” moves by {under(*moves)}"


def _opposed(one: Estimate, other: Estimate, middle: float) -> bool:
    return one.high < middle < other.low or other.high < middle < one.low


def _differ(strong: HeadStarts, usual: HeadStarts) -> bool:
    """Whether the usual policy finds its own fairest start clearly fairer than the strong policy's."""
    own, other = usual.rates[usual.fairest], usual.rates.get(strong.fairest)
    return bool(other and abs(other.value - 0.5) - abs(own.value - 0.5) > own.high - own.low)
