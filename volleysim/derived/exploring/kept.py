"""Keeping what was explored, for as long as the real phases still agree with it."""

from __future__ import annotations

import gc
import pickle
import threading
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields

from volleysim.core.errors import NotSolvableError
from volleysim.core.progress import Progress
from volleysim.core.race import Race
from volleysim.derived.exploring.constants import digest_of
from volleysim.derived.exploring.explored import Explored
from volleysim.derived.exploring.grid import first_grid, layout_of
from volleysim.derived.exploring.revising import Revised, unchanged
from volleysim.derived.exploring.runs import PhaseNotes, first_misfit, not_pure, shared_luck
from volleysim.derived.exploring.template import Nodes, Outgrown, Setting, Template, values_of
from volleysim.files.cache import DiskCache
from volleysim.phases.game import PhasedGame
from volleysim.phases.table import Call

#: So many graphs are kept, or fewer if together their templates have more nodes than this.
_KEPT, _KEPT_NODES = 12, 2_000_000
#: A template of one of our games is stored if it took so many runs, and so many of each game are remembered.
_WORTH_STORING, _STORED = 10_000, 32
_SOURCES = "core", "phases", "derived/exploring", "derived/nodes.py", "trolley", "championship"
_disk = DiskCache("graphs", _SOURCES, most_bytes=200_000_000)


@dataclass(eq=False)
class _Kept:
    kind: type
    race: Race
    template: Template
    found: Explored | NotSolvableError
    #: Of the user's code, or None for one of our games as it was written.
    digest: object = None

    @property
    def is_whole(self) -> bool:
        return isinstance(self.found, Explored) and not self.template.faults

    def fits(self, game: PhasedGame) -> bool:
        template, race = self.template, Race.of(game)
        as_first = template.setting.grid == first_grid(race) and isinstance(self.found, Explored)
        # A grid that had to grow did so for one start.
        if template.branches and not as_first and race != self.race:
            return False
        return unchanged(template.notes, template.values, values_of(game, template.setting)) == template.notes.keys()

    def misfit(self, game: PhasedGame) -> Call | None:
        template = self.template
        return first_misfit(game, template.first_call, template.notes, template.setting.has_stores)


#: Newest last.
_kept: list[_Kept] = []
_lock = threading.RLock()


def explored(game: PhasedGame) -> Explored:
    """Raises `NotSolvableError` if the game is too large, and `RulesError` if its phases are at fault."""
    with _lock:
        digest = digest_of(game)
        alike = [kept for kept in _kept if kept.kind is type(game) and kept.digest == digest]
        kept = next((kept for kept in reversed(alike) if kept.fits(game)), None)
        if kept and kept.misfit(game):
            _kept[:] = [kept for kept in _kept if kept not in alike]
            kept, alike = None, []
        try:
            if kept and isinstance(kept.found, Explored):
                layout_of(kept.template, Race.of(game))
        except Outgrown:
            kept = None
        kept = kept or _checked(game, [one.template for one in alike if one.is_whole], digest is None)
        digest = digest and digest_of(game)  # Running the phases may have filled a memo of the user's.
        for one in kept, *alike:
            one.digest = digest
        _kept[:] = [*(other for other in _kept if other is not kept), kept][-_KEPT:]
        while len(_kept) > 1 and sum(len(one.template.kinds) for one in _kept) > _KEPT_NODES:
            del _kept[0]
        if isinstance(kept.found, NotSolvableError):
            raise NotSolvableError(kept.found.cause, advice=kept.found.advice)
        layout_of(kept.template, Race.of(game))
        return kept.found


def _checked(game: PhasedGame, earlier: list[Template], storable: bool) -> _Kept:
    """Explore with every short cut and, if the real phases then disagree, with none."""
    luck = shared_luck()
    kept = _explore(game, earlier, storable, wary=False)
    if shared_luck() != luck or kept.misfit(game):  # The luck may have gone to another thread.
        kept = _explore(game, earlier, storable, wary=True)
        if call := kept.misfit(game):
            raise not_pure(call, "it no longer does what it did a moment ago")
    if storable and kept.template.runner.runs >= _WORTH_STORING and kept.is_whole:
        _store(kept.kind, kept.template)
    return kept


def _explore(game: PhasedGame, earlier: list[Template], storable: bool, wary: bool) -> _Kept:
    race = Race.of(game)
    setting = Setting(first_grid(race))
    with Progress(None, None, f"Exploring {game.title}", "runs") as bar, _no_collecting():
        while True:
            old = None if wary else _nearest(game, setting, earlier, storable)
            template = Revised(game, setting, old) if old else Template(game, setting, wary)
            found: Explored | NotSolvableError | None = None
            try:
                template.bar = bar
                template.begin()
                found = Explored(template)
                if isinstance(template, Revised):
                    template.release()
                if template.branches:
                    layout_of(template, race)
            except Outgrown as outgrown:
                setting = outgrown.args[0]
                if isinstance(found, Explored) and not template.faults:
                    earlier.append(template)
                continue
            except NotSolvableError as error:
                found = error.with_traceback(None)
            template.bar = None  # A template goes to workers, and a bar cannot.
            return _Kept(type(game), race, template, found)


@contextmanager
def _no_collecting() -> Iterator[None]:
    """Exploring makes millions of small objects that last, which the collector would keep looking through."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _nearest(game: PhasedGame, setting: Setting, earlier: list[Template], storable: bool) -> Nodes | None:
    """The template, in memory or on disk, that saves the most runs."""
    values = values_of(game, setting)

    def saved(notes: dict[object, PhaseNotes], old: dict[str, Hashable]) -> int:
        return sum(notes[phase].runs for phase in unchanged(notes, old, values))

    best = max(reversed(earlier), key=lambda one: saved(one.notes, one.values), default=None)
    most = saved(best.notes, best.values) if best else 0
    for key, notes, old in sorted(_index(type(game)) if storable else (), key=lambda entry: -saved(*entry[1:])):
        if saved(notes, old) > most and (contents := _disk.load(key)):
            return Nodes(**pickle.loads(contents))
    return best if most else None


def _index(kind: type) -> list[tuple[str, dict[object, PhaseNotes], dict[str, Hashable]]]:
    """Of each stored template of this game, newest first: its key, what its phases read, and the values of that."""
    contents = _disk.load(kind.__name__)
    return pickle.loads(contents) if contents else []


def _store(kind: type, template: Template) -> None:
    key = f"{kind.__name__} {template.values}"
    notes = {phase: PhaseNotes(noted.read, noted.runs) for phase, noted in template.notes.items()}
    index = [(key, notes, template.values), *(entry for entry in _index(kind) if entry[0] != key)]
    _disk.store(key, pickle.dumps({field.name: getattr(template, field.name) for field in fields(Nodes)}))
    _disk.store(kind.__name__, pickle.dumps(index[:_STORED]))
