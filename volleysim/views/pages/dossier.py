"""Everything that the report measures about one game."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields, replace
from typing import Any

from volleysim.analysis import (
    Balance,
    Comparison,
    Suggestions,
    Tournament,
    Verdict,
    balance,
    check,
    compare,
    suggest,
    tournament,
)
from volleysim.analysis.findings import Finding
from volleysim.analysis.goals import default_brief
from volleysim.analysis.metric_set import count_of_picks
from volleysim.analysis.options import Method
from volleysim.analysis.variants import described
from volleysim.core.errors import NotSolvableError, PolicyError, RulesError
from volleysim.core.estimates import Estimate
from volleysim.core.game import Game, one_set
from volleysim.core.results import Result
from volleysim.core.solution import Solution
from volleysim.core.study import Study
from volleysim.engines import engine_of, resolve
from volleysim.running.exact import evaluate, solve
from volleysim.running.pairing import Pairing
from volleysim.running.simulation import replay, simulate
from volleysim.views.pages.handicaps import Handicaps
from volleysim.views.pages.request import Request

#: How many times `advance` is called for one game.
STEPS = 5
_PROBLEMS = (NotSolvableError, PolicyError, RulesError)
_LEAST_MATCHES = 1000
#: A policy is too slow for the report if its usual run is this many times shorter than the main policy's.
_SLOW = 20
_LENGTHS = ("mean_length", "p95_length", "minutes")


def _usual_matches(pace: int, target: int) -> int:
    """A fifth of what `simulate` plays, and fewer still for long matches."""
    return max(round(pace // max(5, target // 10), -2), min(pace, _LEAST_MATCHES))


class Dossier:
    """A part that cannot be had is None or left out, and `omissions` says why."""

    def __init__(self, game: Game, request: Request, progress: bool | None, advance: Callable[[], None]) -> None:
        self.game, self.request, self.seed = game, request, request.seed
        #: By section, a sentence on each thing that was left out.
        self.omissions: dict[str, list[str]] = {}
        self.policy, paces = self._players()
        self.engine = Pairing.of(game, self.policy, self.policy, False).matchups[0].engine
        self.matches = request.matches or _usual_matches(paces[self.policy], one_set(game).target)
        self._options: dict[str, Any] = {"matches": self.matches, "rng": self.seed, "progress": progress}
        self.solution = self._solution()
        # A pick multiplies the states, and the other policies make dozens of pairings. Those are quicker played.
        self._has_pick = bool(self.solution and self.solution.picks)
        metrics = list(request.goals) or ["viable_picks"] * (count_of_picks(game) > 1)
        self._gauged: dict[str, Any] = self._options | {
            "metrics": metrics,
            "seconds_per_round": request.seconds_per_round,
        }

        #: What changed since the rules before. A page about that leaves out the unclear rules and the studies.
        self.change = None if request.before is None else compare(request.before, game, self.policy, **self._gauged)
        self.readings = [] if self.change else self._readings()
        self.balance = self.change.after if self.change else self._balance(self.readings, self.policy)
        now = self.change.before if self.change else self.balance
        self._goals = request.goals or default_brief(now.metrics, count_of_picks(game))
        self.verdict = self._judged(self.balance)
        advance()
        #: By policy, how it fares against itself.
        self.mirrors = self._mirrors(list(paces))
        self.replay = replay(game, self.policy, self.policy, rng=self.seed)
        advance()
        self.handicaps = Handicaps.until_even(self.balance, self._options)
        self.suggestions = self._suggestions()
        self.tries = list(self._tries())
        advance()
        self.ladder = self._ladder()
        #: Where a stronger policy leads, the same questions under the game's usual one.
        self.usual: Balance | None = None
        self.usual_readings: list[Comparison] = []
        self.usual_handicaps: Handicaps | None = None
        if self.policy == game.strong_policy and game.default_policy in self.mirrors:
            self._ask_again(game.default_policy)
        advance()
        self.studies = {} if self.change else self._studies(progress)
        advance()

    @contextmanager
    def _or_omit(self, section: str, what: str) -> Iterator[None]:
        try:
            yield
        except _PROBLEMS as error:
            self.omissions.setdefault(section, []).append(f"{what} is left out: {error}")

    def _players(self) -> tuple[str, dict[str, int]]:
        """The main policy, and the usual number of matches for each one that is quick and can play these rules."""
        paces, problems = {}, {}
        for name in self.game.policies():
            try:
                paces[name] = Pairing.of(self.game, name, name, False).matchups[0].default_matches
            except _PROBLEMS as error:
                problems[name] = error
        leading = self.game.strong_policy, engine_of(self.game).usual_policy()
        if not paces:
            raise problems[self.game.default_policy]
        quick = {name: pace for name, pace in paces.items() if name in leading or pace * _SLOW > max(paces.values())}
        self.omissions["skill"] = [f'The policy "{name}" is left out: {error}' for name, error in problems.items()]
        self.omissions["skill"] += [
            f'The policy "{name}" is too slow for this report. A tournament of your own can include it.'
            for name in paces
            if name not in quick
        ]
        return next((name for name in leading if name and name in quick), list(quick)[-1]), quick

    def _mirrors(self, names: list[str]) -> dict[str, Result]:
        mirrors = {self.policy: self._mirror(self.policy)}
        for name in reversed(names):
            if name not in mirrors:
                with self._or_omit("skill", f'The policy "{name}"'):
                    mirrors[name] = self._mirror(name)
        return mirrors

    def _mirror(self, policy: str) -> Result:
        if policy == self.policy or not self._has_pick:
            with suppress(NotSolvableError):
                engine_of(self.game).check_limits(resolve(self.game, policy), exact="quickly")
                return evaluate(self.game, policy, policy)
        return simulate(self.game, policy, policy, **self._options)

    def _solution(self) -> Solution | None:
        if self.game.solvable:
            with self._or_omit("fairness", "The chance to win at each score"):
                return solve(self.game)
        return None

    def _ladder(self) -> Tournament | None:
        if len(self.mirrors) > 1:
            with self._or_omit("skill", "The ladder"):
                method: Method = "simulate" if self._has_pick else "auto"
                return tournament(self.game, list(self.mirrors), method=method, **self._options)
        return None

    def _studies(self, progress: bool | None) -> dict[str, Study]:
        players: dict[str, Any] = {"policy": self.policy} if self.policy == self.game.strong_policy else {}
        with self._or_omit("studies", "This part"):
            return self.game.studies(rng=self.seed, progress=progress, **players)
        return {}

    def _readings(self) -> list[Comparison]:
        """The rules against each other reading of each unclear rule."""
        found: list[Comparison] = []
        for field, readings in self.game.unclear_rules.items():
            for reading in readings:
                if reading != getattr(self.game, field):
                    with self._or_omit("unclear", f"The reading {field}={reading}"):
                        found.append(self._against(self.game.replace(**{field: reading}), found))
        return found

    def _against(self, other: Game, earlier: list[Comparison]) -> Comparison:
        if earlier and earlier[0].method == "exact":
            # Exact figures share no dice, so those of these rules need not be worked out again.
            with suppress(NotSolvableError):
                after, before = balance(other, self.policy, method="exact", **self._gauged), earlier[0].before
                gaps = {name: each.value - before.metrics[name].value for name, each in after.metrics.items()}
                exactly = {name: Estimate.exactly(round(gap, 10)) for name, gap in gaps.items()}
                return replace(earlier[0], after=after, differences=exactly)
        return compare(self.game, other, self.policy, **self._gauged)

    def _balance(self, readings: list[Comparison], policy: str) -> Balance:
        return readings[0].before if readings else balance(self.game, policy, **self._gauged)

    def _judged(self, found: Balance) -> Verdict:
        """What `check` would say, from figures that are already measured."""
        pace = self.request.seconds_per_round
        return Verdict(
            **{field.name: getattr(found, field.name) for field in fields(Finding)},
            policy=found.policy,
            goals=self._goals,
            metrics={name: found.metrics[name] for name in self._goals},
            seconds_per_round=pace.value if pace else None,
            default=not self.request.goals,
        )

    def _suggestions(self) -> Suggestions | None:
        if self.request.suggest and self.verdict.met is False:
            with self._or_omit("try", "The search"):
                pace = self.request.seconds_per_round
                found = suggest(self.game, self._goals, self.policy, seconds_per_round=pace, **self._options)
                if found.stopped:
                    raise KeyboardInterrupt
                return found
        return None

    def _tries(self) -> Iterator[Verdict]:
        """A few obvious changes for the goals that are missed: another reading, a head start, another target."""
        if self.suggestions or self.verdict.met is not False:
            return
        yield from (self._judged(reading.after) for reading in self.readings)
        missed, race = [name for name, met in self.verdict.by_goal.items() if met is False], one_set(self.game)
        changes: list[dict[str, Any]] = []
        if "first_seat" in missed and self.handicaps and self.handicaps.fairest != race.start:
            changes.append({"start": self.handicaps.fairest})
        for name in [name for name in missed if name in _LENGTHS][:1]:
            goal, now = self._goals[name], self.verdict.metrics[name].value
            wanted = min(max(now, goal.low), goal.high) if goal.aim is None else goal.aim
            target = (math.floor if wanted < now else math.ceil)(race.target * wanted / now)
            changes += [other | {"target": target} for other in ({}, *changes)]
        for change in changes:
            with self._or_omit("try", f"The change to {described(change)}"):
                pace = self.request.seconds_per_round
                yield check(
                    self.game.replace(**change), self._goals, self.policy, seconds_per_round=pace, **self._options
                )

    def _ask_again(self, policy: str) -> None:
        self.usual_readings = [compare(self.game, each.after.game, policy, **self._gauged) for each in self.readings]
        self.usual = self._balance(self.usual_readings, policy)
        if self.handicaps:
            self.usual_handicaps = Handicaps.at(self.handicaps.rates, self.usual, self._options)
