"""One run of one phase: given answers are played back, and each question after them takes its first outcome."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple, NoReturn, TypeAlias, TypeVar

from volleysim.core.errors import NotSolvableError, RulesError
from volleysim.core.race import Race
from volleysim.derived.nodes import CHOICE, COUNT, END, FINISH, READ, ROLL, SCORE, SECRET, SWAP, WRITE
from volleysim.phases.die import Die
from volleysim.phases.game import PhasedGame
from volleysim.phases.table import (
    MAX_POINTS,
    Call,
    DieLike,
    Misuse,
    Table,
    Throw,
    checked_points,
    checked_throw,
    checked_winner,
    outcomes_of,
    unknown_event,
)

T = TypeVar("T")
#: A node's kind, what it is about, and a question's outcomes. An effect has none, and neither has a read.
Step: TypeAlias = tuple[int, Any, tuple[Hashable, ...]]
#: The steps after the given answers, and the next phase, unless the run stopped short or ended the match.
Trace: TypeAlias = tuple[list[Step], Call | None]
Answers: TypeAlias = tuple[Hashable, ...]

#: The most steps in one run of a phase, and the most outcomes of one question.
MAX_STEPS, MAX_OUTCOMES = 200, 200_000
#: Steps that are no nodes. A run stops at a read of what is held that comes after one of the score, and at a store.
LATE_READ, FIRST_STORE = -1, -2
#: The detail of a `FINISH` that no side wins.
DRAWN = 2
UNREAD = NotImplemented


class Standing(NamedTuple):
    """The answer to a read of the score or the round."""

    score: int
    other_score: int
    rounds: int
    #: What the sides hold, where the phase goes on to read that.
    held: tuple[Hashable, Hashable]


class Stores(tuple[tuple[str, Hashable], ...]):
    """All that a side holds, by name, in a game that has stores."""


class _Stop(BaseException):
    """The phase read something that the caller must supply, or played on past the end of the match."""


class _OneDie(tuple[Hashable, ...]):
    """A throw that objects to `table.roll(6) == 6`, which would be false for ever."""

    __hash__ = tuple.__hash__

    def __eq__(self, other: object) -> bool:
        if type(other) is type(self[0]) and not isinstance(other, tuple):
            raise Misuse(f"compares a throw with {other!r}. A throw is a tuple: write (face,) = table.roll(…).")
        return tuple.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other


class TracingTable(Table):
    def __init__(self, events: Sequence[str], race: Race, has_stores: bool) -> None:
        self._events, self._race, self._has_stores = {name: at for at, name in enumerate(events)}, race, has_stores
        self._rolls: dict[tuple[Die, int], Step] = {}
        #: Whether any run has read `table.round`.
        self.read_round = False
        #: Writes to stores that wait until something depends on them, because each needs a read first.
        self._unwritten: tuple[tuple[int, str, Hashable], ...] = ()

    def trace(self, game: PhasedGame, call: Call, answers: Answers) -> Trace:
        self._given: list[Any] = [*answers[::-1]]
        self._steps: list[Step] = []
        self._held: list[Hashable] = [UNREAD, UNREAD]
        self._standing: Standing | None = None
        #: Where the latest end of a round stands among the steps, if nothing has been asked or read since.
        self._just_ended: int | None = None
        #: The steps as they stood when the run was stopped. A bare `except:` in the phase lets it go on.
        self._stopped: list[Step] | None = None
        self._called, self._swapped, self._unwritten = False, False, ()
        try:
            following = self._run(game, call)
            if self._unwritten and following:
                self._write_stores()
        except (_Stop, RulesError):
            if self._stopped is None:
                raise
        return (self._steps, following) if self._stopped is None else (self._stopped, None)

    def roll(self, die: DieLike, count: int = 1) -> tuple[Any, ...]:
        if self._unwritten or self._called:
            self._catch_up()
        if self._given:
            return self._given.pop()  # type: ignore[no-any-return]
        own, count = key = checked_throw(die, count)
        if key not in self._rolls:
            throw = Throw(own.ranks, count)
            self._check_outcomes(throw.outcome_count)
            outcomes = tuple(tuple(map(own.by_rank.__getitem__, ranks)) for ranks in outcomes_of(throw))
            self._rolls[key] = ROLL, throw, outcomes
        return self._ask(self._rolls[key])  # type: ignore[no-any-return]

    def choose(self, side: int, options: Sequence[T], **shown: Hashable) -> T:
        if self._unwritten or self._called:
            self._catch_up()
        if self._given:
            return self._given.pop()  # type: ignore[no-any-return]
        decision = self._decision(side, options, shown)
        return self._ask((CHOICE + decision.side, (decision,), decision.options))  # type: ignore[no-any-return]

    def choose_together(self, options: Sequence[T], other_options: Sequence[T], **shown: Hashable) -> tuple[T, T]:
        self._catch_up()
        if self._given:
            return self._given.pop()  # type: ignore[no-any-return]
        both = self._decision(0, options, shown, True), self._decision(1, other_options, shown, True)
        self._check_outcomes(len(both[0].options) * len(both[1].options))
        pairs = tuple((option, other) for option in both[0].options for other in both[1].options)
        asked = tuple(decision for decision in both if len(decision.options) > 1) or both[:1]
        return self._ask((SECRET if len(asked) == 2 else CHOICE + asked[0].side, asked, pairs))  # type: ignore[no-any-return]

    def swap(self) -> None:
        self._held.reverse()
        if self._unwritten:
            self._unwritten = tuple((1 - side, store, value) for side, store, value in self._unwritten)
        if self._standing:
            self._swapped = not self._swapped
        self._do(SWAP, 0)

    def end_round(self, points: int = 0, other_points: int = 0) -> None:
        are_whole = isinstance(points, int) and isinstance(other_points, int)
        if are_whole and max(abs(points), abs(other_points)) > MAX_POINTS:
            self._passing = NotSolvableError(
                f"the points that the phase {self._call!r} scores grow without bound, or past {MAX_POINTS:,}.",
                advice="Cap them, as in min(total, self.target).",
            )
            raise self._passing
        gains = checked_points(points), checked_points(other_points)
        if self._called:
            self._stop()
        if self._standing:
            self._gains.append(gains[::-1] if self._swapped else gains)
        if not self._given:
            self._just_ended = len(self._steps)
            self._do(END, gains)

    def end_match(self, winner: int | None) -> None:
        side = checked_winner(winner)
        if self._just_ended is None:
            self._just_ended = len(self._steps)
        self._do(FINISH, DRAWN if side is None else side)
        self._called = True

    @property
    def score(self) -> tuple[int, int]:
        score, other, _, _ = self._read_standing()
        return (other, score) if self._swapped else (score, other)

    @property
    def round(self) -> int:
        self.read_round = True
        return self._read_standing().rounds

    def count(self, event: str) -> None:
        if not self._given:
            if not isinstance(event, str) or event not in self._events:
                raise unknown_event(event, list(self._events))
            self._add((COUNT, self._events[event], ()))
            if self._just_ended is not None:  # It counts even if the match is over by now.
                self._steps.insert(self._just_ended, self._steps.pop())
                self._just_ended += 1

    def _read_standing(self) -> Standing:
        """By the sides as they stood at the first read."""
        if self._called:
            self._stop()
        if not self._standing:
            self._standing, self._gains = self._read(SCORE, 0), list[tuple[int, int]]()
            both = zip(self._held, self._standing.held, strict=True)
            self._held = [early if own is UNREAD else own for own, early in both]
        while self._gains:
            (gain, other_gain), (score, other, rounds, held) = self._gains.pop(0), self._standing
            score, other = self._race.after(score, gain), self._race.after(other, other_gain)
            self._standing = Standing(score, other, rounds + 1, held)
            if self._race.is_over(*self._standing[:3]):
                self._stop()
        return self._standing

    def _held_by(self, side: int, store: str) -> Hashable:
        if self._unwritten or self._called:
            self._catch_up()
        self._just_ended = None
        if store and not self._has_stores:
            self._stop((FIRST_STORE, 0, ()))
        held = self._held[side]
        if held is UNREAD:
            held = self._all_held(side)
        return dict(held).get(store) if type(held) is Stores else held

    def _hold(self, side: int, store: str, value: Hashable) -> None:
        if self._has_stores:
            self._unwritten += ((side, store, value),)
        elif store:
            self._stop((FIRST_STORE, 0, ()))
        else:
            self._held[side] = value
            self._do(WRITE, (side, value))

    def _all_held(self, side: int) -> Hashable:
        if self._held[side] is UNREAD:
            if self._standing:
                self._stop((LATE_READ, side ^ self._swapped, ()))
            self._held[side] = self._read(READ, side)
        return self._held[side]

    def _catch_up(self) -> None:
        if self._called:
            self._stop()
        if self._unwritten:
            self._write_stores()

    def _write_stores(self) -> None:
        for side, store, value in self._unwritten:
            held = self._all_held(side)
            stores = dict(held if isinstance(held, Stores) else ()) | {store: value}
            named = Stores((name, stores[name]) for name in sorted(stores) if stores[name] is not None)
            self._held[side] = named or None
            self._do(WRITE, (side, self._held[side]))
        self._unwritten = ()

    def _read(self, kind: int, side: int) -> Any:
        if not self._given:
            self._stop((kind, side, ()))
        return self._given.pop()

    def _stop(self, *last: Step) -> NoReturn:
        if self._stopped is None:
            self._stopped = [*self._steps] if self._called else [*self._steps, *last]
        raise _Stop

    def _do(self, kind: int, about: Hashable) -> None:
        if not self._given and not self._called:
            self._add((kind, about, ()))

    def _ask(self, step: Step) -> Any:
        self._just_ended = None
        self._add(step)
        return step[2][0]

    def _add(self, step: Step) -> None:
        self._steps.append(step)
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

    def roll(self, die: DieLike, count: int = 1) -> tuple[Any, ...]:
        throw = super().roll(die, count)
        return _OneDie(throw) if len(throw) == 1 else throw


def loops_inside(call: Call) -> NotSolvableError:
    return NotSolvableError(
        f"one run of the phase {call!r} takes more than {MAX_STEPS} steps at the table (the limit).",
        advice="To repeat something, have the phase return itself in place of a loop.",
    )
