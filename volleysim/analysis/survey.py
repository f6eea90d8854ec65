"""Everything that the report measures about one game."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress

from volleysim.analysis.balancing import Balance, balance
from volleysim.analysis.checking import Verdict, check, default_metrics
from volleysim.analysis.comparison import Comparison, compare
from volleysim.analysis.fixes.answers import Suggestions
from volleysim.analysis.fixes.suggesting import suggest
from volleysim.analysis.goals import Goal
from volleysim.analysis.head_starts import HeadStarts
from volleysim.analysis.options import RunOptions
from volleysim.analysis.tournaments import Tournament, tournament
from volleysim.analysis.variants import described
from volleysim.core.errors import NotSolvableError, PolicyError, RulesError
from volleysim.core.estimates import Estimate
from volleysim.core.game import Game, is_users
from volleysim.core.results import Result
from volleysim.core.solution import Solution
from volleysim.core.study import Study
from volleysim.edits.labels import Labels
from volleysim.edits.paths import value_at
from volleysim.engines import engine_of, resolve
from volleysim.running.exact import evaluate, solve
from volleysim.running.pairing import Pairing
from volleysim.running.simulation import replay, simulate
from volleysim.studies.catalogue import essential_studies

#: How many times `advance` is called for one game.
STEPS = 5
_PROBLEMS = (NotSolvableError, PolicyError, RulesError)
_LEAST_MATCHES = 1000
#: A policy is too slow for the report if its usual run is this many times shorter than the main policy's.
_SLOW = 5
_LENGTHS = ("mean_length", "p95_length", "minutes")


def _usual_matches(pace: int, rounds: int) -> int:
    """A fifth of what `simulate` plays, and fewer still for long matches."""
    return max(round(pace // max(5, rounds // 10), -2), min(pace, _LEAST_MATCHES))


class Survey:
    """It does the work when it is made. A part that cannot be had is None or left out, and `omissions` says why.

    The arguments are those of `report`, already checked. No `goals` is the default brief, and `search` runs `suggest`.
    `policy` names a built-in. Without `full` it leaves out the other policies, the unclear rules and most studies.
    """

    def __init__(
        self,
        game: Game,
        policy: str | None = None,
        *,
        seed: int,
        matches: int | None = None,
        goals: Mapping[str, Goal] | None = None,
        pace: Estimate | None = None,
        before: Game | None = None,
        search: bool = False,
        full: bool = False,
        progress: bool | None = None,
        advance: Callable[[], None] = lambda: None,
    ) -> None:
        self.game, self.seed, self._pace = game, seed, pace
        #: By section, a sentence on each thing that was left out.
        self.omissions: dict[str, list[str]] = {}
        self.policy, paces = self._players(policy and resolve(game, policy).name, before or game, full)
        rounds = value_at(game, "target") or value_at(game, "round_limit")
        self.matches = matches or _usual_matches(paces[self.policy], rounds)
        self._options = RunOptions(matches=self.matches, rng=seed, progress=progress)
        self.solution = self._solution() if full else None
        # A pick multiplies the states, and the other policies make dozens of pairings. Those are quicker played.
        self._has_pick = bool(self.solution and self.solution.picks)
        self._metrics = list(goals or default_metrics(game))

        #: What changed since the rules before. A page about that leaves out the unclear rules and the studies.
        self.change = None if before is None else self._compare(before, game, self.policy)
        self.readings = self._readings() if full and not self.change else []
        self.balance = self.change.after if self.change else self._balance(self.readings, self.policy)
        self.verdict = Verdict.of(self.balance, goals, self.change.before if self.change else None, pace)
        advance()
        #: By policy, how it fares against itself.
        self.mirrors = self._mirrors(list(paces))
        self.replay = replay(game, self.policy, self.policy, rng=self.seed) if full else None
        advance()
        self.head_starts = HeadStarts.until_even(self.balance, self._options)
        self.suggestions = self._suggestions() if search else None
        self.tries = list(self._tries())
        advance()
        self.ladder = self._ladder()
        advance()
        self.studies = {} if self.change else self._studies(full, progress)
        advance()
        rates = self.head_starts.rates.values() if self.head_starts else ()
        played = self.balance.matches or self.mirrors[self.policy].matches or any(each.matches for each in self.tries)
        #: Whether another seed would give the same.
        self.is_exact = not (full or search or played or any(rate.low < rate.high for rate in rates))

    @contextmanager
    def _or_omit(self, section: str, what: str) -> Iterator[None]:
        try:
            yield
        except _PROBLEMS as error:
            self.omissions.setdefault(section, []).append(f"{what} is left out: {error}")

    def _players(self, named: str | None, before: Game, full: bool) -> tuple[str, dict[str, int]]:
        """The main policy, and the usual number of matches for each one that is quick and can play these rules."""
        paces: dict[str, int] = {}
        problems = {}
        leading = named or engine_of(self.game).usual_policy()
        for name in dict.fromkeys([leading, *reversed(self.game.policies())]):
            if paces and not full:
                break
            try:
                engine_of(before).check_limits(resolve(before, name))
                paces[name] = Pairing.of(self.game, name, name, False).matchups[0].default_matches
            except _PROBLEMS as error:
                problems[name] = error
        if named in problems or not paces:
            raise problems[named or self.game.default_policy]
        quick = {name: pace for name, pace in paces.items() if name == leading or pace * _SLOW > max(paces.values())}
        self.omissions["skill"] = [f'The policy "{name}" is left out: {error}' for name, error in problems.items()]
        self.omissions["skill"] += [
            f'The policy "{name}" is too slow for this report. A tournament of your own can include it.'
            for name in paces
            if name not in quick
        ]
        return leading if leading in quick else next(iter(quick)), quick

    def _mirrors(self, names: list[str]) -> dict[str, Result]:
        mirrors = {self.policy: self._mirror(self.policy)}
        for name in names:
            if name not in mirrors:
                with self._or_omit("skill", f'The policy "{name}"'):
                    mirrors[name] = self._mirror(name)
        return mirrors

    def _mirror(self, policy: str) -> Result:
        if policy == self.policy or not self._has_pick:
            with suppress(NotSolvableError):
                engine_of(self.game).check_limits(resolve(self.game, policy), exact="quickly")
                return evaluate(self.game, policy, policy)
        return simulate(
            self.game, policy, policy, matches=self.matches, rng=self.seed, progress=self._options["progress"]
        )

    def _solution(self) -> Solution | None:
        if self.game.solvable:
            with self._or_omit("fairness", "The chance to win at each score"):
                return solve(self.game)
        return None

    def _ladder(self) -> Tournament | None:
        if len(self.mirrors) > 1:
            with self._or_omit("skill", "The ladder"):
                options = self._options | RunOptions(method="simulate" if self._has_pick else "auto")
                return tournament(self.game, list(self.mirrors), **options)
        return None

    def _studies(self, full: bool, progress: bool | None) -> dict[str, Study]:
        # A class of the user's may have studies that take no policy.
        players = {} if self.game.solvable or is_users(self.game) else {"policy": self.policy}
        with self._or_omit("studies", "This part"):
            if full:
                return self.game.studies(rng=self.seed, progress=progress, **players)
            return essential_studies(self.game, self.seed, progress, **players)
        return {}

    def _readings(self) -> list[Comparison]:
        """The rules against each other reading of each unclear rule."""
        found: list[Comparison] = []
        for field, readings in self.game.unclear_rules.items():
            for reading in readings:
                if reading != getattr(self.game, field):
                    with self._or_omit("unclear", f"Reading “{Labels(self.game).of(field)}” as “{reading}”"):
                        found.append(self._against(self.game.replace(**{field: reading}), found))
        return found

    def _against(self, other: Game, earlier: list[Comparison]) -> Comparison:
        if earlier and earlier[0].method == "exact":
            # Exact figures share no dice, so those of these rules need not be worked out again.
            with suppress(NotSolvableError):
                options = self._options | RunOptions(method="exact")
                after = balance(other, self.policy, metrics=self._metrics, seconds_per_round=self._pace, **options)
                return Comparison.of(earlier[0].before, after)
        return self._compare(self.game, other, self.policy)

    def _compare(self, before: Game, after: Game, policy: str) -> Comparison:
        return compare(before, after, policy, metrics=self._metrics, seconds_per_round=self._pace, **self._options)

    def _balance(self, readings: list[Comparison], policy: str) -> Balance:
        if readings:
            return readings[0].before
        return balance(self.game, policy, metrics=self._metrics, seconds_per_round=self._pace, **self._options)

    def _suggestions(self) -> Suggestions | None:
        if self.verdict.met is False:
            with self._or_omit("try", "The search"):
                goals = None if self.verdict.guards else self.verdict.goals
                found = suggest(self.game, goals, self.policy, seconds_per_round=self._pace, **self._options)
                if found.stopped:
                    raise KeyboardInterrupt
                return found
        return None

    def _tries(self) -> Iterator[Verdict]:
        """A few obvious changes for the goals that are missed: another reading, a head start, another length."""
        if self.suggestions or self.verdict.met is not False:
            return
        goals = self.verdict.goals
        yield from (Verdict.of(reading.after, goals, None, self._pace) for reading in self.readings)
        missed = [name for name, met in self.verdict.by_goal.items() if met is False]
        changes: list[dict[str, object]] = []
        if "first_seat" in missed and (tried := self.head_starts):
            # The least that is enough spoils least.
            enough = [start for start, rate in tried.rates.items() if not goals["first_seat"].miss(rate.value)]
            starts = dict.fromkeys([*enough[:1], tried.fairest])
            changes += [{"start": start} for start in starts if start != tried.present]
        for name in [name for name in missed if name in _LENGTHS][:1]:
            goal, now = goals[name], self.verdict.metrics[name].value
            wanted = min(max(now, goal.low), goal.high) if goal.aim is None else goal.aim
            field = "target" if value_at(self.game, "target") else "round_limit"
            scaled = (math.floor if wanted < now else math.ceil)(value_at(self.game, field) * wanted / now)
            changes += [other | {field: scaled} for other in ({}, *changes)]
        for change in changes:
            with self._or_omit("try", f"The change to {described(change)}"):
                changed = self.game.replace(**change)
                yield check(changed, goals, self.policy, seconds_per_round=self._pace, **self._options)
