"""The work on each game: its state, its history, and the jobs about it. Every tab on a game shows one workspace."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from volleysim.core.errors import VolleysimError
from volleysim.core.game import Game
from volleysim.files.text import named_encoding
from volleysim.studio.keeping import WorkFile
from volleysim.studio.state import State
from volleysim.studio.variants import VariantStore, kind_of
from volleysim.studio.work.tasks import Task
from volleysim.studio.work.workers import QueuedJob, Worker

T = TypeVar("T")

MAX_UNDO = 100


class UndoStep(NamedTuple):
    """The state on the other side of something that was done."""

    state: State
    #: Such as "the change to Points to win".
    what: str
    #: Which spell of typing in a box made it, if one did.
    typing: str = ""


class Studio:
    """A workspace for each game. They share a worker for answers that follow each edit, and one for long work."""

    def __init__(self, games: list[Game], folder: Path) -> None:
        self.folder, self.encoding = folder, named_encoding()
        self.quick, self.slow = Worker(self.encoding), Worker(self.encoding)
        self.workspaces: dict[str, Workspace] = {}
        for game in games:
            self.workspace_for(game)

    def workspace_for(self, game: Game) -> Workspace:
        if (kind := kind_of(game)) not in self.workspaces:
            self.workspaces[kind] = Workspace(self, game)
        return self.workspaces[kind]

    def refresh(self) -> None:
        for workspace in self.workspaces.values():
            workspace.refresh()

    def drop_abandoned_jobs(self) -> None:
        """Those of the games that no tab shows, while a tab shows another."""
        if any(workspace.watched for workspace in self.workspaces.values()):
            for workspace in self.workspaces.values():
                if not workspace.watched:
                    workspace.drop_jobs(lambda task: True)

    def close(self) -> None:
        self.quick.close()
        self.slow.close()


class Workspace:
    def __init__(self, studio: Studio, game: Game) -> None:
        self.studio, self.kind, self.title, self.start_rules = studio, kind_of(game), game._rules_class().title, game
        self.store = VariantStore(studio.folder, game)
        self._file = WorkFile(self.store, game)
        self.state, self.settings = self._file.resume(), self._file.settings
        #: What the top of the page says, until the next thing is done.
        self.notice = " ".join(self._file.news)
        self.past: deque[UndoStep] = deque(maxlen=MAX_UNDO)
        self.future: deque[UndoStep] = deque()
        #: What redraws each tab, and whether its browser is there.
        self.tabs: dict[Callable[[], None], bool] = {}
        self._jobs: dict[Task[Any], QueuedJob[Any]] = {}

    @property
    def watched(self) -> bool:
        return any(self.tabs.values())

    def refresh(self) -> None:
        """Have every tab show the work as it now is."""
        for redraw, present in list(self.tabs.items()):
            if present:
                redraw()

    def announce(self, notice: str) -> None:
        self.notice = notice
        self.refresh()

    def keep(self) -> None:
        """Show the work, and put it on disk. No tab hears of either until both are done."""
        self.refresh()
        try:
            self._file.write(self.state)
        except VolleysimError as error:
            self.announce(f"Your work is not being kept on disk: {error.cause}")

    # The history.

    def do(self, what: str, change: Callable[[State], State], typing: str = "") -> None:
        """One step. What is typed in one spell is one step too, so a half-typed value leaves nothing behind."""
        again = bool(typing and self.past and self.past[-1].typing == typing)
        before = self.past[-1].state if again else self.state
        self._enter(after := change(before))
        if again:
            self.past.pop()
        if after != before:
            self.past.append(UndoStep(before, what, typing))
            self.future.clear()
        self.keep()

    def undo(self) -> str:
        """Returns what was undone, or nothing. So does `redo`."""
        return self._travel(self.past, self.future)

    def redo(self) -> str:
        return self._travel(self.future, self.past)

    def _travel(self, source: deque[UndoStep], behind: deque[UndoStep]) -> str:
        if not source:
            return ""
        left = self.state
        self._enter(source[-1].state)
        behind.append(UndoStep(left, source.pop().what))
        self.keep()
        return behind[-1].what

    def _enter(self, state: State) -> None:
        for path in state.moved[len(self.state.moved) :]:
            self.store.move(path)
        for path in self.state.moved[len(state.moved) :]:
            self.store.move(self.store.opposite(path))
        self.state, self.notice = state, ""
        self.drop_jobs(lambda task: not self.is_current(task))

    # The jobs.

    def job(self, task: Task[T]) -> QueuedJob[T] | None:
        return self._jobs.get(task)

    def is_current(self, task: Task[T]) -> bool:
        """Whether its job is about the work as it now is."""
        return task in self._jobs and self._jobs[task].basis == task.needs(self.state)

    def start(self, task: Task[T], *more: object) -> QueuedJob[T]:
        """In place of any earlier job for this task. `more` are the arguments that the state does not give."""
        self.forget(task)
        basis = task.needs(self.state)
        news = partial(asyncio.get_running_loop().call_soon_threadsafe, self.studio.refresh)
        job = QueuedJob(partial(task.answer, *basis, *more), f"{task.what} for {self.title}", news, basis, more)
        self._jobs[task] = job
        self.worker(task).submit(job)
        return job

    def worker(self, task: Task[T]) -> Worker:
        return self.studio.quick if task.follows else self.studio.slow

    def current(self, task: Task[T], *more: object) -> QueuedJob[T]:
        """The job that answers this very question, started now if need be."""
        asked = self.is_current(task) and self._jobs[task].more == more
        return self._jobs[task] if asked else self.start(task, *more)

    def forget(self, task: Task[T]) -> None:
        if task in self._jobs:
            self._jobs.pop(task).cancel()

    def drop_jobs(self, pointless: Callable[[Task[Any]], bool]) -> None:
        """Stop those that are busy and pointless. What follows the edits is asked again when it is next seen."""
        for task, job in list(self._jobs.items()):
            if job.busy and not task.lasts and pointless(task):
                job.cancel()
                if task.follows:
                    self.forget(task)
