"""One set after another on the readable engine, each with dice of its own."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np

from volleysim.compiled.splitmix import GAMMA, MIX_1, MIX_2
from volleysim.core.dice import Keys, Stream
from volleysim.core.errors import RulesError
from volleysim.core.game import Game
from volleysim.core.race import Race
from volleysim.core.replay import Log, Step, spell_score
from volleysim.edits.paths import MAX_SETS

T = TypeVar("T")

_WORDS = 1 << 64
#: Set `k` of match `i` has the streams of the plain game's match `i + k * 2**44`, which no run is long enough to reach.
_SET_OFFSET = GAMMA << 44
#: How often one set may be drawn in a row.
_MAX_DRAWS = 1000


def in_seats(pair: tuple[T, T], number: int) -> tuple[T, T]:
    """From the match's seats to those of set `number`, counted from 0, and back."""
    return (pair[1], pair[0]) if number % 2 else pair


def attempts(place: int) -> Iterator[int]:
    """The number of the match's set at this `place`, and then that of each replay. They have the same seats."""
    yield from range(place, (MAX_SETS + 1) * _MAX_DRAWS, MAX_SETS + 1)
    raise RulesError(
        f"a set was drawn {_MAX_DRAWS:,} times in a row (the limit), and a drawn set is played again.",
        advice="Under these rules and policies, draws are too common for a match of several sets.",
    )


def keys_of_set(keys: Keys, number: int) -> Keys:
    dice, *coins = (np.uint64((int(key) + number * _SET_OFFSET) % _WORDS) for key in keys)
    return Keys(dice, *in_seats((coins[0], coins[1]), number))


def stream_of_set(stream: T, number: int) -> T:
    """What `keys_of_set` makes of a match's stream. Scripted dice just go on."""
    if rewrapped := getattr(stream, "rewrapped", None):  # Dice that are being logged stand in front of a stream.
        return rewrapped(lambda inner: stream_of_set(inner, number))  # type: ignore[no-any-return]
    if not isinstance(stream, Stream) or not number:
        return stream
    state = stream._origin
    for shift, multiplier in (31, MIX_2), (27, MIX_1), (30, 1):  # SplitMix64's mixing, undone.
        state = (state ^ state >> shift ^ state >> 2 * shift) * pow(multiplier, -1, _WORDS) % _WORDS
    key = np.uint64(state)
    return keys_of_set(Keys(key, key, key), number).streams(0)[0]  # type: ignore[return-value]


@dataclass(frozen=True)
class SetView:
    """A view of the set, and how the sets stand. Policies see only the first."""

    view: Any
    #: The sets that the deciding side has won, and those that it has lost.
    sets: tuple[int, int]
    #: Whether the deciding side has the first seat in this set.
    begins: bool
    #: Which streams the set is played with. See `attempts`.
    number: int

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "view"), name)


class SetStep(NamedTuple):
    """The position after a step of the match."""

    #: The seats' sets before this one.
    sets: tuple[int, int]
    #: In the set's own seats.
    step: Step


def unfinished_set(first: int, second: int) -> RulesError:
    return RulesError(
        f"a set ended {first} to {second}.", advice="It must end with one side ahead, on the target or more."
    )


def empty_set() -> RulesError:
    return RulesError("a set ended before its first round did.", advice="Call table.end_round before end_match.")


def play_sets(game: Game, target: int, log: Log, play: Callable[[tuple[int, int], int, Log], None]) -> None:
    """Have `play` play sets of `game`, given the seats' sets, its number and a log, until a seat has won `target`."""
    sets = (0, 0)
    while max(sets) < target:
        for number in attempts(sum(sets)):
            own = _SetLog(game, log, sets)
            play(sets, number, own)
            sets = own.close()
            if own.winner is not None:
                break


class _SetLog(Log):
    """Takes down a set, and passes it on to the match's log, whose score is in sets."""

    def __init__(self, game: Game, match: Log, sets: tuple[int, int]) -> None:
        self._match, self._sets, self._number, self._race = match, sets, sum(sets), Race.of(game)
        self._held: Step | None = None
        names = in_seats(match.names, self._number)
        super().__init__(game, match.match, narrated=match.narrated, names=names, listener=match.say)
        match.say(f"Set {self._number + 1}: {names[0]} has the first seat.")

    def end_opening(self) -> None:
        super().end_opening()
        if not self._number:
            self._match.end_opening()

    def end_step(self, score: tuple[int, int], position: Any = None) -> None:
        self._release(self._sets)
        super().end_step(score, position)
        self._held = self.steps[-1]
        self._match.say(f"Set {self._number + 1} stands at {spell_score(in_seats(score, self._number))}.")
        # Only the game knows whether it stops here: some let the other side have its turn.
        if not self._race.is_over(*score, len(self.steps)):
            self._release(self._sets)

    def close(self) -> tuple[int, int]:
        """The seats' sets, now that this one is over."""
        if not self.steps:
            raise empty_set()
        if not self.called and (self._held is None or (self.winner is None and not self._race.draws)):
            raise unfinished_set(*in_seats(self.score, self._number))
        seat = None if self.winner is None else self.winner ^ self._number % 2
        sets = self._sets[0] + (seat == 0), self._sets[1] + (seat == 1)
        verdict = (
            "The set is drawn, and is played again." if seat is None else f"{self._match.names[seat]} wins the set."
        )
        self._match.say(verdict)
        if self._held:
            self._release(sets)
        else:  # A phase ended the set after its last round had been passed on.
            self._match.amend_step(sets)
        for event, count in self.events.items():
            self._match.events[event] += count
        return sets

    def _release(self, sets: tuple[int, int]) -> None:
        if self._held:
            self._match.end_step(sets, SetStep(self._sets, self._held))
        self._held = None
