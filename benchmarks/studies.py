"""How long the studies take on the published dice games, and how little the cheat sheets leak."""

import peers
from measuring import Row, at_most, best_times, in_a_fresh_process

#: By game: small rules that load its kernels, and its cheat sheet's rules.
GAMES = {"Trolley": ("sides=4, target=2", 10), "Championship": ("sides=3, target=2, hand_size=1", 12)}
_MOST_LEAK = 0.05


def rows():
    icepool = best_times({"icepool": peers.icepool_minimax}, rounds=3)["icepool"]
    for game, (small, rules) in GAMES.items():
        warm_up = f"vs.choices(vs.{game}({small}), worth=True)"
        for options, target in ("", 10), (", worth=True", 150):
            call = f"vs.choices(vs.{game}(){options})"
            seconds, _ = in_a_fresh_process(warm_up, call, rounds=1)
            yield at_most(f"`{call}`, against icepool's one volley", seconds / icepool, target)
        work = f"leak = vs.cheat_sheet(vs.{game}(), {rules}).exploitability"
        leak, seconds, _ = in_a_fresh_process(warm_up, work, rounds=1, also="leak")
        what = f"A cheat sheet of {rules} rules for `vs.{game}()`: its leak, and the time to find it"
        yield Row(what, f"{leak:.3f}, {seconds:.0f} s", f"≤ {_MOST_LEAK}", leak <= _MOST_LEAK)
