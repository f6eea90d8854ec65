"""What a drafted card is worth, and how far those values lie apart, in any game that has a draft."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from volleysim.core.dice import keys_of
from volleysim.core.errors import InputError
from volleysim.core.estimates import Estimate, jackknife, mean_over_trainings, student, wilson
from volleysim.core.executors import TaskPool, task_pool, thread_count
from volleysim.core.game import Game, Matchup
from volleysim.core.policy import Policy
from volleysim.core.race import DRAW, FIRST, Race, ending_of
from volleysim.core.records import CALLED, FIRST_SCORE, SECOND_SCORE
from volleysim.core.tally import BATCHES
from volleysim.engines import engine_of
from volleysim.running.pairing import Pairing

#: A card gets this share of a usual run's matches, each played twice.
_SHARE_OF_A_RUN = 1 / 25
#: No task is longer than those, so that Ctrl-C is soon heard. Past this target it has fewer matches.
_USUAL_TARGET = 15


class Gain(NamedTuple):
    """What one change to a match adds to a side's chance to win, from playing the same dice with and without it."""

    #: Axes: batch; the wins that it added, and the matches.
    batches: NDArray[np.float64]
    trainings: int

    @property
    def independent(self) -> NDArray[np.float64]:
        """Rows that share no luck."""
        return self.batches.reshape(-1, self.trainings, 2).sum(axis=0) if self.trainings > 1 else self.batches

    @property
    def estimate(self) -> Estimate:
        gain = jackknife(self.batches, lambda totals: totals[:, 0] / totals[:, 1])
        if self.trainings > 1:
            gain = mean_over_trainings(gain, [(won / size, size) for won, size in self.independent if size], -1)
        # When hardly any match turns, the spread is next to nothing, but a rare effect could have been missed.
        unseen = wilson(0, self.batches[:, 1].sum()).high
        low, high = min(gain.low, gain.value - unseen), max(gain.high, gain.value + unseen)
        return Estimate(gain.value, max(low, -1.0), min(high, 1.0))


class SameDice(NamedTuple):
    """The first matches of one seed, to be played under one seating after another."""

    policy: Policy
    seed: int
    matches: int
    threads: int

    def pool(self, label: str, runs: int, plain: Matchup, progress: bool | None) -> AbstractContextManager[TaskPool]:
        """For so many `runs` of these matches, by policies that play as in `plain`."""
        return task_pool(label, runs * self.matches, self.threads if plain.threaded else 1, None, progress)

    def wins(self, pool: TaskPool, *seatings: Matchup) -> NDArray[np.float64]:
        """By batch, the first seat's wins and the matches. With two seatings, the seats take turns to be counted."""
        pairing = Pairing(seatings[0].game, (self.policy, self.policy), seatings)
        size = math.ceil(usual_pairs(seatings[0]) / max(Race.of(pairing.game).target / _USUAL_TARGET, 1))
        size, total = min(size, math.ceil(self.matches / self.threads)), np.zeros((BATCHES, 2))
        for start in range(0, self.matches, size * self.threads):
            wave = range(self.matches)[start : start + size * self.threads]
            tasks = [wave[at : at + size] for at in range(0, len(wave), size)]
            total += sum(pool.run(_wins, [(pairing, self.seed, own) for own in tasks], [*map(len, tasks)]))
        return total

    def mirrored_gain(self, pool: TaskPool, first: Matchup, second: Matchup) -> Gain:
        """Half the difference between a gift to the first seat and the same gift to the second."""
        own, other = self.wins(pool, first), self.wins(pool, second)
        return Gain(np.column_stack([(own[:, 0] - other[:, 0]) / 2, own[:, 1]]), first.trainings)


def _wins(pairing: Pairing, seed: int, matches: range) -> NDArray[np.float64]:
    batches = np.zeros((BATCHES, 2))
    for seat, own, records in pairing.play(keys_of(seed), matches, drama=False):
        ending = ending_of(records[:, FIRST_SCORE], records[:, SECOND_SCORE], records[:, CALLED])
        batch = np.arange(own.start, own.stop, own.step) // 2 % BATCHES
        batches[:, 0] += np.bincount(batch, (ending == FIRST + seat) + (ending == DRAW) / 2, BATCHES)
        batches[:, 1] += np.bincount(batch, minlength=BATCHES)
    return batches


def usual_pairs(matchup: Matchup) -> int:
    return math.ceil(matchup.default_matches * _SHARE_OF_A_RUN)


def card_gains(
    game: Game, policy: Policy, matches: int | None, seed: int, threads: int | None, progress: bool | None
) -> dict[str, Gain]:
    """For each card of the draft, what a copy of it adds in place of a side's last pick."""
    engine = engine_of(game)
    if not (cards := engine.draft_cards()):
        raise InputError(f"{game.title} has no draft of cards under these rules.")
    policy = engine.prepare(policy, progress)
    plain = engine.pair(policy, policy)
    dice = SameDice(policy, seed, matches or usual_pairs(plain), thread_count(threads))
    with dice.pool("The cards' values", 2 * len(cards), plain, progress) as pool:
        return {card: dice.mirrored_gain(pool, *engine.pair_with_card(policy, card)) for card in cards}


def spread_of(gains: Sequence[Gain]) -> Estimate:
    """The standard deviation of the values. Luck alone would set them apart, so the jackknife takes its share out."""
    rows = np.stack([gain.independent for gain in gains], axis=1)
    rows = rows[rows[:, 0, 1] > 0]
    total, count = rows.sum(axis=0), len(rows)
    whole = float((total[:, 0] / total[:, 1]).var(ddof=1))
    if count < 2:
        return Estimate(math.sqrt(whole), 0.0, 1.0)
    rest = total - rows
    without_one = (rest[..., 0] / rest[..., 1]).var(axis=1, ddof=1)
    variance = student(
        count * whole - (count - 1) * without_one.mean(), math.sqrt((count - 1) * without_one.var()), count
    )
    unseen = wilson(0, total[0, 1]).high ** 2
    ends = variance.value, variance.low, max(variance.high, max(variance.value, 0) + unseen)
    return Estimate(*(math.sqrt(min(max(end, 0), 1)) for end in ends))


def card_spread(
    game: Game, policy: Policy, *, matches: int | None, seed: int, threads: int | None, progress: bool | None
) -> Estimate:
    """The metric, from so many pairs of `matches` a card. None is 4,000 on a kernel."""
    return spread_of(list(card_gains(game, policy, matches, seed, threads, progress).values()))
