"""How many matches a second each game plays on one thread, under its strongest policy."""

from functools import partial

import peers
from exploring import Consolation
from measuring import Row, at_least, best_times

import volleysim as vs

GAMES = {
    "Trolley Volley": (vs.Trolley(), 2_000_000),
    "Trolley Volley with a house rule": (Consolation(), 2_000_000),
    "The Championship": (vs.Championship(), 1_000_000),
    "Duel, under the coach": (vs.Duel(), 20_000),
}
PEER_MATCHES = 200_000


def rows():
    jobs = {
        name: partial(vs.simulate, game, matches=matches, rng=0, threads=1, progress=False)
        for name, (game, matches) in GAMES.items()
    }
    seconds = best_times(jobs | {"C": partial(peers.plain_c()[0], PEER_MATCHES)}, rounds=5)
    rates = {name: matches / seconds[name] for name, (_, matches) in GAMES.items()}
    for name, rate in rates.items():
        yield Row(f"Matches a second: {name}", f"{float(f'{rate:.3g}'):,.0f}")
    for name, target in ("Trolley Volley", 8), ("Trolley Volley with a house rule", 2):
        what = f"Against plain C on the published rules: {name}"
        yield at_least(what, rates[name] * seconds["C"] / PEER_MATCHES, target)
