"""How far a policy can be beaten: train a reply to it, and play the two on fresh dice."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from volleysim.core.checks import whole
from volleysim.core.dice import Rng, seed_of
from volleysim.core.policy import Policy, PolicyLike
from volleysim.core.progress import hushable
from volleysim.duel.policies import Coach
from volleysim.duel.rules import Duel
from volleysim.engines import resolve
from volleysim.running.jobs import MAX_MATCHES
from volleysim.running.simulation import simulate
from volleysim.studies.duel.questions import checked_duel
from volleysim.studies.duel.replies import RunOn, best_reply

if TYPE_CHECKING:
    from volleysim.core.estimates import Estimate
    from volleysim.core.executors import ExecutorLike
    from volleysim.core.results import Result


@dataclass(frozen=True, eq=False)
class Challenge:
    """What `challenge` found."""

    #: The reply, as a policy for these rules.
    challenger: Policy
    #: The challenger against the policy, over both seats, on dice that it did not practise with.
    result: Result

    @property
    def win_rate(self) -> Estimate:
        """The challenger's chance to win: a lower bound on what a best reply would win."""
        return self.result.win_rate

    def __repr__(self) -> str:
        return "\n".join([self.result.headline, *self.result.caveats])


@hushable
def challenge(
    game: Duel,
    policy: PolicyLike = None,
    *,
    effort: float = 1,
    matches: int | None = None,
    rng: Rng = None,
    threads: int | None = None,
    executor: ExecutorLike = None,
    progress: bool | None = None,
) -> Challenge:
    """Train a reply to `policy`, and report how often it wins. What it wins over 50% is a lower bound on the leak.

    Args:
        game: The rules.
        policy: The one to beat: a name, a policy object or a function. None is the coach.
        effort: How much the challenger practises, from 0.01 to 100. At 1 that is about 400,000 matches.
        matches: How many fresh ones to play. None is as in `simulate`.
        rng: The seed of the fresh matches. The practice is the same for every seed.
        threads: None uses every core that the process may use. The result does not depend on it.
        executor: A `concurrent.futures.Executor` or a Dask client, to play there. The result does not depend on it.
        progress: None shows a bar on a terminal or in a notebook once the run passes a second.
    """
    coach, seed, rival = Coach(effort), seed_of(rng), resolve(checked_duel(game), policy)
    count = None if matches is None else whole("matches", matches, 1, MAX_MATCHES)
    options: RunOn = {"threads": threads, "executor": executor, "progress": progress}
    challenger, rival, method = best_reply(game, rival, coach, options)
    result = simulate(game, challenger, rival, matches=count, rng=seed, swap_seats=True, **options)
    bound = f"This is a lower bound on how far {rival.name} can be beaten: a better reply may exist."
    return Challenge(challenger, replace(result, notice=" ".join(filter(None, [bound, method, result.notice]))))
