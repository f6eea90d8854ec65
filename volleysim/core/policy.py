"""Policies as data. Each game decides what they mean at its table."""

from __future__ import annotations

import math
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from numbers import Real
from typing import Any, TypeAlias, cast

from volleysim.core.checks import plain_name, real
from volleysim.core.errors import PolicyError, unknown

PolicyLike: TypeAlias = "str | Policy | Callable[[Any], Any] | None"
#: Values this close are a tie, and the first option wins it.
TIE = 1e-12


class Policy:
    """A way to play. Heuristics are frozen dataclasses whose fields are their parameters."""

    @property
    def name(self) -> str:
        """The class's name in snake case, with any parameter that is not at its default."""
        name = re.sub(r"(?<!^)(?=[A-Z])", "_", type(self).__name__).lower()
        defaults: dict[str, object] = {own.name: own.default for own in fields(self)} if is_dataclass(self) else {}
        changed = [f"{key}={getattr(self, key)!r}" for key, usual in defaults.items() if getattr(self, key) != usual]
        return f"{name}({', '.join(changed)})" if changed else name

    @property
    def reusable(self) -> bool:
        """Whether tables made from it may be kept for a later call."""
        return is_ours(type(self))

    def retrained(self, seed: int) -> Policy:
        """The same way to play, learned afresh on other dice. Only one that learns by self-play changes."""
        return self


@dataclass(frozen=True)
class Random(Policy):
    """Plays at random. Every game has it."""


@dataclass(frozen=True)
class Greedy(Policy):
    """Takes what looks best right now. For Trolley Volley and Duel."""


@dataclass(frozen=True)
class Optimal(Policy):
    """Minimax on the chance to win the match. For the dice games."""


@dataclass(frozen=True)
class Lookahead(Policy):
    """Minimax on the points of this round alone. It stands in where a house rule is too large to solve."""


@dataclass(frozen=True)
class Mistakes(Policy):
    """`base`, except that with chance `rate` a decision is a uniformly random option."""

    base: Any
    rate: float

    @property
    def name(self) -> str:
        base = self.base.name if isinstance(self.base, Policy) else self.base or "default"
        return f"{base} with {100 * self.rate:g}% mistakes"

    @property
    def reusable(self) -> bool:
        return not isinstance(self.base, Policy) or self.base.reusable

    def retrained(self, seed: int) -> Policy:
        return Mistakes(self.base.retrained(seed), self.rate) if isinstance(self.base, Policy) else self


@dataclass(frozen=True, eq=False)
class Function(Policy):
    """A user's function of the view."""

    function: Callable[[Any], Any]

    @property
    def name(self) -> str:
        named = getattr(self.function, "func", self.function)  # functools.partial has no name of its own.
        return str(getattr(named, "__name__", type(named).__name__))

    @property
    def reusable(self) -> bool:
        return False  # A global that it reads may have changed.

    def answer(self, view: Any) -> Any:
        """Whatever the function returns for this view."""
        try:
            return self.function(view)
        except Exception as error:
            raise PolicyError(f'policy "{self.name}" raised {type(error).__name__}: {error}\n  on {view!r}') from error

    def choice(self, view: Any, answer: Any) -> int | tuple[float, ...]:
        """An `answer` as the index of an option or, if it mixes several, as every option's chance."""
        if not isinstance(answer, Mapping):
            return self._index(view, answer)
        weights = [0.0] * len(view.options)
        for option, weight in answer.items():
            # Asking for `Real` alone is several times slower.
            if not isinstance(weight, (float, int, Real)) or weight < 0 or not weight < sys.float_info.max:
                raise self._refusal(
                    view, f"gave {option!r} the weight {weight!r}. Weights must be finite and at least 0"
                )
            weights[self._index(view, option)] += float(weight)
        total = sum(weights)
        if not 0 < total < math.inf:
            raise self._refusal(view, f"returned {answer!r}. The weights must add up to a finite number above 0")
        return weights.index(total) if total in weights else tuple(weight / total for weight in weights)

    def _index(self, view: Any, option: Any) -> int:
        try:
            return int(view.options.index(option))
        except (ValueError, TypeError):
            raise self._refusal(view, f"returned {option!r}, which is not one of view.options") from None

    def _refusal(self, view: Any, problem: str) -> PolicyError:
        return PolicyError(f'policy "{self.name}" {problem}.\n  on {view!r}')


@dataclass(frozen=True, eq=False)
class Tabulated(Policy):
    """A policy stored as a table for one game. It also fits variants that present the same cases."""

    label: str
    game: Any
    table: Any = field(repr=False)

    @property
    def name(self) -> str:
        return self.label


@dataclass(frozen=True, eq=False)
class Restricted(Policy):
    """`base`, without the options that `never` is true of."""

    base: Any
    never: Callable[[Any, Any], Any]

    @property
    def name(self) -> str:
        base = self.base.name if isinstance(self.base, Policy) else self.base or "default"
        barred = Function(cast(Any, self.never)).name
        return f"restricted {base}" if barred == "<lambda>" else f"{base} without {barred}"

    @property
    def reusable(self) -> bool:
        return False

    def allowed(self, view: Any) -> list[Any]:
        """A choice must be made, so where every option is barred, none is."""
        return [option for option in view.options if not self.never(view, option)] or list(view.options)

    def kept_within(self, view: Any, chosen: Any) -> Any:
        allowed = Function(self.allowed).answer(view)
        return chosen if chosen in allowed else allowed[0]


def restrict(policy: PolicyLike, *, never: Callable[[Any, Any], Any]) -> Policy:
    """`policy`, kept to the options for which `never(view, option)` is false. It shows what a mechanic is worth.

    In a phased game, "optimal" becomes the exact best play among those options, against an opponent who knows of the
    handicap. Any other policy plays as before, and takes the first option that is allowed when its own is not.
    """
    if not callable(never):
        raise PolicyError(f"never must be a function of the view and an option, not {never!r}.")
    base = policy if policy is None or isinstance(policy, str) else _as_policy(policy)
    if isinstance(base, Restricted):
        inner = base.never
        return Restricted(base.base, lambda view, option: inner(view, option) or never(view, option))
    return Restricted(base, never)


def with_mistakes(policy: PolicyLike, rate: float) -> Policy:
    """`policy`, except that with chance `rate` it takes a uniformly random option instead."""
    base = policy if policy is None or isinstance(policy, str) else _as_policy(policy)
    return Mistakes(base, real("the rate of mistakes", rate, 0, 1, PolicyError))


def policy_for(game: Any, policy: PolicyLike, usual: Callable[[], str]) -> Policy:
    """The policy object that a name, a function or None stands for in this game. `usual` names the one for None."""
    if policy is None or isinstance(policy, str):
        named: dict[str, Policy] = {built_in.name: built_in for built_in in game.built_ins}
        name = usual() if policy is None else plain_name(policy)
        if name == Lookahead().name and name not in named:
            return Lookahead()
        if name not in named:
            raise PolicyError(unknown(f"{game.title} policy", policy, named))
        return named[name]
    if isinstance(policy, Mistakes):
        return Mistakes(policy_for(game, policy.base, usual), policy.rate)
    if isinstance(policy, Restricted):
        return Restricted(policy_for(game, policy.base, usual), policy.never)
    return _as_policy(policy)


def apart_from_mistakes(policy: Policy) -> tuple[Policy, float]:
    """The policy under any mistakes, and the chance that a decision is one of those."""
    if not isinstance(policy, Mistakes):
        return policy, 0.0
    base, rate = apart_from_mistakes(policy.base)
    return base, policy.rate + (1 - policy.rate) * rate


def layers(policy: Policy) -> Iterator[Policy]:
    """`policy`, and each policy that it wraps."""
    yield policy
    if isinstance(policy, Mistakes | Restricted):
        yield from layers(policy.base)


def functions_in(*policies: Policy) -> list[Any]:
    """The user's own: those that decide, and those that bar options."""
    found = [layer for policy in policies for layer in layers(policy) if isinstance(layer, Function | Restricted)]
    return [layer.function if isinstance(layer, Function) else layer.never for layer in found]


def not_for(game: Any, policy: Policy) -> PolicyError:
    """The error for a policy object that belongs to another game."""
    return PolicyError(f'"{policy.name}" is not a policy for {game.title}. Choose from: {", ".join(game.policies())}.')


def _as_policy(policy: object) -> Policy:
    if isinstance(policy, Policy):
        return policy
    if isinstance(policy, type) and issubclass(policy, Policy):
        raise PolicyError(f"{policy.__name__} is a class. Call it to get a policy: {policy.__name__}().")
    if not callable(policy):
        raise PolicyError(f"a policy is a name, a policy object or a function of the view, not {policy!r}.")
    return Function(policy)


def is_ours(kind: type) -> bool:
    """Whether a class is the package's own. A user's may read a global that has changed since it was last used."""
    return kind.__module__.startswith("volleysim.")
