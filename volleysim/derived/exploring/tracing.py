"""One run of one phase: given answers are played back, and each question after them takes its first outcome."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any, TypeAlias, TypeVar

from volleysim.core.errors import NotSolvableError, RulesError
from volleysim.core.race import Race
from volleysim.derived.nodes import CHOICE, COUNT, END, READ, ROLL, SCORE, SECRET, SWAP, WRITE
from volleysim.phases.table import (
    MAX_POINTS,
    Call,
    Misuse,
    Table,
    checked_points,
    checked_throw,
    outcomes_of,
    unknown_event,
)

T = TypeVar("T")
#: A node's kind, what it is about, and a question's outcomes. An effect has none, and neither has a read.
Step: TypeAlias = tuple[int, Any, tuple[Any, ...]]

#: The most steps in one run of a phase, and the most outcomes of one question.
MAX_STEPS, MAX_OUTCOMES = 200, 200_000
_UNREAD: Any = object()


class _Stop(BaseException):
    """The phase read something that the caller must supply, or played on past the end of the match."""


class _OneDie(tuple[Any, ...]):
    """A throw that objects to `table.roll(6) == 6`, which would be false for ever."""

    __hash__ = tuple.__hash__

    def __eq__(self, other: object) -> bool:
        if type(other) is type(self[0]) and not isinstance(other, tuple):
            raise Misuse(f"compares a throw with {other!r}. A throw is a tuple: write (face,) = table.roll(…).")
        return tuple.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other


class TracingTable(Table):
    def __init__(self, events: Sequence[str], race: Race) -> None:
        self._events, self._race = {name: at for at, name in enumerate(events)}, race
        self._rolls: dict[tuple[Any, int], Step] = {}

    def trace(self, game: Any, call: Call, answers: tuple[Any, ...]) -> tuple[list[Step], Call | None]:
        """The steps after the `answers`, and the next phase, unless the run stopped short."""
        self._given, self._steps = list(answers[::-1]), list[Step]()
        self._held, self._score, self._gained = [_UNREAD, _UNREAD], _UNREAD, (0, 0)
        #: Where the latest end of a round stands among the steps, if nothing has been asked or read since.
        self._just_ended: int | None = None
        #: The steps as they stood when the run was stopped. A bare `except:` in the phase lets it go on.
        self._stopped: list[Step] | None = None
        try:
            following = self._run(game, call)
        except (_Stop, RulesError):
            if self._stopped is None:
                raise
        return (self._steps, following) if self._stopped is None else (self._stopped, None)

    def roll(self, die: int | Sequence[Any], count: int = 1) -> tuple[Any, ...]:
        if self._given:
            return self._given.pop()  # type: ignore[no-any-return]
        step = self._rolls.get((die, count)) if type(die) in (int, tuple, range) and type(count) is int else None
        if step is None:
            throw = checked_throw(die, count)
            self._check_outcomes(throw.outcome_count)
            step = self._rolls[die if type(die) in (int, range) else throw.faces, throw.dice] = (
                ROLL,
                throw,
                tuple(outcomes_of(throw)),
            )
        self._add(step)
        return step[2][0]  # type: ignore[no-any-return]

    def choose(self, side: int, options: Sequence[T], **shown: Hashable) -> T:
        if self._given:
            return self._given.pop()  # type: ignore[no-any-return]
        decision = self._decision(side, options, shown)
        self._add((CHOICE + decision.side, (decision,), decision.options))
        return decision.options[0]  # type: ignore[no-any-return]

    def choose_together(self, options: Sequence[T], other_options: Sequence[T], **shown: Hashable) -> tuple[T, T]:
        if self._given:
            return self._given.pop()  # type: ignore[no-any-return]
        both = self._decision(0, options, shown, True), self._decision(1, other_options, shown, True)
        self._check_outcomes(len(both[0].options) * len(both[1].options))
        pairs = tuple((option, other) for option in both[0].options for other in both[1].options)
        asked = tuple(decision for decision in both if len(decision.options) > 1) or both[:1]
        self._add((SECRET if len(asked) == 2 else CHOICE + asked[0].side, asked, pairs))
        return pairs[0]

    def swap(self) -> None:
        self._held.reverse()
        if self._score is not _UNREAD:
            self._score, self._gained = self._score[::-1], (self._gained[1], self._gained[0])
        if not self._given:
            self._add((SWAP, 0, ()))

    def end_round(self, points: int = 0, other_points: int = 0) -> None:
        if any(isinstance(gain, int) and gain > MAX_POINTS for gain in (points, other_points)):
            self._passing = NotSolvableError(
                f"the points that the phase {self._call!r} scores grow without bound, or past {MAX_POINTS:,}.",
                advice="Cap them, as in min(total, self.target).",
            )
            raise self._passing
        gains = checked_points(points), checked_points(other_points)
        if self._score is not _UNREAD:
            self._gained = self._gained[0] + gains[0], self._gained[1] + gains[1]
        if not self._given:
            self._add((END, gains, ()))
            self._just_ended = len(self._steps) - 1

    @property
    def score(self) -> tuple[int, int]:
        if self._score is _UNREAD:
            self._score = self._read(SCORE, 0)
        if any(self._gained):
            score, self._gained = (self._score[0] + self._gained[0], self._score[1] + self._gained[1]), (0, 0)
            if self._race.is_over(*score):
                raise self._stop()
            self._score = self._race.folded(*score)
        return self._score  # type: ignore[no-any-return]

    def count(self, event: str) -> None:
        if not self._given:
            if not isinstance(event, str) or event not in self._events:
                raise unknown_event(event, list(self._events))
            self._add((COUNT, self._events[event], ()))
            if self._just_ended is not None:  # It counts even if that round won the match.
                self._steps.insert(self._just_ended, self._steps.pop())
                self._just_ended += 1

    def _held_by(self, side: int) -> Any:
        self._just_ended = None
        if self._held[side] is _UNREAD:
            self._held[side] = self._read(READ, side)
        return self._held[side]

    def _hold(self, side: int, value: Hashable) -> None:
        self._held[side] = value
        if not self._given:
            self._add((WRITE, (side, value), ()))

    def _read(self, kind: int, side: int) -> Any:
        if self._given:
            return self._given.pop()
        self._add((kind, side, ()))
        raise self._stop()

    def _stop(self) -> _Stop:
        if self._stopped is None:
            self._stopped = self._steps[:]
        return _Stop()

    def _add(self, step: Step) -> None:
        self._steps.append(step)
        if step[2]:
            self._just_ended = None
        if len(self._steps) > MAX_STEPS:
            self._passing = loops_inside(self._call)
            raise self._passing

    def _check_outcomes(self, count: int) -> None:
        if count > MAX_OUTCOMES:
            self._passing = NotSolvableError(
                f"the phase {self._call!r} has a throw or a choice with {count:,} outcomes, "
                f"and the limit is {MAX_OUTCOMES:,}."
            )
            raise self._passing


class WaryTable(TracingTable):
    """For running a phase again. What it returns is compared and dropped, so its throws never reach the graph."""

    def roll(self, die: int | Sequence[Any], count: int = 1) -> tuple[Any, ...]:
        throw = super().roll(die, count)
        return _OneDie(throw) if len(throw) == 1 else throw


def loops_inside(call: Call) -> NotSolvableError:
    return NotSolvableError(
        f"one run of the phase {call!r} takes more than {MAX_STEPS} steps at the table (the limit).",
        advice="To repeat something, have the phase return itself in place of a loop.",
    )
