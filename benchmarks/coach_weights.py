"""Make the coach's weights.json again, from the guesses in weights.py: `python benchmarks/coach_weights.py`.

It takes about five minutes of processor time, and gives the same file whatever the threads.
"""

import json

from rosters import generated_roster

import volleysim as vs
from volleysim.core.executors import task_pool
from volleysim.duel.coach import training, weights
from volleysim.duel.coach.practice import Practice
from volleysim.duel.kernel.packing import Encoding

#: The benchmark's rosters come from other seeds.
DESIGN_SEEDS = range(12)
#: In each season the coaches learn their games afresh, and then the weights evolve: so many steps, at this rate.
SEASONS = [(70, 2.0), (80, 1.3), (90, 0.8)]


def games():
    yield from [vs.Duel(), vs.Duel(), vs.Duel(target=11, draft="snake"), vs.Duel(turn_roll="action")]
    for seed in DESIGN_SEEDS:
        yield vs.Duel(roster=generated_roster(seed))


def evolved():
    practices = [Practice(Encoding(game).books) for game in games()]
    current = {name: guess for name, (guess, _) in weights.GUESSES.items()}
    with task_pool("Evolving the weights", None, None, None, None) as pool:
        for season, (steps, rate) in enumerate(SEASONS):
            learners = []
            for practice in practices:
                rounds = training.rounds_for(practice, 1 / training.USUAL_COURSE)[:-1]  # The last only refines.
                (lessons,) = training.practise(pool, training.beginner(practice), [current], rounds, [0])
                # Half of the trials are against the tactician, so that it does not learn only to meet itself.
                learners += [training.Learner(practice, lessons, rival) for rival in (None, practice.tactician)]
            current = training.evolve(pool, learners, current, steps, rate, season)
    return current


if __name__ == "__main__":
    weights.FILE.write_text(json.dumps(evolved(), indent=1) + "\n", "utf-8")
