"""Subclasses that add a field or override a method, on release 0.1.0.

`python -m tests.release.extensions` made `stored/extensions/` in a checkout of b85cc24, on Python 3.11.
"""

import json

import volleysim as vs
from tests.release.figures import STORED
from tests.release.subclasses import figures, jobs

FOLDER = STORED / "extensions"


class Signed(vs.Trolley):
    target: int = 4
    sides: int = 4
    author: str = "nobody"


class Cautious(vs.Duel):
    target: int = 3

    def caveat(self):
        return "These are the cards of a prototype."


class Tossed(vs.Duel):
    """That release played it by the published rules."""

    target: int = 3

    def play_match(self, players, dice, log):
        dice.roll(6)
        super().play_match(players, dice, log)


GAMES = {"signed": Signed(), "cautious": Cautious(), "tossed": Tossed()}


def record():
    from tests.release.record import stop_half_way

    FOLDER.mkdir()
    recorded = {
        f"{name}-{kind}": figures(stop_half_way(job, FOLDER / f"{name}-{kind}.checkpoint"))
        for name, game in GAMES.items()
        for kind, job in jobs(game).items()
    }
    (FOLDER / "recorded.json").write_text(json.dumps(recorded) + "\n")


if __name__ == "__main__":
    record()
