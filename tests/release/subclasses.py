"""A user's subclasses of the games on release 0.1.0.

`python -m tests.release.subclasses` made `stored/subclasses/` in a checkout of b85cc24, on Python 3.11.
"""

import json
from functools import partial

import volleysim as vs
from tests.release.figures import STORED, plain

FOLDER = STORED / "subclasses"


class Short(vs.Trolley):
    target: int = 4
    sides: int = 4

    def minutes(self):
        return self.target / 2


class Named(Short):
    name = "named"


class Deuce(vs.Championship):
    title = "Deuce"
    target: int = 3
    win_by: int = 2
    hands: tuple = (("power_spike",), ())


class Quick(vs.Duel):
    target: int = 3


GAMES = {"short": Short(), "named": Named(), "deuce": Deuce(), "quick": Quick()}


def jobs(game):
    """Each takes `rng` and `checkpoint`."""
    played = {"matches": 200, "threads": 1}
    found = {
        "simulate": partial(vs.simulate, game, **played),
        "sweep": partial(vs.sweep, game, {"target": [2, 3]}, method="simulate", **played),
        "compare": partial(vs.compare, game, game.replace(target=2), method="simulate", **played),
    }
    if game.solvable:
        found["table"] = partial(vs.simulate, game, vs.best_response(game, "random"), **played)
    return found


def figures(answer):
    return {key: value for key, value in plain(answer).items() if key not in ("rules", "after", "before")}


def record():
    from tests.release.record import stop_half_way

    FOLDER.mkdir()
    recorded = {}
    for name, game in GAMES.items():
        table = vs.best_response(game, "random") if game.solvable else "greedy"
        result = vs.simulate(game, table, matches=50, rng=0)
        result.save(FOLDER / f"{name}.json")
        vs.save_rules(game, FOLDER / f"{name}.toml")
        recorded[name] = {"result": figures(result), "replay": str(vs.replay(game, rng=0))}
        for kind, job in jobs(game).items():
            recorded[name][kind] = figures(stop_half_way(job, FOLDER / f"{name}-{kind}.checkpoint"))
    (FOLDER / "recorded.json").write_text(json.dumps(recorded) + "\n")


if __name__ == "__main__":
    record()
