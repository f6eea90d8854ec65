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
from volleysim.core.game import Game, is_users, one_set
from volleysim.core.policy import Mistakes, Policy, Random
from volleysim.core.progress import Progress
from volleysim.core.race import Race
from volleysim.core.records import FIRST_SCORE, LENGTH, SECOND_SCORE
from volleysim.core.results import Result
from volleysim.core.tally import padded_sum
from volleysim.engines import engine_of
from volleysim.running.exact import evaluate
from volleysim.running.jobs import Pace
from volleysim.running.pairing import Pairing

Floats: TypeAlias = NDArray[np.float64]

#: The mistake rates that are simulated. Others are mixes of their neighbours.
RATES = (0.0, 0.05, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8, 1.0)
#: The rates of players who are unequally matched.
_LEVELS = (0.0, 0.2, 0.45, 0.7, 1.0)
#: Players who are past a limit, or who never finish a match, are left out.
_UNPLAYABLE = (NotSolvableError, PolicyError, RulesError)
#: The columns of `features`. A seat's losing score is 0 in a match that it won.
ONE, FIRST_WINS, FIRST_LOSING, SECOND_LOSING, OVERSHOOT, POINTS, ROUNDS = range(7)


def features(game: Game, matches: Floats) -> Floats:
    """A row of features for each row of first score, second score and rounds."""
    first, second, rounds = matches.T
    wins, race = first > second, Race.of(game)
    overshoot = np.maximum(first, second) - np.maximum(race.target, np.minimum(first, second) + race.win_by)
    return np.column_stack([np.ones(len(wins)), wins, first * ~wins, second * wins, overshoot, first + second, rounds])


@dataclass(frozen=True, eq=False)
class Profile:
    """How the matches of one pair of players end. Profiles mix as their players' matches would."""

    who: str
    #: Axes: feature, feature. The mean of their product.
    moments: Floats
    #: Axes: seat, score. The chance that the seat loses on that score.
    losing: Floats

    @classmethod
    def of(cls, who: str, game: Game, matches: Floats) -> Profile:
        rows, scores = features(game, matches), matches[:, :2].astype(int)
        losing = np.zeros((2, scores.min(axis=1).max() + 1))
        np.add.at(losing, (scores.argmin(axis=1), scores.min(axis=1)), 1 / len(rows))
        return cls(who, rows.T @ rows / len(rows), losing)

    def mixed(self, other: Profile, share: float, who: str) -> Profile:
        """With `share` of the matches played by the `other` pair."""
        losing = padded_sum((1 - share) * self.losing, share * other.losing)
        return Profile(who, (1 - share) * self.moments + share * other.moments, losing)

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
        usual = Pairing.of(game, self.policy, self.policy, False).matchups[0].default_matches
        #: How many matches each pair of players plays.
        self.matches = matches or int(np.clip(usual // 20, 1000, 20_000))

    def _play(self, first: Policy, second: Policy) -> Floats:
        pairing, keys = Pairing.of(self.game, first, second, False), keys_of(self._seed)
        parts = [rows for call in Pace().calls(range(self.matches)) for *_, rows in pairing.play(keys, call, False)]
        return np.concatenate(parts)[:, [FIRST_SCORE, SECOND_SCORE, LENGTH]].astype(np.float64)

    def with_mistakes(self, rate: float) -> Policy:
        return Mistakes(self.policy, rate) if rate else self.policy

    @cached_property
    def strong_play(self) -> Floats:
        """The policy's matches against itself: first score, second score, rounds."""
        return self._play(self.policy, self.policy)

    @cached_property
    def exact(self) -> Result | None:
        """The same without noise, where the game allows."""
        with suppress(NotSolvableError):
            return evaluate(self.game, self.policy, self.policy)
        return None

    @cached_property
    def equal(self) -> dict[Policy, Floats]:
        """The matches of each policy against itself: first those of `RATES`, then the built-ins up to the default."""
        usual = list(self.game.built_ins)[: list(self.game.policies()).index(self.game.default_policy) + 1]
        played = {self.policy: self.strong_play}
        with Progress(None, len(RATES) - 1 + len(usual), "Playing the model", "pairings") as bar:
            for policy in map(self.with_mistakes, RATES[1:]):
                played[policy] = self._play(policy, policy)
                bar.advance()
            for policy in usual:
                with suppress(*_UNPLAYABLE):
                    played[policy] = played[policy] if policy in played else self._play(policy, policy)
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
                with suppress(*_UNPLAYABLE):
                    profiles.append((profile(one, other), profile(other, one)))
                bar.advance()
        return profiles

    def moments_at(self, rates: Floats) -> Floats:
        """The `moments` of equal players at each of these mistake rates."""
        shares = np.array([np.interp(rates, RATES, one) for one in np.eye(len(RATES))])
        return np.tensordot(shares, [profile.moments for profile in self.equal_profiles[: len(RATES)]], (0, 0))

    def objection(self, first: int, second: int) -> tuple[int, str] | None:
        """Why no match can end on this score, with the seat whose score is more likely wrong. None if one can."""
        race, winner, score = Race.of(self.game), int(second > first), (first, second)
        if score in self._endings_seen:
            return None
        if not race.is_over(first, second):
            lead = f" with a lead of {race.win_by}" if race.win_by > 1 else ""
            return winner, f"nobody has won at {first}-{second}: a match is to {race.target}{lead}."
        for seat, start in enumerate(self.game.start):
            if score[seat] < start <= self.strong_play[:, seat].min():
                return seat, f"{score[seat]} is below the {start} that this seat starts on."
        if self._can_end(first, second):
            return None
        if one_set(self.game) is not self.game:
            return (
                winner,
                f"a match to {race.target} sets cannot end {first}-{second}. Give the sets that each seat won.",
            )
        return winner, f"a match to {race.target} cannot end {first}-{second} under these rules."

    @cached_property
    def _endings_seen(self) -> set[tuple[int, int]]:
        return {(first, second) for first, second in self.strong_play[:, :2].astype(int).tolist()}

    @cached_property
    def _every_ending(self) -> set[tuple[int, int]] | None:
        """Random play tries every option, so it reaches every score that anyone can."""
        with suppress(*_UNPLAYABLE):
            return set(evaluate(self.game, Random(), Random()).figures.final_scores())
        return None

    @cached_property
    def _scores_singly(self) -> bool:
        return not features(self.game, self.strong_play)[:, OVERSHOOT].any()

    def _can_end(self, first: int, second: int) -> bool:
        race, (loser, winner) = Race.of(self.game), sorted((first, second))
        if (endings := self._every_ending) is not None:
            has_deuce = loser >= race.target and any(min(ending) >= race.target for ending in endings)
            return (first, second) in endings or (has_deuce and race.folded(first, second) in endings)
        if self._scores_singly:
            plays_on = any(min(ending) >= race.target for ending in self._endings_seen)
            return winner == max(race.target, loser + race.win_by) and (
                loser < race.target or race.win_by > 1 or plays_on
            )
        return True


def model_of(game: Game, policy: Policy, seed: int, matches: int | None) -> Model:
    kept = policy.reusable and not is_users(game)
    return (_kept_model if kept else Model)(game, policy, seed, matches)


_kept_model = lru_cache(maxsize=4)(Model)
