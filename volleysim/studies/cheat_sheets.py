"""`vs.cheat_sheet`: a few rules that fit on a card, found from the solution."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, ClassVar, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from volleysim.core.checks import capital, whole
from volleysim.core.errors import NotSolvableError
from volleysim.core.estimates import counted, figure
from volleysim.core.game import Game, checked_game
from volleysim.core.policy import Optimal, Policy
from volleysim.core.progress import Progress, hushable
from volleysim.core.saved import Data, GameLoader
from volleysim.core.study import Study
from volleysim.core.tabulation import ByScore, View
from volleysim.core.visits import Visits
from volleysim.engines import engine_of
from volleysim.phases.game import PhasedGame
from volleysim.studies.fitting import MAX_SLOTS, Case, RuleList, RuleSearch
from volleysim.studies.positions import Condition, Floats, Position, Scores, clauses, phased, positions_in, score_groups

#: Names of options, each with its weight. With several, one of them is drawn.
Action: TypeAlias = tuple[tuple[str, int], ...]
#: A kind of choice, and whether its rules are asked of each die.
_Topic: TypeAlias = tuple[str, bool]

MAX_RULES = 30
QUESTION = "What are the rules of thumb?"
_KEEP, _REROLL, _FIRST_OPTION = (("keep", 1),), (("re-roll", 1),), ()
#: The most conditions in a rule. The chance to win that each must save to be worth learning, and that a rule must.
_LONGEST, _CONDITION_PRICE, _RULE_PRICE = 3, 2e-4, 4e-4
#: Sheets are fitted at most so many times, each time with the positions that the last one's best response led to.
_FITS = 4
#: A draft stands unless it leaks this many times what it was expected to.
_SURPRISE = 1.5
#: The positions of a draft that leaks this much count half, since a good sheet would seldom come to them.
_POOR = 0.05
#: The most groups of scores that are told apart, and the most options that are weighed over all of those.
_GROUPS, _WEIGHED = 12_000, 3_000_000
#: The most actions that one kind of choice can have.
_ACTIONS = 24
#: What straying from the best mix of a secret choice is taken to cost, since an opponent would come to guess it.
_GUESSED = 0.2


class Advice(NamedTuple):
    """One rule."""

    kind: str
    #: Whether it is asked of each die.
    dice: bool
    conditions: tuple[Condition, ...]
    action: Action

    def __str__(self) -> str:
        must, must_not = clauses(self.conditions)
        deed = self.action[0][0]
        if len(self.action) > 1:
            deed = "at random, " + ", ".join(f"{name} ({weight}%)" for name, weight in self.action)
        if self.dice:
            deed += f" a die that {must}" if must else " any die"
        elif must:
            deed += f" if {must}"
        return capital(f"{deed}, unless {'it ' if self.dice else ''}{must_not}." if must_not else f"{deed}.")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Rulings(ByScore):
    """Plays by a list of rules."""

    game: Game
    advice: tuple[Advice, ...]

    @property
    def name(self) -> str:
        return "cheat_sheet"

    def for_rules(self, game: Game) -> Self:
        return replace(self, game=game)

    def __call__(self, view: Any) -> object:
        scores = {
            name: np.array([getattr(view, name)]) for name in ("score", "other_score", "round") if name in view.fields
        }
        choice = self.choose(view, scores)
        return choice if isinstance(choice, dict) else view.options[int(np.max(choice))]

    def choose(self, view: View, scores: Scores) -> NDArray[np.int64] | int | dict[object, int]:
        position = Position(phased(self.game), view, scores)
        rules = [rule for rule in self.advice if (rule.kind, rule.dice) == (position.kind, bool(position.dice))]
        if not rules:
            return 0
        features = position.die_features() if position.dice else position.features
        chosen, mixes = np.zeros((1, 1), np.int64), [{view.options[0]: 1}]
        for rule in reversed(rules):
            fits = np.ones((1, max(len(position.dice), 1)), bool)
            for condition in rule.conditions:
                fits = fits & condition.holds(features)
            if position.dice:
                chosen = np.where(fits, rule.action == _REROLL, chosen)
            elif offered := {position.names.index(name): odds for name, odds in rule.action if name in position.names}:
                chosen = np.where(fits, next(iter(offered)), chosen)
                mixes += [{view.options[at]: odds for at, odds in offered.items()}] if fits.all() else []
        if position.dice:
            return position.keeping(int(chosen[0] @ (1 << np.arange(len(position.dice)))))
        if view.secret:
            return mixes[-1]
        return chosen[:, 0] if chosen.min() < chosen.max() else int(chosen[0, 0])


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CheatSheet(Rulings, Study):
    """A few rules of thumb. It is a policy like any other, and a study that prints, plots and saves itself."""

    kind: ClassVar[str] = "cheat_sheet"

    #: How far below 1/2 its exact chance against `optimal` is, over both seats.
    loss: float
    exploitability: float

    @property
    def rules(self) -> tuple[str, ...]:
        return tuple(f"{capital(rule.kind)}: {rule}" for rule in self.advice)

    def _lines(self) -> list[str]:
        lines = []
        for kind, rules in groupby(self.advice, lambda rule: rule.kind):
            lines += [f"{capital(kind)}:", *(f"  {number}. {rule}" for number, rule in enumerate(rules, 1))]
        return lines

    def to_data(self) -> Data:
        return super().to_data() | {"loss": self.loss, "exploitability": self.exploitability, "advice": self.advice}

    @classmethod
    def from_data(cls, data: Data, load_game: GameLoader, **more: Any) -> Self:
        advice = tuple(
            Advice(kind, dice, tuple(Condition(*one) for one in conditions), tuple(map(tuple, action)))
            for kind, dice, conditions, action in data["advice"]
        )
        figures = {name: float(data[name]) for name in ("loss", "exploitability")}
        return super().from_data(data, load_game, advice=advice, **figures)


@hushable
def cheat_sheet(game: Game, rules: int = 10, *, progress: bool | None = None) -> CheatSheet:
    """At most so many plain rules that come close to best play, fitted to the chance to win that they save."""
    count, played, engine = whole("rules", rules, 1, MAX_RULES), phased(checked_game(game)), engine_of(game)
    engine.check_limits(Optimal())
    best, lessons = engine.prepare(Optimal()), _Lessons(played)
    found: list[tuple[float, tuple[Advice, ...], Policy]] = []
    with Progress(progress, _FITS, "Cheat sheet", "drafts") as bar:
        met = engine.visits(best, best, score_groups(engine, 1)[0])
        if not met.choices:
            raise NotSolvableError(f"{game.title} has no choice to make, so it needs no rules of thumb.")
        options = sum(one.taken.size for one in met.choices)
        groups, scores = score_groups(engine, int(np.clip(_WEIGHED // options, 25, _GROUPS)))
        lessons.add(engine.visits(best, best, groups, valued=True), scores, secret=True)
        for _ in range(_FITS):
            advice, expected = lessons.fitted(count)
            draft = Rulings(game=game, advice=advice)
            if any(advice == earlier for _, earlier, _ in found):
                break
            table = engine.prepare(draft)
            visits = engine.visits(table, engine.best_response(table), groups, valued=True)
            found.append((leak := max(0.5 - visits.chance, 0.0), advice, table))
            if leak < _SURPRISE * expected + _RULE_PRICE:
                break
            lessons.add(visits, scores)
            bar.advance()
    leak, advice, table = min(found, key=lambda one: round(one[0] + _RULE_PRICE * len(one[1]), 9))
    loss = max(0.5 - engine.visits(table, best, 0 * groups).chance, 0.0)
    return _sheet(game, advice, lessons.defaults(advice), loss, leak)


def _sheet(game: Game, advice: tuple[Advice, ...], defaults: str, loss: float, leak: float) -> CheatSheet:
    import pandas as pd

    subject = "This rule wins" if len(advice) == 1 else f"These {counted(len(advice), 'rules')} win"
    where = pd.Index([capital(rule.kind) for rule in advice], name="choice")
    asking = "Ask the rules of each die as it was rolled. " if any(rule.dice for rule in advice) else ""
    return CheatSheet(
        question=QUESTION,
        title=f"{subject if advice else 'With no rule at all you win'} {figure(0.5 - loss, '.1%')} of matches against "
        "a perfect player",
        table=pd.DataFrame({"what to do": list(map(str, advice))}, index=where, dtype=object),
        chart="table",
        note=f"{asking}The first rule that fits decides.{defaults} An opponent who knows "
        f"your rules can hold you to {figure(0.5 - leak, '.1%')}. Exact, over both seats.",
        essential=True,
        game=game,
        advice=advice,
        loss=loss,
        exploitability=leak,
    )


class _Lessons:
    """What each action costs in the positions that have been met, by kind of choice."""

    def __init__(self, game: PhasedGame) -> None:
        self._game, self._weight = game, 0.0
        self._cases: dict[_Topic, list[Case]] = defaultdict(list)
        self._actions: dict[_Topic, list[Action]] = {}
        self._firsts: dict[str, set[str]] = defaultdict(set)

    def add(self, visits: Visits, scores: Scores, secret: bool = False) -> None:
        """A secret choice is learnt from best play alone, as an opponent who guesses it does not mix."""
        positions: dict[_Topic, list[tuple[Position, Floats, Floats]]] = defaultdict(list)
        weight = 1 / (1 + abs(0.5 - visits.chance) / _POOR)
        for position, taken, costs in positions_in(self._game, visits, scores):
            if secret or not position.view.secret:
                positions[position.kind, bool(position.dice)].append((position, taken, weight * costs))
        for key in sorted(positions, key=lambda key: min(_place(one) for one, _, _ in positions[key])):
            if key not in self._actions:
                self._actions[key] = [_KEEP, _REROLL] if key[1] else [_FIRST_OPTION, *_commonest(positions[key])]
            for position, taken, costs in positions[key]:
                self._cases[key].append(_case(position, taken, costs, self._actions[key]))
                self._firsts[position.kind].add("keep the die" if position.dice else position.names[0])
        self._weight += weight

    def fitted(self, count: int) -> tuple[tuple[Advice, ...], float]:
        """Each further rule goes to the kind of choice in which it saves most. The rules come with what they cost."""
        searches = {
            key: RuleSearch(
                cases, range(not key[1], len(self._actions[key])), _LONGEST, _CONDITION_PRICE * self._weight
            )
            for key, cases in self._cases.items()
        }
        sheets: dict[_Topic, RuleList] = dict.fromkeys(searches, ())
        longer: dict[_Topic, RuleList] = {}
        for _ in range(count):
            longer = {key: longer.get(key) or search.grown(sheets[key]) for key, search in searches.items()}
            savings = {key: search.cost(sheets[key]) - search.cost(longer[key]) for key, search in searches.items()}
            key = max(savings, key=savings.__getitem__)
            if savings[key] < _RULE_PRICE * self._weight:
                break
            sheets[key] = longer.pop(key)
        cost = sum(search.cost(sheets[key]) for key, search in searches.items()) / self._weight
        advice = tuple(
            Advice(*key, tuple(searches[key].conditions[at] for at in conditions), self._actions[key][action])
            for key, rules in sheets.items()
            for conditions, action in rules
        )
        return advice, cost

    def defaults(self, advice: Iterable[Advice]) -> str:
        """What taking the first option comes to, where some choice is left to that."""
        covered = {rule.kind for rule in advice if not rule.conditions}
        kinds: dict[str, list[str]] = defaultdict(list)
        for kind, names in self._firsts.items():
            if kind not in covered:
                kinds[min(names) if len(names) == 1 else "take the first option"].append(kind)
        deeds = [name if len(kinds) == 1 else f"{name} ({', '.join(some)})" for name, some in kinds.items()]
        return f" Where none does, {'; '.join(deeds)}." if deeds else ""


def _place(position: Position) -> tuple[bool, int, str]:
    """A pick comes first on the sheet, and then what the side in turn chooses."""
    return not position.view.secret, position.view.side, position.kind


def _mix(position: Position, taken: Floats) -> Action:
    """How a secret choice is made, in whole percent."""
    percents: dict[str, float] = defaultdict(float)
    for name, share in zip(position.names, (taken.sum(axis=0) / taken.sum()).tolist(), strict=True):
        percents[name] += 100 * share
    return tuple((name, round(percent + 1e-6)) for name, percent in percents.items() if percent >= 1)


def _commonest(positions: Iterable[tuple[Position, Floats, Floats]]) -> list[Action]:
    times: dict[Action, float] = defaultdict(float)
    for position, taken, _ in positions:
        if position.view.secret:
            times[_mix(position, taken)] += taken.sum()
        else:
            for name, often in zip(position.names, taken.sum(axis=0).tolist(), strict=True):
                times[((name, 1),)] += often
    return sorted(times, key=lambda action: (-round(times[action], 9), action))[:_ACTIONS]


def _case(position: Position, taken: Floats, costs: Floats, actions: Sequence[Action]) -> Case:
    if dice := len(position.dice):
        if dice > MAX_SLOTS:
            raise NotSolvableError(f"a cheat sheet can weigh {MAX_SLOTS} dice at a time (the limit), not {dice}.")
        by_mask = costs.sum(axis=0)[[position.keeping(mask) for mask in range(1 << dice)]]
        return Case(position.die_features(), dice, range(1 << dice), by_mask[None])
    mixes = {0: np.eye(len(position.names))[0]}
    for number, action in enumerate(actions):
        mix = np.zeros(len(position.names))
        for name, weight in action:
            if name in position.names:
                mix[position.names.index(name)] = weight
        if mix.any():
            mixes[number] = mix / mix.sum()
    chances = np.array(list(mixes.values()))
    if not position.view.secret:
        return Case(position.features, 1, list(mixes), costs @ chances.T)
    strayed = abs(chances * taken.sum() - taken.sum(axis=0)).sum(axis=1) / 2
    return Case(position.features, 1, list(mixes), (chances @ costs.sum(axis=0) + _GUESSED * strayed)[None])
