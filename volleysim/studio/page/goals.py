"""The brief, its verdict, and suggestions for meeting it."""

from __future__ import annotations

from functools import partial
from typing import Any

from nicegui import ui

import volleysim as vs
from volleysim.analysis import ALL_METRICS, Answer, Goal, Suggestions, Verdict
from volleysim.analysis.checking import judged
from volleysim.analysis.metric_set import checked_pace
from volleysim.core.errors import InputError, VolleysimError
from volleysim.core.estimates import counted
from volleysim.edits import typed
from volleysim.studio.desk import Desk, Refusal
from volleysim.studio.form import form_of
from volleysim.studio.page import parts
from volleysim.studio.page.parts import Boxes, box, button, words
from volleysim.studio.page.view import View
from volleysim.studio.work import questions

VERDICT, SUGGESTIONS, PACE = "verdict", "suggestions", "pace"
_LOOKS = {True: "met", False: "missed", None: "unsure"}
_BUDGETS = {40: "Quick: 40 variants", 160: "Full: 160 variants", 600: "Long: 600 variants"}
_NEEDS_PACE = "A goal for minutes needs the pace of play."


def _verdict(desk: Desk) -> Verdict | None:
    question = desk.game, desk.baseline, dict(desk.goals), desk.policy, desk.pace
    job = desk.keep_current(VERDICT, questions.verdict, *question)
    return job.answer if job.state == "done" else None


def set_goal(desk: Desk, name: str, text: str) -> None:
    """`name` is a metric, or `PACE`."""
    text = text.strip()
    desk.refused_goals.pop(name, None)
    try:
        if name == PACE:
            _set_pace(desk, text)
        elif name in ALL_METRICS:
            if text:
                Goal.of(name, text)
            if text and name == "minutes" and desk.pace is None:
                raise InputError(_NEEDS_PACE, advice="Fill it in below.")
            # A first goal of one's own joins the default brief that was on show.
            goals = (desk.goals or desk.settings.get("default brief", {})) | {name: text}
            desk.goals = {metric: goal for metric, goal in goals.items() if goal}
    except VolleysimError as error:
        desk.refused_goals[name] = Refusal(text, parts.sentence(parts.plainly(str(error))))
    if name == PACE and "minutes" in desk.refused_goals:
        return set_goal(desk, "minutes", desk.refused_goals["minutes"].text)
    desk.tell()


def _set_pace(desk: Desk, text: str) -> None:
    if not text and "minutes" in desk.goals:
        raise InputError(_NEEDS_PACE, advice="Clear that goal first.")
    if text and typed.number(text) is None:
        raise InputError(f'The pace is a number of seconds, not "{text:.40}".')
    checked_pace(typed.number(text))
    desk.pace = typed.number(text)


def goals_panel(view: View) -> None:
    desk = view.desk

    def show(_: object) -> None:
        if (verdict := _verdict(desk)) is not None and verdict.default:
            desk.settings["default brief"] = {name: str(goal) for name, goal in verdict.goals.items()}
        goals = desk.goals or desk.settings.get("default brief", {})
        names = [*goals, *desk.refused_goals, *desk.settings.get("more goals", ())]
        rows = [_row(desk, name, goals.get(name, ""), verdict) for name in ALL_METRICS if name in names]
        pace = _box(desk, PACE, "Seconds for each round", f"{desk.pace:g}" if desk.pace else "") | {"blank": "not set"}
        rows.append({"cells": [{"text": f"Pace: seconds for {counted(1, desk.game.length_unit)}"}, pace, {}, {}]})
        boxes.show(columns=[{"label": label} for label in ("Figure", "Goal", "Now", "Verdict")], rows=rows)

    def add(name: str | None) -> None:
        if name:
            desk.settings["more goals"] = (*desk.settings.get("more goals", ()), name)
            more.set_value(None)
            desk.tell()

    def reset() -> None:
        desk.goals, desk.refused_goals, desk.settings["more goals"] = {}, {}, ()
        desk.tell()

    def state() -> object:
        return _verdict(desk), desk.jobs[VERDICT], dict(desk.refused_goals), desk.settings.get("more goals")

    with box("verdict") as top:
        view.follow(top, partial(_verdict, desk), id)  # The job must be current before anything of it is drawn.
        view.progress(VERDICT, "Checking the goals")
        view.outcome(VERDICT, None, lambda verdict: words(_summary(verdict), tag="h2"))
    with box("split"):
        with box():
            boxes = Boxes(partial(set_goal, desk)).classes("brief")
            view.follow(boxes, state, show)
        with box("aside"):
            labels = {name: metric.label for name, metric in ALL_METRICS.items()}
            more = parts.chooser("Add a goal for", labels, on_change=lambda event: add(event.value))
            words('Write "48% to 52%", "at most 25%", "at least 5", or a number to aim for.', "note")
            view.enable(button("Use the default brief", reset), lambda: desk.goals or desk.refused_goals)
    view.watch(partial(_verdict, desk), partial(_verdict_notes, view), "bar")
    _suggestions(view)


def _box(desk: Desk, name: str, label: str, text: str) -> dict[str, Any]:
    refusal = desk.refused_goals.get(name)
    return {"id": name, "label": label, "kind": "goal", "text": text} | (refusal._asdict() if refusal else {})


def _row(desk: Desk, name: str, text: str, verdict: Verdict | None) -> dict[str, Any]:
    label, figure, said = ALL_METRICS[name].label, dict[str, str](), dict[str, str]()
    if verdict is not None and name in verdict.goals and name not in desk.refused_goals:
        figure["text"], said["text"] = judged(verdict.goals[name], verdict.metrics[name])
        said["look"] = _LOOKS[verdict.by_goal[name]]
    return {"cells": [{"text": label}, _box(desk, name, f"Goal for {label.lower()}", text), figure, said]}


def _summary(verdict: Verdict) -> str:
    verdicts = list(verdict.by_goal.values())
    unsure = f", and {verdicts.count(None)} more may be" * (None in verdicts)
    if verdict.met:
        return "Every goal is met."
    return f"{verdicts.count(True)} of {counted(len(verdicts), 'goals')} met{unsure}."


def _verdict_notes(view: View) -> None:
    if (verdict := _verdict(view.desk)) is not None:
        default = "This is the default brief: fair seats, with the baseline's skill and length and no more blowouts."
        parts.notes([default * verdict.default, f"Both sides play {verdict.policy}.", verdict.note, verdict.caveat])


def _suggestions(view: View) -> None:
    desk = view.desk

    def basis() -> object:
        return desk.game, desk.policy, desk.pace, dict(desk.goals) or desk.baseline

    def search() -> None:
        if (verdict := _verdict(desk)) is not None:
            only, budget = desk.settings["may change"] or None, desk.settings["budget"]
            options = {"only": only, "budget": budget, "seconds_per_round": desk.pace, "rng": questions.SEED}
            desk.start(SUGGESTIONS, partial(vs.suggest, desk.game, verdict.goals, desk.policy, **options), basis())
            desk.settings["searching"] = True
            desk.tell()

    def needs_a_fix() -> bool:
        return (verdict := _verdict(desk)) is not None and not verdict.met

    laid_out = form_of(desk.game)
    fields = {name: own[0].label if len(own) == 1 else parts.heading(name) for name, own in laid_out.groups.items()}
    fields |= {name: parts.heading(name) for name in laid_out.tables}
    words("What would fix it?", tag="h2")
    with box("bar"):
        view.setting("may change", "It may change (anything, if blank)", fields, [], multiple=True).classes("wide")
        view.setting("budget", "Search", _BUDGETS, 160)
        view.enable(button("Suggest changes", search, main=True), needs_a_fix)
    view.progress(SUGGESTIONS, "Searching")
    view.outcome(SUGGESTIONS, basis, partial(_answers, view))


def _answers(view: View, found: Suggestions) -> None:
    headline = words(parts.sentence(found.headline), "finding")
    if view.desk.settings.pop("searching", False):  # On a small screen the answers arrive out of sight.
        ui.run_javascript(f"getHtmlElement({headline.id}).parentNode.scrollIntoView({{block: 'nearest'}})")
    for rank, answer in enumerate(found.answers, 1):
        if answer.changes:
            with box("suggestion"):
                with box("spring"):
                    words(f"{answer.words}.", tag="h3")
                    _effects(found, answer)
                button("Apply", partial(view.desk.take, answer.game), main=rank == 1, label=f"Apply suggestion {rank}")
    parts.notes(map(parts.plainly, found.caveats))
    button("Download table", partial(parts.download_frame, view.file_name("suggestions"), found))


def _effects(found: Suggestions, answer: Answer) -> None:
    with box("effects"):
        for name, goal in found.goals.items():
            metric, (figure, said) = ALL_METRICS[name], judged(goal, answer.metrics[name])
            met = goal.met_by(answer.metrics[name])
            text = f"{metric.label} {metric.bare(found.now[name])} → {figure}" + f", {said}" * (not met)
            words(text, _LOOKS[met], "span")
    if effects := found.side_effects(answer, "{label} {before} → {after}"):
        words(f"Side effects: {effects}.", "note")
