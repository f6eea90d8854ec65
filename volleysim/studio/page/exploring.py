"""The panels that look closer: a sweep, the game's studies, playtests, and one match."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache, partial

from nicegui import ui

from volleysim.analysis import ALL_METRICS, METRICS, Sweep
from volleysim.core.replay import Replay, seat_names
from volleysim.core.study import Study
from volleysim.edits.leaves import Leaf
from volleysim.playtesting import Playtests, blank_sheet
from volleysim.studies.remedies import Remedied, remedies_for
from volleysim.studio import entries
from volleysim.studio.form import Form
from volleysim.studio.page import parts
from volleysim.studio.page.figures import policies_of
from volleysim.studio.page.parts import box, button, words
from volleysim.studio.page.view import LivePage
from volleysim.studio.state import State
from volleysim.studio.transfers import Upload, written
from volleysim.studio.work import tasks


@lru_cache(maxsize=4)
def _dials(form: Form) -> dict[str, Leaf]:
    kinds = "whole", "number", "choice", "flag"
    return {leaf.path: leaf for _, leaf in form.boxes() if leaf.kind in kinds and form.can_set(leaf)}


def sweep_panel(view: LivePage) -> None:
    def rules() -> dict[str, str]:
        return {path: leaf.label for path, leaf in _dials(view.state.form).items()}

    def charted() -> dict[str, str]:
        return {name: METRICS[name].label for name in view.answer(tasks.METRICS) or METRICS if name in METRICS}

    def propose(path: str) -> None:
        typed = view.workspace.settings.get(f"values of {path}")
        values.set_value(str(typed or entries.sweep_text(_dials(view.state.form)[path])))

    def run() -> None:
        with view.refusals(complaint.set_text):
            tried = entries.sweep_values(_dials(view.state.form)[rule.value], values.value or "")
            view.remember(f"values of {rule.value}", values.value)
            view.start(tasks.SWEEP, rule.value, tried, chart.value)

    def show(answer: tuple[Sweep, list[str]]) -> None:
        found, charts = answer
        with box("charts"):
            for markup in charts:
                parts.chart(markup)
        labels = view.state.form.labels
        header = [ALL_METRICS["first_seat"].label if name == "win_rate" else labels.of(name) for name in found.columns]
        parts.table(header, [list(map(labels.reword, row)) for row in found.rows])
        view.download_button("sweep", found)

    words("Try one rule at many values, with the others as they are now.", "intro")
    with box("bar"):
        rule = view.setting("swept", "Rule", rules, with_input=True).classes("wide")
        values = parts.entry("Values, such as 5 to 25, or 1, 2, 4").classes("wide").on("keydown.enter", run)
        chart = view.setting("charted", "Chart", charted)
        button("Run the sweep", run, main=True)
    complaint = view.complaint()
    values.on_value_change(lambda: complaint.set_text(""))
    view.follow(values, lambda: rule.value, propose)
    view.outcome(tasks.SWEEP, show)


def studies_panel(view: LivePage) -> None:
    def show(found: list[tuple[Study, str]]) -> None:
        if not found:
            words("This game has no cards or studies of its own.", "stale")
        for study, markup in found:
            with box("study"):
                with box("bar"):
                    words(view.reword(study.question), "spring", "h2")
                    view.download_button(study.question, study, f"Download table: {study.question}")
                parts.chart(markup)

    for remedy in remedies_for(view.state.game):
        with box("bar"):
            words(remedy.description, "intro spring")
            button(remedy.label, partial(view.start, tasks.REMEDY, remedy))
    view.outcome(tasks.REMEDY, lambda answer: _remedied(view, *answer))
    with box("bar"):
        cards = "What each card is worth, and the game's other questions of strategy."
        words(cards if view.state.form.tables else "How these rules are best played.", "intro spring")
        button("Work them out", partial(view.start, tasks.STUDIES), main=True)
    view.outcome(tasks.STUDIES, show)


def _remedied(view: LivePage, found: Remedied, markup: str) -> None:
    with box("study"):
        with box("bar"):
            words("What it found", "spring", "h3")
            apply = partial(view.do, "the rebalancing", partial(State.changed, game=found.best))
            button("Apply these changes", apply, main=True).set_visibility(found.best != view.state.game)
        parts.chart(markup)


def playtests_panel(view: LivePage) -> None:
    def run() -> None:
        view.start(tasks.PLAYTESTS, {each.name: each.game for each in view.workspace.store.variants() if each.game})

    async def take(sheet: Upload) -> None:
        view.do(f"the upload of {sheet.name}", lambda state: replace(state, score_sheet=sheet))
        run()

    def use_pace(seconds: str) -> None:
        view.do("the change to the pace", lambda state: replace(state, pace=f"{seconds} s"))
        parts.tell(f"The pace is now {seconds} seconds, and the figures give minutes.")

    def show(answer: tuple[Playtests, str, list[str]]) -> None:
        found, markup, warnings = answer
        words(view.reword(found.headline), tag="h2")
        for warning in warnings:
            parts.problem(warning)
        rows = [[view.reword(first), *cells] for first, *cells in found.rows]
        parts.table([*map(parts.sentence, found.columns)], rows)
        for caveat in found.caveats:
            words(view.reword(caveat), "finding")
        with box("bar"):
            if found.seconds_per_round:
                seconds = f"{found.seconds_per_round.value:.3g}"
                button(f"Use this pace, {seconds} seconds", partial(use_pace, seconds))
            view.download_button("playtests", found)
        parts.chart(markup)

    def again() -> None:
        if sheet := view.state.score_sheet:
            button(f"Judge {sheet.name:.30} again", run)

    words("Set the scores from your table beside what these rules lead to. A row of the sheet is a match.", "intro")
    with box("bar"):
        parts.uploader("Upload a score sheet…", parts.SHEETS, take, view.workspace.announce, main=True)
        view.watch(lambda: view.state.score_sheet, again)
        button("Download a blank sheet", lambda: ui.download.content(written("a.xlsx", blank_sheet), "playtests.xlsx"))
    view.outcome(tasks.PLAYTESTS, show)


def match_panel(view: LivePage) -> None:
    def number() -> int:
        kept = view.workspace.settings.get("match")
        return kept if isinstance(kept, int) else 0

    with box("bar"):
        players = partial(policies_of, view, "the player above")
        seats = [view.setting(seat, seat.capitalize(), players) for seat in ("first seat", "second seat")]
        button("Another match", lambda: view.remember("match", number() + 1), main=True)
    view.outcome(tasks.MATCH, lambda answer: _story(view, *answer), lambda: (seats[0].value, seats[1].value, number()))


def _story(view: LivePage, told: Replay, markup: str) -> None:
    reword = view.state.form.labels.reword
    steps = [("", told.opening), *(("{}–{}".format(*step.score), step.lines) for step in told.steps)]
    with box("split even"):
        with box("story", "ol").props("tabindex=0 aria-label='The match, roll by roll'"):
            for score, lines in steps:
                if score or lines:
                    with box(tag="li"):
                        words(reword("\n".join(lines)))
                        words(score, tag="b")
        with box():
            parts.chart(markup)
            first, second = seat_names(told.policies)
            parts.notes(
                [reword(f"Match {told.match} of seed {told.seed}. Scores are {first}'s first, then {second}'s.")]
            )
            story = reword(f"{told}\n").encode()
            button("Download the story", partial(ui.download.content, story, f"{view.file_name('match')}.txt"))
