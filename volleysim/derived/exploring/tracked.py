"""Stand-ins for numbers, which show what a phase makes of the score and whether it reads the race at all."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

_COMPARISONS = ("lt", "le", "eq", "ne", "gt", "ge")
_SUMS = ("add", "sub", "mul", "floordiv", "mod")
_OTHER_PAIRS = ("truediv", "pow", "divmod", "lshift", "rshift", "and", "or", "xor")
_SINGLES = ("index", "int", "float", "hash", "repr", "str", "format", "round", "floor", "ceil", "trunc", "invert")
#: Sums with larger numbers could overflow the arrays.
_SMALL = 1 << 20


class Alike:
    """The scores at which a phase would have gone just as it has at the one that it is being run at."""

    def __init__(self, cells: NDArray[np.bool_]) -> None:
        self.cells: NDArray[np.bool_] | None = cells.copy()

    def saw(self, everywhere: Any, here: Any) -> None:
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

    def __neg__(self) -> Any:
        return self._with(0, "sub", True)

    def __pos__(self) -> Tracked:
        return self

    def __abs__(self) -> Tracked:
        return Tracked(abs(self._here), abs(self._everywhere), self._alike)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._pinned(), name)


class Read(BaseException):
    """A phase used a field that the graph had so far done without."""


class Tripwire:
    """Stands in for a field. Any use of it is noted in `tripped`, and raises `Read`."""

    def __init__(self, field: str, tripped: list[str]) -> None:
        self._field, self._tripped = field, tripped

    def _trip(self, *arguments: Any, **keywords: Any) -> Any:
        self._tripped.append(self._field)
        raise Read(self._field)

    __class__ = property(_trip)
    __getattr__ = _trip


def _pair(name: str, reflected: bool) -> Callable[[Tracked, Any], Any]:
    return lambda self, other: self._with(other, name, reflected)


def _single(name: str) -> Callable[..., Any]:
    return lambda self, *arguments: getattr(self._pinned(), name)(*arguments)


for _name in (*_COMPARISONS, *_SUMS, *_OTHER_PAIRS):
    for _special in (_name,) if _name in _COMPARISONS else (_name, f"r{_name}"):
        setattr(Tracked, f"__{_special}__", _pair(_name, _special != _name))
        setattr(Tripwire, f"__{_special}__", Tripwire._trip)
for _name in _SINGLES:
    setattr(Tracked, f"__{_name}__", _single(f"__{_name}__"))
for _name in (*_SINGLES, "bool", "neg", "pos", "abs", "len", "iter", "getitem", "contains", "reduce_ex"):
    setattr(Tripwire, f"__{_name}__", Tripwire._trip)
