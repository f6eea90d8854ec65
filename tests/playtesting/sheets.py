"""Score sheets that the model made."""

import volleysim as vs

SHORT = vs.Trolley(target=15)
_NAMES = {"score_0": "first score", "score_1": "second score", "length": "rounds"}


def sheets(game, a=None, b=None, *, count, rows=60, rounds=True, **run):
    frame = vs.sample(game, a, b, matches=count * rows, **{"rng": 11} | run)[list(_NAMES)[: 2 + rounds]]
    return [frame.rename(columns=_NAMES).iloc[at * rows : (at + 1) * rows] for at in range(count)]


def sheet(game, a=None, b=None, **options):
    return sheets(game, a, b, count=1, **options)[0]
