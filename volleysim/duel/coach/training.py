"""Training: rounds of matches, each followed by a regression, and an evolution strategy for the weights."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from volleysim.core.dice import Stream
from volleysim.core.executors import TaskPool
from volleysim.duel.coach.learning import first_lessons, learn
from volleysim.duel.coach.lessons import Lessons, Notes
from volleysim.duel.coach.practice import Practice, Seat
from volleysim.duel.coach.weights import GUESSES, Weights, moved

#: The matches of each round of the longest plain course. More effort adds rounds like the last.
_ROUNDS = (250, 500, 750, 1000, 1500, 2000, 4000, 6000, 16_000)
#: The share of that course that one training takes at an effort of 1.
USUAL_COURSE = 0.3
#: A smaller round teaches too little for what its regressions cost.
_LEAST_ROUND = 50
#: The coach that makes a star its setter pushes that weight this far.
_BOLD = 2.5
#: When the two ways meet, one is taken whole if it gains this many points of lead.
_CLEAR_GAIN = 0.4
#: A block is this many runs of matches, each with its own gift of a card and, against a rival, its own seat.
_RUNS, _RUN = 4, 125
#: Points are noted until there are this many for each match. They say far more than matches do, and cost more to fit.
_POINTS = 12
#: The evolution strategy: the trials behind one step, and the matches of one trial from each seat.
TRIALS, TRIAL_MATCHES = 48, 150
#: A win counts as this much on top of the lead, which is the steadier signal.
_WIN = 8.0


class Training(NamedTuple):
    """What one training came to."""

    lessons: Lessons
    weights: Weights


class Learner(NamedTuple):
    """A coach at one game, and who it practises against: None for itself."""

    practice: Practice
    lessons: Lessons
    rival: Seat | None = None


class PracticeRound(NamedTuple):
    #: Numbered through the whole course, so that each has its own dice.
    blocks: range
    #: The matches in each run of a block.
    run: int
    #: How far the lessons move toward this round's. Once the coach has settled, the rounds are averaged.
    weight: float

    @property
    def matches(self) -> int:
        return len(self.blocks) * _RUNS * self.run


def rounds_for(practice: Practice, effort: float) -> list[PracticeRound]:
    """One training's course. Longer matches teach more, so fewer do."""
    course, length = effort * USUAL_COURSE, max(practice.cards.target / 15, 1)
    sizes = [size * min(course, 1) for size in _ROUNDS]
    sizes = [size for size in sizes if size >= _LEAST_ROUND] or [sum(sizes)]
    settled, extra = len(sizes) - 1, math.ceil((course - 1) * sum(_ROUNDS) / _ROUNDS[-1])
    sizes += [sum(_ROUNDS) * (course - 1) / extra for _ in range(extra)]
    rounds, done = [], 0
    for number, size in enumerate(sizes):
        count = max(round(size / _RUNS / _RUN), 1)
        weight = size / sum(sizes[settled : number + 1]) if number > settled else 1
        rounds.append(PracticeRound(range(done, done + count), math.ceil(size / length / count / _RUNS), weight))
        done += count
    return rounds


def matches_in(rounds: Sequence[PracticeRound]) -> int:
    return sum(each.matches for each in rounds)


def beginner(practice: Practice) -> Learner:
    """It prices the cards as the tactician does, at an ordinary stake."""
    prices = practice.tactician.bot[0]["prices"][: len(practice.cards.deck)] / 500
    return Learner(practice, first_lessons(practice.cards, prices))


def graduate(
    pool: TaskPool, practice: Practice, weights: Weights, rounds: Sequence[PracticeRound], seeds: Sequence[int]
) -> list[Training]:
    """A whole training for each seed.

    Whether a star should be the setter, where Ouch cannot reach it, differs from roster to roster, shows in no
    regression, and can move the first seat by several points. So a coach practises both ways, and then the two meet.
    A narrow win gives a weight between them: were it all or nothing, a rare training would lie far from the rest, and
    the spread of a few would not show it.
    """
    plain, bold = ({**weights, "shelter": factor * weights["shelter"]} for factor in (0, _BOLD))
    if not practice.cards.ouch:
        return [Training(lessons, plain) for lessons in practise(pool, beginner(practice), [plain], rounds, seeds)]
    learnt, size = practise(pool, beginner(practice), [plain, bold], rounds, seeds), _meeting_size(rounds)
    meetings = [
        (Learner(practice, lessons), bold, plain, Stream(_first_seed(seed)).word(), size)
        for lessons, seed in zip(learnt, seeds, strict=True)
    ]
    gains = np.array(pool.run(_trial, meetings, [2 * size] * len(seeds)))
    shelters = bold["shelter"] * (0.5 + gains / _CLEAR_GAIN / 2).clip(0, 1)
    return [
        Training(lessons, {**weights, "shelter": round(shelter, 4)})
        for lessons, shelter in zip(learnt, shelters.tolist(), strict=True)
    ]


def matches_to_graduate(practice: Practice, rounds: Sequence[PracticeRound]) -> int:
    return matches_in(rounds) + 2 * _meeting_size(rounds) * practice.cards.ouch


def _meeting_size(rounds: Sequence[PracticeRound]) -> int:
    """Matches from each seat. Past the plain course, more would tell nothing new."""
    return math.ceil(matches_in(rounds[: len(_ROUNDS)]) / 10)


def practise(
    pool: TaskPool, learner: Learner, ways: Sequence[Weights], rounds: Sequence[PracticeRound], seeds: Sequence[int]
) -> list[Lessons]:
    """For each seed, the lessons after these rounds, in which the `ways` take turns."""
    learnt = [learner.lessons] * len(seeds)
    for each in rounds:
        tasks = [
            (learner._replace(lessons=lessons), ways, each, seed) for lessons, seed in zip(learnt, seeds, strict=True)
        ]
        learnt = pool.run(_after_round, tasks, [each.matches] * len(seeds))
    return learnt


def _first_seed(seed: int) -> int:
    """Far above the seeds that people type, so that no result is from matches that the coach has practised."""
    return (1 << 62) + (seed % (1 << 41) << 20)


def _after_round(learner: Learner, ways: Sequence[Weights], this: PracticeRound, seed: int) -> Lessons:
    practice, lessons, rival = learner
    seats = {way: practice.seat(lessons, ways[way]) for way in {block % len(ways) for block in this.blocks}}
    notes, points = [], this.run * max(_POINTS * practice.cards.target // 15, _POINTS)
    for run in range(_RUNS * this.blocks.start, _RUNS * this.blocks.stop):
        seat = seats[run // _RUNS % len(ways)]
        first, second = (seat, rival or seat) if run & 2 else (rival or seat, seat)
        notes.append(practice.notes(first, second, _first_seed(seed) + run, range(this.run), points, gift=run))
    return lessons.toward(learn(lessons, practice.cards, Notes.joined(notes)), this.weight)


def evolve(
    pool: TaskPool, learners: Sequence[Learner], weights: Weights, steps: int, rate: float, seed: int
) -> Weights:
    """Each trial moves every weight a step up or down at random, and plays that against its mirror image.

    The weights follow the winners, by `rate` steps for each point of lead. The mean of the later half is returned.
    """
    dice, path = Stream(_first_seed(seed)), [np.zeros(len(GUESSES))]
    for step in range(steps):
        signs = np.array([[2 * dice.below(2) - 1 for _ in GUESSES] for _ in range(TRIALS)])
        turns = [learners[(step * TRIALS + trial) % len(learners)] for trial in range(TRIALS)]
        tasks = [
            (
                learner,
                moved(weights, path[-1] + move),
                moved(weights, path[-1] - move),
                dice.word(),
                _trial_size(learner.practice),
            )
            for learner, move in zip(turns, signs, strict=True)
        ]
        gains = np.array(pool.run(_trial, tasks, [trial_matches(learner.practice, learner.rival) for learner in turns]))
        path.append(path[-1] + (rate * (signs * gains[:, None]).mean(axis=0) / 2).clip(-0.5, 0.5))
    return moved(weights, np.mean(path[len(path) // 2 :], axis=0))


def trial_matches(practice: Practice, rival: Seat | None = None) -> int:
    return _trial_size(practice) * (2 if rival is None else 4)


def _trial_size(practice: Practice) -> int:
    return math.ceil(TRIAL_MATCHES / max(practice.cards.target / 15, 1))


def _trial(learner: Learner, one: Weights, other: Weights, seed: int, size: int) -> float:
    """How much better the first weights do, from both seats on the same dice."""
    practice, lessons, rival = learner

    def score(seat: Seat, opponent: Seat) -> float:
        first, second = (practice.leads(*seats, seed, range(size)) for seats in ((seat, opponent), (opponent, seat)))
        leads = np.array([first, -second])
        return float((leads + _WIN * np.sign(leads)).mean() / 2)

    first, second = practice.seat(lessons, one), practice.seat(lessons, other)
    return score(first, second) if rival is None else score(first, rival) - score(second, rival)
