"""Making every player card worth drafting: measure the cards, plan some one-step changes, train again, and repeat."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from volleysim.core.checks import plain_name, real, whole
from volleysim.core.dice import Rng, Stream, seed_of
from volleysim.core.errors import InputError, RulesError, unknown
from volleysim.core.estimates import Estimate
from volleysim.core.executors import thread_count
from volleysim.core.game import Game
from volleysim.core.policy import Policy, PolicyLike
from volleysim.core.progress import Progress, hushable
from volleysim.duel.cards import SKILLS
from volleysim.duel.coach.trained import train
from volleysim.duel.policies import MIN_EFFORT, Coach
from volleysim.duel.roster import MAX_STRENGTH
from volleysim.duel.rules import Duel, overridden
from volleysim.engines import engine_of, resolve
from volleysim.running.jobs import MAX_MATCHES
from volleysim.running.simulation import simulate
from volleysim.studies.card_spread import card_gains, spread_of, usual_pairs
from volleysim.studies.duel.forecast import Floats, Strengths, ValueForecast
from volleysim.studies.duel.questions import checked_duel
from volleysim.studies.duel.rebalanced import Rebalanced, strengths_of

MAX_CHANGES = 1000
#: Cards that lie this close need no changes.
EVEN = 0.01
#: The search aims this much lower than the goal, so that fresh coaches seldom find it short.
_MARGIN = 0.9
#: Every change moves the other cards' values too, so a round makes at most this many for each card in the roster.
_PER_ROUND = 0.32
#: Rounds beyond those that the changes take, in which it can take back the ones that did not help.
_SPARE_ROUNDS = 2
#: The search has this share of the effort and of the matches of a measurement that is reported.
_HASTE = 0.5


@hushable
def rebalance(
    game: Game,
    policy: PolicyLike = None,
    *,
    max_changes: int = 30,
    goal: float | None = None,
    within: Mapping[str, Sequence[float | None]] | None = None,
    matches: int | None = None,
    rng: Rng = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> Rebalanced:
    """Even out the player cards with as few one-step changes to their strengths as it can find.

    Args:
        game: The rules.
        policy: Both teams' policy. None is the coach, which is trained again after every round of changes.
        max_changes: The most steps in all. A serve that goes from 8 to 6 is two.
        goal: The `card_spread` to reach, such as 0.02. None is half of the present one, but no less than 0.01.
        within: The least and the most for some strengths, as in `{"roster.*.serve": (4, 7)}`. Any other stays within
            the range that the present cards span in that skill.
        matches: Pairs of matches for each card, in the measurements before and after. None is 4,000.
        rng: An integer seed, a NumPy Generator or SeedSequence, or None for fresh entropy.
        threads: None uses every core that the process may use. The result does not depend on it.
        progress: None shows a bar on a terminal or in a notebook once the run passes a second.
    """
    game, seed, threads = checked_duel(game), seed_of(rng), thread_count(threads)
    if game.teams is not None or overridden(game):
        raise RulesError("rebalance needs a draft and Duel's own play.", advice="Leave out teams and any override.")
    max_changes, (least, most) = whole("max_changes", max_changes, 1, MAX_CHANGES), _bounds(game, within or {})
    goal = None if goal is None else real("goal", goal, 0.001, 1)
    matches = None if matches is None else whole("matches", matches, 100, MAX_MATCHES)
    player, dice = resolve(game, policy), Stream(seed)
    hasty = Coach(max(_HASTE * player.effort, MIN_EFFORT)) if isinstance(player, Coach) else player
    per_round = math.ceil(_PER_ROUND * len(game.roster))
    rounds = math.ceil(max_changes / per_round) + _SPARE_ROUNDS

    def measured(rules: Duel, policy: Policy, final: bool) -> tuple[dict[str, Estimate], dict[str, Estimate]]:
        """The metrics, and each player's value."""
        engine, seed = engine_of(rules), dice.word()
        policy = train(rules, policy, threads=threads) if isinstance(policy, Coach) else engine.prepare(policy)
        pairs = math.ceil((matches or usual_pairs(engine.pair(policy, policy))) * (1 if final else _HASTE))
        gains = card_gains(rules, policy, pairs, seed, threads, None)
        metrics = {"card_spread": spread_of(list(gains.values()))}
        if final:
            metrics["first_seat"] = simulate(
                rules, policy, policy, matches=10 * pairs, rng=seed, threads=threads
            ).win_rate
        bar.advance()
        return metrics, {name: gain.estimate for name, gain in gains.items()}

    with Progress(progress, rounds + 2, "rebalance", "rounds") as bar:
        before, values_before = measured(game, player, True)
        goal = goal or max(before["card_spread"].value / 2, EVEN)
        rosters, values, spreads = [strengths_of(game)], [_means(values_before)], [before["card_spread"].value]
        while len(rosters) <= rounds and min(spreads) > (goal * _MARGIN if len(rosters) > 1 else goal):
            plan = _Plan(ValueForecast(game.roster, rosters, values), rosters[0], least, most, max_changes)
            # It goes on even from a worse roster: with one great server left, the next step is often the best of all.
            planned = plan.steps_from(rosters[-1], values[-1], per_round, goal * _MARGIN**3)
            if any(np.array_equal(planned, earlier) for earlier in rosters):
                break
            metrics, found = measured(_with(game, planned), hasty.retrained(dice.word()), False)
            rosters.append(planned)
            values.append(_means(found))
            spreads.append(metrics["card_spread"].value)
        best, after, values_after = _with(game, rosters[int(np.argmin(spreads))]), before, values_before
        if best != game:
            after, values_after = measured(best, player.retrained(dice.word()), True)
    return Rebalanced(game, best, player.name, seed, goal, before, after, values_before, values_after)


def _means(values: Mapping[str, Estimate]) -> Floats:
    return np.array([value.value for value in values.values()])


def _with(game: Duel, strengths: Strengths) -> Duel:
    cards = zip(game.roster, strengths.tolist(), strict=True)
    return game.replace(roster=[card.replace(**dict(zip(SKILLS, own, strict=True))) for card, own in cards])


def _bounds(game: Duel, within: Mapping[str, Sequence[float | None]]) -> tuple[Strengths, Strengths]:
    """The least and the most that each strength may become. Of two patterns that fit one, the later holds."""
    if not isinstance(within, Mapping):
        raise InputError(f'within must be a table such as {{"roster.*.serve": (4, 7)}}, not {within!r}.')
    now = strengths_of(game)
    least, most = (np.tile(end, (len(now), 1)) for end in (now.min(axis=0), now.max(axis=0)))
    paths = [f"roster.{card.name}.{skill}" for card in game.roster for skill in SKILLS]
    for pattern, ends in within.items():
        glob = plain_name(str(pattern)).rstrip("_").replace("[", "[[]").replace("?", "[?]")
        named = np.reshape([fnmatchcase(plain_name(path), glob) for path in paths], now.shape)
        if not named.any():
            raise InputError(unknown("strength", pattern, [*(f"roster.*.{skill}" for skill in SKILLS), *paths]))
        if not isinstance(ends, Sequence) or len(ends) != 2:
            raise InputError(f"the bounds of {pattern} must be the least and the most, such as (4, 8), not {ends!r}.")
        low = 0 if ends[0] is None else whole(f"the least of {pattern}", ends[0], 0, MAX_STRENGTH)
        high = MAX_STRENGTH if ends[1] is None else whole(f"the most of {pattern}", ends[1], 0, MAX_STRENGTH)
        if low > high:
            raise InputError(f"no strength lies from {low} to {high}, the bounds of {pattern}.", advice="Swap them.")
        least[named], most[named] = low, high
    return least, most


class _Plan(NamedTuple):
    forecast: ValueForecast
    first: Strengths
    least: Strengths
    most: Strengths
    max_changes: int

    def steps_from(self, start: Strengths, values: Floats, steps: int, aim: float) -> Strengths:
        """After at most so many `steps`, each the one that is forecast to narrow the spread of these `values` most."""
        now, unexplained = start, values - self.forecast.values(start[None])[0]

        def spreads(rosters: Strengths) -> Floats:
            return np.asarray((self.forecast.values(rosters) + unexplained).std(axis=1, ddof=1))

        while _steps(now, start) < steps and (spread := spreads(now[None])[0]) > aim:
            options = self._options(now, self.forecast.values(now[None])[0] + unexplained)
            stepped = options[((spreads(options) - spread) / _steps(options, now).clip(1)).argmin()]
            while _steps(stepped, self.first) > self.max_changes:  # It makes room by taking back the least useful.
                fewer = stepped - _moves(np.sign(stepped - self.first))
                stepped = fewer[spreads(fewer).argmin()]
            if spreads(stepped[None])[0] >= spread:
                break
            now = stepped
        return now

    def _options(self, now: Strengths, values: Floats) -> Strengths:
        """`now`, and each change of one strength. A star's first step down may do little, so two at once are tried too.

        Good cards get weaker and poor ones stronger, unless that takes a change back. Nothing is raised into the top
        quarter of its skill, where it would make a new star.
        """
        good = (values > values.mean())[:, None]
        ceiling = np.minimum(self.most, np.quantile(self.first, 0.75, axis=0, method="lower"))
        lowest = np.minimum(np.where(good, self.least, now), self.first)
        highest = np.maximum(np.where(good, now, ceiling), self.first)
        moves = [
            _moves(size * (now + size <= highest if size > 0 else now + size >= lowest)) for size in (-2, -1, 1, 2)
        ]
        return np.concatenate([now[None], *(now + each for each in moves)])


def _moves(sizes: Strengths) -> Strengths:
    """A move for each of these that is not 0."""
    cells = np.flatnonzero(sizes)
    return np.where(np.arange(sizes.size) == cells[:, None], sizes.ravel(), 0).reshape(-1, *sizes.shape)


def _steps(rosters: Strengths, start: Strengths) -> NDArray[np.int64]:
    return np.asarray(abs(rosters - start).sum(axis=(-2, -1)))
