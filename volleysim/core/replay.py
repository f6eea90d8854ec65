"""The log that a readable engine writes, and the replay that it becomes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from volleysim.core.estimates import counted
from volleysim.core.race import DRAW, FIRST, NOBODY, Race, ending_of, winning_seat
from volleysim.core.records import MAX_STEPS, endless_match, record_of
from volleysim.core.saved import Data
from volleysim.core.upward import Shown

if TYPE_CHECKING:
    from volleysim.core.game import Game


class Step(NamedTuple):
    """One volley, rally or point."""

    lines: tuple[str, ...]
    #: The seats' scores after it.
    score: tuple[int, int]
    #: Whatever else the game needs to know of the position after it, such as who serves.
    position: Any


class Log:
    """Takes down one match. `listener` hears each line as it is said, for a live game."""

    def __init__(
        self,
        game: Game,
        match: int = 0,
        *,
        narrated: bool = True,
        names: tuple[str, str] = ("First seat", "Second seat"),
        listener: Callable[[str], None] | None = None,
    ) -> None:
        self.game, self.match = game, match
        #: When False nobody reads the lines, and an engine may skip wording them.
        self.narrated = narrated
        #: What to call the seats.
        self.names = names
        self.events = dict.fromkeys(game.event_names(), 0)
        self.opening: tuple[str, ...] = ()
        self.steps: list[Step] = []
        #: `FIRST`, `SECOND` or `DRAW`, once `end_match` has been called.
        self.called = NOBODY
        self._listener = listener
        self._lines: list[str] = []

    def say(self, line: str) -> None:
        """Add a line to the story. It must hold nothing that is hidden from either seat."""
        if self.narrated:
            self._lines.append(line)
            if self._listener:
                self._listener(line)

    def count(self, event: str) -> None:
        self.events[event] += 1

    def end_opening(self) -> None:
        """What was said so far came before the first step: a pick, or a draft."""
        self.opening, self._lines = tuple(self._lines), []

    def end_step(self, score: tuple[int, int], position: Any = None) -> None:
        """Close one unit of the match's length."""
        if len(self.steps) == MAX_STEPS:
            raise endless_match(self.match)
        self.steps.append(Step(tuple(self._lines), score, position))
        self._lines = []

    def amend_step(self, score: tuple[int, int]) -> None:
        """Give the last step this score, and what has been said since."""
        lines, _, position = self.steps[-1]
        self.steps[-1], self._lines = Step((*lines, *self._lines), score, position), []

    def end_match(self, winner: int | None) -> None:
        """The match is over whatever the scores say. `winner` is a seat, or None for a draw. It adds no step."""
        self.called = DRAW if winner is None else FIRST + winner

    @property
    def score(self) -> tuple[int, int]:
        """The seats' scores so far."""
        return self.steps[-1].score if self.steps else self.game.start

    @property
    def winner(self) -> int | None:
        """Of a match that is over: the winning seat, or None for a draw."""
        return winning_seat(ending_of(*self.score, self.called))

    def replay(self, policies: tuple[str, str], seed: int) -> Replay:
        told = self.opening, tuple(self.steps), self.events, tuple(self._lines), self.called
        return Replay(self.game, policies, seed, self.match, *told)

    def record(self, drama: bool = True) -> list[int]:
        """The match as a row of `volleysim.core.records`."""
        scores = [self.game.start, *(step.score for step in self.steps)]
        return record_of(scores, self.called, Race.of(self.game), self.events.values(), drama)


@dataclass(frozen=True, repr=False)
class Replay(Shown):
    """One match, roll by roll. `str(replay)` tells it."""

    game: Game
    #: The policies' names, by seat.
    policies: tuple[str, str]
    seed: int
    match: int
    opening: tuple[str, ...]
    steps: tuple[Step, ...]
    #: How often each event happened.
    events: dict[str, int] = field(hash=False)
    #: What was said after the last step, and the ending that a phase called, if one did.
    closing: tuple[str, ...] = ()
    called: int = NOBODY

    @property
    def score(self) -> tuple[int, int]:
        """The final score, by seat."""
        return self.steps[-1].score if self.steps else self.game.start

    @property
    def winner(self) -> int | None:
        """The winning seat, 0 or 1, or None for a draw."""
        return winning_seat(ending_of(*self.score, self.called))

    @property
    def length(self) -> int:
        return len(self.steps)

    def __str__(self) -> str:
        names = seat_names(self.policies)
        lines = [f"{self.game.title}: {names[0]} against {names[1]} (seed {self.seed}, match {self.match})"]
        lines += [*filter(None, [self.game.caveat()]), *self.opening]
        for number, step in enumerate(self.steps, 1):
            said = (*step.lines, f"Score {spell_score(step.score)}")
            lines += ["", *(f"{'' if at else number:>3}  {line}" for at, line in enumerate(said))]
        if self.closing:
            lines += ["", *(f"     {line}" for line in self.closing)]
        score = spell_score(self.score[::-1] if self.winner else self.score)
        verdict = "The match is drawn" if self.winner is None else f"{names[self.winner]} wins"
        return "\n".join([*lines, "", f"{verdict} {score} after {counted(self.length, self.game.length_unit)}."])

    def __repr__(self) -> str:
        return f"<Replay of match {self.match}, seed {self.seed}: {spell_score(self.score)}; print it to read>"

    def to_data(self) -> Data:
        return {
            "rules": self.game.to_data(),
            "policies": list(self.policies),
            "seed": self.seed,
            "match": self.match,
            "winner": self.winner,
            "score": list(self.score),
            "events": self.events,
            "opening": list(self.opening),
            "steps": [{"lines": list(step.lines), "score": list(step.score)} for step in self.steps],
        } | ({"closing": list(self.closing)} if self.closing else {})


def seat_names(policies: tuple[str, str]) -> tuple[str, str]:
    """Names that tell the seats apart, even when both play the same policy."""
    first, second = policies
    return (first, second) if first != second else (f"{first} 1", f"{second} 2")


def spell_score(score: Sequence[int]) -> str:
    """As in "3-1", or "3 to -1" where a hyphen would run into a minus."""
    return f"{score[0]} to {score[1]}" if min(score) < 0 else f"{score[0]}-{score[1]}"
