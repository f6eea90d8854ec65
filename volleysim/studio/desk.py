"""What is being worked on: the rules, their baseline, and the jobs about them. Every tab on a game shows one desk."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from volleysim.core.errors import VolleysimError
from volleysim.core.game import Game, one_set
from volleysim.edits.changes import differences
from volleysim.studio import entries
from volleysim.studio.form import NAME, counts_of, form_of
from volleysim.studio.shelf import Shelf, kind_of
from volleysim.studio.work import questions
from volleysim.studio.work.workers import Job, Worker

MAX_UNDO = 100
FIGURES = "figures"


class Refusal(NamedTuple):
    """What was typed in a box, and why it was not taken."""

    text: str
    problem: str


class Studio:
    """A desk for each game. They share a worker for answers that follow each edit, and one for long work."""

    def __init__(self, games: list[Game], folder: Path) -> None:
        self.folder, self.quick, self.slow = folder, Worker(), Worker()
        self.desks: dict[str, Desk] = {}
        for game in games:
            self.desk_for(game)

    def desk_for(self, game: Game) -> Desk:
        if (kind := kind_of(game)) not in self.desks:
            self.desks[kind] = Desk(self, game)
        return self.desks[kind]

    def close(self) -> None:
        self.quick.close()
        self.slow.close()


class Desk:
    def __init__(self, studio: Studio, game: Game) -> None:
        self.studio, self.kind, self.shelf = studio, kind_of(game), Shelf(studio.folder, game)
        self.game = self.baseline = game
        #: Who plays both sides. None is the game's usual policy.
        self.policy: str | None = None
        #: Seconds for each round.
        self.pace: float | None = None
        #: By metric, as typed. With none, the brief is the default.
        self.goals: dict[str, str] = {}
        #: By path, for the rules; and by metric or "pace", for the brief.
        self.refused: dict[str, Refusal] = {}
        self.refused_goals: dict[str, Refusal] = {}
        #: What the panels' own controls are set to.
        self.settings: dict[str, Any] = {}
        self.past: deque[tuple[Game, Game]] = deque(maxlen=MAX_UNDO)
        self.future: list[tuple[Game, Game]] = []
        self.jobs: dict[str, Job] = {}
        self.listeners: list[Callable[[], None]] = []
        self._following: set[str] = set()

    @property
    def title(self) -> str:
        return str(one_set(self.game).title)

    def tell(self) -> None:
        """Have every tab show the desk as it now is."""
        self.keep_current(FIGURES, questions.figures, self.game, self.baseline, self.policy, self.pace)
        for listener in list(self.listeners):
            listener()

    # The rules.

    def edit(self, path: str, text: str) -> None:
        """Take what was typed in a box, or note why not. A value that was refused may fit now, so it is tried again."""
        editable = form_of(self.game).editable
        if path not in editable:  # Another tab has taken its card out.
            return self.tell()
        waiting = {key: each.text for key, each in self.refused.items() if key in editable and key != path}
        game, self.refused = self.game, {}
        for other in waiting:  # Two values may each be wrong without the other.
            with suppress(VolleysimError):
                game = _typed_in(game, {other: waiting[other], path: text})
                del waiting[other]
                break
        else:
            waiting = {path: text} | waiting
        for key, typed in waiting.items():
            try:
                game = _typed_in(game, {key: typed}) if key in form_of(game).editable else game
            except VolleysimError as error:
                self.refused[key] = Refusal(typed, str(error))
        # A table's entry that is set back to 0 is no change, though the baseline may leave it out.
        self._move_to(game if differences(self.baseline, game) else self.baseline, self.baseline)

    def take(self, game: Game) -> None:
        """Work on other rules of this game."""
        self.refused = {}
        self._move_to(game, self.baseline)

    def take_baseline(self, baseline: Game) -> None:
        self._move_to(self.game, baseline)

    def undo(self) -> None:
        """What was refused is cleared first."""
        if self.past and not self.refused:
            self.future.append((self.game, self.baseline))
            self.game, self.baseline = self.past.pop()
        self.refused = {}
        self.tell()

    def redo(self) -> None:
        if self.future:
            self.past.append((self.game, self.baseline))
            (self.game, self.baseline), self.refused = self.future.pop(), {}
        self.tell()

    def _move_to(self, game: Game, baseline: Game) -> None:
        if (game, baseline) != (self.game, self.baseline):
            self.past.append((self.game, self.baseline))
            self.game, self.baseline, self.future = game, baseline, []
        self.tell()

    # The jobs.

    def start(self, name: str, question: Callable[[], Any], basis: Any, worker: Worker | None = None) -> None:
        """In place of any job of this name. `basis` is what its answer holds for."""
        if name in self.jobs:
            self.jobs[name].cancel()
        self.jobs[name] = Job(question, basis, partial(asyncio.get_running_loop().call_soon_threadsafe, self.tell))
        (worker or self.studio.slow).submit(self.jobs[name])

    def keep_current(self, name: str, function: Callable[..., Any], *arguments: Any) -> Job:
        """The job that answers this very question, started now if need be."""
        if name not in self.jobs or self.jobs[name].basis != arguments:
            if name == FIGURES:  # They come first. What else was to follow the edits is asked again when it is seen.
                for other in [key for key, job in self.jobs.items() if job.busy and key in self._following]:
                    self.jobs.pop(other).cancel()
            self._following.add(name)
            self.start(name, partial(function, *arguments), arguments, self.studio.quick)
        return self.jobs[name]

    def cancel(self, name: str) -> None:
        if name in self.jobs:
            self.jobs[name].cancel()
        self.tell()

    def retry(self, name: str) -> None:
        """For a job that is kept current."""
        self.jobs.pop(name, None)
        self.tell()


def _typed_in(game: Game, texts: Mapping[str, str]) -> Game:
    changes, editable = {}, form_of(game).editable
    for path, text in texts.items():
        leaf = editable[path]
        changes[path] = entries.value_of(leaf, text)
        if leaf.card and path == f"{leaf.field}.{leaf.card}.{NAME}":
            changes |= counts_of(game, leaf.field, leaf.card, changes[path])
    return game.replace(**changes)
