"""The report: ordering it, and downloading it when it is ready."""

from __future__ import annotations

from functools import partial

from nicegui import ui

from volleysim.studio.page import parts
from volleysim.studio.page.parts import box, button, words
from volleysim.studio.page.view import View
from volleysim.studio.work.tasks import REPORT
from volleysim.studio.work.workers import Job


class ReportLine:
    """The tab that ordered the report gets it at once. In every tab it waits until it is dismissed."""

    def __init__(self, view: View) -> None:
        self._view, self._dialog = view, ui.dialog()
        self._ordered: Job[bytes] | None = None
        with box("report"):
            view.progress(REPORT)
            view.watch(self._ended, self._show)

    def ask(self) -> None:
        view, settings = self._view, self._view.workspace.settings

        def order() -> None:
            self._dialog.close()
            self._ordered = view.workspace.start(REPORT, (title.value or "").strip(), (notes.value or "").strip())
            view.workspace.refresh()

        self._dialog.clear()
        with self._dialog, box("sheet"):
            words("A report on these rules", tag="h2")
            title = parts.entry("Title, if any", value=settings.get("title", "")).props("autofocus")
            notes = parts.entry("Notes for its readers, if any", value=settings.get("notes", "")).props("autogrow")
            title.on("keydown.enter", order)
            for name, each in ("title", title), ("notes", notes):
                each.on_value_change(lambda event, name=name: view.remember(name, event.value))
            red = view.state.refused or view.state.brief.problems
            parts.notes(
                ["It has this page's player, goals and baseline.", "What is in red is left out." if red else ""]
            )
            with box("bar"):
                button("Write the report", order, main=True)
                button("Not now", self._dialog.close)
        self._dialog.open()

    def _ended(self) -> tuple[Job[bytes], bool] | None:
        job = self._view.workspace.job(REPORT)
        return (job, self._view.workspace.is_current(REPORT)) if job and not job.busy else None

    def _show(self) -> None:
        if (ended := self._ended()) is None:
            return
        view, (job, current) = self._view, ended
        if job.answer is None and not (job.problem and current):
            return
        with box("working"):
            if job.problem:
                parts.problem(f"There is no report. {view.explain(job.problem)}")
            elif job.answer:
                download = partial(ui.download.content, job.answer, f"{view.file_name('report')}.html")
                words(
                    "The report is ready." if current else "The report is ready. It is from before your last changes."
                )
                button("Download it", download, main=True)
                if job is self._ordered:
                    self._ordered = None
                    download()
            button("Dismiss", self._dismiss)

    def _dismiss(self) -> None:
        self._view.workspace.forget(REPORT)
        self._view.workspace.refresh()
