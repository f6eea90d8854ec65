"""The brief, its verdict, and suggestions for meeting it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from nicegui import ui

from volleysim.analysis import ALL_METRICS, Answer, Suggestions, Verdict
from volleysim.analysis.checking import judged
from volleysim.analysis.goals import verdicts
from volleysim.core.estimates import counted
from volleysim.studio.page import parts
from volleysim.studio.page.parts import Boxes, box, button, words
from volleysim.studio.page.view import LivePage
from volleysim.studio.state import PACE, State
from volleysim.studio.work.tasks import HANDS, METRICS, SUGGESTIONS, VERDICT

_LOOKS = {True: "met", False: "missed", None: "unsure"}
_BUDGETS = {40: "Quick: 40 variants", 160: "Full: 160 variants", 600: "Long: 600 variants"}
_FORMS = 'Write "48 to 52", "at most 25%", "at least 5", or a number to aim for. An empty goal is not judged.'


class GoalsPanel:
    def __init__(self, view: LivePage) -> None:
        self._view = view
        #: The default brief as it was last worked out, and the baseline and the player that it holds for.
        self._default: dict[str, str] = {}
        self._default_for: object = None
        with box("verdict"):
            view.outcome(VERDICT, id)
            view.watch(self._shown, self._headline)
        with box("split"):
            self._boxes = Boxes(self._set).classes("brief")
            with box("aside"):
                self._more = parts.chooser("Add a goal for", {}, on_change=lambda event: self._add(event.value))
                words(_FORMS, "note")
                reset = partial(view.do, "the return to the default brief", lambda state: replace(state, goals=None))
                view.enable(button("Use the default brief", reset), lambda: view.state.goals is not None)
        view.follow(self._boxes, lambda: (self._shown(), self._hands()), self._show)
        view.follow(self._more, self._offered, self._more.set_options)
        view.watch(self._shown, self._notes, "bar")
        _suggestions(view)

    def _shown(self) -> object:
        return self._view.state, self._view.workspace.current(VERDICT).state, id(self._view.answer(VERDICT))

    def _hands(self) -> str:
        verdict = self._view.answer(VERDICT)
        hands = self._view.answer(HANDS) if verdict is not None and "viable_picks" in verdict.goals else None
        return self._view.reword(f"Now: {'; '.join(hands)}.") if hands else ""

    def _texts(self, state: State) -> Mapping[str, str]:
        """A first goal of one's own joins the default brief that was on show."""
        return self._default if state.goals is None else state.goals

    def _offered(self) -> dict[str, str]:
        names = self._view.answer(METRICS) or ()
        return {name: ALL_METRICS[name].label for name in names if name not in self._texts(self._view.state)}

    def _set(self, name: str, text: str, typing: str = "") -> None:
        def change(state: State) -> State:
            if name == PACE:
                return replace(state, pace=text.strip())
            unchanged = self._texts(state).get(name) == text.strip()
            return state if unchanged else replace(state, goals={**self._texts(state), name: text.strip()})

        if name == PACE or name in ALL_METRICS:
            what = "the pace" if name == PACE else f"the goal for {ALL_METRICS[name].label.lower()}"
            self._view.workspace.do(f"the change to {what}", change, typing)

    def _add(self, name: str | None) -> None:
        if name:
            self._more.set_value(None)
            self._set(name, "")

    def _show(self, _: object) -> None:
        state, verdict = self._view.state, self._view.answer(VERDICT)
        if verdict is not None and state.goals is None:
            self._default = {name: str(goal) for name, goal in verdict.goals.items()}
            self._default_for = state.baseline, state.policy
        outdated = state.goals is None and self._default_for != (state.baseline, state.policy)
        rows = []
        for name, text in self._texts(state).items():
            metric = ALL_METRICS[name]
            goal = _box(state, name, f"Goal for {metric.label.lower()}", "" if outdated else text) | {"fixed": outdated}
            meaning = f"{metric.meaning} {self._hands()}" if name == "viable_picks" else metric.meaning
            cells = [{"text": metric.label, "meaning": meaning}, goal, *self._judged(name, verdict)]
            rows.append({"key": name, "cells": cells})
        about = {"text": "Pace", "meaning": f"How long {counted(1, state.game.length_unit)} takes at the table."}
        pace = _box(state, PACE, "Pace", state.pace) | {"blank": "such as 20 s"}
        rows.append({"key": PACE, "cells": [about, pace, {}, {}]})
        self._boxes.show(columns=[{"label": label} for label in ("Figure", "Goal", "Now", "Verdict")], rows=rows)

    def _judged(self, name: str, verdict: Verdict | None) -> list[dict[str, str]]:
        if verdict is not None and name in verdict.goals:
            figure, said = judged(verdict.goals[name], verdict.metrics[name], name in verdict.guards)
            found = verdicts(verdict.goals, verdict.metrics, verdict.guards)
            return [{"text": figure}, {"text": said, "look": _LOOKS[found[name]] if name in found else "quiet"}]
        done = self._view.workspace.current(VERDICT).state == "done"
        is_set = name in (self._view.state.brief.goals or ())
        return [{}, {"text": "does not apply", "look": "quiet"} if done and is_set else {}]

    def _headline(self) -> None:
        if self._view.workspace.current(VERDICT).state != "done":
            return
        verdict, red = self._view.answer(VERDICT), len(self._view.state.brief.problems.keys() - {PACE})
        found = [] if verdict is None else list(verdicts(verdict.goals, verdict.metrics, verdict.guards).values())
        said = f"{found.count(True)} of {counted(len(found) + red, 'goals')} met"
        if None in found:
            said += f", and {found.count(None)} more may be"
        if red:
            said += f". {counted(red, 'goals')} in red cannot be judged"
        elif all(found):
            said = "There is no goal to judge" if not found else "Every goal is met"
        words(f"{said}.", tag="h2")

    def _notes(self) -> None:
        if (verdict := self._view.answer(VERDICT)) is not None:
            parts.notes(map(self._view.reword, [f"Both sides play {verdict.policy}.", *verdict.caveats]))


def _box(state: State, name: str, label: str, text: str) -> dict[str, object]:
    problem = parts.sentence(state.brief.problems.get(name, ""))
    return {"id": name, "label": label, "kind": "goal", "text": text, "problem": problem}


def _suggestions(view: LivePage) -> None:
    def fields() -> dict[str, str]:
        form = view.state.form
        loose = {name: own[0].label if len(own) == 1 else parts.heading(name) for name, own in form.groups.items()}
        return loose | {name: parts.heading(name) for name in form.tables}

    def needs_a_fix() -> bool:
        return (verdict := view.answer(VERDICT)) is not None and not verdict.met

    def search() -> None:
        view.start(SUGGESTIONS, only.value, budget.value)
        ui.run_javascript(f"getHtmlElement({title.id}).scrollIntoView()")  # On a small screen it is out of sight.

    title = words("What would fix it?", tag="h2")
    with box("bar"):
        only = view.setting("may change", "It may change (anything, if blank)", fields, [], multiple=True)
        only.classes("wide")
        budget = view.setting("budget", "Search", lambda: _BUDGETS, 160)
        view.enable(button("Suggest changes", search, main=True), needs_a_fix)
    with box("answers-to-come"):
        view.outcome(SUGGESTIONS, partial(_answers, view))


def _answers(view: LivePage, found: Suggestions) -> None:
    words(view.reword(found.headline), "finding")
    for rank, answer in enumerate(found.answers, 1):
        if answer.changes:
            with box("suggestion"):
                with box("spring"):
                    words(f"{answer.words}.", tag="h3")
                    _effects(found, answer)
                apply = partial(view.do, "the suggestion", partial(State.changed, game=answer.game))
                button("Apply", apply, main=rank == 1, label=f"Apply suggestion {rank}")
    parts.notes(map(view.reword, found.caveats))
    view.download_button("suggestions", found)


def _effects(found: Suggestions, answer: Answer) -> None:
    with box("effects"):
        for name, met in verdicts(found.goals, answer.metrics).items():
            metric, (figure, said) = ALL_METRICS[name], judged(found.goals[name], answer.metrics[name])
            text = f"{metric.label} {metric.bare(found.now[name])} → {figure}"
            words(text if met else f"{text}, {said}", _LOOKS[met], "span")
    if effects := found.side_effects(answer, "{label} {before} → {after}"):
        words(f"Side effects: {effects}.", "note")
