"""How the coach weighs its lessons. These hold for any roster, so they ship with the package.

`benchmarks/coach_weights.py` made `weights.json` by self-play, from the guesses below.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import TypeAlias

Weights: TypeAlias = Mapping[str, float]

#: Each weight's start, rounded from earlier runs, and the factor by which a step changes it.
#: For the `SIGNED` ones, a step is added.
GUESSES = {
    # The draft: setting as such, a better setter than the team has or the opponent has, a blind pick, and promise.
    "set_discount": (0.11, 0.4),
    "need": (0.86, 0.5),
    "denial": (-0.29, 0.5),
    "gamble": (0.17, 0.12),
    "star": (0.36, 0.12),
    # Ouch cannot take the setter, so a great player is safer there.
    "shelter": (0.31, 1.6),
    # A plan: each lesson against typical teams, then its own serves and its passers against this team.
    "plan_serve": (0.14, 1.5),
    "plan_reception": (0.52, 1.4),
    "plan_hit": (0.87, 1.35),
    "plan_defense": (0.56, 1.7),
    "plan_set": (0.75, 1.5),
    "own_serves": (0.75, 1.25),
    "each_passer": (0.22, 1.4),
    "weakest_passer": (0.63, 1.25),
    "plan_depth": (0.035, 1.8),
    # How many turns of serving it expects, how unsure that is, and how much better a server the opponent brings on.
    "length": (0.58, 1.25),
    "doubt": (1.9, 1.3),
    "eagerness": (1.3, 1.6),
    # What a position promises: each lesson, how fast the stages fade, and what each substitution to come costs.
    "serve": (0.52, 1.4),
    "reception": (0.81, 1.4),
    "hit": (1.5, 1.4),
    "defense": (0.94, 1.7),
    "set": (1.0, 1.5),
    "fade": (0.4, 1.35),
    "toll": (0.19, 1.6),
    "haste": (0.23, 1.5),
    "parting": (0.62, 1.8),
    # A substitution now: the least gain, the price of a new pair, the rally, a passer's aces, and a server's.
    "fuss": (0.013, 2.0),
    "pair_price": (0.057, 0.06),
    "rally": (1.8, 1.35),
    "caution": (1.8, 1.4),
    "strain": (0.52, 1.5),
    "depth": (0.23, 1.7),
    "aim": (0.87, 1.4),
    "habit": (0.59, 1.5),
    # Prices, as multiples of what a card adds to an opening hand, how they fall, and how much a run adds to a stake.
    "boost_price": (1.9, 1.2),
    "roll_again_price": (1.9, 1.2),
    "ouch_price": (1.1, 1.25),
    "swap_price": (2.0, 1.3),
    "no_way_price": (1.6, 1.25),
    "lull": (13.0, 1.4),
    "glut": (2.8, 1.6),
    "nerve": (1.4, 1.3),
    # Ouch: the victim's worth, how much a better victim is worth the wait, and the share that lands if unguarded.
    "harm": (1.0, 1.35),
    "patience": (0.48, 1.6),
    "daring": (0.82, 1.2),
    # Freeze: the stake that it takes, as a multiple of its worth, and the last one's beside an Ouch.
    "freeze_price": (4.9, 1.6),
    "escort": (9.4, 1.6),
    # No Way: the last one's price while an Ouch is out, and its gain on a Swap, on their Freeze and for our own.
    "vigil": (1.4, 1.3),
    "suspicion": (4.8, 1.6),
    "spite": (1.2, 1.6),
    "thaw": (0.42, 1.6),
    "insistence": (0.11, 1.8),
}
SIGNED = ("set_discount", "need", "denial", "gamble", "star", "pair_price")
FILE = Path(__file__).with_name("weights.json")


@cache
def shipped() -> Weights:
    return dict(json.loads(FILE.read_text("utf-8")))


def moved(weights: Weights, steps: Iterable[float]) -> Weights:
    """Each weight, so many steps on. Rounding hides a last-bit difference between processors."""
    return {
        name: round(float(weights[name] + count * step if name in SIGNED else weights[name] * step**count), 4)
        for (name, (_, step)), count in zip(GUESSES.items(), steps, strict=True)
    }
