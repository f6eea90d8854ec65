"""The matches behind `draft_study`, and its estimates."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import astuple
from itertools import combinations, compress
from statistics import NormalDist
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from volleysim.core.estimates import Estimate, difference, mean_over_trainings, share_over_trainings, student, wilson
from volleysim.core.executors import TaskPool
from volleysim.core.tally import rows_by_training
from volleysim.duel.coach.practice import Practice, Seat
from volleysim.duel.coach.trained import Trained
from volleysim.duel.kernel.packing import Encoding
from volleysim.duel.rules import Duel

Counts: TypeAlias = NDArray[np.int64]

#: A card counts as never taken below this share of the drafts in which it lies face up, in every training.
NEVER = 0.01
#: Matches in one task, at the published target.
_TASK = 1000
#: Tasks that are out at once, which bounds the memory that their answers take.
_WAVE = 64
#: In a larger roster, the pairs are among this many players: those that the coach rates highest.
_PAIRED = 25
#: A mean pick's interval has room for one more training, which takes the card this many picks sooner or later.
_ODD_PICKS = 2
_UNSEEN = Estimate(math.nan, math.nan, math.nan)


class Drafts:
    """Matches that a coach drafts on both sides: half under the rules, and half with the picks the other way round."""

    def __init__(self, pool: TaskPool, game: Duel, coach: Trained, matches: int, seed: int) -> None:
        self.game, self.coach, self.matches, self.seed = game, coach, matches, seed
        self._seats, self._names = coach.seats(Encoding(game)), [card.name for card in game.roster]
        # In the mirror, the seat that picks first has the serve and the score of the other.
        mirror = game.replace(first_serve="first" if game.first_serve == "second" else "second", start=game.start[::-1])
        middle = matches - matches // 2
        wins, taken = self._summed(pool, _drafts, game, range(middle))
        mirror_wins, mirror_taken = self._summed(pool, _drafts, mirror, range(middle, matches))
        self.picking_first = share_over_trainings(wins[:, 0].tolist(), wins.sum(axis=1).tolist())
        self.picking_second = share_over_trainings(mirror_wins[:, 1].tolist(), mirror_wins.sum(axis=1).tolist())
        #: Axes: player, training, pick.
        self._taken = (taken + mirror_taken).swapaxes(0, 1)
        # Both halves are played by the same trainings, so their luck is taken pair by pair.
        self.first_pick = mean_over_trainings(
            difference(*(wilson(own[:, seat].sum(), own.sum()) for seat, own in enumerate((wins, mirror_wins)))),
            [
                (one[0] / one.sum() - other[1] / other.sum(), one.sum() + other.sum())
                for one, other in zip(wins, mirror_wins, strict=True)
                if one.any() and other.any()
            ],
            least=-1,
        )

    def picks(self) -> pd.DataFrame:
        rows = [[*astuple(mean_pick(counts)), *astuple(_share_taken(counts))] for counts in self._taken]
        columns = [f"{name}{end}" for name in ("pick", "taken") for end in ("", "_low", "_high")]
        return pd.DataFrame(rows, pd.Index(self._names, name="player"), columns).sort_values("pick", kind="stable")

    def never_taken(self) -> tuple[str, ...]:
        shown, picked = self._taken.sum(axis=2), self._taken[..., 1:].sum(axis=2)
        never = shown.any(axis=1) & ((picked < NEVER * shown) | (shown == 0)).all(axis=1)
        return tuple(compress(self._names, never))

    def pairs(self, pool: TaskPool) -> pd.DataFrame:
        """From as many matches again, with teams dealt at random."""
        game, matches = self.game, range(self.matches, 2 * self.matches)
        ratings = sum(lessons.ratings(game.target) for lessons, _ in self.coach.trainings)
        paired = np.sort(np.argsort(np.negative(ratings), kind="stable")[:_PAIRED])
        (moments,) = self._summed(pool, _moments, game.replace(face_up=0), matches, paired)
        return _pairs(moments, len(self._names), [self._names[player] for player in paired])

    def _summed(
        self, pool: TaskPool, work: Callable[..., Sequence[Counts]], game: Duel, matches: range, *arguments: object
    ) -> list[Counts]:
        """The sums of each thing that `work` counts in these matches. The first axis is the training."""
        practice, size = Practice(Encoding(game).books), math.ceil(_TASK / max(game.target / 15, 1))
        sums: list[Counts] = []
        for start in range(0, len(matches), size * _WAVE):
            wave = matches[start : start + size * _WAVE]
            shares = [
                (training, wave[rows][at : at + size])
                for training, rows in rows_by_training(wave, len(self._seats))
                for at in range(0, len(wave[rows]), size)
            ]
            tasks = [(practice, own, self._seats[training], self.seed, *arguments) for training, own in shares]
            answers = pool.run(work, tasks, [len(own) for _, own in shares])
            sums = sums or [np.zeros((len(self._seats), *counts.shape), np.int64) for counts in answers[0]]
            for (training, _), answer in zip(shares, answers, strict=True):
                for total, counts in zip(sums, answer, strict=True):
                    total[training] += counts
        return sums


def _drafts(practice: Practice, matches: range, seat: Seat, seed: int) -> tuple[Counts, Counts]:
    """Each seat's wins, and (axes: player, pick) how often each was taken face up. Pick 0 is never."""
    notes, count = practice.notes(seat, seat, seed, matches, 0), practice.cards.count
    width, shown = 2 * int(practice.books[0]["team_size"]) + 1, notes.drafts["face_up"] > 0
    cells = (np.arange(count) * width + notes.drafts["pick"])[shown]
    wins = np.bincount(notes.leads < 0, minlength=2)
    return wins, np.bincount(cells, minlength=count * width).reshape(count, width)


def mean_pick(taken: Counts) -> Estimate:
    """From (axes: training, pick) how often a card was taken face up. Pick 0, never, counts as one past the last."""
    counts, latest = taken.sum(axis=0), taken.shape[1]
    if not (shown := int(counts.sum())):
        return _UNSEEN
    numbers = np.array([latest, *range(1, latest)])
    mean = float(counts @ numbers / shown)
    plain = student(mean, math.sqrt(counts @ (numbers - mean) ** 2 / shown / max(shown - 1, 1)), shown)
    pick = mean_over_trainings(plain, [(own @ numbers / own.sum(), own.sum()) for own in taken if own.any()])
    room = _ODD_PICKS / (len(taken) + 1) if len(taken) > 1 else 0
    return Estimate(mean, max(min(pick.low, mean - room), 1.0), min(max(pick.high, mean + room), float(latest)))


def _share_taken(taken: Counts) -> Estimate:
    """Now and then one training rates a card far from all the others, which a few trainings may not show.

    So unless they always or never take it, the interval has room for one more that takes it half of the time.
    """
    if not taken.any():
        return _UNSEEN
    share = share_over_trainings(taken[:, 1:].sum(axis=1).tolist(), taken.sum(axis=1).tolist())
    if share.value in (0, 1):
        return share
    with_one_more = (len(taken) * share.value + 0.5) / (len(taken) + 1)
    return Estimate(share.value, min(share.low, with_one_more), max(share.high, with_one_more))


def _moments(practice: Practice, matches: range, seat: Seat, seed: int, paired: NDArray[np.intp]) -> tuple[Counts]:
    """Sums of products of a match's columns: 1, each player's side, each pair's side if they share one, the lead."""
    notes = practice.notes(seat, seat, seed, matches, 0)
    sides = notes.drafts["side"]
    one, other = (sides[:, paired[players]] for players in np.triu_indices(len(paired), 1))
    # Small whole numbers, so the sums are exact in single precision, in whatever order they are added.
    columns = np.column_stack([np.ones(len(sides), np.int8), sides, one * (one == other)]).astype(np.float32)
    leads = notes.leads.astype(float)
    across = leads @ columns
    return (np.block([[columns.T @ columns, across[:, None]], [across, leads @ leads]]).astype(np.int64),)


def _pairs(by_training: Counts, players: int, names: list[str]) -> pd.DataFrame:
    """Least squares of the lead on the pairs, once the players' own worth is taken out.

    A pair shows only against matches that one of the two sits out. The shortest solution is taken, which measures
    each pair from the two players' other pairs.
    """
    moments, own, rest = by_training.sum(axis=0).astype(float), slice(players + 1), slice(players + 1, None)
    explained = np.linalg.pinv(moments[own, own], 1e-9) @ moments[own, rest]
    left = moments[rest, rest] - moments[rest, own] @ explained
    sizes, axes = np.linalg.eigh(left[:-1, :-1])
    seen = sizes > 1e-6 * moments[0, 0]
    inverse = axes[:, seen] / sizes[seen] @ axes[:, seen].T
    index = pd.MultiIndex.from_tuples(list(combinations(names, 2)), names=["player", "partner"])
    spare = moments[0, 0] - players - seen.sum()
    if seen.sum() < len(index) - len(names) or spare < 100:
        return pd.DataFrame([], index[:0], ["value", "low", "high"], float)
    values = inverse @ left[:-1, -1]
    noise = max(left[-1, -1] - values @ left[:-1, -1], 0) / spare
    # Each training's pull on the pairs shows its luck. Over all pairs at once that is well measured, and widens them.
    to_left = np.vstack([-explained, np.eye(len(left))])
    pulls = by_training @ (to_left @ np.append(-values, 1)) @ to_left[:, :-1] @ inverse
    noise = max(noise, (pulls**2).sum() * len(pulls) / max(len(pulls) - 1, 1) / inverse.trace())
    reach = NormalDist().inv_cdf(1 - 0.025 / len(index)) * np.sqrt(noise * inverse.diagonal())
    table = pd.DataFrame({"value": values, "low": values - reach, "high": values + reach}, index)
    return table.round(6).sort_values("value", ascending=False, kind="stable")
