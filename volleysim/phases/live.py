"""The readable engine: the phases, played with real dice and players."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from volleysim.compiled.splitmix import WORD_CAPACITY
from volleysim.core.dice import Dice
from volleysim.core.errors import RulesError
from volleysim.core.race import Race
from volleysim.phases.table import Call, Decision, Table, Throw, checked_points, checked_throw, opening, unknown_event
from volleysim.phases.view import Place, view_of

if TYPE_CHECKING:
    from volleysim.core.game import Player
    from volleysim.core.replay import Log

T = TypeVar("T")

#: The most phases, rolls and choices in one round.
MAX_MOVES = 200_000
_SLOT = re.compile(r"\{(\w+)\}")


class _MatchOver(BaseException):
    """Leaves a phase that goes on after the winning point."""


class Rolled(tuple[Any, ...]):
    """A sorted throw, which a replay tells in the order that it fell."""

    fell: Sequence[Any]


class Answers(tuple[Any, ...]):
    """A replay's position after a round: each throw, and the index of each choice, in that round."""


class LiveTable(Table):
    def __init__(self, game: Any, players: tuple[Player, Player], dice: Dice, log: Log) -> None:
        self._game, self._players, self._dice, self._log, self._race = game, players, dice, log, Race.of(game)
        #: The seat that is side 0. The scores and what is held are by seat.
        self._seat, self._scores, self._held = 0, list(game.start), list[Any]([None, None])
        self._answers: list[Any] = []
        #: The phase that ended a round which the log has not closed. Its later lines still belong to that round.
        self._ended_in: int | None = None
        self._over = False
        self._phases = self._moves = self._closed_at = 0
        self._spent = 1

    def play(self, call: Call | None = None) -> None:
        call = call or opening(self._game)
        self._dice.new_word()
        try:
            while not self._over:
                self._phases += 1
                self._enter(call)
                call = self._run(self._game, call)
                self._move()
        except _MatchOver:
            pass
        self._close_round()

    def roll(self, die: int | Sequence[Any], count: int = 1) -> tuple[Any, ...]:
        throw = checked_throw(die, count)
        self._question()
        fell = self._outside(self._throw, throw, isinstance(die, int))
        rolled = Rolled(sorted(fell))
        rolled.fell = fell
        if throw.outcome_count > 1:
            self._answers.append(tuple(rolled))
        return rolled

    def choose(self, side: int, options: Sequence[T], **shown: Hashable) -> T:
        chosen: T = self._ask(self._decision(side, options, shown), len(self._answers))
        return chosen

    def choose_together(self, options: Sequence[T], other_options: Sequence[T], **shown: Hashable) -> tuple[T, T]:
        first, second = self._decision(0, options, shown, True), self._decision(1, other_options, shown, True)
        at = len(self._answers)
        return self._ask(first, at), self._ask(second, at)

    def swap(self) -> None:
        self._seat ^= not self._over

    def end_round(self, points: int = 0, other_points: int = 0) -> None:
        gains = checked_points(points), checked_points(other_points)
        self._question()
        for side, gain in enumerate(gains):
            self._scores[self._seat ^ side] += gain
        self._ended_in, self._moves, self._over = self._phases, 0, self._race.is_over(*self._scores)
        self._new_word()

    @property
    def score(self) -> tuple[int, int]:
        if self._over:
            raise _MatchOver
        return self._race.folded(self._scores[self._seat], self._scores[1 - self._seat])

    def count(self, event: str) -> None:
        if not isinstance(event, str) or event not in self._log.events:
            raise unknown_event(event, list(self._log.events))
        self._log.count(event)

    def say(self, text: str, /, **values: object) -> None:
        if self._ended_in != self._phases:
            self._close_round()
        if self._log.narrated:
            slots = {"0": self._log.names[self._seat], "1": self._log.names[1 - self._seat], **values}
            line = _SLOT.sub(lambda slot: spelt(slots.get(slot[1], slot[0])), str(text))
            self._outside(self._log.say, line)

    def end_opening(self) -> None:
        if not self._log.steps and self._ended_in is None:
            self._log.end_opening()

    def _held_by(self, side: int) -> Any:
        if self._over:
            raise _MatchOver
        return self._held[self._seat ^ side]

    def _hold(self, side: int, value: Hashable) -> None:
        self._held[self._seat ^ side] = value

    # An accelerator's table overrides the next three, to spend its random words as its kernel does.

    def _enter(self, call: Call) -> None:
        """A phase is about to be played."""

    def _throw(self, throw: Throw, numbered: bool) -> Sequence[Any]:
        if throw.outcome_count == 1:
            return throw.faces[:1] * throw.dice
        # The kernel takes a whole throw from one word.
        outcomes = len(throw.faces) ** throw.dice
        if self._spent * outcomes > WORD_CAPACITY:
            self._new_word()
        self._spent *= outcomes
        if numbered:
            return self._dice.roll(len(throw.faces), throw.dice)
        return [self._dice.roll_faces(throw.faces) for _ in range(throw.dice)]

    def _position(self) -> Any:
        position, self._closed_at = Answers(self._answers[self._closed_at :]), len(self._answers)
        return position

    def _new_word(self) -> None:
        self._dice.new_word()
        self._spent = 1

    def _ask(self, decision: Decision, at: int) -> Any:
        self._question()
        if len(decision.options) == 1:
            return decision.options[0]
        held = self._held[:: -1 if self._seat else 1]
        view = view_of(self._game, decision, self.score, held, _place=Place(self._answers, at), _held=held)
        chosen = self._outside(self._players[self._seat ^ decision.side], view)
        self._answers.append(self._outside(decision.options.index, chosen))
        return decision.options[self._answers[-1]]

    def _question(self) -> None:
        if self._over:
            raise _MatchOver
        self._close_round()
        self._move()

    def _close_round(self) -> None:
        if self._ended_in is not None:
            self._ended_in = None
            self._outside(self._log.end_step, (self._scores[0], self._scores[1]), self._position())

    def _move(self) -> None:
        self._moves += 1
        if self._moves > MAX_MOVES:
            self._passing = endless_round(self._log.match, f" It was in the phase {self._call!r}.")
            raise self._passing

    def _outside(self, function: Any, *arguments: Any) -> Any:
        try:
            return function(*arguments)
        except Exception as error:
            self._passing = error
            raise


def endless_round(match: int, where: str) -> RulesError:
    return RulesError(
        f"a round of match {match} had not ended after {MAX_MOVES:,} moves (the limit).{where}",
        advice="Under these rules and policies, play does not reach table.end_round().",
    )


def spelt(value: object) -> str:
    if isinstance(value, frozenset):
        value = tuple(sorted(value, key=lambda part: (isinstance(part, int) and part, str(part))))
    if type(value) in (tuple, Rolled):
        return " ".join(map(str, getattr(value, "fell", value))) or "nothing"  # type: ignore[call-overload]
    return str(value)
