"""What a drafted card is worth, and how far those values lie apart, in any game that has a draft."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from volleysim.core.errors import InputError
from volleysim.core.estimates import Estimate, jackknife, mean_over_trainings, student, wilson
from volleysim.core.executors import thread_count
from volleysim.core.game import Game, Matchup
from volleysim.core.policy import Policy
from volleysim.core.progress import Progress
from volleysim.core.tally import MATCHES, WINS
from volleysim.engines import engine_of
from volleysim.running.jobs import Job, slices
from volleysim.running.pairing import Pairing

#: A card gets this share of a usual run's matches, each played twice.
_SHARE_OF_A_RUN = 1 / 25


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

    def wins(self, bar: Progress, *seatings: Matchup) -> NDArray[np.float64]:
        """By batch, the first seat's wins and the matches. With two seatings, the seats take turns to be counted."""
        pairing = Pairing(seatings[0].game, (self.policy, self.policy), seatings)
        tally = pairing.empty_tally()
        with closing(slices(Job(pairing, self.seed), range(self.matches), self.threads)) as parts:
            for part in parts:
                tally += part
                bar.advance(part.matches)
        return tally.batches[:, [WINS, MATCHES]].astype(float)

    def mirrored_gain(self, bar: Progress, first: Matchup, second: Matchup) -> Gain:
        """Half the difference between a gift to the first seat and the same gift to the second."""
        own, other = self.wins(bar, first), self.wins(bar, second)
        return Gain(np.column_stack([(own[:, 0] - other[:, 0]) / 2, own[:, 1]]), first.trainings)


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
    dice = SameDice(policy, seed, matches or usual_pairs(engine.pair(policy, policy)), thread_count(threads))
    with Progress(progress, 2 * len(cards) * dice.matches, "The cards' values", "matches") as bar:
        return {card: dice.mirrored_gain(bar, *engine.pair_with_card(policy, card)) for card in cards}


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
