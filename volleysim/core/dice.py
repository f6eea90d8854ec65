"""Seeds, random streams and dice for the readable engines. `volleysim.compiled.fastdice` is the kernels' twin."""

from __future__ import annotations

import secrets
from collections import deque
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple, Protocol, TypeAlias, TypeVar

import numpy as np

from volleysim.compiled.splitmix import GAMMA, MIX_1, MIX_2, WORD_CAPACITY
from volleysim.core.checks import whole
from volleysim.core.errors import InputError

T = TypeVar("T")
Rng: TypeAlias = (
    "int | np.integer | Sequence[int] | np.random.SeedSequence | np.random.Generator | np.random.BitGenerator | None"
)

#: Raise this whenever the same seed would play a different match.
STREAM_VERSION = 1

_MASK, _MAX_SEED = (1 << 64) - 1, (1 << 128) - 1
_SEED_BITS = 53  # So that a drawn seed survives any JSON reader.


def seed_of(rng: Rng) -> int:
    """The integer that repeats a run. A generator is advanced; no global state is touched."""
    if rng is None:
        return secrets.randbits(_SEED_BITS)
    if isinstance(rng, np.random.Generator | np.random.BitGenerator):
        return int(np.random.default_rng(rng).integers(1 << _SEED_BITS))
    if isinstance(rng, np.random.SeedSequence):
        return int(rng.generate_state(1, np.uint64)[0]) >> (64 - _SEED_BITS)
    if isinstance(rng, int | np.integer):
        return whole("the seed", rng, 0, _MAX_SEED)
    if (isinstance(rng, Sequence) and not isinstance(rng, str | bytes)) or getattr(rng, "ndim", 0) == 1:
        return seed_of(np.random.SeedSequence([whole("each part of the seed", part, 0, _MAX_SEED) for part in rng]))
    raise InputError(
        "rng must be an integer, a sequence of integers, a NumPy Generator, BitGenerator or SeedSequence, or None, "
        f"not {rng!r}."
    )


class Keys(NamedTuple):
    """What a seed becomes: one key for the dice, and one for each seat's coin flips."""

    dice: np.uint64
    first_coins: np.uint64
    second_coins: np.uint64

    def streams(self, match: int) -> tuple[Stream, Stream, Stream]:
        """The dice of one match, and its two seats' coins."""
        dice, first, second = (Stream(_substream(int(key), match)) for key in self)
        return dice, first, second


@lru_cache(maxsize=64)
def keys_of(seed: int) -> Keys:
    return Keys(*np.random.SeedSequence(seed).generate_state(3, np.uint64))


def _mix(state: int) -> int:
    state = (state ^ state >> 30) * MIX_1 & _MASK
    state = (state ^ state >> 27) * MIX_2 & _MASK
    return state ^ state >> 31


def _substream(key: int, index: int) -> int:
    return _mix(key + index * GAMMA & _MASK)


class Dice(Protocol):
    """Where a readable engine gets its luck: a `Stream`, or `ScriptedDice` in a test."""

    def roll(self, sides: int, count: int = 1) -> tuple[int, ...]:
        """Throw `count` dice numbered from 1."""

    def roll_faces(self, faces: Sequence[T]) -> T:
        """Throw one die with these faces, which may be any values, and may repeat."""

    def shuffled(self, items: Iterable[T]) -> list[T]:
        """The items in a random order."""

    def new_word(self) -> None:
        """Start the next throw on a fresh random word, as the kernel does at this point."""

    def section(self, number: int) -> None:
        """Move to the match's sub-stream `number`, so that two variants that drifted apart share dice again."""


class Stream:
    """SplitMix64. Dice are the leading digits of a word read as a fraction, so one word serves many."""

    def __init__(self, state: int) -> None:
        self._origin = self._state = state
        self._fraction = 0
        self.new_word()

    def word(self) -> int:
        self._state = self._state + GAMMA & _MASK
        return _mix(self._state)

    def below(self, count: int) -> int:
        """An index below `count`, from a word of its own."""
        return self.word() * count >> 64

    def chance(self) -> float:
        """A number in [0, 1), from a word of its own."""
        return (self.word() >> 11) * 2.0**-53

    def new_word(self) -> None:
        self._spent = WORD_CAPACITY + 1

    def section(self, number: int) -> None:
        self._state = _substream(self._origin, number)
        self.new_word()

    def roll(self, sides: int, count: int = 1) -> tuple[int, ...]:
        outcomes = sides**count
        if outcomes > WORD_CAPACITY and count > 1:
            return tuple(self.roll(sides)[0] for _ in range(count))
        if self._spent * outcomes > WORD_CAPACITY:
            self._fraction, self._spent = self.word(), 1
        self._spent *= outcomes
        faces = []
        for _ in range(count):
            face, self._fraction = divmod(self._fraction * sides, 1 << 64)
            faces.append(face + 1)
        return tuple(faces)

    def roll_faces(self, faces: Sequence[T]) -> T:
        return faces[self.roll(len(faces))[0] - 1]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        pile = list(items)
        for top in range(len(pile) - 1):
            other = top + self.below(len(pile) - top)
            pile[top], pile[other] = pile[other], pile[top]
        return pile


class ScriptedDice:
    """Dice that show the given faces in turn. A shuffle puts the next of `tops` on top, and nothing else moves."""

    def __init__(self, faces: Iterable[object], tops: Iterable[Sequence[object]] = ()) -> None:
        self.faces = deque(faces)
        self._tops = deque(tops)

    def roll(self, sides: int, count: int = 1) -> tuple[int, ...]:
        return tuple(self.roll_faces(range(1, sides + 1)) for _ in range(count))

    def roll_faces(self, faces: Sequence[T]) -> T:
        if not self.faces:
            raise InputError("the scripted dice ran out.")
        if not (equal := [face for face in faces if face == self.faces[0]]):
            raise InputError(
                f"the scripted {self.faces[0]!r} is not a face of this die: {tuple(dict.fromkeys(faces))}."
            )
        scripted = self.faces.popleft()
        # The die's own face, as a real throw gives. 1 and True are equal, and may both be on it.
        return next((face for face in equal if type(face) is type(scripted)), equal[0])

    def shuffled(self, items: Iterable[T]) -> list[T]:
        rest, top = list(items), []
        for item in self._tops.popleft() if self._tops else ():
            if item not in rest:
                raise InputError(f"the scripted card {item!r} is not in the pile.")
            top.append(rest.pop(rest.index(item)))
        return top + rest

    def new_word(self) -> None:
        """A script has no words."""

    def section(self, number: int) -> None:
        """A script has no sections."""
