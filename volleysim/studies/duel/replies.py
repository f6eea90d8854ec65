"""Training the challenger."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

from volleysim.core.policy import Greedy, Mistakes, Policy, Random, apart_from_mistakes
from volleysim.duel.coach import training
from volleysim.duel.coach.crew import crew_for
from volleysim.duel.coach.practice import Ground
from volleysim.duel.coach.trained import Trained, train
from volleysim.duel.engine import DuelMatchup
from volleysim.duel.kernel.packing import Encoding
from volleysim.duel.policies import Coach, Tactician
from volleysim.duel.rules import Duel
from volleysim.running.simulation import simulate

#: The steps of evolution at an effort of 1, and their rate.
_STEPS, _RATE = 12, 4.0
#: Each candidate's trial has this share of a usual run's matches, at an effort of 1 or more.
_TRIAL = 0.2
#: Its practice and its trial have other dice than any coach's, and than the seeds that people type.
_SEED = (1 << 40) + 1


def best_reply(game: Duel, rival: Policy, coach: Coach, options: dict[str, Any]) -> tuple[Trained, Policy, str]:
    """The challenger, the rival as prepared, and a sentence on the method if it was not the usual one.

    The candidates are the coach, the coach after learning from matches against the rival, and that one with its
    weights evolved against the rival. The winner of a trial against the rival itself is the challenger.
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

    start, ground = train(game, coach, **options), Ground(Encoding(game).books)
    pupil, rounds = training.Pupil(ground, start.lessons, seat), training.rounds_for(ground, coach.effort)[-2:]
    steps = math.floor(_STEPS * coach.effort)
    practice = training.matches_in(rounds) + steps * training.TRIALS * training.trial_matches(ground, seat)
    with crew_for("Training the challenger", practice, **options) as crew:
        lessons = training.practise(crew, pupil, start.weights, rounds, _SEED)
        weights = training.evolve(crew, [pupil._replace(lessons=lessons)], start.weights, steps, _RATE, _SEED)
    start = replace(start, label="challenger", recipe=None)
    candidates = [start, replace(start, lessons=lessons), replace(start, lessons=lessons, weights=weights)]
    matches = math.ceil(matchup.default_matches * _TRIAL * min(coach.effort, 1))

    def wins(candidate: Trained) -> float:
        return simulate(game, candidate, rival, matches=matches, rng=_SEED, swap_seats=True, **options).win_rate.value

    return max(candidates, key=wins), rival, method
