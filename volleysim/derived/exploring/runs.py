"""Running phases for the template: what each one reads, whether it is pure, and a sample to check it by later."""

from __future__ import annotations

import random
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from volleysim.core.errors import RulesError, VolleysimError
from volleysim.core.race import Race
from volleysim.derived.exploring.spy import spy_on
from volleysim.derived.exploring.tracing import MAX_STEPS, Answers, Trace, TracingTable, WaryTable, loops_inside
from volleysim.derived.nodes import END, WRITE
from volleysim.phases.game import PhasedGame
from volleysim.phases.table import Call, opening
from volleysim.phases.values import identity

#: To show up a phase that is not pure, its first runs are each repeated many times, and later one in so many once.
#: In a small game every run is repeated.
_FIRST_RUNS, _REPEATS, _SPOT_CHECK, _SMALL_GAME = 6, 24, 64, 2000
#: The most runs of one phase that are kept as its sample.
_SAMPLE = 32
_PURITY = "Take all luck from table.roll, and keep what changes in arguments or in table.held."


class PhaseRun(NamedTuple):
    call: Call
    answers: Answers
    trace: Trace


@dataclass
class PhaseNotes:
    """What exploring has learnt of one phase."""

    #: The names of what it has read.
    read: set[str] = field(default_factory=set)
    runs: int = 0
    #: A run for each way that it has gone, and some more.
    sample: dict[Hashable, PhaseRun] = field(default_factory=dict)


def shared_luck() -> object:
    """The state of the `random` module, and of NumPy's global generator."""
    return random.getstate(), np.random.get_state()[1].tobytes(), np.random.get_state()[2]  # type: ignore[index]  # noqa: NPY002


class Runner:
    def __init__(self, game: PhasedGame, has_stores: bool, wary: bool) -> None:
        """To be `wary` is to use no spies, and to look at the shared random generators around every run."""
        self._game, self._wary = game, wary
        self.table = TracingTable(game.event_names(), Race.of(game), has_stores)
        self._second_table = WaryTable(game.event_names(), Race.of(game), has_stores)
        #: By phase, and under None for `begin`.
        self.notes: dict[object, PhaseNotes] = {}
        self._spies: dict[object, PhasedGame] = {}
        self.runs = 0

    def opening(self) -> Call:
        return opening(self._spy_for(None))

    def turn_to(self, call: Call) -> None:
        self.call, self._spy = call, self._spy_for(call[0])
        self.noted = self.notes[call[0]]

    def run(self, answers: Answers) -> Trace:
        """One run of the phase in hand."""
        noted = self.noted
        self.runs += 1
        noted.runs = runs = noted.runs + 1
        if len(answers) > MAX_STEPS:
            raise loops_inside(self.call)
        luck = self._wary and shared_luck()
        steps, following = trace = self.table.trace(self._spy, self.call, answers)
        way: Hashable = following and following[0]
        if steps:
            way = way, *[step[:2] for step in steps if END <= step[0] != WRITE]
        if not runs & runs - 1:
            way = runs
        if way not in noted.sample and len(noted.sample) < _SAMPLE:
            noted.sample[way] = PhaseRun(self.call, answers, (steps[:], following))
        suspect = runs <= _FIRST_RUNS or (self._wary and shared_luck() != luck)
        if suspect or not runs % _SPOT_CHECK or self.runs <= _SMALL_GAME:
            for _ in range(_REPEATS if suspect else 1):
                if self._second_table.trace(self._spy, self.call, answers) != trace:
                    raise not_pure(self.call, "run again with the same dice and choices, it went another way")
        return trace

    def every_way(self, answers: Answers) -> Iterator[Trace]:
        """The rest of the phase in hand, down every path. These runs are not checked, and make no nodes."""
        paths = [answers]
        for path in paths:
            self.runs += 1
            trace = self.table.trace(self._spy, self.call, path)
            yield trace
            for _, _, outcomes in trace[0]:
                if outcomes:
                    paths += [(*path, outcome) for outcome in outcomes[1:]]
                    path = (*path, outcomes[0])

    def _spy_for(self, phase: object) -> PhasedGame:
        if phase not in self._spies:
            self._spies[phase] = spy_on(self._game, self.notes.setdefault(phase, PhaseNotes()).read, self._wary)
        return self._spies[phase]


def first_misfit(game: PhasedGame, first: Call, notes: dict[object, PhaseNotes], has_stores: bool) -> Call | None:
    """A phase of the game itself that no longer does what the sample says."""
    if not _same_call(opening(game), first):
        return first
    table = TracingTable(game.event_names(), Race.of(game), has_stores)
    for noted in notes.values():
        for call, answers, (steps, following) in noted.sample.values():
            try:
                steps_now, following_now = table.trace(game, call, answers)
            except VolleysimError:
                return call
            if steps_now != steps or not _same_call(following_now, following):
                return call
    return None


def not_pure(call: Call, why: str) -> RulesError:
    return RulesError(f"the phase {call!r} is not pure: {why}.", advice=_PURITY)


def _same_call(call: Call | None, other: Call | None) -> bool:
    return call == other and (call is None or other is None or identity(call[1]) == identity(other[1]))
