"""One tab's view of a desk: it redraws each part when what that part shows has changed."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeVar

from nicegui import ui

from volleysim.studio.desk import Desk
from volleysim.studio.page import parts
from volleysim.studio.page.parts import box, button, words
from volleysim.studio.shelf import kind_of
from volleysim.studio.transfers import slug
from volleysim.studio.work.workers import Job

T = TypeVar("T")

COMPILING = "Compiling for this computer. This happens once for each game and can take a minute. You can go on editing."


class View:
    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self._updates: list[tuple[ui.element, Callable[[], None]]] = []
        desk.listeners.append(self._refresh)
        ui.context.client.on_delete(lambda: desk.listeners.remove(self._refresh))

    def _refresh(self) -> None:
        for element, update in list(self._updates):
            if not element.is_deleted:
                update()
        self._updates = [each for each in self._updates if not each[0].is_deleted]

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

    def setting(self, name: str, label: str, options: Mapping[Any, str], usual: Any, **more: Any) -> ui.select:
        """A choice that the desk keeps in its `settings`."""
        settings = self.desk.settings
        kept = settings.get(name, usual)
        fits = all(each in options for each in (kept if isinstance(kept, list) else [kept]))
        settings[name] = kept if fits else usual

        def choose(value: Any) -> None:
            if value is not None and value != settings[name]:
                settings[name] = value
                self.desk.tell()

        made = parts.chooser(label, options, value=settings[name], on_change=lambda event: choose(event.value), **more)
        self.follow(made, lambda: settings[name], made.set_value)
        return made

    def file_name(self, what: str) -> str:
        return slug(f"{kind_of(self.desk.game)} {what}")

    def progress(self, name: str, doing: str) -> None:
        """How far the job of this name has got, and the button that stops it. It is hidden unless the job is busy."""

        def status() -> tuple[str, float | None] | None:
            job = self.desk.jobs.get(name)
            return (_status(job, doing), job.status.share) if job and job.busy else None

        def show(now: tuple[str, float | None] | None) -> None:
            line.set_visibility(now is not None)
            if now is not None:
                label.set_text(now[0])
                bar.set_value(now[1] or 0)
                bar.props(**{"remove" if now[1] else "add": "indeterminate"})

        with box("working") as line:
            bar = ui.linear_progress(show_value=False, size="6px").props("rounded aria-label=Progress")
            label = ui.label().props("role=status")
            button("Cancel", partial(self.desk.cancel, name), label=f"Cancel {doing.lower()}")
        self.follow(line, status, show)

    def outcome(self, name: str, basis: Callable[[], object] | None, draw: Callable[[Any], object]) -> None:
        """A job's answer, or why there is none. With no `basis`, the job is kept current and can be tried again."""

        def state() -> tuple[Job, str, bool] | None:
            job = self.desk.jobs.get(name)
            return (job, job.state, basis is None or job.basis == basis()) if job and not job.busy else None

        def show() -> None:
            if (now := state()) is None:
                return
            job, _, current = now
            if job.state == "done" and current:
                draw(job.answer)
            elif job.state == "done":
                words(
                    "Something has changed since this was worked out, so it is put away. Run it again, or undo.",
                    "stale",
                )
            elif current:
                parts.problem(job.problem) if job.problem else words("Cancelled.", "stale")
                if basis is None:
                    button("Try again", partial(self.desk.retry, name))

        self.watch(state, show, "outcome")


def _status(job: Job, doing: str) -> str:
    if job.stopping:
        return "Stopping…"
    if job.state != "running":
        return f"{doing}: starting up…" if job.state == "starting" else f"{doing}: waiting its turn…"
    if job.status.compiling:
        return COMPILING
    details = [job.status.tally, f"{job.status.seconds} s" * (job.status.seconds > 1)]
    return f"{doing}… {', '.join(filter(None, details))}".rstrip()
