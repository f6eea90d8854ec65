"""The panels that look closer: a sweep, what the cards are worth, playtests, and one match."""

from __future__ import annotations

from functools import partial

from nicegui import ui

from volleysim.analysis import ALL_METRICS, METRICS, Sweep
from volleysim.core.errors import VolleysimError
from volleysim.core.replay import Replay, seat_names
from volleysim.core.study import Study
from volleysim.playtesting import Playtests, blank_sheet
from volleysim.studio import entries
from volleysim.studio.form import form_of
from volleysim.studio.page import parts
from volleysim.studio.page.figures import USUAL, policies_of
from volleysim.studio.page.goals import PACE, set_goal
from volleysim.studio.page.parts import box, button, words
from volleysim.studio.page.view import View
from volleysim.studio.transfers import Upload, written
from volleysim.studio.work import questions

SWEEP, STUDIES, PLAYTESTS, MATCH = "sweep", "studies", "playtests", "match"
_MOST_SWEPT = 60


def sweep_panel(view: View) -> None:
    desk, settings = view.desk, view.desk.settings

    def dials() -> dict[str, str]:
        editable = form_of(desk.game).editable.values()
        return {leaf.path: leaf.label for leaf in editable if leaf.kind in ("whole", "number", "choice", "flag")}

    def propose(path: str) -> None:
        if settings.get("values for") != path:
            settings["values for"], settings["values"] = path, entries.sweep_text(form_of(desk.game).editable[path])
        values.set_value(settings["values"])

    def run() -> None:
        path, settings["values"] = settings["swept"], values.value
        try:
            tried = entries.sweep_values(form_of(desk.game).editable[path], values.value)
            values.error = (
                f"Try {_MOST_SWEPT} values at most, not {len(tried):,}." if len(tried) > _MOST_SWEPT else None
            )
        except VolleysimError as error:
            values.error = parts.sentence(str(error))
        if values.error is None:
            question = partial(questions.sweep, desk.game, path, tried, desk.policy, settings["swept figure"])
            desk.start(SWEEP, question, (desk.game, desk.policy))
            desk.tell()

    def show(answer: tuple[Sweep, list[str]]) -> None:
        found, charts = answer
        with box("charts"):
            for markup in charts:
                parts.chart(markup)
        labels = dials() | {name: metric.label for name, metric in ALL_METRICS.items()}
        labels["win_rate"] = labels["first_seat"]
        parts.table([labels.get(name, name) for name in found.columns], found.rows)
        button("Download table", partial(parts.download_frame, view.file_name(SWEEP), found))

    words("Try one rule at many values, with the others as they are now.", "intro")
    with box("bar top"):
        view.watch(dials, lambda: view.setting("swept", "Rule", dials(), next(iter(dials())), with_input=True), "wide")
        values = parts.entry("Values, such as 5..25 or 1, 2, 4", validation={}).classes("wide").on("keydown.enter", run)
        view.setting("swept figure", "Chart", {name: each.label for name, each in METRICS.items()}, "first_seat")
        button("Run the sweep", run, main=True)
    view.follow(values, lambda: settings["swept"], propose)
    view.progress(SWEEP, "Sweeping")
    view.outcome(SWEEP, lambda: (desk.game, desk.policy), show)


def studies_panel(view: View) -> None:
    desk = view.desk

    def run() -> None:
        desk.start(STUDIES, partial(questions.studies, desk.game), desk.game)
        desk.tell()

    def show(found: list[tuple[Study, str]]) -> None:
        if not found:
            words("This game has no cards or studies of its own.", "stale")
        for study, markup in found:
            with box("study"):
                with box("bar"):
                    words(study.question, "spring", "h2")
                    download = partial(parts.download_frame, view.file_name(study.question), study)
                    button("Download table", download, label=f"Download table: {study.question}")
                parts.chart(markup)

    with box("bar"):
        cards = "What each card is worth, and the game's other questions of strategy."
        words(cards if form_of(desk.game).tables else "How these rules are best played.", "intro spring")
        button("Work them out", run, main=True)
    view.progress(STUDIES, "Studying the rules")
    view.outcome(STUDIES, lambda: desk.game, show)


def playtests_panel(view: View) -> None:
    desk = view.desk

    def run(sheet: Upload) -> None:
        desk.settings["sheet"] = sheet
        saved = {variant.name: variant.game for variant in desk.shelf.variants() if variant.game}
        desk.start(
            PLAYTESTS, partial(questions.playtests, desk.game, sheet, desk.policy, saved), (desk.game, desk.policy)
        )
        desk.tell()

    def use_pace(seconds: str) -> None:
        set_goal(desk, PACE, seconds)
        parts.tell(f"The pace is now {seconds} seconds, and the figures give minutes.")

    def show(answer: tuple[Playtests, str, list[str]]) -> None:
        found, markup, warnings = answer
        words(parts.sentence(found.headline), tag="h2")
        for warning in warnings:
            parts.problem(warning)
        rows = [[parts.sentence(parts.plainly(first)), *cells] for first, *cells in found.rows]
        parts.table([*map(parts.sentence, found.columns)], rows)
        for caveat in found.caveats:
            words(caveat, "finding")
        with box("bar"):
            if found.seconds_per_round:
                seconds = f"{found.seconds_per_round.value:.3g}"
                button(f"Use this pace, {seconds} seconds", partial(use_pace, seconds))
            button("Download table", partial(parts.download_frame, view.file_name(PLAYTESTS), found))
        parts.chart(markup)

    words("Set the scores from your table beside what these rules lead to. A row of the sheet is a match.", "intro")
    with box("bar"):
        parts.uploader("Upload a score sheet…", parts.SHEETS, run, main=True)
        view.enable(button("Judge it again", lambda: run(desk.settings["sheet"])), lambda: "sheet" in desk.settings)
        button("Download a blank sheet", lambda: ui.download.content(written("a.xlsx", blank_sheet), "playtests.xlsx"))
    view.progress(PLAYTESTS, "Judging the playtests")
    view.outcome(PLAYTESTS, lambda: (desk.game, desk.policy), show)


def match_panel(view: View) -> None:
    desk, settings = view.desk, view.desk.settings

    def another() -> None:
        settings["match"] = settings.get("match", 0) + 1
        desk.tell()

    def ask() -> object:
        players = (settings[seat] or None for seat in ("first seat", "second seat"))
        return desk.keep_current(MATCH, questions.match, desk.game, *players, settings.get("match", 0))

    with box("bar") as controls:
        for seat in "first seat", "second seat":
            view.setting(seat, seat.capitalize(), policies_of(desk), desk.policy or USUAL)
        button("Another match", another, main=True)
    view.follow(controls, ask, id)  # The job must be current before anything of it is drawn.
    view.progress(MATCH, "Playing")
    view.outcome(MATCH, None, lambda answer: _story(view, *answer))


def _story(view: View, told: Replay, markup: str) -> None:
    with box("split even"):
        with box("story", "ol").props("tabindex=0 aria-label='The match, roll by roll'"):
            for score, lines in [("", told.opening), *((f"{a}–{b}", lines) for lines, (a, b), _ in told.steps)]:
                if score or lines:
                    with box(tag="li"):
                        words("\n".join(lines))
                        words(score, tag="b")
        with box():
            parts.chart(markup)
            names = seat_names(told.policies)
            parts.notes([f"Match {told.match} of seed {told.seed}. Scores are {names[0]}'s first, then {names[1]}'s."])
            button(
                "Download the story", lambda: ui.download.content(f"{told}\n".encode(), f"{view.file_name(MATCH)}.txt")
            )
