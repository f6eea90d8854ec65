"""The report. The tab that ordered it gets it at once, and in every tab it waits until it is dismissed."""

from __future__ import annotations

from functools import partial

from nicegui import ui

from volleysim.studio.page import parts
from volleysim.studio.page.parts import box, button, words
from volleysim.studio.page.view import LivePage
from volleysim.studio.work.tasks import REPORT
from volleysim.studio.work.workers import QueuedJob


def ask(view: LivePage) -> None:
    def order() -> None:
        dialog.close()
        job = view.start(REPORT, (title.value or "").strip(), (notes.value or "").strip())
        with ui.context.client.content:
            view.watch(lambda: job.answer, partial(_download, view, job), "unseen")

    settings, red = view.workspace.settings, view.state.refused or view.state.brief.problems
    with parts.dialog("A report on these rules") as dialog:
        title = parts.entry("Title, if any", value=settings.get("title", "")).props("autofocus")
        notes = parts.entry("Notes for its readers, if any", value=settings.get("notes", "")).props("autogrow")
        title.on_value_change(lambda: view.remember("title", title.value)).on("keydown.enter", order)
        notes.on_value_change(lambda: view.remember("notes", notes.value))
        parts.notes(["It has this page's player, goals and baseline.", "What is in red is left out." if red else ""])
        with box("bar"):
            button("Write the report", order, main=True)
            button("Not now", dialog.close)


def status_line(view: LivePage) -> None:
    def ended() -> tuple[QueuedJob[bytes] | None, bool]:
        job = view.workspace.job(REPORT)
        return (job, view.workspace.is_current(REPORT)) if job and not job.busy else (None, False)

    def show() -> None:
        job, current = ended()
        if job is None or not (job.answer or (job.problem and current)):
            return
        with box("working"):
            if job.problem:
                parts.problem(f"There is no report. {view.explain(job.problem)}")
            else:
                words(f"The report is ready.{'' if current else ' It is from before your last changes.'}")
                button("Download it", partial(_download, view, job), main=True)
            button("Dismiss", partial(view.forget, REPORT))

    with box("report"):
        view.progress(REPORT)
        view.watch(ended, show)


def _download(view: LivePage, job: QueuedJob[bytes]) -> None:
    if job.answer:
        ui.download.content(job.answer, f"{view.file_name('report')}.html")
