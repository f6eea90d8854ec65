"""How often the coach's intervals cover the mean of 40 seeds, each with its own trainings and its own dice.

That is 960 trainings, so the coaches practise less than usual unless an effort is given, as in
`python benchmarks/coach_luck.py 1`. Less practice leaves more luck to cover.
"""

import sys

import numpy as np
from measuring import Row
from rosters import generated_roster, star_roster

import volleysim as vs
from volleysim.core.executors import task_pool
from volleysim.engines import engine_of
from volleysim.studies.card_spread import SameDice
from volleysim.studies.duel.draft_matches import Drafts

SEEDS, LEAST_COVERED, EFFORT = 40, 34, 0.3
MATCHES, PAIRS, DRAFTS = 10_000, 1500, 6000
#: The players that are valued, by their place in the draft, and the shares of the drafts that are followed.
PLACES, SHARES = (0, 2, 8), (0.1, 0.5, 0.95)


def figures(game, coach, seed, players):
    """Axes: the first seat, the players' values and then every card's share of the drafts; value, low, high."""
    found, dice = [vs.simulate(game, coach, coach, matches=MATCHES, rng=seed).win_rate], SameDice(coach, seed, PAIRS, 1)
    with task_pool("", None, None, None, False) as pool:
        found += [dice.mirrored_gain(pool, *engine_of(game).pair_with_card(coach, name)).estimate for name in players]
        taken = Drafts(pool, game, coach, DRAFTS, seed).picks().sort_index()[["taken", "taken_low", "taken_high"]]
    return np.vstack([[(each.value, each.low, each.high) for each in found], taken])


def row(name, game, effort=EFFORT):
    order = vs.duel.draft_study(game, vs.policies.Coach(effort), matches=1000, rng=0).picks.index
    coaches = (vs.policies.Coach(effort, seed).train(game) for seed in range(SEEDS))
    value, low, high = np.array([figures(game, coach, seed, order[[*PLACES]]) for seed, coach in enumerate(coaches)]).T
    mean, first_share = value.mean(axis=1, keepdims=True), 1 + len(PLACES)
    shares = [first_share + abs(mean[first_share:] - share).argmin() for share in SHARES]
    covered = ((low <= mean) & (mean <= high)).sum(axis=1)
    counts = covered[[*range(first_share), *shares]]
    return Row(
        f"Of {SEEDS} intervals at effort {effort:g}, those that cover the mean: first seat, 3 values, 3 shares; {name}",
        f"{', '.join(map(str, counts))} (the worst of all shares: {covered[first_share:].min()})",
        f"≥ {LEAST_COVERED} each",
        counts.min() >= LEAST_COVERED,
    )


def rows(effort=EFFORT):
    yield row("the invented roster", vs.Duel(), effort)
    yield row("the roster with Star", vs.Duel(roster=star_roster()), effort)
    # Here the two ways of choosing a setter are 5 points apart for the first seat.
    yield row("generated roster 1001", vs.Duel(roster=generated_roster(1001)), effort)


if __name__ == "__main__":
    for each in rows(*map(float, sys.argv[1:])):
        print(*each.cells(), sep=" | ", flush=True)
