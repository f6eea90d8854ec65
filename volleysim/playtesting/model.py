"""What the rules lead to with players of every strength, kept as the few sums that a sheet is judged by."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from volleysim.core.dice import keys_of
from volleysim.core.errors import NotSolvableError, PolicyError, RulesError
from volleysim.core.game import Game, is_users
from volleysim.core.policy import Mistakes, Policy
from volleysim.core.progress import Progress
from volleysim.core.race import DRAW, FIRST, SECOND, Race, ending_of
from volleysim.core.records import CALLED, FIRST_SCORE, LENGTH, SECOND_SCORE
from volleysim.core.results import Result
from volleysim.core.tally import padded_sum
from volleysim.engines import engine_of
from volleysim.running.exact import evaluate
from volleysim.running.jobs import CallSizer
from volleysim.running.pairing import Pairing

Floats: TypeAlias = NDArray[np.float64]

#: The mistake rates that are simulated. Others are mixes of their neighbours.
RATES = (0.0, 0.05, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8, 1.0)
#: The rates of players who are unequally matched.
_LEVELS = (0.0, 0.2, 0.45, 0.7, 1.0)
#: A built-in is left out if its usual run is this many times shorter than that of the model's policy.
_SLOW = 5
#: Players who are past a limit, or who never finish a match, are left out.
UNPLAYABLE = (NotSolvableError, PolicyError, RulesError)
#: The columns of `features`. A draw is half a win, and a seat's losing score is 0 in a match that it did not lose.
ONE, FIRST_WINS, FIRST_LOSING, SECOND_LOSING, OVERSHOOT, POINTS, DRAWN, ROUNDS = range(8)


def features(game: Game, matches: Floats) -> Floats:
    """A row of features for each row of first score, second score, rounds, and the ending if it was called."""
    first, second, rounds, called = matches.T
    ending, race = ending_of(first, second, called), Race.of(game)
    won, lost, drawn = ending == FIRST, ending == SECOND, ending == DRAW
    needed = np.maximum(race.target, np.where(won, second, first) + race.win_by).clip(max=race.score_cap or np.inf)
    overshoot = (np.where(won, first, second) - needed) * ~drawn
    scores = [first * lost, second * won, overshoot, first + second]
    return np.column_stack([np.ones(len(won)), won + drawn / 2, *scores, drawn, rounds])


@dataclass(frozen=True, eq=False)
class Profile:
    """How the matches of one pair of players end. Profiles mix as their players' matches would."""

    who: str
    #: Axes: feature, feature. The mean of their product.
    moments: Floats
    #: Axes: seat, score above the `lowest`. The chance that the seat loses on that score.
    losing: Floats
    lowest: int

    @classmethod
    def of(cls, who: str, game: Game, matches: Floats) -> Profile:
        rows, lowest = features(game, matches), Race.of(game).lowest_score
        losing = np.zeros((2, int(matches[:, :2].max()) - lowest + 1))
        for seat in 0, 1:
            np.add.at(losing[seat], matches[rows[:, FIRST_WINS] == seat, seat].astype(int) - lowest, 1 / len(rows))
        return cls(who, rows.T @ rows / len(rows), losing, lowest)

    def mixed(self, other: Profile, share: float, who: str) -> Profile:
        """With `share` of the matches played by the `other` pair."""
        losing = padded_sum((1 - share) * self.losing, share * other.losing)
        return Profile(who, (1 - share) * self.moments + share * other.moments, losing, self.lowest)

    @property
    def means(self) -> Floats:
        return self.moments[ONE, :]

    @property
    def covariance(self) -> Floats:
        return self.moments - np.outer(self.means, self.means)


def rounds_by_score(moments: Floats) -> tuple[Floats, float]:
    """The least-squares weights that give the rounds from the other features, and the variance that is left."""
    weights = np.linalg.lstsq(moments[:ROUNDS, :ROUNDS], moments[:ROUNDS, ROUNDS], rcond=1e-11)[0]
    return weights.astype(np.float64), max(float(moments[ROUNDS, ROUNDS] - weights @ moments[:ROUNDS, ROUNDS]), 0.0)


class Model:
    """One set of rules. Nothing is simulated until it is asked for, so that a bad sheet is refused first."""

    def __init__(self, game: Game, policy: Policy, seed: int, matches: int | None) -> None:
        self.game, self.policy, self._seed = game, engine_of(game).prepare(policy), seed
        self._usual_run = self._run_of(self.policy)
        #: How many matches each pair of players plays.
        self.matches = matches or int(np.clip(self._usual_run // 20, 1000, 20_000))

    def _run_of(self, policy: Policy) -> int:
        """How many matches `simulate` would play, which is fewer for a slower policy."""
        return Pairing.of(self.game, policy, policy, False).matchups[0].default_matches

    def _play(self, first: Policy, second: Policy) -> Floats:
        pairing, keys = Pairing.of(self.game, first, second, False), keys_of(self._seed)
        parts = [
            rows for call in CallSizer().calls(range(self.matches)) for *_, rows in pairing.play(keys, call, False)
        ]
        return np.concatenate(parts)[:, [FIRST_SCORE, SECOND_SCORE, LENGTH, CALLED]].astype(np.float64)

    def with_mistakes(self, rate: float) -> Policy:
        return Mistakes(self.policy, rate) if rate else self.policy

    @cached_property
    def strong_play(self) -> Floats:
        """The policy's matches against itself, as `features` takes them."""
        return self._play(self.policy, self.policy)

    @cached_property
    def wild_play(self) -> Floats:
        """The same with every decision made at random."""
        return self._play(self.with_mistakes(RATES[-1]), self.with_mistakes(RATES[-1]))

    @cached_property
    def can_draw(self) -> bool:
        return engine_of(self.game).can_draw() or bool((self.wild_play[:, 3] == DRAW).any())

    @cached_property
    def exact(self) -> Result | None:
        """The same without noise, where the game allows."""
        with suppress(NotSolvableError):
            return evaluate(self.game, self.policy, self.policy)
        return None

    @cached_property
    def equal(self) -> dict[Policy, Floats]:
        """The matches of each policy against itself: first those of `RATES`, then the built-ins that are not slow."""
        played = {self.policy: self.strong_play}
        with Progress(None, len(RATES) - 2 + len(self.game.built_ins), "Playing the model", "pairings") as bar:
            for policy in map(self.with_mistakes, RATES[1:-1]):
                played[policy] = self._play(policy, policy)
                bar.advance()
            played[self.with_mistakes(RATES[-1])] = self.wild_play
            for policy in self.game.built_ins:
                with suppress(*UNPLAYABLE):
                    if policy not in played and self._run_of(policy) * _SLOW > self._usual_run:
                        played[policy] = self._play(policy, policy)
                bar.advance()
        return played

    @cached_property
    def equal_profiles(self) -> list[Profile]:
        return [Profile.of(f"{policy.name} on both sides", self.game, own) for policy, own in self.equal.items()]

    @cached_property
    def unequal_profiles(self) -> list[tuple[Profile, Profile]]:
        """Each pair of different mistake rates, and of different built-ins, in both seatings."""

        def profile(first: Policy, second: Policy) -> Profile:
            return Profile.of(f"{first.name} against {second.name}", self.game, self._play(first, second))

        named = [self.policy, *list(self.equal)[len(RATES) :][::-1]]
        pairs, profiles = [*combinations(map(self.with_mistakes, _LEVELS), 2), *combinations(named, 2)], []
        with Progress(None, len(pairs), "Playing unequal players", "pairings") as bar:
            for one, other in pairs:
                with suppress(*UNPLAYABLE):
                    profiles.append((profile(one, other), profile(other, one)))
                bar.advance()
        return profiles

    def moments_at(self, rates: Floats) -> Floats:
        """The `moments` of equal players at each of these mistake rates."""
        shares = np.array([np.interp(rates, RATES, one) for one in np.eye(len(RATES))])
        return np.tensordot(shares, [profile.moments for profile in self.equal_profiles[: len(RATES)]], (0, 0))


def model_of(game: Game, policy: Policy, seed: int, matches: int | None) -> Model:
    kept = policy.reusable and not is_users(game)
    return (_kept_model if kept else Model)(game, policy, seed, matches)


_kept_model = lru_cache(maxsize=4)(Model)
