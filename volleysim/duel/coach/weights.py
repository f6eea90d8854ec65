"""How the coach weighs its lessons. These hold for any roster, so they ship with the package.

`benchmarks/coach_weights.py` made `weights.json` by self-play, from the guesses below.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import TypeAlias

Weights: TypeAlias = Mapping[str, float]

#: Each weight's first guess, and a step that is large enough to show in the results.
GUESSES = {
    # How much each lesson counts in what a position promises.
    "serve": (1.0, 0.25),
    "reception": (1.0, 0.3),
    "hit": (1.0, 0.4),
    "defense": (1.0, 0.4),
    "set": (1.0, 0.4),
    # The draft: for setting as such, for a better setter than the team has, or the opponent, and for a blind pick.
    "set_discount": (1.0, 0.7),
    "need": (2.0, 1.0),
    "denial": (0.5, 0.7),
    "gamble": (0.0, 0.15),
    "star": (0.0, 0.15),
    # Ouch cannot take the setter, so a great player is safer there.
    "shelter": (0.2, 0.12),
    # How fast the stages ahead fade, for a line-up and later, and what a substitution that is needed there costs.
    "fade": (0.2, 0.07),
    "toll": (0.03, 0.03),
    "haste": (0.2, 0.06),
    # The plan.
    "plan_serve": (0.2, 0.2),
    "plan_reception": (0.2, 0.15),
    "plan_hit": (1.0, 0.4),
    "plan_defense": (0.5, 0.4),
    "plan_set": (1.0, 0.5),
    "plan_depth": (0.15, 0.1),
    "own_serves": (0.6, 0.2),
    "each_passer": (0.2, 0.1),
    "weakest_passer": (0.6, 0.2),
    "length": (1.6, 0.3),
    "doubt": (0.5, 0.2),
    "eagerness": (0.5, 0.4),
    "passes": (2, 0),
    "pair_passes": (2, 0),
    "restless": (0, 0),
    "suspicion": (0.5, 0.5),
    # Substitutions.
    "fuss": (0.01, 0.015),
    "pair_price": (0.02, 0.05),
    "parting": (1.0, 0.5),
    "rally": (1.0, 0.3),
    "caution": (0.8, 0.25),
    "strain": (0.2, 0.15),
    "depth": (0.3, 0.25),
    "aim": (0.6, 0.2),
    "habit": (0.4, 0.2),
    # The stake of a point: how much the server's run counts, and the rest of the courts in that.
    "nerve": (1.0, 0.3),
    # Prices, as multiples of what a card adds to an opening hand, and how they fall.
    "boost_price": (1.0, 0.2),
    "roll_again_price": (1.0, 0.2),
    "freeze_price": (1.0, 0.3),
    "ouch_price": (1.0, 0.25),
    "swap_price": (1.0, 0.35),
    "no_way_price": (1.0, 0.25),
    "lull": (4.0, 1.5),
    "glut": (3.0, 2.0),
    # Ouch: the victim's worth, and the share of the gain that is left when it can be answered.
    "harm": (1.0, 0.3),
    "daring": (0.8, 0.15),
    # Freeze: its share of the stake before a card and on a point that looks won, and its price beside an Ouch.
    "cover": (0.3, 0.1),
    "escort": (2.0, 0.7),
    # No Way: the last one's price while an Ouch is out, and its gain on a Swap, on their Freeze and for our own.
    "vigil": (1.5, 0.4),
    "spite": (1.0, 0.4),
    "thaw": (0.15, 0.15),
    "insistence": (0.2, 0.15),
}
#: The rest are never below 0.
SIGNED = ("set_discount", "denial", "gamble", "star", "pair_price")
FILE = Path(__file__).with_name("weights.json")


@cache
def shipped() -> Weights:
    return dict(json.loads(FILE.read_text("utf-8")))
