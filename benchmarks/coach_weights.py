"""Make the coach's weights.json again, from the guesses in weights.py: `python benchmarks/coach_weights.py`.

It takes about five minutes of processor time, and gives the same file whatever the threads.
"""

import json

from rosters import generated_roster

import volleysim as vs
from volleysim.duel.coach import training, weights
from volleysim.duel.coach.crew import crew_for
from volleysim.duel.coach.practice import Ground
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
    grounds = [Ground(Encoding(game).books) for game in games()]
    current = {name: guess for name, (guess, _) in weights.GUESSES.items()}
    with crew_for("Evolving the weights", None, None, None, None) as crew:
        for season, (steps, rate) in enumerate(SEASONS):
            pupils = []
            for ground in grounds:
                rounds = training.rounds_for(ground, 1)[:-1]  # The last and longest only refines.
                lessons = training.practise(crew, training.beginner(ground), current, rounds)
                # Half of the trials are against the tactician, so that it does not learn only to meet itself.
                pupils += [training.Pupil(ground, lessons, rival) for rival in (None, ground.tactician)]
            current = training.evolve(crew, pupils, current, steps, rate, season)
    return current


if __name__ == "__main__":
    weights.FILE.write_text(json.dumps(evolved(), indent=1) + "\n", "utf-8")
