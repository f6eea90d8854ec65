"""Stand-ins for numbers, which show what a phase makes of the score and of the round."""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Iterator
from typing import Any, SupportsIndex, cast

import numpy as np
from numpy.typing import NDArray

from volleysim.core.errors import RulesError
from volleysim.derived.exploring.cells import Standings
from volleysim.derived.exploring.runs import Runner
from volleysim.derived.exploring.tracing import Answers, Standing

_COMPARISONS = ("lt", "le", "eq", "ne", "gt", "ge")
_SUMS = ("add", "sub", "mul", "floordiv", "mod")
_OTHER_PAIRS = ("truediv", "pow", "divmod", "lshift", "rshift", "and", "or", "xor")
_SINGLES = ("index", "int", "float", "hash", "repr", "str", "format", "round", "floor", "ceil", "trunc", "invert")
#: Sums with larger numbers could overflow the arrays.
_SMALL = 1 << 20
#: After so many scores that are each played in a way of their own, the rest are not worth tracking.
_LONE_SCORES = 8


class Alike:
    """The scores at which a phase would have gone just as it has at the one that it is being run at."""

    def __init__(self, cells: NDArray[np.bool_]) -> None:
        self.cells: NDArray[np.bool_] | None = cells.copy()

    def saw(self, everywhere: object, here: object) -> None:
        if self.cells is not None:  # A stand-in may outlive its run, in a cache of the user's.
            self.cells &= everywhere == here


class Tracked:
    """Acts as the int `here`, and carries what it would be at every other score.

    A phase that asks "am I behind?" then needs two runs, and not one for each score.
    """

    __array_ufunc__ = None

    def __init__(self, here: int, everywhere: NDArray[np.int64], alike: Alike) -> None:
        self._here, self._everywhere, self._alike = here, everywhere, alike

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return int

    def _pinned(self) -> int:
        self._alike.saw(self._everywhere, self._here)
        return self._here

    def _with(self, other: Any, name: str, reflected: bool) -> Any:
        function: Any = divmod if name == "divmod" else getattr(operator, f"__{name}__")
        order = -1 if reflected else 1
        both = type(other) is Tracked and other._alike is self._alike
        if type(other) is Tracked and not (both and name in ("add", "sub", *_COMPARISONS)):
            other, both = other._pinned(), False
        plain = type(other) in (int, bool) and abs(other) < _SMALL
        divides_by_it = reflected and name in ("floordiv", "mod")
        if not (both or plain) or name in _OTHER_PAIRS or divides_by_it or abs(self._here) >= _SMALL:
            return function(*(self._pinned(), other)[::order])
        here = function(*(self._here, other._here if both else other)[::order])
        everywhere = function(*(self._everywhere, other._everywhere if both else other)[::order])
        if name in _SUMS:
            return Tracked(here, everywhere, self._alike)
        self._alike.saw(everywhere, here)
        return here

    def __bool__(self) -> bool:
        return bool(self._with(0, "ne", False))

    def __neg__(self) -> object:
        return self._with(0, "sub", True)

    def __pos__(self) -> Tracked:
        return self

    def __abs__(self) -> Tracked:
        return Tracked(abs(self._here), abs(self._everywhere), self._alike)

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[type, tuple[int]]:
        return int, (self._pinned(),)

    def __getattr__(self, name: str) -> object:
        return getattr(self._pinned(), name)


def alike_groups(
    runner: Runner,
    answers: Answers,
    held: tuple[Hashable, Hashable],
    standings: Standings,
    outcome_of: Callable[[Answers], int],
) -> Iterator[tuple[NDArray[np.intp], int]]:
    """Groups of the `standings` at which the rest of the phase goes one way, each with its outcome."""

    def outcome_at(place: int) -> int:
        score, other, rounds = standings[:, place].tolist()
        return outcome_of((*answers, Standing(score, other, rounds, held)))

    waiting, lone, place = np.ones(standings.shape[1], np.bool_), 0, 0
    while waiting[place := place + int(waiting[place:].argmax())]:
        outcome, group = outcome_at(place), np.array([place])
        if lone < _LONE_SCORES:
            found = _alike(runner, answers, held, standings, waiting, place)
            # The last of them is run in earnest, in case the stand-ins missed something.
            if len(found) > 1 and outcome_at(found[-1]) == outcome:
                group = found
            lone = lone + 1 if len(group) == 1 else 0
        waiting[group] = False
        yield group, outcome


def _alike(
    runner: Runner,
    answers: Answers,
    held: tuple[Hashable, Hashable],
    standings: Standings,
    waiting: NDArray[np.bool_],
    place: int,
) -> NDArray[np.intp]:
    """The waiting places at which the rest of the phase goes as it does at this one."""
    alike, here = Alike(waiting), standings[:, place].tolist()
    score, other, rounds = (cast(int, Tracked(*pair, alike)) for pair in zip(here, standings, strict=True))
    # No stand-in can see an `is`, and equal small numbers are one object.
    alike.saw(standings[0] == standings[1], here[0] == here[1])
    standing = Standing(score, score if here[0] == here[1] else other, rounds, held)
    try:
        for steps, following in runner.every_way((*answers, standing)):
            hash((tuple(steps), following))  # Whatever depends on the score is pinned by hashing it.
    except RulesError:
        return np.array([place])
    finally:
        cells, alike.cells = alike.cells, None
    return np.flatnonzero(cells)  # type: ignore[arg-type]


def _pair(name: str, reflected: bool) -> Callable[[Tracked, object], object]:
    return lambda self, other: self._with(other, name, reflected)


def _single(name: str) -> Callable[..., object]:
    return lambda self, *arguments: getattr(self._pinned(), name)(*arguments)


for _name in (*_COMPARISONS, *_SUMS, *_OTHER_PAIRS):
    for _special in (_name,) if _name in _COMPARISONS else (_name, f"r{_name}"):
        setattr(Tracked, f"__{_special}__", _pair(_name, _special != _name))
for _name in _SINGLES:
    setattr(Tracked, f"__{_name}__", _single(f"__{_name}__"))
