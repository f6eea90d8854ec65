"""The readable engine: the phases, played with real dice and players."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from enum import Enum
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from volleysim.compiled.splitmix import WORD_CAPACITY
from volleysim.core.dice import Dice
from volleysim.core.errors import RulesError
from volleysim.core.race import Race
from volleysim.phases.table import (
    Call,
    Decision,
    DieLike,
    Table,
    Throw,
    checked_points,
    checked_throw,
    checked_winner,
    opening,
    unknown_event,
)
from volleysim.phases.view import Answer, Place, view_of

if TYPE_CHECKING:
    from volleysim.core.game import Player
    from volleysim.core.replay import Log

T = TypeVar("T")

#: The most phases, rolls and choices in one round.
MAX_MOVES = 200_000
_SLOT = re.compile(r"\{(\w+)\}")


class _MatchOver(BaseException):
    """Leaves a phase that goes on after the winning point."""


class Rolled(tuple[Hashable, ...]):
    """A sorted throw, which a replay tells in the order that it fell."""

    fell: Sequence[Hashable]


class Answers(tuple[Answer, ...]):
    """A replay's position after a round: the answers in that round."""


class LiveTable(Table):
    def __init__(self, game: Any, players: tuple[Player, Player], dice: Dice, log: Log) -> None:
        self._game, self._players, self._dice, self._log, self._race = game, players, dice, log, Race.of(game)
        #: The seat that is side 0. The scores and what is held are by seat.
        self._seat, self._scores, self._held = 0, list(game.start), list[Hashable]([None, None])
        self._stores = defaultdict[str, list[Hashable]](lambda: [None, None])
        self._answers: list[Answer] = []
        #: Tells the log how a phase has ended the match.
        self._verdict: Callable[[], None] | None = None
        #: The phase that ended a round which the log has not closed. Its later lines still belong to that round.
        self._ended_in: int | None = None
        self._over = False
        self._phases = self._moves = self._closed_at = self._rounds = 0
        self._spent = 1

    def play(self, call: Call | None = None) -> None:
        call = call or opening(self._game)
        self._dice.new_word()
        try:
            while call and not self._over:
                self._phases += 1
                self._enter(call)
                call = self._run(self._game, call)
                self._move()
        except _MatchOver:
            pass
        self._close_round()
        if self._verdict:
            self._verdict()

    def roll(self, die: DieLike, count: int = 1) -> tuple[Any, ...]:
        own, count = checked_throw(die, count)
        self._question()
        fell = list(map(own.rank, self._outside(self._throw, Throw(own.faces, count), isinstance(die, int))))
        rolled = Rolled([own.by_rank[rank] for rank in sorted(fell)])
        rolled.fell = [own.by_rank[rank] for rank in fell]
        if count and len(own.by_rank) > 1:
            self._answers.append(tuple(sorted(fell)))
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
            self._scores[self._seat ^ side] = int(self._race.after(self._scores[self._seat ^ side], gain))
        self._ended_in, self._moves, self._rounds = self._phases, 0, self._rounds + 1
        self._over = bool(self._race.is_over(self._scores[0], self._scores[1], self._rounds))
        self._new_word()

    def end_match(self, winner: int | None) -> None:
        side = checked_winner(winner)
        if not self._over:
            self._verdict = partial(self._log.end_match, None if side is None else self._seat ^ side)
        self._over = self._called = True

    @property
    def score(self) -> tuple[int, int]:
        self._check_on()
        return self._scores[self._seat], self._scores[1 - self._seat]

    @property
    def round(self) -> int:
        self._check_on()
        return self._rounds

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

    def _held_by(self, side: int, store: str) -> Hashable:
        self._check_on()
        return (self._stores[store] if store else self._held)[self._seat ^ side]

    def _hold(self, side: int, store: str, value: Hashable) -> None:
        (self._stores[store] if store else self._held)[self._seat ^ side] = value

    # An accelerator's table overrides the next four, to play as its kernel does.

    def _shown_score(self) -> tuple[int, int]:
        return self.score

    def _enter(self, call: Call) -> None:
        """A phase is about to be played."""

    def _throw(self, throw: Throw, numbered: bool) -> Sequence[Hashable]:
        if not throw.dice or all(face is throw.faces[0] for face in throw.faces):
            return throw.faces[:1] * throw.dice
        # The kernel takes a whole throw from one word.
        outcomes = len(throw.faces) ** throw.dice
        if self._spent * outcomes > WORD_CAPACITY:
            self._new_word()
        self._spent *= outcomes
        if numbered:
            return self._dice.roll(len(throw.faces), throw.dice)
        return [self._dice.roll_faces(throw.faces) for _ in range(throw.dice)]

    def _position(self) -> object:
        position, self._closed_at = Answers(self._answers[self._closed_at :]), len(self._answers)
        return position

    def _new_word(self) -> None:
        self._dice.new_word()
        self._spent = 1

    def _ask(self, decision: Decision, at: int) -> Any:
        self._question()
        if len(decision.options) == 1:
            return decision.options[0]
        held, place = self._held[:: -1 if self._seat else 1], Place(self._answers, at)
        view = view_of(self._game, decision, self._shown_score(), held, self._rounds, _place=place, _held=held)
        chosen = self._outside(self._players[self._seat ^ decision.side], view)
        number = self._outside(decision.options.index, chosen)
        self._answers.append(number)
        return decision.options[number]

    def _check_on(self) -> None:
        if self._over:
            raise _MatchOver

    def _question(self) -> None:
        self._check_on()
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

    def _outside(self, function: Callable[..., T], *arguments: object) -> T:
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
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, frozenset):
        value = tuple(sorted(value, key=lambda part: (isinstance(part, int) and part, str(part))))
    if isinstance(value, Rolled):
        value = tuple(value.fell)
    if type(value) is tuple:
        return " ".join(spelt(part) if isinstance(part, Enum | frozenset) else str(part) for part in value) or "nothing"
    return str(value)
