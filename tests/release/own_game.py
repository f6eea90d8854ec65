"""A user's own game on release 0.1.0. It runs in a process of its own, since other tests have a game named "pig"."""

import json
import shutil
import sys
from functools import partial

import volleysim as vs
from tests.release.figures import STORED, plain
from tests.release.pig import Hold, Pig

PIG = Pig(target=20, sides=5)
JOB = partial(vs.simulate, PIG, Hold(8), "random", matches=200)


def chases(view):
    return {"hold": 1, "roll": 3} if view.other_score > view.score else "hold"


def answers(checkpoint):
    shutil.copy(STORED / "pig.checkpoint", checkpoint)
    table, result = vs.tabulate(PIG, chases), vs.simulate(PIG, matches=30, rng=0)
    assert vs.load_rules(STORED / "pig.toml") == PIG
    return plain(
        {
            "solve": vs.solve(PIG).value,
            "evaluate": vs.evaluate(PIG, chases, table),
            "simulate": vs.simulate(PIG, vs.with_mistakes(None, 0.2), chases, matches=100, rng=0, swap_seats=True),
            "replay": str(vs.replay(PIG, rng=0)),
            "balance": vs.balance(PIG),
            "sweep": vs.sweep(PIG, {"sides": [4, 6]}, "hold"),
            "pickled": result,
            "saved": vs.load_result(STORED / "pig.json"),
            "resumed": JOB(checkpoint=checkpoint),
        }
    )


if __name__ == "__main__":
    print(json.dumps(answers(sys.argv[1])))
