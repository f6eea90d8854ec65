"""How long `suggest` takes to fix each dice game, with no fields named."""

import peers
from measuring import Row, at_most, best_times, in_a_fresh_process

#: By game: small rules that load its kernels, its brief, and the target.
SEARCHES = {
    "Trolley": ("sides=5, target=2", {"first_seat": "49%..51%", "blowout": "<=28%", "skill": ">=85%"}, 100),
    "Championship": ("sides=4, target=2", {"viable_picks": ">=5", "first_seat": "48%..52%", "skill": ">=65%"}, 400),
}


def rows():
    icepool = best_times({"icepool": peers.icepool_minimax}, rounds=3)["icepool"]
    for game, (small, goals, target) in SEARCHES.items():
        work = f"assert vs.suggest(vs.{game}(), {goals}).met"
        seconds, megabytes = in_a_fresh_process(f"vs.balance(vs.{game}({small}))", work, rounds=1)
        yield at_most(f"`suggest` for `vs.{game}()`, against icepool's one volley", seconds / icepool, target)
        yield Row(f"`suggest` for `vs.{game}()`, time and peak memory", f"{seconds:.0f} s, {megabytes:.0f} MB")
