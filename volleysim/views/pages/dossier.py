"""Everything that the report measures about one game."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from volleysim.analysis import Comparison, Sweep, Tournament, balance, compare, sweep, tournament
from volleysim.analysis.options import Method
from volleysim.core.edits.paths import one_set
from volleysim.core.errors import NotSolvableError, PolicyError, RulesError
from volleysim.core.game import Game
from volleysim.core.results import Result
from volleysim.core.solution import Solution
from volleysim.core.study import Study
from volleysim.running.exact import evaluate, solve
from volleysim.running.pairing import Pairing
from volleysim.running.simulation import replay, simulate

#: How many times `advance` is called for one game.
STEPS = 5
_PROBLEMS = (NotSolvableError, PolicyError, RulesError)
_LEAST_MATCHES = 1000
#: A policy is too slow for the report if its usual run is this many times shorter than the main policy's.
_SLOW = 20
#: A seat with a smaller edge than this needs no handicap.
_EVEN = 0.01


def _usual_matches(pace: int, target: int) -> int:
    """A fifth of what `simulate` plays, and fewer still for long matches."""
    return max(round(pace // max(5, target // 10), -2), min(pace, _LEAST_MATCHES))


class Dossier:
    """A part that cannot be had is None or left out, and `omissions` says why."""

    def __init__(
        self, game: Game, seed: int, matches: int | None, progress: bool | None, advance: Callable[[], None]
    ) -> None:
        self.game, self.seed = game, seed
        #: The arguments of `report` that repeat it.
        self.options = f"rng={seed}" + f", matches={matches}" * (matches is not None)
        #: By section, a sentence on each thing that was left out.
        self.omissions: dict[str, list[str]] = {}
        self.policy, paces = self._players()
        self.matches = matches or _usual_matches(paces[self.policy], one_set(game).target)
        self._options: dict[str, Any] = {"matches": self.matches, "rng": seed, "progress": progress}
        self.solution = self._solution()
        # A pick multiplies the states, and the other policies make dozens of pairings. Those are quicker played.
        self._has_pick = bool(self.solution and self.solution.picks)
        self.readings = list(self._readings())
        self.balance = self.readings[0].before if self.readings else balance(game, self.policy, **self._options)
        advance()
        #: By policy, how it fares against itself.
        self.mirrors = self._mirrors(list(paces))
        self.replay = replay(game, self.policy, self.policy, rng=seed)
        advance()
        self.handicaps = self._handicaps()
        advance()
        self.ladder = self._ladder()
        advance()
        self.studies = self._studies(progress)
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
        usual = self.game.default_policy
        if not paces:
            raise problems[usual]
        quick = {name: pace for name, pace in paces.items() if name == usual or pace * _SLOW > max(paces.values())}
        self.omissions["skill"] = [f"The policy {name} is left out: {error}" for name, error in problems.items()]
        self.omissions["skill"] += [
            f"The policy {name} is too slow for this report. A tournament of your own can include it."
            for name in paces
            if name not in quick
        ]
        return usual if usual in quick else list(quick)[-1], quick

    def _mirrors(self, names: list[str]) -> dict[str, Result]:
        mirrors = {self.policy: self._mirror(self.policy)}
        for name in reversed(names):
            if name not in mirrors:
                with self._or_omit("skill", f"The policy {name}"):
                    mirrors[name] = self._mirror(name)
        return mirrors

    def _mirror(self, policy: str) -> Result:
        if policy == self.policy or not self._has_pick:
            with suppress(NotSolvableError):
                return evaluate(self.game, policy, policy)
        return simulate(self.game, policy, policy, **self._options)

    def _solution(self) -> Solution | None:
        if self.game.solvable:
            with self._or_omit("fairness", "The chance to win at each score"):
                return solve(self.game)
        return None

    def _handicaps(self) -> Sweep | None:
        """More and more points for the weaker seat, until they are enough."""
        rate = self.balance.metrics["first_seat"]
        if rate.low - _EVEN <= 0.5 <= rate.high + _EVEN:
            return None
        race = one_set(self.game)
        weaker, (first, second) = int(rate.value > 0.5), race.start
        most = race.target - 1 - race.start[weaker]

        def tried(points: range) -> Sweep:
            starts = [(first + extra * (1 - weaker), second + extra * weaker) for extra in points]
            return sweep(self.game, {"start": starts}, self.policy, self.policy, **self._options)

        reach = min(most, 2 + abs(first - second))
        while reach:
            step = -(-reach // 8)
            found = tried(range(reach % step, reach + 1, step))
            rates = [each.figures["win_rate"].value for each in found.variants if not each.problem]
            if reach == most or not rates or (rates[-1] > 0.5) != weaker:
                return found
            reach = min(most, 3 * reach)
        return None

    def _ladder(self) -> Tournament | None:
        if len(self.mirrors) > 1:
            with self._or_omit("skill", "The ladder"):
                method: Method = "simulate" if self._has_pick else "auto"
                return tournament(self.game, list(self.mirrors), method=method, **self._options)
        return None

    def _studies(self, progress: bool | None) -> dict[str, Study]:
        with self._or_omit("studies", "This part"):
            return self.game.studies(rng=self.seed, progress=progress)
        return {}

    def _readings(self) -> Iterator[Comparison]:
        """The rules against each other reading of each unclear rule."""
        for field, readings in self.game.unclear_rules.items():
            for reading in readings:
                if reading != getattr(self.game, field):
                    with self._or_omit("unclear", f"The reading {field}={reading}"):
                        yield compare(self.game, self.game.replace(**{field: reading}), self.policy, **self._options)
