"""A subclass of a user's own game on release 0.1.0, in a process of its own as `own_game` is.

With no argument, in a checkout of b85cc24, it made `stored/subclasses/own/`. Given a path, it resumes a copy there.
"""

import json
import shutil
import sys
from functools import partial

import volleysim as vs
from tests.release.figures import STORED
from tests.release.pig import Pig

FOLDER = STORED / "subclasses" / "own"


class Piglet(Pig):
    target: int = 12


JOB = partial(vs.simulate, Piglet(), "random", "random", matches=200)

if __name__ == "__main__":
    if sys.argv[1:]:
        shutil.copy(FOLDER / "piglet.checkpoint", sys.argv[1])
        print(json.dumps(JOB(checkpoint=sys.argv[1]).win_rate.value))
    else:
        from tests.release.record import stop_half_way

        FOLDER.mkdir()
        (FOLDER / "win_rate.json").write_text(f"{stop_half_way(JOB, FOLDER / 'piglet.checkpoint').win_rate.value}\n")
