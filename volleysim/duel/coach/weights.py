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

#: Each weight's first guess, and the factor by which a step changes it. For the `SIGNED` ones, a step is added.
GUESSES = {
    # The draft: setting as such, a better setter than the team has or the opponent has, a blind pick, and promise.
    "set_discount": (0.3, 0.4),
    "need": (1.3, 0.5),
    "denial": (-0.5, 0.5),
    "gamble": (0.15, 0.12),
    "star": (0.2, 0.12),
    # Ouch cannot take the setter, so a great player is safer there.
    "shelter": (0.15, 1.6),
    # A plan: each lesson against typical teams, then its own serves and its passers against this team.
    "plan_serve": (0.3, 1.5),
    "plan_reception": (0.4, 1.4),
    "plan_hit": (0.8, 1.35),
    "plan_defense": (0.4, 1.7),
    "plan_set": (0.9, 1.5),
    "own_serves": (0.7, 1.25),
    "each_passer": (0.2, 1.4),
    "weakest_passer": (0.7, 1.25),
    "plan_depth": (0.08, 1.8),
    # How many turns of serving it expects, how unsure that is, and how much better a server the opponent brings on.
    "length": (0.8, 1.25),
    "doubt": (1.2, 1.3),
    "eagerness": (1.0, 1.6),
    # What a position promises: each lesson, how fast the stages fade, and what each substitution to come costs.
    "serve": (0.7, 1.4),
    "reception": (0.7, 1.4),
    "hit": (1.8, 1.4),
    "defense": (0.5, 1.7),
    "set": (1.5, 1.5),
    "fade": (0.28, 1.35),
    "toll": (0.1, 1.6),
    "haste": (0.2, 1.5),
    "parting": (0.5, 1.8),
    # A substitution now: the least gain, the price of a new pair, the rally, a passer's aces, and a server's.
    "fuss": (0.01, 2.0),
    "pair_price": (0.03, 0.06),
    "rally": (1.2, 1.35),
    "caution": (1.1, 1.4),
    "strain": (0.5, 1.5),
    "depth": (0.3, 1.7),
    "aim": (0.9, 1.4),
    "habit": (0.6, 1.5),
    # Prices, as multiples of what a card adds to an opening hand, how they fall, and how much a run adds to a stake.
    "boost_price": (1.5, 1.2),
    "roll_again_price": (1.35, 1.2),
    "ouch_price": (1.0, 1.25),
    "swap_price": (2.0, 1.3),
    "no_way_price": (1.1, 1.25),
    "lull": (7.0, 1.4),
    "glut": (4.0, 1.6),
    "nerve": (1.0, 1.3),
    # Ouch: the victim's worth, and the share of the gain that is left when it can be answered.
    "harm": (0.8, 1.35),
    "patience": (0.3, 1.6),
    "daring": (0.85, 1.2),
    # Freeze: its price as a share of the stake, and the last one's beside an Ouch.
    "freeze_price": (3.0, 1.6),
    "escort": (6.0, 1.6),
    # No Way: the last one's price while an Ouch is out, and its gain on a Swap, on their Freeze and for our own.
    "vigil": (1.6, 1.3),
    "suspicion": (1.0, 1.6),
    "spite": (1.0, 1.6),
    "thaw": (0.45, 1.6),
    "insistence": (0.2, 1.8),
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
