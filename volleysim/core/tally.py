"""What many matches add up to: a `Tally` of counts when simulated, an `Expectation` of chances when exact."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from volleysim.core.counting import KEY, PERIOD, SCORE_BITS, SCORE_OFFSET, add_finishes, count_records, has_room, is_odd
from volleysim.core.errors import RulesError
from volleysim.core.estimates import (
    Distribution,
    Estimate,
    jackknife_error,
    mean_count,
    mean_over_trainings,
    share_of_points,
    share_over_trainings,
    wilson,
)
from volleysim.core.race import DRAW, FIRST, SECOND, Race, ending_of, margin
from volleysim.core.records import CALLED, FIRST_SCORE, LENGTH, SECOND_SCORE, Records
from volleysim.core.saved import Data

Weight = TypeVar("Weight", int, float)
Numbers = TypeVar("Numbers", int, NDArray[np.int64])

#: The columns of a batch, and of an expectation's means. The game's event `i` is `EVENTS + i`.
#: From TOTAL_LENGTH on they are a record's columns in order.
MATCHES, WINS, CLOSE_FINISH, BLOWOUT, TOTAL_LENGTH, LEAD_CHANGES, COMEBACK, EVENTS = range(8)
#: Match `i` falls in batch `i // 2 % BATCHES`, so that with swapped seats every batch holds both seatings.
BATCHES = 128
_SHARES = (WINS, CLOSE_FINISH, BLOWOUT, COMEBACK)


def training_of(match: Numbers, trainings: int) -> Numbers:
    """Which of several policies that were trained apart plays a match. Their number divides `BATCHES`."""
    return match // 2 % trainings


def rows_by_training(matches: range, trainings: int) -> Iterator[tuple[int, slice]]:
    """`matches` cut into evenly spaced runs, each with the training that plays it."""
    period = 2 * trainings // math.gcd(2 * trainings, matches.step) if trainings > 1 else 1
    for row, match in enumerate(matches[:period]):
        yield training_of(match, trainings), slice(row, None, period)


def aligned(runs: Sequence[NDArray[Any]]) -> list[NDArray[Any]]:
    """Several runs' `independent_batches`, folded so that each row has the same matches in all of them."""
    rows = min(map(len, runs))
    return [batches.reshape(-1, rows, *batches.shape[1:]).sum(axis=0) for batches in runs]


class Finish(NamedTuple):
    """How a match ended, as if policy `a` had the first seat."""

    a: int
    b: int
    #: `FIRST` where `a` won, `SECOND` or `DRAW`. A phase may have given the match to the side that was behind.
    ending: int

    def mirrored(self) -> Finish:
        return Finish(self.b, self.a, DRAW if self.ending == DRAW else FIRST + SECOND - self.ending)


@dataclass(eq=False)
class Tally:
    """64-bit counts over simulated matches, seen from policy `a`. Tallies add."""

    #: 0 where there is none.
    target: int
    #: Axes: batch, column.
    batches: NDArray[np.int64]
    #: Axis: batch.
    draws: NDArray[np.int64]
    #: Axis: length.
    lengths: NDArray[np.int64]
    #: How many matches had each finish, as the hash table of `volleysim.core.counting`.
    table: NDArray[np.int64]
    #: Where policies that were trained apart share the matches, each one's own tally, in a single batch.
    by_training: tuple[Tally, ...] = ()

    @classmethod
    def empty(cls, target: int, events: int, trainings: int = 1, batches: int = BATCHES) -> Tally:
        parts = tuple(cls.empty(target, events, batches=1) for _ in range(trainings)) if trainings > 1 else ()
        counts = np.zeros((batches, EVENTS + events), np.int64), np.zeros(batches, np.int64)
        return cls(target, *counts, np.zeros(256, np.int64), _table_of(), parts)

    def count(self, records: Records, matches: range, race: Race, *, a_seat: int, drama: bool) -> None:
        """Add the records of `matches`, in which policy `a` had the seat `a_seat`."""
        row = 0
        while row < len(records):
            counts = self.batches, self.draws, self.lengths, self.table
            counted = count_records(records[row:], matches[row], matches.step, a_seat, race, *counts)
            if not counted:
                self._make_room(records[row:], matches[row:], race)
            row += counted
        if drama:
            batch = (matches.start + matches.step * np.arange(len(records))) // 2 % len(self.batches)
            first, second, called = (records[:, column].copy() for column in (FIRST_SCORE, SECOND_SCORE, CALLED))
            close, blowout = race.finish(first, second, ending_of(first, second, called))
            self.batches[:, CLOSE_FINISH] += np.bincount(batch[close], minlength=len(self.batches))
            self.batches[:, BLOWOUT] += np.bincount(batch[blowout], minlength=len(self.batches))
        if self.by_training:
            for training, rows in rows_by_training(matches, len(self.by_training)):
                self.by_training[training].count(records[rows].copy(), matches[rows], race, a_seat=a_seat, drama=drama)

    def _make_room(self, records: Records, matches: range, race: Race) -> None:
        if not has_room(self.table, PERIOD):
            self.table = _table_of(_entries(self.table))
            return
        first, second, called = records[:, [FIRST_SCORE, SECOND_SCORE, CALLED]].T
        vast = np.maximum(first, second) >= SCORE_OFFSET
        for row in np.flatnonzero(is_odd(race, first, second, called) | vast | (records[:, LENGTH] < 0))[:1]:
            raise RulesError(
                f"match {matches[row]} ended {first[row]} to {second[row]}. A match must end with one side ahead, on "
                f"{race.target} or more, and with no score below {race.lowest_score} or above {SCORE_OFFSET - 1:,}."
            )
        self.lengths = _padded(self.lengths, (int(records[:, LENGTH].max()) + 1,))

    def __add__(self, other: Tally) -> Tally:
        lengths, table = padded_sum(self.lengths, other.lengths), _table_of(_entries(self.table), _entries(other.table))
        count = len(self.by_training or other.by_training)
        parts = tuple(own + theirs for own, theirs in zip(self._parts(count), other._parts(count), strict=True))
        return Tally(self.target, self.batches + other.batches, self.draws + other.draws, lengths, table, parts)

    def _parts(self, trainings: int) -> tuple[Tally, ...]:
        """A checkpoint of version 0.2 knows no trainings, since its coach had one. That counts as the first."""
        if self.by_training or not trainings:
            return self.by_training
        batches, draws = self.batches.sum(axis=0, keepdims=True), self.draws.sum(keepdims=True)
        _, *others = Tally.empty(self.target, self.batches.shape[1] - EVENTS, trainings).by_training
        return Tally(self.target, batches, draws, self.lengths, self.table), *others

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tally) and self.to_data() == other.to_data()

    @property
    def matches(self) -> int:
        return self.total(MATCHES)

    def total(self, column: int) -> int:
        return int(self.batches[:, column].sum())

    def estimate(self, column: int) -> Estimate:
        """A column's mean per match. In that of WINS, a draw counts as half a win."""
        if column == TOTAL_LENGTH:
            return self.length_distribution().mean
        if column == WINS and self.draws.any():
            return share_of_points(self.total(WINS), int(self.draws.sum()), self.matches)
        if column in _SHARES:
            return self.share(lambda tally: tally.total(column))
        spread = jackknife_error(self.batches[:, [column, MATCHES]], lambda totals: totals[:, 0] / totals[:, 1])
        means = [(part.total(column) / part.matches, part.matches) for part in self.trainings_played]
        return mean_over_trainings(mean_count(*spread, self.matches), means)

    @property
    def trainings_played(self) -> list[Tally]:
        return [part for part in self.by_training if part.matches]

    def share(self, count: Callable[[Tally], int]) -> Estimate:
        """The chance of the matches that `count` counts in a tally."""
        parts = self.trainings_played or [self]
        return share_over_trainings([count(part) for part in parts], [part.matches for part in parts])

    def independent_batches(self) -> NDArray[np.int64]:
        """Rows that share no luck, for a jackknife: the batches or, where there are several, the trainings."""
        return np.vstack([part.batches for part in self.by_training or [self]])

    def length_distribution(self) -> Distribution:
        parts = tuple(part.length_distribution() for part in self.trainings_played)
        return Distribution(self.lengths, self.matches, by_training=parts)

    def margin_distribution(self) -> Distribution:
        parts = tuple(part.margin_distribution() for part in self.trainings_played)
        return Distribution(_margins(self.finishes), self.matches, "margin", parts)

    def score_chances(self) -> dict[tuple[int, int], Estimate]:
        parts = self.trainings_played or [self]
        scores, sizes = [part.final_scores() for part in parts], [part.matches for part in parts]
        return {
            score: share_over_trainings([own.get(score, 0) for own in scores], sizes) for score in self.final_scores()
        }

    def draw_rate(self) -> Estimate:
        return wilson(int(self.draws.sum()), self.matches)

    @property
    def finishes(self) -> dict[Finish, int]:
        """How many matches ended in each way."""
        keys, counts = _entries(self.table).T
        a, b = ((keys >> shift & 2 * SCORE_OFFSET - 1) - SCORE_OFFSET for shift in (SCORE_BITS, 0))
        rows = np.column_stack([a, b, keys >> 2 * SCORE_BITS, counts]).tolist()
        return {Finish(*row[:3]): row[3] for row in sorted(rows)}

    def final_scores(self) -> dict[tuple[int, int], int]:
        """How many matches ended with each score of `a` and `b`."""
        return _by_score(self.finishes)

    def to_data(self) -> Data:
        draws = {"draws": self.draws.tolist()} if self.draws.any() else {}
        parts = {"by_training": [part.to_data() for part in self.by_training]} if self.by_training else {}
        return {"target": self.target, "batches": self.batches.tolist(), **draws, **_histogram_data(self), **parts}

    @classmethod
    def from_data(cls, data: Data, rows: int = BATCHES) -> Tally:
        target, batches = int(data["target"]), np.array(data["batches"], np.int64)
        draws = np.array(data.get("draws", [0] * rows), np.int64)
        finishes = _finishes_from(data["scores"])
        keys = [(ending << SCORE_BITS | a + SCORE_OFFSET) << SCORE_BITS | b + SCORE_OFFSET for a, b, ending in finishes]
        table = _table_of(np.array([keys, list(finishes.values())], np.int64).T.copy())
        tally = cls(target, batches, draws, _lengths_from(data["lengths"], np.int64), table)
        tally.by_training = tuple(cls.from_data(part, 1) for part in data.get("by_training", ()))
        drawn = sum(count for finish, count in finishes.items() if finish.ending == DRAW)
        whole = tally.matches == tally.lengths.sum() == sum(finishes.values()) and draws.sum() == drawn
        shared = np.array_equal(tally.independent_batches().sum(axis=0), batches.sum(axis=0))
        if not (whole and shared) or len(batches) != rows or draws.shape != (rows,):
            raise ValueError("its counts do not add up")
        return tally


def _entries(table: NDArray[np.int64]) -> NDArray[np.int64]:
    """A row for each key of a hash table of finishes, with its count."""
    return table[np.flatnonzero(table[:, KEY])]


def _table_of(*entries: NDArray[np.int64]) -> NDArray[np.int64]:
    """A hash table of finishes that holds these rows, and has room for more."""
    needed = 16 * sum(map(len, entries)) + 3 * PERIOD
    table = np.zeros(((1 << needed.bit_length()) + 1, 2), np.int64)
    for rows in filter(len, entries):
        add_finishes(table, rows)
    return table


@dataclass(frozen=True, eq=False)
class Expectation:
    """The exact counterpart of a `Tally`: what one match is expected to add to it."""

    #: Axis: column. That of WINS counts a draw as half a win.
    means: NDArray[np.float64]
    #: Axis: length.
    lengths: NDArray[np.float64]
    finishes: dict[Finish, float]

    def with_other_seating(self, other: Expectation) -> Expectation:
        """The average of this and `other`, in which policy `b` had the first seat."""
        means = (self.means + other.means) / 2
        means[WINS] = (self.means[WINS] + 1 - other.means[WINS]) / 2
        finishes = {finish: chance / 2 for finish, chance in self.finishes.items()}
        for finish, chance in other.finishes.items():
            finishes[finish.mirrored()] = finishes.get(finish.mirrored(), 0.0) + chance / 2
        return Expectation(means, padded_sum(self.lengths, other.lengths) / 2, finishes)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Expectation) and self.to_data() == other.to_data()

    def estimate(self, column: int) -> Estimate:
        mean = self.means[column]
        if column == WINS and mean > 0.5:
            may_lose = any(chance > 0 and finish.ending != FIRST for finish, chance in self.finishes.items())
            mean = summed_chance(mean, certain=not may_lose and mean >= 1 - 1e-9)
        return Estimate.exactly(mean)

    def length_distribution(self) -> Distribution:
        return Distribution(self.lengths, None)

    def margin_distribution(self) -> Distribution:
        return Distribution(_margins(self.finishes), None, "margin")

    def score_chances(self) -> dict[tuple[int, int], Estimate]:
        return {score: Estimate.exactly(chance) for score, chance in self.final_scores().items()}

    def draw_rate(self) -> Estimate:
        return Estimate.exactly(share_of(self.finishes, [finish.ending == DRAW for finish in self.finishes]))

    def final_scores(self) -> dict[tuple[int, int], float]:
        return _by_score(self.finishes)

    def to_data(self) -> Data:
        return {"means": self.means.tolist(), **_histogram_data(self)}

    @classmethod
    def from_data(cls, data: Data) -> Expectation:
        finishes = {finish: float(chance) for finish, chance in _finishes_from(data["scores"]).items()}
        return cls(np.array(data["means"], np.float64), _lengths_from(data["lengths"], np.float64), finishes)


def share_of(finishes: Mapping[Any, float], counted: Iterable[bool]) -> float:
    """The chance of those `finishes` that are `counted`."""
    chances = list(compress(finishes.values(), counted))
    return summed_chance(sum(chances), certain=len(chances) == len(finishes))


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


def _margins(finishes: Mapping[Finish, Weight]) -> NDArray[Any]:
    return np.bincount(margin(*np.array(list(finishes)).T), list(finishes.values()))


def _by_score(finishes: Mapping[Finish, Weight]) -> dict[tuple[int, int], Weight]:
    scores: dict[tuple[int, int], Weight] = {}
    for (a, b, _), weight in sorted(finishes.items()):
        scores[a, b] = scores.get((a, b), 0) + weight
    return scores


def _histogram_data(figures: Tally | Expectation) -> Data:
    """A row of scores has its ending too where they do not tell it."""
    scores = [
        [a, b, weight] if ending == ending_of(a, b) else [a, b, weight, ending]
        for (a, b, ending), weight in sorted(figures.finishes.items())
    ]
    lengths = [[int(length), figures.lengths[length].item()] for length in np.flatnonzero(figures.lengths)]
    return {"lengths": lengths, "scores": scores}


def _finishes_from(rows: Iterable[Sequence[Any]]) -> dict[Finish, Any]:
    finishes = {Finish(a, b, ending_of(a, b, *called)): weight for a, b, weight, *called in rows}
    if any(max(abs(a), abs(b)) >= SCORE_OFFSET or not FIRST <= ending <= DRAW for a, b, ending in finishes):
        raise ValueError("a score is out of range")
    return finishes


def _lengths_from(rows: Sequence[Sequence[Any]], dtype: type[np.generic]) -> NDArray[Any]:
    seen = np.array([length for length, _ in rows], np.int64)
    if seen.min(initial=0) < 0 or seen.max(initial=0) > 2**25:
        raise ValueError("a length is out of range")
    lengths = np.zeros(seen.max(initial=0) + 1, dtype)
    lengths[seen] = [weight for _, weight in rows]
    return lengths
