"""The Championship's pick and one rally, answered exactly."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

import numpy as np

from volleysim.championship.rules import Championship, checked_rules
from volleysim.championship.view import plays, pools, possible_hands, spell
from volleysim.core.errors import NotSolvableError
from volleysim.core.policy import PolicyLike
from volleysim.core.visits import Pick
from volleysim.engines import engine_of, resolve
from volleysim.studies.championship.deals import Deal, any_ball, real_deals

if TYPE_CHECKING:
    import pandas as pd


def draft_matrix(game: Championship) -> pd.DataFrame:
    """The first seat's chance under optimal play, by its hand (the row) and the second seat's (the column).

    The equilibrium of the pick is in `solve(game)`. Rules with fixed `hands` give just the one cell.
    """
    import pandas as pd

    if checked_rules(game).pick == "shared":
        raise NotSolvableError("in a shared pick the sides take turns, so no hand is set against another in secret.")
    pick = engine_of(game).pick_matrix()
    if pick is None:
        first, second = game.hands or (possible_hands(game)[0],) * 2
        pick = Pick((first,), (second,), np.array([[engine_of(game).solve().value]]))
    rows, columns = pd.Index(map(spell, pick[0]), name="first"), pd.Index(map(spell, pick[1]), name="second")
    return pd.DataFrame(pick.chances, rows, columns)


def rally(game: Championship, a: PolicyLike = None, b: PolicyLike = None) -> pd.DataFrame:
    """How the set's first rally ends once `a` has served and `b` has each `ball` coming at it.

    The columns are the game's events, as mean counts in the rest of that rally. So the failures add up to 1, and
    `server_won` is the chance that `a` takes the point. The last row stands for every higher ball too.
    """
    import pandas as pd

    engine, policies = engine_of(checked_rules(game)), [resolve(game, policy) for policy in (a, b)]
    effects = [play.effect for play in plays(game, "reception", sum(pools(game), ()))]
    boost = max([0, *(effect.bonus + effect.black_dice * max(game.black_die) for effect in effects)])
    balls = range(game.reception_dice * game.sides + boost + 1)
    # Deals that are equally likely are one throw, and are worked out together.
    alike: dict[float, list[Deal]] = defaultdict(list)
    for deal, chance in real_deals(game, *map(engine.prepare, policies)).items():
        alike[float(f"{chance:.13g}")].append(deal)
    events = np.zeros((len(balls), len(game.event_names())))
    for chance, deals in alike.items():
        served = engine_of(any_ball(game, deals, len(balls)))
        first, second = map(served.prepare, policies)
        events += [chance * len(deals) * served.first_round(first, second, ball).events for ball in balls]
    return pd.DataFrame(events, index=pd.Index(balls, name="ball"), columns=list(game.event_names()))
