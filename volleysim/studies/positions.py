"""Positions as a player reads them: the kind of choice, its options' names, and what a rule of thumb can go by."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from numbers import Real
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from volleysim.core.checks import titled
from volleysim.core.engine import Engine, not_solvable
from volleysim.core.errors import RulesError
from volleysim.core.game import Game, one_set
from volleysim.core.race import Race
from volleysim.core.tabulation import View
from volleysim.core.visits import Visits
from volleysim.edits.words import spelt
from volleysim.phases.game import PhasedGame

T = TypeVar("T")
Floats: TypeAlias = NDArray[np.float64]
Scores: TypeAlias = Mapping[str, NDArray[np.int64]]
#: Each is named by its sentence. Its value broadcasts to the axes score, die.
Features: TypeAlias = dict[str, ArrayLike]

#: Stands for the number in a feature's sentence. A feature without it is true or false.
NUMBER = "…"
_LEAD, _TRAIL = f"you lead by {NUMBER}", f"you trail by {NUMBER}"
_EVERY_VIEWS = {"options", "score", "other_score", "round", "decision", "side", "secret"}
#: In a race shorter than this, a player counts the points still needed, and adds nothing to them.
_LONG_RACE = 10


class Condition(NamedTuple):
    """That a feature is above a bound or, if not `above`, is not."""

    feature: str
    above: bool
    bound: float
    #: Whether just one value fits, so that it needs no "or more".
    sole: bool = False

    def holds(self, features: Features) -> NDArray[np.bool_]:
        value = np.asarray(features.get(self.feature, np.nan if NUMBER in self.feature else 0))
        return value > self.bound if self.above else value <= self.bound

    @property
    def is_exception(self) -> bool:
        """Whether it reads best as "unless" and its opposite."""
        return not self.above and (NUMBER not in self.feature or self.feature in (_LEAD, _TRAIL))

    def words(self) -> str:
        """Of its opposite, if it `is_exception`."""
        if self.above or self.is_exception:
            whole = float(self.bound).is_integer()
            amount, reach = (f"{self.bound + 1:g}", " or more") if whole else (f"over {self.bound:g}", "")
        else:
            amount, reach = f"{self.bound:g}", " or less"
        return self.feature.replace(NUMBER, amount if self.sole and not self.is_exception else amount + reach, 1)


def clauses(conditions: Sequence[Condition]) -> tuple[str, str]:
    """What must hold, and what must not."""
    lows = {one.feature: one.bound + 1 for one in conditions if one.above and float(one.bound).is_integer()}
    highs = {one.feature: one.bound for one in conditions if not one.above and one.feature in lows}
    musts = []
    for one in conditions:
        if one.feature in highs and one.above:
            ends = dict.fromkeys(f"{end[one.feature]:g}" for end in (lows, highs))
            musts.append(one.feature.replace(NUMBER, " to ".join(ends), 1))
        elif one.feature not in highs and not one.is_exception:
            musts.append(one.words())
    must_nots = [one.words() for one in conditions if one.is_exception and one.feature not in highs]
    return " and ".join(musts), " or ".join(must_nots)


def phased(game: Game) -> PhasedGame:
    """The rules that give a game's positions their words."""
    if not isinstance(rules := one_set(game), PhasedGame):
        raise not_solvable(game)
    return rules


def score_groups(engine: Engine, most: int) -> tuple[NDArray[np.int64], Scores]:
    """Each of the engine's scores' group, and each group's lowest scores. Groups are narrowest near the end."""
    scores = engine.scores()
    bands = np.array(list(scores.values()))
    if bands.shape[1] > most:
        to_go = bands.max(axis=1, keepdims=True) - bands
        shares = to_go / (to_go.max(axis=1, keepdims=True) + 1)
        bands = (int(most ** (1 / len(scores)) + 1e-9) * shares**0.75).astype(np.int64)
    groups = np.unique(bands, axis=1, return_inverse=True)[1].ravel()
    lowest = {name: np.full(groups.max() + 1, values.max()) for name, values in scores.items()}
    for name, values in scores.items():
        np.minimum.at(lowest[name], groups, values)
    return groups, lowest


class Position:
    """One choice, at several scores at once. The view's own score is never read."""

    def __init__(self, game: PhasedGame, view: View, scores: Scores) -> None:
        self._game, self._given, self._scores, self._score_read = game, view, scores, False
        self._known = {name: value for name, value in vars(view).items() if name != "_reveal" and name not in scores}
        self.view = self._view_at(0)
        self.kind = str(asked(game.name_choice, self.view))

    @cached_property
    def names(self) -> list[str]:
        return [str(asked(self._game.name_option, self.view, option)) for option in self.view.options]

    @cached_property
    def dice(self) -> Sequence[tuple[object, Mapping[str, bool]]]:
        return asked(self._game.die_traits, self.view)

    def keeping(self, rerolled: int) -> int:
        """The option that keeps each die whose bit is not set, or the first if there is no such option."""
        kept = tuple(face for at, (face, _) in enumerate(self.dice) if not rerolled >> at & 1)
        return int(self.view.options.index(kept)) if kept in self.view.options else 0

    def die_features(self) -> Features:
        words = dict.fromkeys(name for _, traits in self.dice for name in traits)
        return {name: [bool(traits.get(name)) for _, traits in self.dice] for name in words}

    @property
    def follows_score(self) -> bool:
        """Which dice to keep, and how to mix a secret choice, are told without the score."""
        return not self.dice and not self.view.secret

    @cached_property
    def features(self) -> Features:
        own, other = self._game.held_names
        shown: Features = {}
        for name in self.view.fields:
            if name in self._known and name not in (*_EVERY_VIEWS, own, other):
                shown |= _shown(name.replace("_", " "), self._known[name])
        found = shown | _held("you", getattr(self.view, own))
        if _is_number(getattr(self.view, own)):  # Two whole hands make too many cases.
            found |= _held("they", getattr(self.view, other))
        return found | self._traits() | (self._standing(shown) if self.follows_score else {})

    def _traits(self) -> Features:
        self._score_read = False
        rows = [asked(self._game.view_traits, self._view_at(0))]
        if self._score_read:
            if not self.follows_score:
                return {}
            rows += [asked(self._game.view_traits, self._view_at(at)) for at in range(1, len(self._scores["score"]))]
        found: Features = {}
        for name, value in {name: value for row in rows for name, value in row.items()}.items():
            if not isinstance(value, Real | np.bool_):
                raise RulesError(f'the trait "{name}" must be a number, True or False, not {value!r}.')
            key, missing = (f"{name} is {NUMBER}", np.nan) if _is_number(value) else (name, False)
            found[key] = value if len(rows) == 1 else np.array([[row.get(name, missing)] for row in rows])
        return found

    def _standing(self, shown: Features) -> Features:
        race, own, other = Race.of(self._game), self._scores["score"][:, None], self._scores["other_score"][:, None]
        found: Features = {_LEAD: np.maximum(own - other, 0), _TRAIL: np.maximum(other - own, 0)}
        if race.target and race.ends_at_target:
            need = np.maximum(race.target, other + race.win_by) - own
            other_need = np.maximum(race.target, own + race.win_by) - other
            found |= {f"you need {NUMBER} to win": need, f"they need {NUMBER} to win": other_need}
            found[f"the leader needs {NUMBER} to win"] = np.minimum(need, other_need)
        else:
            found |= {f"your score is {NUMBER}": own, f"their score is {NUMBER}": other}
        if "round" in self._scores:
            left = f"the {self._game.length_unit} left, this one included, are {NUMBER}"
            found[left] = np.maximum(race.round_limit - self._scores["round"][:, None], 1)
        if not 0 < race.target < _LONG_RACE:
            for name, value in shown.items():
                if NUMBER in name:
                    found[f"your score plus {name}"] = own + np.asarray(value)
                    found[f"your lead plus {name}"] = own - other + np.asarray(value)
        return found

    def _view_at(self, at: int) -> Any:
        def reveal(name: str) -> object:
            if name not in self._scores:
                return getattr(self._given, name)
            self._score_read = True
            return int(self._scores[name][at])

        return self._given.watched(self._known, reveal)


def positions_in(game: PhasedGame, visits: Visits, scores: Scores) -> Iterator[tuple[Position, Floats, Floats]]:
    """Each with the times that each option is taken, and with what always taking it would cost. Axes: score, option."""
    counts = np.array([_is_number(holding) for holding in visits.holdings], bool)
    for met in visits.choices:
        own, other = met.held.T
        keys = own.astype(np.int64) * len(counts) + other * counts[own]
        for key in dict.fromkeys(keys.tolist()):
            rows = np.flatnonzero(keys == key)
            held = {name: visits.holdings[at] for name, at in zip(game.held_names, met.held[rows[0]], strict=True)}
            position, taken = Position(game, type(met.view)(**vars(met.view) | held), scores), met.taken[rows]
            values = 0 * taken if met.values is None else met.values[rows]
            yield position, taken.sum(axis=0), (values.max(axis=2, keepdims=True) - values).sum(axis=0)


def asked(words: Callable[..., T], view: View, *option: object) -> T:
    """What one of a game's own methods says of a view."""
    try:
        return words(view, *option)
    except Exception as error:
        raise RulesError(f"{words.__name__} raised {type(error).__name__}: {error}\n  on {view!r}") from error


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _shown(name: str, value: Any) -> Features:
    if _is_number(value):
        return {f"the {name} is {NUMBER}": value}
    if isinstance(value, bool):
        return {f"you are {name}" if name.endswith("ing") else f"{name} is true": value}
    if isinstance(value, tuple | frozenset) and all(isinstance(part, str) for part in value):
        return {f"the {name} include {part}": True for part in sorted(value)}
    if isinstance(value, tuple) and all(map(_is_number, value)):
        return {f"the total of the {name} is {NUMBER}": sum(value)}
    return {} if value is None else {f"the {name} is {spelt(value)}": True}


def _held(who: str, held: Any) -> Features:
    if _is_number(held):
        return {f"{who} hold {NUMBER}": held}
    if not isinstance(held, tuple | frozenset):
        return {} if held is None else {f"{who} hold {titled(str(held))}": True}
    return {f"the size of your hand is {NUMBER}": len(held)} | {f"{who} hold {titled(str(one))}": True for one in held}
