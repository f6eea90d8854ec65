"""Turning a function of the view into a table, without calling it for cases that it cannot tell apart."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from volleysim.core.errors import PolicyError
from volleysim.core.policy import Function, Policy

if TYPE_CHECKING:
    from volleysim.core.game import Game

#: The most calls that tabulating one function may take.
MAX_CALLS = 30_000_000
#: The most distinct mixes of options that one table may hold.
MAX_MIXES = 1_000_000

#: An option's index, or every option's chance.
Choice: TypeAlias = int | tuple[float, ...]
#: An option's index for each of `Engine.scores`, or one for all; weights by option; or None, to leave it to best play.
ScoreAnswer: TypeAlias = NDArray[np.integer] | int | Mapping[Any, float] | None


class View:
    """A read-only view that notes which of its costly fields are read.

    Subclasses list every field in `fields`, and annotate them for type checkers.
    """

    fields: ClassVar[tuple[str, ...]]

    def __init__(self, **values: Any) -> None:
        self.__dict__.update(values)

    @classmethod
    def watched(cls, known: Mapping[str, Any], reveal: Callable[[str], Any]) -> Any:
        """A view with the `known` fields, which gets any other from `reveal` on first reading."""
        view = cls.__new__(cls)
        view.__dict__.update(known, _reveal=reveal)
        return view

    def __getattr__(self, name: str) -> Any:
        if name not in self.fields or "_reveal" not in self.__dict__:
            raise AttributeError(f'a view has no field "{name}". It has: {", ".join(self.fields)}')
        value = self.__dict__[name] = self.__dict__["_reveal"](name)
        return value

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a view is read-only")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={getattr(self, name)!r}' for name in self.fields)})"


class DerivedTable:
    """A table whose layout depends on the order in which its game was explored. Only its play tells it from another."""


class ByScore(Policy):
    """A policy that answers for every score at once, so that its table takes few calls to make."""

    def choose(self, view: Any, scores: Mapping[str, NDArray[np.int64]]) -> ScoreAnswer:
        raise NotImplementedError

    def for_rules(self, game: Game) -> Self:
        """As it plays under the rules in force."""
        return self

    @property
    def reusable(self) -> bool:
        return False


class Explorer:
    """Asks one function about many cases, within `MAX_CALLS` in all."""

    def __init__(self, policy: Function, view_type: type[View]) -> None:
        self._policy, self._view_type = policy, view_type
        self.calls = 0

    def explore(
        self, known: Mapping[str, Any], costly: Mapping[str, Sequence[Any]]
    ) -> Iterator[tuple[dict[str, int], Choice]]:
        """Each case that the function tells apart, as the `costly` fields that it read, by index, with its choice.

        A field that is left out of a case was not read, so the choice holds for all its values.
        The cases form a tree, in the order that the function reads; this walks it like an odometer.
        """
        case: dict[str, int] = {}

        def reveal(name: str) -> Any:
            return costly[name][case.setdefault(name, 0)]

        while True:
            self.calls += 1
            if self.calls > MAX_CALLS:
                raise self.too_many_cases()
            view = self._view_type.watched(known, reveal)
            yield case, self._policy.choice(view, self._policy.answer(view))
            while case:
                name, index = case.popitem()
                if index + 1 < len(costly[name]):
                    case[name] = index + 1
                    break
            else:
                return

    def too_many_cases(self) -> PolicyError:
        return PolicyError(
            f'policy "{self._policy.name}" tells apart more than {MAX_CALLS:,} cases (the limit). '
            "Read fewer of the view's fields, or only when they matter, or use smaller rules."
        )


class Mixes:
    """Gives every distinct choice a number, so that a table is an array of small integers.

    A number below `width` is that option for certain. From `width` on, it is a mix of options.
    """

    def __init__(self, width: int) -> None:
        #: The most options that any decision has.
        self.width = width
        self._numbers: dict[tuple[float, ...], int] = {}

    def number(self, choice: Choice) -> int:
        if isinstance(choice, int):
            return choice
        if len(self._numbers) > min(MAX_MIXES, 32 * MAX_MIXES // self.width):
            raise PolicyError(
                f"the policy uses over {len(self._numbers):,} different mixes (the limit). Round its weights."
            )
        return self._numbers.setdefault(choice, self.width + len(self._numbers))

    def __iter__(self) -> Iterator[tuple[float, ...]]:
        """The mixes, in the order of their numbers."""
        return iter(self._numbers)

    def chances(self) -> NDArray[np.float64]:
        """Axes: number, option."""
        chances = np.eye(self.width + len(self._numbers), self.width)
        for mix, number in self._numbers.items():
            chances[number, : len(mix)] = mix
        return chances


def thresholds(chances: NDArray[np.float64]) -> NDArray[np.float64]:
    """Running totals of each mix. A coin in [0, 1) picks the first option whose threshold is above it."""
    totals = np.cumsum(chances, axis=-1)
    # Rounding must not let a coin slip past the last option that has a chance.
    totals[totals >= totals[..., -1:]] = 1.0
    return totals
