"""A best of three beside the sets that it is made of."""

from functools import partial

from measuring import Row, best_times

import volleysim as vs

MATCHES = 500_000


def rows():
    for game in vs.Trolley(), vs.Championship():
        run = partial(vs.simulate, matches=MATCHES, rng=0, threads=1, progress=False)
        seconds = best_times({"set": partial(run, game), "match": partial(run, game.replace(sets=3))}, rounds=3)
        yield Row(f"{game.title}, simulating a best of 3, in single sets", f"{seconds['match'] / seconds['set']:.2g}×")
