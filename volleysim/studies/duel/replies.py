"""Training the challenger."""

from __future__ import annotations

import math
from typing import TypedDict

from volleysim.core.executors import ExecutorLike, task_pool
from volleysim.core.policy import Greedy, Mistakes, Policy, Random, apart_from_mistakes
from volleysim.duel.coach import training
from volleysim.duel.coach.practice import Practice
from volleysim.duel.coach.trained import Trained, train
from volleysim.duel.coach.training import Training
from volleysim.duel.engine import DuelMatchup
from volleysim.duel.kernel.packing import Encoding
from volleysim.duel.policies import Coach, Tactician
from volleysim.duel.rules import Duel
from volleysim.running.simulation import simulate

#: The steps of evolution at an effort of 1, and their rate.
_STEPS, _RATE = 12, 4.0
#: It is a single training, so it can practise this many times as long as one of a coach's.
_LONGER = 3
#: Each candidate's trial has this share of a usual run's matches, at an effort of 1 or more.
_TRIAL = 0.2
#: Its practice and its trial have other dice than any coach's, and than the seeds that people type.
_SEED = (1 << 40) + 1


class RunOn(TypedDict):
    threads: int | None
    executor: ExecutorLike
    progress: bool | None


def best_reply(game: Duel, rival: Policy, coach: Coach, options: RunOn) -> tuple[Trained, Policy, str]:
    """The challenger, the rival as prepared, and a sentence on the method if it was not the usual one.

    The candidates are one training of the coach, that after learning from matches against the rival, and that with
    its weights evolved against the rival. The winner of a trial against the rival itself is the challenger.
    """
    base, rate = apart_from_mistakes(rival)
    if isinstance(base, Coach):
        base = train(game, base, **options)
        rival = Mistakes(base, rate) if rate else base
    matchup, method = DuelMatchup(game, rival, rival), ""
    if isinstance(base, Random):
        base, rate = Greedy(), 1.0
    if not isinstance(base, Greedy | Tactician | Trained):
        method = f"{rival.name} is too slow to practise against, so the tactician stood in until the last trial."
        base = Tactician()
    seat = matchup.seat(base)
    seat = seat._replace(bot=seat.bot.copy())
    seat.bot["mistakes"] = rate

    start, practice = train(game, coach, **options), Practice(Encoding(game).books)
    first = start.trainings[0]
    learner = training.Learner(practice, first.lessons, seat)
    rounds, steps = training.rounds_for(practice, _LONGER * coach.effort)[-2:], math.floor(_STEPS * coach.effort)
    planned = training.matches_in(rounds) + steps * training.TRIALS * training.trial_matches(practice, seat)
    with task_pool("Training the challenger", planned, **options) as pool:
        (lessons,) = training.practise(pool, learner, [first.weights], rounds, [_SEED])
        weights = training.evolve(pool, [learner._replace(lessons=lessons)], first.weights, steps, _RATE, _SEED)
    learnt = first, Training(lessons, first.weights), Training(lessons, weights)
    candidates = [Trained("challenger", start.rules, (each,), None) for each in learnt]
    matches = math.ceil(matchup.default_matches * _TRIAL * min(coach.effort, 1))

    def wins(candidate: Trained) -> float:
        return simulate(game, candidate, rival, matches=matches, rng=_SEED, swap_seats=True, **options).win_rate.value

    return max(candidates, key=wins), rival, method
