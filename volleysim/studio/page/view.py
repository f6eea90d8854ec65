"""One tab's view of a workspace: it redraws each part when what that part shows has changed."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from nicegui import ui
from pydantic import JsonValue

from volleysim.core.errors import VolleysimError
from volleysim.core.saved import Saved
from volleysim.files.text import assumed_encoding
from volleysim.studio.page import parts
from volleysim.studio.page.parts import box, button, words
from volleysim.studio.state import State
from volleysim.studio.transfers import slug
from volleysim.studio.work.tasks import Task
from volleysim.studio.work.workers import QueuedJob
from volleysim.studio.workspace import Workspace

T = TypeVar("T")

_COMPILING = "Compiling for this computer, which happens once and can take a minute. You can go on editing."
_PUT_AWAY = "Something has changed since this was {}. Run it again, or undo."
#: A tab that is gone for less than this is being reloaded.
_RELOAD_SECONDS = 5


class LivePage:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._updates: list[tuple[ui.element, Callable[[], None]]] = []
        self._arrive()
        client = ui.context.client
        client.on_connect(self._arrive)
        client.on_disconnect(self.leave)
        client.on_delete(lambda: workspace.tabs.pop(self._refresh, None))

    def _arrive(self) -> None:
        self.workspace.tabs[self._refresh] = True
        self.workspace.studio.drop_abandoned_jobs()
        self._refresh()

    def leave(self) -> None:
        if self._refresh in self.workspace.tabs:
            self.workspace.tabs[self._refresh] = False
        asyncio.get_running_loop().call_later(_RELOAD_SECONDS, self.workspace.studio.drop_abandoned_jobs)

    def _refresh(self) -> None:
        for element, update in list(self._updates):
            if not element.is_deleted:
                update()
        self._updates = [each for each in self._updates if not each[0].is_deleted]

    @property
    def state(self) -> State:
        return self.workspace.state

    # Words.

    def reword(self, text: str) -> str:
        """One of the library's sentences, with the form's labels for its names."""
        return parts.sentence(self.state.form.labels.reword(text))

    def explain(self, error: VolleysimError) -> str:
        return parts.sentence(self.state.form.labels.explain(error))

    def file_name(self, what: str) -> str:
        return slug(f"{self.workspace.kind} {what}")

    # Following the work.

    def follow(self, element: ui.element, read: Callable[[], T], apply: Callable[[T], object]) -> None:
        """Call `apply` with what `read` gives, now and whenever that changes, for as long as `element` is there."""
        shown: list[T] = []

        def update() -> None:
            if shown != [now := read()]:
                shown[:] = [now]
                apply(now)

        self._updates.append((element, update))
        update()

    def watch(self, read: Callable[[], object], draw: Callable[[], object], classes: str = "") -> ui.element:
        """A part that is drawn afresh whenever `read` gives something else."""
        holder = box(classes)

        def redraw(_: object) -> None:
            holder.clear()
            with holder:
                draw()

        self.follow(holder, read, redraw)
        return holder

    def enable(self, control: ui.button, when: Callable[[], object]) -> None:
        self.follow(control, lambda: bool(when()), control.set_enabled)

    def complaint(self) -> ui.label:
        """A place for a problem, which goes as soon as the work changes."""
        line = ui.label().classes("problem").props("role=alert")
        self.follow(line, lambda: self.state, lambda _: line.set_text(""))
        return line

    # Changing it.

    @contextmanager
    def refusals(self, complain: Callable[[str], object] | None = None) -> Iterator[None]:
        """What is refused in here goes no further, and is explained: by default, at the top of the page."""
        try:
            yield
        except VolleysimError as error:
            (complain or self.workspace.announce)(self.explain(error))

    def do(self, what: str, change: Callable[[State], State]) -> None:
        with self.refusals():
            self.workspace.do(what, change)

    async def read(self, reader: Callable[[], T]) -> T:
        """Read an upload while the page goes on."""
        with assumed_encoding(self.workspace.studio.encoding):
            return await asyncio.to_thread(reader)

    def remember(self, name: str, value: JsonValue) -> None:
        """Keep what a panel's own control is set to."""
        if value is not None and value != self.workspace.settings.get(name):
            self.workspace.settings[name] = value
            self.workspace.keep()

    def setting(
        self, name: str, label: str, options: Callable[[], Mapping[T, str]], usual: JsonValue = None, **more: Any
    ) -> ui.select:
        """A choice that is remembered. While it is not among the options, the `usual` one or the first stands in."""

        def now() -> tuple[Mapping[T, str], object]:
            offered, kept = options(), self.workspace.settings.get(name, usual)
            if isinstance(kept, list):
                return offered, [each for each in kept if each in offered]
            return offered, next(each for each in (kept, usual, *offered) if each in offered)

        def choose(value: JsonValue) -> None:
            if value != now()[1]:
                self.remember(name, value)

        made = parts.chooser(label, now()[0], value=now()[1], on_change=lambda event: choose(event.value), **more)
        self.follow(made, now, lambda both: made.set_options(dict(both[0]), value=both[1]))
        return made

    # The jobs.

    def start(self, task: Task[T], *more: object) -> QueuedJob[T]:
        job = self.workspace.start(task, *more)
        self.workspace.refresh()
        return job

    def forget(self, task: Task[T]) -> None:
        self.workspace.forget(task)
        self.workspace.refresh()

    def answer(self, task: Task[T], *more: object) -> T | None:
        """Only ever that for the work as it now is. It is asked for if need be."""
        job = self.workspace.current(task, *more)
        return job.answer if job.state == "done" else None

    def progress(self, task: Task[T]) -> None:
        """How far the task's job has got, and the button that stops it. It is hidden unless the job is busy."""

        def status() -> tuple[str, float | None] | None:
            job = self.workspace.job(task)
            return (self._status(task, job), job.status.share) if job and job.busy else None

        def show(now: tuple[str, float | None] | None) -> None:
            line.set_visibility(now is not None)
            if now is not None:
                label.set_text(now[0])
                bar.set_value(now[1] or 0)
                bar.props(**{"remove" if now[1] else "add": "indeterminate"})

        def cancel() -> None:
            if job := self.workspace.job(task):
                job.cancel()
            self.workspace.refresh()

        with box("working") as line:
            bar = ui.linear_progress(show_value=False, size="6px").props("rounded aria-label=Progress")
            label = ui.label().props("role=status")
            button("Cancel", cancel, label=f"Cancel {task.doing.lower()}")
        self.follow(line, status, show)

    def _status(self, task: Task[T], job: QueuedJob[T]) -> str:
        if job.stopping:
            return "Stopping…"
        if job.state == "queued":
            other = self.workspace.worker(task).busy_with
            return f"{task.doing}: starting up…" if other in ("", job.name) else f"{task.doing}: waiting for {other}…"
        tally, _, compiling, seconds = job.status
        details = ", ".join(filter(None, [tally, f"{seconds} s" if seconds > 1 else ""]))
        return " ".join(filter(None, [f"{task.doing}…", details, f"· {_COMPILING}" if compiling else ""]))

    def outcome(
        self, task: Task[T], draw: Callable[[T], object], more: Callable[[], tuple[object, ...]] | None = None
    ) -> None:
        """A job's progress, and then its answer or why there is none. `more` gives the job's other arguments."""
        workspace = self.workspace

        def ended() -> tuple[QueuedJob[T], bool] | None:
            job = workspace.job(task)
            if job is None or job.busy:
                return None
            return job, workspace.is_current(task) and (more is None or job.more == more())

        def show() -> None:
            if (now := ended()) is None:
                return
            job, current = now
            if not current:
                fate = "worked out, so it is put away" if job.state == "done" else "begun, so it was stopped"
                words("" if job.problem else _PUT_AWAY.format(fate), "stale")
            elif job.state != "done":
                parts.problem(self.explain(job.problem)) if job.problem else words("Cancelled.", "stale")
                if task.follows:
                    button("Try again", partial(self.forget, task))
            elif job.answer is not None:
                draw(job.answer)

        if task.follows:  # The job must be current before anything of it is drawn.
            self.follow(box("unseen"), lambda: workspace.current(task, *(more() if more else ())), id)
        self.progress(task)
        self.watch(ended, show, "outcome")

    def download_button(self, name: str, subject: Saved, label: str = "") -> None:
        button("Download table", partial(parts.download_frame, self.file_name(name), subject), label=label)
