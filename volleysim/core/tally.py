"""What many matches add up to: a `Tally` of counts when simulated, an `Expectation` of chances when exact."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from volleysim.core.counting import count_records
from volleysim.core.errors import RulesError
from volleysim.core.estimates import Distribution, Estimate, jackknife_error, mean_count, wilson
from volleysim.core.records import FIRST_SCORE, LENGTH, SECOND_SCORE, Records, halfway_score

#: The columns of a batch, and of an expectation's means. The game's event `i` is `EVENTS + i`.
#: From TOTAL_LENGTH on they are a record's columns in order.
MATCHES, WINS, CLOSE_FINISH, BLOWOUT, TOTAL_LENGTH, LEAD_CHANGES, COMEBACK, EVENTS = range(8)
#: Match `i` falls in batch `i // 2 % BATCHES`, so that with swapped seats every batch holds both seatings.
BATCHES = 128
_SHARES = (WINS, CLOSE_FINISH, BLOWOUT, COMEBACK)


class Marks(NamedTuple):
    """The scores that drama is judged by. Each is a share of the way from the lower starting score to the target."""

    #: The side that first leads with this or more is the leader at halfway.
    halfway: int
    #: A loser with this or more, 80% of the way, made it close.
    close: int
    #: A loser with this or less, 40% of the way, was blown out.
    blowout: int

    @classmethod
    def of(cls, target: int, start: tuple[int, int]) -> Marks:
        way = target - min(start)
        return cls(halfway_score(target, *start), target - way // 5, min(start) + 2 * way // 5)


@dataclass(eq=False)
class Tally:
    """64-bit counts over simulated matches, seen from policy `a`. Tallies add."""

    target: int
    #: Axes: batch, column.
    batches: NDArray[np.int64]
    #: Axis: length.
    lengths: NDArray[np.int64]
    #: Axes: whether `a` lost, the loser's score, and how far the winner passed both that and the target.
    finishes: NDArray[np.int64]

    @classmethod
    def empty(cls, target: int, events: int) -> Tally:
        batches = np.zeros((BATCHES, EVENTS + events), np.int64)
        return cls(target, batches, np.zeros(256, np.int64), np.zeros((2, target, 8), np.int64))

    def count(self, records: Records, matches: range, *, a_seat: int, drama: Marks | None) -> None:
        """Add the records of `matches`, in which policy `a` had the seat `a_seat`."""
        row = 0
        while row < len(records):
            counts = self.batches, self.lengths, self.finishes
            counted = count_records(records[row:], matches[row], matches.step, a_seat, self.target, *counts)
            if not counted:
                self._make_room(records[row:], matches[row:])
            row += counted
        if drama:
            batch = (matches.start + matches.step * np.arange(len(records))) // 2 % BATCHES
            loser = np.minimum(records[:, FIRST_SCORE], records[:, SECOND_SCORE])
            self.batches[:, CLOSE_FINISH] += np.bincount(batch[loser >= drama.close], minlength=BATCHES)
            self.batches[:, BLOWOUT] += np.bincount(batch[loser <= drama.blowout], minlength=BATCHES)

    def _make_room(self, records: Records, matches: range) -> None:
        loser, winner = np.sort(records[:, [FIRST_SCORE, SECOND_SCORE]]).T
        excess = winner - np.maximum(loser + 1, self.target)
        for row in np.flatnonzero((loser < 0) | (excess < 0) | (records[:, LENGTH] < 0))[:1]:
            raise RulesError(
                f"match {matches[row]} ended {winner[row]} to {loser[row]}. "
                f"A match must end with one side ahead, on {self.target} or more, and no score below 0."
            )
        self.lengths = _padded(self.lengths, (int(records[:, LENGTH].max()) + 1,))
        self.finishes = _padded(self.finishes, (2, int(loser.max()) + 1, int(excess.max()) + 1))

    def __add__(self, other: Tally) -> Tally:
        lengths, finishes = padded_sum(self.lengths, other.lengths), padded_sum(self.finishes, other.finishes)
        return Tally(self.target, self.batches + other.batches, lengths, finishes)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tally) and self.to_data() == other.to_data()

    @property
    def matches(self) -> int:
        return self.total(MATCHES)

    def total(self, column: int) -> int:
        return int(self.batches[:, column].sum())

    def estimate(self, column: int) -> Estimate:
        """A column's mean per match."""
        if column == TOTAL_LENGTH:
            return self.length_distribution().mean
        if column in _SHARES:
            return wilson(self.total(column), self.matches)
        spread = jackknife_error(self.batches[:, [column, MATCHES]], lambda totals: totals[:, 0] / totals[:, 1])
        return mean_count(*spread, self.matches)

    def length_distribution(self) -> Distribution:
        return Distribution(self.lengths, self.matches)

    def final_scores(self) -> dict[tuple[int, int], int]:
        """How many matches ended with each score of `a` and `b`."""
        scores = {}
        for a_lost, loser, excess in np.argwhere(self.finishes).tolist():
            winner = max(loser + 1, self.target) + excess
            scores[(loser, winner) if a_lost else (winner, loser)] = int(self.finishes[a_lost, loser, excess])
        return dict(sorted(scores.items()))

    def to_data(self) -> dict[str, Any]:
        return {"target": self.target, "batches": self.batches.tolist(), **_histogram_data(self)}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Tally:
        target, batches = int(data["target"]), np.array(data["batches"], np.int64)
        cells = {(int(a < b), min(a, b), max(a, b) - max(min(a, b) + 1, target)): n for a, b, n in data["scores"]}
        tally = cls(target, batches, _dense({(length,): n for length, n in data["lengths"]}, 1), _dense(cells, 3))
        tally.finishes = _padded(tally.finishes, (2, 1, 1))
        if len(batches) != BATCHES or not tally.matches == tally.lengths.sum() == tally.finishes.sum():
            raise ValueError("its counts do not add up")
        return tally


@dataclass(frozen=True, eq=False)
class Expectation:
    """The exact counterpart of a `Tally`: what one match is expected to add to it."""

    #: Axis: column.
    means: NDArray[np.float64]
    #: Axis: length.
    lengths: NDArray[np.float64]
    scores: dict[tuple[int, int], float]

    def with_other_seating(self, other: Expectation) -> Expectation:
        """The average of this and `other`, in which policy `b` had the first seat."""
        means = (self.means + other.means) / 2
        means[WINS] = (self.means[WINS] + 1 - other.means[WINS]) / 2
        scores = {score: chance / 2 for score, chance in self.scores.items()}
        for (b, a), chance in other.scores.items():
            scores[a, b] = scores.get((a, b), 0.0) + chance / 2
        return Expectation(means, padded_sum(self.lengths, other.lengths) / 2, scores)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Expectation) and self.to_data() == other.to_data()

    def estimate(self, column: int) -> Estimate:
        mean = self.means[column]
        if column == WINS and mean > 0.5:
            may_lose = any(chance > 0 and a < b for (a, b), chance in self.scores.items())
            mean = summed_chance(mean, certain=not may_lose and mean >= 1 - 1e-9)
        return Estimate.exactly(mean)

    def length_distribution(self) -> Distribution:
        return Distribution(self.lengths, None)

    def final_scores(self) -> dict[tuple[int, int], float]:
        return dict(sorted(self.scores.items()))

    def to_data(self) -> dict[str, Any]:
        return {"means": self.means.tolist(), **_histogram_data(self)}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Expectation:
        lengths = _dense({(length,): chance for length, chance in data["lengths"]}, 1, np.float64)
        return cls(np.array(data["means"], np.float64), lengths, {(a, b): float(p) for a, b, p in data["scores"]})


def summed_chance(total: float, certain: bool) -> float:
    """Rounding in a sum of chances must neither make a certainty nor spoil one."""
    return 1.0 if certain else min(total, math.nextafter(1, 0))


def padded_sum(left: NDArray[Any], right: NDArray[Any]) -> NDArray[Any]:
    """The sum of two histograms of different sizes."""
    total = _padded(left, right.shape)
    total[tuple(map(slice, right.shape))] += right
    return total


def _padded(array: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    """A copy that is at least `shape`."""
    grown = np.zeros_like(array, shape=tuple(map(max, array.shape, shape)))
    grown[tuple(map(slice, array.shape))] = array
    return grown


def _histogram_data(figures: Tally | Expectation) -> dict[str, Any]:
    return {
        "lengths": [[int(length), figures.lengths[length].item()] for length in np.flatnonzero(figures.lengths)],
        "scores": [[a, b, weight] for (a, b), weight in figures.final_scores().items()],
    }


def _dense(cells: dict[Any, Any], axes: int, dtype: Any = np.int64) -> NDArray[Any]:
    index = np.array(list(cells), np.int64).reshape(-1, axes)
    shape = index.max(axis=0, initial=0) + 1
    if index.min(initial=0) < 0 or np.prod(shape, dtype=float) > 2**25:
        raise ValueError("a score or a length is out of range")
    array = np.zeros(shape, dtype)
    array[tuple(index.T)] = list(cells.values())
    return array
