"""Training: rounds of matches, each followed by a regression, and an evolution strategy for the weights."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from volleysim.core.dice import Stream
from volleysim.duel.coach.crew import Crew
from volleysim.duel.coach.learning import first_lessons, learn
from volleysim.duel.coach.lessons import Lessons, Notes
from volleysim.duel.coach.practice import Ground, Seat
from volleysim.duel.coach.weights import GUESSES, Weights, moved

#: The matches of each round at an effort of 1. More effort adds rounds like the last.
_ROUNDS = (250, 500, 750, 1000, 1500, 2000, 4000, 6000, 16_000)
#: By this round the coach has settled, so from there on the rounds' lessons are averaged.
_SETTLED = 8
#: The coach that makes a star its setter pushes that weight this far.
_BOLD = 2.5
#: A task plays this many runs of matches, each with its own gift of a card and, against a rival, its own seat.
_RUNS, _RUN = 4, 125
#: Points are noted until there are this many for each match. They say far more than matches do, and cost more to fit.
_POINTS = 12
#: The evolution strategy: the trials behind one step, and the matches of one trial from each seat.
TRIALS, TRIAL_MATCHES = 48, 150
#: A win counts as this much on top of the lead, which is the steadier signal.
_WIN = 8.0


class Pupil(NamedTuple):
    """A coach at one game, and who it practises against: None for itself."""

    ground: Ground
    lessons: Lessons
    rival: Seat | None = None


def rounds_for(ground: Ground, effort: float) -> list[tuple[int, int]]:
    """For each round, its tasks and the matches in each of their runs. Longer matches teach more, so fewer do."""
    sizes = [size * min(effort, 1) for size in _ROUNDS]
    extra = math.ceil((effort - 1) * sum(_ROUNDS) / _ROUNDS[-1])
    sizes += [sum(_ROUNDS) * (effort - 1) / extra for _ in range(extra)]
    length = max(ground.cards.target / 15, 1)
    tasks = [max(round(size / _RUNS / _RUN), 1) for size in sizes]
    return [(count, math.ceil(size / length / count / _RUNS)) for size, count in zip(sizes, tasks, strict=True)]


def matches_in(rounds: Sequence[tuple[int, int]]) -> int:
    return sum(tasks * _RUNS * run for tasks, run in rounds)


def beginner(ground: Ground) -> Pupil:
    """It prices the cards as the tactician does, at an ordinary stake."""
    prices = ground.tactician.bot[0]["prices"][: len(ground.cards.deck)] / 500
    return Pupil(ground, first_lessons(ground.cards, prices))


def graduate(
    crew: Crew, ground: Ground, weights: Weights, rounds: Sequence[tuple[int, int]], seed: int
) -> tuple[Lessons, Weights]:
    """A coach's whole training.

    Whether a star should be the setter, where Ouch cannot reach it, differs from roster to roster, shows in no
    regression, and can move the first seat by several points. So a coach trains each way, and the two meet.
    Half-trained coaches often pick the wrong winner.
    """
    pupil = beginner(ground)
    ways = [{**weights, "shelter": factor * weights["shelter"]} for factor in (0, _BOLD)[: 1 + ground.cards.ouch]]
    learnt = [(practise(crew, pupil, way, rounds, seed), way) for way in ways]
    dice, count = Stream(_first_seed(seed)), _meetings(ground, rounds)
    seats = [ground.seat(*each) for each in learnt]
    gains = crew.run(_score, [(ground, *seats, dice.word()) for _ in range(count)], [trial_matches(ground)] * count)
    return learnt[sum(gains) < 0]


def matches_to_graduate(ground: Ground, rounds: Sequence[tuple[int, int]]) -> int:
    return matches_in(rounds) * (1 + ground.cards.ouch) + _meetings(ground, rounds) * trial_matches(ground)


def _meetings(ground: Ground, rounds: Sequence[tuple[int, int]]) -> int:
    return math.ceil(sum(tasks for tasks, _ in rounds) / 4) * ground.cards.ouch


def practise(crew: Crew, pupil: Pupil, weights: Weights, rounds: Sequence[tuple[int, int]], seed: int = 0) -> Lessons:
    """The lessons after these rounds."""
    ground, lessons, rival = pupil
    done = averaged = 0
    for number, (tasks, run) in enumerate(rounds):
        seat = ground.seat(lessons, weights)
        work = [(ground, seat, rival, _first_seed(seed), done + task, run) for task in range(tasks)]
        notes = Notes.joined(crew.run(_noted, work, [_RUNS * run] * tasks))
        done, averaged = done + tasks, averaged * (number >= _SETTLED) + tasks * run
        lessons = lessons.toward(learn(lessons, ground.cards, notes), tasks * run / averaged)
    return lessons


def _first_seed(seed: int) -> int:
    """Far above the seeds that people type, so that no result is from matches that the coach has practised."""
    return (1 << 62) + (seed % (1 << 41) << 20)


def _noted(ground: Ground, seat: Seat, rival: Seat | None, seed: int, task: int, size: int) -> Notes:
    notes, points = [], size * max(_POINTS * ground.cards.target // 15, _POINTS)
    for run in range(_RUNS * task, _RUNS * (task + 1)):
        first, second = (seat, rival or seat) if run & 2 else (rival or seat, seat)
        notes.append(ground.notes(first, second, seed + run, range(size), points, gift=run))
    return Notes.joined(notes)


def evolve(crew: Crew, pupils: Sequence[Pupil], weights: Weights, steps: int, rate: float, seed: int) -> Weights:
    """Each trial moves every weight a step up or down at random, and plays that against its mirror image.

    The weights follow the winners, by `rate` steps for each point of lead. The mean of the later half is returned.
    """
    dice, path = Stream(_first_seed(seed)), [np.zeros(len(GUESSES))]
    for step in range(steps):
        signs = np.array([[2 * dice.below(2) - 1 for _ in GUESSES] for _ in range(TRIALS)])
        turns = [pupils[(step * TRIALS + trial) % len(pupils)] for trial in range(TRIALS)]
        tasks = [
            (pupil, moved(weights, path[-1] + move), moved(weights, path[-1] - move), dice.word())
            for pupil, move in zip(turns, signs, strict=True)
        ]
        gains = np.array(crew.run(_trial, tasks, [trial_matches(pupil.ground, pupil.rival) for pupil in turns]))
        path.append(path[-1] + (rate * (signs * gains[:, None]).mean(axis=0) / 2).clip(-0.5, 0.5))
    return moved(weights, np.mean(path[len(path) // 2 :], axis=0))


def trial_matches(ground: Ground, rival: Seat | None = None) -> int:
    return _trial_size(ground) * (2 if rival is None else 4)


def _trial_size(ground: Ground) -> int:
    return math.ceil(TRIAL_MATCHES / max(ground.cards.target / 15, 1))


def _trial(pupil: Pupil, one: Weights, other: Weights, seed: int) -> float:
    """How much better the first weights do, from both seats on the same dice."""
    ground, lessons, rival = pupil
    first, second = ground.seat(lessons, one), ground.seat(lessons, other)
    if rival is None:
        return _score(ground, first, second, seed)
    return _score(ground, first, rival, seed) - _score(ground, second, rival, seed)


def _score(ground: Ground, seat: Seat, opponent: Seat, seed: int) -> float:
    matches = range(_trial_size(ground))
    leads = np.array([ground.leads(seat, opponent, seed, matches), -ground.leads(opponent, seat, seed, matches)])
    return float((leads + _WIN * np.sign(leads)).mean() / 2)
